//! The swap engine: takes improving swaps until none is left (Figure 5.1 of the thesis).

use std::f64::consts::E;

use rand::{Rng, seq::SliceRandom};

use super::prototypes::Prototypes;
use crate::{lanes::largest, learn::Trace};

/// Gains below this share of the terms' summed size count as rounding. Without such a limit two
/// identical objects could replace each other for ever.
pub(super) const RESOLUTION: f64 = 1e-12;

/// Most swaps after the first round come from candidates that nearly gained before. Between full
/// rounds, `first` settles this part of each class.
const SHORTLIST_ONE_IN: usize = 8;

/// Knows what the optimizer climbs, and what each swap within one class would add to it.
pub(super) trait Pricer {
    fn prototypes(&self) -> &Prototypes<'_>;

    /// Turns to `class`. Classes are visited in turn: 0, 1, 2 and so on, then 0 again.
    fn focus(&mut self, class: usize);

    /// The gain of putting `candidate` in place of each prototype of the class in focus.
    fn price(&mut self, candidate: usize, gains: &mut [f64]);

    /// The smallest difference between gains that is not rounding.
    fn tolerance(&self) -> f64;

    /// Puts `candidate` in place of prototype number `place` of the class in focus.
    fn swap(&mut self, place: usize, candidate: usize);

    fn objective(&self) -> f64;

    /// The objective but for rounding, while a class is in focus, where that is cheaper.
    fn running_objective(&self) -> f64 {
        self.objective()
    }
}

/// One step of a fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Swap {
    pub removed: usize,
    pub added: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Search {
    /// Each object in turn replaces the prototype of its class where it gains most, if it gains.
    First,
    /// Each prototype in turn is replaced by its best candidate.
    Best,
    /// For each prototype in turn, watch 1/e of the candidates in random order, and take the next
    /// that beats them, or else the best of them.
    Secretary,
}

impl Search {
    pub const NAMED: [(&str, Self); 3] =
        [("first", Self::First), ("best", Self::Best), ("secretary", Self::Secretary)];

    /// Ends after a round over all candidates that finds no swap. It goes on from `swaps` and `trace`.
    pub(super) fn climb(
        self,
        pricer: &mut dyn Pricer,
        members: &[Vec<usize>],
        random: &mut impl Rng,
        (mut swaps, mut trace): (Vec<Swap>, Trace),
    ) -> (Vec<Swap>, Trace) {
        if trace.0.is_empty() {
            trace.pass(0, || pricer.objective());
        }
        let prices =
            |class: usize| Prices::new(&members[class], pricer.prototypes().of_class(class).len());
        let mut prices: Vec<_> = (0..members.len()).map(prices).collect();
        let mut round = |step: &mut dyn FnMut(&mut Visit)| {
            let swaps_before = swaps.len();
            for (class, (members, prices)) in members.iter().zip(&mut prices).enumerate() {
                pricer.focus(class);
                let (swaps, trace) = (&mut swaps, &mut trace);
                step(&mut Visit { pricer, class, members, prices, swaps, trace });
            }
            swaps.len() > swaps_before
        };
        match self {
            Self::First => {
                while round(&mut |visit| visit.take_first(0..visit.members.len())) {
                    while round(&mut |visit| visit.take_first(visit.prices.shortlist())) {}
                }
            }
            Self::Best => while round(&mut |visit| visit.take_best(1.0, |_| ())) {},
            Self::Secretary => {
                while round(&mut |visit| visit.take_best(1.0 / E, |all| all.shuffle(random))) {}
            }
        }
        (swaps, trace)
    }
}

/// The gains last seen within one class. Candidates are numbered by their place in the class.
struct Prices {
    /// The number of the class's prototypes.
    places: usize,
    /// A row per candidate, which is exact until the next swap.
    gains: Vec<f64>,
    /// How many swaps there had been when each row was priced.
    priced_at: Vec<Option<usize>>,
}

impl Prices {
    fn new(members: &[usize], places: usize) -> Self {
        let gains = vec![0.0; members.len() * places];
        Self { places, gains, priced_at: vec![None; members.len()] }
    }

    /// The candidates that came nearest to a gain, best first.
    fn shortlist(&self) -> Vec<usize> {
        let mut ranked: Vec<_> = self.gains.chunks(self.places).map(largest).enumerate().collect();
        ranked.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        // The prototypes themselves rank high, and are no candidates.
        ranked.truncate(self.places + ranked.len().div_ceil(SHORTLIST_ONE_IN));
        ranked.into_iter().map(|(candidate, _)| candidate).collect()
    }
}

/// One pass over a class.
struct Visit<'a> {
    pricer: &'a mut dyn Pricer,
    class: usize,
    members: &'a [usize],
    prices: &'a mut Prices,
    swaps: &'a mut Vec<Swap>,
    trace: &'a mut Trace,
}

impl Visit<'_> {
    fn take_first(&mut self, candidates: impl IntoIterator<Item = usize>) {
        for candidate in candidates {
            if self.is_free(candidate) {
                let mut leader = Leader::new(self.pricer.tolerance());
                for (place, &gain) in self.gains(candidate).iter().enumerate() {
                    leader.offer(place, gain);
                }
                if let Some(place) = leader.choice {
                    self.swap(place, candidate);
                }
            }
        }
    }

    /// For each prototype, takes the first candidate after the watched `share` that beats all of
    /// those, or else the best of those.
    fn take_best(&mut self, share: f64, mut arrange: impl FnMut(&mut [usize])) {
        for place in 0..self.prices.places {
            let mut candidates: Vec<_> =
                (0..self.members.len()).filter(|&candidate| self.is_free(candidate)).collect();
            arrange(&mut candidates);
            let watched = (share * candidates.len() as f64) as usize;
            let mut leader = Leader::new(self.pricer.tolerance());
            for (seen, candidate) in candidates.into_iter().enumerate() {
                if leader.offer(candidate, self.gains(candidate)[place]) && seen >= watched {
                    break;
                }
            }
            if let Some(candidate) = leader.choice {
                self.swap(place, candidate);
            }
        }
    }

    fn is_free(&self, candidate: usize) -> bool {
        !self.pricer.prototypes().of_class(self.class).contains(&self.members[candidate])
    }

    fn gains(&mut self, candidate: usize) -> &[f64] {
        let Prices { places, gains, priced_at } = self.prices;
        let gains = &mut gains[candidate * *places..][..*places];
        let now = self.swaps.len();
        if priced_at[candidate].replace(now) != Some(now) {
            self.pricer.price(self.members[candidate], gains);
        }
        gains
    }

    fn swap(&mut self, place: usize, candidate: usize) {
        let removed = self.pricer.prototypes().of_class(self.class)[place];
        let added = self.members[candidate];
        self.pricer.swap(place, added);
        self.swaps.push(Swap { removed, added });
        self.trace.pass(self.swaps.len(), || self.pricer.running_objective());
    }
}

/// The best improving offer so far. Among equal ones the first stays, whatever the rounding.
struct Leader {
    choice: Option<usize>,
    gain: f64,
    tolerance: f64,
}

impl Leader {
    fn new(tolerance: f64) -> Self {
        Self { choice: None, gain: 0.0, tolerance }
    }

    /// Whether the offer takes the lead.
    fn offer(&mut self, choice: usize, gain: f64) -> bool {
        let leads = gain > self.gain + self.tolerance;
        if leads {
            (self.choice, self.gain) = (Some(choice), gain);
        }
        leads
    }
}
