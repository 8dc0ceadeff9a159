//! The tables of a results folder, in the order of the spec, then of splits, then of objects.

use polars::prelude::*;

use super::{CellOutcome, DatasetOutcome, Fit, Status};
use crate::{data::Dataset, eval::Split, metrics::Metric, spec::Spec};

pub struct Tables {
    pub summary: DataFrame,
    pub scores: DataFrame,
    pub predictions: DataFrame,
    pub fits: DataFrame,
    pub objects: DataFrame,
}

/// A fit that finished, and the number of its cell.
#[derive(Clone, Copy)]
struct Finished<'a> {
    cell: usize,
    data: &'a Dataset,
    split: &'a Split,
    fit: &'a Fit,
}

impl Finished<'_> {
    fn score(&self, metric: Metric) -> f64 {
        let truth = self.split.test.iter().map(|&object| self.data.labels[object]);
        metric.score(truth.zip(self.fit.predictions.iter().map(|prediction| prediction.class)))
    }
}

/// A column with one `value` for each of `rows`.
macro_rules! column {
    ($name:expr, $rows:expr, $value:expr) => {
        Column::new($name.into(), $rows.iter().map($value).collect::<Vec<_>>())
    };
}

impl Tables {
    pub fn new(spec: &Spec, datasets: &[DatasetOutcome]) -> Self {
        let cells: Vec<_> = datasets
            .iter()
            .flat_map(|dataset| dataset.cells.iter().map(move |c| (dataset, c)))
            .collect();
        let by_cell: Vec<Vec<Finished>> = (cells.iter().enumerate())
            .map(|(cell, (dataset, outcome))| {
                let finished = |&(split, fit): &(_, Result<_, _>)| {
                    Some(Finished { cell, data: dataset.data?, split, fit: fit.ok()? })
                };
                outcome.fits.iter().filter_map(finished).collect()
            })
            .collect();
        let builder = Builder { spec, finished: by_cell.concat(), by_cell, cells };
        Self {
            summary: builder.summary(),
            scores: builder.scores(),
            predictions: builder.predictions(),
            fits: builder.fits(),
            objects: objects(datasets),
        }
    }

    pub fn by_file_name(&self) -> [(&'static str, &DataFrame); 5] {
        let [summary, scores, predictions, fits, objects] = Self::FILE_NAMES;
        [
            (summary, &self.summary),
            (scores, &self.scores),
            (predictions, &self.predictions),
            (fits, &self.fits),
            (objects, &self.objects),
        ]
    }

    pub const FILE_NAMES: [&str; 5] =
        ["summary.csv", "scores.csv", "predictions.csv", "fits.csv", "objects.csv"];
}

struct Builder<'a> {
    spec: &'a Spec,
    cells: Vec<(&'a DatasetOutcome<'a>, &'a CellOutcome<'a>)>,
    by_cell: Vec<Vec<Finished<'a>>>,
    finished: Vec<Finished<'a>>,
}

impl Builder<'_> {
    fn summary(&self) -> DataFrame {
        let rows: Vec<_> = (self.cells.iter().zip(&self.by_cell).enumerate())
            .flat_map(|(number, (&(dataset, cell), finished))| {
                self.spec.metrics.iter().map(move |&(name, metric)| Summarised {
                    number,
                    dataset,
                    cell,
                    metric: name,
                    scores: finished.iter().map(|fit| Some(fit.score(metric))).collect(),
                    prototypes: finished
                        .iter()
                        .map(|f| Some(f.fit.prototypes.len() as f64))
                        .collect(),
                })
            })
            .collect();
        let columns = [
            column!("metric", rows, |row| row.metric),
            column!("mean", rows, |row| row.scores.mean()),
            column!("std", rows, |row| row.scores.std(1)),
            column!("n", rows, |row| row.scores.len() as u64),
            column!("planned", rows, |row| row.planned() as u64),
            column!("status", rows, |row| row.status().name()),
            column!("reason", rows, Summarised::reason),
            column!("prototypes", rows, |row| row.prototypes.mean().filter(|&mean| mean > 0.0)),
            column!("published_mean", rows, |row| row.cell.cell.published.map(|p| p.mean)),
            column!("published_std", rows, |row| row.cell.cell.published.and_then(|p| p.std)),
            column!("protocol", rows, |row| row.dataset.spec.scheme.to_string()),
        ];
        self.of_cells(rows.iter().map(|row| row.number), columns)
    }

    fn scores(&self) -> DataFrame {
        let metrics = &self.spec.metrics;
        let rows: Vec<_> =
            self.finished.iter().flat_map(|fit| metrics.iter().map(move |m| (fit, m))).collect();
        let columns = [
            column!("metric", rows, |(_, (name, _))| *name),
            column!("value", rows, |(fit, (_, metric))| fit.score(*metric)),
        ];
        self.of_fits(rows.iter().map(|row| row.0), columns)
    }

    fn predictions(&self) -> DataFrame {
        let rows: Vec<_> = (self.finished.iter())
            .flat_map(|f| f.split.test.iter().zip(&f.fit.predictions).map(move |(&i, p)| (f, i, p)))
            .collect();
        let columns = [
            column!("object", rows, |&(_, object, _)| object as u64),
            column!("truth", rows, |&(f, object, _)| f.data.classes[f.data.labels[object]]
                .as_str()),
            column!("predicted", rows, |(f, _, predicted)| f.data.classes[predicted.class]
                .as_str()),
            column!("score", rows, |(_, _, predicted)| predicted.score),
        ];
        self.of_fits(rows.iter().map(|row| row.0), columns)
    }

    fn fits(&self) -> DataFrame {
        let rows = &self.finished;
        let setting =
            |f: &Finished| self.cells[f.cell].1.cell.setting.clone().merged(&f.fit.derived);
        let numbers = |objects: &[usize]| Vec::from_iter(objects.iter().map(usize::to_string));
        let columns = [
            column!("parameters", rows, |fit| setting(fit).to_string()),
            column!("objective", rows, |f| f.fit.objective),
            column!("prototypes", rows, |f| numbers(&f.fit.prototypes).join(" ")),
        ];
        self.of_fits(rows.iter(), columns)
    }

    /// A table whose rows belong to these fits.
    fn of_fits<'f>(
        &self,
        fits: impl Iterator<Item = &'f Finished<'f>>,
        columns: impl IntoIterator<Item = Column>,
    ) -> DataFrame {
        let fits: Vec<_> = fits.collect();
        let split = [
            column!("repeat", fits, |fit| fit.split.repeat as u64),
            column!("fold", fits, |fit| fit.split.fold as u64),
        ];
        self.of_cells(fits.iter().map(|fit| fit.cell), split.into_iter().chain(columns))
    }

    /// A table whose rows belong to these cells: data set, model and compared axes, then `columns`.
    fn of_cells(
        &self,
        numbers: impl Iterator<Item = usize>,
        columns: impl IntoIterator<Item = Column>,
    ) -> DataFrame {
        let cells = &self.cells;
        let mut keys = vec![
            column!("dataset", cells, |(dataset, _)| dataset.spec.name.as_str()),
            column!("model", cells, |(_, outcome)| outcome.cell.model.as_str()),
        ];
        for &axis in &self.spec.compare {
            keys.push(column!(axis, cells, |(_, o)| o
                .cell
                .setting
                .get(axis)
                .map(|v| v.to_string())));
        }
        let numbers = IdxCa::from_vec("".into(), numbers.map(|number| number as IdxSize).collect());
        let keys = keys.iter().map(|key| key.take(&numbers).expect("numbers of cells"));
        frame(keys.chain(columns).collect())
    }
}

/// One cell's scores on one metric.
struct Summarised<'a> {
    number: usize,
    dataset: &'a DatasetOutcome<'a>,
    cell: &'a CellOutcome<'a>,
    metric: &'a str,
    scores: Float64Chunked,
    prototypes: Float64Chunked,
}

impl Summarised<'_> {
    fn planned(&self) -> usize {
        self.dataset.spec.scheme.count().unwrap_or(self.cell.fits.len())
    }

    fn reason(&self) -> Option<&str> {
        self.cell.fits.iter().find_map(|(_, fit)| fit.err()).map(String::as_str)
    }

    fn status(&self) -> Status {
        match (self.dataset.data, self.reason()) {
            (None, _) => Status::NoData,
            (_, Some(_)) => Status::Failed,
            _ => Status::Ok,
        }
    }
}

fn objects(datasets: &[DatasetOutcome]) -> DataFrame {
    let rows: Vec<_> = (datasets.iter())
        .filter_map(|dataset| Some((dataset.spec.name.as_str(), dataset.data?)))
        .flat_map(|(name, data)| (0..data.labels.len()).map(move |object| (name, data, object)))
        .collect();
    frame(vec![
        column!("dataset", rows, |&(name, ..)| name),
        column!("object", rows, |&(.., object)| object as u64),
        column!("name", rows, |&(_, data, i)| data.names.as_ref().map(|names| names[i].as_str())),
        column!("label", rows, |&(_, data, i)| data.classes[data.labels[i]].as_str()),
    ])
}

fn frame(columns: Vec<Column>) -> DataFrame {
    DataFrame::new_infer_height(columns).expect("equal lengths, and no axis named as a column")
}
