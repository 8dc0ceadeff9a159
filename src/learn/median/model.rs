//! A fitted median classifier.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{Form, Objective, Swap, search::Pricer};
use crate::{
    learn::{
        Model, Prediction, Summary, Trace, Training,
        decision::{Rule, first_best},
    },
    proximity::{Matrix, mixture::Mixture},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MedianModel {
    pub(super) objective: Objective,
    /// In the order of their slots, which decides ties.
    prototypes: Vec<usize>,
    labels: Vec<usize>,
    /// The class that a metric sets against the rest.
    positive: Option<usize>,
    mixture: Option<Mixture>,
    /// The objective's value on the training objects.
    pub value: f64,
    /// The steps that led from the start to these prototypes.
    #[serde(skip)]
    pub swaps: Vec<Swap>,
    #[serde(skip)]
    trace: Trace,
}

impl MedianModel {
    pub(super) fn new(
        training: &Training,
        objective: Objective,
        pricer: &dyn Pricer,
        (swaps, mut trace): (Vec<Swap>, Trace),
    ) -> Self {
        let prototypes = pricer.prototypes().objects().to_vec();
        let labels = prototypes.iter().map(|&object| training.label(object)).collect();
        let value = pricer.objective();
        trace.end(swaps.len(), value);
        let positive = training.positive.filter(|_| matches!(objective, Objective::Metric { .. }));
        Self { objective, prototypes, labels, positive, mixture: None, value, swaps, trace }
    }

    /// On a matrix of which its own had only the rows `objects`.
    pub(super) fn renumbered(self, objects: &[usize]) -> Self {
        Self {
            prototypes: self.prototypes.iter().map(|&row| objects[row]).collect(),
            swaps: Vec::new(),
            ..self
        }
    }

    pub(super) fn with(self, mixture: Option<&Mixture>) -> Self {
        Self { mixture: mixture.cloned(), ..self }
    }
}

impl Model for MedianModel {
    fn predict(&self, matrix: &Matrix, objects: &[usize]) -> Vec<Prediction> {
        let rule = match self.objective {
            Objective::Rslvq { sigma: Some(sigma) }
            | Objective::Metric { form: Form::Rslvq, sigma: Some(sigma), .. } => {
                Rule::Soft { sigma }
            }
            _ => Rule::Nearest,
        };
        let distances = |i| self.prototypes.iter().map(move |&j| matrix.get(i, j).into());
        let predict = |&object: &usize| {
            let mut prediction = rule.decide(distances(object), &self.labels);
            // Against the rest it takes half, not just the largest share.
            if matches!(rule, Rule::Soft { .. })
                && self.positive == Some(prediction.class)
                && prediction.score(prediction.class) < 0.5
            {
                let others = self.labels.iter().copied().filter(|&label| label != prediction.class);
                prediction.class = first_best(others, &prediction.scores);
            }
            prediction
        };
        objects.iter().map(predict).collect()
    }

    fn mixture(&self) -> Option<&Mixture> {
        self.mixture.as_ref()
    }

    fn columns(&self) -> Option<Vec<usize>> {
        Some(self.prototypes.clone())
    }

    fn summary(&self) -> Summary {
        let sigma = match self.objective {
            Objective::Rslvq { sigma } | Objective::Metric { sigma, .. } => sigma,
            _ => None,
        };
        let prototypes = self.prototypes.iter().copied().sorted().collect();
        Summary { prototypes, ..Summary::after(&self.trace) }.with_sigma(sigma)
    }

    fn save(&self) -> Option<Json> {
        serde_json::to_value(self).ok()
    }
}
