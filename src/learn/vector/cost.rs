//! What an object costs at some distances from the prototypes.

use serde::{Deserialize, Serialize};

use crate::{
    lanes::{exp, scale},
    learn::cost::{self as shared, beta, kappa_with_slopes, nearest_pair},
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cost {
    /// The winner's distance, negated if it is of another class.
    Lvq1,
    /// `d⁺ − d⁻`, for the objects within the window around a border.
    Lvq21 { window: f64 },
    /// `sig(κ)`, or without a σ `κ` itself.
    Glvq { sigma: Option<f64> },
    /// `−ln Σ q` over the object's own class.
    Rslvq { sigma: f64 },
    /// `Σ q` over the other classes.
    Snpc { sigma: f64 },
}

impl Cost {
    /// As [`shared::Cost::of`].
    #[inline(always)]
    pub fn of(self, distances: &[f64], labels: &[usize], class: usize, slopes: &mut [f64]) -> f64 {
        let mut of = |cost: shared::Cost| cost.of(distances, labels, class, slopes);
        match self {
            Self::Glvq { sigma: Some(sigma) } => return of(shared::Cost::Glvq { sigma }),
            Self::Rslvq { sigma } => return of(shared::Cost::Rslvq { sigma }),
            Self::Snpc { sigma } => {
                let own = exp(-of(shared::Cost::Rslvq { sigma }));
                scale(slopes, own);
                return 1.0 - own;
            }
            _ => {}
        }
        let [own, other] = nearest_pair(distances, labels, class);
        let cost;
        slopes.fill(0.0);
        (cost, [slopes[own], slopes[other]]) = self.of_pair(distances[own], distances[other]);
        cost
    }

    /// With its slopes, where only `d⁺` and `d⁻` count.
    fn of_pair(self, plus: f64, minus: f64) -> (f64, [f64; 2]) {
        match self {
            Self::Lvq1 if plus <= minus => (plus, [1.0, 0.0]),
            Self::Lvq1 => (-minus, [0.0, -1.0]),
            // The window is for distances that are not squared.
            Self::Lvq21 { window }
                if plus.min(minus)
                    > ((1.0 - window) / (1.0 + window)).powi(2) * plus.max(minus) =>
            {
                (plus - minus, [1.0, -1.0])
            }
            Self::Lvq21 { .. } => (0.0, [0.0; 2]),
            _ => kappa_with_slopes(plus, minus),
        }
    }

    /// Otherwise it falls without end as prototypes flee the objects of other classes.
    pub fn is_bounded(self) -> bool {
        !matches!(self, Self::Lvq1 | Self::Lvq21 { .. })
    }

    /// The σ of its Gaussians, if it has any.
    pub fn width(self) -> Option<f64> {
        match self {
            Self::Rslvq { sigma } | Self::Snpc { sigma } => Some(sigma),
            _ => None,
        }
    }

    pub fn with_width(mut self, change: impl FnOnce(f64) -> f64) -> Self {
        if let Self::Rslvq { sigma } | Self::Snpc { sigma } = &mut self {
            *sigma = change(*sigma);
        }
        self
    }

    /// About its steepest slope, so that one learning rate suits any σ.
    pub fn steepness(self) -> f64 {
        match self {
            Self::Glvq { sigma: Some(sigma) } => 0.25 / sigma,
            Self::Rslvq { sigma } => beta(sigma),
            Self::Snpc { sigma } => 0.25 * beta(sigma),
            _ => 1.0,
        }
    }
}
