//! `runner fit` and `runner predict` give what a run gives for the same split.

use std::ops::Range;

use itertools::Itertools;

use crate::workspace::{Finished, SONGS, Workspace, input, points};

const TRAINING: Range<usize> = 0..24;
const NEW: Range<usize> = 24..30;
const ALL: Range<usize> = 0..30;

fn lines(objects: Range<usize>, line: impl Fn(usize) -> String) -> String {
    objects.map(line).join("\n")
}

/// The columns of what `runner predict` prints.
#[track_caller]
fn predict(workspace: &Workspace, file: &str) -> [Vec<String>; 5] {
    let stdout = workspace.runner(&["predict", "my.model", file]).ok().stdout;
    let mut reader = csv::Reader::from_reader(stdout.as_bytes());
    assert_eq!(
        reader.headers().unwrap().iter().take(5).collect_vec(),
        ["object", "name", "class", "score", "nearest_prototype"]
    );
    let rows = reader.records().map(Result::unwrap).collect_vec();
    std::array::from_fn(|place| rows.iter().map(|row| row[place].to_owned()).collect())
}

/// `data` gives the file of all objects or of the training objects.
#[track_caller]
fn check(keys: &str, model: &str, data: impl Fn(Range<usize>) -> String, new: &str) {
    let workspace = Workspace::new(&format!(
        "dataset = [{{ name = 'x', path = 'x.txt', labels = 'labels.txt', {keys} }}]
         model = [{{ {model} }}]
         validation.splits = 'splits.csv'"
    ));
    let write = |objects: Range<usize>| {
        workspace.write("x.txt", data(objects.clone()));
        workspace.write("labels.txt", lines(objects, |object| format!("c{}", object % 3)));
    };
    write(ALL);
    workspace
        .write("splits.csv", format!("repeat,fold,object\n{}", lines(NEW, |k| format!("0,0,{k}"))));
    workspace.run(&[]).ok();
    write(TRAINING);
    workspace.edit("spec.toml", "validation.splits = 'splits.csv'", "");
    workspace.runner(&["fit", "spec.toml", "--out", "my.model"]).ok();
    workspace.write("new.txt", new);

    let [_, _, classes, scores, _] = predict(&workspace, "new.txt");
    assert_eq!(classes, workspace.column("predictions.csv", "predicted"), "{keys}, {model}");
    for (found, expected) in scores.iter().zip(workspace.numbers("predictions.csv", "score")) {
        let error = found.parse::<f64>().unwrap() - expected;
        assert!(error.abs() < 1e-4, "{keys}, {model}: {found} is not {expected}");
    }
}

#[test]
fn a_model_keeps_its_mixture_or_its_one_proximity() {
    let points = points(30, 3);
    let vector = |k: usize| points[k].map(|value| value + 2.0).iter().join(",");
    let string = |k: usize| points[k].map(|v| "ab".repeat((4.0 * v + 5.0) as usize)).join("c");
    for (keys, line) in [
        (
            "kind = 'vectors', proximities = { a = 'cosine', b = 'manhattan' }",
            &vector as &dyn Fn(usize) -> String,
        ),
        ("kind = 'vectors', proximities = { a = 'linear', b = 'mahalanobis' }", &vector),
        ("kind = 'strings', proximities = { a = 'ncd', b = 'edit' }", &string),
    ] {
        for model in [
            "type = 'mglvq2', mixture = 'bilinear'",
            "type = 'knn', proximity = 'b'",
            "type = 'median-measure', positive = 'c1', mixture = 'linear'",
        ] {
            check(keys, model, |objects| lines(objects, line), &lines(NEW, line));
        }
    }
}

fn write_matrix(
    workspace: &Workspace,
    name: &str,
    rows: Range<usize>,
    columns: Range<usize>,
    entry: impl Fn(usize, usize) -> f64,
) {
    workspace.write(name, lines(rows, |i| columns.clone().map(|j| entry(i, j)).join(",")));
}

/// The classes of a run's test objects. Then `my.model` is fitted on the others.
fn run_then_fit(
    keys: &str,
    model: &str,
    write: impl Fn(&Workspace, Range<usize>),
) -> (Workspace, Vec<String>) {
    let workspace = Workspace::new(&format!(
        "dataset = [{{ name = 'x', labels = 'labels.txt', {keys} }}]\nmodel = [{{ {model} }}]"
    ));
    let write = |objects: Range<usize>| {
        write(&workspace, objects.clone());
        workspace.write("labels.txt", lines(objects, |object| format!("c{}", object % 3)));
    };
    write(ALL);
    workspace
        .write("splits.csv", format!("repeat,fold,object\n{}", lines(NEW, |k| format!("0,0,{k}"))));
    workspace.run(&["--set", "validation.splits=splits.csv"]).ok();
    write(TRAINING);
    workspace.runner(&["fit", "spec.toml", "--out=my.model"]).ok();
    let classes = workspace.column("predictions.csv", "predicted");
    (workspace, classes)
}

fn classes(printed: Finished) -> Vec<String> {
    printed.ok().stdout.lines().skip(1).map(|line| line.split(',').nth(2).unwrap().into()).collect()
}

#[test]
fn a_mixture_of_given_matrices_takes_a_file_for_each() {
    let points = &points(30, 3);
    let gap = |axis: usize| move |i: usize, j: usize| (points[i][axis] - points[j][axis]).abs();
    let (workspace, expected) = run_then_fit(
        "kind = 'dissimilarity', proximities = { a = 'a.csv', b = 'b.csv' }",
        "type = 'mglvq2', mixture = 'linear'",
        |workspace, objects| {
            write_matrix(workspace, "a.csv", objects.clone(), objects.clone(), gap(0));
            write_matrix(workspace, "b.csv", objects.clone(), objects, gap(1));
        },
    );
    write_matrix(&workspace, "a.new", NEW, TRAINING, gap(0));
    write_matrix(&workspace, "b.new", NEW, TRAINING, gap(1));
    assert_eq!(classes(workspace.runner(&["predict", "my.model", "a.new", "b.new"])), expected);
    workspace
        .runner(&["predict", "my.model", "a.new"])
        .refused(&["one such file each for `a`, `b`"]);
    workspace
        .runner(&["predict", "my.model", "a.new", "b.csv"])
        .refused(&["b.csv has other rows than a.new"]);
}

#[test]
fn symmetrizing_an_asymmetric_matrix_takes_both_directions() {
    let points = &points(30, 3);
    let entry = |i: usize, j: usize| {
        (points[i][0] - points[j][0]).max(0.0)
            + 3.0 * (points[j][1] - points[i][1]).max(0.0)
            + 0.01 * f64::from(i != j)
    };
    let (workspace, expected) = run_then_fit(
        "kind = 'dissimilarity', path = 'x.csv'",
        "type = 'knn', preprocess.symmetrize = true",
        |workspace, objects| {
            write_matrix(workspace, "x.csv", objects.clone(), objects, entry);
        },
    );
    write_matrix(&workspace, "to.csv", NEW, TRAINING, entry);
    write_matrix(&workspace, "from.csv", NEW, TRAINING, |i, j| entry(j, i));
    workspace
        .runner(&["predict", "my.model", "to.csv"])
        .refused(&["needs both directions", "--reverse FILE"]);
    assert_eq!(
        classes(workspace.runner(&["predict", "my.model", "to.csv", "--reverse", "from.csv"])),
        expected
    );
    assert_ne!(
        classes(workspace.runner(&["predict", "my.model", "to.csv", "--reverse", "to.csv"])),
        expected
    );
}

#[test]
fn a_model_keeps_only_the_objects_that_it_reads() {
    let line = |k: usize| format!("{},{}", k % 2 * 100 + k, k * k % 7);
    for (model, kept) in [
        ("type = 'svm', measure = 'linear', c = 9", 2..5),
        ("type = 'mglvq1', preprocess.standardize = true", 2..3),
        ("type = 'glvq'", 0..1),
        ("type = 'knn'", 40..41),
    ] {
        let workspace = Workspace::new(&format!(
            "dataset = [{{ name = 'x', kind = 'vectors', path = 'x.csv', labels = 'labels.txt' }}]\nmodel = [{{ {model} }}]"
        ));
        workspace.write("x.csv", format!("a,b\n{}", lines(0..40, line)));
        workspace.write("labels.txt", lines(0..40, |k| format!("c{}", k % 2)));
        workspace.runner(&["fit", "spec.toml", "--out=my.model"]).ok();
        let mut archive =
            zip::ZipArchive::new(std::fs::File::open(workspace.path("my.model")).unwrap()).unwrap();
        let header: serde_json::Value =
            serde_json::from_reader(archive.by_name("model.json").unwrap()).unwrap();
        let count = header["kept"].as_array().unwrap().len();
        assert!(kept.contains(&count), "{model}: {count}");
        assert!(
            archive.by_name("steps.msgpack").unwrap().size() < 800 + 20 * count as u64,
            "{model}"
        );
    }
}

fn on_named_songs() -> (Workspace, String) {
    let workspace = Workspace::new(SONGS);
    workspace.write("songs.csv", input("same/pandas.csv"));
    let printed = workspace.runner(&["fit", "spec.toml", "--model=mglvq1", "--out=my.model"]).ok();
    (workspace, printed.stdout)
}

#[test]
fn a_median_model_asks_only_for_its_prototypes_by_name() {
    let (workspace, printed) = on_named_songs();
    let rows = printed.lines().filter_map(|line| line.strip_prefix("song")?.split_once(' '));
    let [a, b, c] =
        rows.map(|(k, class)| [format!("song{k}"), class.trim().into()]).collect_array().unwrap();
    workspace.write("new.csv", format!(",{},{},{}\nx,3,9,1\n=y,1,4,4", c[0], a[0], b[0]));
    let [_, names, classes, _, nearest] = predict(&workspace, "new.csv");
    assert_eq!(names, ["x", "'=y"]);
    assert_eq!([nearest, classes], [0, 1].map(|part| [&*b[part], &*c[part]]));

    workspace.edit("new.csv", &a[0], "other");
    workspace.runner(&["predict", "my.model", "new.csv"]).refused(&["new.csv", &a[0]]);
    workspace.write("new.csv", "1,2\n3,4");
    workspace
        .runner(&["predict", "my.model", "new.csv"])
        .refused(&["each row has 2 values", &a[0]]);
}

#[test]
fn names_that_are_numbers_head_the_new_objects_columns() {
    let workspace = Workspace::new(&SONGS.replace("type = \"mglvq1\"", "type = 'knn'"));
    workspace.write("songs.csv", ",70,31,52,9\n70,0,1,2,4\n31,1,0,3,4\n52,2,3,0,4\n9,4,4,4,0");
    workspace.write("labels.txt", "a\nb\nb\na");
    workspace.runner(&["fit", "spec.toml", "--model=knn", "--out=my.model"]).ok();
    for text in
        ["31,52,9,70\n5,6,7,1\n1,5,7,6", ",31,52,9,70\n8,5,6,7,1\n4,1,5,7,6", "1,5,6,7\n6,1,5,7"]
    {
        workspace.write("new.csv", text);
        assert_eq!(predict(&workspace, "new.csv")[4], ["70", "31"], "{text}");
    }
}

#[test]
fn one_new_object_keeps_a_feature_that_could_be_its_name() {
    let workspace = Workspace::new(
        "dataset = [{ name = 'x', kind = 'categories', path = 'x.csv', label_column = 'class' }]
        model = [{ type = 'knn' }]",
    );
    let header = "colour,size,class\n";
    workspace.write("x.csv", header.to_owned() + &"blue,S,a\nred,L,b\n".repeat(10));
    workspace.write("new.csv", header.to_owned() + "red,L,unknown");
    workspace.runner(&["fit", "spec.toml", "--out=my.model"]).ok();
    assert_eq!(predict(&workspace, "new.csv")[2], ["b"]);
}

#[test]
fn new_objects_that_would_be_misread_are_refused() {
    let strings = lines(0..12, |k| format!(">s{k}\n{}", "ac".repeat(k + 1)));
    let kernel = lines(0..12, |i| (1..13).map(|j| (i + 1) * j).join(","));
    let numbered = lines(0..3, |k| format!("{k}{}", ",5".repeat(12)));
    for (kind, data, new, cause) in [
        ("strings", &strings, "acac\nac", "in another case"),
        ("strings", &strings, "id,read\nx,ACAC", "--string-column"),
        ("kernel", &kernel, &numbered, "proximity to itself"),
    ] {
        let workspace = Workspace::new(&SONGS.replace("dissimilarity", kind));
        workspace.write("songs.csv", data);
        workspace.write("new.csv", new);
        workspace.runner(&["fit", "spec.toml", "--model=mglvq1", "--out=my.model"]).ok();
        workspace.runner(&["predict", "my.model", "new.csv"]).refused(&["new.csv", cause]);
    }
}

#[test]
fn a_fit_loses_no_model_and_a_wrong_file_is_refused() {
    let (workspace, _) = on_named_songs();
    let first = workspace.bytes("my.model");
    workspace.runner(&["fit", "spec.toml"]).refused(&["`mrslvq`, `mglvq1`", "--model"]);
    workspace.runner(&["fit", "spec.toml", "--model=mrslvq", "--out=my.model"]).ok();
    assert_eq!(workspace.bytes("my.model.previous"), first);
    let onto_data = ["fit", "spec.toml", "--model=mrslvq", "--out=songs.csv"];
    workspace.runner(&onto_data).refused(&["songs.csv would be overwritten"]);

    workspace.runner(&["predict", "songs.csv", "my.model"]).refused(&["no model", "model first"]);
    workspace.write("my.model", &first[..first.len() / 2]);
    workspace.runner(&["predict", "my.model", "songs.csv"]).refused(&["my.model", "damaged"]);
}

#[test]
fn a_grid_is_tuned_on_inner_folds() {
    let workspace =
        Workspace::new(&SONGS.replace("type = \"mglvq1\"", "type = 'knn'\nk = [12, 1]"));
    let printed = workspace.runner(&["fit", "spec.toml", "--model=knn"]).ok();
    assert!(printed.stdout.contains("chose k=1.") && printed.stdout.contains("optimistic"));
    assert!(workspace.path("models/songs-knn.model").exists(), "{}", printed.stderr);
}
