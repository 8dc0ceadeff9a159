//! LVQ on vectors: costs against their formulas, gradients by finite differences, and the bound.

use itertools::{Itertools, iproduct};
use proptest::{collection::vec, prelude::*, sample::select};
use proxlab::internals::{
    eval::bound::Bound,
    learn::{
        Input, Learner, Setting, Value,
        vector::{Cost, Distance, Method, Objective, Weighting},
    },
    proximity::vectors::Vectors,
};

use crate::samples::{Sample, Shape, config};

const COSTS: [Cost; 6] = [
    Cost::Lvq1,
    Cost::Lvq21 { window: 0.3 },
    Cost::Glvq { sigma: None },
    Cost::Glvq { sigma: Some(0.3) },
    Cost::Rslvq { sigma: 0.7 },
    Cost::Snpc { sigma: 0.7 },
];
const WEIGHTINGS: [Weighting; 4] =
    [Weighting::None, Weighting::Diagonal, Weighting::Matrix(2), Weighting::Matrix(3)];
const LABELS: [usize; 4] = [0, 1, 1, 2];
const CLASSES: [usize; 6] = [0, 1, 2, 0, 1, 2];

/// As `docs/methods.md` states it, for three features.
fn plain_distance(distance: Distance, parameters: &[f64], point: &[f64], j: usize) -> f64 {
    let weights = distance
        .all_weights()
        .nth(if distance.is_local { j } else { 0 })
        .map_or(&[1.0; 3][..], |at| &parameters[at]);
    let offset = |f: usize| point[f] - parameters[3 * j + f];
    let sum: f64 = match distance.weighting {
        Weighting::Matrix(_) => weights
            .chunks(3)
            .map(|row| (0..3).map(|f| row[f] * offset(f)).sum::<f64>().powi(2))
            .sum(),
        _ => (0..3).map(|f| (weights[f] * offset(f)).powi(2)).sum(),
    };
    3.0 * sum / weights.iter().map(|weight| weight * weight).sum::<f64>()
}

fn plain_cost(cost: Cost, distances: [f64; 4], class: usize) -> f64 {
    let side = |own| {
        distances.into_iter().zip(LABELS).filter(move |(_, l)| (*l == class) == own).map(|p| p.0)
    };
    let [plus, minus] = [true, false].map(|own| side(own).fold(f64::MAX, f64::min));
    let kappa = (plus - minus) / (plus + minus);
    let share = |own, sigma: f64| {
        let sum = |own| side(own).map(|d| (-d / (2.0 * sigma * sigma)).exp()).sum::<f64>();
        sum(own) / (sum(true) + sum(false))
    };
    match cost {
        Cost::Lvq1 => {
            if plus <= minus {
                plus
            } else {
                -minus
            }
        }
        Cost::Lvq21 { window } => {
            f64::from((plus / minus).min(minus / plus).sqrt() > (1.0 - window) / (1.0 + window))
                * (plus - minus)
        }
        Cost::Glvq { sigma } => sigma.map_or(kappa, |sigma| 1.0 / (1.0 + (-kappa / sigma).exp())),
        Cost::Rslvq { sigma } => -share(true, sigma).ln(),
        Cost::Snpc { sigma } => share(false, sigma),
    }
}

proptest! {
    #![proptest_config(config(10))]

    #[test]
    fn every_gradient_is_the_finite_difference_of_the_formula(points in vec(-1.0..1.0, 18), values in vec(-1.0..1.0, 48)) {
        let points = &Vectors::new(3, points);
        for (cost, weighting, is_local) in iproduct!(COSTS, WEIGHTINGS, [false, true]) {
            let distance = Distance::new(weighting, is_local, 3, 4);
            let parameters = &values[..distance.all_weights().last().map_or(12, |place| place.end)];
            let plain = |parameters: &[f64]| {
                let of = |(point, class)| plain_cost(cost, [0, 1, 2, 3].map(|j| plain_distance(distance, parameters, point, j)), class);
                points.rows().zip(CLASSES).map(of).sum::<f64>() / 6.0
            };
            let (value, gradient) = Objective { points, classes: &CLASSES, labels: &LABELS, cost, distance }.with_gradient(parameters);
            prop_assert!((value - plain(parameters)).abs() < 1e-12, "{cost:?}, {distance:?}");
            for (k, slope) in gradient.into_iter().enumerate() {
                let [above, below] = [1e-7, -1e-7].map(|step| {
                    let mut moved = parameters.to_vec();
                    moved[k] += step;
                    plain(&moved)
                });
                prop_assert!((slope - (above - below) / 2e-7).abs() < 1e-6, "{cost:?}, {distance:?}, {k}");
            }
        }
    }

    #[test]
    fn each_solver_raises_each_objective(seed: u64, solver in select(&["stochastic", "lbfgs"])) {
        let sample = Sample::new(Shape::Clustered, 80, 3, seed).converted(Input::Features);
        for method in [Method::Glvq, Method::Grlvq, Method::Gmlvq, Method::Rslvq, Method::Snpc] {
            let setting = Setting::defaults(&method.parameters()).with("solver", solver.into());
            let [start, end] = [0, 50].map(|epochs| {
                method.fit(&sample.training(), &setting.clone().with("epochs", Value::Count(epochs)), seed).unwrap().summary().objective
            });
            prop_assert!(end > start, "{method:?}");
        }
    }
}

#[test]
fn prototypes_that_flee_stay_among_the_objects() {
    let sample = Sample::new(Shape::Asymmetric, 1000, 9, 1).converted(Input::Features);
    for method in [Method::Lvq1, Method::Lvq21, Method::Rlvq] {
        let model =
            method.fit(&sample.training(), &Setting::defaults(&method.parameters()), 1).unwrap();
        assert!(model.summary().objective.unwrap().abs() < 50.0, "{method:?}");
    }
}

/// With `8K·p(p−1)/ρ = 16`, `m = 4` and `ln(4/δ) = 2`.
#[test]
fn the_bounds_terms() {
    let bound = Bound { rho: 2.0, delta: 4.0 * (-2f64).exp(), k: 2.0 };
    let terms = bound.terms(&[-1.0, 0.5, 2.0, 7.0], 2.0, 3.0);
    for (found, expected) in terms.into_iter().zip_eq([1.75 / 4.0, 16.0 * 60.0 / 2.0, 17.0 / 2.0]) {
        assert!((found - expected).abs() < 1e-12, "{terms:?}");
    }
}
