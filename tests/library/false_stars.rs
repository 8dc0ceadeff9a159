//! How often a star appears where two models are equally good. `LONG_SIMULATION=1` takes the 1000
//! draws of `docs/statistics.md`, and prints its table.

use itertools::{Itertools, iproduct};
use proxlab::internals::{
    eval::{Population, Scheme, TestSets},
    metrics::{Metric, Prediction},
};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use rayon::prelude::*;

const ALPHA: f64 = 0.05;
const MOST_STARS: f64 = 0.07;

struct Design {
    name: &'static str,
    class_sizes: [usize; 2],
    groups: Option<usize>,
    scheme: Scheme,
}

fn designs() -> [Design; 21] {
    let folds = |folds, repeats| Scheme::Folds { folds, repeats };
    let holdouts = |test_fraction, repeats| Scheme::Holdout { test_fraction, repeats };
    [
        ("10 folds", [30, 30], None, folds(10, 1)),
        ("5 × 10 folds", [30, 30], None, folds(10, 5)),
        ("10 × 10 folds", [30, 30], None, folds(10, 10)),
        ("5 × 5 folds, a class of 5", [40, 5], None, folds(5, 5)),
        ("5 × 3 folds, a class of 3", [40, 3], None, folds(3, 5)),
        ("5 × 2 folds, a class of 2", [40, 2], None, folds(2, 5)),
        ("4 folds of 4 groups", [32, 32], Some(4), folds(4, 1)),
        ("10 × 4 folds of 4 groups", [32, 32], Some(4), folds(4, 10)),
        ("6 folds of 6 groups", [24, 24], Some(6), folds(6, 1)),
        ("10 folds of 12 groups", [36, 36], Some(12), folds(10, 1)),
        ("5 × 3 folds of 6 groups", [30, 30], Some(6), folds(3, 5)),
        ("5 × 10 folds of 20 groups", [40, 40], Some(20), folds(10, 5)),
        ("3 hold-outs of 10%", [100, 100], None, holdouts(0.1, 3)),
        ("3 hold-outs of 10% of 20 groups", [100, 100], Some(20), holdouts(0.1, 3)),
        ("20 hold-outs of 20%", [30, 30], None, holdouts(0.2, 20)),
        ("leave-one-out", [20, 20], None, Scheme::LeaveOneOut),
        ("leave-one-out of 8 groups", [32, 32], Some(8), Scheme::LeaveOneOut),
        ("one test set of 30%", [100, 100], None, holdouts(0.3, 1)),
        ("one test set of 75%", [100, 100], None, holdouts(0.75, 1)),
        ("one test set of 30%, a class of 15", [100, 15], None, holdouts(0.3, 1)),
        ("one test set of 30% of 20 groups", [100, 100], Some(20), holdouts(0.3, 1)),
    ]
    .map(|(name, class_sizes, groups, scheme)| Design { name, class_sizes, groups, scheme })
}

type Point = [f64; 2];

/// One stable and one unstable classifier.
#[derive(Clone, Copy)]
enum Rule {
    NearestMean,
    NearestNeighbour,
}

impl Rule {
    fn predict(self, points: &[Point], labels: &[usize], test: &[usize]) -> Vec<Prediction> {
        let training = (0..labels.len()).filter(|object| test.binary_search(object).is_err());
        let mut references = training.map(|object| (points[object], labels[object])).collect_vec();
        if let Self::NearestMean = self {
            let mean = |class| {
                let members = references.iter().filter(|(_, label)| *label == class);
                let count = members.clone().count() as f64;
                ([0, 1].map(|f| members.clone().map(|(x, _)| x[f] / count).sum()), class)
            };
            references = [0, 1].map(mean).into();
        }
        let predict = |&object: &usize| {
            let [x, y] = points[object];
            let distances =
                references.iter().map(|&([u, v], c)| ((x - u).powi(2) + (y - v).powi(2), c));
            Prediction::new(distances.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1, Vec::new())
        };
        test.iter().map(predict).collect()
    }
}

fn normal(random: &mut ChaCha8Rng) -> f64 {
    let (radius, angle): (f64, f64) = (random.random(), random.random());
    (-2.0 * (1.0 - radius).ln()).sqrt() * (std::f64::consts::TAU * angle).cos()
}

impl Design {
    /// Draws data, and gives each of two models features of its own, in which the classes' means
    /// are its `gap` apart. True for accuracy and for balanced accuracy if one of them gets a star.
    fn stars(&self, rule: Rule, gaps: [f64; 2], seed: u64) -> [bool; 2] {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let labels = [vec![0; self.class_sizes[0]], vec![1; self.class_sizes[1]]].concat();
        let units = self.groups.unwrap_or(labels.len());
        let groups = (0..labels.len()).map(|object| object % units).collect_vec();
        let population = Population { labels: &labels, groups: self.groups.map(|_| &groups[..]) };
        let splits = self.scheme.splits(population, seed).unwrap();
        let splits = splits.into_iter().map(|split| split.test).collect_vec();
        let predictions = gaps.map(|gap| {
            // The objects of one class in one group share an offset.
            let offsets = (0..4 * units).map(|_| 0.7 * normal(&mut random)).collect_vec();
            let point = |(&class, &group): (&usize, &usize)| {
                [0, 1].map(|feature| {
                    let offset =
                        self.groups.map_or(0.0, |_| offsets[4 * group + 2 * class + feature]);
                    gap * (class * feature) as f64 + offset + normal(&mut random)
                })
            };
            let points = labels.iter().zip(&groups).map(point).collect_vec();
            splits.iter().map(|test| rule.predict(&points, &labels, test)).collect_vec()
        });
        let sets = TestSets { labels, groups, positive: None, splits, seed };
        [Metric::Accuracy, Metric::BalancedAccuracy].map(|metric| {
            let [first, second] = predictions.each_ref().map(|predictions| {
                let score = |(test, given): (&Vec<usize>, &Vec<Prediction>)| {
                    metric.score(&test.iter().map(|&i| sets.labels[i]).collect_vec(), given, None)
                };
                let scores = sets.splits.iter().zip(predictions).map(score).collect_vec();
                sets.sample(metric, &scores, || predictions.clone())
            });
            let is_pooled = self.scheme == Scheme::LeaveOneOut && metric != Metric::Accuracy;
            let pair = first.zip(second).filter(|_| !is_pooled);
            pair.and_then(|(a, b)| a.minus(&b).strict_p_value).is_some_and(|p| p < ALPHA)
        })
    }

    /// The share of the `draws` with a star, for each metric.
    fn rates(&self, rule: Rule, gaps: [f64; 2], draws: u64) -> [f64; 2] {
        let stars: Vec<_> =
            (0..draws).into_par_iter().map(|seed| self.stars(rule, gaps, seed)).collect();
        [0, 1]
            .map(|metric| stars.iter().filter(|stars| stars[metric]).count() as f64 / draws as f64)
    }
}

#[test]
fn equally_good_models_seldom_get_a_star() {
    let is_long = std::env::var_os("LONG_SIMULATION").is_some();
    let (draws, mut worst) = (if is_long { 1000 } else { 40 }, 0f64);
    for design in designs() {
        let cases = iproduct!([Rule::NearestMean, Rule::NearestNeighbour], [0.0, 1.5]);
        let rates = cases.map(|(rule, gap)| design.rates(rule, [gap; 2], draws)).collect_vec();
        let [of_accuracy, of_balanced] = [0, 1].map(|metric| rates.iter().map(move |r| r[metric]));
        let shown =
            |rates: Vec<f64>| rates.iter().map(|rate| format!("{:.1}", 100.0 * rate)).join(" / ");
        let all = of_accuracy.clone().chain(of_balanced.clone());
        let [power, _] =
            design.rates(Rule::NearestMean, [2.0, 0.0], if is_long { draws } else { 1 });
        println!(
            "| {} | {} | {} | {:.0} |",
            design.name,
            shown(of_accuracy.collect()),
            shown(of_balanced.collect()),
            100.0 * power
        );
        // Few draws are too noisy for each case alone.
        worst = worst.max(if is_long { all.fold(0.0, f64::max) } else { all.sum::<f64>() / 8.0 });
    }
    assert!(worst <= MOST_STARS, "{worst}");
}

#[test]
fn a_far_better_model_mostly_gets_a_star() {
    let has_room = |design: &&Design| {
        design.class_sizes[1] >= 20
            && design.groups.is_none_or(|count| count > 6)
            && design.scheme.count() != Some(3)
    };
    for design in designs().iter().filter(has_room) {
        let [rate, _] = design.rates(Rule::NearestMean, [4.0, 0.0], 20);
        assert!(rate >= 0.5, "{}: {rate}", design.name);
    }
}
