//! The summary table read row by row, which is all that a report needs.

use polars::prelude::*;

use super::Tables;
use crate::{eval::selection::Select, metrics::Metric, spec::Published};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ok,
    /// Some fits failed, so the mean is over fewer splits than planned.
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

#[derive(Clone, Debug)]
pub struct SummaryRow<'a> {
    pub dataset: &'a str,
    pub model: &'a str,
    /// The value on each compared axis that the model has.
    pub coordinates: Vec<Option<&'a str>>,
    pub mean: Option<f64>,
    pub std: Option<f64>,
    /// The splits with a score.
    pub scored: u64,
    pub undefined: u64,
    pub unconverged: u64,
    pub planned: u64,
    pub status: Status,
    pub reason: Option<&'a str>,
    pub prototypes: Option<f64>,
    pub published: Option<Published>,
    pub protocol: &'a str,
    /// The class that the metric sets against the rest, if it is about one.
    pub positive: Option<&'a str>,
    /// Whether the mean is one score of all splits' predictions.
    pub pooled: bool,
    pub select: Option<Select>,
    pub inner_folds: Option<u64>,
    /// How many of the candidates a random search drew, if any.
    pub random_settings: Option<u64>,
    /// Whether test objects had a part in the preprocessing.
    pub scope_all: bool,
    /// The candidate that most splits chose, and how many did.
    pub chosen: Option<(&'a str, u64)>,
}

impl Tables {
    /// The summary's rows for one metric, with their values on the compared `axes`.
    pub fn summary_rows(&self, metric: Metric, axes: &[&str]) -> PolarsResult<Vec<SummaryRow<'_>>> {
        let (summary, metric) = (&self.summary, metric.to_string());
        let mut rows = Vec::new();
        for row in 0..summary.height() {
            let text = |name: &str| PolarsResult::Ok(summary.column(name)?.str()?.get(row));
            let number = |name| PolarsResult::Ok(summary.column(name)?.f64()?.get(row));
            let count = |name| PolarsResult::Ok(summary.column(name)?.u64()?.get(row));
            let flag =
                |name| PolarsResult::Ok(summary.column(name)?.bool()?.get(row) == Some(true));
            if text("metric")? != Some(&metric) {
                continue;
            }
            let (status, std) = (text("status")?, number("published_std")?);
            let (chosen, select) = (text("published_chosen")?.map(str::to_owned), text("select")?);
            let known = [Status::Ok, Status::NoData].into_iter().find(|s| status == Some(s.name()));
            rows.push(SummaryRow {
                dataset: text("dataset")?.unwrap_or_default(),
                model: text("model")?.unwrap_or_default(),
                coordinates: axes.iter().map(|axis| text(axis)).collect::<PolarsResult<_>>()?,
                mean: number("mean")?,
                std: number("std")?,
                scored: count("n")?.unwrap_or(0),
                undefined: count("undefined")?.unwrap_or(0),
                unconverged: count("unconverged")?.unwrap_or(0),
                planned: count("planned")?.unwrap_or(0),
                status: known.unwrap_or(Status::Failed),
                reason: text("reason")?,
                prototypes: number("prototypes")?,
                published: number("published_mean")?.map(|mean| Published { mean, std, chosen }),
                protocol: text("protocol")?.unwrap_or_default(),
                positive: text("positive")?,
                pooled: flag("pooled")?,
                select: Select::NAMED.iter().find(|(name, _)| select == Some(name)).map(|s| s.1),
                inner_folds: count("inner_folds")?,
                random_settings: count("random_settings")?,
                scope_all: flag("scope_all")?,
                chosen: text("chosen")?.zip(count("chosen_count")?),
            });
        }
        Ok(rows)
    }
}
