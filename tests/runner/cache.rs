//! A run computes only what is missing, and its files don't depend on how it got there.

use std::{fs, process::Stdio};

use crate::workspace::{SONGS, Workspace};

/// With every source of randomness.
const VOTING: &str = r#"
dataset = [{ name = "voting" }]
model = [{ type = "mrslvq" }, { type = "mglvq2" }]
defaults = { prototypes_per_class = 4, start = "random", search = "secretary" }
validation = { folds = 5, repeats = 2 }
"#;

fn plan(workspace: &Workspace) -> String {
    workspace.runner(&["plan", "spec.toml"]).ok().stdout
}

#[test]
fn a_second_run_computes_nothing_and_writes_the_same() {
    let workspace = Workspace::new(SONGS);
    assert_eq!(workspace.fits(&[]), (6, 0));
    let first = workspace.results("results/spec");
    assert_eq!(workspace.fits(&[]), (0, 6));
    assert_eq!(workspace.results("results/spec"), first);
}

#[test]
fn comments_names_order_and_paths_are_not_in_the_keys() {
    let workspace = Workspace::new(SONGS);
    workspace.fits(&[]);
    fs::rename(workspace.path("songs.csv"), workspace.path("moved.csv")).unwrap();
    let spec = r#"
        # A comment.
        title = "Renamed"
        validation = { repeats = 1, folds = 3 }
        model = [{ type = "mglvq1", alpha = 4, name = "B" }, { sigma = 5e-1, type = "mrslvq", name = "A" }]
        dataset = [{ name = "birds", kind = "dissimilarity", path = "moved.csv", labels = "labels.txt" }]
    "#;
    workspace.write("spec.toml", spec);
    workspace.write("labels.txt", workspace.read("labels.txt").replace("wren", "zebra finch"));
    assert_eq!(workspace.fits(&[]), (0, 6));
    assert!(workspace.column("predictions.csv", "predicted").contains(&"zebra finch".into()));
}

#[test]
fn each_change_computes_its_own_fits_and_the_plan_says_why() {
    let workspace =
        Workspace::new(&format!("{SONGS}compare = ['sigma']\n[[dataset]]\nname = 'voting'"));
    assert!(plan(&workspace).contains("the cache is empty"));
    assert!(!workspace.path(".runner-cache").exists(), "planning writes nothing");
    assert_eq!(workspace.fits(&[]), (12, 0));
    for (file, old, new, reason, expected) in [
        ("spec.toml", "0.5", "[0.25, 0.5]", "new model or setting", (6, 12)),
        ("songs.csv", "2.823", "2.824", "new or changed data", (9, 9)),
        ("spec.toml", "folds = 3", "folds = 3\nrepeats = 2", "new split or seed", (18, 18)),
        ("labels.txt", "wren", "robin", "new or changed data", (18, 18)),
        ("spec.toml", "[[dataset]]", "seed = 2\n[[dataset]]", "new split or seed", (36, 0)),
    ] {
        workspace.edit(file, old, new);
        let plan = plan(&workspace);
        assert!(
            plan.contains(reason) && plan.contains(&format!("compute {} fits", expected.0)),
            "{plan}"
        );
        assert_eq!(workspace.fits(&[]), expected, "after {new}");
    }
}

#[test]
fn another_builds_cache_is_not_used() {
    let workspace = Workspace::new(SONGS);
    workspace.fits(&[]);
    let cache = workspace.path(".runner-cache");
    fs::rename(cache.join(proxlab::internals::dag::FINGERPRINT), cache.join("0".repeat(32)))
        .unwrap();
    assert!(plan(&workspace).contains("the program has changed"));
    assert_eq!(workspace.fits(&[]), (6, 0));
}

#[test]
fn the_number_of_jobs_changes_no_byte() {
    let workspace = Workspace::new(VOTING);
    for jobs in ["1", "2"] {
        workspace.run(&["--jobs", jobs, "--out", jobs, "--cache", &format!("cache{jobs}")]).ok();
    }
    assert_eq!(workspace.results("1"), workspace.results("2"));
}

#[test]
fn a_killed_run_resumes_and_writes_the_same_bytes() {
    let workspace = Workspace::new(&format!("{SONGS}repeats = 1500"));
    // Nobody reads the log, so however fast the machine is, the run stalls before its end.
    let mut command = workspace.command(&["run", "spec.toml", "-v"]);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    while plan(&workspace).contains("compute 9000 fits") {
        assert_eq!(child.try_wait().unwrap(), None);
    }
    child.kill().unwrap();
    child.wait().unwrap();

    let plan = plan(&workspace);
    let (computed, cached) = workspace.fits(&[]);
    assert!(computed > 0 && cached > 0 && computed + cached == 9000, "{computed}, {cached}");
    assert!(
        plan.contains("not finished before") && plan.contains(&format!("compute {computed} fits"))
    );
    workspace.run(&["--out", "undisturbed", "--cache", "other"]).ok();
    assert_eq!(workspace.results("results/spec"), workspace.results("undisturbed"));
}

#[test]
fn damaged_entries_are_computed_again() {
    let workspace = Workspace::new(SONGS);
    workspace.fits(&[]);
    let expected = workspace.results("results/spec");
    for pack in
        fs::read_dir(workspace.path(".runner-cache").join(proxlab::internals::dag::FINGERPRINT))
            .unwrap()
    {
        let path = pack.unwrap().path();
        let bytes = fs::read(&path).unwrap();
        fs::write(path, &bytes[..bytes.len() - 1]).unwrap();
    }
    assert!(workspace.fits(&[]).0 > 0);
    assert_eq!(workspace.results("results/spec"), expected);
    assert_eq!(workspace.fits(&[]), (0, 6));
}

#[test]
fn a_cache_that_cannot_be_written_is_refused() {
    Workspace::new(SONGS).run(&["--cache", "songs.csv"]).refused(&["cannot write to the cache"]);
}

#[test]
fn failed_fits_give_status_1_and_spare_the_rest() {
    // Squaring values this large leaves single precision.
    let workspace =
        Workspace::new(&SONGS.replace("sigma = 0.5", "preprocess.correction = 'square'"));
    workspace.write(
        "songs.csv",
        workspace.read("songs.csv").replace(',', "e30,").replace('\n', "e30\n"),
    );
    for expected in [[3, 0, 3], [0, 3, 3]] {
        let finished = workspace.run(&[]);
        assert_eq!(finished.status, 1, "{}", finished.stderr);
        assert!(
            finished.stdout.contains("songs, mrslvq failed: the dissimilarity of"),
            "{}",
            finished.stdout
        );
        let fits = &workspace.record("results/spec")["fits"];
        assert_eq!(
            ["computed", "cached", "failed"].map(|key| fits[key].as_u64().unwrap()),
            expected
        );
        assert_eq!(workspace.column("summary.csv", "status"), ["failed", "ok"]);
    }
}

#[test]
fn verbose_runs_log_each_fit_to_standard_error() {
    let finished = Workspace::new(SONGS).run(&["-v"]).ok();
    assert!(finished.stderr.contains("songs, repeat 0, fold 2: mglvq1"), "{}", finished.stderr);
    assert!(!finished.stdout.contains("repeat 0"));
}
