//! Models that do without the whole matrix.

use itertools::Itertools;
use ndarray::{Array2, ShapeBuilder};
use ndarray_npy::write_npy;

use crate::workspace::{Workspace, finish, points};

const STRINGS: &str = "
    model = [{ type = 'mglvq1', name = 'median' }, { type = 'knn', k = [1, 3] }]
    validation = { test_fraction = 0.1, inner_folds = 2 }
    [[dataset]]
    name = 'x'
    kind = 'strings'
    generate = { type = 'templates', objects = 1200, classes = 3, length = 12, noise = 0.4 }";

fn outcome(workspace: &Workspace, options: &[&str]) -> [Vec<String>; 2] {
    workspace.run(options).ok();
    [workspace.column("predictions.csv", "predicted"), workspace.column("fits.csv", "prototypes")]
}

#[test]
fn without_room_for_the_matrix_a_median_model_has_to_ask_and_is_marked() {
    let workspace = Workspace::new(STRINGS);
    workspace.run(&["--memory=5MB"]).refused(&["model `median`", "5.8 MB", "`approximate = true`"]);
    workspace.run(&["--set=model.median.patch=100"]).refused(&["no effect"]);
    workspace.edit("spec.toml", ", { type = 'knn', k = [1, 3] }", "");
    workspace.edit("spec.toml", "'median'", "'median', approximate = true, patch = 100");
    let stdout = workspace.run(&["--memory=5MB"]).ok().stdout;
    assert_eq!(stdout.matches('≈').count(), 2, "{stdout}");
    assert_eq!(workspace.column("summary.csv", "approximate"), ["true"]);
    assert!(workspace.numbers("summary.csv", "mean")[0] > 0.8);
    workspace.run(&["--out=other", "--cache=other-cache", "--jobs=1"]).ok();
    assert_eq!(workspace.results("other"), workspace.results("results/spec"));
}

#[test]
fn knn_streams_unasked_and_changes_no_byte() {
    let workspace = Workspace::new(STRINGS);
    workspace.edit("spec.toml", "{ type = 'mglvq1', name = 'median' }, ", "");
    assert!(workspace.run(&["--memory=15MB", "-v"]).ok().stderr.contains("blocks: computed"));
    assert!(workspace.run(&["--out=whole", "-v"]).ok().stderr.contains("edit: computed"));
    assert_eq!(workspace.results("whole"), workspace.results("results/spec"));
}

/// Not Euclidean, so that each correction does something.
fn cubed(points: &[[f64; 2]], i: usize, j: usize) -> f64 {
    (points[i][0] - points[j][0]).abs().max((points[i][1] - points[j][1]).abs()).powi(3)
}

#[test]
fn with_all_objects_as_landmarks_and_in_one_patch_it_is_the_exact_method() {
    let (points, spec) = (
        points(45, 3),
        "model = [{ type = 'mglvq1' }, { type = 'knn' }]\nvalidation = { folds = 3, compare = ['correction'] }",
    );
    for (kind, corrections) in [
        ("dissimilarity", "'none', 'clip', 'flip', 'shift', 'square'"),
        ("similarity", "'none', 'clip', 'flip', 'square'"),
    ] {
        let workspace = Workspace::with_points(
            &format!("{spec}\npreprocess.correction = [{corrections}]"),
            45,
            3,
        );
        workspace.edit("spec.toml", "dissimilarity", kind);
        workspace.write_matrix("points.csv", 45, |i, j| {
            if kind == "similarity" { 30.0 - cubed(&points, i, j) } else { cubed(&points, i, j) }
        });
        assert_eq!(
            outcome(&workspace, &["--set=defaults.approximate=true"]),
            outcome(&workspace, &[]),
            "{kind}"
        );
    }
}

#[test]
fn neither_landmarks_nor_patches_see_test_objects() {
    let spec = "model = [{ type = 'mglvq1', approximate = true, patch = 12, landmarks = 10 }]
                preprocess.correction = ['none', 'flip', 'shift']
                validation = { splits = 'splits.csv', compare = ['correction'] }";
    let (workspace, points) = (Workspace::with_points(spec, 45, 3), points(45, 3));
    workspace.write("splits.csv", "repeat,fold,object\n0,0,3\n0,0,44");
    let [before, after] = [1.0, 50.0].map(|factor| {
        workspace.write_matrix("points.csv", 45, |i, j| {
            cubed(&points, i, j) * if i == 3 || j == 3 { factor } else { 1.0 }
        });
        workspace.run(&[]).ok();
        workspace.read("results/spec/fits.csv")
    });
    assert_eq!(before, after);
}

#[test]
fn a_mapped_matrix_gives_what_a_loaded_one_does() {
    let spec = "model = [{ type = 'mglvq1', approximate = true, patch = 50, rounds = 3 }]\nvalidation.test_fraction = 0.2";
    let (workspace, points) = (Workspace::with_points(spec, 300, 3), points(300, 3));
    workspace.edit("spec.toml", "points.csv", "x.npy");
    for (is_fortran, skew) in [(false, 0.0), (false, 0.5), (true, 0.5)] {
        let mut matrix = Array2::from_shape_fn((300, 300).set_f(is_fortran), |(i, j)| {
            cubed(&points, i, j) + skew * (points[i][0] - points[j][0]).max(0.0)
        });
        write_npy(workspace.path("x.npy"), &matrix).unwrap();
        let loaded = outcome(&workspace, &[]);
        write_npy(workspace.path("x.npy"), &matrix.mapv(|value| value as f32)).unwrap();
        // The second would hold the matrix, and little else.
        for memory in ["--memory=300kB", "--memory=370kB"] {
            assert_eq!(outcome(&workspace, &[memory, "--cache", memory.trim_matches('-')]), loaded);
        }
        let draft =
            workspace.runner(&["init", "x.npy", "--labels=classes.txt", "--memory=300kB"]).ok();
        assert!(draft.stdout.contains("dissimilarity") && draft.stdout.contains("approximate"));
        std::fs::remove_file(workspace.path("x.toml")).unwrap();
        workspace
            .run(&["--memory=300kB", "--set=model.mglvq1.approximate=false"])
            .refused(&["`approximate = true`"]);
        matrix[(7, 200)] = f64::NAN;
        write_npy(workspace.path("x.npy"), &matrix).unwrap();
        workspace.run(&["--memory=300kB"]).refused(&["x.npy", "no finite value", "object 200"]);
    }
}

#[test]
fn a_saved_approximate_model_classifies_its_training_strings_as_its_objective_says() {
    let strings = points(90, 3)
        .iter()
        .map(|point| point.map(|v| "ab".repeat((4.0 * v + 5.0) as usize)).join("c"))
        .join("\n");
    for correction in ["none", "flip"] {
        let model = format!(
            "type = 'mnpc', approximate = true, patch = 20, landmarks = 12, preprocess.correction = '{correction}'"
        );
        let workspace = Workspace::with_points(&format!("model = [{{ {model} }}]"), 90, 3);
        workspace.edit("spec.toml", "dissimilarity", "strings");
        workspace.write("points.csv", &strings);
        workspace.runner(&["fit", "spec.toml", "--out=my.model"]).ok();
        let printed = workspace.runner(&["predict", "my.model", "points.csv"]).ok().stdout;
        let right = printed
            .lines()
            .skip(1)
            .enumerate()
            .filter(|(i, line)| line.split(',').nth(2) == Some(&(i % 3).to_string()))
            .count();
        let mut archive =
            zip::ZipArchive::new(std::fs::File::open(workspace.path("my.model")).unwrap()).unwrap();
        let saved: serde_json::Value =
            serde_json::from_reader(archive.by_name("model.json").unwrap()).unwrap();
        // Training counts a tie as half right.
        let ties = printed.lines().filter(|line| line.split(',').nth(3) == Some("0.5")).count();
        let counted = 90.0 * saved["state"]["value"].as_f64().unwrap();
        assert!((counted - right as f64).abs() < ties as f64 / 2.0 + 1e-9, "{correction}");
    }
}

#[test]
#[ignore = "needs the benchmark data"]
fn on_chromosomes_patches_come_near_the_whole_matrix_and_beat_a_sample() {
    let workspace = Workspace::new(
        "dataset = [{ name = 'chromosomes' }]
         model = [{ type = 'mglvq1' }, { type = 'mglvq2' }, { type = 'mrslvq' }, { type = 'mnpc' }]
         defaults.prototypes_per_class = 5",
    );
    let [exact, patches, sample] =
        ["seed=0", "defaults.approximate=true", "validation.train_size=1000"].map(|change| {
            finish(
                workspace
                    .command(&["run", "spec.toml", "--set", change])
                    .env("RUNNER_DATA", std::env::var_os("RUNNER_DATA").unwrap()),
            )
            .ok();
            workspace.numbers("summary.csv", "mean")
        });
    println!("{exact:?} {patches:?} {sample:?}");
    assert!(
        (0..4).all(|model| patches[model] > exact[model] - 0.015 && patches[model] > sample[model])
    );
}

/// Test rows differ by design, so only the fits are compared.
#[test]
fn a_shift_of_a_similarity_keeps_the_distances_that_were_negative() {
    let spec =
        "model = [{ type = 'mglvq1' }]\npreprocess.correction = 'shift'\nvalidation.folds = 3";
    let (workspace, points) = (Workspace::with_points(spec, 45, 3), points(45, 3));
    workspace.edit("spec.toml", "dissimilarity", "similarity");
    workspace.write_matrix("points.csv", 45, |i, j| {
        if i == j { 28.0 } else { 30.0 - cubed(&points, i, j) }
    });
    assert_eq!(
        outcome(&workspace, &["--set=defaults.approximate=true"])[1],
        outcome(&workspace, &[])[1]
    );
}

#[test]
fn the_memory_changes_no_byte_of_a_matrix_with_rounding_errors() {
    let spec = "model = [{ type = 'knn' }, { type = 'mglvq1', approximate = true, patch = 50, rounds = 3 }]
                validation.folds = 2";
    let (workspace, points) = (Workspace::with_points(spec, 300, 3), points(300, 3));
    workspace.edit("spec.toml", "points.csv", "x.npy");
    // Few values, so that a last decimal decides many ties.
    let rounded = |(i, j): (usize, usize)| match (4.0 * cubed(&points, i, j).cbrt()).ceil() {
        0.0 => -1e-7,
        value => value + if i < j && (i + 2 * j) % 13 == 0 { 0.001 } else { 0.0 },
    };
    for is_fortran in [false, true] {
        let matrix = Array2::from_shape_fn((300, 300).set_f(is_fortran), rounded);
        write_npy(workspace.path("x.npy"), &matrix).unwrap();
        let [loaded, mapped] = ["1GB", "1MB"].map(|memory| {
            let stderr = workspace.run(&["--memory", memory, "--out", memory]).ok().stderr;
            assert_eq!(stderr.contains("read from the disk"), memory == "1MB");
            let notice = stderr.lines().find(|line| line.contains("get the mean")).unwrap();
            (notice.to_owned(), workspace.results(memory))
        });
        assert_eq!(loaded, mapped);
    }
}

/// In a mount namespace of its own, the program sees a mock of a job's control group.
#[test]
#[ignore = "needs the right to `unshare --mount`"]
fn the_default_memory_is_four_fifths_of_the_jobs_limit() {
    let workspace = Workspace::new(STRINGS);
    for (group, limit) in [("", "max"), ("job", "5000000"), ("job/step", "max")] {
        for (file, text) in [("max", limit), ("current", "0"), ("stat", "anon 0")] {
            workspace.write(&format!("groups/{group}/memory.{file}"), text);
        }
    }
    let groups = workspace.path("groups");
    workspace.write("cgroup", "0::/job/step\n");
    workspace
        .write("mountinfo", format!("1 1 0:1 / {} rw - cgroup2 cgroup2 rw\n", groups.display()));
    let script = r#"for file in cgroup mountinfo; do mount --bind $file /proc/$$/$file || exit; done
                    exec "$0" run spec.toml"#;
    let mut command = std::process::Command::new("unshare");
    command.args(["--mount", "sh", "-c", script, env!("CARGO_BIN_EXE_runner")]);
    finish(command.current_dir(workspace.path(""))).refused(&["4.0 MB"]);
}
