//! Relational and kernel LVQ: gradients by finite differences, and distances against vectors.

use faer::Mat;
use proptest::{collection::vec, prelude::*, sample::select};
use proxlab::internals::{
    learn::{
        Input, Model,
        cost::Cost,
        relational::{Family, Objective, Relational, softmax},
    },
    proximity::{Kind, Matrix},
    steps::Form,
};

use crate::{
    routes::through,
    samples::{Sample, Shape, config},
};

const COSTS: [Cost; 2] = [Cost::Glvq { sigma: 0.5 }, Cost::Rslvq { sigma: 0.4 }];
const FAMILIES: [Family; 2] = [Family::Glvq { sigma: 0.1 }, Family::Rslvq { sigma: None }];
const LABELS: [usize; 5] = [0, 0, 1, 1, 2];

/// The cost of one object as `docs/methods.md` states it.
fn plain_cost(cost: Cost, distances: &[f64], class: usize) -> f64 {
    let side =
        |own| distances.iter().zip(LABELS).filter(move |(_, l)| (*l == class) == own).map(|p| *p.0);
    match cost {
        Cost::Glvq { sigma } => {
            let [plus, minus] = [true, false].map(|own| side(own).fold(f64::MAX, f64::min));
            1.0 / (1.0 + (-(plus - minus) / (plus.abs() + minus.abs()) / sigma).exp())
        }
        Cost::Rslvq { sigma } => {
            let sum = |own| side(own).map(|d| (-d / (2.0 * sigma * sigma)).exp()).sum::<f64>();
            -(sum(true) / (sum(true) + sum(false))).ln()
        }
    }
}

/// The mean cost in double precision, by sums.
fn plain_mean_cost(cost: Cost, sample: &Sample, logits: &Mat<f64>) -> f64 {
    let (objects, a) = (&sample.objects, softmax(logits));
    let sum = |i, j| (0..objects.len()).map(|l| a[(l, j)] * sample.d(i, objects[l])).sum::<f64>();
    let spread = |j| (0..objects.len()).map(|l| a[(l, j)] * sum(objects[l], j)).sum::<f64>() / 2.0;
    let spreads = [0, 1, 2, 3, 4].map(spread);
    let of_object = |&i: &usize| {
        plain_cost(cost, &[0, 1, 2, 3, 4].map(|j| sum(i, j) - spreads[j]), sample.label(i))
    };
    objects.iter().map(of_object).sum::<f64>() / objects.len() as f64
}

fn classifier(family: Family, epochs: usize) -> Relational {
    Relational { family, prototypes_per_class: 2, epochs, coefficients: None }
}

proptest! {
    #![proptest_config(config(30))]

    /// Some distances are negative, as those of non-Euclidean data can be.
    #[test]
    fn the_costs_slopes_are_their_finite_differences(cost in select(&COSTS), distances in vec(-1.0..3.0, 5), class in 0..3usize) {
        let mut slopes = [0.0; 5];
        let value = cost.of(&distances, &LABELS, class, &mut slopes);
        prop_assert!((value - plain_cost(cost, &distances, class)).abs() < 1e-12);
        for (j, slope) in slopes.into_iter().enumerate() {
            let [above, below] = [1e-6, -1e-6].map(|step| {
                let mut moved = distances.clone();
                moved[j] += step;
                plain_cost(cost, &moved, class)
            });
            prop_assert!((slope - (above - below) / 2e-6).abs() < 1e-6);
        }
    }

    #[test]
    fn the_gradient_by_the_logits_is_the_finite_difference(
        cost in select(&COSTS),
        shape in select(&[Shape::Clustered, Shape::Asymmetric]),
        logits in vec(-2.0..2.0, 60),
        seed: u64,
    ) {
        let sample = Sample::new(shape, 15, 3, seed).converted(Input::SymmetricDissimilarities);
        let block = Mat::from_fn(12, 12, |i, j| sample.matrix.get(sample.objects[i], sample.objects[j]));
        let logits = Mat::from_fn(12, 5, |i, j| logits[5 * i + j]);
        let objective = Objective { block, classes: &sample.labels, labels: &LABELS };
        let (value, gradient) = objective.with_gradient(cost, &logits);
        prop_assert!((value - plain_mean_cost(cost, &sample, &logits)).abs() < 1e-6);
        let differences = Mat::from_fn(12, 5, |i, j| {
            let [above, below] = [1e-6, -1e-6].map(|step| {
                let mut moved = logits.clone();
                moved[(i, j)] += step;
                plain_mean_cost(cost, &sample, &moved)
            });
            (above - below) / 2e-6
        });
        prop_assert!((&gradient - &differences).norm_max() < 1e-4 * differences.norm_max());
    }

    #[test]
    fn training_raises_the_objective_with_convex_prototypes(
        family in select(&FAMILIES),
        shape in select(&[Shape::Clustered, Shape::Asymmetric]),
        seed: u64,
    ) {
        let sample = Sample::new(shape, 40, 3, seed).converted(Input::SymmetricDissimilarities);
        let fit = |classifier: Relational| classifier.fit(&sample.training(), seed).unwrap();
        let [start, end] = [0, 30].map(|epochs| classifier(family, epochs));
        prop_assert!(fit(end).summary().objective > fit(start).summary().objective);
        for (kept, model) in [(32, fit(end)), (3, fit(Relational { coefficients: Some(3), ..end }))] {
            for a in model.coefficients.col_iter() {
                prop_assert!((a.sum() - 1.0).abs() < 1e-12 && a.iter().filter(|&&a| a > 0.0).count() == kept);
            }
        }
    }

    /// From squared distances or from inner products, the prototypes are points in the plane.
    #[test]
    fn both_forms_classify_as_the_prototypes_vectors_do(points in vec((0.0..1f32, 0.0..1f32), 40), seed: u64) {
        let sample = Sample::new(Shape::Zeros, 40, 3, seed);
        let squared = |(x, y): (f32, f32), (u, v): (f32, f32)| (x - u).powi(2) + (y - v).powi(2);
        let relational = Matrix::from_fn(40, |i, j| squared(points[i], points[j]));
        let kernel = Matrix::from_fn(40, |i, j| points[i].0 * points[j].0 + points[i].1 * points[j].1);
        for matrix in [relational, through(Kind::Kernel, &kernel, &[], Form::KernelDistances, &sample.objects).unwrap()] {
            let sample = Sample { matrix, ..sample.clone() };
            let model = classifier(FAMILIES[0], 10).fit(&sample.training(), seed).unwrap();
            let prototypes = Vec::from_iter(model.coefficients.col_iter().map(|a| {
                let terms = a.iter().zip(&sample.objects).map(|(&a, &i)| (a as f32, points[i]));
                terms.fold((0.0, 0.0), |(x, y), (a, (u, v))| (x + a * u, y + a * v))
            }));
            for (given, &i) in model.predict(&sample.matrix, &sample.test).iter().zip(&sample.test) {
                let distance = |&j: &usize| squared(points[i], prototypes[j]).to_bits();
                let nearest = (0..prototypes.len()).min_by_key(distance).unwrap();
                prop_assert_eq!(given.class, model.labels[nearest]);
            }
        }
    }
}
