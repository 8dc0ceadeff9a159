//! Prices swaps for the AUROC, from the order of the objects' odds of being positive.

use itertools::izip;

use super::{
    Form,
    affinities::{Affinities, join},
    ordered_pairs::OrderedPairs,
    prototypes::Prototypes,
    search::Pricer,
    soft_counts::POSITIVE,
};
use crate::{lanes::vectorised, learn::cost::kappa};

pub struct AreaPricer<'a> {
    affinities: Affinities<'a>,
    pairs: OrderedPairs,
    /// What rises with each object's odds.
    leads: Vec<f64>,
    /// The ordered pairs now.
    count: f64,
    /// The most that there have been, or that a swap has promised. The next has to beat it, so
    /// rounding can't make the search circle.
    bar: f64,
}

impl<'a> AreaPricer<'a> {
    pub fn new(affinities: Affinities<'a>) -> Self {
        let mut pricer = Self {
            affinities,
            pairs: OrderedPairs::default(),
            leads: Vec::new(),
            count: 0.0,
            bar: 0.0,
        };
        pricer.focus(POSITIVE);
        pricer
    }

    /// Sets `leads` to those with a prototype of this `affinity` in this `place`.
    fn try_in(&mut self, place: usize, affinity: &[f64]) {
        /// Adding this rounds to 2⁻³⁰, so that odds which differ only by rounding are tied.
        const ROUNDER: f64 = (3u64 << 21) as f64;
        let Self { affinities: Affinities { form, side, without, opposite, .. }, leads, .. } = self;
        affinity.clone_into(leads);
        if without.len() > 1 {
            join(*form, leads, &without[place]);
        }
        let (sign, is_glvq) = (if *side == POSITIVE { 1.0 } else { -1.0 }, *form == Form::Glvq);
        vectorised(
            #[inline(always)]
            move || {
                for (own, &other) in izip!(leads, &*opposite) {
                    let lead = if is_glvq { kappa(*own, other) } else { *own - other };
                    *own = sign * lead + ROUNDER - ROUNDER;
                }
            },
        );
    }

    fn count_with(&mut self, place: usize, affinity: &[f64]) -> f64 {
        self.try_in(place, affinity);
        self.pairs.count(&self.leads, self.affinities.positives(), self.bar)
    }
}

impl Pricer for AreaPricer<'_> {
    fn prototypes(&self) -> &Prototypes<'_> {
        &self.affinities.prototypes
    }

    fn focus(&mut self, class: usize) {
        self.affinities.focus(class);
        self.try_in(0, &self.affinities.of(self.affinities.first()));
        self.pairs = OrderedPairs::new(&self.leads);
        self.count = self.pairs.count(&self.leads, self.affinities.positives(), -1.0);
        self.bar = self.bar.max(self.count);
    }

    fn price(&mut self, candidate: usize, gains: &mut [f64]) {
        let affinity = self.affinities.of(candidate);
        for (place, gain) in gains.iter_mut().enumerate() {
            *gain = self.count_with(place, &affinity) - self.bar;
        }
    }

    /// Counts are exact.
    fn tolerance(&self) -> f64 {
        0.0
    }

    fn swap(&mut self, place: usize, candidate: usize) {
        self.bar = self.count_with(place, &self.affinities.of(candidate));
        self.affinities.prototypes.replace(self.affinities.side, place, candidate);
        self.focus(self.affinities.side);
    }

    fn objective(&self) -> f64 {
        let positives = self.affinities.positives();
        self.count / (positives * (self.leads.len() - positives)) as f64
    }
}
