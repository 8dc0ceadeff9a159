//! Splits are stratified, complete and stable.

use proptest::{collection::vec, prelude::*};
use proxlab::eval::{Scheme, Split};

use crate::samples::config;

/// Each class has its `share` of test objects, rounded up or down.
fn is_stratified(split: &Split, labels: &[usize], share: f64) -> bool {
    labels.iter().all(|class| {
        let size = labels.iter().filter(|&label| label == class).count();
        let tested = split.test.iter().filter(|&&object| labels[object] == *class).count();
        (tested as f64 - share * size as f64).abs() < 1.0
    })
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn folds_test_each_object_once(labels in vec(0..5usize, 12..80), folds in 2..12usize, seed: u64) {
        let splits = Scheme::Folds { folds, repeats: 2 }.splits(&labels, seed).unwrap();
        prop_assert_eq!(splits.len(), 2 * folds);
        for repeat in splits.chunks(folds) {
            let mut tested: Vec<_> = repeat.iter().flat_map(|split| split.test.clone()).collect();
            tested.sort_unstable();
            prop_assert_eq!(tested, Vec::from_iter(0..labels.len()));
            for split in repeat {
                prop_assert!(is_stratified(split, &labels, 1.0 / folds as f64));
                prop_assert!(split.test.len().abs_diff(labels.len() / folds) <= 1);
                let training = split.training(labels.len());
                prop_assert_eq!(training.len() + split.test.len(), labels.len());
                prop_assert!(training.iter().all(|object| !split.test.contains(object)));
            }
        }
    }

    #[test]
    fn holdouts_take_their_share(labels in vec(0..5usize, 12..80), test_fraction in 0.1..0.9, seed: u64) {
        for split in (Scheme::Holdout { test_fraction, repeats: 3 }).splits(&labels, seed).unwrap() {
            prop_assert_eq!(split.test.len(), (test_fraction * labels.len() as f64).round() as usize);
            prop_assert!(split.test.is_sorted_by(|a, b| a < b));
            prop_assert!(is_stratified(&split, &labels, split.test.len() as f64 / labels.len() as f64));
        }
    }
}

/// Published numbers rest on these, so an update of the random generator must not move them.
#[test]
fn a_seed_always_gives_the_same_splits() {
    let labels = [0, 0, 0, 0, 0, 0, 1, 1, 1, 1];
    let splits = Scheme::Folds { folds: 2, repeats: 2 }.splits(&labels, 1).unwrap();
    assert_eq!([&splits[0].test, &splits[2].test], [&[0, 1, 2, 7, 9], &[0, 2, 5, 6, 9]]);
}
