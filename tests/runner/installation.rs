//! The program on its own, as `cargo install` leaves it.

use std::{fs, io, process::Command};

use crate::workspace::{SONGS, Workspace, finish, repository};

#[test]
fn an_example_is_written_and_runs_in_an_empty_folder() {
    let workspace = Workspace::new("");
    let in_empty = |arguments: &[&str]| {
        finish(workspace.command(arguments).current_dir(workspace.path("empty")))
    };
    fs::create_dir(workspace.path("empty")).unwrap();
    in_empty(&["init", "--example", "table_5_3"]).ok();
    assert_eq!(
        workspace.bytes("empty/table_5_3.toml"),
        fs::read(repository("experiments/table_5_3.toml")).unwrap()
    );
    assert!(in_empty(&["run", "table_5_3.toml", "--pilot"]).ok().stdout.contains("voting"));
    in_empty(&["init", "--example", "table_5_3"]).refused(&["exists already"]);
    in_empty(&["init", "--example", "table"]).refused(&["table_5_1"]);
}

#[test]
fn each_command_has_examples_and_is_completed() {
    let workspace = Workspace::new("");
    let (help, script) = (
        workspace.runner(&["--help"]).ok().stdout,
        workspace.runner(&["completions", "bash"]).ok().stdout,
    );
    let lines = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.starts_with("  help"));
    let commands = Vec::from_iter(lines.filter_map(|line| line.split_whitespace().next()));
    assert!(commands.len() > 9, "{help}");
    for command in commands {
        assert!(
            workspace
                .runner(&[command, "--help"])
                .ok()
                .stdout
                .contains(&format!("Examples:\n  runner {command}"))
        );
        assert!(script.contains(&format!("runner,{command})")), "{command}");
    }
}

#[test]
fn errors_are_coloured_unless_no_color_is_set() {
    let workspace = Workspace::new("seed = 'x'");
    let is_coloured =
        |command: &mut Command| finish(command.env("CLICOLOR_FORCE", "1")).stderr.contains('\x1b');
    assert!(is_coloured(workspace.command(&["run", "spec.toml"]).env_remove("NO_COLOR")));
    assert!(!is_coloured(&mut workspace.command(&["run", "spec.toml"])));
}

#[test]
fn closed_pipes_stop_nothing() {
    let workspace = Workspace::new(SONGS);
    for arguments in [
        &["run", "spec.toml", "-vv"][..],
        &["schema"],
        &["completions", "zsh"],
        &["data"],
        &["--help"],
    ] {
        let [stdout, stderr] = [(); 2].map(|()| io::pipe().unwrap().1);
        assert!(
            workspace.command(arguments).stdout(stdout).stderr(stderr).status().unwrap().success(),
            "{arguments:?}"
        );
    }
    assert_eq!(workspace.fits(&[]), (0, 6));
}

#[test]
#[ignore = "needs Debian's qemu-user on x86-64"]
#[cfg(target_arch = "x86_64")]
fn without_avx_512_and_without_avx2_the_median_models_give_the_same_bytes() {
    let workspace = Workspace::new(
        "dataset = [
           { name = 'voting' },
           { name = 'unit', kind = 'strings', generate = { type = 'templates', objects = 150, classes = 3, length = 40, noise = 0.7 } },
           { name = 'weighted', kind = 'strings', measure = { type = 'edit', indel = 0.7 }, generate = { type = 'templates', objects = 150, classes = 3, length = 40, noise = 0.7 } },
         ]
         model = [{ type = 'mglvq1' }, { type = 'mglvq2' }, { type = 'mrslvq' }, { type = 'mnpc' }, { type = 'knn' }, { type = 'svm' }]
         defaults.prototypes_per_class = 3
         validation.folds = 2",
    );
    workspace.run(&[]).ok();
    for processor in ["Haswell", "Nehalem", "qemu64"] {
        let mut command = Command::new("qemu-x86_64");
        command.args([
            "-cpu",
            processor,
            env!("CARGO_BIN_EXE_runner"),
            "run",
            "spec.toml",
            "--out",
            processor,
            "--cache",
        ]);
        finish(command.arg(format!("cache-{processor}")).current_dir(workspace.path(""))).ok();
        for file in ["predictions.csv", "fits.csv"] {
            assert!(
                workspace.bytes(&format!("{processor}/{file}"))
                    == workspace.bytes(&format!("results/spec/{file}")),
                "{processor}: {file}"
            );
        }
    }
}
