//! A user's folder, and the program run in it.

use std::{
    collections::BTreeMap,
    fs,
    io::Read,
    path::{Path, PathBuf},
    process::Command,
};

use blake3::Hash as Checksum;
use flate2::{Compression, read::GzEncoder};
use itertools::Itertools;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

/// A spec on 12 songs with two models and three folds, so six fits. Lines can be appended to
/// `[validation]`.
pub const SONGS: &str = r#"[[dataset]]
name = "songs"
kind = "dissimilarity"
path = "songs.csv"
labels = "labels.txt"

[[model]]
type = "mrslvq"
sigma = 0.5

[[model]]
type = "mglvq1"

[validation]
folds = 3
"#;

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn input(name: &str) -> Vec<u8> {
    fs::read(repository("tests/inputs").join(name)).unwrap()
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packed = Vec::new();
    GzEncoder::new(bytes.as_ref(), Compression::default()).read_to_end(&mut packed).unwrap();
    packed
}

/// Points in the plane. Object `i` is of class `i % classes`, and the classes overlap.
pub fn points(count: usize, classes: usize) -> Vec<[f64; 2]> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let centres = (0..count).map(|i| [i % classes % 2, i % classes / 2]);
    centres.map(|centre| centre.map(|c| c as f64 + random.random_range(-0.9..0.9))).collect()
}

pub struct Workspace(tempfile::TempDir);

#[derive(Debug)]
pub struct Finished {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self
    }

    /// Asserts status 2 and a message with all `parts`.
    #[track_caller]
    pub fn refused(&self, parts: &[&str]) {
        assert_eq!((self.status, self.stdout.as_str()), (2, ""), "{parts:?}: {}", self.stderr);
        for part in parts {
            assert!(self.stderr.contains(part), "`{part}` is not in:\n{}", self.stderr);
        }
    }
}

impl Workspace {
    /// With the songs, their labels and `spec.toml`.
    pub fn new(spec: &str) -> Self {
        let workspace = Self(tempfile::tempdir().unwrap());
        workspace.write("songs.csv", input("clean.csv"));
        workspace.write("labels.txt", input("labels.txt"));
        workspace.write("spec.toml", spec);
        workspace
    }

    /// With the distances of [`points`] as the data set of the `rest` of a spec.
    pub fn with_points(rest: &str, count: usize, classes: usize) -> Self {
        let dataset =
            "name = 'points', kind = 'dissimilarity', path = 'points.csv', labels = 'classes.txt'";
        let (workspace, points) =
            (Self::new(&format!("dataset = [{{ {dataset} }}]\n{rest}")), points(count, classes));
        workspace.write_matrix("points.csv", count, |i, j| {
            (points[i][0] - points[j][0]).hypot(points[i][1] - points[j][1])
        });
        workspace.write("classes.txt", (0..count).map(|i| i % classes).join("\n"));
        workspace
    }

    /// After a run, without a notice, of a spec in `experiments/`.
    pub fn experiment(name: &str) -> Self {
        let (workspace, spec) = (Self::new(""), repository(&format!("experiments/{name}.toml")));
        let stderr =
            workspace.runner(&["run", spec.to_str().unwrap(), "--out=results/spec"]).ok().stderr;
        assert!(!stderr.contains("note:"), "{stderr}");
        workspace
    }

    pub fn write_matrix(&self, name: &str, size: usize, entry: impl Fn(usize, usize) -> f64) {
        self.write(name, (0..size).map(|i| (0..size).map(|j| entry(i, j)).join(",")).join("\n"));
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Replaces the first `old` in a file.
    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        assert!(self.read(name).contains(old), "`{old}` is not in {name}");
        self.write(name, self.read(name).replacen(old, new, 1));
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_runner"));
        command.args(arguments).current_dir(self.0.path()).env_remove("RUNNER_DATA");
        command.env("NO_COLOR", "1").env("NO_PROXY", "127.0.0.1");
        command
    }

    pub fn runner(&self, arguments: &[&str]) -> Finished {
        finish(&mut self.command(arguments))
    }

    /// Runs `spec.toml` into `results/spec`.
    pub fn run(&self, options: &[&str]) -> Finished {
        self.runner(&[&["run", "spec.toml"], options].concat())
    }

    /// Runs `spec.toml`, and returns how many fits were computed and how many were cached.
    #[track_caller]
    pub fn fits(&self, options: &[&str]) -> (u64, u64) {
        self.run(options).ok();
        let fits = &self.record("results/spec")["fits"];
        (fits["computed"].as_u64().unwrap(), fits["cached"].as_u64().unwrap())
    }

    /// Runs `spec.toml`, and returns the hash of the values and classes that were read.
    #[track_caller]
    pub fn read_as(&self, options: &[&str]) -> String {
        self.run(options).ok();
        self.record("results/spec")["spec"]["datasets"][0]["hash"].to_string()
    }

    pub fn record(&self, folder: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(&format!("{folder}/run.json"))).unwrap()
    }

    /// The files that a results folder's `run.json` lists.
    pub fn results(&self, folder: &str) -> BTreeMap<String, Checksum> {
        let record = self.record(folder);
        let names = record["files"].as_array().unwrap().iter().map(|name| name.as_str().unwrap());
        names
            .map(|name| (name.into(), blake3::hash(&self.bytes(&format!("{folder}/{name}")))))
            .collect()
    }

    /// The page quotes the spec, so it alone changes with how that is written.
    pub fn results_but_page(&self, folder: &str) -> BTreeMap<String, Checksum> {
        let mut files = self.results(folder);
        files.remove("report.html");
        files
    }

    /// One column of a CSV file in `results/spec`.
    pub fn column(&self, file: &str, name: &str) -> Vec<String> {
        let mut reader = csv::Reader::from_path(self.path("results/spec").join(file)).unwrap();
        let place = reader.headers().unwrap().iter().position(|other| other == name).unwrap();
        reader.records().map(|record| record.unwrap()[place].to_owned()).collect()
    }

    pub fn numbers(&self, file: &str, name: &str) -> Vec<f64> {
        self.column(file, name).iter().map(|text| text.parse().unwrap_or(f64::NAN)).collect()
    }
}

pub fn finish(command: &mut Command) -> Finished {
    let output = command.output().unwrap();
    Finished {
        status: output.status.code().unwrap(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}
