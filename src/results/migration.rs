//! Brings a results folder of format 1 up to date.
//!
//! That format left a score out where a model never predicted a class, averaged Matthews's
//! correlation over the classes, and called exact models approximate.

use itertools::Itertools;
use polars::prelude::Column;

use super::{ResultTable, Results, ScoredCell, Status, SummaryRow};
use crate::{
    eval::{Scorer, Split},
    learn::Registry,
    metrics::Metric,
    saved::format1::with_embedding,
};

impl Results {
    /// True if a score has changed.
    pub(super) fn migrate(&mut self) -> bool {
        let registry = Registry::default();
        for design in self.record.spec.datasets.iter_mut().map(|dataset| &mut dataset.design) {
            for candidate in design.cells.iter_mut().flat_map(|cell| &mut cell.candidates) {
                let learner = registry.learners().iter().find(|l| l.name() == candidate.r#type);
                candidate.input = learner.map(|learner| learner.input());
                if let Some(input) = candidate.input {
                    candidate.setting =
                        with_embedding(candidate.setting.clone(), design.kind, input);
                }
            }
        }

        let (cells, metrics) = (self.cells(), self.record.spec.metrics.len());
        let (mut rows, mut scores, mut has_changed) = (Vec::new(), Vec::new(), false);
        for of_cell in cells.chunks(metrics) {
            // The cell's rows of `scores.csv` go through the metrics for each split.
            let mut values = self.rows(ResultTable::Scores, &of_cell[0]).numbers("value").to_vec();
            for (place, cell) in of_cell.iter().enumerate() {
                let mut row = SummaryRow::clone(cell);
                row.approximate =
                    cell.design.candidates.iter().any(|c| cell.approximation(c).any());
                if let Some([of_splits, of_mean]) = rescored(cell) {
                    let new = row.clone().with_scores(&of_mean);
                    let is_kept = |(old, new): (f64, f64)| (old - new).abs() < 1e-12;
                    if new.n != row.n || !row.mean.zip(new.mean).is_none_or(is_kept) {
                        let old = values.iter_mut().skip(place).step_by(metrics);
                        old.zip_eq(of_splits).for_each(|(old, new)| *old = new);
                        (row, has_changed) = (new, true);
                    }
                }
                rows.push(row);
            }
            scores.extend(values);
        }
        drop(cells);
        self.replace(ResultTable::Summary, SummaryRow::columns(&rows));
        self.replace(ResultTable::Scores, vec![Column::new("value".into(), scores)]);
        has_changed
    }
}

/// Each split's score, and the scores whose mean the summary has, if the metric's rules have changed.
fn rescored(cell: &ScoredCell) -> Option<[Vec<Option<f64>>; 2]> {
    let is_affected = matches!(cell.metric, Metric::Rate(_) | Metric::AdjustedRand);
    let sets = &cell.evaluation.as_ref().filter(|_| is_affected && cell.status == Status::Ok)?.sets;
    let split = |test: &Vec<usize>| Split { repeat: 0, fold: 0, test: test.clone() };
    let (splits, predictions) = (sets.splits.iter().map(split).collect_vec(), cell.predictions());
    Some([false, cell.pooled].map(|leaves_one_out| {
        let scorer = Scorer { labels: &sets.labels, positive: sets.positive, leaves_one_out };
        scorer.scores(cell.metric, splits.iter().zip(predictions.iter().map(Vec::as_slice)))
    }))
}
