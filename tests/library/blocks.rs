//! Blocks against whole matrices, and training on patches against the exact objective.

use itertools::Itertools;
use proptest::{collection::vec, prelude::*, sample::select};
use proxlab::internals::{
    learn::{
        Learner, Model, Setting, Training, Value,
        median::{Method, Patches},
    },
    proximity::{
        Matrix,
        blocks::{Blocks, source},
        edit::{Alignments, EditCosts},
        measure::Basis,
        vectors::Vectors,
    },
};

use crate::{
    routes::{measure, measured},
    samples::{SHAPES, Sample, config},
};

proptest! {
    #![proptest_config(config(30))]

    #[test]
    fn a_block_of_strings_is_that_of_the_matrix(
        strings in vec("[abc]{0,80}", 50),
        (rows, columns) in (vec(0..50usize, 1..60), vec(0..50usize, 1..60)),
        indel in select(&[1000, 700]),
    ) {
        let costs = EditCosts { indel, ..EditCosts::default() };
        let (source, all) = (Alignments::new(&strings, &costs), (0..50).collect_vec());
        prop_assert_eq!(source.block(&rows, &columns), source.block(&all, &all).unwrap().block(&rows, &columns));
    }

    #[test]
    fn a_block_of_vectors_is_that_of_the_matrix(values in vec(0.1..9.0, 200), rows in vec(0..50usize, 1..90), columns in vec(0..50usize, 1..9)) {
        let (vectors, basis) = (Vectors::new(4, values), (0..40).collect_vec());
        for name in ["'euclidean'", "'manhattan'", "'cosine'", "'mahalanobis'", "'sobolev', alpha = 0.3", "'gamma', gamma = 0.5", "'linear'"] {
            let (keys, on) = (format!("type = {name}"), Basis::unlabelled(&basis));
            let source = measure(&keys).measure().fit(measure(&keys).setting(), &vectors, on).unwrap().among(&vectors).unwrap();
            prop_assert_eq!(source.block(&rows, &columns), measured(&keys, &vectors, &basis).block(&rows, &columns));
        }
    }

    #[test]
    fn patches_raise_the_true_objective_and_read_only_small_blocks_of_training_objects(
        method in select(&Method::ALL),
        shape in select(&SHAPES),
        seed: u64,
    ) {
        let sample = Sample::new(shape, 150, 3, seed);
        let median = method.configure(&Setting::defaults(&method.parameters()).with("prototypes_per_class", Value::Count(2)));
        let Sample { matrix, objects, .. } = sample.clone();
        let block = move |rows: &[usize], columns: &[usize]| -> Result<Matrix, String> {
            assert!(rows.len().max(columns.len()) <= 30 || columns.len() <= 6);
            assert!(rows.iter().chain(columns).all(|object| objects.contains(object)));
            matrix.block(rows, columns)
        };
        let blocks = source(block, |_| unreachable!("a median model reads no diagonal"));
        let training = Training::on_blocks(&*blocks, &sample.objects, &sample.labels).with_positive(Some(0));
        let models = [0, 1, 5].map(|rounds| Patches { median, size: 30, rounds }.fit(&training, &*blocks, seed).unwrap());
        prop_assert!(models.is_sorted_by(|a, b| a.value <= b.value + 1e-9));
        let setting = Setting::defaults(&method.parameters()).merged(&models[2].summary().derived);
        let exact = method.configure(&setting).objective.model(&sample.training(), &models[2].summary().prototypes).unwrap();
        prop_assert!((exact.value - models[2].value).abs() < 1e-9 * exact.value.abs().max(1.0));
    }
}
