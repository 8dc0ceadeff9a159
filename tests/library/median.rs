//! The swap engine against the plain version.

use std::iter::repeat_with;

use proptest::{prelude::*, sample::select};
use proxlab::internals::learn::{
    Model,
    median::{Median, MedianModel, Objective, Optimizer, Search, Start},
};

use crate::{
    plain::{Plain, ROUNDING},
    samples::{SHAPES, Sample, Shape, config},
};

const ORDINARY: [Objective; 5] = [
    Objective::Rslvq { sigma: Some(0.3) },
    Objective::Glvq1 { alpha: 4.0 },
    Objective::Glvq1 { alpha: 2.001 },
    Objective::Glvq2 { sigma: 0.2 },
    Objective::Npc,
];

/// These overflow and underflow a naive implementation.
const EXTREME: [Objective; 4] = [
    Objective::Rslvq { sigma: Some(0.07) },
    Objective::Rslvq { sigma: Some(0.005) },
    Objective::Rslvq { sigma: Some(50.0) },
    Objective::Glvq2 { sigma: 0.001 },
];

pub fn samples(shapes: &'static [Shape]) -> impl Strategy<Value = Sample> {
    (select(shapes), 6..45usize, 2..5usize, any::<u64>())
        .prop_map(|(shape, size, classes, seed)| Sample::new(shape, size, classes, seed))
}

pub fn medians(objectives: Vec<Objective>) -> impl Strategy<Value = Median> {
    let choices = (select(&Optimizer::NAMED), select(&Search::NAMED), select(&Start::NAMED));
    (select(objectives), choices, 1..5usize).prop_map(
        |(objective, ((_, optimizer), (_, search), (_, start)), prototypes_per_class)| Median {
            objective,
            optimizer,
            search,
            prototypes_per_class,
            start,
            restarts: 0,
        },
    )
}

pub fn plain<'a>(sample: &'a Sample, median: &Median) -> Plain<'a> {
    Plain { sample, objective: median.objective, optimizer: median.optimizer }
}

/// Undoes the swaps one by one, and checks each of them and the end of the fit.
pub fn check_fit(plain: &Plain, model: &MedianModel) {
    let mut prototypes = model.columns().unwrap();
    let slack = ROUNDING * (1.0 + model.value.abs());
    assert!((plain.objective(&prototypes) - model.value).abs() < slack);
    for (slot, candidate) in plain.swaps(&prototypes) {
        let gain = plain.gain(&prototypes, slot, candidate);
        assert!(gain < 1e3 * slack, "{candidate} in slot {slot} would still gain {gain}");
    }
    let mut trace = model.summary().trace.0;
    assert_eq!(trace.last(), Some(&(model.swaps.len(), model.value)));
    let mut check_trace = |step: usize, objective: f64| {
        let traced = trace.pop_if(|(other, _)| *other == step);
        assert!(traced.is_some() || step > 8, "step {step} is not traced");
        assert!(traced.is_none_or(|(_, value)| (value - objective).abs() < ROUNDING * (1.0 + value.abs())));
    };
    for (step, swap) in model.swaps.iter().enumerate().rev() {
        let after = plain.objective(&prototypes);
        check_trace(step + 1, after);
        let slot = prototypes.iter().position(|&object| object == swap.added).unwrap();
        prototypes[slot] = swap.removed;
        assert!(plain.swaps(&prototypes).contains(&(slot, swap.added)), "{swap:?} is illegal");
        assert!(plain.gain(&prototypes, slot, swap.added) > 0.0, "{swap:?} gained nothing");
        assert!(plain.objective(&prototypes) <= after, "{swap:?} lowered the objective");
    }
    check_trace(0, plain.objective(&prototypes));
}

proptest! {
    #![proptest_config(config(600))]

    #[test]
    fn the_objective_never_falls_and_no_swap_improves_the_end(
        sample in samples(&SHAPES),
        median in medians([&ORDINARY[..], &EXTREME].concat()),
        seed: u64,
    ) {
        check_fit(&plain(&sample, &median), &median.fit(&sample.training(), seed).unwrap());
    }

    #[test]
    fn the_best_search_takes_the_swaps_of_the_plain_version(
        sample in samples(&SHAPES),
        median in medians(ORDINARY.to_vec()),
    ) {
        let median = Median { search: Search::Best, start: Start::Medoids, ..median };
        let plain = plain(&sample, &median);
        let mut prototypes = plain.greedy_medoids(median.prototypes_per_class);
        let rounds = repeat_with(|| plain.round(&mut prototypes, true));
        let expected: Vec<_> = rounds.take_while(|swaps| !swaps.is_empty()).flatten().collect();
        prop_assert_eq!(median.fit(&sample.training(), 0).unwrap().swaps, expected);
    }

    /// After one round, its order follows from gains whose last bits differ between the two.
    #[test]
    fn the_first_search_starts_with_the_swaps_of_the_plain_version(
        sample in samples(&SHAPES),
        median in medians(ORDINARY.to_vec()),
    ) {
        let median = Median { search: Search::First, start: Start::Medoids, ..median };
        let plain = plain(&sample, &median);
        let expected = plain.round(&mut plain.greedy_medoids(median.prototypes_per_class), false);
        prop_assert!(median.fit(&sample.training(), 0).unwrap().swaps.starts_with(&expected));
    }

    #[test]
    fn predictions_are_those_of_the_plain_version(
        sample in samples(&SHAPES),
        median in medians(ORDINARY.to_vec()),
    ) {
        let model = median.fit(&sample.training(), 0).unwrap();
        for (prediction, &object) in model.predict(&sample.matrix, &sample.test).iter().zip(&sample.test) {
            prop_assert_eq!(prediction.class, plain(&sample, &median).predict(object, &model.columns().unwrap()));
        }
    }
}

/// mRSLVQ multiplies in blocks of 512 rows, which the small samples never fill.
#[test]
fn long_columns_are_priced_right() {
    let sample = Sample::new(Shape::Clustered, 600, 3, 5);
    for objective in [ORDINARY[0], ORDINARY[1], EXTREME[1]] {
        let median = Median {
            objective,
            optimizer: Optimizer::Direct,
            search: Search::First,
            prototypes_per_class: 2,
            start: Start::Medoids,
            restarts: 0,
        };
        let model = median.fit(&sample.training(), 0).unwrap();
        assert!(!model.swaps.is_empty());
        check_fit(&plain(&sample, &median), &model);
    }
}

#[test]
fn restarts_keep_the_highest_objective() {
    let sample = Sample::new(Shape::Asymmetric, 80, 3, 2);
    let value = |restarts| {
        let median = Median {
            objective: Objective::Npc,
            optimizer: Optimizer::Gem,
            search: Search::First,
            prototypes_per_class: 3,
            start: Start::Random,
            restarts,
        };
        median.fit(&sample.training(), 7).unwrap().value
    };
    let values: Vec<f64> = (0..12).map(value).collect();
    assert!(values.is_sorted() && values[0] < values[11], "{values:?}");
}
