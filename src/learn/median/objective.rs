//! What training maximises, and the pricer for each objective.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{
    Optimizer,
    affinities::Affinities,
    area::AreaPricer,
    nearest::NearestPricer,
    nearest_rate::NearestRatePricer,
    prototypes::Prototypes,
    search::Pricer,
    soft::{self, SoftPricer},
    soft_rate::SoftRatePricer,
    terms::{Glvq1, Glvq2, Npc},
};
use crate::{
    learn::{Training, cost::SIGMOID_WIDTH},
    metrics::Rate,
};

/// `docs/methods.md` has the formulas. Without `sigma`, it follows from the margins at the start.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Objective {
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
    /// Of the training data's positive class against the rest.
    #[serde(alias = "Measure")]
    Metric {
        goal: Goal,
        form: Form,
        sigma: Option<f64>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Goal {
    Rate(Rate),
    Auroc,
}

/// How an object gets its score of being positive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    Glvq,
    Rslvq,
}

impl Form {
    pub const NAMED: [(&str, Self); 2] = [("glvq", Self::Glvq), ("rslvq", Self::Rslvq)];
}

impl Objective {
    /// Whether gEM can climb it.
    pub fn has_bound(self) -> bool {
        !matches!(self, Self::Metric { goal: Goal::Auroc | Goal::Rate(Rate::Matthews), .. })
    }

    /// Whether a mixture's weights can be learned from it.
    pub fn has_gradient(self) -> bool {
        !matches!(self, Self::Npc | Self::Metric { goal: Goal::Auroc, .. })
    }

    /// The model with the given prototypes, which are training objects, one or more of each class.
    #[cfg(feature = "internals")]
    pub fn model(
        self,
        training: &Training,
        prototypes: &[usize],
    ) -> Result<super::MedianModel, String> {
        let members = self.sides(training)?;
        let prototypes = Prototypes::new(&members, among(&members, prototypes));
        let objective = self.with_sigma(training, &prototypes);
        let pricer = objective.pricer(training, prototypes, Optimizer::Direct)?;
        Ok(super::MedianModel::new(training, objective, &*pricer, Default::default()))
    }

    /// The groups of objects within which prototypes are swapped.
    pub(super) fn sides(self, training: &Training) -> Result<Vec<Vec<usize>>, String> {
        self.classes(training).map(|(classes, positive)| sides(classes, positive))
    }

    /// The objects by class, and for a metric the place of the positive one.
    pub(super) fn classes(
        self,
        training: &Training,
    ) -> Result<(Vec<Vec<usize>>, Option<usize>), String> {
        let classes = training.members()?;
        let Self::Metric { .. } = self else { return Ok((classes, None)) };
        let place =
            classes.iter().position(|class| Some(training.label(class[0])) == training.positive);
        Ok((classes, Some(place.ok_or("no training object is of the positive class")?)))
    }

    pub(super) fn with_sigma(mut self, training: &Training, prototypes: &Prototypes) -> Self {
        match &mut self {
            Self::Metric { form: Form::Glvq, sigma: sigma @ None, .. } => {
                *sigma = Some(SIGMOID_WIDTH)
            }
            Self::Metric { sigma: sigma @ None, .. } => {
                *sigma = Some(soft::margin_sigma(training, prototypes))
            }
            Self::Rslvq { sigma: sigma @ None } => {
                *sigma = Some(soft::likely_sigma(training, prototypes))
            }
            _ => {}
        }
        self
    }

    pub(super) fn pricer<'a>(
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
            Self::Metric { goal, form, sigma } => {
                let sigma = sigma.expect("σ was settled");
                let affinities = |prototypes| Affinities::new(training, prototypes, form, sigma);
                match (goal, form) {
                    (Goal::Auroc, _) => Box::new(AreaPricer::new(affinities(prototypes))),
                    (Goal::Rate(rate), Form::Rslvq) => {
                        Box::new(SoftRatePricer::new(affinities(prototypes), optimizer, rate))
                    }
                    (Goal::Rate(rate), Form::Glvq) => Box::new(NearestRatePricer::new(
                        training,
                        prototypes,
                        optimizer,
                        (rate, sigma),
                    )),
                }
            }
            Self::Npc => {
                let terms = Npc::new(prototypes.objects().len());
                Box::new(NearestPricer::new(training, prototypes, optimizer, terms))
            }
        };
        if !pricer.objective().is_finite() {
            return Err("the objective is not finite, so `sigma` is too small for this data".into());
        }
        Ok(pricer)
    }
}

/// These `objects` by their group among the `members`, and in the order of those.
pub(super) fn among(members: &[Vec<usize>], objects: &[usize]) -> Vec<Vec<usize>> {
    let objects: Vec<_> = objects.iter().sorted().collect();
    let within = |group: &Vec<usize>| {
        group.iter().filter(|member| objects.binary_search(member).is_ok()).copied().collect()
    };
    members.iter().map(within).collect()
}

/// Lists by class, as they are; or the `positive` one, and then all others as one.
pub(super) fn sides(mut by_class: Vec<Vec<usize>>, positive: Option<usize>) -> Vec<Vec<usize>> {
    let Some(positive) = positive else { return by_class };
    vec![by_class.remove(positive), by_class.concat()]
}
