//! Feature vectors, and the changes of features that measures and preprocessing make.

use faer::{Mat, MatRef};
use itertools::{Itertools, izip};
use rand::{RngExt, SeedableRng, distr::Open01, rngs::ChaCha8Rng};
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal};

use crate::{
    lanes::{dot, exp, ln, map, scale},
    proximity::eigen::Eigen,
};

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

    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        self.values.chunks(self.features)
    }

    /// These of them, in this order.
    pub fn select(&self, objects: &[usize]) -> Self {
        Self::new(
            self.features,
            objects.iter().map(|&object| self.row(object)).collect_vec().concat(),
        )
    }

    /// With so many more features, of standard normal noise. An object's noise follows from its own
    /// values, so it is the same wherever the object stands in a file.
    pub fn with_noise(&self, count: usize) -> Self {
        let row = |row: &[f64]| {
            let mut random = ChaCha8Rng::from_seed(blake3::hash(bytemuck::cast_slice(row)).into());
            row.iter().copied().chain((0..count).map(|_| normal(&mut random))).collect_vec()
        };
        Self::new(self.features + count, self.rows().flat_map(row).collect())
    }

    /// For each group of `N` objects, then each feature, the group's values. The last object pads.
    pub fn side_by_side<const N: usize>(&self) -> Vec<Vec<[f64; N]>> {
        let group = |first: usize| {
            let rows: [_; N] =
                std::array::from_fn(|lane| self.row((first + lane).min(self.objects() - 1)));
            (0..self.features).map(|f| rows.map(|row| row[f])).collect()
        };
        (0..self.objects()).step_by(N).map(group).collect()
    }

    /// With a column for each feature.
    pub fn by_feature(&self) -> Mat<f64> {
        self.view().transpose().to_owned()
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
        self.changed(|row| {
            izip!(row, &means, &units)
                .for_each(|(value, mean, unit)| *value = (*value - mean) / unit)
        })
    }

    /// About each feature's median in a sample, which unlike a mean is subtracted from whole numbers
    /// without rounding.
    pub(super) fn centred(&self) -> Self {
        let median = |feature: usize| {
            let sample = self.rows().step_by(self.objects().div_ceil(31));
            let mut values = sample.map(|row| row[feature]).collect_vec();
            let middle = values.len() / 2;
            *values.select_nth_unstable_by(middle, f64::total_cmp).1
        };
        self.less(&(0..self.features).map(median).collect_vec())
    }

    pub(super) fn of_unit_length(&self) -> Self {
        self.changed(|row| {
            scale_to_one(row);
            scale(row, dot(row, row).sqrt().recip());
        })
    }

    /// Each with length 1 in the norm of order `gamma + 1`, and the same to the power of `gamma`. No
    /// value is negative.
    pub(super) fn with_powers(&self, gamma: f64) -> [Self; 2] {
        let mut bases = self.changed(scale_to_one);
        let mut powers = bases.clone();
        map(
            &mut powers.values,
            #[inline(always)]
            move |value| {
                let power = exp(gamma * ln(value));
                if value < f64::MIN_POSITIVE { 0.0 } else { power }
            },
        );
        for (base, power) in izip!(bases.rows_mut(), powers.rows_mut()) {
            let sum = dot(base, power);
            let length = sum.powf((gamma + 1.0).recip());
            scale(base, length.recip());
            scale(power, length / sum);
        }
        [bases, powers]
    }

    /// So that squared Euclidean distances are Sobolev's. That form is tridiagonal, so its Cholesky
    /// factor only mixes each feature with the next.
    pub(super) fn with_slopes(&self, alpha: f64) -> Self {
        let mut taken = 0.0;
        let weights = (0..self.features).map(|f| {
            let neighbours = usize::from(f > 0) + usize::from(f + 1 < self.features);
            let own = (1.0 - alpha + alpha * neighbours as f64 - taken).max(0.0).sqrt();
            taken = (alpha / own).powi(2);
            [own, alpha / own]
        });
        let weights = weights.collect_vec();
        self.changed(|row| {
            for (f, [own, next]) in weights.iter().enumerate() {
                row[f] = own * row[f] - row.get(f + 1).map_or(0.0, |value| next * value);
            }
        })
    }

    pub(super) fn covariance(&self, basis: &[usize]) -> Result<Mat<f64>, String> {
        if basis.len() < 2 {
            return Err("a covariance takes two training objects or more".into());
        }
        // About the first object, a constant feature has no variance even by rounding.
        let moved = self.select(basis).less(self.row(basis[0]));
        let centred = moved.less(&moved.means(&Vec::from_iter(0..basis.len())));
        Ok(centred.view() * centred.view().transpose() / (basis.len() - 1) as f64)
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

    fn less(&self, origin: &[f64]) -> Self {
        self.changed(|row| izip!(row, origin).for_each(|(value, origin)| *value -= origin))
    }

    fn changed(&self, change: impl Fn(&mut [f64])) -> Self {
        let mut changed = self.clone();
        changed.rows_mut().for_each(change);
        changed
    }

    fn rows_mut(&mut self) -> impl Iterator<Item = &mut [f64]> {
        self.values.chunks_mut(self.features)
    }

    pub fn means(&self, basis: &[usize]) -> Vec<f64> {
        let mut sums = vec![0.0; self.features];
        for &object in basis {
            sums.iter_mut().zip(self.row(object)).for_each(|(sum, value)| *sum += value);
        }
        sums.into_iter().map(|sum| sum / basis.len() as f64).collect()
    }
}

/// A draw from the standard normal distribution.
pub fn normal(random: &mut ChaCha8Rng) -> f64 {
    Normal::standard().inverse_cdf(random.sample(Open01))
}

/// So that the largest is about 1, and no power overflows.
fn scale_to_one(values: &mut [f64]) {
    // The bits of floats that are not negative sort as their values do, and vectorise.
    let largest = values.iter().map(|value| value.abs().to_bits()).fold(0, u64::max);
    scale(values, f64::from_bits(largest).max(f64::MIN_POSITIVE).recip());
}
