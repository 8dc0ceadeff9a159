//! Scores of predictions against the truth. A score whose formula divides by 0 is `None`.

mod confusion;

use std::fmt;

pub use confusion::{Confusion, Rate};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::problem::name_of;

/// A model's verdict on one object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    pub class: usize,
    /// The confidence in each class, from 0 to 1. Classes past the end have 0.
    pub scores: Vec<f64>,
}

impl Prediction {
    pub fn score(&self, class: usize) -> f64 {
        self.scores.get(class).copied().unwrap_or(0.0)
    }
}

/// Higher is better for each.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Metric {
    Accuracy,
    BalancedAccuracy,
    Rate(Rate),
    Auroc,
}

impl Metric {
    /// Besides these, `f` and any number is Fβ.
    pub const NAMED: [(&str, Self); 11] = [
        ("accuracy", Self::Accuracy),
        ("balanced-accuracy", Self::BalancedAccuracy),
        ("tpr", Self::Rate(Rate::Tpr)),
        ("tnr", Self::Rate(Rate::Tnr)),
        ("ppv", Self::Rate(Rate::Ppv)),
        ("npv", Self::Rate(Rate::Npv)),
        ("f1", Self::Rate(Rate::F { beta: 1.0 })),
        ("jaccard", Self::Rate(Rate::Jaccard)),
        ("g-measure", Self::Rate(Rate::GMeasure)),
        ("mcc", Self::Rate(Rate::Matthews)),
        ("auroc", Self::Auroc),
    ];

    /// Whether it is about one class against the rest.
    pub fn takes_positive(self) -> bool {
        matches!(self, Self::Rate(_) | Self::Auroc)
    }

    /// Whether, of two classes, it makes no difference which is positive.
    pub fn is_symmetric(self) -> bool {
        !matches!(self, Self::Rate(rate) if rate != Rate::Matthews)
    }

    /// The score of `predictions` for objects whose classes are `truth`. Without a `positive`
    /// class, it is the mean over the classes in `truth`, of which there must be two.
    pub fn score(
        self,
        truth: &[usize],
        predictions: &[Prediction],
        positive: Option<usize>,
    ) -> Option<f64> {
        let pairs = || truth.iter().zip(predictions).map(|(&truth, given)| (truth, given.class));
        let over_classes = |of_class: &dyn Fn(usize) -> Option<f64>| match positive {
            Some(class) if self.takes_positive() => of_class(class),
            _ => {
                let scores: Vec<_> =
                    truth.iter().unique().map(|&c| of_class(c)).collect::<Option<_>>()?;
                (scores.len() > 1).then(|| scores.iter().sum::<f64>() / scores.len() as f64)
            }
        };
        let of_counts = |rate| {
            let last = pairs().map(|(a, b)| a.max(b)).chain(positive).max()?;
            let counts = Confusion::by_class(pairs(), last + 1);
            over_classes(&|class| counts[class].rate(rate))
        };
        match self {
            Self::Accuracy => {
                Some(pairs().filter(|(a, b)| a == b).count() as f64 / truth.len() as f64)
            }
            Self::BalancedAccuracy => of_counts(Rate::Tpr),
            Self::Rate(rate) => of_counts(rate),
            Self::Auroc => over_classes(&|class| {
                let scores = predictions.iter().map(|given| given.score(class));
                auroc(scores.zip(truth.iter().map(|&truth| truth == class)).collect())
            }),
        }
    }
}

/// As a spec and the results name it.
impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Self::Rate(Rate::F { beta }) = self {
            return write!(f, "f{beta}");
        }
        f.write_str(name_of(&Self::NAMED, *self))
    }
}

/// The chance that a positive object scores above a negative one, with a tie counting ½.
pub fn auroc(mut objects: Vec<(f64, bool)>) -> Option<f64> {
    objects.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut wins, mut positives, mut negatives) = (0.0, 0.0, 0.0);
    for tied in objects.chunk_by(|a, b| a.0 == b.0) {
        let tied_positives = tied.iter().filter(|(_, is_positive)| *is_positive).count() as f64;
        let tied_negatives = tied.len() as f64 - tied_positives;
        wins += tied_positives * (negatives + tied_negatives / 2.0);
        positives += tied_positives;
        negatives += tied_negatives;
    }
    (positives * negatives > 0.0).then(|| wins / (positives * negatives))
}
