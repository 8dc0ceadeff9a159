//! Our side of `inputs.py`: times each measure on random objects, and leaves the objects, the
//! matrices and the times in a folder.

mod timing;

use std::{fs, path::Path};

use ndarray::ArrayView2;
use proxlab::internals::proximity::{
    edit::{EditCosts, edit_distances},
    vectors::{Covariance, Measure, Vectors},
};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use serde_json::json;
use timing::{Outcome, in_bench_folder, save, timed};

/// Objects and features.
const VECTORS: [(usize, usize); 3] = [(150, 4), (4200, 20), (1500, 500)];
/// Objects, their mean length and the alphabet's size.
const STRINGS: [(usize, usize, u8); 4] =
    [(150, 30, 20), (4200, 8, 26), (4200, 50, 4), (500, 1000, 20)];

const MEASURES: [(&str, Measure); 11] = [
    ("squared-euclidean", Measure::SquaredEuclidean),
    ("euclidean", Measure::Euclidean),
    ("manhattan", Measure::Manhattan),
    ("cosine", Measure::Cosine),
    ("mahalanobis", Measure::Mahalanobis(Covariance::Training)),
    ("gaussian-dissimilarity", Measure::GaussianDissimilarity { sigma: 5.0 }),
    ("sobolev", Measure::Sobolev { alpha: 0.5 }),
    ("gamma", Measure::Gamma { gamma: 0.5 }),
    ("linear", Measure::Linear),
    ("polynomial", Measure::Polynomial { degree: 3, offset: 1.0 }),
    ("gaussian", Measure::Gaussian { sigma: 5.0 }),
];

fn main() -> Outcome {
    in_bench_folder(time_measures)
}

fn time_measures(folder: &Path) -> Outcome {
    let (mut random, mut of_vectors, mut of_strings) =
        (ChaCha8Rng::seed_from_u64(1), vec![], vec![]);
    for (objects, features) in VECTORS {
        let values = (0..objects * features).map(|_| random.random_range(0.01..1.0)).collect();
        let (vectors, all) = (Vectors::new(features, values), Vec::from_iter(0..objects));
        let (input, view) = (
            format!("{objects}.npy"),
            ArrayView2::from_shape((objects, features), vectors.values())?,
        );
        ndarray_npy::write_npy(folder.join(&input), &view)?;
        for (name, measure) in MEASURES {
            let ((matrix, seconds), output) =
                (timed(|| measure.matrix(&vectors, &all)), format!("{name}_{input}"));
            save(&matrix?, &folder.join(&output))?;
            of_vectors.push(
                json!({ "measure": name, "input": input, "output": output, "seconds": seconds }),
            );
        }
    }
    for (objects, length, symbols) in STRINGS {
        let string = |_| {
            let own = random.random_range(length / 2..=length * 3 / 2);
            String::from_iter((0..own).map(|_| char::from(b'a' + random.random_range(0..symbols))))
        };
        let (strings, output) =
            (Vec::from_iter((0..objects).map(string)), format!("edit_{length}.npy"));
        let (matrix, seconds) = timed(|| edit_distances(&strings, &EditCosts::default()));
        save(&matrix, &folder.join(&output))?;
        of_strings.push(
            json!({ "strings": strings, "length": length, "output": output, "seconds": seconds }),
        );
    }
    let ours = json!({ "vectors": of_vectors, "strings": of_strings });
    Ok(fs::write(folder.join("measures.json"), ours.to_string())?)
}
