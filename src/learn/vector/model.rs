//! A fitted LVQ on vectors.

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{Cost, Distance, Objective, Weighting};
use crate::{
    lanes::{dot, vectorised},
    learn::{
        Model, Prediction, Summary, Trace, Training,
        decision::Rule,
        frame::Frame,
        insight::{Insight, MAX_MATRIX_FEATURES, Mark, Part, plane},
    },
    proximity::{Matrix, eigen::Eigen},
};

#[derive(Serialize, Deserialize)]
pub struct VectorModel {
    /// It and the parameters are within the frame.
    pub(super) cost: Cost,
    pub(super) frame: Frame,
    pub(super) distance: Distance,
    pub(super) parameters: Vec<f64>,
    pub(super) labels: Vec<usize>,

    #[serde(skip)]
    pub(super) trace: Trace,
}

impl VectorModel {
    fn prototypes(&self) -> impl Iterator<Item = Vec<f64>> {
        (0..self.labels.len())
            .map(|j| self.frame.restored(&self.parameters[self.distance.prototype(j)]))
    }

    /// All `Ω` below each other, scaled to give the mean `ΩᵀΩ` the trace 1. A diagonal is one row.
    fn roots(&self) -> Mat<f64> {
        let (features, weights) = (
            self.distance.features,
            &self.parameters[self.labels.len() * self.distance.features..],
        );
        MatRef::from_row_major_slice(weights, weights.len() / features, features)
            / dot(weights, weights).sqrt()
    }

    /// Onto the two axes of `ΩᵀΩ` that count most.
    fn projection(&self) -> Option<Mat<f64>> {
        let (Weighting::Matrix(_), false, 3..) =
            (self.distance.weighting, self.distance.is_local, self.distance.features)
        else {
            return None;
        };
        let roots = self.roots();
        let (Eigen { vectors, .. }, rows) =
            (Eigen::of(&roots * roots.transpose()).ok()?, roots.nrows());
        Some(
            Mat::from_fn(
                2,
                rows,
                |axis, row| if axis < rows { vectors[(row, rows - 1 - axis)] } else { 0.0 },
            ) * roots,
        )
    }

    fn plane(&self, features: &Matrix) -> Vec<Mark> {
        let own_axes = (self.distance.features == 2).then(|| Mat::identity(2, 2));
        let Some(axes) = self.projection().or(own_axes) else { return Vec::new() };
        let prototypes = self
            .prototypes()
            .zip(&self.labels)
            .map(|(point, &class)| (Part::Prototype(class), point));
        let classes = |grid: &Matrix, all: &[usize]| {
            self.predict(grid, all).iter().map(|prediction| prediction.class).collect()
        };
        plane(features, &axes, prototypes, classes)
    }
}

impl Model for VectorModel {
    fn predict(&self, features: &Matrix, objects: &[usize]) -> Vec<Prediction> {
        let (rule, mut workspace) = (
            self.cost.width().map_or(Rule::Nearest, |sigma| Rule::Soft { sigma }),
            self.distance.workspace(),
        );
        let decide = |point| {
            vectorised(
                #[inline(always)]
                || self.distance.measure(&self.parameters, point, &mut workspace),
            );
            rule.decide(workspace.distances.iter().copied(), &self.labels)
        };
        self.frame.points(features, objects).rows().map(decide).collect()
    }

    fn summary(&self) -> Summary {
        let sigma = self.cost.width().map(|sigma| sigma * self.frame.unit);
        Summary { size: self.labels.len(), ..Summary::after(&self.trace) }.with_sigma(sigma)
    }

    fn save(&self) -> Option<Json> {
        serde_json::to_value(self).ok()
    }

    fn insight(&self, training: &Training, with_plane: bool) -> Insight {
        let Self { cost, distance, ref frame, ref labels, .. } = *self;
        let (points, roots) = (&frame.points(training.matrix, training.objects), self.roots());
        let is_matrix = matches!(distance.weighting, Weighting::Matrix(_));
        let matrix = (is_matrix && distance.features <= MAX_MATRIX_FEATURES)
            .then(|| roots.transpose() * &roots);
        let pairs = Objective { points, classes: training.labels, labels, cost, distance }
            .pairs(&self.parameters);
        let factor = frame.unit.powi(2) / distance.features as f64;
        let vectors = points.rows().map(|point| frame.restored(point)).chain(self.prototypes());
        let radius = vectors.map(|vector| dot(&vector, &vector)).fold(0.0, f64::max).sqrt();
        Insight {
            relevances: roots
                .col_iter()
                .filter(|_| roots.nrows() > 0)
                .map(|column| column.squared_norm_l2())
                .collect(),
            matrix: matrix
                .iter()
                .flat_map(|matrix| matrix.col_iter().flat_map(|column| column.iter().copied()))
                .collect(),
            distances: pairs
                .into_iter()
                .map(|pair| pair.map(|distance| (factor * distance) as f32))
                .collect(),
            radius: (!is_matrix && !distance.is_local && cost.width().is_none()).then_some(radius),
            plane: if with_plane { self.plane(training.matrix) } else { Vec::new() },
        }
    }
}
