//! Parts of a run that share only the cache, and the cache's upkeep beside them.

use std::{
    fs::{self, File},
    path::PathBuf,
    thread,
    time::{Duration, SystemTime},
};

use itertools::Itertools;
use proxlab::internals::dag::FINGERPRINT;

use crate::workspace::{SONGS, Workspace, repository};

/// A nested grid with a matrix that all splits share, and a second row on the same data.
pub fn grid() -> Workspace {
    let workspace = Workspace::new(
        "dataset = [
           { name = 'x', kind = 'strings', path = 'strings.txt', labels = 'labels.txt' },
           { name = 'y', from = 'x', preprocess.correction = ['clip', 'flip'] },
         ]
         model = [{ type = 'mglvq1', prototypes_per_class = [1, 2] }, { type = 'knn', k = [1, 3] }]
         validation = { folds = 3, repeats = 2, inner_folds = 2 }",
    );
    workspace
        .write("strings.txt", (1..13).map(|k| "ab".repeat(k) + &"c".repeat(k * 5 % 7)).join("\n"));
    workspace
}

pub fn packs(workspace: &Workspace) -> Vec<PathBuf> {
    let files = fs::read_dir(workspace.path(".runner-cache").join(FINGERPRINT))
        .into_iter()
        .flatten()
        .flatten();
    files
        .map(|file| file.path())
        .filter(|path| path.extension().is_some_and(|end| end == "pack"))
        .sorted()
        .collect()
}

#[test]
fn four_shards_at_once_compute_each_fit_and_each_correction_once() {
    let workspace = &grid();
    let logs = thread::scope(|scope| {
        let shards = [1, 2, 3, 4]
            .map(|i| scope.spawn(move || workspace.run(&["-v", &format!("--shard={i}/4")]).ok()));
        shards.map(|shard| shard.join().unwrap().stderr)
    });
    assert!(!workspace.path("results").exists());
    let computed = |log: &String| {
        log.lines().last().unwrap().split(' ').next().unwrap().parse::<u64>().unwrap()
    };
    let counts = logs.each_ref().map(computed);
    assert_eq!(logs.concat().matches("eigendecomposition: computed").count(), 6);
    assert!(counts[0] == 2 * counts[3] && counts[3] > 0, "{counts:?}");
    assert_eq!(workspace.fits(&[]), (0, counts.iter().sum()));
    workspace.run(&["--out=alone", "--cache=other"]).ok();
    assert_eq!(workspace.results("results/spec"), workspace.results("alone"));
    workspace.run(&["--shard=0/4"]).refused(&["from 1"]);
}

#[test]
fn shared_inputs_are_computed_without_any_fit() {
    let workspace = grid();
    assert_eq!(
        workspace.run(&["--shared-inputs", "-v"]).ok().stderr.matches("edit: computed").count(),
        1
    );
    assert!(
        workspace.run(&["--shard=1/9", "-v"]).ok().stderr.contains("edit: read from the cache")
    );
}

#[test]
fn shared_inputs_need_no_more_memory_than_the_run() {
    let data = |k| {
        format!(
            "{{ name = '{k}', kind = 'strings', generate = {{ type = 'templates', objects = 20{k}, classes = 2, length = 9, noise = 0.5 }} }}"
        )
    };
    let workspace = Workspace::new(&format!(
        "dataset = [{}]\nmodel = [{{ type = 'mnpc' }}]",
        (0..5).map(data).join(",")
    ));
    assert_eq!(
        workspace
            .run(&["--shared-inputs", "--memory=400kB", "-v"])
            .ok()
            .stderr
            .matches("edit: computed")
            .count(),
        5
    );
}

#[test]
fn the_cache_is_shown_by_spec_verified_and_trimmed() {
    let workspace = Workspace::new(SONGS);
    let cache = |arguments: &[&str]| workspace.runner(&[&["cache"], arguments].concat());
    let voting = repository("experiments/examples/categories.toml");
    workspace.run(&[]).ok();
    let of_songs = packs(&workspace);
    workspace.runner(&["run", voting.to_str().unwrap()]).ok();
    let [foreign, of_other_build] =
        [format!("{FINGERPRINT}/notes.txt"), format!("{}/old.1.pack", "0".repeat(32))]
            .map(|name| format!(".runner-cache/{name}"));
    [&foreign, &of_other_build].iter().for_each(|name| workspace.write(name, "text"));
    let shown = cache(&[]).ok().stdout;
    assert_eq!(
        shown.lines().skip(2).take(3).map(|line| line.split(' ').next().unwrap()).collect_vec(),
        ["categories", "spec", "old"],
        "{shown}"
    );
    assert!(cache(&["trim"]).ok().stdout.contains("1 file of 4 B"));

    let month_ago = SystemTime::now() - Duration::from_secs(31 * 86400);
    of_songs.iter().for_each(|path| File::open(path).unwrap().set_modified(month_ago).unwrap());
    cache(&["trim", "--older-than=30d"]).ok();
    assert!(!of_songs[0].exists() && !packs(&workspace).is_empty());

    cache(&["verify"]).ok();
    let path = &packs(&workspace)[0];
    let mut bytes = fs::read(path).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(path, bytes).unwrap();
    assert_eq!(cache(&["verify"]).status, 1);
    cache(&["verify", "--remove"]).ok();
    cache(&["verify"]).ok();
    cache(&["trim", "--max-size=0"]).ok();
    assert!(packs(&workspace).is_empty() && workspace.path(&foreign).exists());
}

#[test]
fn trimming_beside_a_run_changes_no_result() {
    let workspace = grid();
    workspace.run(&["--out=alone"]).ok();
    thread::scope(|scope| {
        let runs = scope.spawn(|| (0..3).for_each(|_| drop(workspace.run(&[]).ok())));
        while !runs.is_finished() {
            workspace.runner(&["cache", "trim", "--max-size=0"]).ok();
        }
    });
    assert_eq!(workspace.results("results/spec"), workspace.results("alone"));
}

#[test]
fn options_of_sbatch_that_would_be_overridden_are_refused() {
    let spec = "model = [{ type = 'knn' }]\nslurm.options = ['--qos=long', '--cpus-per-task=8']";
    Workspace::with_points(spec, 30, 2).run(&[]).refused(&["--cpus-per-task", "another key"]);
}
