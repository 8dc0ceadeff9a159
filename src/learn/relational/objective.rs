//! The mean cost of the training objects, and its gradient.
//!
//! A prototype's coefficients `a` are the softmax of free logits, so every step keeps them convex.

use faer::{Accum, Mat, Par, linalg::matmul::matmul};

use crate::{
    lanes::{add_scaled, dot, exp, largest, map, sum, vectorised},
    learn::cost::{Cost, nearest_pair},
};

pub struct Objective<'a> {
    /// The symmetric dissimilarities `D` of the training objects.
    pub block: Mat<f32>,
    /// Of the training objects.
    pub classes: &'a [usize],
    /// Of the prototypes.
    pub labels: &'a [usize],
}

impl Objective<'_> {
    /// `d(i, a) = (D a)ᵢ − ½ aᵀ D a` with a column for each object, and each prototype's `½ aᵀ D a`.
    pub fn distances(&self, coefficients: &Mat<f64>) -> (Mat<f64>, Vec<f64>) {
        let (mut distances, mut spreads) = (product(&self.block, coefficients), Vec::new());
        for j in 0..distances.ncols() {
            let spread = 0.5 * dot(coefficients.col_as_slice(j), distances.col_as_slice(j));
            map(distances.col_as_slice_mut(j), move |sum| sum - spread);
            spreads.push(spread);
        }
        (distances.transpose().to_owned(), spreads)
    }

    /// The mean `|d⁻ − d⁺|`.
    pub fn margin(&self, coefficients: &Mat<f64>) -> f64 {
        let (distances, _) = self.distances(coefficients);
        let margin = |(i, &class): (usize, &usize)| {
            let distances = distances.col_as_slice(i);
            let [own, other] = nearest_pair(distances, self.labels, class);
            (distances[other] - distances[own]).abs()
        };
        self.classes.iter().enumerate().map(margin).sum::<f64>() / self.classes.len() as f64
    }

    /// The mean cost, and each object's cost's derivatives by its `distances`.
    pub fn mean_cost(&self, cost: Cost, distances: &Mat<f64>) -> (f64, Mat<f64>) {
        let mut slopes = Mat::zeros(distances.nrows(), distances.ncols());
        let mut total = 0.0;
        vectorised(
            #[inline(always)]
            || {
                for (i, &class) in self.classes.iter().enumerate() {
                    let (distances, slopes) =
                        (distances.col_as_slice(i), slopes.col_as_slice_mut(i));
                    total += cost.of(distances, self.labels, class, slopes);
                }
            },
        );
        (total / self.classes.len() as f64, slopes)
    }

    /// The mean cost, and its gradient by the `logits`.
    pub fn with_gradient(&self, cost: Cost, logits: &Mat<f64>) -> (f64, Mat<f64>) {
        let coefficients = softmax(logits);
        let (value, slopes) = self.mean_cost(cost, &self.distances(&coefficients).0);

        // ∂d(i, a)/∂a = D (eᵢ − a), so with slopes s the gradient by `a` is D (s − a Σ s).
        let mut factors = slopes.transpose().to_owned();
        for j in 0..factors.ncols() {
            let (factors, own) = (factors.col_as_slice_mut(j), coefficients.col_as_slice(j));
            let (total, share) = (sum(factors), (own.len() as f64).recip());
            factors
                .iter_mut()
                .zip(own)
                .for_each(|(factor, a)| *factor = (*factor - a * total) * share);
        }
        // Through the softmax, a gradient g becomes a ⊙ (g − aᵀg).
        let mut gradient = product(&self.block, &factors);
        for j in 0..gradient.ncols() {
            let (gradient, own) = (gradient.col_as_slice_mut(j), coefficients.col_as_slice(j));
            let mean = dot(own, gradient);
            gradient.iter_mut().zip(own).for_each(|(slope, a)| *slope = a * (*slope - mean));
        }
        (value, gradient)
    }
}

/// Of each column.
pub fn softmax(logits: &Mat<f64>) -> Mat<f64> {
    let mut shares = logits.clone();
    for j in 0..shares.ncols() {
        let column = shares.col_as_slice_mut(j);
        let top = largest(column);
        map(
            column,
            #[inline(always)]
            move |logit| exp(logit - top),
        );
        let total = sum(column);
        map(column, move |term| term / total);
    }
    shares
}

/// In the single precision of `block`, because this product is most of a fit's time.
pub(super) fn product(block: &Mat<f32>, factors: &Mat<f64>) -> Mat<f64> {
    /// Smaller shares of a column's largest factor are lost anyway, and slow when subnormal.
    const NEGLIGIBLE: f64 = 1e-15;
    let (mut single, mut scales) = (Mat::zeros(factors.nrows(), factors.ncols()), Vec::new());
    for j in 0..factors.ncols() {
        let (factors, single) = (factors.col_as_slice(j), single.col_as_slice_mut(j));
        vectorised(
            #[inline(always)]
            || {
                let sizes: Vec<f64> = factors.iter().map(|factor| factor.abs()).collect();
                let scale = largest(&sizes).max(f64::MIN_POSITIVE);
                for (entry, factor) in single.iter_mut().zip(factors) {
                    let share = factor / scale;
                    *entry = if share.abs() < NEGLIGIBLE { 0.0 } else { share as f32 };
                }
                scales.push(scale);
            },
        );
    }
    let mut shares = Mat::zeros(block.nrows(), factors.ncols());
    matmul(&mut shares, Accum::Replace, block, single, 1.0, Par::Seq);
    let mut sums = Mat::zeros(block.nrows(), factors.ncols());
    for (j, scale) in scales.into_iter().enumerate() {
        add_scaled(sums.col_as_slice_mut(j), scale, shares.col_as_slice(j));
    }
    sums
}
