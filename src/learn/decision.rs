//! How an object's distances to labelled prototypes give its class and its scores.

use itertools::Itertools;

use super::{
    Prediction, class_count,
    cost::{SIGMOID_WIDTH, beta, kappa, nearest_pair, sigmoid},
};
use crate::lanes::exp;

#[derive(Clone, Copy, Debug)]
pub enum Rule {
    /// The class of the nearest prototype.
    Nearest,
    /// The class with the largest summed `softmax(−d/2σ²)`.
    Soft { sigma: f64 },
}

impl Rule {
    /// Equally near prototypes share the vote. What is still tied goes to the earlier prototype.
    pub fn decide(self, distances: impl Iterator<Item = f64>, labels: &[usize]) -> Prediction {
        // Adding 0 turns −0 into 0, which would else sort before it.
        let distances: Vec<f64> = distances.map(|distance| distance + 0.0).collect();
        let mut scores = vec![0.0; class_count(labels)];
        let class = match self {
            Self::Nearest => by_nearest(&distances, labels, &mut scores),
            Self::Soft { sigma } => by_sums(&distances, labels, beta(sigma), &mut scores),
        };
        Prediction::new(class, scores)
    }
}

/// A class's score is `sig(−κ)`, taking it for the object's own.
fn by_nearest(distances: &[f64], labels: &[usize], scores: &mut [f64]) -> usize {
    let first = distances.iter().position_min_by(|a, b| a.total_cmp(b)).expect("a prototype");
    let voters =
        || distances.iter().positions(|&d| d == distances[first]).map(|place| labels[place]);
    voters().for_each(|label| scores[label] += 1.0);
    let class = first_best(voters(), scores);
    let [_, second] = nearest_pair(distances, labels, class);
    let mut nearest = vec![None::<f64>; scores.len()];
    for (&distance, &label) in distances.iter().zip(labels) {
        nearest[label] = Some(nearest[label].map_or(distance, |other| other.min(distance)));
    }
    for (label, own) in nearest.into_iter().enumerate() {
        let rival = distances[if label == class { second } else { first }];
        scores[label] = own.map_or(0.0, |own| sigmoid(-kappa(own, rival) * SIGMOID_WIDTH.recip()));
    }
    class
}

fn by_sums(distances: &[f64], labels: &[usize], beta: f64, scores: &mut [f64]) -> usize {
    // Summed from the nearest on, equal distances give equal sums, whatever the classes' names.
    let mut prototypes = distances.iter().zip(labels).collect_vec();
    prototypes.sort_by(|a, b| a.0.total_cmp(b.0));
    let mut total = 0.0;
    for &(distance, &label) in &prototypes {
        let term = exp(beta * (prototypes[0].0 - distance));
        scores[label] += term;
        total += term;
    }
    let class = first_best(prototypes.iter().map(|&(_, &label)| label), scores);
    scores.iter_mut().for_each(|score| *score /= total);
    class
}

/// The first of `classes` that has the highest of their `scores`.
pub fn first_best(classes: impl Iterator<Item = usize>, scores: &[f64]) -> usize {
    let better =
        |best: usize, class: usize| if scores[class] > scores[best] { class } else { best };
    classes.reduce(better).expect("there is a class")
}
