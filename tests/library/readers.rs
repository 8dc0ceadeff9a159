//! Whatever is done to a file, reading it gives a result or an error, and never a panic.

use std::{fs, path::Path};

use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
};
use proxlab::{learn::Registry, pipeline::Experiment, spec::Spec};

use crate::samples::config;

const SPEC: &str = r#"
[[dataset]]
name = "songs"
kind = "dissimilarity"
path = "matrix"
labels = "labels"

[[model]]
type = "mrslvq"
sigma = [0.5, "auto"]
for.songs = { prototypes_per_class = 2 }

[validation]
compare = ["sigma"]
splits = "splits"
"#;

const MATRICES: [&str; 6] = [
    "clean.csv",
    "same/pandas_numbered.csv",
    "same/semicolon_decimal_comma.csv",
    "same/title_and_empty_rows.csv",
    "same/float32.npy",
    "same/version7.mat",
];

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn damaged_files_are_read_or_refused(
        matrix in select(&MATRICES),
        damaged in select(&["matrix", "matrix", "labels", "splits", "spec"]),
        edits in vec((any::<Index>(), 0..60usize, vec(select(b"\0\xff\t\n\r \"',;.-=[]09e"), 0..3)), 1..4),
    ) {
        let input = |name| fs::read(Path::new("tests/inputs").join(name)).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let splits = "repeat,fold,object\n0,0,1\n0,1,7\n".into();
        let files = [("matrix", input(matrix)), ("labels", input("labels.txt")), ("splits", splits), ("spec", SPEC.into())];
        for (name, mut bytes) in files {
            for (place, length, new) in edits.iter().filter(|_| name == damaged) {
                let start = place.index(bytes.len() + 1);
                bytes.splice(start..bytes.len().min(start + length * length / 60), new.clone());
            }
            fs::write(folder.path().join(name), bytes).unwrap();
        }
        let loaded = Spec::read(&folder.path().join("spec"), &[], &Registry::default())
            .and_then(|spec| Experiment::load(&spec).map(drop));
        if let Err(problem) = loaded {
            prop_assert!(problem.to_string().contains(folder.path().to_str().unwrap()), "{problem}");
        }
    }
}
