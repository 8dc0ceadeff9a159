//! The formulas of the intervals and tests: Nadeau and Bengio's, Wilson's, McNemar's and Holm's.

use itertools::Itertools;
use statrs::{
    distribution::{ContinuousCDF, Normal, StudentsT},
    function::beta::beta_reg,
};

/// Scores that differ by no more than this differ by rounding.
const ROUNDING: f64 = 1e-12;

/// A mean with its standard error.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    mean: f64,
    error: f64,
    distribution: StudentsT,
}

impl Estimate {
    /// Nadeau and Bengio's, from the mean and the standard deviation over at least two distinct test
    /// `sets`, each with `test_ratio` test objects per training object.
    pub fn new(mean: f64, std: f64, sets: usize, test_ratio: f64) -> Option<Self> {
        Self::with_error(mean, std * (1.0 / sets as f64 + test_ratio).sqrt(), sets as f64 - 1.0)
    }

    pub(super) fn with_error(mean: f64, error: f64, degrees_of_freedom: f64) -> Option<Self> {
        let distribution = StudentsT::new(0.0, 1.0, degrees_of_freedom).ok()?;
        Some(Self { mean, error, distribution })
    }

    /// A difference in accuracy on so many `objects`, from the numbers that [`mcnemar`] takes. Adding
    /// 1 to both keeps its error above 0.
    pub(super) fn of_discordant(won: f64, lost: f64, objects: f64) -> Option<Self> {
        let [won, lost] = [won, lost].map(|count| (count + 1.0) / (objects + 2.0));
        let variance = (won + lost - (won - lost).powi(2)) / (objects + 2.0);
        Self::with_error(won - lost, variance.sqrt(), objects + 1.0)
    }

    pub(super) fn with_variance_times(self, factor: f64) -> Self {
        Self { error: self.error * factor.sqrt(), ..self }
    }

    /// A few coarse scores can all be equal by chance, so an error of 0 says nothing.
    pub(super) fn has_spread(self) -> bool {
        self.error > ROUNDING
    }

    /// The ends of the interval with confidence `1 − alpha`, if there is a spread.
    pub fn interval(self, alpha: f64) -> Option<[f64; 2]> {
        let reach = self.error * self.distribution.inverse_cdf(1.0 - alpha / 2.0);
        self.has_spread().then_some([self.mean - reach, self.mean + reach])
    }

    /// The two-sided p-value for a mean of 0. Without a spread, only a mean of 0 has one.
    pub fn p_value(self) -> Option<f64> {
        if self.has_spread() {
            return Some(2.0 * self.distribution.sf(self.mean.abs() / self.error));
        }
        (self.mean.abs() <= ROUNDING).then_some(1.0)
    }
}

/// Wilson's interval for a `share` of `count` independent trials, with confidence `1 − alpha`.
pub fn wilson(share: f64, count: f64, alpha: f64) -> [f64; 2] {
    let pull = Normal::standard().inverse_cdf(1.0 - alpha / 2.0).powi(2) / count;
    let reach = (pull * (share * (1.0 - share) + pull / 4.0)).sqrt();
    [-reach, reach].map(|reach| ((share + pull / 2.0 + reach) / (1.0 + pull)).clamp(0.0, 1.0))
}

/// The two-sided p-value of McNemar's exact test, from the numbers of objects that only the first of
/// two models gets right, and only the second. They need not be whole, as the beta function gives
/// the binomial tail.
pub(super) fn mcnemar(won: f64, lost: f64) -> f64 {
    if won == lost {
        1.0
    } else {
        (2.0 * beta_reg(won.max(lost), won.min(lost) + 1.0, 0.5)).min(1.0)
    }
}

/// The p-values adjusted for being one family. A test without one still counts in its size.
pub fn holm(p_values: &[Option<f64>]) -> Vec<Option<f64>> {
    let known = p_values.iter().enumerate().filter_map(|(place, p)| Some((place, (*p)?)));
    let (mut adjusted, mut highest) = (vec![None; p_values.len()], 0.0);
    for (rank, (place, p)) in known.sorted_by(|a, b| a.1.total_cmp(&b.1)).enumerate() {
        highest = ((p_values.len() - rank) as f64 * p).clamp(highest, 1.0);
        adjusted[place] = Some(highest);
    }
    adjusted
}
