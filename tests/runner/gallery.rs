//! A report with every type of table and figure, on twenty models and names that are hard to set.

use itertools::Itertools;

use crate::workspace::{Workspace, points};

pub const NAMES: [&str; 5] = ["a_b & 50%", "<b>x</b>", "=1+1", "a|b", "rödhake σ"];
pub const LONG: &str =
    "Median generalized learning vector quantization, restarted from random medoids";
pub const OBJECTS: usize = 48;

pub const FIGURES: [&str; 13] = [
    "accuracy",
    "accuracy-by-train_size",
    "accuracy-by-k",
    "accuracy-by-k-and-power",
    "training",
    "confusion",
    "roc",
    "precision-recall",
    "critical-difference",
    "matrix-ranks-rank-changes",
    "kernel-distances-spectrum",
    "spectrum",
    "etc-embedding",
];

const EXHIBITS: &str = r#"
[[table]]
name = "../wide"
caption = "- a_b & 50% \\input{secret} ~^ \"x\" -- 日本"
columns = ["model"]
only.train_size = "all"
spread = "interval"

[[table]]
type = "tests"
only = { dataset = "=1+1", train_size = "all" }

[[figure]]
type = "scores"
only = { dataset = "=1+1", train_size = "all" }

[[figure]]
type = "heat-map"
x = "k"
y = "power"
only = { dataset = "=1+1", train_size = "all" }
width = 60

[[figure]]
type = "training"
only = { model = ["a_b & 50%", "LONG 5"], train_size = "all" }

[[figure]]
type = "confusion"
only = { dataset = "=1+1", model = ["a|b", "LONG 6"], train_size = "all" }

[[figure]]
type = "roc"
only = { dataset = "=1+1", train_size = "all" }

[[figure]]
type = "precision-recall"
positive = "a|b"
only = { model = "a|b", train_size = "all" }

[[figure]]
type = "critical-difference"
only.train_size = "all"
width = 85

[[figure]]
type = ["matrix", "ranks", "rank-changes"]
only.dataset = "=1+1"
preprocess.correction = ["none", "shift"]

[[figure]]
type = ["kernel-distances", "spectrum"]
only.dataset = "LONG"
width = 85
height = 70

[[figure]]
type = "spectrum"
only.dataset = "=1+1"
log = true

[[figure]]
type = "embedding"
name = "../../etc/embedding"
only.dataset = "=1+1"
"#;

pub fn run() -> Workspace {
    let mut spec = format!("title = '{}'\n", NAMES.join(" "));
    let datasets = ["../../a_b & 50%", "=1+1", LONG];
    for (number, name) in datasets.iter().enumerate() {
        spec += &format!(
            "[[dataset]]\nname = '{name}'\nkind = 'dissimilarity'\npath = '{number}.csv'\nlabels = 'classes.txt'\n"
        );
    }
    for number in 0..20 {
        let name = NAMES.get(number).map_or(format!("{LONG} {number}"), |&name| name.into());
        spec += &format!("[[model]]\nname = '{name}'\n");
        spec += &match number {
            1 => "type = 'knn'\nk = [1, 3, 5]\npreprocess.power = [1, 2]\n".into(),
            0 | 5 => format!("type = 'mglvq1'\nalpha = {}\n", 3 + number),
            _ => format!("type = 'knn'\nk = {number}\n"),
        };
    }
    spec += "[validation]\nfolds = 2\ninner_folds = 2\ntrain_size = [12, 'all']\n";
    let workspace = Workspace::new(&(spec + &EXHIBITS.replace("LONG", LONG)));

    let (points, classes) = (points(OBJECTS, 6), [&NAMES[..], &[&LONG[..34]]].concat());
    workspace.write("classes.txt", classes.iter().cycle().take(OBJECTS).join("\n"));
    let names = (0..OBJECTS).map(|i| format!("{} {i}", NAMES[i % 5])).collect_vec();
    for (number, stretch) in [1.0, 2.0, 0.5].into_iter().enumerate() {
        let distance =
            |a: &[f64; 2], b: &[f64; 2]| (a[0] - b[0]).abs() + stretch * (a[1] - b[1]).abs();
        let mut rows = names
            .iter()
            .zip(&points)
            .map(|(name, a)| format!("{name},{}", points.iter().map(|b| distance(a, b)).join(",")));
        workspace
            .write(&format!("{number}.csv"), format!(",{}\n{}", names.join(","), rows.join("\n")));
    }
    let finished = workspace.run(&[]).ok();
    assert!(
        !finished.stderr.contains("note: figure") && !finished.stderr.contains("note: table"),
        "{}",
        finished.stderr
    );
    workspace
}
