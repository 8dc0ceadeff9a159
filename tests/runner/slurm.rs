//! `--on slurm`, on a cluster of the tests' own.

use std::{env, fs, process::Command, thread, time::Duration};

use crate::{
    commands::{ANSWER, with_command},
    shards::grid,
    workspace::{Finished, Workspace, finish},
};

/// With all that a shell or a pattern of Slurm's could trip over.
const FOLDER: &str = r#"it's a "%j" $HOME"#;

fn in_odd_folder() -> Workspace {
    assert!(env::var_os("SLURM_CONF").is_some(), "these tests are not for a site's cluster");
    let workspace = grid();
    workspace.write(
        "spec.toml",
        workspace.read("spec.toml") + "\nslurm = { partition = 'main', time = 5, array = 3 }",
    );
    for name in ["spec.toml", "strings.txt", "labels.txt"] {
        workspace.write(&format!("{FOLDER}/{name}"), workspace.bytes(name));
    }
    workspace
}

fn on_slurm(workspace: &Workspace, options: &[&str]) -> Finished {
    let mut command =
        workspace.command(&["run", "spec.toml", "--on=slurm", "--set=title=a 'b' $c"]);
    // What a user's profile may set for Slurm's commands.
    command.envs([
        ("SQUEUE_PARTITION", "other"),
        ("SQUEUE_STATES", "all"),
        ("SCANCEL_PARTITION", "other"),
        ("SBATCH_ARRAY_INX", "1-2"),
        ("SBATCH_WAIT", "1"),
    ]);
    finish(command.args(options).current_dir(workspace.path(FOLDER)))
}

fn check_against_local_run(workspace: &Workspace, finished: Finished) {
    assert_eq!(finished.ok().stdout, workspace.run(&["--set=title=a 'b' $c"]).ok().stdout);
    let results = format!("{FOLDER}/results/spec");
    assert_eq!(workspace.results(&results), workspace.results("results/spec"));
    assert_eq!(workspace.record(&results)["fits"]["computed"], 0);
}

fn slurm(program: &str, arguments: &[&str]) -> String {
    finish(Command::new(program).args(arguments)).ok().stdout
}

#[test]
#[ignore = "needs Slurm: run it under ../shared/tools/with-slurm"]
fn a_nested_grid_gives_the_bytes_of_a_local_run() {
    let workspace = in_odd_folder();
    on_slurm(&workspace, &["--partition=absent"]).refused(&["sbatch failed", "partition"]);
    let finished = on_slurm(&workspace, &[]);
    assert!(finished.stderr.contains("as 3 tasks of 3"), "{finished:?}");
    check_against_local_run(&workspace, finished);
    let jobs = fs::read_dir(workspace.path(FOLDER).join(".runner-cache/slurm"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap();
    let logs = fs::read_dir(jobs.path())
        .unwrap()
        .map(|file| file.unwrap().file_name().into_string().unwrap());
    assert_eq!(logs.filter(|name| name.ends_with(".log")).count(), 1 + 3 + 1);
    assert!(!on_slurm(&workspace, &[]).ok().stderr.contains("Submitted"));
}

#[test]
#[ignore = "needs Slurm: run it under ../shared/tools/with-slurm"]
fn after_a_cancelled_task_only_its_fits_are_submitted_again() {
    let workspace = in_odd_folder();
    slurm("scontrol", &["update", "PartitionName=main", "State=DOWN"]);
    on_slurm(&workspace, &["--detach"]).ok();
    assert!(on_slurm(&workspace, &["--detach"]).ok().stderr.contains("in the queue already"));
    let tasks = slurm("squeue", &["--array", "--noheader", "--format=%i"]);
    slurm("scancel", &[tasks.lines().find(|task| task.ends_with("_2")).unwrap()]);
    let first = thread::scope(|scope| {
        let attached = scope.spawn(|| on_slurm(&workspace, &[]));
        thread::sleep(Duration::from_secs(2));
        slurm("scontrol", &["update", "PartitionName=main", "State=UP"]);
        attached.join().unwrap()
    });
    assert!(
        first.status == 1 && first.stdout.is_empty() && first.stderr.contains("fits are missing"),
        "{first:?}"
    );

    let second = on_slurm(&workspace, &[]);
    assert!(second.stderr.contains("as 1 task of 3"), "{second:?}");
    check_against_local_run(&workspace, second);
}

#[test]
#[ignore = "needs Slurm: run it under ../shared/tools/with-slurm"]
fn the_jobs_of_one_run_share_the_fits_of_a_command_without_code() {
    assert!(env::var_os("SLURM_CONF").is_some(), "these tests are not for a site's cluster");
    let workspace = with_command(&["sh", "-c", &format!("echo >>starts; {ANSWER}")], "");
    for starts in [3, 6] {
        assert_eq!(workspace.fits(&["--on=slurm"]), (0, 3));
        assert_eq!(workspace.read("starts").len(), starts);
    }
}
