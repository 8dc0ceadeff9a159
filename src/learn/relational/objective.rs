//! The mean cost of the training objects, and its gradient.
//!
//! A prototype's coefficients `a` are the softmax of free logits, so every step keeps them convex.

use faer::{Accum, Mat, Par, linalg::matmul::matmul};

use crate::learn::{
    cost::{Cost, nearest_pair},
    lanes::{exp, largest, map, sum},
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
        let sums = product(&self.block, coefficients);
        let spread = |j| 0.5 * inner(coefficients.col_as_slice(j), sums.col_as_slice(j));
        let spreads: Vec<f64> = (0..sums.ncols()).map(spread).collect();
        (Mat::from_fn(sums.ncols(), sums.nrows(), |j, i| sums[(i, j)] - spreads[j]), spreads)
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
        let costs = self.classes.iter().enumerate().map(|(i, &class)| {
            cost.of(distances.col_as_slice(i), self.labels, class, slopes.col_as_slice_mut(i))
        });
        (costs.sum::<f64>() / self.classes.len() as f64, slopes)
    }

    /// The mean cost, and its gradient by the `logits`.
    pub fn with_gradient(&self, cost: Cost, logits: &Mat<f64>) -> (f64, Mat<f64>) {
        let coefficients = softmax(logits);
        let (value, slopes) = self.mean_cost(cost, &self.distances(&coefficients).0);

        // ∂d(i, a)/∂a = D (eᵢ − a), so with slopes s the gradient by `a` is D (s − a Σ s).
        let mut pulls = slopes.transpose().to_owned();
        for j in 0..pulls.ncols() {
            let (pulls, own) = (pulls.col_as_slice_mut(j), coefficients.col_as_slice(j));
            let (total, count) = (sum(pulls), own.len() as f64);
            pulls.iter_mut().zip(own).for_each(|(pull, a)| *pull = (*pull - a * total) / count);
        }
        // Through the softmax, a gradient g becomes a ⊙ (g − aᵀg).
        let mut gradient = product(&self.block, &pulls);
        for j in 0..gradient.ncols() {
            let (gradient, own) = (gradient.col_as_slice_mut(j), coefficients.col_as_slice(j));
            let mean = inner(own, gradient);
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
        map(column, |logit| exp(logit - top));
        let total = sum(column);
        map(column, |term| term / total);
    }
    shares
}

/// In the single precision of `block`, because this product is most of a fit's time.
pub(super) fn product(block: &Mat<f32>, factors: &Mat<f64>) -> Mat<f64> {
    /// Smaller shares of a column's largest factor are lost anyway, and slow when subnormal.
    const NEGLIGIBLE: f64 = 1e-15;
    let mut single = Mat::zeros(factors.nrows(), factors.ncols());
    let mut scales = Vec::new();
    for j in 0..factors.ncols() {
        let column = factors.col_as_slice(j);
        let scale = column.iter().fold(f64::MIN_POSITIVE, |top, factor| factor.abs().max(top));
        for (entry, factor) in single.col_as_slice_mut(j).iter_mut().zip(column) {
            let share = factor / scale;
            *entry = if share.abs() < NEGLIGIBLE { 0.0 } else { share as f32 };
        }
        scales.push(scale);
    }
    let mut sums = Mat::zeros(block.nrows(), factors.ncols());
    matmul(&mut sums, Accum::Replace, block, single, 1.0, Par::Seq);
    Mat::from_fn(sums.nrows(), sums.ncols(), |i, j| scales[j] * f64::from(sums[(i, j)]))
}

fn inner(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
