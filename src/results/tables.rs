//! The tables of a results folder, in the order of the spec, then of splits, then of objects.

use itertools::Itertools;
use polars::prelude::*;

use super::{CellOutcome, Choice, DatasetOutcome, summarise::Summarised};
use crate::{
    data::Dataset,
    eval::{Scorer, Split, selection::Select},
    metrics::{Metric, Prediction},
    spec::{Cell, Spec},
};

pub struct Tables {
    pub summary: DataFrame,
    pub scores: DataFrame,
    pub predictions: DataFrame,
    pub fits: DataFrame,
    pub tuning: DataFrame,
    pub objects: DataFrame,
}

/// A split on which a cell's fits finished.
#[derive(Clone, Copy)]
struct Finished<'a> {
    /// The cell's.
    number: usize,
    cell: &'a Cell,
    data: &'a Dataset,
    scorer: Scorer<'a>,
    split: &'a Split,
    choice: &'a Choice<'a>,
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
        let finished = cells.iter().enumerate().flat_map(|(number, &(dataset, outcome))| {
            outcome.finished().filter_map(move |(split, choice)| {
                let (data, scorer) = dataset.data?;
                Some(Finished { number, cell: outcome.cell, data, scorer, split, choice })
            })
        });
        let builder = Builder { spec, finished: finished.collect(), cells };
        Self {
            summary: builder.summary(),
            scores: builder.scores(),
            predictions: builder.predictions(),
            fits: builder.fits(),
            tuning: builder.tuning(),
            objects: objects(datasets),
        }
    }

    pub fn by_file_name(&self) -> impl Iterator<Item = (&'static str, &DataFrame)> {
        let Self { summary, scores, predictions, fits, tuning, objects } = self;
        Self::FILE_NAMES.into_iter().zip([summary, scores, predictions, fits, tuning, objects])
    }

    pub const FILE_NAMES: [&str; 6] =
        ["summary.csv", "scores.csv", "predictions.csv", "fits.csv", "tuning.csv", "objects.csv"];
}

struct Builder<'a> {
    spec: &'a Spec,
    cells: Vec<(&'a DatasetOutcome<'a>, &'a CellOutcome<'a>)>,
    finished: Vec<Finished<'a>>,
}

impl Builder<'_> {
    fn summary(&self) -> DataFrame {
        let metrics = &self.spec.metrics;
        let rows = self.cells.iter().cartesian_product(metrics);
        let rows = rows.map(|(&(dataset, cell), &metric)| Summarised::new(dataset, cell, metric));
        let rows = rows.collect_vec();
        let columns = [
            column!("metric", rows, |row| row.metric.to_string()),
            column!("mean", rows, |row| row.scores.mean()),
            column!("std", rows, |row| row.scores.std(1)),
            column!("n", rows, |row| (row.finished() - row.undefined()) as u64),
            column!("undefined", rows, |row| row.undefined() as u64),
            column!("unconverged", rows, |row| row.unconverged() as u64),
            column!("planned", rows, |row| row.planned() as u64),
            column!("status", rows, |row| row.status().name()),
            column!("reason", rows, Summarised::reason),
            column!("prototypes", rows, Summarised::prototypes),
            column!("published_mean", rows, |row| row.published().map(|p| p.mean)),
            column!("published_std", rows, |row| row.published().and_then(|p| p.std)),
            column!("published_chosen", rows, |row| row.published()?.chosen.as_deref()),
            column!("protocol", rows, Summarised::protocol),
            column!("positive", rows, Summarised::positive),
            column!("pooled", rows, Summarised::is_pooled),
            column!("select", rows, |row| row.cell().select.map(Select::name)),
            column!("inner_folds", rows, Summarised::inner_folds),
            column!("random_settings", rows, Summarised::random_settings),
            column!("scope_all", rows, |row| row.cell().has_scope_all()),
            column!("optimistic", rows, Summarised::is_optimistic),
            column!("chosen", rows, |row| Some(row.cell().describe(row.favourite()?.0))),
            column!("chosen_count", rows, |row| Some(row.favourite()?.1 as u64)),
        ];
        self.of_cells((0..rows.len()).map(|row| row / metrics.len()), columns)
    }

    fn scores(&self) -> DataFrame {
        let rows = self.finished.iter().cartesian_product(&self.spec.metrics).collect_vec();
        let score = |&(f, &metric): &(&Finished, &Metric)| {
            f.scorer.score(metric, &f.split.test, &f.choice.fit.predictions)
        };
        let columns =
            [column!("metric", rows, |(_, m)| m.to_string()), column!("value", rows, score)];
        self.of_fits(rows.iter().map(|row| row.0), columns)
    }

    fn predictions(&self) -> DataFrame {
        let rows = self.finished.iter().flat_map(|f| {
            f.split.test.iter().zip(&f.choice.fit.predictions).map(move |(&i, p)| (f, i, p))
        });
        let rows = rows.collect_vec();
        let mut columns = vec![
            column!("object", rows, |&(_, object, _)| object as u64),
            column!("truth", rows, |&(f, i, _)| f.data.classes[f.data.labels[i]].as_str()),
            column!("predicted", rows, |(f, _, given)| f.data.classes[given.class].as_str()),
            column!("score", rows, |(_, _, given)| given.score(given.class)),
        ];
        // They can be most of the folder's size, so only a spec that scores them gets them.
        if self.spec.metrics.contains(&Metric::Auroc) {
            let all = |(f, _, given): &(&Finished, usize, &Prediction)| {
                (0..f.data.classes.len()).map(|class| format!("{:?}", given.score(class))).join(" ")
            };
            columns.push(column!("class_scores", rows, all));
        }
        self.of_fits(rows.iter().map(|row| row.0), columns)
    }

    fn fits(&self) -> DataFrame {
        let rows = &self.finished;
        let setting = |Finished { cell, choice, .. }: &Finished| {
            cell.candidates[choice.candidate].setting.clone().merged(&choice.fit.derived)
        };
        let columns = [
            column!("parameters", rows, |f| setting(f).to_string()),
            column!("objective", rows, |f| f.choice.fit.objective),
            column!("prototypes", rows, |f| f.choice.fit.prototypes.iter().join(" ")),
            column!("converged", rows, |f| f.choice.fit.converged),
            column!("chosen", rows, |f| f.cell.select.map(|_| f.cell.describe(f.choice.candidate))),
        ];
        self.of_fits(rows.iter(), columns)
    }

    fn tuning(&self) -> DataFrame {
        let describe = |cell: &Cell| (0..cell.candidates.len()).map(|c| cell.describe(c)).collect();
        let names: Vec<Vec<String>> = self.cells.iter().map(|(_, o)| describe(o.cell)).collect();
        let rows = self.finished.iter().flat_map(|f| {
            f.choice.scores.iter().enumerate().flat_map(move |(candidate, scores)| {
                scores.iter().enumerate().map(move |(fold, &score)| (f, candidate, fold, score))
            })
        });
        let (rows, metric) = (rows.collect_vec(), self.spec.metrics[0].to_string());
        let is_nested = |f: &Finished| f.cell.select == Some(Select::Nested);
        let columns = [
            column!("candidate", rows, |&(f, candidate, ..)| names[f.number][candidate].as_str()),
            column!("inner_fold", rows, |&(f, _, fold, _)| is_nested(f).then_some(fold as u64)),
            column!("metric", rows, |_| metric.as_str()),
            column!("value", rows, |&(.., score)| score),
            column!("chosen", rows, |&(f, candidate, ..)| candidate == f.choice.candidate),
        ];
        self.of_fits(rows.iter().map(|row| row.0), columns)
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
        self.of_cells(fits.iter().map(|fit| fit.number), split.into_iter().chain(columns))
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
            let value = |cell: &Cell| cell.coordinates.get(axis).map(ToString::to_string);
            keys.push(column!(axis, cells, |(_, outcome)| value(outcome.cell)));
        }
        let numbers = IdxCa::from_vec("".into(), numbers.map(|number| number as IdxSize).collect());
        let keys = keys.iter().map(|key| key.take(&numbers).expect("numbers of cells"));
        frame(keys.chain(columns).collect())
    }
}

fn objects(datasets: &[DatasetOutcome]) -> DataFrame {
    let rows: Vec<_> = (datasets.iter())
        .filter_map(|dataset| Some((dataset.spec.name.as_str(), dataset.data?.0)))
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
