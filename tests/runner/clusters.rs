//! The unsupervised models in a spec.

use itertools::Itertools;
use serde_json::json;

use crate::{
    layout::flaws,
    scikit_learn::ask,
    workspace::{Workspace, points},
};

fn on_points(rest: &str, count: usize) -> Workspace {
    let workspace = Workspace::with_points(rest, count, 3);
    workspace.edit("spec.toml", "dissimilarity", "vectors");
    workspace.write(
        "points.csv",
        points(count, 3).iter().map(|point| point.iter().join(",")).join("\n"),
    );
    workspace
}

#[test]
fn without_labels_the_lowest_error_is_the_best() {
    let workspace = on_points("model = [{ type = 'kmeans' }, { type = 'median-neural-gas' }]", 60);
    workspace.edit("spec.toml", ", labels = 'classes.txt'", "");
    workspace.run(&[]).refused(&["number of `clusters`"]);
    let clusters = "--set=defaults.clusters=[1, 8]";
    workspace.run(&[clusters]).refused(&["quantization-error"]);
    let error = "--set=validation.metrics=quantization-error";
    workspace.run(&[clusters, error]).refused(&["can't choose `clusters`"]);
    let eight = ["--set=defaults.clusters=8", error];
    let scales = "--set=preprocess.standardize=[false, true]";
    workspace.run(&[eight[0], error, scales]).refused(&["different units"]);
    workspace.run(&[eight[0], error, "--set=model.kmeans.epochs=[0, 50]"]).ok();
    assert!(workspace.column("fits.csv", "parameters")[0].contains("epochs=50"));
    assert!(!workspace.read("results/spec/report.html").contains("stratified"));

    for (measure, is_ranked) in [("squared-euclidean", true), ("euclidean", false)] {
        let measure = format!("--set=dataset.points.measure={measure}");
        workspace.run(&[eight[0], error, &measure]).ok();
        let table = workspace.read("results/spec/table.md");
        assert_eq!(
            [table.contains("**"), !table.contains("not ranked")],
            [is_ranked; 2],
            "{table}"
        );
    }
}

#[test]
fn a_narrow_kernel_keeps_the_small_cluster_from_pulling_a_prototype() {
    let workspace = Workspace::experiment("figure_4_7");
    let heights = workspace
        .column("planes.csv", "part")
        .into_iter()
        .zip(workspace.numbers("planes.csv", "y"));
    let heights = heights.filter(|(part, _)| part == "prototype").map(|(_, y)| y).collect_vec();
    let [gas, wide, narrow] = [0, 2, 4].map(|first| heights[first].max(heights[first + 1]));
    assert!(gas > 0.2 && wide < gas / 2.0 && narrow < wide, "{heights:?}");
    assert_eq!(flaws(&workspace.read("results/spec/figures/plane.svg")), [""; 0]);
}

#[test]
#[ignore = "needs scikit-learn in python3"]
fn from_the_same_start_kmeans_and_em_agree_with_scikit_learn() {
    for epochs in [1, 5, 20] {
        let spec = format!(
            "model = [{{ type = 'gmm', epochs = {epochs} }}, {{ type = 'kmeans' }}]
             defaults.start = 'means'
             validation = {{ splits = 'splits.csv', metrics = ['log-likelihood', 'ari', 'quantization-error'] }}"
        );
        let workspace = on_points(&spec, 300);
        workspace.write(
            "splits.csv",
            format!("repeat,fold,object\n{}", (240..300).map(|k| format!("0,0,{k}")).join("\n")),
        );
        workspace.run(&[]).ok();
        let job = json!({ "points": points(300, 3), "labels": (0..300).map(|k| k % 3).collect_vec(), "cut": 240, "epochs": epochs });
        let theirs: Vec<f64> = serde_json::from_value(ask(&workspace.path(""), &job)).unwrap();
        let scores = workspace.numbers("scores.csv", "value");
        let ours = [workspace.numbers("fits.csv", "objective")[0], scores[0], scores[1], scores[5]];
        assert!(
            ours.iter().zip_eq(&theirs).all(|(a, b)| (a - b).abs() < 1e-6),
            "{ours:?}, not {theirs:?}"
        );
    }
}

#[test]
fn groups_hold_without_labels_and_clusters_of_different_fits_are_not_pooled() {
    let workspace = on_points(
        "model = [{ type = 'kmeans', clusters = 2 }]\nvalidation = { folds = 'leave-one-out', metrics = 'ari' }",
        30,
    );
    assert!(workspace.run(&[]).ok().stdout.contains("undefined"));
    workspace.edit("spec.toml", "labels =", "groups =");
    workspace.run(&["--set=validation.metrics=quantization-error"]).ok();
    assert_eq!(workspace.column("summary.csv", "planned"), ["3"]);
}
