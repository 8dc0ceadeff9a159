//! What a results folder holds, and what a later run does to it.

use std::fs;

use crate::workspace::{SONGS, Workspace, input};

#[test]
fn scores_and_summary_follow_from_the_predictions() {
    let workspace =
        Workspace::new("dataset = [{ name = 'voting' }]\nmodel = [{ type = 'mglvq1' }]");
    let stdout = workspace.run(&[]).ok().stdout;
    let [fold, truth, predicted] =
        ["fold", "truth", "predicted"].map(|c| workspace.column("predictions.csv", c));
    let accuracy = |number: usize| {
        let rows: Vec<_> = (0..435).filter(|&row| fold[row] == number.to_string()).collect();
        rows.iter().filter(|&&row| truth[row] == predicted[row]).count() as f64 / rows.len() as f64
    };
    let scores: Vec<f64> = (0..10).map(accuracy).collect();
    assert_eq!(workspace.numbers("scores.csv", "value"), scores);
    let mean = scores.iter().sum::<f64>() / 10.0;
    let std = (scores.iter().map(|score| (score - mean).powi(2)).sum::<f64>() / 9.0).sqrt();
    assert!((workspace.numbers("summary.csv", "mean")[0] - mean).abs() < 1e-12);
    assert!((workspace.numbers("summary.csv", "std")[0] - std).abs() < 1e-12);
    let cell = format!("{:.1} ({:.1})", 100.0 * mean, 100.0 * std);
    assert!(stdout.contains(&cell) && workspace.read("results/spec/table.md").contains(&cell));
}

#[test]
fn different_results_are_kept_and_the_users_files_stay() {
    let workspace = Workspace::new(SONGS);
    workspace.run(&[]).ok();
    workspace.run(&[]).ok();
    assert!(!workspace.path("results/spec.previous").exists(), "equal results need no keeping");
    workspace.write("results/spec/notes.txt", "mine");
    workspace.write("results/spec.previous/notes.txt", "mine too");
    for seed in ["seed=1", "seed=2"] {
        let before = workspace.results("results/spec");
        assert!(workspace.run(&["--set", seed]).ok().stderr.contains("spec.previous"));
        assert_eq!(workspace.results("results/spec.previous"), before);
        assert_ne!(workspace.results("results/spec"), before);
    }
    workspace.write("results/spec.previous/table.tex", "retouched");
    workspace.run(&[]).ok();
    assert_eq!(workspace.read("results/spec.previous/table.edited-1.tex"), "retouched");
    assert_eq!(workspace.read("results/spec/notes.txt"), "mine");
    assert_eq!(workspace.read("results/spec.previous/notes.txt"), "mine too");
}

#[test]
fn a_run_killed_while_moving_its_files_is_completed() {
    let workspace = Workspace::new(SONGS);
    workspace.run(&[]).ok();
    let old = workspace.results("results/spec");
    workspace.write("results/spec.previous/run.json", workspace.read("results/spec/run.json"));
    fs::rename(
        workspace.path("results/spec/fits.csv"),
        workspace.path("results/spec.previous/fits.csv"),
    )
    .unwrap();
    workspace.write("results/spec/.runner-staging/fits.csv", "half a fi");
    workspace.run(&["--set", "seed=1"]).ok();
    assert_eq!(workspace.results("results/spec.previous"), old);
    assert!(!workspace.path("results/spec/.runner-staging").exists());
}

#[test]
fn files_that_no_run_wrote_are_never_overwritten() {
    for (name, content, cause) in [
        ("summary.csv", "mine", "no run wrote it"),
        ("run.json", "{}", "not from this program"),
        ("run.json", r#"{ "format": 99, "files": [] }"#, "newer version"),
    ] {
        let workspace = Workspace::new(SONGS);
        workspace.write(name, content);
        workspace.run(&["--out", "."]).refused(&[name, cause]);
        assert_eq!(workspace.read(name), content);
        assert!(!workspace.path(".runner-cache").exists(), "found before any fit");
    }
}

#[test]
fn a_listing_cannot_reach_out_of_its_folder() {
    let workspace = Workspace::new(SONGS);
    workspace.write("out/run.json", r#"{ "format": 1, "files": ["../labels.txt"] }"#);
    workspace.run(&["--out", "out"]).ok();
    assert!(workspace.path("labels.txt").exists() && !workspace.path("out.previous").exists());
}

#[test]
fn users_text_stays_text() {
    let workspace = Workspace::new(SONGS);
    workspace.write("songs.csv", input("same/pandas.csv"));
    workspace.write("labels.txt", "-1\n+1\n=A1\n".repeat(4));
    workspace.edit("spec.toml", "\"songs\"", "'<b>a|b_c</b> & *σ*'");
    workspace.edit("spec.toml", "sigma = 0.5", "name = '=1+1'");
    workspace.run(&[]).ok();
    assert_eq!(workspace.column("summary.csv", "model"), ["'=1+1", "mglvq1"]);
    assert_eq!(workspace.column("objects.csv", "label")[..3], ["-1", "+1", "'=A1"]);
    assert_eq!(workspace.column("objects.csv", "name")[0], "song01");
    assert!(workspace.read("results/spec/table.md").contains(r"| \<b\>a\|b_c\</b\> \& \*σ\* |"));
    let figure = workspace.read("results/spec/figures/accuracy.svg");
    assert!(figure.contains("&lt;b&gt;a|b_c&lt;/b&gt; &amp; *σ*") && !figure.contains("<b>"));
}
