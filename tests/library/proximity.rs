//! Conversions against their formulas.

use ndarray::Axis;
use proptest::prelude::*;
use proxlab::internals::{
    learn::Value,
    proximity::{Kind, Matrix},
    steps::{Form, Maxima},
};

use crate::{
    routes::through,
    samples::{Sample, Shape, config},
};

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn the_maximum_is_the_training_blocks(size in 5..40usize, seed: u64) {
        let Sample { matrix, objects, .. } = Sample::new(Shape::Asymmetric, size, 2, seed);
        let block = objects.iter().flat_map(|&i| objects.iter().map(move |&j| (i, j)));
        let expected = block.map(|(i, j)| matrix.get(i, j)).fold(0.0, f32::max);
        prop_assert_eq!(Maxima::new(&matrix).within(&objects), expected);
    }

    #[test]
    fn rows_and_columns_describe_the_same_matrix(size in 1..150usize) {
        let by_rows = Matrix::from_rows(size, (0..size * size).map(|k| k as f32).collect());
        prop_assert_eq!(by_rows, Matrix::from_fn(size, |i, j| (i * size + j) as f32));
    }
}

#[test]
fn double_centring_squared_distances_gives_inner_products_about_the_training_mean() {
    let points = ndarray::array![[0.0, 1.0], [2.0, 5.0], [9.0, -9.0], [4.0, 0.0], [-2.0, 2.0]];
    let training = [0, 1, 3, 4];
    let distances = Matrix::from_fn(5, |i, j| (&points.row(i) - &points.row(j)).pow2().sum());
    let centred = &points - points.select(Axis(0), &training).mean_axis(Axis(0)).unwrap();
    let kernel = through(Kind::Dissimilarity, &distances, &[], Form::Kernel, &training).unwrap();
    let back = through(Kind::Kernel, &kernel, &[], Form::Dissimilarities, &training).unwrap();
    for ((i, j), &product) in centred.dot(&centred.t()).indexed_iter() {
        if i == j || training.contains(&j) {
            assert_eq!((kernel.get(i, j), back.get(i, j)), (product, distances.get(i, j)));
        }
    }
}

#[test]
fn an_indefinite_kernel_gives_training_objects_no_negative_distance_and_keeps_a_new_objects_order()
{
    let kernel = Matrix::from_rows(3, vec![1.0, 2.0, 9.0, 2.0, 1.0, 9.0, 4.0, 3.0, 1.0]);
    let distances = through(Kind::Kernel, &kernel, &[], Form::Dissimilarities, &[0, 1]).unwrap();
    assert_eq!([distances.column(0), distances.column(1)], [[0.0, 0.0, -6.0], [0.0, 0.0, -4.0]]);
}

#[test]
fn powers_and_means() {
    let matrix = Matrix::from_rows(2, vec![0.0, 4.0, 9.0, 1.0]);
    let after = |key, value| {
        through(Kind::Dissimilarity, &matrix, &[(key, value)], Form::Dissimilarities, &[0, 1])
    };
    let (power, symmetric) = (
        |exponent| after("power", Value::Number(exponent)),
        after("symmetrize", Value::Flag(true)).unwrap(),
    );
    assert_eq!(power(0.5).unwrap(), Matrix::from_rows(2, vec![0.0, 2.0, 3.0, 1.0]));
    assert!(power(100.0).unwrap_err().contains("beyond single precision"));
    assert_eq!(symmetric, Matrix::from_rows(2, vec![0.0, 6.5, 6.5, 1.0]));
    assert_eq!([&matrix, &symmetric].map(|m| m.asymmetry(&[0, 1])), [Some((0, 1)), None]);
}

#[test]
fn similarities_above_the_training_maximum_become_zero() {
    let similarities = Matrix::from_rows(2, vec![3.0, -1.0, 5.0, 2.0]);
    let converted =
        through(Kind::Similarity, &similarities, &[], Form::Dissimilarities, &[0]).unwrap();
    assert_eq!(converted.column(0), [0.0, 0.0]);
    let converted =
        through(Kind::Similarity, &similarities, &[], Form::Dissimilarities, &[0, 1]).unwrap();
    assert_eq!(converted, Matrix::from_rows(2, vec![2.0, 6.0, 0.0, 3.0]));
}

/// Scores of alignments are like this: each object is far more similar to itself than to any other.
#[test]
fn as_features_a_matrix_treats_training_and_test_objects_alike() {
    let Sample { matrix, objects, test, .. } = Sample::new(Shape::Asymmetric, 100, 2, 1);
    let scores = Matrix::from_fn(100, |i, j| if i == j { 50.0 } else { matrix.get(i, j) });
    let features = through(Kind::Similarity, &scores, &[], Form::Features, &objects).unwrap();
    let length = |&i: &usize| {
        (0..features.columns()).map(|f| (features.get(i, f) - 0.5).powi(2)).sum::<f32>().sqrt()
    };
    let [training, new] =
        [&objects, &test].map(|side| side.iter().map(length).sum::<f32>() / side.len() as f32);
    assert!(
        features.columns() == objects.len() && (new / training - 1.0).abs() < 0.05,
        "{new} {training}"
    );
}
