//! Ranks and their changes against their definitions.

use proptest::{prelude::*, sample::select};
use proxlab::internals::proximity::{
    Matrix,
    ranks::{near_rank_error, rank_changes, rank_error, ranks},
};

use crate::samples::{SHAPES, Sample, config};

#[test]
fn reversed_ranks_have_an_error_of_one() {
    for size in [2, 7, 10] {
        let matrix = Matrix::from_fn(size, |i, j| ((i + j) % size) as f32);
        let [near, far] = [false, true].map(|sense| ranks(&matrix, sense));
        assert_eq!(rank_error(&rank_changes(&near, &far)), 1.0);
        assert_eq!(rank_error(&rank_changes(&near, &near)), 0.0);
        for k in 1..size.div_ceil(2) {
            assert_eq!(near_rank_error(&near, &rank_changes(&near, &far), k), 1.0);
        }
    }
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn a_rank_counts_the_closer_objects(shape in select(&SHAPES[..]), size in 2..90usize, seed: u64) {
        let matrix = Sample::new(shape, size, 2, seed).matrix;
        for larger_is_closer in [false, true] {
            let is_closer = |a: f32, b: f32| if larger_is_closer { a > b } else { a < b };
            let closer = |i, j| (0..size).filter(|&k| is_closer(matrix.get(i, k), matrix.get(i, j))).count();
            let expected = Matrix::from_fn(size, |i, j| closer(i, j) as f32);
            prop_assert_eq!(ranks(&matrix, larger_is_closer), expected);
        }
    }
}
