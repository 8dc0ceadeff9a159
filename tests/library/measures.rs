//! Measures against their formulas, one pair at a time.

use std::collections::BTreeMap;

use itertools::{Itertools, iproduct, izip};
use proptest::{collection::vec, prelude::*, sample::select};
use proxlab::internals::{
    learn::Value,
    proximity::{
        Categories, Files, Kind, Matrix,
        blocks::Blocks,
        edit::{Alignments, EditCosts},
        measure::Basis,
        vectors::Vectors,
    },
    steps::{Data, Form, Route},
};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

use crate::{
    routes::{applied, measure, measured},
    samples::config,
};

const MEASURES: [&str; 11] = [
    "type = 'squared-euclidean'",
    "type = 'euclidean'",
    "type = 'manhattan'",
    "type = 'cosine'",
    "type = 'gaussian-dissimilarity', sigma = 2",
    "type = 'sobolev', alpha = 0.3",
    "type = 'gamma', gamma = 0.25",
    "type = 'cauchy-schwarz'",
    "type = 'linear'",
    "type = 'polynomial', degree = 5, offset = -0.5",
    "type = 'gaussian', sigma = 0.7",
];

/// The measure at this place of [`MEASURES`].
fn plain(measure: usize, x: &[f64], y: &[f64]) -> f64 {
    let sum = |term: &dyn Fn(f64, f64) -> f64| izip!(x, y).map(|(&a, &b)| term(a, b)).sum::<f64>();
    let (squares, product) = (sum(&|a, b| (a - b).powi(2)), sum(&|a, b| a * b));
    let gaussian = |sigma: f64| (-squares / (2.0 * sigma * sigma)).exp();
    let divergence = |g: f64| {
        sum(&|a, _| a.powf(g + 1.0)).ln() / (g * (g + 1.0))
            + sum(&|_, b| b.powf(g + 1.0)).ln() / (g + 1.0)
            - sum(&|a, b| a * b.powf(g)).ln() / g
    };
    let slopes = (1..x.len()).map(|f| (x[f] - x[f - 1] - y[f] + y[f - 1]).powi(2));
    match measure {
        0 => squares,
        1 => squares.sqrt(),
        2 => sum(&|a, b| (a - b).abs()),
        3 => 1.0 - product / (sum(&|a, _| a * a) * sum(&|_, b| b * b)).sqrt(),
        4 => (2.0 - 2.0 * gaussian(2.0)).sqrt(),
        5 => 0.7 * squares + 0.3 * slopes.sum::<f64>(),
        6 => divergence(0.25),
        7 => divergence(1.0),
        8 => product,
        9 => (product - 0.5).powi(5),
        _ => gaussian(0.7),
    }
}

/// Wagner and Fischer's recurrence.
fn plain_edit_distance(a: &str, b: &str, costs: &EditCosts) -> f32 {
    let listed = |x: char, y: char| costs.substitutions.get(&x.min(y))?.get(&x.max(y));
    let substitution = |x: char, y: char| match (listed(x, y), &costs.levels) {
        (Some(&cost), _) => cost,
        (None, Some(levels)) => (levels[&x] - levels[&y]).abs(),
        (None, None) => 1000 * i64::from(x != y),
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

fn check_edit_distances(strings: &[String], costs: &EditCosts) {
    let plain = |i: usize, j: usize| plain_edit_distance(&strings[i], &strings[j], costs);
    let all = (0..strings.len()).collect_vec();
    assert_eq!(
        Alignments::new(strings, costs).block(&all, &all).unwrap(),
        Matrix::from_fn(strings.len(), plain)
    );
}

proptest! {
    #![proptest_config(config(40))]

    /// The costs are such that lanes of 16, 32 and 64 bits all occur.
    #[test]
    fn edit_distances_are_those_of_the_plain_recurrence(
        strings in vec("[abcσ]{0,21}", 2..75),
        indel in select(&[300, 1000, 4500, 4501, 999_999_999]),
        levels in proptest::option::of(vec(-6..6i64, 4)),
        listed in proptest::option::of(0..3000i64),
    ) {
        let levels = levels.map(|l| BTreeMap::from_iter("abcσ".chars().zip(l.iter().map(|l| 1000 * l))));
        let substitutions = listed.map(|cost| ('a', [('σ', cost)].into())).into_iter().collect();
        check_edit_distances(&strings, &EditCosts { indel, levels, substitutions });
    }

    /// These lengths take from none to four words of bits.
    #[test]
    fn unit_costs_hold_across_words(strings in vec("[abσ]{0,110}", 2..40)) {
        check_edit_distances(&strings, &EditCosts::default());
    }

    /// The sizes cross the edges of the tiles.
    #[test]
    fn vector_measures_are_their_formulas(
        measure in 0..MEASURES.len(),
        objects in select(&[2, 7, 97, 400]),
        features in 1..40usize,
        seed: u64,
    ) {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let values = (0..objects * features).map(|_| random.random_range(0.01..1.0)).collect();
        let vectors = Vectors::new(features, values);
        let matrix = measured(MEASURES[measure], &vectors, &[]);
        for (i, j) in iproduct!(0..objects, 0..objects) {
            let expected = plain(measure, vectors.row(i), vectors.row(j));
            let error = (f64::from(matrix.get(i, j)) - expected).abs();
            prop_assert!(error <= 2e-7 * expected.abs() + 1e-12, "({i}, {j}) is not {expected}");
        }
    }
}

#[test]
fn divergences_have_the_values_of_an_independent_implementation() {
    let vectors = Vectors::new(4, vec![1.0, 2.0, 3.0, 4.0, 2.0, 2.0, 1.0, 5.0]);
    for (measure, expected) in [
        ("type = 'gamma', gamma = 0.25", 0.151407884),
        ("type = 'gamma', gamma = 1", 0.096483123),
        ("type = 'gamma', gamma = 1.5", 0.067982658),
        ("type = 'sobolev', alpha = 0.5", 10.0),
    ] {
        let found = f64::from(measured(measure, &vectors, &[]).get(0, 1));
        assert!((found / expected - 1.0).abs() < 1e-6, "{measure:?} gives {found}");
    }
}

#[test]
fn near_and_equal_vectors_keep_their_distance_far_from_the_rest() {
    let far = 1e9 + 0.1;
    let vectors = Vectors::new(1, vec![0.0, 1.0, 2.0, 3.0, far, far, far + 0.5]);
    let matrix = measured("type = 'euclidean'", &vectors, &[]);
    assert_eq!(matrix.column(4)[4..], [0.0, 0.0, 0.5]);
}

#[test]
fn mahalanobis_inverts_the_covariance_and_ignores_a_constant_feature() {
    // The first three have the covariance [[1, 1.5], [1.5, 3]], whose inverse is [[4, −2], [−2, 4/3]].
    let rows = [[0.0, 0.0, 7.0], [1.0, 0.0, 7.0], [2.0, 3.0, 7.0], [-5.0, 4.0, 9.0]];
    for covariance in ["", ", covariance = [[1, 1.5, 0], [1.5, 3, 0], [0, 0, 0]]"] {
        let vectors = Vectors::new(3, rows.concat());
        let matrix = measured(&format!("type = 'mahalanobis'{covariance}"), &vectors, &[0, 1, 2]);
        for (i, j) in iproduct!(0..4, 0..4) {
            let [a, b] = [0, 1].map(|feature| rows[i][feature] - rows[j][feature]);
            let expected = (4.0 * a * a - 4.0 * a * b + 4.0 / 3.0 * b * b).sqrt();
            assert!((f64::from(matrix.get(i, j)) - expected).abs() <= 1e-6 * expected);
        }
    }
}

#[test]
fn standardizing_takes_the_moments_of_the_basis() {
    let vectors = Vectors::new(2, vec![1.0, 0.1, 5.0, 0.1, 11.0, 2.1]);
    let (start, setting) =
        (Route::start(Kind::Vectors, None), [("standardize", Value::Flag(true))]);
    let features =
        applied(start, &setting, Form::Features, (Data::of_vectors(vectors), 3), &[0, 1]).unwrap();
    assert_eq!(features.matrix().values(), [-1.0, 1.0, 4.0, 0.0, 0.0, 2.0]);
}

/// The first two have the variances 1 and 4, so `2σ²` is 5.
#[test]
fn the_gaussian_kernel_takes_its_width_from_the_basis() {
    let kernel = measured(
        "type = 'gaussian'",
        &Vectors::new(2, vec![0.0, 0.0, 2.0, 4.0, 9.0, 0.0]),
        &[0, 1],
    );
    assert!((kernel.get(0, 1) - (-20f32 / 5.0).exp()).abs() < 1e-8);
}

/// Noise can't be packed, so only what two objects share makes their pair shorter.
#[test]
fn the_compression_distance_is_the_share_that_is_new_in_short_and_long_files() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for half in [2000, 1_500_000] {
        let [a, b, c, d] = [(); 4].map(|()| (0..half).map(|_| random.random()).collect_vec());
        let files = [[&a[..], &b].concat(), [&a[..], &c].concat(), [c, d].concat()];
        let matrix = measured("type = 'ncd'", &Files(files.into()), &[]);
        for (j, expected) in [0.0, 0.5, 1.0].into_iter().enumerate() {
            assert!((matrix.get(0, j) - expected).abs() < 0.02, "{half}: {}", matrix.get(0, j));
        }
    }
}

#[test]
fn an_unseen_category_gets_the_class_priors() {
    // P(class | value 0) = (1, 0), P(class | value 1) = (½, ½), and the priors are (¾, ¼).
    let categories = Categories::of_features(&[vec![0, 0, 1, 1, 2]]);
    let matrix = measure("type = 'vdm'")
        .matrix(&categories, Basis { objects: &[0, 1, 2, 3], labels: &[0, 0, 0, 1] })
        .unwrap();
    assert_eq!(matrix.column(0), [0.0, 0.0, 0.5, 0.5, 0.125]);
}
