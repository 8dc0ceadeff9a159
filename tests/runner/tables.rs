//! The main job.

use std::{env, fs};

use crate::workspace::{Workspace, finish, repository};

fn workspace() -> Workspace {
    Workspace::new(&fs::read_to_string(repository("experiments/table_5_3.toml")).unwrap())
}

/// Asserts that the data set's three cells are within `points` of the published ones.
fn assert_near_published(workspace: &Workspace, dataset: &str, points: f64) {
    let [ours, published] = ["mean", "published_mean"].map(|c| workspace.numbers("summary.csv", c));
    let datasets = workspace.column("summary.csv", "dataset");
    let rows = (0..datasets.len()).filter(|&row| datasets[row] == dataset);
    let gaps: Vec<_> = rows.map(|row| 100.0 * (ours[row] - published[row]).abs()).collect();
    assert!(gaps.len() == 3 && gaps.iter().all(|&gap| gap <= points), "{dataset}: {gaps:?}");
}

#[test]
fn without_downloads_there_is_the_voting_row_and_a_line_on_the_others() {
    let workspace = workspace();
    let finished = workspace.run(&[]).ok();
    assert_near_published(&workspace, "voting", 1.5);
    assert_eq!(finished.stdout.matches("no data").count(), 18);
    assert_eq!(finished.stderr.lines().filter(|line| line.contains("--fetch")).count(), 1);
}

#[test]
#[ignore = "needs the benchmark data: run `runner data fetch` or set RUNNER_DATA"]
fn with_all_data_the_table_is_the_reference() {
    let data = repository(&env::var("RUNNER_DATA").unwrap_or("datasets".into()));
    let workspace = workspace();
    finish(workspace.command(&["run", "spec.toml"]).env("RUNNER_DATA", data)).ok();
    for (dataset, points) in [("voting", 1.5), ("protein", 3.0), ("chromosomes", 3.0)] {
        assert_near_published(&workspace, dataset, points);
    }
    for file in ["table.md", "summary.csv", "figures/accuracy.svg"] {
        let reference = fs::read_to_string(repository("results/reference/table_5_3").join(file));
        assert_eq!(workspace.read(&format!("results/spec/{file}")), reference.unwrap(), "{file}");
    }
}
