//! Values from an independent implementation in numpy.

use ndarray::Axis;
use proxlab::{
    data::{Dataset, Objects},
    learn::{Training, median::Objective, members_by_class},
    proximity::{
        Matrix,
        conversion::{similarity_to_dissimilarity, training_columns},
        correction::square,
        edit::edit_distances,
        vdm::value_differences,
    },
    spec::Catalog,
};

use crate::proximity::check_square;

fn load(name: &str) -> Dataset {
    let mut notices = Vec::new();
    let data = Catalog::default().description(name).unwrap().load(&mut notices).unwrap();
    assert_eq!(notices, [""; 0], "the files match the descriptor's checksums");
    data
}

fn protein() -> (Matrix, Vec<usize>) {
    let Dataset { objects: Objects::Similarities(matrix), labels, .. } = load("protein") else {
        panic!("Protein is a similarity");
    };
    (matrix, labels)
}

#[track_caller]
fn assert_close(found: impl Into<f64>, expected: f64) {
    let found = found.into();
    assert!((found / expected - 1.0).abs() < 1e-5, "{found} is not {expected}");
}

#[test]
fn value_differences_of_all_voting_records() {
    let data = load("voting");
    let Objects::Categories(categories) = &data.objects else { panic!("Voting is categorical") };
    let matrix = value_differences(categories, &members_by_class(0.., &data.labels)).unwrap();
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
    let (similarities, labels) = protein();
    let matrix = similarity_to_dissimilarity(&similarities, 1.0).unwrap();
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
fn square_on_protein() {
    let (test, training): (Vec<_>, Vec<_>) = (0..213).partition(|object| object % 5 == 0);
    let rows = training_columns(&protein().0, &training);
    let kernel = rows.dot(&rows.select(Axis(0), &training).t());
    assert_close(kernel[(1, 0)], 26.79205128);
    assert_close(kernel[(1, 1)], 23.06609516);
    assert_close(kernel[(0, 0)], 22.57287910);
    assert_close(kernel.select(Axis(0), &test).pow2().sum().sqrt(), 1655.61725329);
    check_square(&square(rows.clone(), &training).unwrap(), &rows, &training);
}

#[test]
#[ignore = "needs the benchmark data: run `runner data fetch` or set RUNNER_DATA"]
fn edit_distances_of_chromosomes() {
    let data = load("chromosomes");
    let Objects::Strings(strings, costs) = &data.objects else { panic!("these are strings") };
    assert_eq!((strings.len(), data.classes.len()), (4200, 21));
    let matrix = edit_distances(strings, costs).unwrap();
    let found = [(0, 1), (0, 200), (0, 4199), (2000, 3000)].map(|(i, j)| matrix.get(i, j));
    assert_eq!(found, [53.5, 83.5, 381.0, 86.5]);
}

#[test]
#[ignore = "needs the benchmark data: run `runner data fetch` or set RUNNER_DATA"]
fn the_other_matrices_have_their_published_sizes() {
    for (name, objects) in [("aural", 100), ("voting_chen", 435)] {
        let data = load(name);
        assert_eq!((data.labels.len(), data.classes.len()), (objects, 2));
    }
}
