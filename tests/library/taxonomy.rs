//! The taxonomy's verdicts against the definitions, case by case.

use itertools::Itertools;
use proptest::{collection::vec, prelude::*};
use proxlab::internals::proximity::{
    Matrix,
    taxonomy::{Property, type_of, verdicts},
};

use crate::samples::config;

/// Whether these objects keep the property.
fn holds(m: &Matrix, is_similarity: bool, property: Property, objects: &[usize]) -> bool {
    let v = |a: usize, b: usize| m.get(objects[a], objects[b]);
    match (property, is_similarity) {
        (Property::Principle, false) => v(0, 0) <= v(0, 1) && v(1, 1) <= v(0, 1),
        (Property::Principle, true) => v(0, 0) >= v(0, 1) && v(1, 1) >= v(0, 1),
        (Property::NonNegativity, _) => v(0, 1) >= 0.0,
        (Property::WeakConsistency, _) => true,
        (Property::StrongConsistency, _) => v(0, 0) == m.get(0, 0),
        (Property::Reflexivity, _) => v(0, 0) == f32::from(is_similarity),
        (Property::Symmetry, _) => v(0, 1) == v(1, 0),
        (Property::Definiteness, _) => v(0, 1) != v(0, 0) && v(0, 1) != v(1, 1),
        (Property::Triangle, false) => v(0, 1) + v(1, 2) >= v(0, 2),
        (Property::Triangle, true) => v(0, 1) + v(1, 2) <= v(0, 2) + v(1, 1),
        (Property::Ultra, false) => v(0, 1).max(v(1, 2)) >= v(0, 2),
        (Property::Ultra, true) => v(0, 1).min(v(1, 2)) <= v(0, 2),
    }
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn each_violation_is_counted_and_the_example_is_one(values in vec(-1..6i8, 9..400), is_similarity: bool) {
        let size = values.len().isqrt();
        let matrix = Matrix::from_fn(size, |i, j| values[i * size + j].into());
        let sample = (0..size).filter(|&object| size < 5 || object != 2).collect_vec();
        for verdict in verdicts(&matrix, is_similarity, &sample) {
            let cases: Vec<Vec<usize>> = match verdict.property {
                Property::NonNegativity => [0..size, 0..size].into_iter().multi_cartesian_product().collect(),
                Property::Principle | Property::Symmetry | Property::Definiteness => (0..size).permutations(2).collect(),
                Property::Triangle | Property::Ultra => sample.iter().copied().permutations(3).collect(),
                _ => (0..size).permutations(1).collect(),
            };
            let failing = cases.iter().filter(|case| !holds(&matrix, is_similarity, verdict.property, case)).collect_vec();
            prop_assert_eq!([verdict.cases, verdict.violations], [cases.len() as u64, failing.len() as u64], "{:?}", verdict);
            prop_assert!(verdict.example.as_ref().map_or(failing.is_empty(), |example| failing.contains(&example)));
        }
    }
}

#[test]
fn the_type_is_the_strictest_that_holds() {
    let of = |[a, b, c]: [f32; 3], own: [f32; 3], is_similarity| {
        let matrix = Matrix::from_rows(3, vec![own[0], a, b, a, own[1], c, b, c, own[2]]);
        type_of(&verdicts(&matrix, is_similarity, &[0, 1, 2]), is_similarity)
    };
    for (pairs, diagonal, expected) in [
        ([1.0, 2.0, 2.0], [0.0; 3], Some("ultrametric")),
        ([1.0, 2.0, 3.0], [0.0; 3], Some("metric")),
        ([0.0, 2.0, 2.0], [0.0; 3], Some("semi-metric")),
        ([1.0, 2.0, 4.0], [0.0; 3], Some("quasi-metric")),
        ([0.0, 2.0, 4.0], [0.0; 3], Some("pre-metric")),
        ([1.0, 2.0, 2.0], [0.5; 3], Some("strongly consistent dissimilarity")),
        ([1.0, 2.0, 2.0], [0.5, 0.0, 0.0], Some("weakly consistent dissimilarity")),
        ([1.0, 2.0, 2.0], [-1.0; 3], Some("basic dissimilarity")),
        ([1.0, 2.0, 2.0], [1.5; 3], None),
    ] {
        assert_eq!(of(pairs, diagonal, false), expected);
    }
    assert_eq!(of([0.5, 0.25, 0.25], [1.0; 3], true), Some("ultra similarity"));
    assert_eq!(of([0.9, 0.9, 0.1], [1.0; 3], true), Some("quasi-similarity"));
}
