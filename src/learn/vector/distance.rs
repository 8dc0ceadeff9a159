//! `‖Ω(x − w)‖²`, where `Ω` is the identity, a diagonal or a matrix.
//!
//! A model's parameters are one list: the prototypes, and then each `Ω` row after row. Each `ΩᵀΩ` has
//! the identity's trace, so distances keep their size whatever the weighting.

use std::ops::Range;

use itertools::izip;
use serde::{Deserialize, Serialize};

use crate::lanes::{dot, scale};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Weighting {
    None,
    Diagonal,
    /// With this many rows, or one for each feature if those are fewer.
    Matrix(usize),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Distance {
    pub weighting: Weighting,
    pub is_local: bool,
    pub features: usize,
    pub prototypes: usize,
}

/// The intermediate values of one object's distances, which its gradient reuses.
pub struct Workspace {
    /// By prototype, as is the next.
    pub distances: Vec<f64>,
    /// `Ω(x − w)`.
    images: Vec<f64>,
    /// Of one prototype: `x − w`, and `ΩᵀΩ` times that.
    offset: Vec<f64>,
    direction: Vec<f64>,
}

impl Distance {
    pub fn new(weighting: Weighting, is_local: bool, features: usize, prototypes: usize) -> Self {
        let weighting = if let Weighting::Matrix(rows) = weighting {
            Weighting::Matrix(rows.min(features))
        } else {
            weighting
        };
        Self { weighting, is_local, features, prototypes }
    }

    pub fn workspace(self) -> Workspace {
        let [offset, direction] = [(); 2].map(|()| vec![0.0; self.features]);
        Workspace {
            distances: vec![0.0; self.prototypes],
            images: vec![0.0; self.prototypes * self.rank()],
            offset,
            direction,
        }
    }

    /// The identity. A matrix with fewer rows looks along the `prototypes`, with some `noise`.
    pub fn first_weights(self, prototypes: &[f64], mut noise: impl FnMut() -> f64) -> Vec<f64> {
        let count = self.features;
        let mut weights: Vec<f64> = match self.weighting {
            Weighting::Matrix(rows) if rows == count => {
                (0..count * count).map(|k| f64::from(k % (count + 1) == 0)).collect()
            }
            Weighting::Matrix(rows) => prototypes
                .iter()
                .cycle()
                .take(rows * count)
                .map(|value| value + 0.3 * noise() / (count as f64).sqrt())
                .collect(),
            _ => vec![1.0; self.size()],
        };
        self.normalise_one(&mut weights);
        weights.repeat(self.all_weights().len())
    }

    /// Where each `Ω` is among the parameters.
    pub fn all_weights(self) -> impl ExactSizeIterator<Item = Range<usize>> {
        let count = if self.is_local { self.prototypes } else { 1 };
        (0..count * usize::from(self.weighting != Weighting::None)).map(move |j| self.weights(j))
    }

    pub fn normalise(self, parameters: &mut [f64]) {
        for place in self.all_weights() {
            self.normalise_one(&mut parameters[place]);
        }
    }

    /// 1 without any weights.
    pub fn largest_weight(self, parameters: &[f64]) -> f64 {
        parameters[self.prototypes * self.features..]
            .iter()
            .fold(1.0, |most, weight| most.max(weight.abs()))
    }

    /// Shortens each prototype whose squared length is above `reach`.
    pub fn confine(self, parameters: &mut [f64], reach: f64) {
        for prototype in parameters.chunks_exact_mut(self.features).take(self.prototypes) {
            let square = dot(prototype, prototype);
            if square > reach {
                scale(prototype, (reach / square).sqrt());
            }
        }
    }

    /// Returns the factor.
    pub fn normalise_one(self, weights: &mut [f64]) -> f64 {
        let factor = (self.features as f64 / dot(weights, weights)).sqrt();
        scale(weights, factor);
        factor
    }

    /// Sets the `workspace`'s distances to those of this `point`.
    #[inline(always)]
    pub fn measure(self, parameters: &[f64], point: &[f64], workspace: &mut Workspace) {
        let Workspace { distances, images, offset, .. } = workspace;
        for (j, (distance, image)) in
            izip!(distances, images.chunks_exact_mut(self.rank())).enumerate()
        {
            let (prototype, weights) =
                (&parameters[self.prototype(j)], &parameters[self.weights(j)]);
            match self.weighting {
                Weighting::None => subtract(image, point, prototype),
                Weighting::Diagonal => {
                    subtract(image, point, prototype);
                    multiply(image, weights);
                }
                Weighting::Matrix(_) => {
                    subtract(offset, point, prototype);
                    for (entry, row) in izip!(&mut *image, weights.chunks_exact(self.features)) {
                        *entry = dot(row, offset);
                    }
                }
            }
            *distance = dot(image, image);
        }
    }

    /// After [`measure`](Self::measure), computes what [`add_gradient`](Self::add_gradient)
    /// needs for prototype `j`.
    #[inline(always)]
    pub fn differentiate(
        self,
        parameters: &[f64],
        point: &[f64],
        j: usize,
        workspace: &mut Workspace,
    ) {
        let Workspace { images, offset, direction, .. } = workspace;
        let (image, weights) =
            (&images[j * self.rank()..][..self.rank()], &parameters[self.weights(j)]);
        subtract(offset, point, &parameters[self.prototype(j)]);
        if let Weighting::Matrix(_) = self.weighting {
            direction.fill(0.0);
            for (&entry, row) in izip!(image, weights.chunks_exact(self.features)) {
                add(direction, entry, row);
            }
        } else {
            direction.copy_from_slice(image);
            multiply(direction, weights);
        }
    }

    /// Adds the gradient of its distance to `target`, times one factor for the prototype and another
    /// for the weights.
    #[inline(always)]
    pub fn add_gradient(
        self,
        target: &mut [f64],
        j: usize,
        workspace: &Workspace,
        [of_prototype, of_weights]: [f64; 2],
    ) {
        add(&mut target[self.prototype(j)], -2.0 * of_prototype, &workspace.direction);
        let (image, weights) =
            (&workspace.images[j * self.rank()..][..self.rank()], &mut target[self.weights(j)]);
        if let Weighting::Matrix(_) = self.weighting {
            for (entry, row) in izip!(image, weights.chunks_exact_mut(self.features)) {
                add(row, 2.0 * of_weights * entry, &workspace.offset);
            }
        } else {
            for (weight, entry, offset) in izip!(weights, image, &workspace.offset) {
                *weight += 2.0 * of_weights * entry * offset;
            }
        }
    }

    #[inline(always)]
    pub fn prototype(self, j: usize) -> Range<usize> {
        j * self.features..(j + 1) * self.features
    }

    #[inline(always)]
    fn weights(self, j: usize) -> Range<usize> {
        let start = self.prototypes * self.features + usize::from(self.is_local) * j * self.size();
        start..start + self.size()
    }

    #[inline(always)]
    fn rank(self) -> usize {
        if let Weighting::Matrix(rows) = self.weighting { rows } else { self.features }
    }

    /// The parameters of one `Ω`.
    #[inline(always)]
    fn size(self) -> usize {
        match self.weighting {
            Weighting::None => 0,
            Weighting::Diagonal => self.features,
            Weighting::Matrix(rows) => rows * self.features,
        }
    }
}

#[inline(always)]
fn subtract(differences: &mut [f64], a: &[f64], b: &[f64]) {
    for (difference, a, b) in izip!(differences, a, b) {
        *difference = a - b;
    }
}

/// No `factors` change nothing.
#[inline(always)]
fn multiply(values: &mut [f64], factors: &[f64]) {
    for (value, factor) in izip!(values, factors) {
        *value *= factor;
    }
}

#[inline(always)]
fn add(sums: &mut [f64], factor: f64, values: &[f64]) {
    for (sum, value) in izip!(sums, values) {
        *sum += factor * value;
    }
}
