//! Whatever is done to a file, reading it gives a result or an error, and never a panic.

use std::{fs, path::Path};

use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
};
use proxlab::internals::{data::Guess, learn::Registry, pipeline::Experiment, spec::Spec};

use crate::samples::config;

const SPEC: &str = r#"
[[dataset]]
name = "songs"
path = "data"
KEYS

[[model]]
type = "mrslvq"
sigma = [0.5, "auto"]
for.songs = { prototypes_per_class = 2 }

[validation]
compare = ["sigma"]
splits = "splits"
"#;

const MATRIX: &str = "kind = 'dissimilarity'\nlabels = 'labels'";

/// Each with the keys that read it.
const FILES: [(&str, &str); 13] = [
    ("clean.csv", MATRIX),
    ("same/pandas_numbered.csv", MATRIX),
    ("same/semicolon_decimal_comma.csv", MATRIX),
    ("same/title_and_empty_rows.csv", MATRIX),
    ("same/pairs.tsv", MATRIX),
    ("same/square.phy", MATRIX),
    ("same/float32.npy", MATRIX),
    ("same/condensed.npy", MATRIX),
    ("same/archive.npz", MATRIX),
    ("same/workbook.xlsx", MATRIX),
    ("same/version7.mat", MATRIX),
    ("labelled/struct.mat", "kind = 'dissimilarity'\nlabel_variable = 'data.species'"),
    ("labelled/struct73.mat", "kind = 'dissimilarity'\nlabel_variable = 'data.labels'"),
];
const TEXTS: [(&str, &str); 8] = [
    ("1\n2 3\n4 5 6\n7 8 9 1\n2 3 4 5 6\n", MATRIX),
    (",a,b,c,d\na,0,1,2,3\nb,,0,4,5\nc,,,0,6\nd,,,,0\n", "kind = 'similarity'"),
    (" 4\na\nb 1\nc 2 3\nd 4 5\n 6\n", MATRIX),
    (
        "id;x;y;class\na;1,5;2;p\nb;2;3;q\nc;4;5;p\nd;0;1;q\n",
        "kind = 'vectors'\nlabel_column = 'class'",
    ),
    ("x,y,class\nred,1,p\nred,2,q\nblue,1,p\n", "kind = 'categories'\nlabel_column = 3"),
    (
        "@relation r\n@attribute 'a b' real\n@attribute c {p,q}\n@data\n1,'p'\n{0 2, 1 q}\n{}\n",
        "kind = 'vectors'\nlabel_column = 'c'",
    ),
    ("+1 1:0.5 3:2\n-1 qid:1 2:1 # note\n+1 1:1\n", "kind = 'vectors'"),
    (">a p\nACG\nT\n>b q\nAC\n>c p\nG\n", "kind = 'strings'\nlabel_column = 'description'"),
];

type Edit = (Index, usize, Vec<u8>);

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let symbols = vec(select(b"\0\xff\t\n\r \"',;.:-=[]{}>@0199e"), 0..3);
    vec((any::<Index>(), 0..60usize, symbols), 1..4)
}

fn damaged(mut bytes: Vec<u8>, edits: &[Edit]) -> Vec<u8> {
    // Binary formats are only read further if their parts stay in place.
    let keeps_length = str::from_utf8(&bytes).is_err() && edits.len() > 1;
    for (place, length, new) in edits {
        let start = place.index(bytes.len() + 1);
        let length = if keeps_length { new.len() } else { length * length / 60 };
        bytes.splice(start..bytes.len().min(start + length), new.clone());
    }
    bytes
}

fn input(name: &str) -> Vec<u8> {
    fs::read(Path::new("tests/inputs").join(name)).unwrap()
}

/// The `data` under these `keys`, with the `edits` in the file `name`. Each error must name a file.
fn read(data: Vec<u8>, keys: &str, (name, edits): (&str, &[Edit])) {
    let (folder, memory) = (tempfile::tempdir().unwrap(), 1 << 28);
    let files = [
        ("data", data),
        ("labels", input("labels.txt")),
        ("splits", "repeat,fold,object\n0,0,1\n0,1,2\n".into()),
        ("spec", SPEC.replace("KEYS", keys).into()),
    ];
    for (own, bytes) in files {
        let bytes = if own == name { damaged(bytes, edits) } else { bytes };
        fs::write(folder.path().join(own), bytes).unwrap();
    }
    let loaded = Spec::read(&folder.path().join("spec"), &[], &Registry::default())
        .and_then(|spec| Experiment::load(&spec, memory).map(drop));
    let guessed = Guess::default().complete(&folder.path().join("data"), memory).map(drop);
    for problem in [loaded, guessed].into_iter().filter_map(Result::err) {
        assert!(problem.to_string().contains(folder.path().to_str().unwrap()), "{problem}");
    }
}

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn damaged_files_are_read_or_refused(
        (file, keys) in select(&FILES),
        name in select(&["data", "data", "data", "labels", "splits", "spec"]),
        edits in edits(),
    ) {
        read(input(file), keys, (name, &edits));
    }

    #[test]
    fn damaged_texts_are_read_or_refused((text, keys) in select(&TEXTS), edits in edits()) {
        read(text.into(), keys, ("data", &edits));
    }

    #[test]
    fn any_bytes_are_read_or_refused(
        bytes in prop_oneof![vec(any::<u8>(), 0..40), "[0-3a ,;\"\t\n.:>-]{0,40}".prop_map(String::into_bytes)],
        (_, keys) in select(&TEXTS),
    ) {
        read(bytes, keys, ("", &[]));
    }
}
