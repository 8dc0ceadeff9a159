//! What a data set's splits say of a score: its chance level, its interval, and whether it differs
//! from a rival's. `docs/statistics.md` has the formulas.

use std::collections::HashMap;

use itertools::Itertools;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use statrs::statistics::Statistics;

use super::estimates::{Estimate, mcnemar, wilson};
use crate::{
    learn::{class_count, members_by_class},
    metrics::{Metric, Prediction},
};

/// A bootstrap draws about this many objects in all, in this least and most number of samples.
const BOOTSTRAP_OBJECTS: usize = 2_000_000;
const BOOTSTRAP_SAMPLES: [usize; 2] = [200, 1000];

/// The strict p-value's margins. They have no theory: without them, equally good models get too many
/// stars in `tests/library/false_stars.rs`.
const FEW_OBSERVATIONS: f64 = 4.0;
const ONE_TRAINING_SET: f64 = 0.5;

/// The test objects of the splits that all models on a data set share.
pub struct TestSets {
    pub labels: Vec<usize>,
    /// Each object's group. An independent object has a group of its own.
    pub groups: Vec<usize>,
    /// The class that metrics set against the rest.
    pub positive: Option<usize>,
    /// Each split's test objects, in rising order.
    pub splits: Vec<Vec<usize>>,
    pub seed: u64,
}

/// How the uncertainty of a score is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Method {
    /// Several distinct test sets: the corrected resampled t-test, and its interval.
    Resampled,
    /// Accuracy on one set of independent objects: McNemar's test, and Wilson's interval.
    Binomial,
    /// Any other score on one test set.
    Bootstrap,
}

/// One model's scores, in the form that its [`Method`] takes.
pub struct Sample {
    pub method: Method,
    metric: Metric,
    mean: f64,
    /// The score on each distinct test set, of each prediction, or on each bootstrap sample.
    values: Vec<f64>,
    /// The splits that have a score.
    splits: usize,
    /// How many independent observations the score rests on.
    observations: f64,
    /// How many test sets the tested objects would fill if none were tested twice.
    disjoint_sets: f64,
    /// Test objects per other object. A sample of the training objects is drawn anew for each split,
    /// so its size does not say how much the splits share.
    test_ratio: f64,
}

/// By how much one model's score is above another's.
#[derive(Clone, Copy)]
pub struct Difference {
    pub mean: f64,
    pub p_value: Option<f64>,
    /// Significance goes by this p-value, since the textbook's finds too many differences.
    pub strict_p_value: Option<f64>,
    estimate: Option<Estimate>,
}

impl TestSets {
    /// The classes that are tested most often.
    pub fn most_frequent(&self) -> Vec<usize> {
        let mut sizes = vec![0; class_count(&self.labels)];
        self.splits.iter().flatten().for_each(|&object| sizes[self.labels[object]] += 1);
        (0..sizes.len()).max_set_by_key(|&class| sizes[class])
    }

    /// The score of always answering the most frequent class: the mean over the splits, or one
    /// score of all splits if they are `pooled`.
    pub fn chance(&self, metric: Metric, pooled: bool) -> Option<f64> {
        let answers = self.most_frequent();
        let score = |test: &Vec<usize>| metric.chance(&self.truth(test), &answers, self.positive);
        match pooled {
            true => score(&self.splits.concat()),
            false => Some(self.splits.iter().filter_map(score).mean()).filter(|m| !m.is_nan()),
        }
    }

    /// The sample of a model with these `scores` on the splits. Its `predictions` are needed only if
    /// there is a single test set.
    pub fn sample(
        &self,
        metric: Metric,
        scores: &[Option<f64>],
        predictions: impl FnOnce() -> Vec<Vec<Prediction>>,
    ) -> Option<Sample> {
        let scored = scores.iter().positions(Option::is_some).collect_vec();
        let mut repeats: HashMap<_, Vec<_>> = HashMap::new();
        scored
            .iter()
            .for_each(|&split| repeats.entry(&self.splits[split]).or_default().push(split));
        let repeats = repeats.into_values().sorted().collect_vec();
        let sets = || repeats.iter().map(|splits| &self.splits[splits[0]]);
        let tested = sets().flatten().copied().sorted_unstable().dedup().collect_vec();

        let (method, values) = match &repeats[..] {
            [] => return None,
            // The results don't hold each object's error or likelihood.
            [_] if !metric.needs_labels() => return None,
            [splits] => {
                let all = predictions();
                self.of_one_set(metric, &tested, &splits.iter().map(|&s| &all[s][..]).collect_vec())
            }
            _ => {
                let mean = |splits: &Vec<usize>| splits.iter().filter_map(|&s| scores[s]).mean();
                (Method::Resampled, repeats.iter().map(mean).collect())
            }
        };
        let test_size = self.splits.iter().map(|test| test.len() as f64).mean();
        Some(Sample {
            method,
            metric,
            mean: scores.iter().flatten().mean(),
            values,
            splits: scored.len(),
            observations: self.observations(metric, &tested),
            disjoint_sets: (tested.len() * repeats.len()) as f64
                / sets().map(Vec::len).sum::<usize>() as f64,
            test_ratio: test_size / (self.labels.len() as f64 - test_size),
        })
    }

    /// `repeats` has the predictions for the `test` objects under each seed.
    fn of_one_set(
        &self,
        metric: Metric,
        test: &[usize],
        repeats: &[&[Prediction]],
    ) -> (Method, Vec<f64>) {
        let truth = self.truth(test);
        let groups = members_by_class(0.., &test.iter().map(|&i| self.groups[i]).collect_vec());
        if metric == Metric::Accuracy && groups.len() == test.len() {
            let pairs = repeats.iter().flat_map(|predictions| predictions.iter().zip(&truth));
            let hits = pairs.map(|(given, &class)| f64::from(given.class == class));
            return (Method::Binomial, hits.collect());
        }
        // Rivals draw the same samples, so their scores are paired.
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        let score_a_sample = |_| {
            let drawn = groups.iter().flat_map(|_| &groups[random.random_range(0..groups.len())]);
            let drawn = drawn.copied().collect_vec();
            let truth = drawn.iter().map(|&place| truth[place]).collect_vec();
            let scores = repeats.iter().map(|predictions| {
                let given = drawn.iter().map(|&place| &predictions[place]).collect_vec();
                metric.score(&truth, &given, self.positive)
            });
            Some(scores.sum::<Option<f64>>()? / repeats.len() as f64)
        };
        let [least, most] = BOOTSTRAP_SAMPLES;
        let samples = (BOOTSTRAP_OBJECTS / test.len()).clamp(least, most);
        (Method::Bootstrap, (0..samples).filter_map(score_a_sample).collect())
    }

    /// The `tested` groups. A metric that weighs classes alike rests mostly on the small ones, so
    /// their numbers of groups are combined as Satterthwaite combines degrees of freedom.
    fn observations(&self, metric: Metric, tested: &[usize]) -> f64 {
        let stratum =
            |&i: &usize| Some((metric.stratum(self.labels[i], self.positive)?, self.groups[i]));
        let members = tested.iter().filter_map(stratum).unique();
        let sizes = members.counts_by(|(stratum, _)| stratum).into_values().sorted().collect_vec();
        let sum = |power| sizes.iter().map(|&size| (size as f64).powi(power)).sum::<f64>();
        let groups = tested.iter().unique_by(|&&object| self.groups[object]).count() as f64;
        if let [only] = sizes[..] { only as f64 } else { groups.min(sum(-1).powi(2) / sum(-3)) }
    }

    fn truth(&self, test: &[usize]) -> Vec<usize> {
        test.iter().map(|&object| self.labels[object]).collect()
    }
}

impl Sample {
    /// The confidence interval of the mean, within what a score can be.
    pub fn interval(&self, alpha: f64) -> Option<[f64; 2]> {
        let [low, high] = self.metric.ends();
        match self.estimate(self.mean, &self.values).and_then(|e| e.interval(alpha)) {
            Some(ends) => Some(ends.map(|end| end.clamp(low, high))),
            None if (high - low).is_finite() => {
                let ends = wilson((self.mean - low) / (high - low), self.observations, alpha);
                Some(ends.map(|share| low + share * (high - low)))
            }
            None => None,
        }
    }

    /// True if the interval is Wilson's, as it also is for scores that have no spread.
    pub fn has_wilson_interval(&self) -> bool {
        self.metric.needs_labels()
            && self.estimate(self.mean, &self.values).is_none_or(|e| !e.has_spread())
    }

    /// The `rival` has the same metric and the same test sets.
    pub fn minus(&self, rival: &Self) -> Difference {
        let mean = self.mean - rival.mean;
        let values = self.values.iter().zip_eq(&rival.values).map(|(a, b)| a - b).collect_vec();
        // One test set does not show how another training set would change the difference.
        let training_variance = 1.0 + ONE_TRAINING_SET * self.test_ratio;
        if self.method == Method::Binomial {
            let count = |sign| values.iter().filter(|&&v| v == sign).count() as f64;
            let [won, lost] = [1.0, -1.0].map(|sign| count(sign) / self.splits as f64);
            let [p_value, strict_p_value] =
                [1.0, training_variance].map(|factor| Some(mcnemar(won / factor, lost / factor)));
            let estimate = Estimate::of_discordant(won, lost, self.observations);
            return Difference { mean, p_value, strict_p_value, estimate };
        }
        let estimate = self.estimate(mean, &values);
        let strict = if self.method == Method::Bootstrap {
            estimate.map(|estimate| estimate.with_variance_times(training_variance))
        } else {
            // Testing the same objects again adds no evidence.
            let Self { observations, disjoint_sets, test_ratio, .. } = *self;
            let factor =
                (1.0 / disjoint_sets + test_ratio) * (1.0 + FEW_OBSERVATIONS / observations);
            let count = observations.max(disjoint_sets).clamp(2.0, values.len() as f64);
            Estimate::with_error(mean, values.iter().std_dev() * factor.sqrt(), count - 1.0)
        };
        let [p_value, strict_p_value] = [estimate, strict].map(|estimate| estimate?.p_value());
        Difference { mean, p_value, strict_p_value, estimate }
    }

    /// The estimate from the sample's own `values`, or from their differences from a rival's.
    fn estimate(&self, mean: f64, values: &[f64]) -> Option<Estimate> {
        match self.method {
            Method::Resampled => {
                Estimate::new(mean, values.std_dev(), values.len(), self.test_ratio)
            }
            Method::Binomial => None,
            Method::Bootstrap => {
                // The bootstrap's variance divides by n, where an unbiased one divides by n − 1.
                let count = self.observations.max(2.0);
                let error = values.std_dev() * (count / (count - 1.0)).sqrt();
                Estimate::with_error(mean, error, count - 1.0)
            }
        }
    }
}

impl Difference {
    /// The confidence interval, unless the difference has no spread.
    pub fn interval(self, alpha: f64) -> Option<[f64; 2]> {
        self.estimate?.interval(alpha)
    }
}
