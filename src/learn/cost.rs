//! The costs of GLVQ and RSLVQ as functions of one object's distances to the prototypes, whatever
//! the prototypes are made of.

use std::hint::select_unpredictable;

use crate::lanes::{exp, ln, ln_add};

/// The usual σ of `sig(κ)`.
pub const SIGMOID_WIDTH: f64 = 0.1;

/// `κ = (d⁺ − d⁻) / (|d⁺| + |d⁻|)`, and 0 where both are 0. It stays within ±1 even for the
/// negative distances that non-Euclidean data can give.
#[inline(always)]
pub fn kappa(plus: f64, minus: f64) -> f64 {
    // The addend is lost in any sum but 0.
    (plus - minus) / (plus.abs() + minus.abs() + f64::MIN_POSITIVE)
}

/// With its derivatives by `d⁺` and `d⁻`.
#[inline(always)]
pub fn kappa_with_slopes(plus: f64, minus: f64) -> (f64, [f64; 2]) {
    let (kappa, sum) = (kappa(plus, minus), plus.abs() + minus.abs());
    let factor = if sum > 0.0 { sum.recip() } else { 0.0 };
    (kappa, [factor * (1.0 - kappa * plus.signum()), -factor * (1.0 + kappa * minus.signum())])
}

/// `1 / (1 + e⁻ᶻ)`.
#[inline(always)]
pub fn sigmoid(z: f64) -> f64 {
    let small = exp(-z.abs());
    (if z < 0.0 { small } else { 1.0 }) / (1.0 + small)
}

/// The factor of `−d` in a Gaussian's exponent.
pub fn beta(sigma: f64) -> f64 {
    0.5 / (sigma * sigma)
}

/// The σ at which an object with the mean margin `|d⁻ − d⁺|` has odds of e⁴ to 1 for its nearer
/// side: typical objects are all but decided, and those near a border shape the fit.
pub fn sigma_for_margin(mean: f64) -> f64 {
    if mean > 0.0 { (mean / 8.0).sqrt() } else { 1.0 }
}

/// The places of the nearest prototype of `class`, and of the nearest of another class.
#[inline(always)]
pub fn nearest_pair(distances: &[f64], labels: &[usize], class: usize) -> [usize; 2] {
    let [mut own, mut other] = [(f64::INFINITY, 0); 2];
    for (place, (&distance, &label)) in distances.iter().zip(labels).enumerate() {
        let new = (distance, place);
        // No processor can predict these choices.
        own = select_unpredictable((label == class) & (distance < own.0), new, own);
        other = select_unpredictable((label != class) & (distance < other.0), new, other);
    }
    [own.1, other.1]
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Cost {
    /// `sig(κ)`.
    Glvq { sigma: f64 },
    /// `−ln Σ q` over the prototypes of the object's class, with `q = softmax(−d/2σ²)`.
    Rslvq { sigma: f64 },
}

impl Cost {
    /// The cost of an object of `class` at these `distances` from prototypes with these `labels`.
    /// Its derivative by each distance goes into `slopes`.
    #[inline(always)]
    pub fn of(self, distances: &[f64], labels: &[usize], class: usize, slopes: &mut [f64]) -> f64 {
        let [own, other] = nearest_pair(distances, labels, class);
        let (plus, minus) = (distances[own], distances[other]);
        match self {
            Self::Glvq { sigma } => {
                let (kappa, of_kappa) = kappa_with_slopes(plus, minus);
                let cost = sigmoid(kappa / sigma);
                slopes.fill(0.0);
                [slopes[own], slopes[other]] =
                    of_kappa.map(|slope| cost * (1.0 - cost) / sigma * slope);
                cost
            }
            Self::Rslvq { sigma } => {
                // Each side's terms are taken relative to its largest, so neither sum underflows.
                let beta = beta(sigma);
                for ((term, distance), &label) in slopes.iter_mut().zip(distances).zip(labels) {
                    *term = exp(beta * (if label == class { plus } else { minus } - distance));
                }
                let (mut own_sum, mut other_sum) = (0.0, 0.0);
                for (&term, &label) in slopes.iter().zip(labels) {
                    own_sum += if label == class { term } else { 0.0 };
                    other_sum += if label == class { 0.0 } else { term };
                }
                let log_odds = beta * (plus - minus) + ln(other_sum / own_sum);
                let factor = beta * sigmoid(log_odds);
                let (of_own, of_other) = (factor / own_sum, -factor / other_sum);
                for (slope, &label) in slopes.iter_mut().zip(labels) {
                    *slope *= if label == class { of_own } else { of_other };
                }
                ln_add(0.0, log_odds)
            }
        }
    }
}
