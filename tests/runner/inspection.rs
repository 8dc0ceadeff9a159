//! What `runner inspect` says of matrices whose nature is known.

use serde_json::{Value as Json, json};

use crate::workspace::{Workspace, points};

fn inspect(workspace: &Workspace, arguments: &[&str]) -> Json {
    let finished = workspace.runner(&[&["inspect", "--json"], arguments].concat()).ok();
    serde_json::from_str(&finished.stdout).unwrap()
}

#[test]
fn squared_distances_in_the_plane_have_two_axes_and_need_no_correction() {
    let (workspace, points) = (Workspace::with_points("", 40, 4), points(40, 4));
    let square = |i: usize, j: usize, axis: usize| (points[i][axis] - points[j][axis]).powi(2);
    workspace.write_matrix("squares.csv", 40, |i, j| square(i, j, 0) + square(i, j, 1));
    let found =
        inspect(&workspace, &["squares.csv", "--labels=classes.txt", "--against=points.csv"]);
    assert_eq!((&found["type"], &found["signature"]), (&json!("quasi-metric"), &json!([2, 0, 38])));
    assert_eq!(found["classes"][3], json!({ "label": "3", "objects": 10 }));
    let changes = found["rank_errors"].as_array().unwrap();
    let is_changed = Vec::from_iter(changes.iter().map(|change| change["nre"] != 0.0));
    assert_eq!(is_changed, [false, false, false, true, false], "{changes:?}");
    assert_eq!(inspect(&workspace, &["points.csv", "--labels=classes.txt"])["type"], "metric");
}

#[test]
fn a_violation_is_named_and_the_advice_follows_the_spectrum() {
    let workspace = Workspace::new("");
    // The eigenvalues are 1 and 1 ± 0.9·√2.
    workspace.write("own/s.csv", ",a,b,c\na,1,0.9,0\nb,0.9,1,0.9\nc,0,0.9,1");
    let found = inspect(&workspace, &["own/s.csv"]);
    let negative = 0.9 * 2f64.sqrt() - 1.0;
    let share = found["negative_share"].as_f64().unwrap();
    assert!((share - negative / (3.0 + 2.0 * negative)).abs() < 1e-6);
    assert_eq!(found["properties"][7]["share"], 2.0 / 6.0);
    let text = workspace.runner(&["inspect", "own/s.csv"]).ok().stdout;
    for part in ["no labels", "s(c, a) = 0, s(c, b) = 0.9", "(2, 1, 0)", "need a `correction`"] {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

#[test]
fn a_sample_is_declared_and_drawn() {
    let workspace = Workspace::new("");
    let text =
        workspace.runner(&["inspect", "voting", "--sample=30", "--figures=seen"]).ok().stdout;
    assert!(text.contains("435 objects") && text.contains("a sample of 30"), "{text}");
    assert!(workspace.read("seen/report.html").contains("A sample of 30 of the 435 objects"));
    assert_eq!(workspace.results("seen").keys().filter(|name| name.ends_with(".png")).count(), 3);
}

#[test]
fn a_second_matrix_is_matched_by_name() {
    let workspace = Workspace::new("");
    workspace.write("own/d.csv", ",a,b,c\na,0,1,2\nb,1,0,3\nc,2,3,0");
    workspace.write("own/s.csv", ",c,a,b\nc,9,7,6\na,7,9,8\nb,6,8,9");
    assert_eq!(
        inspect(&workspace, &["own/d.csv", "--against=own/s.csv"])["rank_errors"][4]["nre"],
        0.0
    );
    workspace
        .runner(&["inspect", "own/d.csv", "--against=songs.csv"])
        .refused(&["12 objects, not 3"]);
}
