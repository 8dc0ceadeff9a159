//! Sums of exponentials, one per row, and what replacing one summand does to `Σ_row ln(sum)`.
//!
//! Everything is held relative to the row's sum, so no σ overflows or underflows it. A swap
//! multiplies the sum by `rest + new`; these factors are multiplied up and take one logarithm.

use std::f64::consts::LN_2;

use fearless_simd::{Level, dispatch, f64x8, i64x8, prelude::*};
use fearless_simd_macros::simd;

use crate::lanes::{LANES, MANTISSA_BITS, combine, exp, ln, ln_add, map, vectorised};

/// `rest` and `new` are kept within `e^±SPAN`. Past that, one of them is lost in the other's
/// rounding, and logarithms take over.
const SPAN: f64 = 40.0;
/// Rows per block: each lane multiplies 16 factors, which stays within `e^±700`.
const BLOCK: usize = 16 * LANES;

/// A row of which one summand is nearly all.
struct Dominated {
    row: usize,
    place: usize,
    /// The logarithm of the share that is left without that summand.
    ln_rest: f64,
}

/// For each row, `e^fixed + Σ_place e^(−β·d(row, place))`.
#[derive(Default)]
pub struct LogSums {
    beta: f64,
    /// The logarithm of each row's sum, or +∞ for an ignored row.
    totals: Vec<f64>,
    /// By place, then row: the summand's share of the sum.
    shares: Vec<Vec<f64>>,
    /// By place, then row: the share of all other summands; 1 for padding and dominated rows.
    rests: Vec<Vec<f64>>,
    dominated: Vec<Dominated>,
    /// The candidate's summand as a share of the present sum.
    new: Vec<f64>,
}

/// `ln Σ_column e^(−β·d)` for each row.
pub fn ln_sums(beta: f64, columns: &[&[f32]]) -> Vec<f64> {
    let mut nearest = columns[0].to_vec();
    let mut sums = vec![0.0; nearest.len()];
    vectorised(
        #[inline(always)]
        || {
            for column in columns {
                for (nearest, &d) in nearest.iter_mut().zip(*column) {
                    *nearest = nearest.min(d);
                }
            }
            for column in columns {
                for ((sum, &nearest), &d) in sums.iter_mut().zip(&nearest).zip(*column) {
                    *sum += exp(beta * (f64::from(nearest) - f64::from(d)));
                }
            }
            for (sum, &nearest) in sums.iter_mut().zip(&nearest) {
                *sum = ln(*sum) - beta * f64::from(nearest);
            }
        },
    );
    sums
}

/// `ln(eᵃ + eᵇ)` for each row, where `None` is a sum of nothing.
pub fn ln_add_rows(a: Option<&[f64]>, b: &[f64]) -> Vec<f64> {
    let mut sums = b.to_vec();
    combine(
        &mut sums,
        a.unwrap_or_default(),
        #[inline(always)]
        |b, a| ln_add(a, b),
    );
    sums
}

impl LogSums {
    /// `totals` must be the logarithms of the sums; rows where it is +∞ are ignored.
    pub fn new(beta: f64, fixed: Option<&[f64]>, columns: &[&[f32]], totals: Vec<f64>) -> Self {
        let padded = totals.len().next_multiple_of(LANES);
        let mut shares = vec![vec![0.0; totals.len()]; columns.len()];
        let mut rests = vec![vec![1.0; padded]; columns.len()];
        vectorised(
            #[inline(always)]
            || {
                // The rest is summed from both ends, since `1 − share` would cancel.
                let mut before: Vec<f64> = totals.iter().map(|t| t.is_infinite().into()).collect();
                for ((sum, fixed), total) in
                    before.iter_mut().zip(fixed.unwrap_or_default()).zip(&totals)
                {
                    *sum += exp(fixed - total);
                }
                for ((shares, rests), column) in shares.iter_mut().zip(&mut rests).zip(columns) {
                    rests[..before.len()].copy_from_slice(&before);
                    let rows = shares.iter_mut().zip(&mut before).zip(*column).zip(&totals);
                    for (((share, sum), &d), total) in rows {
                        *share = exp(-beta * f64::from(d) - total);
                        *sum += *share;
                    }
                }
                let mut after = vec![0.0; totals.len()];
                for (shares, rests) in shares.iter().zip(&mut rests).rev() {
                    for ((rest, sum), share) in rests.iter_mut().zip(&mut after).zip(shares) {
                        *rest += *sum;
                        *sum += share;
                    }
                }
            },
        );

        let (least, mut dominated) = (exp(-SPAN), Vec::new());
        for (place, rests) in rests.iter_mut().enumerate() {
            for (row, rest) in rests.iter_mut().enumerate().filter(|(_, rest)| **rest < least) {
                let others = columns.iter().enumerate().filter(|&(other, _)| other != place);
                let others = others.map(|(_, column)| -beta * f64::from(column[row]));
                let ln_sum = others.fold(fixed.map_or(f64::NEG_INFINITY, |f| f[row]), ln_add);
                dominated.push(Dominated { row, place, ln_rest: ln_sum - totals[row] });
                *rest = 1.0;
            }
        }
        Self { beta, totals, shares, rests, dominated, new: vec![0.0; padded] }
    }

    pub fn totals(&self) -> &[f64] {
        &self.totals
    }

    pub fn shares(&self) -> &[Vec<f64>] {
        &self.shares
    }

    /// Adds to `gains`, for each place, `sign` times the change in `Σ_row ln(sum)` if `column`
    /// took that place.
    pub fn add_changes(&mut self, column: &[f32], sign: f64, gains: &mut [f64]) {
        let Self { beta, totals, rests, dominated, new, .. } = self;
        let beta = *beta;
        let ln_new = move |d: f32, total: f64| -beta * f64::from(d) - total;
        // Padding rows add nothing.
        new[totals.len()..].fill(f64::NEG_INFINITY);
        let rows = new.iter_mut().zip(column).zip(&*totals);
        vectorised(
            #[inline(always)]
            move || {
                for ((new, &d), &total) in rows {
                    *new = ln_new(d, total);
                }
            },
        );
        let excess = dispatch!(Level::new(), simd => cap(simd, new));
        map(new, exp);
        for (gain, rests) in gains.iter_mut().zip(&*rests) {
            *gain +=
                sign * (excess + dispatch!(Level::new(), simd => ln_product(simd, rests, new)));
        }
        // The product took these rows' rest for 1.
        for &Dominated { row, place, ln_rest } in &*dominated {
            let z = ln_new(column[row], totals[row]);
            gains[place] += sign * (ln_add(ln_rest, z) - ln_add(0.0, z));
        }
    }
}

/// Cuts `values` off at [`SPAN`], and returns the sum of what was cut.
#[simd]
fn cap<S: Simd>(simd: S, values: &mut [f64]) -> f64 {
    let mut excess = f64x8::splat(simd, 0.0);
    for values in values.chunks_exact_mut(8) {
        let whole = f64x8::from_slice(simd, values);
        excess += (whole - SPAN).max(0.0);
        whole.min(SPAN).store_slice(values);
    }
    excess.to_array().iter().sum()
}

/// `Σ ln(rest + new)` over rows padded to whole [`LANES`].
#[simd]
fn ln_product<S: Simd>(simd: S, rests: &[f64], new: &[f64]) -> f64 {
    const VECTORS: usize = LANES / 8;
    let mut products = [f64x8::splat(simd, 1.0); VECTORS];
    let mut doublings = i64x8::splat(simd, 0);
    for (rests, new) in rests.chunks(BLOCK).zip(new.chunks(BLOCK)) {
        for (rests, new) in rests.as_chunks::<LANES>().0.iter().zip(new.as_chunks::<LANES>().0) {
            for (k, product) in products.iter_mut().enumerate() {
                let lanes = 8 * k..8 * k + 8;
                *product *= f64x8::from_slice(simd, &rests[lanes.clone()])
                    + f64x8::from_slice(simd, &new[lanes]);
            }
        }
        // Move each product's exponent into `doublings`, which leaves it between 1 and 2.
        for product in &mut products {
            let bits: i64x8<S> = product.bitcast();
            let exponent = (bits - 1f64.to_bits() as i64) >> MANTISSA_BITS;
            *product = (bits - (exponent << MANTISSA_BITS)).bitcast();
            doublings += exponent;
        }
    }
    let product = (products[0] * products[1]) * (products[2] * products[3]);
    ln(product.to_array().iter().product()) + doublings.reduce_sum() as f64 * LN_2
}
