//! Relational and kernel GLVQ and RSLVQ, whose prototypes are convex combinations of training
//! objects.
//!
//! A kernel `K` gives the same distances as the dissimilarities `K(i,i) − 2K(i,j) + K(j,j)` do, so
//! the two families differ only in their input.

mod adam;
mod learner;
mod objective;

use faer::Mat;
use itertools::Itertools;

pub use learner::Method;
pub use objective::{Objective, softmax};
use rand::{SeedableRng, rngs::ChaCha8Rng, seq::IndexedRandom};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{
    Model, Prediction, Summary, Trace, Training,
    cost::{Cost, sigma_for_margin},
    decision::Rule,
    members_by_class,
};
use crate::{
    lanes::ln,
    proximity::{Matrix, pick},
};

/// The share of a prototype that starts on other classes' objects. None could grow from 0.
const FOREIGN_SHARE: f64 = 0.1;

/// The dissimilarities of `rows` to `columns`. An indefinite kernel's may be negative.
fn block(matrix: &Matrix, rows: &[usize], columns: &[usize]) -> Mat<f32> {
    let mut block = Mat::zeros(rows.len(), columns.len());
    for (place, &j) in columns.iter().enumerate() {
        let column = matrix.column(j);
        block
            .col_as_slice_mut(place)
            .iter_mut()
            .zip(rows)
            .for_each(|(entry, &i)| *entry = column[i]);
    }
    block
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    Glvq {
        sigma: f64,
    },
    /// Without `sigma`, it follows from the margins at the start.
    Rslvq {
        sigma: Option<f64>,
    },
}

/// A relational or kernel classifier, ready to be fitted.
#[derive(Clone, Copy, Debug)]
pub struct Relational {
    pub family: Family,
    pub prototypes_per_class: usize,
    pub epochs: usize,
    /// After training, each prototype keeps only this many of its largest coefficients.
    pub coefficients: Option<usize>,
}

impl Relational {
    pub fn fit(&self, training: &Training, seed: u64) -> Result<RelationalModel, String> {
        training.members()?;
        let (start, labels) = self.start(training.labels, seed);
        let block = block(training.matrix, training.objects, training.objects);
        let objective = Objective { block, classes: training.labels, labels: &labels };
        let cost = match self.family {
            Family::Glvq { sigma } => Cost::Glvq { sigma },
            Family::Rslvq { sigma } => Cost::Rslvq {
                sigma: sigma
                    .unwrap_or_else(|| sigma_for_margin(objective.margin(&softmax(&start)))),
            },
        };
        let mut trace = Trace::default();
        let with_gradient = |logits: &Mat<f64>| objective.with_gradient(cost, logits);
        let watch = |epoch, cost: f64| trace.pass(epoch, || -cost);
        let logits = adam::minimise(start, self.epochs, with_gradient, watch);
        let mut coefficients = softmax(&logits);
        if let Some(count) = self.coefficients {
            (0..labels.len()).for_each(|j| keep_largest(coefficients.col_as_slice_mut(j), count));
        }
        let (distances, spreads) = objective.distances(&coefficients);
        let value = -objective.mean_cost(cost, &distances).0;
        if !value.is_finite() {
            return Err("the objective is not finite, so `sigma` is too small for this data".into());
        }
        trace.end(self.epochs, value);
        Ok(RelationalModel {
            cost,
            objects: training.objects.into(),
            coefficients,
            spreads,
            labels,
            trace,
        })
    }

    /// The logits of the first prototypes, and their labels. A class's only prototype starts near its
    /// mean; several start halfway from there to distinct members.
    fn start(&self, classes: &[usize], seed: u64) -> (Mat<f64>, Vec<usize>) {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let members = members_by_class(0.., classes);
        let anchors = members.iter().flat_map(|class| {
            let anchors = class.sample(&mut random, self.prototypes_per_class);
            anchors.map(|&anchor| (anchor, class.len() as f64)).collect_vec()
        });
        let anchors = anchors.collect_vec();
        let pull = if self.prototypes_per_class == 1 { 0.0 } else { 0.5 };
        let logit = |i: usize, j: usize| {
            let (anchor, size) = anchors[j];
            ln(if classes[i] == classes[anchor] {
                (1.0 - FOREIGN_SHARE) * ((1.0 - pull) / size + pull * f64::from(i == anchor))
            } else {
                FOREIGN_SHARE / (classes.len() as f64 - size)
            })
        };
        let labels = anchors.iter().map(|&(anchor, _)| classes[anchor]).collect();
        (Mat::from_fn(classes.len(), anchors.len(), logit), labels)
    }
}

/// Of equal coefficients, the earlier is kept. Those that are left sum to 1 again.
fn keep_largest(coefficients: &mut [f64], count: usize) {
    let mut order = (0..coefficients.len()).collect_vec();
    order.sort_by(|&a, &b| coefficients[b].total_cmp(&coefficients[a]));
    order.iter().skip(count).for_each(|&place| coefficients[place] = 0.0);
    let sum: f64 = coefficients.iter().sum();
    coefficients.iter_mut().for_each(|coefficient| *coefficient /= sum);
}

#[derive(Serialize, Deserialize)]
pub struct RelationalModel {
    cost: Cost,
    objects: Vec<usize>,
    /// A row for each training object, and a column for each prototype.
    #[serde(with = "by_columns")]
    pub coefficients: Mat<f64>,
    /// `½ aᵀ D a` of each prototype.
    spreads: Vec<f64>,
    /// The class of each prototype.
    pub labels: Vec<usize>,
    #[serde(skip)]
    trace: Trace,
}

impl RelationalModel {
    /// The places of the training objects that are part of some prototype.
    fn used(&self) -> Vec<usize> {
        self.coefficients.row_iter().positions(|row| row.iter().any(|&share| share > 0.0)).collect()
    }
}

impl Model for RelationalModel {
    fn predict(&self, matrix: &Matrix, objects: &[usize]) -> Vec<Prediction> {
        let rule = match self.cost {
            Cost::Glvq { .. } => Rule::Nearest,
            Cost::Rslvq { sigma } => Rule::Soft { sigma },
        };
        let used = self.used();
        let coefficients =
            Mat::from_fn(used.len(), self.labels.len(), |i, j| self.coefficients[(used[i], j)]);
        let sums =
            objective::product(&block(matrix, objects, &pick(&self.objects, &used)), &coefficients);
        let decide = |i| {
            let distances =
                self.spreads.iter().enumerate().map(|(j, spread)| sums[(i, j)] - spread);
            rule.decide(distances, &self.labels)
        };
        (0..objects.len()).map(decide).collect()
    }

    fn columns(&self) -> Option<Vec<usize>> {
        Some(pick(&self.objects, &self.used()))
    }

    fn summary(&self) -> Summary {
        let (Cost::Glvq { sigma } | Cost::Rslvq { sigma }) = self.cost;
        Summary { size: self.labels.len(), ..Summary::after(&self.trace) }.with_sigma(Some(sigma))
    }

    fn save(&self) -> Option<Json> {
        serde_json::to_value(self).ok()
    }
}

/// A saved model's form must not change with the library's own.
mod by_columns {
    use faer::Mat;
    use itertools::Itertools;
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(matrix: &Mat<f64>, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((0..matrix.ncols()).map(|column| matrix.col_as_slice(column)))
    }

    pub fn deserialize<'d, D: Deserializer<'d>>(deserializer: D) -> Result<Mat<f64>, D::Error> {
        let columns = Vec::<Vec<f64>>::deserialize(deserializer)?;
        let rows = columns
            .iter()
            .map(Vec::len)
            .all_equal_value()
            .map_err(|_| Error::custom("no matrix"))?;
        Ok(Mat::from_fn(rows, columns.len(), |row, column| columns[column][row]))
    }
}
