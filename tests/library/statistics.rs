//! The tests that compare models, against SciPy 1.17 and, for Holm's method, statsmodels.

use proptest::{collection::vec, prelude::*};
use proxlab::internals::eval::{Estimate, Ranking, holm};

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
        let ends = estimate(1.0 / 9.0).interval(alpha);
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
