//! LVQ on feature vectors. A model is a `cost` of each object's distances to the prototypes, a
//! `distance` that may have parameters of its own, and a `solver`.
//!
//! Training sees the vectors centred and with a mean squared length of 1, so no default depends on
//! their scale.

mod cost;
mod distance;
mod learner;
mod model;
mod objective;
mod solver;

use itertools::izip;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng, seq::IndexedRandom};

pub use self::{
    cost::Cost,
    distance::{Distance, Weighting},
    learner::Method,
    model::VectorModel,
    objective::Objective,
    solver::Solver,
};
use super::{
    Training, cost::sigma_for_margin, frame::Frame, members_by_class, unsupervised::Quantizer,
};
use crate::proximity::vectors::Vectors;

/// A classifier, ready to be fitted.
#[derive(Clone, Copy, Debug)]
pub struct Lvq {
    /// A Gaussian's σ is in the data's units; at 0 it follows from the margins at the start.
    pub cost: Cost,
    pub weighting: Weighting,
    /// Whether each prototype has its own weights.
    pub is_local: bool,
    pub solver: Solver,
    /// What finds each class's first prototypes, if they don't start around its mean.
    pub start: Option<Quantizer>,
    pub prototypes_per_class: usize,
    pub epochs: usize,
}

impl Lvq {
    pub fn fit(&self, training: &Training, seed: u64) -> Result<VectorModel, String> {
        training.members()?;
        let frame = Frame::of(training);
        let (points, mut random) =
            (frame.points(training.matrix, training.objects), ChaCha8Rng::seed_from_u64(seed));
        let (mut parameters, labels) = self.prototypes(&points, training.labels, &mut random)?;
        let distance =
            Distance::new(self.weighting, self.is_local, points.features(), labels.len());
        parameters.extend(distance.first_weights(&parameters, || random.random_range(-1.0..1.0)));

        let mut objective = Objective {
            points: &points,
            classes: training.labels,
            labels: &labels,
            cost: self.cost,
            distance,
        };
        let margin = || sigma_for_margin(objective.mean_margin(&parameters));
        objective.cost =
            self.cost.with_width(|sigma| if sigma > 0.0 { sigma / frame.unit } else { margin() });
        let mut trace = self.solver.minimise(&objective, &mut parameters, self.epochs, &mut random);
        let value = -objective.with_gradient(&parameters).0;
        if !value.is_finite() || parameters.iter().any(|parameter| !parameter.is_finite()) {
            return Err("training has diverged, so `rate` is too large or `sigma` too small".into());
        }
        trace.end(trace.0.last().map_or(0, |&(epoch, _)| epoch), value);
        distance.normalise(&mut parameters);
        Ok(VectorModel { cost: objective.cost, frame, distance, parameters, labels, trace })
    }

    /// The first ones, and their labels. A class's only prototype starts at its mean; several start
    /// halfway from there to distinct members.
    fn prototypes(
        &self,
        points: &Vectors,
        classes: &[usize],
        random: &mut ChaCha8Rng,
    ) -> Result<(Vec<f64>, Vec<usize>), String> {
        let (mut prototypes, mut labels) = (Vec::new(), Vec::new());
        let pull = if self.prototypes_per_class == 1 { 0.0 } else { 0.5 };
        for members in members_by_class(0.., classes) {
            let (mean, count) =
                (points.means(&members), self.prototypes_per_class.min(members.len()));
            labels.extend(vec![classes[members[0]]; count]);
            if let Some(quantizer) = self.start {
                prototypes
                    .extend(quantizer.centres(&points.select(&members), count, random)?.values());
                continue;
            }
            for &anchor in members.sample(random, count) {
                prototypes.extend(
                    izip!(&mean, points.row(anchor)).map(|(mean, own)| mean + pull * (own - mean)),
                );
            }
        }
        Ok((prototypes, labels))
    }
}
