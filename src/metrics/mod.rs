//! Scores of predictions against the truth.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    Accuracy,
}

impl Metric {
    pub const NAMED: [(&str, Self); 1] = [("accuracy", Self::Accuracy)];

    /// The score, from 0 to 1, of `(truth, predicted)` pairs.
    pub fn score(self, pairs: impl ExactSizeIterator<Item = (usize, usize)>) -> f64 {
        let total = pairs.len() as f64;
        match self {
            Self::Accuracy => pairs.filter(|(truth, guess)| truth == guess).count() as f64 / total,
        }
    }
}
