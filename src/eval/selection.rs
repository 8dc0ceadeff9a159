//! The choice among the settings of a grid.

use serde::{Deserialize, Serialize};

use crate::{metrics::Metric, problem::name_of};

/// What a setting is chosen by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Select {
    /// The setting's scores in a cross-validation of each split's training objects.
    Nested,
    /// The setting's test scores, which makes those scores optimistic.
    BestMean,
}

impl Select {
    pub const NAMED: [(&str, Self); 2] = [("nested", Self::Nested), ("best-mean", Self::BestMean)];

    pub fn name(self) -> &'static str {
        name_of(&Self::NAMED, self)
    }
}

/// The place of the candidate with the best mean score, among those with the fewest undefined
/// scores. The earliest wins a tie.
pub fn best<S: IntoIterator<Item = Option<f64>>>(
    metric: Metric,
    candidates: impl IntoIterator<Item = S>,
) -> usize {
    let merit = |scores: S| {
        let defined = scores.into_iter().flatten();
        let (count, sum) = defined.fold((0, 0.0), |(count, sum), score| (count + 1, sum + score));
        (count, comparable(metric.merit(sum)))
    };
    let merits = candidates.into_iter().map(merit).enumerate();
    let best = merits.max_by_key(|&(place, merit)| (merit, std::cmp::Reverse(place)));
    best.expect("there is a candidate").0
}

/// Equal means must tie, though their sums round differently.
pub fn comparable(score: f64) -> i64 {
    (score * 1e10).round() as i64
}
