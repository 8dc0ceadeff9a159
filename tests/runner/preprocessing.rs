//! The way from the data's kind to the model's input.

use crate::workspace::{Workspace, points};

const MODELS: &str =
    "model = [{ type = 'knn', k = 3 }, { type = 'mglvq1' }, { type = 'svm', c = 1 }]";

/// The predictions for points in the plane, given by `proximity` of their coordinates.
fn predictions(
    kind: &str,
    proximity: fn([f64; 2], [f64; 2]) -> f64,
    preprocess: &str,
) -> Vec<String> {
    let workspace =
        Workspace::with_points(&format!("{MODELS}\npreprocess = {{ {preprocess} }}"), 60, 3);
    let points = points(60, 3);
    workspace.write_matrix("points.csv", 60, |i, j| proximity(points[i], points[j]));
    workspace.run(&["--set", &format!("dataset.points.kind={kind}")]).ok();
    workspace.column("predictions.csv", "predicted")
}

fn squared([x, y]: [f64; 2], [u, v]: [f64; 2]) -> f64 {
    (x - u).powi(2) + (y - v).powi(2)
}

fn distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    squared(a, b).sqrt()
}

fn inner([x, y]: [f64; 2], [u, v]: [f64; 2]) -> f64 {
    x * u + y * v
}

#[test]
fn every_description_of_the_same_points_gives_the_same_predictions() {
    let expected = predictions("dissimilarity", squared, "");
    assert_eq!(predictions("kernel", inner, ""), expected);
    assert_eq!(predictions("dissimilarity", distance, "power = 2"), expected);
    assert_ne!(predictions("dissimilarity", distance, ""), expected);
    for same in ["correction = 'clip'", "correction = 'flip'", "correction = 'shift'"] {
        assert_eq!(predictions("dissimilarity", distance, &format!("power = 2, {same}")), expected);
        assert_eq!(predictions("similarity", inner, &format!("scope = 'all', {same}")), expected);
    }
    let embedded = |axes| format!("embedding = 'pseudo-euclidean', dimensions = {axes}");
    assert_eq!(predictions("dissimilarity", squared, &embedded(2)), expected);
    assert_ne!(predictions("dissimilarity", squared, &embedded(1)), expected);
    let metric = predictions("dissimilarity", distance, "");
    assert_eq!(predictions("kernel", inner, "power = 0.5")[..120], metric[..120]);
}

#[test]
fn a_similaritys_rows_as_features_are_its_square() {
    let [rows, square] = ["embedding = 'rows'", "correction = 'square'"];
    assert_eq!(predictions("similarity", inner, rows), predictions("similarity", inner, square));
    assert_ne!(
        predictions("dissimilarity", distance, rows),
        predictions("dissimilarity", distance, square)
    );
}

#[test]
fn an_asymmetric_matrix_is_refused_where_it_has_no_meaning_unless_it_is_symmetrized() {
    let skewed = |a: [f64; 2], b: [f64; 2]| squared(a, b) * (1.0 + 0.9 * (a[0] - b[0]).sin());
    assert_eq!(
        predictions("dissimilarity", skewed, "symmetrize = true"),
        predictions("dissimilarity", squared, "")
    );
    let (workspace, points) = (Workspace::with_points(MODELS, 60, 3), points(60, 3));
    workspace.write_matrix("points.csv", 60, |i, j| skewed(points[i], points[j]));
    workspace.run(&[]).refused(&["model `svm` needs a symmetric", "symmetrize = true"]);
    workspace.run(&["--set=preprocess.correction=flip"]).refused(&["the correction `flip` needs"]);
    workspace.run(&["--set=preprocess.correction=square"]).ok();
    workspace.run(&["--set=model.svm.show=false"]).ok();
}

#[test]
fn the_scope_all_is_marked_and_decomposes_once() {
    let workspace = Workspace::with_points(
        &format!("{MODELS}\npreprocess.correction = ['clip', 'flip']"),
        30,
        2,
    );
    for (scope, decompositions, marked) in [("training", 10, false), ("all", 1, true)] {
        let finished = workspace.run(&["-v", &format!("--set=preprocess.scope={scope}")]).ok();
        assert_eq!(finished.stderr.matches("eigendecomposition (fit)").count(), decompositions);
        assert_eq!(finished.stdout.contains(")‡"), marked);
        assert_eq!(workspace.column("summary.csv", "optimistic")[0], marked.to_string());
    }
}

#[test]
fn doubtful_conversions_get_a_notice() {
    let workspace = Workspace::with_points(&format!("{MODELS}\npreprocess.power = 2"), 20, 2);
    workspace.write_matrix(
        "points.csv",
        20,
        |i, j| if i + j == 1 { 3.0 } else { f64::from(i == j) },
    );
    let stderr = workspace.run(&["--set=dataset.points.kind=kernel"]).ok().stderr;
    assert!(stderr.contains("objects 0 and 1 are at a negative squared distance"), "{stderr}");
    assert!(stderr.contains("changes nothing for `svm`"), "{stderr}");
}

#[test]
fn an_offset_does_not_drown_the_squared_kernel() {
    // In steps of 1/64, which single precision keeps beside the offset.
    let plain = |a, b| (8.0 * inner(a, b)).round() / 64.0;
    let raised = |a, b| (8.0 * inner(a, b)).round() / 64.0 + 1e5;
    let square = "correction = 'square'";
    assert_eq!(predictions("kernel", raised, square), predictions("kernel", plain, square));
}

#[test]
fn values_that_would_vanish_fail_their_fits() {
    let (workspace, points) = (Workspace::with_points(MODELS, 20, 2), points(20, 2));
    workspace.write_matrix("points.csv", 20, |i, j| 1e-30 * distance(points[i], points[j]));
    for step in ["--set=preprocess.power=2", "--set=preprocess.correction=square"] {
        assert_eq!(workspace.run(&[step]).status, 1);
        let reasons = workspace.column("summary.csv", "reason");
        assert!(
            reasons.iter().all(|reason| reason.contains("too small for single")),
            "{reasons:?}"
        );
    }
}
