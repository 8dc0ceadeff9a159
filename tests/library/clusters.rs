//! The unsupervised models: objectives that never fall, and steps worked out by hand.

use proptest::{prelude::*, sample::select};
use proxlab::internals::{
    learn::{Learner, Model, Setting, Training, Value, unsupervised::Method},
    proximity::Matrix,
};

use crate::samples::{SHAPES, Sample, config};

fn fit(method: Method, training: &Training, values: &[(&str, Value)]) -> Box<dyn Model> {
    let defaults = Setting::defaults(&method.parameters());
    let own = values.iter().filter(|(name, _)| defaults.get(name).is_some());
    let setting = own.fold(defaults.clone(), |all, (name, value)| all.with(name, value.clone()));
    method.fit(training, &setting, 1).unwrap()
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn at_a_fixed_range_and_width_no_step_lowers_the_objective(shape in select(&SHAPES), range in 0.01..3.0, clusters in 1..6usize, seed: u64) {
        for method in Method::ALL {
            let sample = Sample::new(shape, 60, 3, seed).converted(method.input());
            let after = |epochs| {
                let values = [("range", Value::Number(range)), ("clusters", Value::Count(clusters)), ("epochs", Value::Count(epochs))];
                fit(method, &sample.training(), &values).summary().objective.unwrap()
            };
            let course = Vec::from_iter((0..8).map(after));
            // Median neural gas's single precision allows a trace of a fall.
            prop_assert!(course.is_sorted_by(|a, b| *a <= b + 1e-6), "{}: {course:?}", method.name());
        }
    }
}

/// The centres start at the classes' means, 1 and 10. The first object's error tells the first centre.
#[test]
fn one_step_gives_the_weighted_means() {
    let points = [0.0, 2.0, 9.0, 11.0f64];
    let features = Matrix::of_objects(4, 1, |i, _| points[i] as f32);
    let training = Training::new(&features, &[0, 1, 2, 3], &[0, 0, 1, 1]);
    let values = [
        ("start", "means".into()),
        ("epochs", Value::Count(1)),
        ("range", Value::Number(2.0)),
        ("sigma", Value::Number(5.0)),
    ];
    let by_rank = |x: f64| if x < 5.0 { 1.0 } else { (-0.5f64).exp() };
    let by_both = |x: f64| by_rank(x) * (-(x - 1.0).powi(2) / 50.0).exp();
    let [kmeans, _, gas, gem_gas, _] = Method::ALL;
    for (method, weights) in
        [(kmeans, [1.0, 1.0, 0.0, 0.0]), (gas, points.map(by_rank)), (gem_gas, points.map(by_both))]
    {
        let centre = weights.iter().zip(points).map(|(weight, x)| weight * x).sum::<f64>()
            / weights.iter().sum::<f64>();
        let error =
            fit(method, &training, &values).predict(&features, &[0])[0].cluster.unwrap().error;
        assert!((error - centre * centre).abs() < 1e-9, "{}: {error}", method.name());
    }
}

#[test]
fn median_neural_gas_finds_the_medoids_of_groups_that_lie_apart() {
    let points = [0.0, 1.0, 3.0, 50.0, 52.0, 53.0, 100.0, 104.0, 105.0f32];
    let matrix = Matrix::from_fn(9, |i, j| (points[i] - points[j]).abs());
    let objects = Vec::from_iter(0..9);
    let model = fit(
        Method::ALL[4],
        &Training::new(&matrix, &objects, &[0; 9]),
        &[("clusters", Value::Count(3))],
    );
    assert_eq!(model.summary().prototypes, [1, 4, 7]);
}
