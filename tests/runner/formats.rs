//! What released versions have stored must open in every later one. `tests/formats/` has a folder for
//! each format, whose files are never written again.

use std::{
    fs,
    io::{Cursor, Read, Write},
    path::Path,
};

use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

use crate::workspace::{Workspace, repository};

fn copy(from: &Path, workspace: &Workspace, to: &str) {
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let name = format!("{to}{}", entry.file_name().display());
        match entry.path().is_dir() {
            true => copy(&entry.path(), workspace, &(name + "/")),
            false => workspace.write(&name, fs::read(entry.path()).unwrap()),
        }
    }
}

fn stored(format: &str) -> Workspace {
    let workspace = Workspace::new("");
    copy(&repository("tests/formats").join(format), &workspace, "");
    workspace
}

#[test]
fn a_results_folder_of_each_format_gives_its_numbers_again() {
    let first = stored("1");
    // That version's default.
    first.edit("spec.toml", "mixture =", "optimizer = 'gem'\nmixture =");
    [first, stored("2")].iter().for_each(gives_its_numbers_again);
}

fn gives_its_numbers_again(workspace: &Workspace) {
    // The figures and the page are not kept, but their names are.
    let (listed, tables) = (
        workspace.record("results/spec")["files"].clone(),
        ["accuracy", "chosen", "prototypes", "relevances", "weights", "bound"],
    );
    let numbers = || tables.map(|name| workspace.read(&format!("results/spec/tables/{name}.csv")));
    let before = numbers();
    fs::remove_dir_all(workspace.path("results/spec/tables")).unwrap();
    fs::remove_file(workspace.path("points.csv")).unwrap();

    let stderr = workspace.runner(&["report", "spec.toml"]).ok().stderr;
    assert!(!stderr.contains("note:"), "{stderr}");
    // A table may gain columns.
    for (now, before) in numbers().iter().zip(&before) {
        let numbers = |table: &str| {
            Vec::from_iter(table.lines().map(|line| {
                Vec::from_iter(line.split(',').filter_map(|field| field.parse::<f64>().ok()))
            }))
        };
        let (now, before) = (numbers(now), numbers(before));
        assert_eq!(now.len(), before.len());
        assert!(now.iter().zip(before).all(|(now, before)| now.starts_with(&before)), "{now:?}");
    }
    assert!(!workspace.path("results/spec.previous").exists());
    assert!(
        listed
            .as_array()
            .unwrap()
            .iter()
            .all(|name| workspace.path("results/spec").join(name.as_str().unwrap()).exists())
    );
}

#[test]
fn scores_that_format_1_left_out_are_computed_from_its_predictions() {
    let workspace = stored("1-mcc");
    let before = workspace.read("results/spec/summary.csv");
    let finished = workspace.runner(&["report", "spec.toml"]).ok();
    assert!(finished.stdout.contains("37.0 (") && finished.stdout.contains("13.3 ("));
    assert!(finished.stderr.contains("computed again"), "{}", finished.stderr);
    assert_eq!(workspace.read("results/spec.previous/summary.csv"), before);
    assert!(workspace.numbers("scores.csv", "value").iter().all(|score| score.is_finite()));
    let again = workspace.runner(&["report", "spec.toml"]).ok();
    assert!(again.stdout == finished.stdout && !again.stderr.contains("note:"));
}

#[test]
fn models_of_each_format_predict_what_they_did() {
    ["1", "2"].map(stored).iter().for_each(predicts_what_it_did);
}

fn predicts_what_it_did(workspace: &Workspace) {
    let expected = workspace.read("predictions.txt");
    for case in expected.split("# ").skip(1) {
        let (heading, expected) = case.split_once('\n').unwrap();
        let (model, data) = heading.split_once(' ').unwrap();
        let found = workspace.runner(&["predict", model, data]).ok().stdout;
        assert_eq!(found.lines().count(), expected.lines().count());
        for (found, expected) in found.split([',', '\n']).zip(expected.split([',', '\n'])) {
            let gap = found.parse::<f64>().and_then(|found| Ok(found - expected.parse::<f64>()?));
            assert!(
                gap.map_or(found == expected, |gap| gap.abs() < 1e-4),
                "{model}: {found}, not {expected}"
            );
        }
    }
    assert_eq!(
        expected.matches("# ").count(),
        fs::read_dir(workspace.path("models")).unwrap().count()
    );
}

#[test]
fn newer_formats_are_refused_and_left_as_they_are() {
    let workspace = stored("1");
    workspace.edit("results/spec/run.json", "\"format\": 1", "\"format\": 999");
    for command in ["report", "run"] {
        workspace.runner(&[command, "spec.toml"]).refused(&["run.json", "newer version"]);
    }
    let (mut archive, mut header) = (
        ZipArchive::new(Cursor::new(workspace.bytes("models/glvq.model"))).unwrap(),
        String::new(),
    );
    archive.by_name("model.json").unwrap().read_to_string(&mut header).unwrap();
    let mut newer = ZipWriter::new(Cursor::new(Vec::new()));
    newer.start_file("model.json", SimpleFileOptions::DEFAULT).unwrap();
    newer.write_all(header.replace("\"format\":1", "\"format\":999").as_bytes()).unwrap();
    workspace.write("newer.model", newer.finish().unwrap().into_inner());
    workspace.runner(&["predict", "newer.model", "new.csv"]).refused(&["newer version"]);
}
