//! Default settings give the right number on data that invite a wrong one.

use itertools::Itertools;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

use crate::workspace::{Workspace, finish, points};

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

#[test]
#[ignore = "needs the benchmark data in RUNNER_DATA"]
fn a_matrix_as_features_classifies_aural() {
    let means = means_on_benchmark(
        "dataset = [{ name = 'aural' }]\nmodel = [{ type = 'glvq' }, { type = 'gmlvq' }]\nvalidation.repeats = 3",
    );
    assert!(means.len() == 2 && means.iter().all(|&mean| mean >= 0.83), "{means:?}");
}

#[test]
fn features_far_from_zero_or_in_tiny_units_are_classified() {
    for (offset, unit, notice) in [(1e8, 1.0, "moved next to it"), (0.0, 1e-25, "divided by")] {
        let workspace = Workspace::new(
            "dataset = [{ name = 'v', kind = 'vectors', path = 'v.csv', label_column = 'class' }]\n\
             model = [{ type = 'glvq' }, { type = 'kmeans' }, { type = 'knn' }, { type = 'mrslvq' }, { type = 'svm' }]",
        );
        let row = |(object, [x, y]): (usize, [f64; 2])| {
            format!(
                "{:e},{:e},{}",
                offset + unit * (x + (object % 2 * 3) as f64),
                offset + unit * y,
                object % 2
            )
        };
        workspace.write(
            "v.csv",
            format!("x,y,class\n{}", points(40, 2).into_iter().enumerate().map(row).join("\n")),
        );
        assert!(workspace.run(&[]).ok().stderr.contains(notice));
        assert_eq!(workspace.numbers("summary.csv", "mean"), [1.0; 5]);
    }
}

#[test]
fn a_limit_of_a_model_is_met_before_the_first_fit() {
    for (model, (objects, features, classes), cause) in [
        ("gmlvq", (6, 2300, 2), "2300 features would take over 5000000 weights"),
        ("gmm", (6, 2001, 2), "at most 2000 features"),
        ("svm", (10_002, 2, 5001), "at most 5000 classes"),
    ] {
        let workspace = Workspace::new(&format!(
            "dataset = [{{ name = 'v', kind = 'vectors', path = 'v.csv', labels = 'labels.txt' }}]\nmodel = [{{ type = '{model}' }}]\nvalidation.folds = 2"
        ));
        let mut random = ChaCha8Rng::seed_from_u64(1);
        workspace.write(
            "v.csv",
            (0..objects)
                .map(|_| (0..features).map(|_| random.random::<f32>()).join(","))
                .join("\n"),
        );
        workspace.write(
            "labels.txt",
            (0..objects).map(|object| format!("c{}", object % classes)).join("\n"),
        );
        workspace.runner(&["plan", "spec.toml"]).refused(&[model, cause]);
    }
}
