//! A user's program as a model.

use std::{fs, os::unix::fs::PermissionsExt};

use itertools::Itertools;
use ndarray::{Array1, Array2};
use ndarray_npy::read_npy;
use serde_json::json;

use crate::workspace::{Workspace, finish, points, repository};

pub const ANSWER: &str = r#"echo '{"predictions": [0, 1, 1.0, 2]}'"#;

/// Three splits of twelve objects, each of which tests four.
pub fn with_command(command: &[&str], keys: &str) -> Workspace {
    let command = toml::Value::from(command.to_vec());
    let model = format!(
        "[[model]]\ntype = 'command'\ncommand = {command}\ntakes = 'dissimilarities'\n{keys}"
    );
    Workspace::with_points(&format!("validation.folds = 3\n{model}"), 12, 3)
}

pub fn with_script(script: &str, keys: &str) -> Workspace {
    let workspace = with_command(&["sh", "my method.sh"], keys);
    workspace.edit("spec.toml", r#"["sh", "my method.sh"]"#, "['sh', 'my method.sh']");
    workspace.write("my method.sh", script);
    workspace
}

/// A process that has ended but is not yet reaped counts as gone.
pub fn is_running(process: &str) -> bool {
    let stat = fs::read_to_string(format!("/proc/{process}/stat"));
    stat.is_ok_and(|stat| !stat.contains(") Z "))
}

#[test]
fn the_program_gets_the_training_side_the_test_rows_and_its_setting_and_no_more() {
    let script = format!(
        r#"cat >request; cp "$(dirname "$(cut -d'"' -f4 request)")"/* got; printf '%s' "$1" >argument; echo noise; echo '{{"error": 0.2}}'; {ANSWER}"#
    );
    let workspace =
        with_script(&script, "C = 1.0\njobs = -1\nname_ = 'a b'\nflag = true\ndepth = 'unset'");
    workspace.edit("spec.toml", "folds = 3", "splits = 'splits.csv'");
    workspace.edit("spec.toml", ".sh'", r#".sh', '$(touch x); "*"'"#);
    workspace.write("splits.csv", "repeat,fold,object\n0,0,0\n0,0,5\n0,0,6\n0,0,7");
    fs::create_dir(workspace.path("got")).unwrap();
    workspace.run(&[]).ok();

    assert_eq!(workspace.read("argument"), r#"$(touch x); "*""#);
    let request: serde_json::Value = serde_json::from_str(&workspace.read("request")).unwrap();
    assert_eq!(request["setting"], json!({ "C": 1.0, "flag": true, "jobs": -1, "name_": "a b" }));
    assert_eq!(
        (request.as_object().unwrap().len(), fs::read_dir(workspace.path("got")).unwrap().count()),
        (6, 3)
    );
    let points = points(12, 3);
    let distance = |a: usize, b: usize| {
        (points[a][0] - points[b][0]).hypot(points[a][1] - points[b][1]) as f32
    };
    let got = |file: &str| read_npy::<_, Array2<f32>>(workspace.path(file)).unwrap();
    // The training objects come shuffled. Their distances to the first test object tell which is which.
    let object = |&to_first: &f32| (0..12).find(|&object| distance(0, object) == to_first).unwrap();
    let training = Vec::from_iter(got("got/test.npy").row(0).iter().map(object));
    assert!(
        !training.is_sorted() && training.iter().copied().sorted().eq([1, 2, 3, 4, 8, 9, 10, 11])
    );
    for (file, rows) in [("got/training.npy", &training[..]), ("got/test.npy", &[0, 5, 6, 7])] {
        assert_eq!(
            got(file),
            Array2::from_shape_fn((rows.len(), 8), |(i, j)| distance(rows[i], training[j]))
        );
    }
    // The classes are numbered by the training objects alone.
    let classes = training.iter().map(|object| object % 3).unique().collect_vec();
    let labels = read_npy::<_, Array1<i32>>(workspace.path("got/labels.npy")).unwrap();
    assert!(
        labels
            .iter()
            .map(|&label| classes[label as usize])
            .eq(training.iter().map(|object| object % 3))
    );
    assert_eq!(
        workspace.column("predictions.csv", "predicted"),
        [0, 1, 1, 2].map(|answer| classes[answer].to_string())
    );
}

#[test]
fn the_key_covers_the_program_and_the_files_that_the_spec_names() {
    let workspace =
        with_script(ANSWER, "files = ['weights.txt']\nsize = { log = [1, 4], steps = 2 }");
    workspace.write("weights.txt", "1");
    workspace.write("shell", "#!/bin/sh\nexec sh \"$@\"");
    fs::set_permissions(workspace.path("shell"), PermissionsExt::from_mode(0o755)).unwrap();
    std::os::unix::fs::symlink("shell", workspace.path("other-shell")).unwrap();
    workspace.edit("spec.toml", "'sh'", "'./shell'");
    let compare = ["--set=validation.compare=size"];
    assert_eq!(workspace.fits(&compare), (6, 0));
    for (file, old, new, expected) in [
        ("spec.toml", "takes", "timeout = 50\ntakes", (0, 6)),
        ("spec.toml", "steps = 2", "steps = 3", (3, 6)),
        ("weights.txt", "1", "2", (9, 0)),
        ("my method.sh", "[0", "[1", (9, 0)),
        ("shell", "exec ", "", (9, 0)),
        ("spec.toml", "./shell", "./other-shell", (9, 0)),
    ] {
        workspace.edit(file, old, new);
        assert_eq!(workspace.fits(&compare), expected, "{file}");
    }
    assert_eq!(workspace.column("summary.csv", "size"), ["1", "2", "4"]);
}

/// With a mock of Python in a virtual environment, which ignores its arguments.
fn with_mock_python(command: &[&str], keys: &str) -> Workspace {
    let workspace = with_command(command, keys);
    workspace.write("env/pyvenv.cfg", "");
    workspace.write("env/python", format!("#!/bin/sh\n{ANSWER}"));
    fs::set_permissions(workspace.path("env/python"), PermissionsExt::from_mode(0o755)).unwrap();
    workspace
}

#[test]
fn the_key_covers_the_code_that_a_program_may_import_and_no_more() {
    for command in [
        &["env/python", "method.py"][..],
        &["env/python", "-m", "method"],
        &["env/python", "-m", "package"],
        &["sh", "-c", "env/python 'method.py' 2>>log; echo >>log"],
        &["sh", "-c", "exec env/python -m package.module"],
        &["sh", "wrapper.sh"],
    ] {
        let workspace = with_mock_python(command, "");
        workspace.write("wrapper.sh", r#"env/python "$(dirname "$0")/method.py""#);
        let code = ["method.py", "package/__main__.py", "package/module.py", ".real/linked.py"];
        code.iter().for_each(|file| workspace.write(file, "1"));
        std::os::unix::fs::symlink(".real", workspace.path("link")).unwrap();
        std::os::unix::fs::symlink("..", workspace.path("package/loop")).unwrap();
        assert_eq!(workspace.fits(&["--cache=cache"]), (3, 0));
        for other in ["notes.txt", "env/lib/numpy.py", ".git/hook.py", "__pycache__/method.py"] {
            workspace.write(other, "1");
        }
        assert_eq!(workspace.fits(&["--cache=cache"]), (0, 3), "{command:?}");
        for file in &code[2..] {
            workspace.write(file, "2");
            assert_eq!(workspace.fits(&["--cache=cache"]), (3, 0), "{command:?} {file}");
        }
    }
}

#[test]
fn the_fits_of_a_command_whose_code_is_not_found_serve_one_run() {
    let workspace = with_mock_python(
        &["env/python", "-m", "installed", "labels.txt"],
        "[[model]]\ntype = 'knn'",
    );
    assert!(workspace.run(&[]).ok().stderr.contains("its fits are not reused"));
    assert_eq!(workspace.fits(&[]), (3, 3));
    assert!(workspace.runner(&["plan", "spec.toml"]).ok().stdout.contains("would compute 3 fits"));
    for part in [&["--shard=1/2"][..], &["--shard=2/2"], &[]] {
        finish(workspace.command(&["run", "spec.toml"]).args(part).env("RUNNER_RUN", "a")).ok();
    }
    assert_eq!(workspace.record("results/spec")["fits"]["computed"], 0);

    workspace.edit("spec.toml", "takes", "files = ['env/lib']\ntakes");
    for (version, expected) in [("1", (3, 3)), ("1", (0, 6)), ("2", (3, 3))] {
        workspace.write("env/lib/installed/version", version);
        assert_eq!(workspace.fits(&[]), expected);
    }
}

/// A script that runs `each` for each request. `answer N` predicts the class N for all.
fn serving(first: &str, each: &str) -> String {
    let answer = r#"answer() { echo "{\"id\": $id, \"predictions\": [$1, $1, $1, $1]}"; }"#;
    format!("{answer}; {first}; id=0; while read -r request; do id=$((id + 1)); {each}; done")
}

#[test]
fn no_fit_gets_the_answer_to_another() {
    let predicted = |each| {
        let workspace = with_script(&serving(":", each), "reuse = true");
        workspace.run(&["--jobs=1"]).ok();
        workspace.column("predictions.csv", "predicted")
    };
    assert_eq!(predicted("answer 0; sleep 0.1; answer 1"), predicted("answer 0"));
    let finished = with_script(ANSWER, "reuse = true").run(&[]);
    assert!(finished.status == 1 && finished.stdout.contains("request's id"), "{finished:?}");
}

#[test]
fn one_process_serves_many_fits_only_if_asked() {
    for (keys, starts) in [("reuse = true", 1), ("", 3)] {
        let workspace = with_script(&serving("echo >>starts", "answer 0"), keys);
        workspace.run(&["--jobs=1"]).ok();
        assert_eq!(workspace.read("starts").len(), starts);
    }
}

#[test]
fn a_program_that_goes_wrong_fails_its_fits_with_the_reason() {
    for (script, reason) in [
        (
            "echo 'no module named x' >&2; exit 3",
            "ended without an answer (exit status: 3): no module named x",
        ),
        ("sleep 100 & kill -SEGV $$", "ended without an answer (signal: 11"),
        (r#"echo '{"predictions": [0, 1]}'"#, "gave 2 predictions for 4 test objects"),
        (
            r#"echo '{"predictions": [0, 1, 2, 3]}'"#,
            "predicted class 3, but the classes are 0 to 2",
        ),
        (r#"echo '{"predictions": ["a", "b", "c", "d"]}'"#, "not as agreed"),
        (
            r#"echo '{"predictions": [0, 0, 0, 0], "scores": [[1], [1], [1], [1]]}'"#,
            "not 4 rows of 3",
        ),
        (r#"echo '{"predictions": [0, 0, 0, 0], "score": []}'"#, "unknown field score"),
        ("printf '%0200d\\n' 1 2 >&2; echo KeyError >&2", "0002 / KeyError."),
        (r#"echo '{"predictions": [0, 0, 0, NaN]}'"#, "not JSON"),
        (r#"echo '{"error": "C must be positive"}'"#, "says: C must be positive"),
        (&format!("touch -t 200001010000 \"$0\"; {ANSWER}"), "has changed during the run"),
    ] {
        let finished = with_script(script, "").run(&[]);
        assert!(finished.status == 1 && finished.stdout.contains(reason), "{reason}: {finished:?}");
    }
}

#[test]
fn negative_scores_stay_numbers_and_names_of_figures_differ_in_more_than_case() {
    let answer =
        format!(r#"echo '{{"predictions": [0, 0, 0, 0], "scores": {:?}}}'"#, [[-1, -2, -3]; 4]);
    let workspace = with_script(&answer, "C = [1, 2]\nc = [1, 2]");
    workspace.run(&["--set=validation.compare=['C', 'c']"]).ok();
    let predictions = workspace.read("results/spec/predictions.csv");
    assert!(predictions.contains(",-1") && !predictions.contains('\''));
    assert!(workspace.path("results/spec/figures/accuracy-by-c-2.svg").exists());
}

#[test]
fn the_time_limit_ends_the_program_and_its_children() {
    let workspace = with_script("sleep 1000 & echo $! $$ >>processes; wait", "timeout = 0.5");
    let finished = workspace.run(&[]);
    assert!(finished.status == 1 && finished.stdout.contains("timeout of 0.5 s"), "{finished:?}");
    assert!(!workspace.read("processes").split_whitespace().any(is_running));
}

#[test]
fn a_mean_that_lacks_a_split_is_shown_nowhere() {
    let workspace = with_script(
        &format!("[ -e tried ] || {{ touch tried; exit 1; }}; {ANSWER}"),
        "[[model]]\ntype = 'knn'",
    );
    assert!(workspace.run(&["--jobs=1"]).stdout.contains("1 of 3 failed"));
    let column = |name| workspace.column("summary.csv", name).swap_remove(0);
    assert_eq!(["mean", "std", "n", "planned", "status"].map(column), ["", "", "2", "3", "failed"]);
    assert_eq!(workspace.column("tables/accuracy.csv", "command mean"), [""]);
    assert_eq!(workspace.fits(&[]), (1, 5));
}

#[test]
fn what_can_be_known_beforehand_is_refused() {
    for (old, new, parts) in [
        (
            "['sh', 'my method.sh']",
            "'sh method.sh'",
            &["no program `sh method.sh`", "write a list"][..],
        ),
        ("takes = 'dissimilarities'", "", &["`takes` is missing"]),
        ("takes", "files = ['absent.py']\ntakes", &["absent.py", "name a file"]),
        ("takes", "power = 2\ntakes", &["preprocess.power"]),
        ("takes", "C = [1, 1.0]\ntakes", &["twice"]),
        (
            "[[model]]",
            "validation.compare = 'metric'\n[[model]]\nmetric = [1, 2]",
            &["such an axis already"],
        ),
    ] {
        let workspace = with_script(ANSWER, "");
        workspace.edit("spec.toml", old, new);
        workspace.run(&[]).refused(parts);
    }
    with_script(ANSWER, "").runner(&["fit", "spec.toml"]).refused(&["can't be saved"]);
}

#[test]
#[ignore = "needs scikit-learn in python3"]
fn scikit_learns_svc_scores_as_the_built_in_svm() {
    let workspace = Workspace::new("");
    workspace
        .runner(&[
            "run",
            repository("examples/scikit_learn.toml").to_str().unwrap(),
            "--out=results/spec",
        ])
        .ok();
    let predicted = workspace.column("predictions.csv", "predicted");
    assert_eq!(predicted[..435], predicted[435..870]);
    let (accuracies, areas): (Vec<_>, Vec<_>) =
        workspace.numbers("summary.csv", "mean").into_iter().tuples().unzip();
    assert!((areas[0] - areas[1]).abs() < 1e-3 && accuracies[2] > 0.9, "{accuracies:?} {areas:?}");
}
