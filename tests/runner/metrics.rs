//! What the results say of metrics, and of scores that are undefined.

use crate::workspace::{Workspace, points};

/// With every training object voting, each prediction is the largest class.
const MAJORITY: &str = "
    dataset = [{ name = 'voting' }]
    model = [{ type = 'knn', k = 1000, published.voting = { mean = 61.4 } }]
    validation = { folds = 3, metrics = ['tpr', 'PPV', 'f0.5', 'accuracy'], positive = 'republican' }";

#[test]
fn a_class_that_is_never_predicted_scores_0() {
    let workspace = Workspace::new(MAJORITY);
    let stdout = workspace.run(&[]).ok().stdout;
    let summary = |name| workspace.column("summary.csv", name);
    assert_eq!(summary("metric"), ["tpr", "ppv", "f0.5", "accuracy"]);
    assert_eq!(summary("mean")[..3], ["0.0"; 3]);
    assert_eq!([summary("n"), summary("undefined")], [["3"; 4], ["0"; 4]]);
    assert_eq!(summary("published_mean"), ["", "", "", "0.614"]);
    assert_eq!(workspace.column("scores.csv", "value")[..2], ["0.0"; 2]);
    assert!(stdout.contains("counts as 0") && stdout.contains("class republican against the rest"));
    assert!(workspace.read("results/spec/figures/f0-5.svg").contains("Test F0.5 in %"));
}

#[test]
fn a_mean_says_how_many_scores_it_lacks() {
    let workspace = Workspace::new(MAJORITY);
    workspace.write("splits.csv", "repeat,fold,object\n0,0,0\n0,0,2\n0,1,2\n0,1,3");
    let stdout = workspace.run(&["--set", "validation.splits=splits.csv"]).ok().stdout;
    assert!(stdout.contains("0.0↓ [1 undefined]"), "{stdout}");
}

#[test]
fn two_classes_without_a_positive_one_are_averaged_with_a_notice() {
    let workspace = Workspace::new(&MAJORITY.replace(", positive = 'republican'", ""));
    assert!(workspace.run(&[]).ok().stderr.contains("name one as `positive`"));
    assert_eq!(workspace.numbers("summary.csv", "mean")[0], 0.5);
}

#[test]
fn a_metric_that_is_never_defined_chooses_nothing() {
    let workspace = Workspace::new(MAJORITY);
    let finished = workspace
        .run(&["--set=model.knn.k=[999, 1000]", "--set=validation.metrics=log-likelihood"]);
    assert!(finished.status == 1 && finished.stdout.contains("undefined on every inner fold"));
}

#[test]
fn a_mean_says_how_many_fits_stopped_at_their_limit() {
    let spec = "model = [{ type = 'svm', c = 1e12 }]\nvalidation.test_fraction = 0.2";
    let (workspace, points) = (Workspace::with_points(spec, 20, 2), points(20, 2));
    // On a line the classes overlap, and each step moves a tiny part of the way to `c`.
    let on_line = |i: usize| (8.0 * points[i][0]).round();
    workspace.write_matrix("points.csv", 20, |i, j| on_line(i) * on_line(j));
    let stdout = workspace.run(&["--set=dataset.points.kind=kernel"]).ok().stdout;
    assert!(stdout.contains("[1 unconverged]"), "{stdout}");
}

#[test]
fn a_pooled_score_is_the_one_that_the_tuning_shows() {
    let spec = "model = [{ type = 'knn', k = [1, 3, 5] }]
        validation = { folds = 'leave-one-out', select = 'best-mean', metrics = ['f1', 'accuracy'], positive = 0 }
        table = [{ type = 'scores', metric = ['f1', 'accuracy'] }]";
    let workspace = Workspace::with_points(spec, 30, 2);
    let stdout = workspace.run(&[]).ok().stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(
        stdout.contains("F1 in %: one score") && stdout.contains("accuracy in %: mean"),
        "{stdout}"
    );
    let best = workspace.numbers("tuning.csv", "value").into_iter().fold(0.0, f64::max);
    assert!(best < 1.0 && best == workspace.numbers("summary.csv", "mean")[0]);
}
