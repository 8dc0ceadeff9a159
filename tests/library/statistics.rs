//! The tests that compare models, against SciPy 1.17 and, for Holm's method, statsmodels.

use proptest::{collection::vec, prelude::*};
use proxlab::internals::{
    eval::{Estimate, Ranking, Sample, TestSets, holm},
    metrics::{Metric, Prediction},
};

use crate::samples::config;

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-8, "{found} is not {expected}");
}

/// Ten differences with this mean and deviation, from ten folds.
#[test]
fn the_corrected_t_test_and_its_interval() {
    let estimate = |test_ratio| Estimate::new(0.021, 0.026012817353502228, 10, test_ratio).unwrap();
    // Without the correction, it is `ttest_1samp`.
    assert_near(estimate(0.0).p_value().unwrap(), 0.031047244280264136);
    assert_near(estimate(1.0 / 9.0).p_value().unwrap(), 0.11279067114337354);
    for (alpha, [low, high]) in [
        (0.05, [-0.00603744889046481, 0.04803744889046481]),
        (0.01, [-0.017842244828615073, 0.05984224482861507]),
    ] {
        let ends = estimate(1.0 / 9.0).interval(alpha).unwrap();
        assert_near(ends[0], low);
        assert_near(ends[1], high);
    }
}

#[test]
fn nothing_is_significant_without_a_spread() {
    assert!(Estimate::new(0.5, 0.1, 1, 0.25).is_none());
    assert_eq!(Estimate::new(0.0, 0.0, 3, 0.5).unwrap().p_value(), Some(1.0));
    assert_eq!(Estimate::new(0.25, 1e-17, 3, 0.5).unwrap().p_value(), None);
}

/// A model on objects of two alternating classes, in groups of `group_size`.
fn sample(
    metric: Metric,
    splits: &[Vec<usize>],
    group_size: usize,
    is_right: impl Fn(usize) -> bool,
) -> Sample {
    let sets = TestSets {
        labels: (0..1000).map(|object| object % 2).collect(),
        groups: (0..1000).map(|object| object / group_size).collect(),
        positive: None,
        splits: splits.into(),
        seed: 0,
    };
    let predict = |&i: &usize| Prediction::new((i + usize::from(!is_right(i))) % 2, Vec::new());
    let predictions =
        Vec::from_iter(splits.iter().map(|test| Vec::from_iter(test.iter().map(predict))));
    let score = |(test, given): (&Vec<usize>, &Vec<Prediction>)| {
        metric.score(&Vec::from_iter(test.iter().map(|i| i % 2)), given, None)
    };
    let scores = Vec::from_iter(splits.iter().zip(&predictions).map(score));
    sets.sample(metric, &scores, || predictions).unwrap()
}

/// `binomtest`'s interval for 42 of 50, and its p-value for 3 of 15.
#[test]
fn accuracy_on_one_test_set_has_wilsons_interval_and_mcnemars_test() {
    let test = [Vec::from_iter(0..50)];
    let better = sample(Metric::Accuracy, &test, 1, |object| object >= 8);
    let worse = sample(Metric::Accuracy, &test, 1, |object| !(3..20).contains(&object));
    let [low, high] = better.interval(0.05).unwrap();
    assert_near(low, 0.7148578393696501);
    assert_near(high, 0.916625793219666);
    assert_near(better.minus(&worse).p_value.unwrap(), 0.03515625);
    let [low, high] = better.minus(&better).interval(0.05).unwrap();
    assert!(low < 0.0 && high > 0.0 && better.minus(&better).p_value == Some(1.0));
}

/// The mean of n hits of probability p has the variance p (1 − p) / n.
#[test]
fn a_bootstrap_draws_objects_or_whole_groups() {
    let test = [Vec::from_iter(0..800)];
    for (metric, group_size) in [(Metric::BalancedAccuracy, 1), (Metric::Accuracy, 8)] {
        let [low, high] =
            sample(metric, &test, group_size, |object| object >= 160).interval(0.05).unwrap();
        let expected = 2.0 * 1.96 * (0.16 * group_size as f64 / 800.0).sqrt();
        assert!(((high - low) / expected - 1.0).abs() < 0.08, "{metric}: {low} to {high}");
    }
}

#[test]
fn scores_without_a_spread_get_wilsons_interval() {
    let folds = Vec::from_iter((0..5).map(|fold| Vec::from_iter(10 * fold..10 * fold + 10)));
    for splits in [&folds[..], &[folds.concat()]] {
        for metric in [Metric::Accuracy, Metric::BalancedAccuracy] {
            let perfect = sample(metric, splits, 1, |_| true);
            assert_near(perfect.interval(0.05).unwrap()[0], 0.9286524008666412);
            assert!(perfect.minus(&perfect).interval(0.05).is_none_or(|[low, high]| low < high));
        }
    }
}

#[test]
fn holms_adjustment() {
    let adjusted = holm(&[0.01, 0.04, 0.03, 0.005, 0.6, 0.7].map(Some));
    for (found, expected) in adjusted.into_iter().zip([0.05, 0.12, 0.12, 0.03, 1.0, 1.0]) {
        assert_near(found.unwrap(), expected);
    }
    assert_eq!(holm(&[None, Some(0.25)]), [None, Some(0.5)]);
}

#[test]
fn friedmans_and_nemenyis_tests_with_ties() {
    let scores = [
        [0.9, 0.85, 0.8, 0.7],
        [0.8, 0.8, 0.75, 0.6],
        [0.95, 0.9, 0.92, 0.88],
        [0.7, 0.72, 0.65, 0.65],
        [0.85, 0.8, 0.1 + 0.7, 0.8],
        [0.6, 0.5, 0.55, 0.4],
    ];
    let ranking = Ranking::new(&scores.map(Vec::from)).unwrap();
    assert_eq!(ranking.mean_ranks, [1.25, 2.25, 2.75, 3.75]);
    assert_near(ranking.statistic, 13.0);
    assert_near(ranking.p_value, 0.004636605438041712);
    assert_near(ranking.p_value_of(1.5), 0.18328657955037908);
    assert_near(ranking.critical_difference(0.05), 1.9148432265902378);
}

/// `studentized_range.ppf` with infinite degrees of freedom, at 0.95 and 0.9.
#[test]
fn the_critical_difference_for_few_and_for_many_methods() {
    for (methods, quantiles) in [
        (2, [2.771807648699355, 2.3261743073533476]),
        (3, [3.314493155398122, 2.9023802134282515]),
        (20, [5.0116887941184425, 4.694104409490512]),
        (100, [6.084637537173171, 5.812496242333562]),
    ] {
        let ranking = Ranking::new(&vec![vec![0.5; methods]; 12]).unwrap();
        assert_eq!(ranking.p_value, 1.0);
        let unit = ((methods * (methods + 1)) as f64).sqrt() / 12.0;
        for (alpha, quantile) in [0.05, 0.1].into_iter().zip(quantiles) {
            assert_near(ranking.critical_difference(alpha) / unit, quantile);
        }
    }
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn holm_rejects_what_the_stepwise_procedure_does(p_values in vec(0.0..0.1f64, 1..12)) {
        let mut rising = p_values.clone();
        rising.sort_by(f64::total_cmp);
        let passes = |(rank, p): &(usize, &f64)| **p < 0.05 / (rising.len() - rank) as f64;
        let last = rising.iter().enumerate().take_while(passes).last().map_or(-1.0, |(_, p)| *p);
        let adjusted = holm(&Vec::from_iter(p_values.iter().copied().map(Some)));
        for (p, adjusted) in p_values.into_iter().zip(adjusted) {
            prop_assert_eq!(adjusted.unwrap() < 0.05, p <= last);
        }
    }
}
