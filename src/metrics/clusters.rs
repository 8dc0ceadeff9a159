//! Clusters, and how well they agree with classes.

use std::hash::Hash;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// Where an unsupervised model puts one object.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cluster {
    pub number: usize,
    /// The squared distance to the nearest centre, or the dissimilarity to the nearest prototype.
    pub error: f64,
    pub log_likelihood: Option<f64>,
}

/// Hubert and Arabie's. It takes objects that share a class, and objects that don't.
pub fn adjusted_rand_index(classes: &[usize], clusters: &[usize]) -> Option<f64> {
    fn pairs(groups: impl Iterator<Item: Hash + Eq>) -> f64 {
        groups.counts().into_values().map(|size| size * (size - 1) / 2).sum::<usize>() as f64
    }
    let (both, [a, b]) =
        (pairs(classes.iter().zip(clusters)), [classes, clusters].map(|all| pairs(all.iter())));
    let all = pairs(classes.iter().map(|_| ()));
    let by_chance = a * b / all;
    (0.0 < a && a < all).then(|| (both - by_chance) / (a.midpoint(b) - by_chance))
}
