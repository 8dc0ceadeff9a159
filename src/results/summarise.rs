//! What the summary says of one cell on one metric.

use itertools::Itertools;
use polars::prelude::*;

use super::{CellOutcome, DatasetOutcome, Status};
use crate::{
    eval::{Scheme, selection::Select},
    metrics::Metric,
    spec::{Cell, Published},
};

pub struct Summarised<'a> {
    dataset: &'a DatasetOutcome<'a>,
    outcome: &'a CellOutcome<'a>,
    pub metric: Metric,
    /// An undefined one is null.
    pub scores: Float64Chunked,
}

impl<'a> Summarised<'a> {
    pub fn new(dataset: &'a DatasetOutcome, outcome: &'a CellOutcome, metric: Metric) -> Self {
        let finished =
            outcome.finished().map(|(split, choice)| (split, &choice.fit.predictions[..]));
        let scores = dataset.data.map(|(_, scorer)| scorer.scores(metric, finished));
        Self { dataset, outcome, metric, scores: scores.into_iter().flatten().collect() }
    }

    pub fn cell(&self) -> &'a Cell {
        self.outcome.cell
    }

    pub fn planned(&self) -> usize {
        match self.dataset.spec.protocol.scheme.count() {
            Some(count) if !self.dataset.is_pilot => count,
            _ => self.outcome.splits.len(),
        }
    }

    pub fn finished(&self) -> usize {
        self.outcome.finished().count()
    }

    /// The finished splits that have no part in the mean.
    pub fn undefined(&self) -> usize {
        self.scores.null_count() * if self.is_pooled() { self.finished() } else { 1 }
    }

    pub fn unconverged(&self) -> usize {
        self.outcome.finished().filter(|(_, choice)| !choice.fit.converged).count()
    }

    pub fn is_pooled(&self) -> bool {
        self.dataset.data.is_some_and(|(_, scorer)| scorer.pools(self.metric))
    }

    pub fn reason(&self) -> Option<&'a str> {
        self.outcome.splits.iter().find_map(|split| split.choice.as_ref().err()).map(String::as_str)
    }

    pub fn status(&self) -> Status {
        match (self.dataset.data, self.reason()) {
            (None, _) => Status::NoData,
            (_, Some(_)) => Status::Failed,
            _ => Status::Ok,
        }
    }

    /// The mean number, for a model that has any.
    pub fn prototypes(&self) -> Option<f64> {
        let sizes = self.outcome.finished().map(|(_, choice)| choice.fit.size);
        let sizes = sizes.filter(|&size| size > 0).collect_vec();
        (!sizes.is_empty()).then(|| sizes.iter().sum::<usize>() as f64 / sizes.len() as f64)
    }

    /// The mean numbers of training and of test objects.
    pub fn sides(&self) -> Option<(f64, f64)> {
        let (objects, splits) = (self.dataset.data?.0.labels.len() as f64, &self.outcome.splits);
        let tested: usize = splits.iter().map(|outcome| outcome.split.test.len()).sum();
        let test = tested as f64 / splits.len() as f64;
        Some((self.cell().train_size().map_or(objects - test, |size| size as f64), test))
    }

    /// Published values are accuracies.
    pub fn published(&self) -> Option<&'a Published> {
        self.cell().published.as_ref().filter(|_| self.metric == Metric::Accuracy)
    }

    pub fn protocol(&self) -> String {
        let DatasetOutcome { spec, data, is_pilot, .. } = self.dataset;
        let has_groups = spec.description.has_groups();
        let before = if *is_pilot { "a pilot's one split out of " } else { "" };
        let after = if has_groups { ", by groups" } else { "" };
        let mut protocol = format!("{before}{}{after}", spec.protocol.scheme);
        // Whole groups can be far from the share that was asked for.
        if let (Scheme::Holdout { .. }, Some(((data, _), (_, test))), true) =
            (&spec.protocol.scheme, data.zip(self.sides()), has_groups)
        {
            let percent = 100.0 * test / data.labels.len() as f64;
            protocol += &format!(" that make {percent:.0}% on average");
        }
        protocol
    }

    pub fn positive(&self) -> Option<&'a str> {
        let (label, _) = self.dataset.spec.protocol.positive.as_ref()?;
        self.metric.takes_positive().then_some(label)
    }

    pub fn inner_folds(&self) -> Option<u64> {
        let folds = self.dataset.spec.protocol.inner_folds as u64;
        (self.cell().select == Some(Select::Nested)).then_some(folds)
    }

    pub fn random_settings(&self) -> Option<u64> {
        let drawn = self.cell().candidates.iter().filter(|candidate| candidate.is_drawn);
        Some(drawn.count() as u64).filter(|&count| count > 0)
    }

    pub fn is_optimistic(&self) -> bool {
        self.cell().select == Some(Select::BestMean) || self.cell().has_scope_all()
    }

    /// The candidate that most splits chose, and how many did, if there was a choice.
    pub fn favourite(&self) -> Option<(usize, usize)> {
        self.cell().select?;
        let counts = self.outcome.finished().counts_by(|(_, choice)| choice.candidate);
        counts.into_iter().max_by_key(|&(candidate, count)| (count, std::cmp::Reverse(candidate)))
    }
}
