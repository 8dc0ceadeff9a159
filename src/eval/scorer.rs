//! Scores the predictions for a data set's splits.

use super::Split;
use crate::metrics::{Metric, Prediction};

#[derive(Clone, Copy)]
pub struct Scorer<'a> {
    pub labels: &'a [usize],
    /// The class that metrics set against the rest.
    pub positive: Option<usize>,
    /// True if each split tests one object or one group.
    pub leaves_one_out: bool,
}

impl Scorer<'_> {
    pub fn score(
        self,
        metric: Metric,
        objects: &[usize],
        predictions: &[Prediction],
    ) -> Option<f64> {
        let truth: Vec<_> = objects.iter().map(|&object| self.labels[object]).collect();
        metric.score(&truth, predictions, self.positive)
    }

    /// True if all splits' predictions are scored together. Only a mean over objects has a meaning
    /// on one, but the clusters of different fits can't be pooled.
    pub fn pools(self, metric: Metric) -> bool {
        self.leaves_one_out
            && !matches!(metric, Metric::Accuracy | Metric::AdjustedRand)
            && metric.needs_labels()
    }

    /// The scores whose mean is the result: one for each split, or one of all if they are pooled.
    pub fn scores<'p>(
        self,
        metric: Metric,
        splits: impl Iterator<Item = (&'p Split, &'p [Prediction])>,
    ) -> Vec<Option<f64>> {
        if !self.pools(metric) {
            let scores = splits.map(|(split, given)| self.score(metric, &split.test, given));
            let mut scores = Vec::from_iter(scores);
            // Here a missing score is the model's doing, and a mean of the others would flatter it.
            if !metric.needs_labels() && scores.contains(&None) {
                scores.fill(None);
            }
            return scores;
        }
        let pairs =
            splits.flat_map(|(split, given)| split.test.iter().copied().zip(given.iter().cloned()));
        let (objects, predictions): (Vec<_>, Vec<_>) = pairs.unzip();
        vec![self.score(metric, &objects, &predictions)]
    }
}
