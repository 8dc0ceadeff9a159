//! Our side of `inputs.py`: times each measure on random objects, and leaves the objects, the
//! matrices and the times in a folder.

mod timing;

use std::{fs, path::Path};

use ndarray::ArrayView2;
use proxlab::internals::proximity::{
    Strings,
    measure::{Basis, Measurement},
    vectors::Vectors,
};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use serde_json::json;
use timing::{Outcome, in_bench_folder, save, timed};

/// Objects and features.
const VECTORS: [(usize, usize); 3] = [(150, 4), (4200, 20), (1500, 500)];
/// Objects, their mean length and the alphabet's size.
const STRINGS: [(usize, usize, u8); 4] =
    [(150, 30, 20), (4200, 8, 26), (4200, 50, 4), (500, 1000, 20)];

/// Each measure with its options.
const MEASURES: [(&str, &str); 11] = [
    ("squared-euclidean", ""),
    ("euclidean", ""),
    ("manhattan", ""),
    ("cosine", ""),
    ("mahalanobis", ""),
    ("gaussian-dissimilarity", "sigma = 5"),
    ("sobolev", "alpha = 0.5"),
    ("gamma", "gamma = 0.5"),
    ("linear", ""),
    ("polynomial", "degree = 3"),
    ("gaussian", "sigma = 5"),
];

fn measure(name: &str, options: &str) -> Result<Measurement, toml::de::Error> {
    toml::from_str(&format!("type = '{name}'\n{options}"))
}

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
        for (name, options) in MEASURES {
            let measure = measure(name, options)?;
            let ((matrix, seconds), output) = (
                timed(|| measure.matrix(&vectors, Basis::unlabelled(&all))),
                format!("{name}_{input}"),
            );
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
        let (edit, objects) = (measure("edit", "")?, Strings(strings.clone()));
        let (matrix, seconds) = timed(|| edit.matrix(&objects, Basis::unlabelled(&[])));
        save(&matrix?, &folder.join(&output))?;
        of_strings.push(
            json!({ "strings": strings, "length": length, "output": output, "seconds": seconds }),
        );
    }
    let ours = json!({ "vectors": of_vectors, "strings": of_strings });
    Ok(fs::write(folder.join("measures.json"), ours.to_string())?)
}
