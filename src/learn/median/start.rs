//! The prototypes from which the search starts.

use std::{cmp::Reverse, collections::BinaryHeap};

use rand::{Rng, seq::IndexedRandom};

use crate::learn::{
    Training,
    unsupervised::{Schedule, median},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// Within each class, add the object that most lowers the summed dissimilarity of the class's
    /// objects to their nearest prototype.
    Medoids,
    Random,
    /// Median neural gas within each class.
    NeuralGas,
}

impl Start {
    pub const NAMED: [(&str, Self); 3] =
        [("medoids", Self::Medoids), ("random", Self::Random), ("neural-gas", Self::NeuralGas)];

    pub(super) fn choose(
        self,
        training: &Training,
        members: &[Vec<usize>],
        per_class: usize,
        random: &mut impl Rng,
    ) -> Vec<Vec<usize>> {
        let choose = |class: &Vec<usize>| match self {
            Self::Medoids => greedy_medoids(training, class, per_class.min(class.len())),
            Self::NeuralGas => {
                median::train(training, class, per_class.min(class.len()), Schedule::USUAL, random)
                    .0
            }
            Self::Random => class.sample(random, per_class).copied().collect(),
        };
        members.iter().map(choose).collect()
    }
}

/// A candidate's saving only shrinks as medoids are added. So an old saving is an upper limit, and
/// only the candidate on top of the heap needs a new one (Minoux's lazy greedy method).
fn greedy_medoids(training: &Training, class: &[usize], count: usize) -> Vec<usize> {
    // Medoids are places in `class` here, so that the earlier place wins a tie.
    let distances = |medoid: usize| {
        let column = training.column(class[medoid]);
        class.iter().map(move |&object| f64::from(column[object]))
    };
    // The bits of floats that are not negative sort as their values do.
    let rank = |sum: f64| sum.abs().to_bits();

    let first = (0..class.len()).min_by_key(|&medoid| rank(distances(medoid).sum()));
    let mut medoids = vec![first.expect("a class has a member")];
    let mut nearest: Vec<f64> = distances(medoids[0]).collect();
    let others = (0..class.len()).filter(|&place| place != medoids[0]);
    let mut limits: BinaryHeap<_> = others.map(|place| (u64::MAX, Reverse(place))).collect();
    while medoids.len() < count {
        let (_, Reverse(candidate)) = limits.pop().expect("the class has enough members");
        let current = (rank(saving(distances(candidate), &nearest)), Reverse(candidate));
        if limits.peek().is_some_and(|&rival| rival > current) {
            limits.push(current);
        } else {
            nearest.iter_mut().zip(distances(candidate)).for_each(|(old, new)| *old = old.min(new));
            medoids.push(candidate);
        }
    }
    medoids.into_iter().map(|place| class[place]).collect()
}

/// Inlined, this keeps its sum in memory and takes three times as long.
#[inline(never)]
fn saving(new: impl Iterator<Item = f64>, old: &[f64]) -> f64 {
    new.zip(old).map(|(new, old)| (old - new).max(0.0)).sum()
}
