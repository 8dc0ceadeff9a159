//! Scores of predictions against the truth. A score whose formula divides by 0 is `None`.

mod clusters;
mod confusion;
mod curves;

use std::fmt;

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
    /// Only an unsupervised model gives one.
    #[doc(hidden)]
    pub cluster: Option<Cluster>,
}

impl Prediction {
    /// Of this class, with these scores.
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
    /// Besides these, `f` and any number is Fβ.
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

    /// The one that is displayed so.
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

    /// Those that do are shown in percent.
    pub fn needs_labels(self) -> bool {
        !matches!(self, Self::QuantizationError | Self::LogLikelihood)
    }

    /// A score as reports show it.
    pub fn shown(self, score: f64) -> f64 {
        if self.needs_labels() { 100.0 * score } else { score }
    }

    pub fn lower_is_better(self) -> bool {
        self == Self::QuantizationError
    }

    /// What is higher for a better score, on a scale that the data's own does not change.
    pub fn merit(self, score: f64) -> f64 {
        if self.lower_is_better() { -score.ln() } else { score }
    }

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
        let mean = |of: &dyn Fn(Cluster) -> Option<f64>| {
            let sum: Option<f64> = predictions.iter().map(|given| of(given.cluster?)).sum();
            sum.map(|sum| sum / predictions.len() as f64).filter(|mean| mean.is_finite())
        };
        match self {
            Self::Accuracy => {
                Some(pairs().filter(|(a, b)| a == b).count() as f64 / truth.len() as f64)
            }
            Self::AdjustedRand => {
                let groups = predictions
                    .iter()
                    .map(|given| given.cluster.map_or(given.class, |cluster| cluster.number));
                clusters::adjusted_rand_index(truth, &groups.collect_vec())
            }
            Self::QuantizationError => mean(&|cluster| Some(cluster.error)),
            Self::LogLikelihood => mean(&|cluster| cluster.log_likelihood),
            Self::BalancedAccuracy => of_counts(Rate::Tpr),
            Self::Rate(rate) => of_counts(rate),
            Self::Auroc => over_classes(&|class| {
                let scores = predictions.iter().map(|given| given.score(class));
                let objects = scores.zip(truth.iter().map(|&truth| truth == class));
                Some(Thresholds::new(objects.collect())?.auroc())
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
