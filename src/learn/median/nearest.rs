//! Prices swaps for objectives that see only an object's nearest prototypes.
//!
//! Each object remembers its two nearest prototypes on either side: its own class, and the others.
//! One pass over a candidate's column then prices it against every prototype of its class, as in
//! FasterPAM (Schubert and Rousseeuw, 2021), and only the few objects near it need arithmetic.

use std::hint::black_box;

use super::{
    Optimizer,
    batch::Batch,
    prototypes::Prototypes,
    search::{Pricer, RESOLUTION},
    terms::Terms,
};
use crate::{
    lanes::sum,
    learn::{Training, neighbour::Neighbour},
};

const OWN: usize = 0;
const OTHER: usize = 1;

/// Below every dissimilarity.
const OUT_OF_REACH: f32 = f32::NEG_INFINITY;

/// An object's two nearest prototypes on one side.
#[derive(Clone, Copy)]
pub struct Pair {
    pub first: Neighbour,
    second: Neighbour,
}

impl Pair {
    const EMPTY: Self = Self { first: Neighbour::NONE, second: Neighbour::NONE };

    #[inline(always)]
    fn with(self, new: Neighbour) -> Self {
        Self { first: self.first.min(new), second: self.second.min(self.first.max(new)) }
    }

    /// The pair of `object`, which is of `class`, on its own side and on the other.
    pub fn both(training: &Training, all: &Prototypes, object: usize, class: usize) -> [Self; 2] {
        [OWN, OTHER].map(|side| Self::find(training, all, object, class, side))
    }

    fn find(
        training: &Training,
        all: &Prototypes,
        object: usize,
        class: usize,
        side: usize,
    ) -> Self {
        let (slots, all) = (all.slots(class), all.objects());
        let parts = match side {
            OWN => [slots, 0..0],
            _ => [0..slots.start, slots.end..all.len()],
        };
        let neighbour = |slot: usize| Neighbour::new(training.column(all[slot])[object], slot);
        parts.into_iter().flatten().map(neighbour).fold(Self::EMPTY, Self::with)
    }
}

/// All that pricing reads of one object, in one cache line. A value is the object's share of what
/// the optimizer climbs.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Assignment {
    sides: [Pair; 2],
    weight: f64,
    value: f64,
    /// The value if the nearest prototype on that side were gone.
    fallback: [f64; 2],
}

pub struct NearestPricer<'a, T> {
    training: Training<'a>,
    prototypes: Prototypes<'a>,
    optimizer: Optimizer,
    terms: T,
    /// By object, as are the next two. Entries of test objects are never read.
    assignments: Vec<Assignment>,
    classes: Vec<u32>,

    /// A candidate of the class in focus that is farther than this leaves the object alone.
    reach: Vec<f32>,
    class: usize,
    /// By slot: the gain of removing its prototype and adding none.
    removal: Vec<f64>,
    tolerance: f64,
    /// By slot: the gains of the candidate at hand.
    by_slot: Vec<f64>,
    batch: Batch,
    /// How many objects have a single prototype on the side in focus. Every candidate touches them
    /// and simply takes that prototype's place, so they stay at the head of `batch`.
    without_second: usize,
}

impl<'a, T: Terms> NearestPricer<'a, T> {
    pub fn new(
        training: Training<'a>,
        prototypes: Prototypes<'a>,
        optimizer: Optimizer,
        terms: T,
    ) -> Self {
        let (rows, count) = (training.rows(), prototypes.objects().len());
        let blank =
            Assignment { sides: [Pair::EMPTY; 2], weight: 0.0, value: 0.0, fallback: [0.0; 2] };
        let mut pricer = Self {
            assignments: vec![blank; rows],
            classes: vec![0; rows],

            reach: vec![OUT_OF_REACH; rows],
            class: 0,
            removal: vec![0.0; count],
            tolerance: 0.0,
            by_slot: vec![0.0; count],
            batch: Batch::new(rows),
            without_second: 0,
            training,
            prototypes,
            optimizer,
            terms,
        };

        for (class, members) in pricer.prototypes.members.iter().enumerate() {
            for &object in members {
                pricer.classes[object] = class as u32;
                let sides = Pair::both(&training, &pricer.prototypes, object, class);
                pricer.assignments[object] = pricer.assignment(sides);
            }
        }
        pricer
    }

    /// The sum of what the optimizer climbs.
    pub fn total(&self) -> f64 {
        self.training.objects.iter().map(|&object| self.assignments[object].value).sum()
    }

    /// The expectation step for one object.
    fn assignment(&self, sides: [Pair; 2]) -> Assignment {
        let [own, other] = sides;
        let margin = T::margin(own.first, other.first);
        let weight = self.terms.weight(margin);
        let value = |margin| self.terms.value(self.optimizer, margin, weight);
        let fallback = [
            self.in_other_slot(value(T::margin(own.second, other.first)), weight),
            value(T::margin(own.first, other.second)),
        ];
        Assignment { sides, weight, value: value(margin), fallback }
    }

    #[inline(always)]
    fn in_other_slot(&self, value: f64, weight: f64) -> f64 {
        match self.optimizer {
            Optimizer::Gem => self.terms.bound_in_other_slot(value, weight),
            Optimizer::Direct => value,
        }
    }

    /// The side of `object` on which the class in focus lies.
    #[inline(always)]
    fn side(&self, object: usize) -> usize {
        usize::from(self.classes[object] as usize != self.class)
    }

    /// Completes the batch's entry `k`, whose object is set.
    #[inline(always)]
    fn load(&mut self, k: usize) {
        let object = self.batch.objects[k] as usize;
        let (assignment, side) = (&self.assignments[object], self.side(object));
        self.batch.is_own[k] = side == OWN;
        self.batch.opposite[k] = assignment.sides[1 - side].first;
        self.batch.weights[k] = assignment.weight;
    }
}

impl<T: Terms> Pricer for NearestPricer<'_, T> {
    fn prototypes(&self) -> &Prototypes<'_> {
        &self.prototypes
    }

    fn focus(&mut self, class: usize) {
        self.class = class;
        let slots = self.prototypes.slots(class);
        self.removal[slots.clone()].fill(0.0);
        self.without_second = 0;
        let mut size = 0.0;
        for &object in self.training.objects {
            let (assignment, side) = (self.assignments[object], self.side(object));
            let Pair { first, second } = assignment.sides[side];
            let slot = first.place();
            self.reach[object] = if !slots.contains(&slot) {
                first.dissimilarity()
            } else if second != Neighbour::NONE {
                self.removal[slot] += assignment.fallback[side] - assignment.value;
                second.dissimilarity()
            } else {
                self.removal[slot] -= assignment.value;
                self.batch.objects[self.without_second] = object as u32;
                self.load(self.without_second);
                self.without_second += 1;
                OUT_OF_REACH
            };
            size += assignment.value.abs() + assignment.fallback[side].abs();
        }
        self.tolerance = RESOLUTION * size;
    }

    fn price(&mut self, candidate: usize, gains: &mut [f64]) {
        let column = self.training.column(candidate);
        let touched =
            self.without_second..self.batch.find(self.without_second, column, &self.reach);
        touched.clone().for_each(|k| self.load(k));
        self.batch.evaluate(touched.end, column, self.terms, self.optimizer);

        let slots = self.prototypes.slots(self.class);
        self.by_slot[slots.clone()].copy_from_slice(&self.removal[slots.clone()]);
        let mut shared = sum(&self.batch.values[..self.without_second]);
        for k in touched {
            let object = self.batch.objects[k] as usize;
            let (new, value) = (self.batch.candidate[k], self.batch.values[k]);
            let (assignment, side) = (&self.assignments[object], self.side(object));
            let Pair { first, second } = assignment.sides[side];
            // If the object's nearest prototype stays, the candidate counts only by being nearer.
            let moved =
                if side == OWN { self.in_other_slot(value, assignment.weight) } else { value };
            let if_kept = only_if(new < first, moved - assignment.value);
            // If it goes, the candidate may spare the object the fallback that `removal` charges.
            let if_removed = only_if(new < second, value - assignment.fallback[side]);
            shared += if_kept;
            self.by_slot[first.place()] += if_removed - if_kept;
        }
        for (gain, of_slot) in gains.iter_mut().zip(&self.by_slot[slots]) {
            *gain = shared + of_slot;
        }
    }

    fn tolerance(&self) -> f64 {
        self.tolerance
    }

    fn swap(&mut self, place: usize, candidate: usize) {
        self.prototypes.replace(self.class, place, candidate);
        let slot = self.prototypes.slots(self.class).start + place;
        let column = self.training.column(candidate);
        for &object in self.training.objects {
            let (mut sides, side) = (self.assignments[object].sides, self.side(object));
            let (pair, new) = (sides[side], Neighbour::new(column[object], slot));
            sides[side] = if pair.first.place() == slot || pair.second.place() == slot {
                let class = self.classes[object] as usize;
                Pair::find(&self.training, &self.prototypes, object, class, side)
            } else if new < pair.second {
                pair.with(new)
            } else {
                continue;
            };
            self.assignments[object] = self.assignment(sides);
        }
        self.focus(self.class);
    }

    fn objective(&self) -> f64 {
        let margin = |&object: &usize| {
            let [own, other] = self.assignments[object].sides;
            T::margin(own.first, other.first)
        };
        self.terms.objective(&self.training.objects.iter().map(margin).collect::<Vec<_>>())
    }
}

/// `value` or 0. Unless the mask is hidden from it, the compiler makes this a branch, which the
/// processor can't predict here.
#[inline(always)]
fn only_if(condition: bool, value: f64) -> f64 {
    f64::from_bits(value.to_bits() & black_box(u64::from(condition).wrapping_neg()))
}
