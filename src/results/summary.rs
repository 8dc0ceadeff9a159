//! The summary table read row by row, which is all that a report needs.

use polars::prelude::*;

use super::Tables;
use crate::spec::Published;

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
    pub finished: u64,
    pub planned: u64,
    pub status: Status,
    pub reason: Option<&'a str>,
    pub prototypes: Option<f64>,
    pub published: Option<Published>,
    pub protocol: &'a str,
}

impl Tables {
    /// The summary's rows for one metric, with their values on the compared `axes`.
    pub fn summary_rows(&self, metric: &str, axes: &[&str]) -> PolarsResult<Vec<SummaryRow<'_>>> {
        let summary = &self.summary;
        let mut rows = Vec::new();
        for row in 0..summary.height() {
            let text = |name: &str| PolarsResult::Ok(summary.column(name)?.str()?.get(row));
            let number = |name| PolarsResult::Ok(summary.column(name)?.f64()?.get(row));
            let count = |name| PolarsResult::Ok(summary.column(name)?.u64()?.get(row).unwrap_or(0));
            if text("metric")? != Some(metric) {
                continue;
            }
            let (status, std) = (text("status")?, number("published_std")?);
            let known = [Status::Ok, Status::NoData].into_iter().find(|s| status == Some(s.name()));
            rows.push(SummaryRow {
                dataset: text("dataset")?.unwrap_or_default(),
                model: text("model")?.unwrap_or_default(),
                coordinates: axes.iter().map(|axis| text(axis)).collect::<PolarsResult<_>>()?,
                mean: number("mean")?,
                std: number("std")?,
                finished: count("n")?,
                planned: count("planned")?,
                status: known.unwrap_or(Status::Failed),
                reason: text("reason")?,
                prototypes: number("prototypes")?,
                published: number("published_mean")?.map(|mean| Published { mean, std }),
                protocol: text("protocol")?.unwrap_or_default(),
            });
        }
        Ok(rows)
    }
}
