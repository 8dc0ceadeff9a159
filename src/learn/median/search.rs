//! The swap engine: takes improving swaps until none is left (Figure 5.1 of the thesis).

use std::f64::consts::E;

use rand::{Rng, seq::SliceRandom};

use super::prototypes::Prototypes;

/// Gains below this share of the terms' summed size count as rounding. Without such a limit two
/// identical objects could replace each other for ever.
pub(super) const RESOLUTION: f64 = 1e-12;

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

    /// Ends when every class has been priced in full since the last swap.
    pub(super) fn climb(
        self,
        pricer: &mut dyn Pricer,
        members: &[Vec<usize>],
        random: &mut impl Rng,
    ) -> Vec<Swap> {
        let mut swaps = Vec::new();
        let mut settled_classes = 0;
        for (class, members) in members.iter().enumerate().cycle() {
            let swaps_before = swaps.len();
            let mut visit = Visit::new(pricer, class, members, &mut swaps);
            match self {
                Self::First => visit.take_first(),
                Self::Best => visit.take_best(members.len(), |_| ()),
                Self::Secretary => {
                    let watched = (members.len() - visit.places) as f64 / E;
                    visit.take_best(watched as usize, |candidates| candidates.shuffle(random));
                }
            }
            settled_classes = if swaps.len() == swaps_before { settled_classes + 1 } else { 0 };
            if settled_classes == pricer.prototypes().members.len() {
                break;
            }
        }
        swaps
    }
}

/// One pass over a class. Candidates are numbered by their place in `members`.
struct Visit<'a> {
    pricer: &'a mut dyn Pricer,
    class: usize,
    members: &'a [usize],
    swaps: &'a mut Vec<Swap>,
    /// The number of the class's prototypes.
    places: usize,
    /// A row per candidate, which holds until the next swap.
    gains: Vec<f64>,
    /// How many swaps there had been when each row was priced.
    priced_at: Vec<Option<usize>>,
}

impl<'a> Visit<'a> {
    fn new(
        pricer: &'a mut dyn Pricer,
        class: usize,
        members: &'a [usize],
        swaps: &'a mut Vec<Swap>,
    ) -> Self {
        pricer.focus(class);
        let places = pricer.prototypes().of_class(class).len();
        let (gains, priced_at) = (vec![0.0; members.len() * places], vec![None; members.len()]);
        Self { pricer, class, members, swaps, places, gains, priced_at }
    }

    fn take_first(&mut self) {
        for candidate in 0..self.members.len() {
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

    /// For each prototype, takes the first candidate after the `watched` ones that beats them all,
    /// or else the best of those.
    fn take_best(&mut self, watched: usize, mut arrange: impl FnMut(&mut [usize])) {
        for place in 0..self.places {
            let mut candidates: Vec<_> =
                (0..self.members.len()).filter(|&candidate| self.is_free(candidate)).collect();
            arrange(&mut candidates);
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
        let gains = &mut self.gains[candidate * self.places..][..self.places];
        let now = self.swaps.len();
        if self.priced_at[candidate].replace(now) != Some(now) {
            self.pricer.price(self.members[candidate], gains);
        }
        gains
    }

    fn swap(&mut self, place: usize, candidate: usize) {
        let removed = self.pricer.prototypes().of_class(self.class)[place];
        let added = self.members[candidate];
        self.pricer.swap(place, added);
        self.swaps.push(Swap { removed, added });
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
