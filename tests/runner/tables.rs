//! The specs in `experiments/`.

use std::{env, fs};

use crate::workspace::{Workspace, finish, repository};

fn workspace(name: &str) -> Workspace {
    Workspace::new(&fs::read_to_string(repository(&format!("experiments/{name}.toml"))).unwrap())
}

fn run_with_all_data(workspace: &Workspace, options: &[&str]) {
    let data = repository(&env::var("RUNNER_DATA").unwrap_or("datasets".into()));
    finish(workspace.command(&["run", "spec.toml"]).args(options).env("RUNNER_DATA", data)).ok();
}

/// By how many points the data set's three cells are above the published ones.
fn leads(workspace: &Workspace, dataset: &str) -> [f64; 3] {
    let [ours, published] = ["mean", "published_mean"].map(|c| workspace.numbers("summary.csv", c));
    let datasets = workspace.column("summary.csv", "dataset");
    let rows = (0..datasets.len()).filter(|&row| datasets[row] == dataset);
    Vec::from_iter(rows.map(|row| 100.0 * (ours[row] - published[row]))).try_into().unwrap()
}

fn assert_near_published(workspace: &Workspace, dataset: &str, points: f64) {
    let leads = leads(workspace, dataset);
    assert!(leads.iter().all(|lead| lead.abs() <= points), "{dataset}: {leads:?}");
}

#[test]
fn without_downloads_there_is_the_voting_row_and_a_line_on_the_others() {
    let workspace = workspace("table_5_3");
    let finished = workspace.run(&[]).ok();
    assert_near_published(&workspace, "voting", 1.5);
    assert_eq!(finished.stdout.matches("no data").count(), 18);
    assert_eq!(finished.stderr.lines().filter(|line| line.contains("--fetch")).count(), 1);
}

#[test]
#[ignore = "needs the benchmark data: run `runner data fetch` or set RUNNER_DATA"]
fn table_5_3_is_the_reference() {
    let workspace = workspace("table_5_3");
    run_with_all_data(&workspace, &[]);
    for (dataset, points) in [("voting", 1.5), ("protein", 3.0), ("chromosomes", 3.0)] {
        assert_near_published(&workspace, dataset, points);
    }
    for file in ["table.md", "summary.csv", "figures/accuracy.svg"] {
        let reference = fs::read_to_string(repository("results/reference/table_5_3").join(file));
        assert_eq!(workspace.read(&format!("results/spec/{file}")), reference.unwrap(), "{file}");
    }
}

#[test]
#[ignore = "needs the benchmark data: run `runner data fetch` or set RUNNER_DATA"]
fn table_5_2_is_at_most_two_points_below_the_published_one_but_for_the_nested_svm_on_aural() {
    let workspace = workspace("table_5_2");
    run_with_all_data(&workspace, &[]);
    for (dataset, least) in [
        ("voting", [-2.0; 3]),
        ("aural", [-2.0, -2.0, -3.5]),
        ("protein", [-2.0; 3]),
        ("chromosomes", [-2.0; 3]),
    ] {
        let leads = leads(&workspace, dataset);
        assert!(
            leads.iter().zip(least).all(|(&lead, least)| lead >= least),
            "{dataset}: {leads:?}"
        );
    }
    assert!(workspace.read("results/spec/table.md").contains("; 10 folds (chromosomes)"));

    // That gap is the price of not choosing by the test score, as the published value does.
    run_with_all_data(&workspace, &["--set=model.SVM.for.aural.select=best-mean"]);
    assert!(leads(&workspace, "aural")[2] >= -2.0);
}

#[test]
fn the_specs_that_choose_show_their_choice_beside_the_published_one() {
    for (name, published) in [("table_5_1", "sigma=0.5"), ("best_median", "mnpc")] {
        let workspace = workspace(name);
        let stdout = workspace.run(&["--pilot"]).ok().stdout;
        let is_choice = |line: &str| {
            line.contains("1 of 1") && line.split("  ").any(|entry| entry.trim() == published)
        };
        assert!(stdout.lines().any(is_choice), "{stdout}");
    }
}
