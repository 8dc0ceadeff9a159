//! Splits are stratified, complete and stable.

use itertools::Itertools;
use proptest::{collection::vec, prelude::*};
use proxlab::internals::eval::{Population, Scheme, Split};

use crate::samples::config;

fn ungrouped(labels: &[usize]) -> Population<'_> {
    Population { labels, groups: None }
}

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
        let splits = Scheme::Folds { folds, repeats: 2 }.splits(ungrouped(&labels), seed).unwrap();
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
    fn no_split_divides_a_group(objects in vec((0..4usize, 0..15usize), 30..90), folds in 2..6usize, seed: u64) {
        let (labels, groups): (Vec<_>, Vec<_>) = objects.into_iter().unzip();
        let population = Population { labels: &labels, groups: Some(&groups) };
        let holdout = Scheme::Holdout { test_fraction: 0.05, repeats: 2 };
        for scheme in [Scheme::Folds { folds, repeats: 1 }, Scheme::LeaveOneOut, holdout.clone()] {
            let splits = scheme.splits(population, seed).unwrap();
            for split in &splits {
                let training = split.training(labels.len());
                prop_assert!(!split.test.is_empty() && !training.is_empty());
                prop_assert!(training.iter().all(|&i| split.test.iter().all(|&j| groups[i] != groups[j])));
            }
            let tested = splits.iter().flat_map(|split| split.test.clone()).sorted();
            prop_assert!(scheme == holdout || tested.eq(0..labels.len()));
        }
    }

    #[test]
    fn groups_of_equal_size_are_stratified(seed: u64) {
        let groups = Vec::from_iter((0..90).map(|object| object / 3));
        let labels = Vec::from_iter(groups.iter().map(|group| usize::from(group % 3 == 0)));
        let population = Population { labels: &labels, groups: Some(&groups) };
        let holdout = Scheme::Holdout { test_fraction: 0.2, repeats: 2 };
        for scheme in [Scheme::Folds { folds: 5, repeats: 2 }, holdout] {
            let splits = scheme.splits(population, seed).unwrap();
            prop_assert!(splits.iter().all(|split| is_stratified(split, &labels, 0.2)));
            prop_assert!(splits.iter().map(|split| &split.test).all_unique(), "the repeats differ");
        }
    }

    #[test]
    fn samples_are_nested_and_hold_each_class_in_proportion(labels in vec(0..4usize, 12..80), seed: u64) {
        let (classes, mut smaller) = (labels.iter().unique().count(), Vec::new());
        for size in classes..=labels.len() {
            let sample = ungrouped(&labels).sample(size, seed);
            prop_assert!(sample.len() == size && smaller.iter().all(|object| sample.contains(object)));
            let counts = sample.iter().counts_by(|&object| labels[object]);
            prop_assert_eq!(counts.len(), classes);
            for (class, total) in labels.iter().counts() {
                let share = (total * size) as f64 / labels.len() as f64;
                prop_assert!((counts[class] as f64 - share).abs() < 2.5);
            }
            smaller = sample;
        }
    }

    #[test]
    fn holdouts_take_their_share(labels in vec(0..5usize, 12..80), test_fraction in 0.1..0.9, seed: u64) {
        for split in (Scheme::Holdout { test_fraction, repeats: 3 }).splits(ungrouped(&labels), seed).unwrap() {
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
    let splits = Scheme::Folds { folds: 2, repeats: 2 }.splits(ungrouped(&labels), 1).unwrap();
    assert_eq!([&splits[0].test, &splits[2].test], [&[0, 1, 2, 7, 9], &[0, 2, 5, 6, 9]]);
}
