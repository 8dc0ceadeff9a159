//! `runner report`: the same report from the stored results alone.

use std::fs;

use crate::workspace::{Finished, SONGS, Workspace};

fn report(workspace: &Workspace) -> Finished {
    workspace.runner(&["report", "spec.toml"])
}

const EXHIBITS: &str = "
[[table]]
spread = 'interval'
[[figure]]
type = 'training'
[[figure]]
type = 'precision-recall'
[[figure]]
type = 'curve'
x = 'sigma'
[[figure]]
type = ['matrix', 'embedding']
";

#[test]
fn it_writes_what_a_run_would_and_needs_no_cache_and_no_data() {
    let spec =
        SONGS.replace("sigma = 0.5", "sigma = [0.5, 1]\nname = \"'=1\"") + "inner_folds = 2\n";
    let workspace = Workspace::new(&spec);
    workspace.write("labels.txt", "-1\n@a\n'+b\n".repeat(4));
    workspace.run(&[]).ok();
    let times = workspace.record("results/spec")["times"].clone();
    workspace.write("spec.toml", spec + EXHIBITS);
    let printed = workspace.run(&["--out", "direct"]).ok().stdout;

    // A new figure of the data takes the data once.
    fs::remove_dir_all(workspace.path(".runner-cache")).unwrap();
    assert_eq!(report(&workspace).ok().stdout, printed);
    assert_eq!(workspace.results("results/spec"), workspace.results("direct"));
    assert_eq!(workspace.fits(&["--out", "results/spec"]).1, 0, "the report has fitted nothing");
    assert_ne!(workspace.record("results/spec")["times"], times);

    fs::remove_dir_all(workspace.path(".runner-cache")).unwrap();
    fs::remove_dir_all(workspace.path("results/spec/figures")).unwrap();
    fs::remove_file(workspace.path("songs.csv")).unwrap();
    assert_eq!(report(&workspace).ok().stdout, printed);
    assert_eq!(workspace.results("results/spec"), workspace.results("direct"));
    assert!(
        !workspace.path(".runner-cache").exists()
            && !workspace.path("results/spec.previous").exists()
    );
}

#[test]
fn a_new_report_keeps_edited_files_and_the_previous_results() {
    let workspace = Workspace::new(&format!("{SONGS}[[figure]]\ntype = 'training'"));
    workspace.run(&["--set", "seed=1"]).ok();
    workspace.run(&[]).ok();
    let previous = workspace.results("results/spec.previous");
    workspace.write("results/spec/table.tex", "mine");
    workspace.write("spec.toml", format!("title = 'New'\n{SONGS}"));
    assert!(report(&workspace).ok().stderr.contains("table.edited-1.tex"));
    assert_eq!(workspace.read("results/spec/table.edited-1.tex"), "mine");
    assert!(workspace.read("results/spec/table.md").starts_with("# New"));
    assert!(!workspace.path("results/spec/figures/training.pdf").exists());
    assert_eq!(workspace.results("results/spec.previous"), previous);

    workspace.write("results/spec/table.tex", "mine too");
    for seed in ["seed=2", "seed=3"] {
        workspace.run(&["--set", seed]).ok();
    }
    assert_eq!(workspace.read("results/spec/table.edited-2.tex"), "mine too");
}

#[test]
fn it_describes_the_run_and_not_a_spec_that_has_changed_since() {
    let workspace = Workspace::new(SONGS);
    workspace.run(&[]).ok();
    workspace.edit("spec.toml", "sigma = 0.5", "sigma = 0.5\npublished.songs = { mean = 12.3 }");
    let finished = report(&workspace).ok();
    assert!(finished.stdout.contains("12.3") && !finished.stderr.contains("note"));

    workspace.edit("spec.toml", "sigma = 0.5", "sigma = [0.75, 1]");
    workspace.edit("spec.toml", "folds = 3", "folds = 4\n[[figure]]\ntype = 'curve'\nx = 'sigma'");
    let stderr = report(&workspace).ok().stderr;
    assert!(stderr.contains("the spec has changed since the run"), "{stderr}");
    assert!(stderr.contains("figure `accuracy-by-sigma` is left out"), "{stderr}");
    let page = workspace.read("results/spec/report.html");
    assert!(page.contains("sigma = 0.5") && page.contains("3 folds") && !page.contains("0.75, 1"));

    workspace.edit("spec.toml", "folds = 4", "metrics = ['mcc']");
    report(&workspace).refused(&["`metrics` [`mcc`], but the results have [`accuracy`]"]);
}

#[test]
fn a_new_figure_never_shows_other_data_than_the_runs() {
    let workspace = Workspace::new(SONGS);
    workspace.run(&[]).ok();
    workspace.write_matrix("songs.csv", 12, |i, j| i.abs_diff(j) as f64);
    workspace.write("spec.toml", format!("{SONGS}[[figure]]\ntype = 'matrix'"));
    assert!(report(&workspace).ok().stderr.contains("not those of the run"));
    assert!(!workspace.path("results/spec/figures/matrix.svg").exists());
}

#[test]
fn curves_of_many_classes_ask_for_one_more_run_that_fits_nothing() {
    let workspace =
        Workspace::with_points("model = [{ type = 'knn' }]\nvalidation.folds = 2\n", 44, 11);
    workspace.run(&[]).ok();
    workspace.edit("spec.toml", "validation", "figure = [{ type = 'roc' }]\nvalidation");
    assert!(report(&workspace).ok().stderr.contains("`runner run` adds them"));
    assert_eq!(workspace.fits(&[]), (0, 2));
    assert!(workspace.path("results/spec/figures/roc.svg").exists());
}

#[test]
fn results_that_are_missing_changed_or_newer_are_refused() {
    let workspace = Workspace::new(SONGS);
    report(&workspace).refused(&["run.json is missing", "`runner run`"]);
    workspace.run(&[]).ok();
    workspace.edit("results/spec/scores.csv", "dataset,", "dataset;");
    report(&workspace).refused(&["scores.csv has been changed since the run"]);
    workspace.edit("results/spec/run.json", "\"format\": 2", "\"format\": 99");
    report(&workspace).refused(&["newer version"]);
}
