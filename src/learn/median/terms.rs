//! The objectives that depend only on each object's nearest own-class and other-class prototype:
//! mGLVQ1, mGLVQ2 and mNPC.

use super::Optimizer;
use crate::{
    lanes::{ln, ln_add},
    learn::{cost, neighbour::Neighbour},
};

#[inline(always)]
fn kappa(own: Neighbour, other: Neighbour) -> f64 {
    cost::kappa(own.dissimilarity().into(), other.dissimilarity().into())
}

/// An objective that rises with a sum of one term per object.
pub trait Terms: Copy {
    /// All that an object's term depends on.
    #[inline(always)]
    fn standing(own: Neighbour, other: Neighbour) -> f64 {
        kappa(own, other)
    }

    /// The object's term in the sum.
    fn term(self, standing: f64) -> f64;

    /// The expectation step: what the bound remembers of the object's present standing.
    fn weight(self, standing: f64) -> f64;

    /// The object's `Σ g ln G`, up to an addend and a positive factor that no swap changes.
    fn bound(self, standing: f64, weight: f64) -> f64;

    /// The object's share of what `optimizer` climbs.
    #[inline(always)]
    fn value(self, optimizer: Optimizer, standing: f64, weight: f64) -> f64 {
        match optimizer {
            Optimizer::Gem => self.bound(standing, weight),
            Optimizer::Direct => self.term(standing),
        }
    }

    /// What is left of `bound` if another slot becomes the nearest of the object's own class.
    #[inline(always)]
    fn bound_in_other_slot(self, bound: f64, _weight: f64) -> f64 {
        bound
    }

    fn objective(self, standings: &[f64]) -> f64 {
        standings.iter().map(|&standing| self.term(standing)).sum()
    }
}

/// `Σ ln(α − κ)`. The bound splits `α − κ` into `(α − κ − 1) / 2` and `(α − κ + 1) / 2`.
#[derive(Clone, Copy)]
pub struct Glvq1 {
    pub alpha: f64,
}

impl Terms for Glvq1 {
    #[inline(always)]
    fn term(self, kappa: f64) -> f64 {
        ln(self.alpha - kappa)
    }

    #[inline(always)]
    fn weight(self, kappa: f64) -> f64 {
        0.5 - 0.5 / (self.alpha - kappa)
    }

    #[inline(always)]
    fn bound(self, kappa: f64, weight: f64) -> f64 {
        weight * ln(self.alpha - 1.0 - kappa) + (1.0 - weight) * ln(self.alpha + 1.0 - kappa)
    }
}

/// `ln Σ sig(−κ)`. The bound's weights are left unnormalised: their sum is a common factor.
#[derive(Clone, Copy)]
pub struct Glvq2 {
    steepness: f64,
}

impl Glvq2 {
    pub fn new(sigma: f64) -> Self {
        Self { steepness: sigma.recip() }
    }

    #[inline(always)]
    fn ln_term(self, kappa: f64) -> f64 {
        -ln_add(0.0, kappa * self.steepness)
    }
}

impl Terms for Glvq2 {
    #[inline(always)]
    fn term(self, kappa: f64) -> f64 {
        cost::sigmoid(-kappa * self.steepness)
    }

    #[inline(always)]
    fn weight(self, kappa: f64) -> f64 {
        self.term(kappa)
    }

    #[inline(always)]
    fn bound(self, kappa: f64, weight: f64) -> f64 {
        weight * self.ln_term(kappa)
    }

    fn objective(self, kappas: &[f64]) -> f64 {
        kappas.iter().map(|&kappa| self.ln_term(kappa)).fold(f64::NEG_INFINITY, ln_add)
    }
}

/// The training accuracy; an object's standing is 1 if it is classified correctly, else 0.
///
/// With `G = 1/p + [the prototype is nearest and of the object's class]`, the bound is the weight
/// `g` of the slot that classifies the object correctly. Times `2p`, that is `p + 1` for the slot
/// that does so now and 1 for the others, or 2 for every slot if none does.
#[derive(Clone, Copy)]
pub struct Npc {
    pub prototypes: f64,
}

impl Terms for Npc {
    #[inline(always)]
    fn standing(own: Neighbour, other: Neighbour) -> f64 {
        f64::from(own < other)
    }

    #[inline(always)]
    fn term(self, correct: f64) -> f64 {
        correct
    }

    #[inline(always)]
    fn weight(self, correct: f64) -> f64 {
        correct
    }

    #[inline(always)]
    fn bound(self, correct: f64, was_correct: f64) -> f64 {
        correct * (2.0 + was_correct * (self.prototypes - 1.0))
    }

    #[inline(always)]
    fn bound_in_other_slot(self, bound: f64, was_correct: f64) -> f64 {
        bound.min(2.0 - was_correct)
    }

    fn objective(self, correct: &[f64]) -> f64 {
        correct.iter().sum::<f64>() / correct.len() as f64
    }
}
