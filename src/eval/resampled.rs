//! Inference from the scores of overlapping splits: the corrected resampled t-test of Nadeau and
//! Bengio, its confidence interval, and Holm's adjustment for several tests.

use itertools::Itertools;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// Scores that differ by no more than this differ by rounding.
const ROUNDING: f64 = 1e-12;

/// The mean of one value per split, with its uncertainty.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub mean: f64,
    error: f64,
    distribution: StudentsT,
}

impl Estimate {
    /// From the mean and the standard deviation over `splits`, each with `test_ratio` test objects
    /// per training object. It takes two splits.
    pub fn new(mean: f64, std: f64, splits: usize, test_ratio: f64) -> Option<Self> {
        let distribution = StudentsT::new(0.0, 1.0, splits as f64 - 1.0).ok()?;
        Some(Self { mean, error: std * (1.0 / splits as f64 + test_ratio).sqrt(), distribution })
    }

    /// The ends of the interval with confidence `1 − alpha`.
    pub fn interval(self, alpha: f64) -> [f64; 2] {
        let reach = self.error * self.distribution.inverse_cdf(1.0 - alpha / 2.0);
        [self.mean - reach, self.mean + reach]
    }

    /// The two-sided p-value for a mean of 0. A few coarse scores can all differ by the same amount
    /// by chance, so without any spread there is none.
    pub fn p_value(self) -> Option<f64> {
        if self.error > ROUNDING {
            return Some(2.0 * self.distribution.sf(self.mean.abs() / self.error));
        }
        (self.mean.abs() <= ROUNDING).then_some(1.0)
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
