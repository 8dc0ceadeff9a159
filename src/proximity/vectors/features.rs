//! Feature vectors, and the changes of features that measures and preprocessing make.

use std::sync::Arc;

use faer::{Accum, Mat, MatMut, MatRef, Par, linalg::matmul::matmul};
use itertools::{Itertools, izip};
use rand::{RngExt, distr::Open01, rngs::ChaCha8Rng};
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal};

use crate::{
    lanes::{dot, exp, ln, map, scale},
    proximity::{Collection, eigen::Eigen, objects::halves},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Vectors {
    features: usize,
    /// Object after object.
    #[serde(with = "packed")]
    values: Vec<f64>,
}

#[typetag::serde]
impl Collection for Vectors {
    fn count(&self) -> usize {
        self.objects()
    }

    fn features(&self) -> usize {
        self.features
    }

    fn halves(&self, object: usize) -> [&[u8]; 2] {
        halves(self.row(object))
    }

    fn subset(&self, objects: &[usize]) -> Arc<dyn Collection> {
        Arc::new(self.select(objects))
    }

    fn followed_by(&self, more: &dyn Collection) -> Arc<dyn Collection> {
        Arc::new(Self::new(
            self.features,
            [self.values(), more.of_type::<Self>().values()].concat(),
        ))
    }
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
    pub fn view(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.values, self.features, self.objects())
    }

    /// Each feature's mean and variance among the objects `basis`. A constant one has the variance 0,
    /// whatever the rounding.
    pub fn moments(&self, basis: &[usize]) -> [Vec<f64>; 2] {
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
        izip!(&mut variances, varies).for_each(|(variance, varies)| *variance *= f64::from(varies));
        [means, variances]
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

    /// The axes along which Euclidean distances are those of Mahalanobis. Directions without variance
    /// don't count.
    pub(super) fn whitening(covariance: Mat<f64>) -> Result<Self, String> {
        let count = covariance.nrows();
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
        let entry = |(axis, f): (usize, usize)| {
            inverse_root(values[axis], least) * vectors[(f, axis)] * scales[f]
        };
        Ok(Self::new(count, (0..count).cartesian_product(0..count).map(entry).collect()))
    }

    /// The inner products with these `axes`.
    pub(super) fn along(&self, axes: &Self) -> Self {
        let mut values = vec![0.0; axes.objects() * self.objects()];
        let products =
            MatMut::from_column_major_slice_mut(&mut values, axes.objects(), self.objects());
        matmul(products, Accum::Replace, axes.view().transpose(), self.view(), 1.0, Par::Seq);
        Self::new(axes.objects(), values)
    }

    fn less(&self, origin: &[f64]) -> Self {
        self.changed(|row| izip!(row, origin).for_each(|(value, origin)| *value -= origin))
    }

    /// A copy with `change` applied to each vector.
    pub fn changed(&self, change: impl Fn(&mut [f64])) -> Self {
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

/// Numbers as a list in JSON, and in a binary format as little-endian bytes, which are read at once.
mod packed {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(values: &[f64], to: S) -> Result<S::Ok, S::Error> {
        match to.is_human_readable() {
            true => to.collect_seq(values),
            false => to.serialize_bytes(
                Vec::from_iter(values.iter().map(|value| value.to_le_bytes())).as_flattened(),
            ),
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<f64>, D::Error> {
        if from.is_human_readable() {
            return Vec::deserialize(from);
        }
        Ok(<&[u8]>::deserialize(from)?
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(f64::from_le_bytes)
            .collect())
    }
}
