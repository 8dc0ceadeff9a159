//! Median learning vector quantization (D. Nebel's thesis, chapter 5): classifiers whose
//! prototypes are training objects, improved by swapping one at a time.
//!
//! The swap engine in `search` asks a pricer what each swap would gain. `nearest` prices the
//! objectives in `terms`, which see only an object's nearest prototypes; `soft` prices mRSLVQ's.

mod batch;
mod learner;
mod log_sums;
mod model;
mod nearest;
mod prototypes;
mod search;
mod soft;
mod start;
mod terms;

pub use learner::Method;
pub use model::MedianModel;
use rand::{SeedableRng, rngs::ChaCha8Rng};
pub use search::{Search, Swap};
pub use start::Start;

use self::{
    nearest::NearestPricer,
    prototypes::Prototypes,
    search::Pricer,
    soft::SoftPricer,
    terms::{Glvq1, Glvq2, Npc},
};
use super::Training;

/// What training maximises; `docs/methods.md` has the formulas.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Objective {
    /// Without `sigma`, it follows from the margins at the start.
    Rslvq {
        sigma: Option<f64>,
    },
    Glvq1 {
        alpha: f64,
    },
    Glvq2 {
        sigma: f64,
    },
    Npc,
}

/// What a swap has to raise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Optimizer {
    /// The generalized EM bound, whose weights are refreshed after each swap.
    Gem,
    /// The objective itself.
    Direct,
}

impl Optimizer {
    pub const NAMED: [(&str, Self); 2] = [("gem", Self::Gem), ("direct", Self::Direct)];
}

/// A median classifier, ready to be fitted.
#[derive(Clone, Copy, Debug)]
pub struct Median {
    pub objective: Objective,
    pub optimizer: Optimizer,
    pub search: Search,
    /// A class with fewer training objects uses them all.
    pub prototypes_per_class: usize,
    pub start: Start,
    /// Further fits from random starts. The one with the highest objective is kept.
    pub restarts: usize,
}

impl Median {
    pub fn fit(&self, training: &Training, seed: u64) -> Result<MedianModel, String> {
        let members = training.members()?;
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut objective = self.objective;
        let mut best: Option<MedianModel> = None;
        for attempt in 0..=self.restarts {
            let start = if attempt == 0 { self.start } else { Start::Random };
            let chosen = start.choose(training, &members, self.prototypes_per_class, &mut random);
            let prototypes = Prototypes::new(&members, chosen);
            // Restarts share the first one's σ, or their objectives could not be compared.
            objective = objective.with_sigma(training, &prototypes);
            let mut pricer = objective.pricer(training, prototypes, self.optimizer)?;
            let course = self.search.climb(&mut *pricer, &members, &mut random);
            let model = MedianModel::new(training, objective, &*pricer, course);
            if best.as_ref().is_none_or(|best| model.value > best.value) {
                best = Some(model);
            }
        }
        Ok(best.expect("there is a first attempt"))
    }
}

impl Objective {
    /// The model with the given prototypes, which are training objects, one or more of each class.
    pub fn model(self, training: &Training, prototypes: &[usize]) -> Result<MedianModel, String> {
        let members = training.members()?;
        let among = |class: &Vec<usize>| {
            prototypes.iter().copied().filter(|object| class.contains(object)).collect()
        };
        let prototypes = Prototypes::new(&members, members.iter().map(among).collect());
        let objective = self.with_sigma(training, &prototypes);
        let pricer = objective.pricer(training, prototypes, Optimizer::Direct)?;
        Ok(MedianModel::new(training, objective, &*pricer, Default::default()))
    }

    fn with_sigma(self, training: &Training, prototypes: &Prototypes) -> Self {
        match self {
            Self::Rslvq { sigma: None } => {
                Self::Rslvq { sigma: Some(soft::default_sigma(training, prototypes)) }
            }
            settled => settled,
        }
    }

    fn pricer<'a>(
        self,
        training: &Training<'a>,
        prototypes: Prototypes<'a>,
        optimizer: Optimizer,
    ) -> Result<Box<dyn Pricer + 'a>, String> {
        let training = *training;
        let pricer: Box<dyn Pricer> = match self {
            Self::Rslvq { sigma } => {
                let sigma = sigma.expect("σ was settled");
                Box::new(SoftPricer::new(training, prototypes, optimizer, sigma))
            }
            Self::Glvq1 { alpha } => {
                Box::new(NearestPricer::new(training, prototypes, optimizer, Glvq1 { alpha }))
            }
            Self::Glvq2 { sigma } => {
                Box::new(NearestPricer::new(training, prototypes, optimizer, Glvq2::new(sigma)))
            }
            Self::Npc => {
                let terms = Npc { prototypes: prototypes.objects().len() as f64 };
                Box::new(NearestPricer::new(training, prototypes, optimizer, terms))
            }
        };
        if !pricer.objective().is_finite() {
            return Err("the objective is not finite, so `sigma` is too small for this data".into());
        }
        Ok(pricer)
    }
}
