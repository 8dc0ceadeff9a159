//! Whatever befalls a run, it gives the right result or a clear error. With `LONG_FAULTS` set, the
//! random ones strike more often.

use std::{
    env, fs,
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng, seq::IndexedRandom};

use crate::{
    commands::{ANSWER, is_running, with_script},
    shards::{grid, packs},
    workspace::{Finished, SONGS, Workspace, finish},
};

fn rounds(quick: usize, long: usize) -> usize {
    if env::var_os("LONG_FAULTS").is_some() { long } else { quick }
}

fn start(workspace: &Workspace, options: &[&str]) -> Child {
    let mut command = workspace.command(&[&["run", "spec.toml"], options].concat());
    command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
}

fn wait_until(holds: impl Fn() -> bool) {
    while !holds() {
        thread::sleep(Duration::from_millis(5));
    }
}

/// After these commands of a shell.
fn limited(workspace: &Workspace, limits: &str, options: &[&str]) -> Finished {
    let mut command = Command::new("sh");
    command.args([
        "-c",
        &format!("{limits}; exec \"$@\""),
        "sh",
        env!("CARGO_BIN_EXE_runner"),
        "run",
        "spec.toml",
        "--jobs=2",
    ]);
    finish(command.args(options).current_dir(workspace.path("")).env("POLARS_MAX_THREADS", "2"))
}

/// Each file in the folder is listed in its `run.json`, and whole.
fn check_folder(workspace: &Workspace, folder: &str) {
    let files = ["", "tables/", "figures/"].into_iter().flat_map(|part| {
        let entries =
            fs::read_dir(workspace.path(folder).join(part)).into_iter().flatten().flatten();
        entries
            .filter(|entry| entry.path().is_file())
            .map(move |entry| format!("{part}{}", entry.file_name().display()))
    });
    for name in files.filter(|name| name != "run.json") {
        let checksum = blake3::hash(&workspace.bytes(&format!("{folder}/{name}")));
        assert_eq!(
            workspace.record(folder)["checksums"][&name],
            checksum.to_string(),
            "{folder}/{name}"
        );
    }
}

#[test]
fn kills_at_random_moments_leave_whole_files_of_one_run_and_change_no_result() {
    let (workspace, mut random) = (grid(), ChaCha8Rng::seed_from_u64(1));
    let (seeds, began) = (["--set=seed=1", "--set=seed=2"], Instant::now());
    let expected = seeds.map(|seed| {
        workspace.run(&[seed, "--out=undisturbed", "--cache=other"]).ok();
        workspace.results("undisturbed")
    });
    let length = began.elapsed() / 2;
    for round in 0..rounds(12, 200) {
        if random.random() {
            let _ = fs::remove_dir_all(workspace.path(".runner-cache"));
        }
        let which = random.random_range(0..2);
        let mut child = start(&workspace, &[seeds[which]]);
        // Every other kill is aimed at the moment in which the files move.
        let (deadline, stage) = (
            Instant::now() + length.mul_f64(random.random()),
            workspace.path("results/spec/.runner-staging"),
        );
        while child.try_wait().unwrap().is_none()
            && if round % 2 == 0 {
                Instant::now() < deadline
            } else {
                !stage.join("run.json").exists()
            }
        {
            thread::yield_now();
        }
        thread::sleep(Duration::from_micros(random.random_range(0..3000)));
        child.kill().unwrap();
        child.wait().unwrap();
        ["results/spec", "results/spec.previous"]
            .iter()
            .for_each(|folder| check_folder(&workspace, folder));
        if round % 3 == 2 {
            workspace.run(&[seeds[which]]).ok();
            assert_eq!(workspace.results("results/spec"), expected[which]);
        }
    }
}

#[test]
fn ctrl_c_keeps_the_finished_fits_ends_the_program_and_says_how_to_resume() {
    for signal in ["-INT", "-TERM"] {
        let workspace = with_script(
            &format!(
                "[ -e once ] && [ ! -e stuck ] && {{ sleep 1000 & echo $! >id; mv id stuck; wait; }}; touch once; {ANSWER}"
            ),
            "",
        );
        let child = start(&workspace, &["--jobs=1"]);
        wait_until(|| workspace.path("stuck").exists());
        finish(Command::new("sh").args(["-c", &format!("kill {signal} {}", child.id())])).ok();
        let output = child.wait_with_output().unwrap();
        assert!(
            output.status.code() == Some(130)
                && String::from_utf8_lossy(&output.stderr).contains("the same command resumes"),
            "{output:?}"
        );
        wait_until(|| !is_running(workspace.read("stuck").trim()));
        assert_eq!(workspace.fits(&[]), (2, 1));
    }
}

#[test]
fn a_cache_that_is_damaged_before_and_during_a_run_changes_no_result() {
    let (workspace, mut random) = (grid(), ChaCha8Rng::seed_from_u64(1));
    workspace.run(&[]).ok();
    let expected = workspace.results("results/spec");
    let mut damage = || {
        let path = packs(&workspace).choose(&mut random)?.clone();
        let mut bytes = fs::read(&path).ok().filter(|bytes| !bytes.is_empty())?;
        let at = random.random_range(0..bytes.len());
        match random.random_range(0..5) {
            0 => return fs::remove_file(path).ok(),
            1 => bytes.clear(),
            2 => bytes.truncate(at),
            _ => bytes[at] ^= 1 << random.random_range(0..8),
        }
        fs::write(path, bytes).ok()
    };
    for _ in 0..rounds(6, 100) {
        damage();
        let mut child = start(&workspace, &[]);
        while child.try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_millis(10));
            damage();
        }
        assert!(child.wait().unwrap().success());
        assert_eq!(workspace.results("results/spec"), expected);
    }
}

#[test]
fn a_disk_that_takes_no_more_gives_an_error_and_keeps_the_earlier_results() {
    let workspace = Workspace::new(SONGS);
    workspace.run(&[]).ok();
    let before = workspace.results("results/spec");
    for (blocks, place) in [(1, "cannot write to the cache"), (20, "cannot write to results/spec")]
    {
        let finished =
            limited(&workspace, &format!("trap '' XFSZ; ulimit -f {blocks}"), &["--set=seed=2"]);
        assert!(finished.status == 2 && finished.stderr.contains(place), "{finished:?}");
        assert_eq!(workspace.results("results/spec"), before);
    }
    assert_eq!(
        fs::read_dir(packs(&workspace)[0].parent().unwrap()).unwrap().count(),
        packs(&workspace).len()
    );
    assert_eq!(workspace.fits(&["--set=seed=2"]), (0, 6));
}

/// No user may write to `/proc`, not even root.
#[test]
fn folders_that_are_read_only_are_refused_before_any_fit() {
    let workspace = with_script(&format!("touch started; {ANSWER}"), "");
    workspace.run(&["--cache=/proc"]).refused(&["cannot write to the cache /proc"]);
    workspace.run(&["--out=/proc"]).refused(&["cannot write to /proc"]);
    assert!(!workspace.path("started").exists());
}

#[test]
fn two_runs_share_a_cache_and_even_a_folder() {
    let workspace = grid();
    workspace.run(&["--out=alone", "--cache=other"]).ok();
    for seeds in [["--set=seed=0"; 2], ["--set=seed=1", "--set=seed=2"]] {
        assert!(
            seeds
                .map(|seed| start(&workspace, &[seed]))
                .map(|mut child| child.wait().unwrap().success())
                == [true; 2]
        );
        ["results/spec", "results/spec.previous"]
            .iter()
            .for_each(|folder| check_folder(&workspace, folder));
    }
    assert_eq!(workspace.fits(&[]).0, 0);
    assert_eq!(workspace.results("results/spec"), workspace.results("alone"));
}

#[test]
fn data_that_change_during_a_run_count_as_they_were_read() {
    let workspace = Workspace::new(&format!("{SONGS}repeats = 300"));
    workspace.run(&["--out=before", "--cache=other"]).ok();
    // Until its log is read, the run stalls among its fits.
    let mut child = start(&workspace, &["-v"]);
    let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
    log.next();
    workspace.edit("songs.csv", "2.823", "9");
    assert!(log.count() > 1000 && child.wait().unwrap().success());
    assert_eq!(workspace.results("results/spec"), workspace.results("before"));
    assert_eq!(workspace.fits(&[]).1, 0);
}

#[test]
fn what_is_past_the_limits_is_refused_with_little_memory_and_time() {
    let strings = "dataset = [{ name = 'x', kind = 'strings', generate = { type = 'templates', objects = 300000, classes = 2, length = 5, noise = 0.1 } }]";
    let grid = "{ linear = [1, 9000], steps = 9000 }";
    for (spec, cause) in [
        (
            SONGS.replace(
                "sigma = 0.5",
                &format!("sigma = {grid}\nrestarts = {grid}\nprototypes_per_class = {grid}"),
            ),
            "more than 100000 settings",
        ),
        (SONGS.replace("0.5", grid) + "repeats = 100000", "the limit is 2000000"),
        (format!("{strings}\nmodel = [{{ type = 'mglvq1' }}]"), "360.0 GB"),
        (
            format!("{}\nmodel = [{{ type = 'knn' }}]", strings.replace("300000", "3000000")),
            "to 1000000",
        ),
    ] {
        limited(&Workspace::new(&spec), "ulimit -v 2000000; ulimit -t 10", &["--memory=1GB"])
            .refused(&[cause]);
    }
}
