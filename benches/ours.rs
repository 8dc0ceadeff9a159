//! Our side of `benches/run`: times the library on Chromosomes on one thread, and leaves the
//! matrix, the folds and the times in a folder for `peers.py`.

mod timing;

use std::{fs, hint::black_box, path::Path};

use proxlab::internals::{
    eval::{Population, Scheme},
    learn::{Learner, Setting, Training, Value, median::Method},
    proximity::{Strings, measure::Basis},
    spec::Catalog,
};
use rand::{SeedableRng, rngs::ChaCha8Rng};
use serde_json::{Map, json};
use timing::{Outcome, in_bench_folder, save, timed};

const FOLDS_TIMED: usize = 3;

fn main() -> Outcome {
    in_bench_folder(time_fits)
}

fn time_fits(folder: &Path) -> Outcome {
    let description = Catalog::default().description("chromosomes")?;
    let data = description.load(usize::MAX, &mut Vec::new())?;
    let (measure, objects) =
        description.measurement.zip(data.objects.collection()).ok_or("no strings")?;
    let (Strings(strings), (matrix, edit_seconds)) =
        (objects.of_type(), timed(|| measure.matrix(objects, Basis::unlabelled(&[]))));
    let matrix = matrix?;
    let size = strings.len();
    save(&matrix, &folder.join("matrix.npy"))?;

    let population = Population { labels: &data.labels, groups: None };
    let mut folds = Vec::new();
    for split in &(Scheme::Folds { folds: 10, repeats: 1 }).splits(population, 1)?[..FOLDS_TIMED] {
        let objects = split.training(size);
        let labels: Vec<_> = objects.iter().map(|&object| data.labels[object]).collect();
        let training = Training::new(&matrix, &objects, &labels);
        let mut fits = Map::new();
        for learner in [Method::Rslvq, Method::Glvq1, Method::Glvq2, Method::Npc] {
            let mut setting = Setting::defaults(&learner.parameters())
                .with("prototypes_per_class", Value::Count(5));
            if learner.name() == "mrslvq" {
                setting = setting.with("sigma", Value::Number(5.0));
            }
            let (model, seconds) = timed(|| learner.fit(&training, &setting, 0));
            let (prototypes, median) = (model?.summary().prototypes, learner.configure(&setting));
            // From its end, a climb is one sweep over the candidates that finds no swap.
            let [sweep, overhead] = [&objects[..], &[]].map(|candidates| {
                let random = &mut ChaCha8Rng::seed_from_u64(0);
                timed(|| {
                    median.resume(
                        &training,
                        &prototypes,
                        candidates,
                        random,
                        &mut Default::default(),
                    )
                })
                .1
            });
            let fit =
                json!({ "seconds": seconds, "sweep": sweep - overhead, "prototypes": prototypes });
            fits.insert(learner.name().into(), fit);
        }
        let bits = |&j: &usize| matrix.column(j).iter().fold(0, |all, value| all ^ value.to_bits());
        let (_, reading) = timed(|| black_box(objects.iter().map(bits).max()));
        folds.push(json!({ "reading": reading, "training": objects, "fits": fits }));
    }
    let ours = json!({
        "strings": strings,
        "labels": data.labels,
        "edit_seconds": edit_seconds,
        "folds": folds,
    });
    Ok(fs::write(folder.join("ours.json"), ours.to_string())?)
}
