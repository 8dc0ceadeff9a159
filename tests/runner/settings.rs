//! Which setting each fit gets: defaults, values by data set, grids and `--set`.

use crate::workspace::{SONGS, Workspace};

const LAYERS: &str = r#"
[[dataset]]
name = "a"
kind = "dissimilarity"
path = "songs.csv"
labels = "labels.txt"

[[dataset]]
name = "b"
from = "a"

[[dataset]]
name = "c"
from = "b"
preprocess.correction = "square"

[defaults]
sigma = 1
for.b = { sigma = 2 }

[[model]]
type = "mrslvq"

[[model]]
type = "mGLVQ2"
for.c = { sigma = 3 }

[[model]]
type = "mnpc"

[validation]
test_fraction = 0.25
"#;

/// The value of `name` in each fit's parameters.
fn values(workspace: &Workspace, name: &str) -> String {
    let value = |setting: String| {
        let pair = setting.split(' ').find_map(|pair| pair.strip_prefix(name));
        pair.map_or("-", |value| &value[1..]).to_owned()
    };
    Vec::from_iter(workspace.column("fits.csv", "parameters").into_iter().map(value)).join(" ")
}

#[test]
fn the_most_specific_value_wins_and_rows_inherit() {
    let workspace = Workspace::new(LAYERS);
    workspace.run(&[]).ok();
    assert_eq!(values(&workspace, "sigma"), "1 1 - 2 2 - 2 3 -");
    assert_eq!(values(&workspace, "correction"), "none ".repeat(6) + "square square square");
    let tested = workspace.column("predictions.csv", "object");
    assert!(tested.chunks(3).all(|objects| objects == &tested[..3]), "all share the split");
}

#[test]
fn an_override_holds_for_every_data_set_unless_it_names_one() {
    let workspace = Workspace::new(LAYERS);
    workspace.run(&["--set", "model.mGLVQ2.sigma=5", "--set", "defaults.for.a.sigma=4"]).ok();
    assert_eq!(values(&workspace, "sigma"), "4 5 - 2 5 - 2 5 -");
    workspace.run(&["--set", "validation.folds=2", "--set", "validation.for.c.repeats=3"]).ok();
    assert_eq!(workspace.column("summary.csv", "n").concat(), "222222666");
}

#[test]
fn an_automatic_sigma_is_recorded_and_gives_the_same_fit() {
    let workspace = Workspace::new(
        &SONGS.replace("sigma = 0.5", "").replace("folds = 3", "test_fraction = 0.3"),
    );
    workspace.run(&[]).ok();
    let (fits, sigma) = (workspace.read("results/spec/fits.csv"), values(&workspace, "sigma"));
    workspace.run(&["--set", &format!("model.mrslvq.sigma={}", sigma.trim_end_matches(" -"))]).ok();
    assert_eq!(workspace.read("results/spec/fits.csv"), fits);
}

#[test]
fn each_compared_value_gets_a_row() {
    let workspace = Workspace::new(&format!("{SONGS}compare = ['prototypes_per_class', 'sigma']"));
    let options =
        ["--set=model.mrslvq.sigma=[0.5, 'auto']", "--set=defaults.prototypes_per_class=[1, 2]"];
    assert_eq!(workspace.fits(&options), (18, 0));
    assert_eq!(workspace.column("summary.csv", "sigma"), ["0.5", "auto", "0.5", "auto", "", ""]);
    let table = workspace.read("results/spec/table.md");
    let rows: Vec<Vec<_>> =
        table.lines().skip(2).take(4).map(|l| l.split(" | ").collect()).collect();
    let coordinates = Vec::from_iter(rows.iter().map(|row| [row[1], row[2], row[6]].join(" ")));
    assert_eq!(coordinates, ["1 0.5 3 |", "1 auto 3 |", "2 0.5 6 |", "2 auto 6 |"]);
    assert_eq!(rows[0][4], rows[1][4], "a model without σ stands in both rows");
}
