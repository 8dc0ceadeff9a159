//! A rate of soft counts, and what a change of those adds to it or to its gEM bound.
//!
//! An object counts as correct by its score for its own side. Sides are numbered as classes are in a
//! fit for a metric: the positive one, then the rest.

use super::{Optimizer, search::RESOLUTION};
use crate::metrics::{Confusion, Rate};

pub const POSITIVE: usize = 0;
pub const NEGATIVE: usize = 1;

#[derive(Clone, Copy)]
pub struct SoftCounts {
    rate: Rate,
    /// By side, as is the next.
    objects: [f64; 2],
    pub correct: [f64; 2],
}

impl SoftCounts {
    /// With nothing correct yet among the objects of these `sides`.
    pub fn new<T>(rate: Rate, sides: &[impl AsRef<[T]>]) -> Self {
        Self {
            rate,
            objects: [POSITIVE, NEGATIVE].map(|side| sides[side].as_ref().len() as f64),
            correct: [0.0; 2],
        }
    }

    /// The side whose correct objects make the numerator.
    pub fn counted_side(&self) -> usize {
        if matches!(self.rate, Rate::Tnr | Rate::Npv) { NEGATIVE } else { POSITIVE }
    }

    /// 0 where the formula divides by 0.
    pub fn value(&self) -> f64 {
        self.moved([0.0; 2]).unwrap_or(0.0)
    }

    /// The rate's derivative by each side's correct objects.
    pub fn slopes(&self) -> [f64; 2] {
        const STEP: f64 = 1e-5;
        [[STEP, 0.0], [0.0, STEP]].map(|step| {
            let [up, down] = [step, step.map(|part| -part)].map(|by| self.moved(by).unwrap_or(0.0));
            (up - down) / (2.0 * STEP)
        })
    }

    /// Of `changes` in the correct objects. Only gEM reads `of_bound`, the change in `Σ c ln c'` on
    /// the counted side.
    ///
    /// Each rate rises with both counts. So with rounding always taken against the change, a gain is
    /// real even where a denominator all but vanishes, and the search ends.
    pub fn gain(&self, optimizer: Optimizer, changes: [f64; 2], of_bound: f64) -> f64 {
        let rounding = RESOLUTION * (self.objects[POSITIVE] + self.objects[NEGATIVE]);
        let before = self.moved([rounding; 2]).unwrap_or(1.0);
        let after = self.moved(changes.map(|change| change - rounding)).unwrap_or(0.0);
        let (sum, change) = (self.correct[self.counted_side()], changes[self.counted_side()]);
        match optimizer {
            Optimizer::Direct => after - before,
            // The bound is `Σ g ln c'` less the logarithm of the denominator, which is `Σc'` over the rate.
            Optimizer::Gem => {
                of_bound / sum + (after / before * sum / (sum + change + rounding)).ln()
            }
        }
    }

    fn moved(&self, changes: [f64; 2]) -> Option<f64> {
        let [true_positives, true_negatives] = [POSITIVE, NEGATIVE]
            .map(|side| (self.correct[side] + changes[side]).clamp(0.0, self.objects[side]));
        let counts = Confusion {
            false_negatives: self.objects[POSITIVE] - true_positives,
            false_positives: self.objects[NEGATIVE] - true_negatives,
            true_positives,
            true_negatives,
        };
        counts.rate(self.rate)
    }
}
