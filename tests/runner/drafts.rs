//! From a file to a table with `runner init` and `runner run`.

use std::fs;

use itertools::Itertools;

use crate::workspace::{SONGS, Workspace, input, points, repository};

/// Drafts and runs `spec.toml`, and returns the hash of what it read.
#[track_caller]
fn drafted(workspace: &Workspace, arguments: &[&str]) -> String {
    fs::remove_file(workspace.path("spec.toml")).unwrap();
    let printed = workspace.runner(&[&["init", "--out", "spec.toml"], arguments].concat()).ok();
    assert_eq!(printed.stdout, workspace.read("spec.toml"));
    workspace.read_as(&[])
}

/// NumPy, SciPy, hdf5storage and pandas saved the files in `labelled`.
#[test]
fn the_labels_are_found_beside_a_matrix_or_in_its_file() {
    let workspace = Workspace::new(SONGS);
    let clean = workspace.read_as(&[]);
    assert_eq!(drafted(&workspace, &["songs.csv"]), clean);
    let (matrix, labels) = (workspace.read("songs.csv"), workspace.read("labels.txt"));
    let rows = matrix.lines().zip(labels.lines()).map(|(row, label)| format!("{row},{label}"));
    workspace.write("own/with_labels.csv", rows.format("\n").to_string());
    assert_eq!(drafted(&workspace, &["own/with_labels.csv"]), clean);
    for entry in fs::read_dir(repository("tests/inputs/labelled")).unwrap() {
        let path = entry.unwrap().path();
        assert_eq!(drafted(&workspace, &[path.to_str().unwrap()]), clean, "{path:?}");
        assert_eq!(workspace.column("objects.csv", "name")[11], "song11", "{path:?}");
    }
}

#[test]
fn an_id_that_objects_share_becomes_their_group() {
    for heading in ["patient_id", "Subject ID", "birdId"] {
        let workspace = Workspace::new("");
        let mut rows = (points(24, 2).into_iter().enumerate())
            .map(|(k, [x, y])| format!("{x},{y},c{},{},P{}", k % 2, k % 2, k / 3));
        workspace.write("x.csv", format!("x,y,class,class_id,{heading}\n{}", rows.join("\n")));
        drafted(&workspace, &["x.csv"]);
        workspace.edit("spec.toml", &format!("group_column = \"{heading}\""), "");
        assert!(workspace.run(&[]).ok().stderr.contains("make it the `group_column`"));
    }
}

#[test]
fn each_kind_is_recognised_and_its_draft_runs() {
    let (workspace, points) = (Workspace::new(""), points(24, 2));
    workspace.write("labels.txt", "p\nq\n".repeat(12));
    let distance = |i: usize, j: usize| (points[i][0] - points[j][0]).abs();
    workspace.write_matrix("similarity.csv", 24, |i, j| 1.0 - distance(i, j).powi(3) / 30.0);
    workspace.write_matrix("kernel.csv", 24, |i, j| points[i][0] * points[j][0] + 0.1);
    workspace
        .write_matrix("dissimilarity.asymmetric.csv", 24, |i, j| distance(i, j) * (i + 9) as f64);
    workspace.write_matrix("dissimilarity.negative.csv", 24, |i, j| distance(i, j) - 1.0);
    let table = |header: &str, row: &dyn Fn(usize) -> String| {
        format!("{header},Species\n{}", (0..24).map(|k| format!("{},{}", row(k), k % 2)).join("\n"))
    };
    workspace.write("vectors.csv", table("x,y", &|k| points[k].iter().join(",")));
    workspace.write("categories.csv", table("a,b", &|k| format!("c{},d{}", k % 4, k % 3)));
    workspace.write("strings.csv", table("read", &|k| "AC".repeat(k % 2 + 1) + &"G".repeat(k)));
    workspace
        .write("strings.txt", (0..24).map(|k| "la ".repeat(k % 2 + 1) + &"h".repeat(k)).join("\n"));
    (0..12).for_each(|k| workspace.write(&format!("files/{}/{k}", k % 2), "la".repeat(k)));
    for name in [
        "similarity.csv",
        "kernel.csv",
        "dissimilarity.asymmetric.csv",
        "dissimilarity.negative.csv",
        "vectors.csv",
        "categories.csv",
        "strings.csv",
        "strings.txt",
        "files",
    ] {
        drafted(&workspace, &[name]);
        let kind = format!("kind = \"{}\"", name.split('.').next().unwrap());
        assert!(workspace.read("spec.toml").contains(&kind), "{name}");
        assert_eq!(workspace.column("summary.csv", "status"), ["ok"; 8], "{name}");
    }
}

#[test]
fn a_draft_for_tiny_classes_runs() {
    let workspace = Workspace::new("");
    for labels in ["a\nb\nc\nd\ne\nf\n".repeat(2), "a\n".repeat(9) + "b\nb\nc"] {
        workspace.write("labels.txt", labels);
        drafted(&workspace, &["songs.csv"]);
    }
}

#[test]
fn a_draft_replaces_no_file_and_guesses_no_labels() {
    let workspace = Workspace::new(SONGS);
    workspace.runner(&["init", "songs.csv", "--out", "spec.toml"]).refused(&["exists already"]);
    assert_eq!(workspace.read("spec.toml"), SONGS);

    workspace.write("alone/songs.csv", input("clean.csv"));
    workspace.runner(&["init", "alone/songs.csv"]).refused(&["no labels", "--labels"]);
    let rows = (0..8).map(|k| format!("{k}.5,s{},t{}", k % 2, k / 4)).join("\n");
    workspace.write("alone/table.csv", format!("x,sex,site\n{rows}"));
    workspace.runner(&["init", "alone/table.csv"]).refused(&["`sex`, `site`", "--label-column"]);
    assert!(!workspace.path("songs.toml").exists() && !workspace.path("table.toml").exists());
}
