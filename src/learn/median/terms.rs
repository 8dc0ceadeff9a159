//! The objectives that depend only on each object's nearest own-class and other-class prototype:
//! mGLVQ1, mGLVQ2 and mNPC.

use std::f64::consts::SQRT_2;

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
    fn margin(own: Neighbour, other: Neighbour) -> f64 {
        kappa(own, other)
    }

    /// The object's term in the sum.
    fn term(self, margin: f64) -> f64;

    /// The expectation step: what the bound remembers of the object's present margin.
    fn weight(self, margin: f64) -> f64;

    /// The object's `Σ g ln G`, up to an addend and a positive factor that no swap changes.
    fn bound(self, margin: f64, weight: f64) -> f64;

    /// The object's share of what `optimizer` climbs.
    #[inline(always)]
    fn value(self, optimizer: Optimizer, margin: f64, weight: f64) -> f64 {
        match optimizer {
            Optimizer::Gem => self.bound(margin, weight),
            Optimizer::Direct => self.term(margin),
        }
    }

    /// What is left of `bound` if another slot becomes the nearest of the object's own class.
    #[inline(always)]
    fn bound_in_other_slot(self, bound: f64, _weight: f64) -> f64 {
        bound
    }

    fn objective(self, margins: &[f64]) -> f64 {
        margins.iter().map(|&margin| self.term(margin)).sum()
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

/// The training accuracy. An object's margin is 1 if it is classified correctly, ½ if `d⁺ = d⁻`,
/// and else 0.
///
/// The nearest slot of the object's class has `G = 1/p + credit`, and the others `1/p`. With
/// `credit = 2^margin − 1`, `ln ΣG` is in proportion to the margin. The bound is that slot's weight
/// `g` times `ln(1 + p·credit)`, here in units of `ln(1 + p) / p`.
#[derive(Clone, Copy)]
pub struct Npc {
    prototypes: f64,
    /// `ln(1 + p·credit) / ln(1 + p)` for a tie.
    of_tie: f64,
}

impl Npc {
    pub fn new(prototypes: usize) -> Self {
        let prototypes = prototypes as f64;
        Self { prototypes, of_tie: ln(1.0 + prototypes * (SQRT_2 - 1.0)) / ln(1.0 + prototypes) }
    }
}

impl Terms for Npc {
    #[inline(always)]
    fn margin(own: Neighbour, other: Neighbour) -> f64 {
        let (own, other) = (own.dissimilarity(), other.dissimilarity());
        0.5 * (f64::from(own < other) + f64::from(own <= other))
    }

    #[inline(always)]
    fn term(self, margin: f64) -> f64 {
        margin
    }

    /// The object's credit.
    #[inline(always)]
    fn weight(self, margin: f64) -> f64 {
        if margin == 0.5 { SQRT_2 - 1.0 } else { margin }
    }

    #[inline(always)]
    fn bound(self, margin: f64, credit: f64) -> f64 {
        let logarithm = if margin == 0.5 { self.of_tie } else { margin };
        logarithm * (1.0 + self.prototypes * credit) / (1.0 + credit)
    }

    #[inline(always)]
    fn bound_in_other_slot(self, bound: f64, credit: f64) -> f64 {
        bound / (1.0 + self.prototypes * credit)
    }

    fn objective(self, margins: &[f64]) -> f64 {
        margins.iter().sum::<f64>() / margins.len() as f64
    }
}
