//! Prices swaps for a rate in the RSLVQ form.
//!
//! An object's odds for the side in focus are a sum with a term for each of its prototypes. So a swap
//! takes one addition and one division for each object.

use itertools::izip;

use super::{
    Optimizer,
    affinities::Affinities,
    prototypes::Prototypes,
    search::{Pricer, RESOLUTION},
    soft_counts::{NEGATIVE, POSITIVE, SoftCounts},
};
use crate::{
    lanes::{dot, exp, ln, map, sum, vectorised},
    metrics::Rate,
};

/// Terms are kept within `e^±SPAN`, so that their sums and logarithms stay finite.
const SPAN: f64 = 600.0;

pub struct SoftRatePricer<'a> {
    affinities: Affinities<'a>,
    optimizer: Optimizer,
    counts: SoftCounts,
    /// By place: the odds without that prototype.
    rests: Vec<Vec<f64>>,
    /// By side: each object's score for its own side under the swap at hand.
    correct: [Vec<f64>; 2],
    /// For gEM: those of the counted side now, and their `Σ c ln c`.
    weights: Vec<f64>,
    bound: f64,
}

impl<'a> SoftRatePricer<'a> {
    pub fn new(affinities: Affinities<'a>, optimizer: Optimizer, rate: Rate) -> Self {
        let sides = affinities.prototypes.members;
        let correct = [POSITIVE, NEGATIVE].map(|side| vec![0.0; sides[side].len()]);
        let counts = SoftCounts::new(rate, sides);
        let mut pricer = Self {
            affinities,
            optimizer,
            counts,
            rests: Vec::new(),
            correct,
            weights: Vec::new(),
            bound: 0.0,
        };
        pricer.focus(POSITIVE);
        pricer
    }

    fn odds(&self, mut affinity: Vec<f64>) -> Vec<f64> {
        izip!(&mut affinity, &self.affinities.opposite).for_each(|(own, other)| *own -= other);
        map(
            &mut affinity,
            #[inline(always)]
            |lead| exp(lead.clamp(-SPAN, SPAN)),
        );
        affinity
    }

    /// Sets `correct` for a prototype with these `odds` in this `place`, and returns its sums.
    fn try_in(&mut self, place: usize, odds: &[f64]) -> [f64; 2] {
        [POSITIVE, NEGATIVE].map(|side| {
            let first = side * self.affinities.positives();
            let (correct, is_own) = (&mut self.correct[side], side == self.affinities.side);
            vectorised(
                #[inline(always)]
                || {
                    for (correct, new, rest) in
                        izip!(&mut *correct, &odds[first..], &self.rests[place][first..])
                    {
                        *correct = (if is_own { new + rest } else { 1.0 }) / (1.0 + new + rest);
                    }
                    sum(correct)
                },
            )
        })
    }

    /// `Σ c ln c'` for the swap at hand, whose scores this uses up.
    fn bound(&mut self) -> f64 {
        if self.optimizer == Optimizer::Direct {
            return 0.0;
        }
        let counted = &mut self.correct[self.counts.counted_side()];
        map(counted, ln);
        dot(&self.weights, counted)
    }
}

impl Pricer for SoftRatePricer<'_> {
    fn prototypes(&self) -> &Prototypes<'_> {
        &self.affinities.prototypes
    }

    fn focus(&mut self, class: usize) {
        self.affinities.focus(class);
        self.rests =
            self.affinities.without.iter().map(|affinity| self.odds(affinity.clone())).collect();
        self.counts.correct =
            self.try_in(0, &self.odds(self.affinities.of(self.affinities.first())));
        self.weights.clone_from(&self.correct[self.counts.counted_side()]);
        self.bound = self.bound();
    }

    fn price(&mut self, candidate: usize, gains: &mut [f64]) {
        let odds = self.odds(self.affinities.of(candidate));
        for (place, gain) in gains.iter_mut().enumerate() {
            let correct = self.try_in(place, &odds);
            let changes =
                [POSITIVE, NEGATIVE].map(|side| correct[side] - self.counts.correct[side]);
            let of_bound = self.bound() - self.bound * (1.0 - RESOLUTION);
            *gain = self.counts.gain(self.optimizer, changes, of_bound);
        }
    }

    fn tolerance(&self) -> f64 {
        RESOLUTION
    }

    fn swap(&mut self, place: usize, candidate: usize) {
        self.affinities.prototypes.replace(self.affinities.side, place, candidate);
        self.focus(self.affinities.side);
    }

    fn objective(&self) -> f64 {
        self.counts.value()
    }
}
