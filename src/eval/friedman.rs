//! Methods ranked across data sets: Friedman's test, and Nemenyi's for each pair.

use statrs::distribution::{ChiSquared, Continuous, ContinuousCDF, Normal};

use super::selection::comparable;

#[derive(Clone, Debug)]
pub struct Ranking {
    /// Each method's mean rank; 1 is the best, and ties share their ranks.
    pub mean_ranks: Vec<f64>,
    /// Friedman's χ², corrected for ties.
    pub statistic: f64,
    pub p_value: f64,
    /// The standard deviation of a mean rank, were the methods alike, as Nemenyi's test has it.
    unit: f64,
}

impl Ranking {
    /// Ranks each data set's `scores` of the methods. It takes two data sets and two methods.
    pub fn new(scores: &[Vec<f64>]) -> Option<Self> {
        let methods = scores.get(1)?.len();
        let (k, n) = (methods as f64, scores.len() as f64);
        let distribution = ChiSquared::new(k - 1.0).ok()?;
        let middle = (k + 1.0) / 2.0;
        let (mut sums, mut variation) = (vec![0.0; methods], 0.0);
        for of_dataset in scores {
            let scores = || of_dataset.iter().map(|&score| comparable(score));
            for (sum, own) in sums.iter_mut().zip(scores()) {
                let lead: f64 = scores().map(|other| f64::from(other.cmp(&own) as i8)).sum();
                *sum += middle + lead / 2.0;
                variation += (lead / 2.0).powi(2);
            }
        }
        let between: f64 = sums.iter().map(|sum| (sum - n * middle).powi(2)).sum();
        let statistic = if variation > 0.0 { (k - 1.0) * between / variation } else { 0.0 };
        Some(Self {
            mean_ranks: sums.iter().map(|sum| sum / n).collect(),
            statistic,
            p_value: distribution.sf(statistic),
            unit: (k * (k + 1.0) / (12.0 * n)).sqrt(),
        })
    }

    /// Nemenyi's p-value for two methods whose mean ranks are this far apart.
    pub fn p_value_of(&self, difference: f64) -> f64 {
        range_exceeds(difference.abs() / self.unit, self.mean_ranks.len())
    }

    /// The difference of mean ranks whose p-value is `alpha`.
    pub fn critical_difference(&self, alpha: f64) -> f64 {
        let (mut low, mut high) = (0.0, 16.0 * self.unit);
        for _ in 0..40 {
            let middle = f64::midpoint(low, high);
            *(if self.p_value_of(middle) > alpha { &mut low } else { &mut high }) = middle;
        }
        high
    }
}

/// The chance that `count` standard normal values span more than `width`: the studentized range
/// with infinite degrees of freedom. The trapezoid rule is exact to rounding on such smooth bells.
fn range_exceeds(width: f64, count: usize) -> f64 {
    const STEP: f64 = 0.1;
    let (normal, others) = (Normal::standard(), count as i32 - 1);
    let with_largest_at = |z: f64| {
        let (below, too_far) = (normal.cdf(z), normal.cdf(z - width));
        normal.pdf(z) * (below.powi(others) - (below - too_far).powi(others))
    };
    let sum: f64 = (-90..=130).map(|step| with_largest_at(f64::from(step) * STEP)).sum();
    (count as f64 * STEP * sum).min(1.0)
}
