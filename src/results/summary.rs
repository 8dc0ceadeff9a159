//! The summary table read row by row.

use itertools::Itertools;
use polars::prelude::*;

use super::{ResolvedCell, ResolvedDataset, Results, Table};
use crate::{
    eval::{Estimate, selection::Select},
    learn::ALL,
    metrics::Metric,
    spec::{
        Published, TRAIN_SIZE,
        exhibits::{DATASET, METRIC, MODEL},
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ok,
    /// Some fits failed, so there is no mean.
    Failed,
    NoData,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Failed => "failed",
            Self::NoData => "no data",
        }
    }
}

/// A cell on one metric.
pub struct SummaryRow<'a> {
    pub dataset: &'a str,
    pub model: &'a str,
    pub axes: &'a [String],
    /// The value on each of the compared `axes` that the model has.
    pub coordinates: Vec<Option<&'a str>>,
    pub metric: Metric,
    metric_name: &'a str,
    pub data: &'a ResolvedDataset,
    pub design: &'a ResolvedCell,
    /// Absent if splits have failed.
    pub mean: Option<f64>,
    pub std: Option<f64>,
    /// The splits with a score.
    pub scored: usize,
    pub undefined: usize,
    pub unconverged: usize,
    pub planned: usize,
    pub status: Status,
    pub reason: Option<&'a str>,
    pub prototypes: Option<f64>,
    /// Of the cell, whatever the metric.
    pub publication: Option<&'a Published>,
    pub protocol: &'a str,
    /// The mean numbers of objects on the two sides of a split.
    pub training_objects: Option<f64>,
    pub test_objects: Option<f64>,
    /// The class that the metric sets against the rest, if it is about one.
    pub positive: Option<&'a str>,
    /// Whether the mean is one score of all splits' predictions.
    pub pooled: bool,
    pub select: Option<Select>,
    pub inner_folds: Option<usize>,
    /// How many of the candidates a random search drew, if any.
    pub random_settings: Option<usize>,
    /// Whether test objects had a part in the preprocessing.
    pub scope_all: bool,
    /// Whether in that or in the choice of a setting.
    pub optimistic: bool,
    pub approximate: bool,
    /// The candidate that most splits chose, and how many did.
    pub chosen: Option<(&'a str, usize)>,
}

impl<'a> SummaryRow<'a> {
    pub fn value_on(&self, axis: &str) -> Option<&'a str> {
        match axis {
            DATASET => Some(self.dataset),
            MODEL => Some(self.model),
            METRIC => Some(self.metric_name),
            _ => self.coordinates[self.axes.iter().position(|other| other == axis)?]
                .or((axis == TRAIN_SIZE).then_some(ALL)),
        }
    }

    /// Published values are accuracies.
    pub fn published(&self) -> Option<&'a Published> {
        self.publication.filter(|_| self.metric == Metric::Accuracy)
    }

    /// Test objects per other object. A sample of those is drawn anew for each split, so its size
    /// does not say how much the splits share.
    pub fn test_ratio(&self) -> Option<f64> {
        Some(self.test_objects? / (self.data.objects? as f64 - self.test_objects?))
    }

    /// The confidence interval of the mean, within what a score can be.
    pub fn interval(&self, alpha: f64) -> Option<[f64; 2]> {
        let estimate = Estimate::new(self.mean?, self.std?, self.scored, self.test_ratio()?)?;
        Some(
            estimate
                .interval(alpha)
                .map(|end| end.clamp(self.metric.ends()[0], self.metric.ends()[1])),
        )
    }
}

impl Results {
    /// Without published values, which are a spec's to give.
    pub fn summary(&self) -> Vec<SummaryRow<'_>> {
        self.summary_rows().expect("a summary that a run wrote")
    }

    fn summary_rows(&self) -> PolarsResult<Vec<SummaryRow<'_>>> {
        let (summary, spec) = (self.frame(Table::Summary), &self.record.spec);
        let cells = spec.datasets.iter().flat_map(|d| d.design.cells.iter().map(move |c| (d, c)));
        let (axis_columns, mut rows) = (&summary.columns()[2..][..spec.compare.len()], Vec::new());
        for (row, ((data, design), metric)) in cells.cartesian_product(&spec.metrics).enumerate() {
            let text = |name: &str| PolarsResult::Ok(summary.column(name)?.str()?.get(row));
            let number = |name| PolarsResult::Ok(summary.column(name)?.f64()?.get(row));
            let count =
                |name| PolarsResult::Ok(summary.column(name)?.u64()?.get(row).map(|n| n as usize));
            let flag =
                |name| PolarsResult::Ok(summary.column(name)?.bool()?.get(row) == Some(true));
            let (status, select) = (text("status")?, text("select")?);
            let known = [Status::Ok, Status::NoData].into_iter().find(|s| status == Some(s.name()));
            rows.push(SummaryRow {
                dataset: &data.design.name,
                model: &design.model,
                axes: &spec.compare,
                coordinates: axis_columns.iter().map(|column| text(column.name())).try_collect()?,
                metric: Metric::named(metric).ok_or_else(|| polars_err!(NoData: "a metric"))?,
                metric_name: metric,
                data,
                design,
                mean: number("mean")?,
                std: number("std")?,
                scored: count("n")?.unwrap_or(0),
                undefined: count("undefined")?.unwrap_or(0),
                unconverged: count("unconverged")?.unwrap_or(0),
                planned: count("planned")?.unwrap_or(0),
                status: known.unwrap_or(Status::Failed),
                reason: text("reason")?,
                prototypes: number("prototypes")?,
                publication: None,
                protocol: text("protocol")?.unwrap_or_default(),
                training_objects: number("training_objects")?,
                test_objects: number("test_objects")?,
                positive: text("positive")?,
                pooled: flag("pooled")?,
                select: Select::NAMED.iter().find(|(name, _)| select == Some(name)).map(|s| s.1),
                inner_folds: count("inner_folds")?,
                random_settings: count("random_settings")?,
                scope_all: flag("scope_all")?,
                approximate: flag("approximate")?,
                optimistic: flag("optimistic")?,
                chosen: text("chosen")?.zip(count("chosen_count")?),
            });
        }
        Ok(rows)
    }
}
