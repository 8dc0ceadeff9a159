//! Prices swaps for a rate in the GLVQ form. Its soft counts are mGLVQ2's sum over either side's
//! objects, so a pricer of that for each gives their changes.

use itertools::izip;

use super::{
    Optimizer,
    nearest::NearestPricer,
    prototypes::Prototypes,
    search::{Pricer, RESOLUTION},
    soft_counts::{NEGATIVE, POSITIVE, SoftCounts},
    terms::Glvq2,
};
use crate::{learn::Training, metrics::Rate};

pub struct NearestRatePricer<'a> {
    optimizer: Optimizer,
    counts: SoftCounts,
    /// Of each side's correct objects, and under gEM of the counted side's bound.
    parts: Vec<NearestPricer<'a, Glvq2>>,
    /// By part, then by place.
    changes: [Vec<f64>; 3],
}

impl<'a> NearestRatePricer<'a> {
    pub fn new(
        training: Training<'a>,
        prototypes: Prototypes<'a>,
        optimizer: Optimizer,
        (rate, sigma): (Rate, f64),
    ) -> Self {
        let sides = prototypes.members;
        let counts = SoftCounts::new(rate, sides);
        let part = |(side, optimizer): (usize, _)| {
            let counted = Training { objects: &sides[side], ..training };
            NearestPricer::new(counted, prototypes.clone(), optimizer, Glvq2::new(sigma))
        };
        let bound = (optimizer == Optimizer::Gem).then_some((counts.counted_side(), optimizer));
        let parts =
            [POSITIVE, NEGATIVE].map(|side| (side, Optimizer::Direct)).into_iter().chain(bound);
        let changes = std::array::from_fn(|_| vec![0.0; prototypes.objects().len()]);
        let mut pricer = Self { optimizer, counts, parts: parts.map(part).collect(), changes };
        pricer.count();
        pricer
    }

    fn count(&mut self) {
        self.counts.correct = [POSITIVE, NEGATIVE].map(|side| self.parts[side].total());
    }
}

impl Pricer for NearestRatePricer<'_> {
    fn prototypes(&self) -> &Prototypes<'_> {
        self.parts[0].prototypes()
    }

    fn focus(&mut self, class: usize) {
        self.parts.iter_mut().for_each(|part| part.focus(class));
    }

    fn price(&mut self, candidate: usize, gains: &mut [f64]) {
        for (part, changes) in izip!(&mut self.parts, &mut self.changes) {
            part.price(candidate, &mut changes[..gains.len()]);
        }
        let rounding = self.parts.get(2).map_or(0.0, Pricer::tolerance);
        let [positive, negative, bound] = &self.changes;
        for (gain, &positive, &negative, bound) in izip!(gains, positive, negative, bound) {
            *gain = self.counts.gain(self.optimizer, [positive, negative], bound - rounding);
        }
    }

    fn tolerance(&self) -> f64 {
        RESOLUTION
    }

    fn swap(&mut self, place: usize, candidate: usize) {
        self.parts.iter_mut().for_each(|part| part.swap(place, candidate));
        self.count();
    }

    fn objective(&self) -> f64 {
        self.counts.value()
    }
}
