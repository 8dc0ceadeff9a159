//! Our side of `benches/run`: times the library on Chromosomes on one thread, and leaves the
//! matrix, the folds and the times in a folder for `peers.py`.

use std::{env, error::Error, fs, path::PathBuf, time::Instant};

use ndarray::ArrayView2;
use proxlab::{
    data::Objects,
    eval::{Population, Scheme},
    learn::{Learner, Setting, Training, Value, median::Method},
    proximity::edit::edit_distances,
    spec::Catalog,
};
use serde_json::{Map, json};

const FOLDS_TIMED: usize = 3;
const RUNS: usize = 5;

/// The last result and the median time in seconds.
fn timed<T>(mut work: impl FnMut() -> T) -> (T, f64) {
    let (mut result, mut seconds) = (None, Vec::new());
    for _ in 0..RUNS {
        let start = Instant::now();
        result = Some(work());
        seconds.push(start.elapsed().as_secs_f64());
    }
    seconds.sort_by(f64::total_cmp);
    (result.expect("there is a run"), seconds[RUNS / 2])
}

fn main() -> Result<(), Box<dyn Error>> {
    let Some(folder) = env::var_os("BENCH_FOLDER").map(PathBuf::from) else {
        eprintln!("This is one half of a comparison; start it with benches/run.");
        return Ok(());
    };
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    let data = Catalog::default().description("chromosomes")?.load(&mut Vec::new())?;
    let Objects::Strings(strings, costs) = &data.objects else { return Err("no strings".into()) };
    let (matrix, edit_seconds) = timed(|| edit_distances(strings, costs));
    let (matrix, size) = (matrix, strings.len());
    let view = ArrayView2::from_shape((size, size), matrix.values())?;
    ndarray_npy::write_npy(folder.join("matrix.npy"), &view)?;

    let population = Population { labels: &data.labels, groups: None };
    let mut folds = Vec::new();
    for split in &(Scheme::Folds { folds: 10, repeats: 1 }).splits(population, 1)?[..FOLDS_TIMED] {
        let objects = split.training(size);
        let labels: Vec<_> = objects.iter().map(|&object| data.labels[object]).collect();
        let training = Training::new(&matrix, &objects, &labels);
        let mut fits = Map::new();
        for learner in Method::ALL {
            let mut setting = Setting::defaults(&learner.parameters())
                .with("prototypes_per_class", Value::Count(5));
            if learner.name() == "mrslvq" {
                setting = setting.with("sigma", Value::Number(5.0));
            }
            let (model, seconds) = timed(|| learner.fit(&training, &setting, 0));
            let fit = json!({ "seconds": seconds, "prototypes": model?.prototypes() });
            fits.insert(learner.name().into(), fit);
        }
        folds.push(json!({ "training": objects, "fits": fits }));
    }
    let ours = json!({
        "strings": strings,
        "labels": data.labels,
        "edit_seconds": edit_seconds,
        "folds": folds,
    });
    Ok(fs::write(folder.join("ours.json"), ours.to_string())?)
}
