//! Median learning vector quantization (D. Nebel's thesis, chapter 5): classifiers whose
//! prototypes are training objects, improved by swapping one at a time.
//!
//! The swap engine in `search` asks a pricer what each swap would gain. `nearest` prices the
//! objectives in `terms`, which see only an object's nearest prototypes; `soft` prices mRSLVQ's;
//! `nearest_rate`, `soft_rate` and `area` price the metrics. `weights` learns a mixture between
//! the climbs, and `patches` climbs without a whole matrix.

mod affinities;
mod area;
mod batch;
mod learner;
mod log_sums;
mod mixed;
mod model;
mod nearest;
mod nearest_rate;
mod objective;
mod ordered_pairs;
mod patches;
mod prototypes;
mod search;
mod soft;
mod soft_counts;
mod soft_rate;
mod start;
mod terms;
mod weights;

pub use learner::Method;
pub use model::MedianModel;
pub use objective::{Form, Goal, Objective};
pub use patches::Patches;
use rand::{SeedableRng, rngs::ChaCha8Rng};
pub use search::{Search, Swap};
pub use start::Start;

use self::{
    mixed::TrainingMatrix,
    objective::{among, sides},
    prototypes::Prototypes,
};
use super::{Trace, Training};
use crate::proximity::mixture::Mixture;

/// The most turns of weights and prototypes after the first climb. Each raises the objective, and most fits take a few.
const MAX_TURNS: usize = 50;

/// What a swap has to raise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Optimizer {
    /// The generalized EM bound, whose weights are refreshed after each swap.
    Gem,
    /// The objective itself.
    Direct,
}

impl Optimizer {
    pub const NAMED: [(&str, Self); 2] = [("direct", Self::Direct), ("gem", Self::Gem)];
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
        self.fit_on(TrainingMatrix::given(*training), seed)
    }

    /// On a mixture of the training data's components, whose weights are learned from the `first` on.
    pub fn fit_mixture(
        &self,
        training: &Training,
        first: &Mixture,
        seed: u64,
    ) -> Result<MedianModel, String> {
        self.fit_on(TrainingMatrix::mixed(*training, first), seed)
    }

    /// One climb from these `prototypes` among the `candidates`, which adds to the `course` so far.
    pub fn resume(
        &self,
        training: &Training,
        prototypes: &[usize],
        candidates: &[usize],
        random: &mut ChaCha8Rng,
        course: &mut (Vec<Swap>, Trace),
    ) -> Result<MedianModel, String> {
        let members = self.objective.sides(training)?;
        let prototypes = Prototypes::new(&members, among(&members, prototypes));
        let objective = self.objective.with_sigma(training, &prototypes);
        let mut pricer = objective.pricer(training, prototypes, self.optimizer)?;
        *course = self.search.climb(
            &mut *pricer,
            &among(&members, candidates),
            random,
            std::mem::take(course),
        );
        Ok(MedianModel::new(training, objective, &*pricer, course.clone()))
    }

    fn fit_on(&self, mut matrix: TrainingMatrix, seed: u64) -> Result<MedianModel, String> {
        let (classes, positive) = self.objective.classes(&matrix.training())?;
        let (members, mut random) =
            (sides(classes.clone(), positive), ChaCha8Rng::seed_from_u64(seed));
        let mut objective = self.objective;
        let mut best: Option<MedianModel> = None;
        for attempt in 0..=self.restarts {
            matrix.reset()?;
            let start = if attempt == 0 { self.start } else { Start::Random };
            let chosen =
                start.choose(&matrix.training(), &classes, self.prototypes_per_class, &mut random);
            let mut prototypes = Prototypes::new(&members, sides(chosen, positive));
            // Restarts share the first one's σ, or their objectives could not be compared.
            objective = objective.with_sigma(&matrix.training(), &prototypes);
            let mut course = Default::default();
            for turn in 0..=MAX_TURNS {
                let training = matrix.training();
                let mut pricer = objective.pricer(&training, prototypes.clone(), self.optimizer)?;
                course = self.search.climb(&mut *pricer, &members, &mut random, course);
                let model = MedianModel::new(&training, objective, &*pricer, course.clone());
                if best.as_ref().is_none_or(|best| model.value > best.value) {
                    best = Some(model.with(matrix.mixture()));
                }
                let moved = Prototypes::new(&members, pricer.prototypes().by_class());
                let has_settled = turn > 0 && moved.objects() == prototypes.objects();
                drop(pricer);
                prototypes = moved;
                if has_settled || turn == MAX_TURNS || !matrix.adapt(objective, &prototypes)? {
                    break;
                }
            }
        }
        Ok(best.expect("there is a first attempt"))
    }
}
