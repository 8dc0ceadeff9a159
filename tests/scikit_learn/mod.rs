//! Runs one nested grid in `runner` and in scikit-learn, on the same outer and inner splits.
//! The tests compare the answers, and the benchmark the times too.

use std::{env, fs, path::Path, process::Command, time::Instant};

use itertools::Itertools;
use ndarray::{ArrayView2, ShapeBuilder};
use proxlab::internals::{
    eval::{Population, Scheme},
    pipeline::Fold,
    proximity::measure::Basis,
    spec::Catalog,
};
use serde_json::{Value as Json, json};

const INNER_FOLDS: usize = 5;

pub struct Grid<'a> {
    pub dataset: &'a str,
    /// `knn` or `svm`.
    pub model: &'a str,
    /// Of `k` or `c`, in rising order.
    pub values: &'a [f64],
    /// In the order of the manual.
    pub corrections: &'a [&'a str],
    /// How many splits of repeated 10-fold cross-validation are run.
    pub splits: usize,
    pub jobs: usize,
}

#[derive(Debug)]
pub struct Comparison {
    /// Ours, then theirs.
    #[allow(dead_code, reason = "only the benchmark reads it")]
    pub seconds: [f64; 2],
    /// The predictions that are compared: for k-NN, those without a tie and with the same `k`.
    pub compared: usize,
    pub different: usize,
    /// The largest difference in a candidate's mean inner accuracy.
    pub inner_gap: f64,
}

/// What `peer.py` answers to a `job`.
pub fn ask(folder: &Path, job: &Json) -> Json {
    fs::write(folder.join("job.json"), job.to_string()).unwrap();
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scikit_learn/peer.py");
    assert!(Command::new("python3").arg(script).arg(folder).status().unwrap().success());
    serde_json::from_slice(&fs::read(folder.join("answer.json")).unwrap()).unwrap()
}

impl Grid<'_> {
    pub fn compare(&self) -> Comparison {
        let folder = tempfile::tempdir().unwrap();
        let job = self.prepare(folder.path());
        let start = Instant::now();
        let mut runner = Command::new(env!("CARGO_BIN_EXE_runner"));
        runner.args(["run", "spec.toml", "--out", "out", "--jobs", &self.jobs.to_string()]);
        assert!(runner.current_dir(&folder).output().unwrap().status.success());
        let seconds = start.elapsed().as_secs_f64();
        let answer = ask(folder.path(), &job);

        let read = |file: &str, name: &str| -> Vec<f64> {
            let mut reader = csv::Reader::from_path(folder.path().join("out").join(file)).unwrap();
            let place = reader.headers().unwrap().iter().position(|other| other == name).unwrap();
            reader.records().map(|record| record.unwrap()[place].parse().unwrap()).collect()
        };
        let (inner, predicted) =
            (read("tuning.csv", "value"), read("predictions.csv", "predicted"));
        let mut means = inner.chunks(INNER_FOLDS).map(|f| f.iter().sum::<f64>() / f.len() as f64);
        let mut predicted = predicted.into_iter();
        let seconds = [seconds, answer["seconds"].as_f64().unwrap()];
        let mut result = Comparison { seconds, compared: 0, different: 0, inner_gap: 0.0 };
        for split in answer["splits"].as_array().unwrap() {
            let theirs: Vec<f64> = serde_json::from_value(split["means"].clone()).unwrap();
            let ours = means.by_ref().take(theirs.len()).collect_vec();
            let gaps = ours.iter().zip_eq(&theirs).map(|(a, b)| (a - b).abs());
            result.inner_gap = gaps.fold(result.inner_gap, f64::max);
            let choice =
                |means: &[f64]| means.iter().position_min_by_key(|&m| (-1e10 * m).round() as i64);
            let is_comparable = self.model != "knn" || choice(&ours) == choice(&theirs);
            for (place, class) in split["predicted"].as_array().unwrap().iter().enumerate() {
                let differs = class.as_f64() != predicted.next();
                if is_comparable && split["tied"][place] != true {
                    result.compared += 1;
                    result.different += usize::from(differs);
                }
            }
        }
        result
    }

    /// Writes the data and the spec, and returns the peer's job.
    fn prepare(&self, folder: &Path) -> Json {
        let Self { dataset, model, values, corrections, jobs, .. } = *self;
        let description = Catalog::default().description(dataset).unwrap();
        let data = description.load(usize::MAX, &mut Vec::new()).unwrap();
        let (kind, matrix) = match description.measurement.zip(data.objects.collection()) {
            Some((measure, strings)) => {
                ("dissimilarity", measure.matrix(strings, Basis::unlabelled(&[])).unwrap())
            }
            None => ("similarity", data.objects.matrix().unwrap().clone()),
        };
        let view = ArrayView2::from_shape((matrix.size(), matrix.size()).f(), matrix.values());
        ndarray_npy::write_npy(folder.join("matrix.npy"), &view.unwrap()).unwrap();
        fs::write(folder.join("labels.txt"), data.labels.iter().join("\n")).unwrap();

        let scheme = Scheme::Folds { folds: 10, repeats: self.splits.div_ceil(10) };
        let splits = scheme.splits(Population { labels: &data.labels, groups: None }, 0).unwrap();
        let splits = &splits[..self.splits];
        let mut rows = splits
            .iter()
            .flat_map(|s| s.test.iter().map(|i| format!("{},{},{i}", s.repeat, s.fold)));
        fs::write(folder.join("splits.csv"), format!("repeat,fold,object\n{}", rows.join("\n")))
            .unwrap();
        let (parameter, list) = (if model == "knn" { "k" } else { "c" }, values.iter().join(", "));
        let spec = format!(
            "dataset = [{{ name = 'x', kind = '{kind}', path = 'matrix.npy', labels = 'labels.txt', copies = 'independent' }}]
             model = [{{ type = '{model}', {parameter} = [{list}] }}]
             preprocess.correction = {corrections:?}
             validation = {{ splits = 'splits.csv', inner_folds = {INNER_FOLDS} }}"
        );
        fs::write(folder.join("spec.toml"), spec).unwrap();

        let splits = splits.iter().map(|split| {
            let fold = Fold::new(dataset, &data, split, 0);
            let inner = fold.inner(INNER_FOLDS).map(|inner| inner.sides()).map(|s| [s.training, s.test]);
            json!({ "training": fold.sides().training, "test": split.test, "inner": inner.collect_vec() })
        });
        json!({
            "kind": kind,
            "labels": data.labels,
            "model": model,
            "values": values,
            "corrections": corrections,
            "splits": splits.collect_vec(),
            "jobs": jobs,
        })
    }
}
