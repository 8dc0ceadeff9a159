//! Learned mixtures against the plain objective on a plainly mixed matrix.

use itertools::{Itertools, iproduct};
use proptest::{prelude::*, sample::select};
use proxlab::internals::{
    learn::{
        Model,
        median::{Form, Goal, Median, Objective, Optimizer, Search, Start},
    },
    metrics::Rate,
    proximity::mixture::{Mixing, Mixture},
};

use crate::{
    median::plain,
    samples::{Sample, Shape, config},
};

const F2: Goal = Goal::Rate(Rate::F { beta: 2.0 });
const OBJECTIVES: [Objective; 5] = [
    Objective::Rslvq { sigma: Some(0.5) },
    Objective::Glvq1 { alpha: 4.0 },
    Objective::Glvq2 { sigma: 0.3 },
    Objective::Metric { goal: F2, form: Form::Glvq, sigma: Some(0.3) },
    Objective::Metric { goal: Goal::Rate(Rate::Matthews), form: Form::Rslvq, sigma: Some(0.5) },
];

fn median(objective: Objective, optimizer: Optimizer, prototypes_per_class: usize) -> Median {
    Median {
        objective,
        optimizer,
        search: Search::First,
        prototypes_per_class,
        start: Start::Medoids,
        restarts: 0,
    }
}

/// The sample's own matrix, and then random ones on other scales.
fn components(sample: &Sample, count: u64, seed: u64) -> Vec<Sample> {
    let random = |number: u64| {
        let noise = Sample::new(Shape::Asymmetric, sample.matrix.size(), 2, seed ^ number).matrix;
        sample.changed(|i, j, _| {
            if i == j { 0.0 } else { 10.0 * number as f32 * noise.get(i.min(j), i.max(j)) }
        })
    };
    [sample.clone()].into_iter().chain((1..count).map(random)).collect()
}

fn fit(median: &Median, mixing: Mixing, components: &[Sample]) -> (f64, Vec<usize>, Vec<f64>) {
    let matrices = components.iter().map(|sample| &sample.matrix).collect_vec();
    let training = components[0].training().with_components(&matrices);
    let model = median
        .fit_mixture(&training, &Mixture::new(mixing, &matrices, training.objects), 0)
        .unwrap();
    assert!(
        model.summary().trace.0.is_sorted_by(|a, b| a.1 <= b.1 + 1e-5 * b.1.abs()),
        "the objective fell"
    );
    (model.value, model.summary().prototypes, model.mixture().unwrap().weights())
}

fn mixed(components: &[Sample], weights: &[f64]) -> Sample {
    let objects = &components[0].objects;
    let mean = |sample: &Sample| {
        iproduct!(objects, objects).map(|(&i, &j)| sample.d(i, j)).sum::<f64>()
            / objects.len().pow(2) as f64
    };
    let means = components.iter().map(mean).collect_vec();
    components[0].changed(|i, j, _| {
        let d =
            components.iter().zip(&means).map(|(sample, mean)| sample.d(i, j) / mean).collect_vec();
        let terms = if weights.len() == d.len() {
            d
        } else {
            iproduct!(&d, &d).map(|(a, b)| a * b).collect()
        };
        terms.iter().zip(weights).map(|(term, weight)| term * weight).sum::<f64>() as f32
    })
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn the_weights_give_the_objective_and_beat_the_first_ones(
        objective in select(&OBJECTIVES),
        (_, mixing) in select(&Mixing::NAMED),
        per_class in 1..3usize,
        seed: u64,
    ) {
        let components = components(&Sample::new(Shape::Clustered, 40, 3, seed), 3, seed);
        let median = median(objective, Optimizer::Direct, per_class);
        let (value, prototypes, weights) = fit(&median, mixing, &components);
        let sample = mixed(&components, &weights);
        prop_assert!((plain(&sample, &median).objective(&prototypes) - value).abs() < 1e-5 * (1.0 + value.abs()));

        let step = if mixing == Mixing::Bilinear { 4 } else { 1 };
        prop_assert!((weights.iter().step_by(step).sum::<f64>() - 1.0).abs() < 1e-12);
        let first = (0..weights.len()).map(|k| f64::from(k % step == 0) / 3.0).collect_vec();
        let unlearned = median.fit(&mixed(&components, &first).training(), 0).unwrap().value;
        let gain = value - unlearned;
        prop_assert!(gain > -1e-4 && (mixing == Mixing::Equal) == (gain < 1e-4), "{gain}");
    }

    /// So the gradient is right.
    #[test]
    fn no_small_shift_of_linear_weights_gains_much(objective in select(&OBJECTIVES), seed: u64) {
        let components = components(&Sample::new(Shape::Clustered, 60, 2, seed), 3, seed);
        let median = median(objective, Optimizer::Direct, 1);
        let (value, prototypes, weights) = fit(&median, Mixing::Linear, &components);
        for (from, to) in iproduct!(0..3, 0..3) {
            let mut shifted = weights.clone();
            shifted[from] -= 0.05 * weights[from];
            shifted[to] += 0.05 * weights[from];
            let other = plain(&mixed(&components, &shifted), &median).objective(&prototypes);
            prop_assert!(other < value + 1e-3, "{shifted:?} has {other}, not {value}");
        }
    }
}

#[test]
fn a_linear_mixture_finds_the_one_useful_dissimilarity() {
    for seed in 0..10 {
        let components = components(&Sample::new(Shape::Clustered, 300, 2, seed), 5, seed);
        let (_, _, weights) = fit(
            &median(Objective::Glvq2 { sigma: 1.0 }, Optimizer::Gem, 1),
            Mixing::Linear,
            &components,
        );
        assert!(weights[0] >= 0.8, "{weights:?}");
    }
}
