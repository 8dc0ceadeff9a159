//! Measures and conversions against their formulas.

use std::collections::BTreeMap;

use ndarray::Axis;
use proptest::{collection::vec, prelude::*, sample::select};
use proxlab::proximity::{
    Matrix,
    conversion::{
        Maxima, dissimilarity_to_kernel, kernel_to_dissimilarity, power,
        similarity_to_dissimilarity, symmetrize,
    },
    edit::{EditCosts, edit_distances},
    vdm::{Categories, value_differences},
};

use crate::samples::{Sample, Shape, config};

/// Wagner and Fischer's recurrence.
fn plain_edit_distance(a: &str, b: &str, costs: &EditCosts) -> f32 {
    let substitution = |x: char, y: char| match &costs.levels {
        Some(levels) => (levels[&x] - levels[&y]).abs(),
        None => 1000 * i64::from(x != y),
    };
    let mut row: Vec<i64> = (0..=b.chars().count() as i64).map(|j| j * costs.indel).collect();
    for x in a.chars() {
        let mut next = vec![row[0] + costs.indel];
        for (j, y) in b.chars().enumerate() {
            next.push((row[j] + substitution(x, y)).min(row[j + 1].min(next[j]) + costs.indel));
        }
        row = next;
    }
    (row[row.len() - 1] as f64 / 1000.0) as f32
}

proptest! {
    #![proptest_config(config(40))]

    /// The costs are such that lanes of 16, 32 and 64 bits all occur.
    #[test]
    fn edit_distances_are_those_of_the_plain_recurrence(
        strings in vec("[abcσ]{0,21}", 2..75),
        indel in select(&[300, 1000, 4500, 4501, 999_999_999]),
        levels in proptest::option::of(vec(-6..6i64, 4)),
    ) {
        let levels = levels.map(|l| BTreeMap::from_iter("abcσ".chars().zip(l.iter().map(|l| 1000 * l))));
        let costs = EditCosts { indel, levels };
        let expected = Matrix::from_fn(strings.len(), |i, j| plain_edit_distance(&strings[i], &strings[j], &costs));
        prop_assert_eq!(&edit_distances(&strings, &costs), &expected);
    }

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
    let kernel = dissimilarity_to_kernel(&distances, &training).unwrap();
    let back = kernel_to_dissimilarity(&kernel, &training).unwrap();
    for ((i, j), &product) in centred.dot(&centred.t()).indexed_iter() {
        if i == j || training.contains(&j) {
            assert_eq!((kernel.get(i, j), back.get(i, j)), (product, distances.get(i, j)));
        }
    }
}

#[test]
fn an_indefinite_kernel_gives_no_negative_distance_and_keeps_a_new_objects_order() {
    let kernel = Matrix::from_rows(3, vec![1.0, 2.0, 9.0, 2.0, 1.0, 9.0, 4.0, 3.0, 1.0]);
    let distances = kernel_to_dissimilarity(&kernel, &[0, 1]).unwrap();
    assert_eq!([distances.column(0), distances.column(1)], [[0.0, 0.0, 0.0], [0.0, 0.0, 2.0]]);
}

#[test]
fn powers_and_means() {
    let matrix = Matrix::from_rows(2, vec![0.0, 4.0, 9.0, 1.0]);
    assert_eq!(power(&matrix, 0.5).unwrap(), Matrix::from_rows(2, vec![0.0, 2.0, 3.0, 1.0]));
    assert!(power(&matrix, 100.0).unwrap_err().contains("beyond single precision"));
    assert_eq!(symmetrize(&matrix), Matrix::from_rows(2, vec![0.0, 6.5, 6.5, 1.0]));
    assert_eq!([&matrix, &symmetrize(&matrix)].map(|m| m.asymmetry(&[0, 1])), [Some((0, 1)), None]);
}

#[test]
fn similarities_above_the_training_maximum_become_zero() {
    let similarities = Matrix::from_rows(2, vec![3.0, -1.0, 5.0, 2.0]);
    let converted = similarity_to_dissimilarity(&similarities, 3.0).unwrap();
    assert_eq!(converted, Matrix::from_rows(2, vec![0.0, 4.0, 0.0, 1.0]));
}

#[test]
fn an_unseen_category_gets_the_class_priors() {
    // P(class | value 0) = (1, 0), P(class | value 1) = (½, ½), and the priors are (¾, ¼).
    let categories = Categories { features: vec![vec![0, 0, 1, 1, 2]] };
    let matrix = value_differences(&categories, &[vec![0, 1, 2], vec![3]]);
    assert_eq!(matrix.column(0), [0.0, 0.0, 0.5, 0.5, 0.125]);
}
