//! A bad spec is refused before any fit, with the place, the value and the remedy.

use crate::workspace::{SONGS, Workspace};

#[test]
fn an_error_shows_the_line() {
    let finished = Workspace::new(&SONGS.replace("sigma", "sigam")).run(&[]);
    let expected = "\
error: unknown key `sigam` in model type mrslvq
 --> spec.toml:9:1
  |
9 | sigam = 0.5
  | ^^^^^ did you mean `sigma`?
";
    assert_eq!((finished.status, finished.stderr.as_str()), (2, expected));
}

#[test]
fn each_mistake_gets_its_line_and_remedy() {
    let last = "type = \"mglvq1\"";
    let in_last = |line: &str| format!("{last}\n{line}");
    let many = format!("{:?}", Vec::from_iter(1..=400));
    let huge = format!(
        "{}\n[validation]\ncompare = ['restarts', 'prototypes_per_class']",
        in_last(&format!("restarts = {many}\nprototypes_per_class = {many}"))
    );
    for (old, new, parts) in [
        ("0.5", "0,5", &[":9:", "not valid TOML"][..]),
        ("0.5", "-1", &[":9:9", "can't be -1", "a number above 0"]),
        ("0.5", "nan", &[":9:9", "can't be nan"]),
        ("0.5", "\"0.5\"", &[":9:9", "a number above 0"]),
        ("0.5", "[]", &[":9:9", "an empty list"]),
        ("0.5", "[1, 1.0]", &[":9:13", "twice"]),
        ("0.5", "{ log = [1, 2] }", &[":9:9", "no `steps`", "budget"]),
        ("0.5", "{ log = [0, 2], steps = 3 }", &[":9:18", "above 0"]),
        ("0.5", "{ log = [1, 2, 3], steps = 3 }", &[":9:17", "the two ends"]),
        ("0.5", "{ lin = [1, 2], steps = 3 }", &[":9:11", "did you mean `linear`?"]),
        ("0.5", "{ log = [1, 2], linear = [1, 2] }", &[":9:25", "exclude each other"]),
        (
            "0.5",
            "[1, 2]\n[validation.for.songs]\ninner_folds = 9",
            &[":11:15", "too few training objects"],
        ),
        (last, "name = 'b'\nbest_of = ['mrslv']", &[":13:12", "did you mean `mrslvq`?"]),
        (last, "name = 'b'\nbest_of = ['b']", &[":13:12", "models that have a `type`"]),
        (last, "best_of = ['mrslvq']", &[":11:1", "`name` is missing"]),
        (last, &in_last("best_of = ['mrslvq']"), &[":13:1", "exclude each other"]),
        (last, &in_last("preprocess.dimensions = 2"), &[":13:", "no effect", "pseudo-euclidean"]),
        (last, &in_last("select = 'best'"), &[":13:", "did you mean `best-mean`?"]),
        ("folds = 3", "folds = 'loo'", &[":15:9", "`leave-one-out`"]),
        ("folds = 3", "train_size = [4, 12]", &[":15:14", "not 12", "from 3 to 10"]),
        ("folds = 3", "train_size = 2", &[":15:14", "all 3 classes"]),
        ("folds = 3", "positive = 'wern'", &[":15:12", "no class `wern`"]),
        ("folds = 3", "metrics = ['fbeta']", &[":15:12", "`f2`"]),
        ("\"mglvq1\"", "\"tree\"", &[":12:8", "choose from `mrslvq`, `mglvq1`"]),
        (last, "name = 'x'", &[":11:1", "`type` is missing"]),
        (last, "type = 'mrslvq'", &[":11:1", "two models are named `mrslvq`"]),
        (last, &in_last("alpha = 2"), &[":13:9", "a number above 2"]),
        (last, &in_last("sigma = 2"), &[":13:1", "unknown key `sigma` in model type mglvq1"]),
        (last, &in_last("prototypes_per_class = 1.5"), &[":13:", "a whole number from 1"]),
        (last, &in_last("search = 'bst'"), &[":13:", "did you mean `best`?"]),
        (last, &in_last("for.song = { alpha = 3 }"), &[":13:5", "did you mean `songs`?"]),
        (last, &in_last("for.songs = { alpha = 1 }"), &[":13:", "above 2"]),
        (last, &in_last("published.songs = { mean = 0.9 }"), &[":13:", "in percent"]),
        (last, &in_last("preprocess.correction = 'x'"), &[":13:", "`none`, `clip`"]),
        (&format!("{last}\n\n[validation]"), &huge, &[":11:1", "more than 100000 settings"]),
        ("folds = 3", "folds = 1", &[":15:9", "from 2 to"]),
        ("folds = 3", "folds = 13", &[":15:9", "at most 12 folds"]),
        ("folds = 3", "folds = 12\nrepeats = 100000", &[":15:9", "2400000 fits", "fewer repeats"]),
        ("folds = 3", "folds = 3\ntest_fraction = 0.2", &[":16:1", "keep one"]),
        ("folds = 3", "test_fraction = 20", &[":15:", "between 0 and 1"]),
        ("folds = 3", "test_fraction = 0.95", &[":15:", "fewer than two classes to train on"]),
        ("folds = 3", "compare = ['sigmaa']", &[":15:12", "did you mean `sigma`?"]),
        ("folds = 3", "[defaults]\nrestart = 1", &[":16:1", "did you mean `restarts`?"]),
        ("folds = 3", "[[dataset]]\nname = 'votnig'", &[":16:8", "did you mean `voting`?"]),
        ("folds = 3", "[[dataset]]\nname = 'songs'", &[":16:8", "two data sets"]),
        ("songs.csv", "song.csv", &[":4:8", "cannot read song.csv"]),
        ("labels = \"labels.txt\"", "", &[":4:8", "no labels"]),
        ("labels =", "string_column =", &[":5:1", "of kind \"dissimilarity\""]),
        ("[[dataset]]", "[[data]]", &[":1:3", "did you mean `dataset`?"]),
        (SONGS, "", &["spec.toml", "the spec has no dataset"]),
    ] {
        let workspace = Workspace::new(SONGS);
        workspace.edit("spec.toml", old, new);
        workspace.run(&[]).refused(parts);
        workspace.runner(&["plan", "spec.toml"]).refused(parts);
        assert!(!workspace.path(".runner-cache").exists() && !workspace.path("results").exists());
    }
}

#[test]
fn a_value_that_another_overrides_is_checked_too() {
    let spec = format!("{SONGS}[defaults]\nsigma = -1");
    Workspace::new(&spec).run(&[]).refused(&[":17:9", "above 0"]);
}

#[test]
fn a_data_set_and_a_model_may_not_both_set_the_correction() {
    let workspace = Workspace::new(SONGS);
    let options = ["dataset.songs", "model.mglvq1"]
        .map(|o| format!("--set={o}.preprocess.correction=square"));
    workspace.run(&[&options[0], &options[1]]).refused(&["both set `correction`"]);
}

#[test]
fn bad_overrides_are_shown_as_typed() {
    let workspace = Workspace::new(SONGS);
    workspace.run(&["--set", "model.mglvq.alpha=3"]).refused(&["--set", "did you mean `mglvq1`?"]);
    workspace.run(&["--set", "model.mglvq1.alpha=1"]).refused(&["model.mglvq1.alpha=1", "above 2"]);
    workspace.run(&["--set", "defaults.sigma=2"]).refused(&["would have no effect"]);
    workspace.run(&["--set", "seed"]).refused(&["has no value"]);
}
