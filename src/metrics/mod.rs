//! Scores of predictions against the truth. A score that the test objects leave undefined is `None`.

mod clusters;
mod confusion;
mod curves;

use std::{borrow::Borrow, fmt};

pub use clusters::Cluster;
pub use confusion::{Confusion, Rate};
pub use curves::Thresholds;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::problem::name_of;

/// A model's verdict on one object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    /// The class that it is taken for.
    pub class: usize,
    /// The confidence in each class, higher for a likelier one. Classes past the end have 0.
    pub scores: Vec<f64>,
    /// The object's cluster, if the model is unsupervised.
    #[doc(hidden)]
    pub cluster: Option<Cluster>,
}

impl Prediction {
    /// A prediction of this class, with these scores.
    pub fn new(class: usize, scores: Vec<f64>) -> Self {
        Self { class, scores, cluster: None }
    }

    /// The confidence in one class.
    pub fn score(&self, class: usize) -> f64 {
        self.scores.get(class).copied().unwrap_or(0.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Metric {
    Accuracy,
    BalancedAccuracy,
    Rate(Rate),
    Auroc,
    AdjustedRand,
    QuantizationError,
    LogLikelihood,
}

impl Metric {
    /// The metrics' names. Besides these, `f` and any number names Fβ.
    pub const NAMED: [(&str, Self); 14] = [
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
        ("ari", Self::AdjustedRand),
        ("quantization-error", Self::QuantizationError),
        ("log-likelihood", Self::LogLikelihood),
    ];

    /// The metric that a spec names so.
    pub fn named(name: &str) -> Option<Self> {
        let beta = name.strip_prefix(['f', 'F']).and_then(|beta| beta.parse().ok());
        match beta.filter(|beta| (1e-3..=1e3).contains(beta)) {
            Some(beta) => Some(Self::Rate(Rate::F { beta })),
            None => Self::NAMED.iter().find(|(other, _)| *other == name).map(|(_, metric)| *metric),
        }
    }

    /// The lowest and the highest that a score can be.
    pub fn ends(self) -> [f64; 2] {
        match self {
            Self::QuantizationError => [0.0, f64::INFINITY],
            Self::LogLikelihood => [f64::NEG_INFINITY, f64::INFINITY],
            Self::Rate(Rate::Matthews) | Self::AdjustedRand => [-1.0, 1.0],
            _ => [0.0, 1.0],
        }
    }

    pub fn needs_labels(self) -> bool {
        !matches!(self, Self::QuantizationError | Self::LogLikelihood)
    }

    pub fn is_percentage(self) -> bool {
        self.ends()[1] == 1.0
    }

    /// A score as reports show it.
    pub fn shown(self, score: f64) -> f64 {
        if self.is_percentage() { 100.0 * score } else { score }
    }

    pub fn lower_is_better(self) -> bool {
        self == Self::QuantizationError
    }

    /// A number that is higher for a better score, on a scale that the data's own does not change.
    pub fn merit(self, score: f64) -> f64 {
        if self.lower_is_better() { -score.ln() } else { score }
    }

    /// True if the metric can be about one class against the rest.
    pub fn takes_positive(self) -> bool {
        matches!(self, Self::Rate(_) | Self::Auroc)
    }

    /// True if it makes no difference to the metric which of two classes is positive.
    pub fn is_symmetric(self) -> bool {
        !matches!(self, Self::Rate(rate) if rate != Rate::Matthews)
    }

    /// The metric gives the objects of each stratum the same total weight. This is the stratum of an
    /// object of this `class`, unless the score does not rest on such objects.
    pub fn stratum(self, class: usize, positive: Option<usize>) -> Option<usize> {
        match (self, positive.map(|positive| class == positive)) {
            (Self::Rate(rate), Some(true)) => rate.needs_positives().then_some(1),
            (Self::Rate(rate), Some(false)) => rate.needs_negatives().then_some(0),
            (Self::Auroc, Some(is_positive)) => Some(is_positive.into()),
            (Self::BalancedAccuracy | Self::Rate(_) | Self::Auroc, _) => Some(class),
            _ => Some(0),
        }
    }

    /// The score of `predictions` for objects whose classes are `truth`. Without a `positive`
    /// class, a metric of classes takes two classes in `truth`.
    pub fn score(
        self,
        truth: &[usize],
        predictions: &[impl Borrow<Prediction>],
        positive: Option<usize>,
    ) -> Option<f64> {
        let predictions = || predictions.iter().map(Borrow::<Prediction>::borrow);
        let pairs = || truth.iter().zip(predictions()).map(|(&truth, given)| (truth, given.class));
        let counts = || {
            let last = pairs().map(|(a, b)| a.max(b)).chain(positive).max()?;
            Some(Confusion::by_class(pairs(), last + 1))
        };
        let mean = |of: &dyn Fn(Cluster) -> Option<f64>| {
            let sum: Option<f64> = predictions().map(|given| of(given.cluster?)).sum();
            sum.map(|sum| sum / truth.len() as f64).filter(|mean| mean.is_finite())
        };
        match self {
            Self::Accuracy => {
                Some(pairs().filter(|(a, b)| a == b).count() as f64 / truth.len() as f64)
            }
            Self::AdjustedRand => {
                let groups = predictions()
                    .map(|given| given.cluster.map_or(given.class, |cluster| cluster.number));
                clusters::adjusted_rand_index(truth, &groups.collect_vec())
            }
            Self::QuantizationError => mean(&|cluster| Some(cluster.error)),
            Self::LogLikelihood => mean(&|cluster| cluster.log_likelihood),
            Self::BalancedAccuracy => Rate::Tpr.score(&counts()?, None),
            Self::Rate(rate) => rate.score(&counts()?, positive),
            Self::Auroc => {
                let classes: Vec<_> = match positive {
                    Some(class) => vec![class],
                    None => truth.iter().copied().unique().collect(),
                };
                let area = |&class: &usize| {
                    let scores = predictions().map(|given| given.score(class));
                    let objects = scores.zip(truth.iter().map(|&truth| truth == class));
                    Some(Thresholds::new(objects.collect())?.auroc())
                };
                Some(classes.iter().map(area).sum::<Option<f64>>()? / classes.len() as f64)
            }
        }
    }

    /// The score of ignoring the objects, and giving each of the `answers` equally often.
    pub fn chance(
        self,
        truth: &[usize],
        answers: &[usize],
        positive: Option<usize>,
    ) -> Option<f64> {
        let classes = truth.iter().chain(answers).chain(&positive).max()? + 1;
        let counts = Confusion::of_guesses(truth, answers, classes);
        match self {
            Self::Accuracy => Some(
                counts.iter().map(|class| class.true_positives).sum::<f64>() / truth.len() as f64,
            ),
            Self::BalancedAccuracy => Rate::Tpr.score(&counts, None),
            Self::Rate(Rate::Matthews) | Self::AdjustedRand => Some(0.0),
            Self::Rate(rate) => rate.score(&counts, positive),
            Self::Auroc => Some(0.5),
            Self::QuantizationError | Self::LogLikelihood => None,
        }
    }
}

/// The metric's name in a spec and in the results.
impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Self::Rate(Rate::F { beta }) = self {
            return write!(f, "f{beta}");
        }
        f.write_str(name_of(&Self::NAMED, *self))
    }
}
