//! A fitted median classifier.

use super::{
    Objective, Swap,
    lanes::exp,
    search::Pricer,
    soft::beta,
    terms::{Glvq2, Neighbour, Terms, kappa},
};
use crate::{
    learn::{Model, Prediction, Setting, Training, Value},
    proximity::Dissimilarities,
};

/// The width of the sigmoid that turns a nearest-prototype decision's `κ` into a score.
const SCORE_SIGMA: f64 = 0.1;

#[derive(Clone, Debug, PartialEq)]
pub struct MedianModel {
    objective: Objective,
    /// Each class's label and prototypes.
    classes: Vec<(usize, Vec<usize>)>,
    /// The objective's value on the training objects.
    pub value: f64,
    /// The steps that led from the start to these prototypes.
    pub swaps: Vec<Swap>,
}

impl MedianModel {
    pub(super) fn new(
        training: &Training,
        objective: Objective,
        pricer: &dyn Pricer,
        swaps: Vec<Swap>,
    ) -> Self {
        let prototypes = pricer.prototypes();
        let class = |class| {
            let objects = prototypes.of_class(class);
            let place = training.objects.partition_point(|&object| object < objects[0]);
            (training.labels[place], objects.to_vec())
        };
        let classes = (0..prototypes.members.len()).map(class).collect();
        Self { objective, classes, value: pricer.objective(), swaps }
    }

    fn predict_one(&self, matrix: &Dissimilarities, object: usize) -> Prediction {
        let neighbour = |&j: &usize| Neighbour::new(matrix.get(object, j), j);
        let mut by_nearest: Vec<_> = (self.classes.iter())
            .map(|(label, own)| (own.iter().map(neighbour).min().expect("not empty"), *label, own))
            .collect();
        by_nearest.sort_unstable_by_key(|&(nearest, ..)| nearest);
        let (nearest, class, _) = by_nearest[0];

        let Objective::Rslvq { sigma: Some(sigma) } = self.objective else {
            let score = Glvq2::new(SCORE_SIGMA).term(kappa(nearest, by_nearest[1].0));
            return Prediction { class, score };
        };
        let mut best = Prediction { class, score: 0.0 };
        let mut total = 0.0;
        for (_, class, own) in by_nearest {
            let mut distances: Vec<_> = own.iter().map(|&j| matrix.get(object, j)).collect();
            // Summed in a set order, equal distances give equal sums; the nearer class then stays.
            distances.sort_unstable_by(f32::total_cmp);
            let gaps = distances.iter().map(|&d| f64::from(nearest.dissimilarity()) - f64::from(d));
            let score: f64 = gaps.map(|gap| exp(beta(sigma) * gap)).sum();
            total += score;
            if score > best.score {
                best = Prediction { class, score };
            }
        }
        Prediction { score: best.score / total, ..best }
    }
}

impl Model for MedianModel {
    fn predict(&self, matrix: &Dissimilarities, objects: &[usize]) -> Vec<Prediction> {
        objects.iter().map(|&object| self.predict_one(matrix, object)).collect()
    }

    fn prototypes(&self) -> Vec<usize> {
        let mut objects: Vec<_> = self.classes.iter().flat_map(|(_, own)| own).copied().collect();
        objects.sort_unstable();
        objects
    }

    fn objective(&self) -> Option<f64> {
        Some(self.value)
    }

    fn derived(&self) -> Setting {
        match self.objective {
            Objective::Rslvq { sigma: Some(sigma) } => {
                Setting::default().with("sigma", Value::Number(sigma))
            }
            _ => Setting::default(),
        }
    }
}
