//! Default settings give the right number on data that invite a wrong one.

use itertools::Itertools;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

use crate::workspace::{Workspace, finish};

/// The mean of each cell, on one of the data sets in `RUNNER_DATA`.
fn means_on_benchmark(spec: &str) -> Vec<f64> {
    let workspace = Workspace::new(spec);
    let data = std::env::var("RUNNER_DATA").expect("RUNNER_DATA names the benchmark data");
    finish(workspace.command(&["run", "spec.toml"]).env("RUNNER_DATA", data)).ok();
    workspace.numbers("summary.csv", "mean")
}

#[test]
#[ignore = "needs the benchmark data in RUNNER_DATA"]
fn the_default_optimizer_cripples_no_median_model() {
    let means = means_on_benchmark(
        "dataset = [{ name = 'protein' }]\ndefaults.prototypes_per_class = 5\n\
         model = [{ type = 'mglvq2' }, { type = 'mnpc' }, { type = 'mrslvq' }]\nvalidation.repeats = 3",
    );
    assert!(means.len() == 3 && means.iter().all(|&mean| mean > 0.92), "{means:?}");
}

/// With four binary features nearly all distances are tied.
#[test]
fn sensitivity_is_the_same_whichever_class_is_listed_first() {
    let mut random = ChaCha8Rng::seed_from_u64(3);
    let mut rows = |class: &str, chance: f64| {
        let mut row = || (0..4).map(|_| u8::from(random.random_bool(chance))).join(",");
        (0..100).map(|_| format!("{},{class}\n", row())).join("")
    };
    let (cases, controls) = (rows("case", 0.6), rows("control", 0.4));
    let [first, last] = [[&cases, &controls], [&controls, &cases]].map(|[upper, lower]| {
        let workspace = Workspace::new(
            "dataset = [{ name = 'v', kind = 'vectors', path = 'v.csv', label_column = 'class', measure = 'manhattan' }]\n\
             model = [{ type = 'knn' }, { type = 'mglvq1' }, { type = 'mnpc' }, { type = 'mrslvq' }, { type = 'svm' }]\n\
             validation = { folds = 5, repeats = 40, metrics = 'tpr', positive = 'case' }",
        );
        workspace.write("v.csv", format!("a,b,c,d,class\n{upper}{lower}"));
        workspace.run(&[]).ok();
        workspace.numbers("summary.csv", "mean")
    });
    assert!(first.len() == 5 && first.iter().all(|&sensitivity| sensitivity > 0.55), "{first:?}");
    assert!(first.iter().zip(&last).all(|(a, b)| (a - b).abs() < 0.05), "{first:?} {last:?}");
}
