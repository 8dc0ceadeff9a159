//! Training for a measure of one class against the rest.

use crate::workspace::{SONGS, Workspace, repository};

#[test]
fn on_imbalanced_data_training_for_a_measure_raises_it() {
    let workspace = Workspace::new(
        &std::fs::read_to_string(repository("experiments/imbalanced.toml")).unwrap(),
    );
    workspace.run(&["--set=validation.repeats=1"]).ok();
    let means = workspace.numbers("summary.csv", "mean");
    let [[f2, recall, auroc, _], for_f2, for_auroc] = *means.as_chunks().0 else {
        panic!("{means:?}")
    };
    assert!(for_f2[0] > f2 && for_f2[1] > recall && for_auroc[2] >= auroc, "{means:?}");
}

fn with_measure(keys: &str) -> Workspace {
    Workspace::new(&SONGS.replace("type = \"mglvq1\"", &format!("type = 'median-measure'\n{keys}")))
}

#[test]
fn the_positive_class_goes_by_its_label_in_the_cache_too() {
    let workspace = with_measure("objective = 'tpr'\npositive = 'wren'");
    assert_eq!(workspace.fits(&[]), (6, 0));
    let labels = workspace.read("labels.txt");
    workspace.write(
        "labels.txt",
        labels.replace("wren", "#").replace("great tit", "wren").replace('#', "great tit"),
    );
    assert_eq!(workspace.fits(&[]), (3, 3));
}

#[test]
fn a_measure_needs_its_class_and_an_optimizer_that_suits_it() {
    with_measure("").run(&[]).refused(&["needs a positive class", "positive = "]);
    with_measure("").run(&["--set=validation.positive=wren"]).ok();
    with_measure("positive = 'wrem'")
        .run(&[])
        .refused(&["no class `wrem`", "did you mean `wren`?"]);
    let keys = "positive = 'wren'\nobjective = ['fbeta', 'auroc']\noptimizer = 'gem'";
    with_measure(keys).run(&[]).refused(&["gEM can't climb", "direct"]);
}

#[test]
fn an_axis_may_be_named_as_a_column_of_the_results() {
    let spec = "model = [{ type = 'median-measure', positive = 1, objective = ['tpr', 'auroc'] }]\nvalidation.compare = 'objective'";
    let workspace = Workspace::with_points(spec, 30, 2);
    workspace.run(&[]).ok();
    assert_eq!(workspace.column("summary.csv", "objective"), ["tpr", "auroc"]);
    assert!(
        workspace.column("fits.csv", "objective_")[0] == "tpr"
            && workspace.numbers("fits.csv", "objective")[0] > 0.0
    );
}
