//! The four counts of one class against the rest, and the rates that follow from them.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Confusion {
    pub true_positives: f64,
    pub false_positives: f64,
    pub false_negatives: f64,
    pub true_negatives: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Rate {
    Tpr,
    Tnr,
    Ppv,
    Npv,
    F { beta: f64 },
    Jaccard,
    GMeasure,
    Matthews,
}

impl Rate {
    /// True if no model can score without test objects of the class.
    pub(super) fn needs_positives(self) -> bool {
        !matches!(self, Self::Tnr | Self::Npv)
    }

    /// True if no model can score without test objects of other classes.
    pub(super) fn needs_negatives(self) -> bool {
        matches!(self, Self::Tnr | Self::Npv | Self::Matthews)
    }

    /// The score of the `positive` class, or else of all classes, from each class's `counts`. Only
    /// the test objects can leave it undefined: a class that the model never predicts scores 0.
    pub(super) fn score(self, counts: &[Confusion], positive: Option<usize>) -> Option<f64> {
        let rate = |counts: &Confusion| counts.rate(self).unwrap_or(0.0);
        if let Some(own) = positive.map(|class| &counts[class]) {
            let lacks_objects = self.needs_positives() && own.positives() == 0.0
                || self.needs_negatives() && own.true_negatives + own.false_positives == 0.0;
            return (!lacks_objects).then(|| rate(own));
        }
        if counts.iter().filter(|class| class.positives() > 0.0).count() < 2 {
            return None;
        }
        if self == Self::Matthews {
            return Some(correlation(counts));
        }
        // As in scikit-learn, predicting a class that is not tested lowers the mean precision.
        let has_precision = self != Self::Tpr && self.needs_positives();
        let classes = (counts.iter())
            .filter(|class| class.positives() > 0.0 || has_precision && class.predicted() > 0.0);
        Some(classes.clone().map(rate).sum::<f64>() / classes.count() as f64)
    }
}

/// Gorodkin's correlation of the whole confusion matrix, which for two classes is Matthews's.
fn correlation(counts: &[Confusion]) -> f64 {
    let sum = |of: &dyn Fn(&Confusion) -> f64| counts.iter().map(of).sum::<f64>();
    let total = sum(&Confusion::positives);
    let covariance = sum(&|c| total * c.true_positives - c.positives() * c.predicted());
    let [of_truth, of_model] = [Confusion::positives, Confusion::predicted]
        .map(|size| sum(&|class| size(class) * (total - size(class))));
    if of_model > 0.0 { covariance / (of_truth * of_model).sqrt() } else { 0.0 }
}

impl Confusion {
    /// The expected counts of each class below `classes`, if each prediction is one of the
    /// `answers` at random.
    pub(super) fn of_guesses(truth: &[usize], answers: &[usize], classes: usize) -> Vec<Self> {
        let (mut sizes, mut shares) = (vec![0.0; classes], vec![0.0; classes]);
        truth.iter().for_each(|&class| sizes[class] += 1.0);
        answers.iter().for_each(|&class| shares[class] = 1.0 / answers.len() as f64);
        let counts = |(positives, share): (f64, f64)| {
            let negatives = truth.len() as f64 - positives;
            Self {
                true_positives: share * positives,
                false_positives: share * negatives,
                false_negatives: (1.0 - share) * positives,
                true_negatives: (1.0 - share) * negatives,
            }
        };
        sizes.into_iter().zip(shares).map(counts).collect()
    }

    fn positives(&self) -> f64 {
        self.true_positives + self.false_negatives
    }

    fn predicted(&self) -> f64 {
        self.true_positives + self.false_positives
    }

    /// The counts of each class below `classes`, from pairs of a true and a predicted class.
    pub fn by_class(pairs: impl Iterator<Item = (usize, usize)>, classes: usize) -> Vec<Self> {
        let (mut counts, mut total) = (vec![Self::default(); classes], 0.0);
        for (truth, predicted) in pairs {
            total += 1.0;
            if truth == predicted {
                counts[truth].true_positives += 1.0;
            } else {
                counts[truth].false_negatives += 1.0;
                counts[predicted].false_positives += 1.0;
            }
        }
        for of in &mut counts {
            of.true_negatives = total - of.true_positives - of.false_positives - of.false_negatives;
        }
        counts
    }

    /// The rate, or `None` where its formula divides by 0.
    pub fn rate(self, rate: Rate) -> Option<f64> {
        let (hits, alarms) = (self.true_positives, self.false_positives);
        let (misses, rejections) = (self.false_negatives, self.true_negatives);
        let (positives, called_positive) = (hits + misses, hits + alarms);
        let (negatives, called_negative) = (rejections + alarms, rejections + misses);
        let (numerator, denominator) = match rate {
            Rate::Tpr => (hits, positives),
            Rate::Tnr => (rejections, negatives),
            Rate::Ppv => (hits, called_positive),
            Rate::Npv => (rejections, called_negative),
            Rate::F { beta } => {
                ((1.0 + beta * beta) * hits, beta * beta * positives + called_positive)
            }
            Rate::Jaccard => (hits, positives + alarms),
            Rate::GMeasure => (hits, (positives * called_positive).sqrt()),
            Rate::Matthews => (
                hits * rejections - alarms * misses,
                (positives * called_positive * negatives * called_negative).sqrt(),
            ),
        };
        (denominator > 0.0).then(|| numerator / denominator)
    }
}
