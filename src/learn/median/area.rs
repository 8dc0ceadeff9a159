//! Prices swaps for the AUROC, from the order of the objects' odds of being positive.

use itertools::izip;

use super::{
    Form,
    ordered_pairs::OrderedPairs,
    prototypes::Prototypes,
    pulls::{Pulls, join},
    search::Pricer,
    soft_counts::POSITIVE,
};
use crate::{lanes::vectorised, learn::cost::kappa};

pub struct AreaPricer<'a> {
    pulls: Pulls<'a>,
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
    pub fn new(pulls: Pulls<'a>) -> Self {
        let mut pricer =
            Self { pulls, pairs: OrderedPairs::default(), leads: Vec::new(), count: 0.0, bar: 0.0 };
        pricer.focus(POSITIVE);
        pricer
    }

    /// Sets `leads` to those with a prototype of this `pull` in this `place`.
    fn try_in(&mut self, place: usize, pull: &[f64]) {
        /// Adding this rounds to 2⁻³⁰, so that odds which differ only by rounding are tied.
        const ROUNDER: f64 = (3u64 << 21) as f64;
        let Self { pulls: Pulls { form, side, without, opposite, .. }, leads, .. } = self;
        pull.clone_into(leads);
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

    fn count_with(&mut self, place: usize, pull: &[f64]) -> f64 {
        self.try_in(place, pull);
        self.pairs.count(&self.leads, self.pulls.positives(), self.bar)
    }
}

impl Pricer for AreaPricer<'_> {
    fn prototypes(&self) -> &Prototypes<'_> {
        &self.pulls.prototypes
    }

    fn focus(&mut self, class: usize) {
        self.pulls.focus(class);
        self.try_in(0, &self.pulls.of(self.pulls.first()));
        self.pairs = OrderedPairs::new(&self.leads);
        self.count = self.pairs.count(&self.leads, self.pulls.positives(), -1.0);
        self.bar = self.bar.max(self.count);
    }

    fn price(&mut self, candidate: usize, gains: &mut [f64]) {
        let pull = self.pulls.of(candidate);
        for (place, gain) in gains.iter_mut().enumerate() {
            *gain = self.count_with(place, &pull) - self.bar;
        }
    }

    /// Counts are exact.
    fn tolerance(&self) -> f64 {
        0.0
    }

    fn swap(&mut self, place: usize, candidate: usize) {
        self.bar = self.count_with(place, &self.pulls.of(candidate));
        self.pulls.prototypes.replace(self.pulls.side, place, candidate);
        self.focus(self.pulls.side);
    }

    fn objective(&self) -> f64 {
        let positives = self.pulls.positives();
        self.count / (positives * (self.leads.len() - positives)) as f64
    }
}
