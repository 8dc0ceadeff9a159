//! k-NN against a plain version, and the SVM against answers worked out by hand.

use std::cmp::Ordering::{Equal, Less};

use itertools::Itertools;
use proptest::{prelude::*, sample::select};
use proxlab::internals::{
    learn::{Input, Learner, Prediction, Setting, Training, Value, knn::Knn, svm::Svm},
    proximity::Matrix,
};

use crate::samples::{SHAPES, Sample, config};

fn svm(training: &Training, c: f64, matrix: &Matrix, test: &[usize]) -> Vec<Prediction> {
    let model = Svm.fit(training, &Setting::default().with("c", Value::Number(c)), 0).unwrap();
    assert!(model.summary().converged);
    model.predict(matrix, test)
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn knn_is_the_plain_vote(shape in select(&SHAPES), size in 5..60usize, k in 1..12usize, seed: u64) {
        let sample = Sample::new(shape, size, 3, seed);
        let model = Knn.fit(&sample.training(), &Setting::default().with("k", Value::Count(k)), 0).unwrap();
        for (given, &i) in model.predict(&sample.matrix, &sample.test).iter().zip(&sample.test) {
            let by_distance = sample.objects.iter().sorted_by(|&&a, &&b| sample.d(i, a).total_cmp(&sample.d(i, b)));
            let (by_distance, k) = (by_distance.copied().collect_vec(), k.min(sample.objects.len()));
            let last = sample.d(i, by_distance[k - 1]);
            let [nearer, tied] = [Less, Equal].map(|order| by_distance.iter().filter(|&&j| sample.d(i, j).total_cmp(&last) == order).collect_vec());
            let members = |objects: &[&usize], class| objects.iter().filter(|&&&j| sample.label(j) == class).count() as f64;
            let shared = (k - nearer.len()) as f64 / tied.len() as f64;
            let score = |class| (members(&nearer, class) + shared * members(&tied, class)) / k as f64;
            let most = (0..3).map(score).fold(0.0, f64::max);
            prop_assert_eq!(Some(given.class), by_distance.iter().map(|&j| sample.label(j)).find(|&class| score(class) > most - 1e-12));
            prop_assert!((0..3).all(|class| (given.score(class) - score(class)).abs() < 1e-12));
        }
    }

    #[test]
    fn the_svm_ends_on_indefinite_kernels(shape in select(&SHAPES), size in 5..60usize, c in select(&[1e-3, 1.0, 1e3]), seed: u64) {
        let sample = Sample::new(shape, size, 3, seed).converted(Input::Kernel);
        for given in svm(&sample.training(), c, &sample.matrix, &sample.test) {
            prop_assert!(given.scores.iter().all(|score| (0.0..=1.0).contains(score)));
        }
    }
}

/// Class 0 is at −3 and 1, class 1 at 3 and 8. With room for the full margin the decision is
/// `2 − x`. With C = 0.1, both inner points are at their bound, and it is `0.2·(2.5 − x)`.
#[test]
fn the_svm_finds_the_widest_margin_on_a_line() {
    let points = [-3.0, 1.0, 3.0, 8.0, 0.0, 2.2, 6.0];
    let kernel = Matrix::from_fn(7, |i, j| points[i] * points[j]);
    let training = Training::new(&kernel, &[0, 1, 2, 3], &[0, 0, 1, 1]);
    for (c, slope, border) in [(100.0, 1.0, 2.0), (0.1, 0.2, 2.5)] {
        for (given, &x) in svm(&training, c, &kernel, &[4, 5, 6]).iter().zip(&points[4..]) {
            let decision = slope * (border - f64::from(x));
            let fraction = (1.0 + decision / (1.0 + decision.abs())) / 2.0;
            let score = (f64::from(decision > 0.0) + fraction) / 2.0;
            assert_eq!(given.class, usize::from(decision < 0.0));
            assert!((given.score(0) - score).abs() < 1e-3, "C = {c}, x = {x}: {given:?}");
        }
    }
}
