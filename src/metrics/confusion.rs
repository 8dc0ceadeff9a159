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

impl Confusion {
    /// Of each class below `classes`, from pairs of a true and a predicted class.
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

    /// `None` where the formula divides by 0.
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
