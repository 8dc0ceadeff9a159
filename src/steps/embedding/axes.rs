//! Which axes of an embedding count, and how.

use std::ops::Range;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Axes {
    /// Only this many, with the largest `|λ|`.
    pub largest: Option<usize>,
    pub negative: Negative,
    /// True if each axis is stretched so that its eigenvalue is squared.
    pub is_squared: bool,
}

/// What becomes of the axes with negative eigenvalues.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Negative {
    Subtract,
    /// The correction `clip`.
    Drop,
    /// The correction `flip`.
    Add,
}

impl Axes {
    pub const ALL: Self = Self { largest: None, negative: Negative::Subtract, is_squared: false };

    /// True if no axis subtracts.
    pub fn is_euclidean(self) -> bool {
        self.negative != Negative::Subtract
    }

    /// The chosen ones among `all` axes with these eigenvalues: the positive, and the negative.
    pub(super) fn chosen(self, values: &[f64], all: usize) -> [Range<usize>; 2] {
        let mut negative = values.partition_point(|&value| value < 0.0);
        let mut positive = all - negative;
        // The largest magnitudes are at the two ends.
        while negative + positive > self.largest.unwrap_or(all) {
            if positive == 0 || negative > 0 && -values[negative - 1] <= values[all - positive] {
                negative -= 1;
            } else {
                positive -= 1;
            }
        }
        [all - positive..all, 0..if self.negative == Negative::Drop { 0 } else { negative }]
    }

    /// What an axis with this eigenvalue has its products multiplied by.
    pub(super) fn weight(self, value: f64) -> f64 {
        match self.is_squared {
            true => value.abs(),
            false if value < 0.0 && !self.is_euclidean() => -1.0,
            false => 1.0,
        }
    }
}
