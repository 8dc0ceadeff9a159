//! Objects that are listed twice stay on one side of every split, unless equal objects are natural.

use itertools::Itertools;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

use crate::workspace::{Workspace, repository};

const OBJECTS: usize = 100;
const NOTICE: &str = "again, so copies stay on one side";

fn with_data(keys: &str) -> Workspace {
    Workspace::new(&format!(
        "dataset = [{{ name = 'data', {keys} }}]\nmodel = [{{ type = 'knn' }}]\nvalidation.folds = 5\n"
    ))
}

/// Random objects of each kind whose labels mean nothing, all of them listed twice.
fn listed_twice(kind: &str, keys: &str) -> Workspace {
    let mut random = ChaCha8Rng::seed_from_u64(5);
    let rows = (0..OBJECTS).map(|_| [(); 30].map(|()| random.random::<f64>())).collect_vec();
    let labels = (0..OBJECTS).map(|object| ["a", "b"][object % 2]).collect_vec();
    let (rows, labels) = (rows.repeat(2), labels.repeat(2));
    let letters = |row: &[f64; 30]| row.map(|value| ["A", "C", "G", "T"][(4.0 * value) as usize]);
    let labels_key = if kind == "files" { "" } else { ", labels = 'labels.txt'" };
    let workspace = with_data(&format!("kind = '{kind}', path = 'data'{labels_key}{keys}"));
    workspace.write("labels.txt", labels.join("\n"));
    let lines = |line: &dyn Fn(&[f64; 30]) -> String| {
        workspace.write("data", rows.iter().map(line).join("\n"))
    };
    match kind {
        "vectors" => lines(&|row| row[..2].iter().join(",")),
        "categories" => lines(&|row| letters(row).join(",")),
        "strings" => lines(&|row| letters(row).concat()),
        "files" => (0..rows.len()).for_each(|i| {
            workspace.write(&format!("data/{}/{i}", labels[i]), rows[i].iter().join(" "))
        }),
        _ => workspace.write_matrix("data", rows.len(), |i, j| {
            (rows[i][0] - rows[j][0]).hypot(rows[i][1] - rows[j][1])
        }),
    }
    workspace
}

fn accuracy(workspace: &Workspace) -> f64 {
    workspace.numbers("summary.csv", "mean")[0]
}

#[test]
fn copies_of_every_kind_leave_random_labels_at_chance() {
    for kind in ["vectors", "categories", "strings", "files", "dissimilarity"] {
        let workspace = listed_twice(kind, "");
        let stderr = workspace.run(&[]).ok().stderr;
        assert!(stderr.contains(&format!("100 objects {NOTICE}")), "{kind}: {stderr}");
        assert!(accuracy(&workspace) < 0.65, "{kind}: {}", accuracy(&workspace));

        let workspace = listed_twice(kind, ", copies = 'independent'");
        assert!(!workspace.run(&[]).ok().stderr.contains(NOTICE));
        assert!(accuracy(&workspace) > 0.85, "{kind}: {}", accuracy(&workspace));
    }
}

#[test]
fn copies_join_the_groups_that_they_are_in() {
    let workspace = listed_twice("vectors", ", groups = 'groups.txt'");
    let group = |object: usize| if object < OBJECTS { object / 2 } else { object };
    workspace.write("groups.txt", (0..2 * OBJECTS).map(|i| format!("g{}", group(i))).join("\n"));
    workspace.run(&[]).ok();
    let [objects, folds] =
        ["object", "fold"].map(|name| workspace.numbers("predictions.csv", name));
    let by_family =
        objects.iter().map(|&object| object as usize % OBJECTS / 2).zip(folds).into_group_map();
    assert!(by_family.values().all(|folds| folds.len() == 4 && folds.iter().all_equal()));
}

#[test]
fn a_file_of_splits_may_not_divide_copies() {
    let workspace = listed_twice("vectors", "");
    workspace.write("splits.csv", "repeat,fold,object\n0,0,3\n0,0,4\n");
    workspace.run(&["--set", "validation.splits=splits.csv"]).refused(&[
        "object 3",
        "103",
        "copies = \"independent\"",
    ]);
}

#[test]
fn equal_objects_are_natural_where_few_are_possible() {
    let is_grouped = |keys: &str, data: String, labels: String| {
        let workspace = with_data(&format!("path = 'data', labels = 'labels.txt', {keys}"));
        workspace.write("data", data);
        workspace.write("labels.txt", labels);
        workspace.runner(&["plan", "spec.toml"]).ok().stderr.contains(NOTICE)
    };
    let labels = |count: usize| (0..count).map(|i| i % 2).join("\n");
    let read = |path| std::fs::read_to_string(repository(path)).unwrap();

    let votes = read("datasets/voting/votes.csv");
    let votes =
        votes.lines().skip(1).map(|line| line.split(',').skip(1).collect_vec()).collect_vec();
    let table = |cell: fn(&str) -> &str| {
        votes.iter().map(|row| row.iter().map(|vote| cell(vote)).join(",")).join("\n")
    };
    let one_hot = table(|vote| match vote {
        "y" => "1,0,0",
        "n" => "0,1,0",
        _ => "0,0,1",
    });
    let hamming = |a: &Vec<&str>| {
        votes.iter().map(|b| a.iter().zip(b).filter(|(a, b)| a != b).count()).join(",")
    };
    assert!(!is_grouped("kind = 'categories'", table(|vote| vote), labels(435)));
    assert!(!is_grouped("kind = 'vectors'", one_hot, labels(435)));
    assert!(!is_grouped(
        "kind = 'dissimilarity'",
        votes.iter().map(hamming).join("\n"),
        labels(435)
    ));
    assert!(!is_grouped(
        "kind = 'strings'",
        ["cat", "dog", "cow", "hen"].repeat(5).join("\n"),
        labels(20)
    ));

    // Two of Fisher's flowers have the same measurements.
    let iris = read("experiments/examples/data/iris.csv");
    let iris =
        iris.lines().skip(1).map(|line| format!("{}\n", line.rsplit_once(',').unwrap().0)).join("");
    assert!(!is_grouped("kind = 'vectors'", iris.clone(), labels(150)));
    assert!(is_grouped("kind = 'vectors'", iris.repeat(2), labels(300)));
}
