//! Values from an independent implementation in numpy.

use std::sync::Arc;

use faer::Mat;
use proxlab::internals::{
    data::Dataset,
    learn::{Learner, Setting, Training, Value, median::Objective, svm::Svm},
    proximity::{
        Matrix,
        eigen::{Eigen, Signature},
        measure::Basis,
    },
    spec::Catalog,
};

use crate::corrections::corrected_kernels;

fn load(name: &str) -> Dataset {
    let mut notices = Vec::new();
    let data =
        Catalog::default().description(name).unwrap().load(usize::MAX, &mut notices).unwrap();
    assert!(notices.iter().all(|notice| !notice.contains("checksum")), "{notices:?}");
    data
}

/// Under the data set's own measure, fitted on all objects.
fn measured(name: &str) -> (Dataset, Matrix) {
    let (data, measure) =
        (load(name), Catalog::default().description(name).unwrap().measurement.unwrap());
    let basis = Basis { objects: &Vec::from_iter(0..data.labels.len()), labels: &data.labels };
    let matrix = measure.matrix(data.objects.collection().unwrap(), basis).unwrap();
    (data, matrix)
}

fn similarities(name: &str) -> (Arc<Matrix>, Vec<usize>) {
    let Dataset { objects, labels, .. } = load(name);
    (objects.data.matrix().clone(), labels)
}

#[track_caller]
fn assert_close(found: impl Into<f64>, expected: f64) {
    let found = found.into();
    assert!((found / expected - 1.0).abs() < 1e-5, "{found} is not {expected}");
}

#[test]
fn value_differences_of_all_voting_records() {
    let (_, matrix) = measured("voting");
    assert_close(matrix.get(0, 1), 0.073290065);
    assert_close(matrix.get(0, 2), 3.722002721);
    assert_close(matrix.values().iter().copied().fold(0.0, f32::max), 10.508723191);
    assert_close(
        matrix.values().iter().map(|&d| f64::from(d)).sum::<f64>() / 189_225.0,
        4.767133943,
    );
}

#[test]
#[ignore = "needs the benchmark data: run `runner data fetch` or set RUNNER_DATA"]
fn objectives_on_protein() {
    let (similarities, labels) = self::similarities("protein");
    let matrix = Matrix::from_fn(213, |i, j| 1.0 - similarities.get(i, j));
    let objects = Vec::from_iter(0..213);
    let training = Training::new(&matrix, &objects, &labels);
    for (objective, expected) in [
        (Objective::Glvq1 { alpha: 4.0 }, 294.351010349),
        (Objective::Glvq2 { sigma: 0.1 }, 4.951336061),
        (Objective::Rslvq { sigma: Some(0.25) }, -217.946987985),
        (Objective::Npc, 156.0 / 213.0),
    ] {
        let model = objective.model(&training, &[0, 1, 68, 69, 135, 136, 171, 172]).unwrap();
        assert_close(model.value, expected);
    }
}

#[test]
#[ignore = "needs the benchmark data: run `runner data fetch` or set RUNNER_DATA"]
fn corrections_and_svms_on_protein() {
    let (matrix, labels) = similarities("protein");
    let (test, training): (Vec<_>, Vec<_>) = (0..213).partition(|object| object % 5 == 0);
    let known: Vec<_> = training.iter().map(|&object| labels[object]).collect();
    let answers = [
        ([1.35300566, 0.65074414, 0.68704693, 31.21922180], 40),
        ([1.70601133, 0.62113827, 0.63875387, 32.12170843], 42),
        ([10.50588492, 0.68035, 0.73534, 32.12170843], 23),
        ([26.79205128, 23.06609516, 22.57287910, 1655.61725329], 43),
    ];
    for (kernel, (expected, correct)) in corrected_kernels(&matrix, &training).iter().zip(answers) {
        let rows = Mat::from_fn(43, 170, |i, j| f64::from(kernel.get(test[i], training[j])));
        let found =
            [kernel.get(1, 1).into(), kernel.get(1, 2).into(), rows[(0, 0)], rows.norm_l2()];
        found.into_iter().zip(expected).for_each(|(found, expected)| assert_close(found, expected));

        let setting = Setting::default().with("c", Value::Number(1.0));
        let model = Svm.fit(&Training::new(kernel, &training, &known), &setting, 0).unwrap();
        let predictions = model.predict(kernel, &test).into_iter().zip(&test);
        assert_eq!(predictions.filter(|(given, i)| given.class == labels[**i]).count(), correct);
    }
}

#[test]
#[ignore = "needs the benchmark data: run `runner data fetch` or set RUNNER_DATA"]
fn signatures() {
    for (name, [positive, negative, zero], smallest, largest) in [
        ("voting_chen", [16, 1, 418], -0.26685718, 239.29969928),
        ("aural", [61, 38, 1], -2.09641890, 35.06820367),
        ("protein", [169, 38, 6], -12.42927357, 71.99674597),
    ] {
        let (matrix, labels) = similarities(name);
        let whole = Mat::from_fn(labels.len(), labels.len(), |i, j| matrix.get(i, j).into());
        let eigen = Eigen::of(whole).unwrap();
        assert_eq!(eigen.signature(0.04), Signature { positive, negative, zero });
        assert_close(eigen.values[0], smallest);
        assert_close(eigen.values[labels.len() - 1], largest);
    }
}

#[test]
#[ignore = "needs the benchmark data: run `runner data fetch` or set RUNNER_DATA"]
fn edit_distances_of_chromosomes() {
    let (data, matrix) = measured("chromosomes");
    assert_eq!((data.labels.len(), data.classes.len()), (4200, 21));
    let found = [(0, 1), (0, 200), (0, 4199), (2000, 3000)].map(|(i, j)| matrix.get(i, j));
    assert_eq!(found, [53.5, 83.5, 381.0, 86.5]);
}

#[test]
#[ignore = "needs the benchmark data: run `runner data fetch` or set RUNNER_DATA"]
fn the_other_matrices_have_their_published_sizes() {
    for (name, objects) in [("aural", 100), ("voting_chen", 435)] {
        let data = load(name);
        assert_eq!((data.labels.len(), data.classes.len(), data.copies), (objects, 2, 0));
    }
}
