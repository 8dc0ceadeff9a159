//! Gradient ascent on a mixture's weights, while the prototypes stay.

use itertools::{Itertools, izip};

use super::{
    Form, Goal, Objective,
    prototypes::Prototypes,
    soft_counts::{NEGATIVE, POSITIVE, SoftCounts},
};
use crate::{
    lanes::{exp, scale},
    learn::cost::{Cost, kappa_with_slopes, nearest_pair},
    proximity::{Matrix, mixture::Mixture},
};

const FIRST_STEP: f64 = 0.1;
const LEAST_STEP: f64 = 1e-3;
const MAX_TRIALS: usize = 100;

/// The objective as a function of the mixture.
pub struct MixtureObjective {
    objective: Objective,
    /// By component: for each object, its dissimilarity to each prototype.
    components: Vec<Vec<f32>>,
    /// Of the objects, and of the prototypes.
    classes: Vec<usize>,
    labels: Vec<usize>,
}

impl MixtureObjective {
    pub fn new(objective: Objective, components: &[&Matrix], prototypes: &Prototypes) -> Self {
        let (members, objects) = (prototypes.members, prototypes.objects());
        let pairs = members.iter().flatten().cartesian_product(objects);
        let classes = |count: &dyn Fn(usize) -> usize| {
            (0..members.len()).flat_map(|class| vec![class; count(class)]).collect()
        };
        Self {
            objective,
            components: components
                .iter()
                .map(|d| pairs.clone().map(|(&i, &j)| d.get(i, j)).collect())
                .collect(),
            classes: classes(&|class| members[class].len()),
            labels: classes(&|class| prototypes.of_class(class).len()),
        }
    }

    /// A mixture with a higher objective, if steps along the gradient find one.
    pub fn ascend(&self, start: &Mixture) -> Option<Mixture> {
        let (mut best, mut step, mut reached) = (None, FIRST_STEP, self.at(start));
        for _ in 0..MAX_TRIALS {
            let (value, Some(direction)) = &reached else { break };
            let mixture = best.as_ref().unwrap_or(start).moved(direction, step);
            match self.at(&mixture) {
                higher if higher.0 > *value => {
                    (best, step, reached) = (Some(mixture), (1.5 * step).min(1.0), higher)
                }
                _ if step < LEAST_STEP => break,
                _ => step /= 3.0,
            }
        }
        best
    }

    /// What rises with the objective, and the direction in which it does so fastest.
    fn at(&self, mixture: &Mixture) -> (f64, Option<Vec<f64>>) {
        let components = self.components.iter().map(Vec::as_slice).collect_vec();
        let [mut distances, mut slopes] = [(); 2].map(|()| vec![0.0; components[0].len()]);
        mixture.mix(&components, &mut distances, &mut slopes);
        let count = self.labels.len();
        let rows = izip!(distances.chunks(count), slopes.chunks_mut(count), &self.classes);
        let terms = rows
            .map(|(distances, slopes, &class)| self.term(distances, class, slopes))
            .collect_vec();
        let mut value = terms.iter().sum();
        if let Objective::Metric { goal: Goal::Rate(rate), .. } = self.objective {
            let sides = terms.split_at(self.classes.partition_point(|&class| class == POSITIVE));
            let sides = [sides.0, sides.1];
            let mut counts = SoftCounts::new(rate, &sides);
            counts.correct = sides.map(|side| side.iter().sum());
            let factors = counts.slopes();
            let (positive, negative) = slopes.split_at_mut(sides[POSITIVE].len() * count);
            scale(positive, factors[POSITIVE]);
            scale(negative, factors[NEGATIVE]);
            value = counts.value();
        }
        (value, mixture.ascent(&components, &slopes))
    }

    /// An object's term in the objective's sum, with its derivative by each distance in `slopes`.
    fn term(&self, distances: &[f64], class: usize, slopes: &mut [f64]) -> f64 {
        let mut cost = |cost: Cost| cost.of(distances, &self.labels, class, slopes);
        let (term, slope) = match self.objective {
            Objective::Glvq2 { sigma }
            | Objective::Metric { form: Form::Glvq, sigma: Some(sigma), .. } => {
                (1.0 - cost(Cost::Glvq { sigma }), -1.0)
            }
            Objective::Rslvq { sigma: Some(sigma) } => (-cost(Cost::Rslvq { sigma }), -1.0),
            Objective::Metric { sigma: Some(sigma), .. } => {
                let share = exp(-cost(Cost::Rslvq { sigma }));
                (share, -share)
            }
            Objective::Glvq1 { alpha } => {
                let [own, other] = nearest_pair(distances, &self.labels, class);
                let kappa;
                slopes.fill(0.0);
                (kappa, [slopes[own], slopes[other]]) =
                    kappa_with_slopes(distances[own], distances[other]);
                ((alpha - kappa).ln(), (kappa - alpha).recip())
            }
            _ => unreachable!("σ is settled, and the other objectives have no gradient"),
        };
        scale(slopes, slope);
        term
    }
}
