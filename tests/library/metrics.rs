//! Metrics against values worked out by hand, and the choice among scores.

use proptest::{collection::vec, prelude::*};
use proxlab::internals::{
    eval::selection::best,
    metrics::{Metric, Prediction, Rate, Thresholds},
};

use crate::samples::config;

fn score(name: &str, truth: &[usize], predicted: &[usize], positive: Option<usize>) -> Option<f64> {
    let named = Metric::NAMED.iter().find(|(other, _)| *other == name);
    let metric = named.map_or(Metric::Rate(Rate::F { beta: 2.0 }), |(_, metric)| *metric);
    assert_eq!(metric.to_string(), name);
    let sure = |&class: &usize| {
        Prediction::new(class, (0..=class).map(|other| f64::from(other == class)).collect())
    };
    metric.score(truth, &Vec::from_iter(predicted.iter().map(sure)), positive)
}

/// By falling score the objects are +, −, a tie of + and −, and +.
#[test]
fn curves() {
    let objects = vec![(0.5, false), (0.9, true), (0.1, true), (0.7, false), (0.5, true)];
    let thresholds = Thresholds::new(objects).unwrap();
    let rates = [0.0, 0.25, 0.5, 0.75, 1.0];
    assert_eq!(rates.map(|fpr| 3.0 * thresholds.tpr_at(fpr)), [1.0, 1.0, 1.0, 1.5, 3.0]);
    assert_eq!(rates.map(|recall| thresholds.precision_at(recall)), [1.0, 1.0, 0.5, 0.6, 0.6]);
    assert!((thresholds.average_precision() - 0.7).abs() < 1e-15);
}

/// TP = 3, FN = 1, FP = 2 and TN = 4.
#[test]
fn two_classes() {
    let (truth, predicted) = ([1, 1, 1, 1, 0, 0, 0, 0, 0, 0], [1, 1, 1, 0, 1, 1, 0, 0, 0, 0]);
    for (name, expected) in [
        ("accuracy", 0.7),
        ("balanced-accuracy", 17.0 / 24.0),
        ("tpr", 0.75),
        ("tnr", 4.0 / 6.0),
        ("ppv", 0.6),
        ("npv", 0.8),
        ("f1", 6.0 / 9.0),
        ("f2", 15.0 / 21.0),
        ("jaccard", 0.5),
        ("g-measure", 0.45f64.sqrt()),
        ("mcc", 10.0 / 600f64.sqrt()),
        ("auroc", 17.0 / 24.0),
        // 10 pairs are together on both sides, of 21 and 20, and of 45 in all.
        ("ari", (10.0 - 420.0 / 45.0) / (20.5 - 420.0 / 45.0)),
    ] {
        let found = score(name, &truth, &predicted, Some(1)).unwrap();
        assert!((found - expected).abs() < 1e-15, "{name} is {found}");
    }
}

#[test]
fn many_classes_are_averaged_over_those_that_are_tested() {
    let (truth, predicted) = ([0, 0, 0, 0, 2, 2, 3], [0, 0, 1, 2, 2, 3, 3]);
    assert_eq!(score("tpr", &truth, &predicted, None), Some(2.0 / 3.0));
    assert_eq!(score("ppv", &truth, &predicted, Some(1)), None);
}

/// The first model predicts a class that is not tested, and the second never predicts one that is.
#[test]
fn many_classes_score_as_in_scikit_learn() {
    for (predicted, expected) in [
        ([0, 0, 1, 2, 2, 3, 3], [0.44095855184409843, 0.5, 0.45833333333333326]),
        ([0, 0, 0, 2, 2, 0, 2], [0.23145502494313785, 0.3611111111111111, 0.3833333333333333]),
    ] {
        for (name, expected) in ["mcc", "ppv", "f1"].into_iter().zip(expected) {
            let found = score(name, &[0, 0, 0, 0, 2, 2, 3], &predicted, None).unwrap();
            assert!((found - expected).abs() < 1e-15, "{name} is {found}");
        }
    }
}

#[test]
fn only_the_test_objects_leave_a_score_undefined() {
    for name in ["ppv", "g-measure", "mcc"] {
        assert_eq!(
            score(name, &[0, 1], &[0, 0], Some(1)),
            Some(0.0),
            "{name} with no positive call"
        );
    }
    for name in ["tpr", "f1", "jaccard", "auroc", "balanced-accuracy"] {
        assert_eq!(score(name, &[0, 0], &[0, 0], Some(1)), None, "{name} with no positive object");
    }
    assert_eq!(score("f1", &[0, 1], &[0, 0], Some(1)), Some(0.0));
}

#[test]
fn the_best_candidate_has_most_defined_scores_then_the_highest_mean_then_the_first_place() {
    assert_eq!(
        best(Metric::Accuracy, [[Some(1.0), None], [Some(0.1), Some(0.2)], [Some(0.2), Some(0.2)]]),
        2
    );
    assert_eq!(
        best(Metric::Accuracy, [[Some(0.3), Some(0.0)], [Some(0.1), Some(0.2)]]),
        0,
        "0.1 + 0.2 rounds up"
    );
    assert_eq!(best(Metric::QuantizationError, [[Some(3e-20)], [Some(2e-20)], [Some(1.0)]]), 1);
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn rivals_have_scores_on_the_same_splits(
        objects in vec([0..3usize, 0..3usize, 0..3usize], 1..6),
        positive in proptest::option::of(0..3usize),
    ) {
        let [truth, first, second] = [0, 1, 2].map(|k| Vec::from_iter(objects.iter().map(|o| o[k])));
        for (name, _) in Metric::NAMED {
            let [first, second] = [&first, &second].map(|given| score(name, &truth, given, positive));
            prop_assert_eq!(first.is_some(), second.is_some(), "{}", name);
        }
    }

    #[test]
    fn auroc_counts_the_pairs(objects in vec((0..5u8, any::<bool>()), 0..30)) {
        let side = |positive| objects.iter().filter(move |object| object.1 == positive);
        let pairs = side(true).flat_map(|p| side(false).map(|n| f64::from(p.0.cmp(&n.0) as i8 + 1) / 2.0));
        let pairs: Vec<f64> = pairs.collect();
        let expected = (!pairs.is_empty()).then(|| pairs.iter().sum::<f64>() / pairs.len() as f64);
        let thresholds = Thresholds::new(objects.iter().map(|&(score, p)| (score.into(), p)).collect());
        prop_assert_eq!(thresholds.map(|thresholds| thresholds.auroc()), expected);
    }
}
