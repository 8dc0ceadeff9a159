//! Feature vectors, and the changes of features that measures and preprocessing make.

use faer::{Mat, MatRef};
use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use crate::proximity::eigen::Eigen;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Vectors {
    features: usize,
    /// Object after object.
    values: Vec<f64>,
}

impl Vectors {
    pub fn new(features: usize, values: Vec<f64>) -> Self {
        assert!(features > 0 && values.len().is_multiple_of(features), "whole vectors");
        Self { features, values }
    }

    pub fn features(&self) -> usize {
        self.features
    }

    pub fn objects(&self) -> usize {
        self.values.len() / self.features
    }

    pub fn values(&self) -> &[f64] {
        &self.values
    }

    pub fn row(&self, object: usize) -> &[f64] {
        &self.values[object * self.features..][..self.features]
    }

    pub fn rows(&self) -> impl Iterator<Item = &[f64]> {
        self.values.chunks(self.features)
    }

    /// With a column for each object.
    pub(super) fn view(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.values, self.features, self.objects())
    }

    /// With mean 0 and deviation 1 on the objects `basis`. A feature that is constant there is only
    /// moved.
    pub fn standardized(&self, basis: &[usize]) -> Self {
        let (means, mut variances) = (self.means(basis), vec![0.0; self.features]);
        let mut varies = vec![false; self.features];
        for row in basis.iter().map(|&object| self.row(object)) {
            for (variance, varies, value, mean, first) in
                izip!(&mut variances, &mut varies, row, &means, self.row(basis[0]))
            {
                *variance += (value - mean).powi(2) / basis.len() as f64;
                *varies |= value != first;
            }
        }
        let units = izip!(variances, varies)
            .map(|(v, varies)| if varies { v.sqrt() } else { 1.0 })
            .collect_vec();
        self.by_row(|row| {
            izip!(row, &means, &units).map(|(value, mean, unit)| (value - mean) / unit).collect()
        })
    }

    /// About each feature's median, which unlike the mean is subtracted from whole numbers without
    /// rounding.
    pub(super) fn centred(&self) -> Self {
        let median = |feature: usize| {
            let mut values = self.rows().map(|row| row[feature]).collect_vec();
            *values.select_nth_unstable_by(self.objects() / 2, f64::total_cmp).1
        };
        let medians = (0..self.features).map(median).collect_vec();
        self.by_row(|row| izip!(row, &medians).map(|(value, median)| value - median).collect())
    }

    /// Each with length 1 in the norm of this `order`.
    pub(super) fn normalised(&self, order: f64) -> Self {
        self.by_row(|row| {
            let largest = row.iter().fold(0.0, |most, value| value.abs().max(most));
            let raised = |value: f64| if order == 2.0 { value * value } else { value.powf(order) };
            let sum: f64 = row.iter().map(|value| raised(value.abs() / largest)).sum();
            let length = largest * sum.powf(order.recip());
            row.iter().map(|value| value / length).collect()
        })
    }

    /// The features and their forward differences, weighted for the Sobolev distance.
    pub(super) fn with_slopes(&self, alpha: f64) -> Self {
        self.by_row(|row| {
            let slopes = row.array_windows().map(|[a, b]| alpha.sqrt() * (b - a));
            row.iter().map(|value| (1.0 - alpha).sqrt() * value).chain(slopes).collect()
        })
    }

    pub(super) fn covariance(&self, basis: &[usize]) -> Result<Mat<f64>, String> {
        if basis.len() < 2 {
            return Err("a covariance takes two training objects or more".into());
        }
        // About the first object, a constant feature has no variance even by rounding.
        let origin = self.row(basis[0]);
        let moved =
            self.by_row(|row| izip!(row, origin).map(|(value, first)| value - first).collect());
        let means = moved.means(basis);
        let centred =
            Mat::from_fn(self.features, basis.len(), |f, k| moved.row(basis[k])[f] - means[f]);
        Ok(&centred * centred.transpose() / (basis.len() - 1) as f64)
    }

    /// So that Euclidean distances are those of Mahalanobis. Directions without variance don't count.
    pub(super) fn whitened(&self, covariance: Mat<f64>) -> Result<Self, String> {
        let count = self.features;
        let inverse_root = |variance: f64, least: f64| {
            if variance > least { variance.sqrt().recip() } else { 0.0 }
        };
        // As correlations, features of very different scales lose no precision.
        let scales = (0..count).map(|f| inverse_root(covariance[(f, f)], 0.0)).collect_vec();
        let Eigen { values, vectors } = Eigen::of(Mat::from_fn(count, count, |i, j| {
            scales[i] * covariance[(i, j)] * scales[j]
        }))?;
        let least = 1e-12 * count as f64;
        if values[0] < -least.sqrt() || (0..count).any(|f| covariance[(f, f)] < 0.0) {
            return Err("the covariance has a negative eigenvalue".into());
        }
        let change = Mat::from_fn(count, count, |axis, f| {
            inverse_root(values[axis], least) * vectors[(f, axis)] * scales[f]
        });
        let whitened = change * self.centred().view();
        Ok(Self::new(
            count,
            whitened.col_iter().flat_map(|column| column.iter().copied()).collect(),
        ))
    }

    pub(super) fn mapped(&self, function: impl Fn(f64) -> f64) -> Self {
        Self::new(self.features, self.values.iter().copied().map(function).collect())
    }

    fn by_row(&self, change: impl Fn(&[f64]) -> Vec<f64>) -> Self {
        let values = self.rows().map(change).concat();
        Self::new(values.len() / self.objects(), values)
    }

    fn means(&self, basis: &[usize]) -> Vec<f64> {
        let mut sums = vec![0.0; self.features];
        for &object in basis {
            sums.iter_mut().zip(self.row(object)).for_each(|(sum, value)| *sum += value);
        }
        sums.into_iter().map(|sum| sum / basis.len() as f64).collect()
    }
}
