//! Groups, leave-one-out, learning curves and pilots.

use itertools::Itertools;

use crate::workspace::{SONGS, Workspace};

/// Each of 30 objects four times over, with labels that have nothing to do with the distances.
fn replicates() -> Workspace {
    let workspace = Workspace::new(
        "dataset = [{ name = 'x', kind = 'dissimilarity', path = 'x.csv', labels = 'x.txt' }]
         model = [{ type = 'knn', k = [1, 2] }]
         validation.folds = 5",
    );
    workspace.write_matrix("x.csv", 120, |i, j| (i / 4).abs_diff(j / 4) as f64);
    workspace.write("x.txt", (0..120).map(|i| i / 4 % 2).join("\n"));
    workspace.write("groups.txt", (0..120).map(|i| format!("bird {}", i / 4)).join("\n"));
    workspace
}

#[test]
fn groups_keep_replicates_out_of_outer_and_inner_training_sets() {
    let workspace = replicates();
    let highest = |file| workspace.numbers(file, "value").into_iter().fold(0.0, f64::max);
    workspace.run(&[]).ok();
    assert_eq!([highest("scores.csv"), highest("tuning.csv")], [1.0, 1.0]);
    let stdout = workspace.run(&["--set", "dataset.x.groups=groups.txt"]).ok().stdout;
    assert!(
        highest("scores.csv") < 0.6 && highest("tuning.csv") < 0.7 && stdout.contains("by groups")
    );
}

#[test]
fn groups_that_do_not_suit_the_splits_are_refused() {
    let workspace = replicates();
    let run = |option| workspace.run(&["--set", "dataset.x.groups=groups.txt", "--set", option]);
    run("validation.folds=31").refused(&["more than the 30 groups"]);
    run("validation.inner_folds=25").refused(&["too few training groups"]);
    workspace.write("splits.csv", "repeat,fold,object\n0,0,5");
    run("validation.splits=splits.csv").refused(&["tests object 5 but not 4 of its group"]);
    workspace.edit("groups.txt", "bird 3\n", "Bird 3\n");
    run("seed=1").refused(&["groups.txt", "differ only in spelling"]);
    workspace.edit("groups.txt", "Bird 3\n", "");
    run("seed=1").refused(&["119 groups for 120 objects"]);
}

#[test]
fn a_column_of_groups_is_no_feature() {
    let workspace = Workspace::new(
        "dataset = [{ name = 'x', kind = 'categories', path = 'x.csv', label_column = 'y', group_column = 'site' }]
         model = [{ type = 'knn' }]
         validation.folds = 'leave-one-out'",
    );
    workspace.write("x.csv", "site,y\na,0\na,1\nb,0\nb,1");
    workspace.run(&[]).refused(&["no feature"]);
    workspace.write("x.csv", "site,y,f\na,0,u\nb,0,u\na,1,v\nb,1,v");
    workspace.run(&[]).ok();
    assert_eq!(workspace.column("predictions.csv", "object").concat(), "0213");
}

#[test]
fn leave_one_out_scores_all_predictions_together() {
    let workspace = Workspace::with_points(
        "model = [{ type = 'knn' }]
         validation = { folds = 'leave-one-out', positive = 1, metrics = ['accuracy', 'ppv'] }",
        40,
        2,
    );
    assert!(workspace.run(&[]).ok().stdout.contains("one score of the predictions"));
    let [object, truth, predicted] =
        ["object", "truth", "predicted"].map(|c| workspace.numbers("predictions.csv", c));
    assert_eq!(object, (0..40).map(f64::from).collect_vec());
    let pairs = || truth.iter().zip(&predicted);
    let accuracy = pairs().filter(|(a, b)| a == b).count() as f64 / 40.0;
    let ppv = pairs().map(|(a, b)| a * b).sum::<f64>() / predicted.iter().sum::<f64>();
    assert_eq!(workspace.numbers("summary.csv", "mean"), [accuracy, ppv]);
    assert_eq!(workspace.column("summary.csv", "n"), ["40", "40"]);
}

#[test]
fn a_learning_curve_trains_on_nested_samples() {
    let workspace = Workspace::with_points(
        "model = [{ type = 'mnpc', prototypes_per_class = 100 }]
         validation = { test_fraction = 0.25, train_size = [6, 15, 'all'] }",
        40,
        3,
    );
    workspace.run(&[]).ok();
    assert_eq!(workspace.column("summary.csv", "train_size"), ["6", "15", "all"]);
    // With so many prototypes, they are the training objects.
    let used = workspace.column("fits.csv", "prototypes");
    let used = used.iter().map(|objects| objects.split(' ').collect_vec()).collect_vec();
    assert_eq!(used.iter().map(Vec::len).collect_vec(), [6, 15, 30]);
    assert!(used.windows(2).all(|pair| pair[0].iter().all(|object| pair[1].contains(object))));
    assert!(workspace.column("predictions.csv", "object").chunks(10).all_equal());
}

#[test]
fn a_pilot_runs_one_split_beside_the_results_and_the_whole_run_reuses_it() {
    let workspace = Workspace::new(SONGS);
    let finished = workspace.run(&["--pilot"]).ok();
    assert!(finished.stderr.contains("The whole run should take about"), "{}", finished.stderr);
    assert!(workspace.read("results/spec.pilot/table.md").contains("a pilot's one split"));
    assert!(!workspace.path("results/spec").exists());
    assert_eq!(workspace.fits(&[]), (4, 2));
}

#[test]
fn a_hold_out_of_large_groups_says_what_it_really_tests() {
    let workspace = Workspace::new(&SONGS.replace("folds = 3", "test_fraction = 0.1"));
    let finished = workspace.run(&["--set", "dataset.songs.groups=labels.txt"]).ok();
    assert!(finished.stdout.contains("by groups that make 33% on average"), "{finished:?}");
    for notice in ["no object in any test set", "no training object in some split"] {
        assert!(finished.stderr.contains(notice), "{finished:?}");
    }
}
