//! Corrections and embeddings against their formulas, written out as matrix products.

use faer::{Mat, Side};
use proptest::{prelude::*, sample::select};
use proxlab::internals::{
    learn::{Input, Value},
    proximity::{Kind, Matrix, eigen::Eigen},
    steps::Form,
};

use crate::{
    routes::through,
    samples::{SHAPES, Sample, Shape, config},
};

fn corrected(kernel: &Matrix, correction: &str, form: Form, training: &[usize]) -> Matrix {
    through(Kind::Kernel, kernel, &[("correction", correction.into())], form, training).unwrap()
}

/// After clip, flip, shift and square.
pub fn corrected_kernels(kernel: &Matrix, training: &[usize]) -> [Matrix; 4] {
    ["clip", "flip", "shift", "square"].map(|name| corrected(kernel, name, Form::Kernel, training))
}

fn block(matrix: &Matrix, rows: &[usize], columns: &[usize]) -> Mat<f64> {
    Mat::from_fn(rows.len(), columns.len(), |i, j| matrix.get(rows[i], columns[j]).into())
}

fn all(matrix: &Matrix) -> Vec<usize> {
    Vec::from_iter(0..matrix.size())
}

/// `T U f(Λ) Uᵀ Tᵀ` over all objects' rows `T`, where `f` also gets each value's rank by size.
fn spectral(sample: &Sample, f: impl Fn(f64, usize) -> f64) -> Mat<f64> {
    let Sample { matrix, objects, .. } = sample;
    let training = block(matrix, objects, objects);
    let eigen = training.self_adjoint_eigen(Side::Lower).unwrap();
    let values = Vec::from_iter(eigen.S().column_vector().iter().copied());
    let weight = |value: f64| match value.abs() > f64::from(f32::EPSILON) * training.norm_l2() {
        true => f(value, values.iter().filter(|other| other.abs() > value.abs()).count()),
        false => 0.0,
    };
    let projected = block(matrix, &all(matrix), objects) * eigen.U();
    let weighted =
        Mat::from_fn(matrix.size(), values.len(), |i, j| projected[(i, j)] * weight(values[j]));
    weighted * projected.transpose()
}

/// Compares the training objects' columns and the diagonal.
#[track_caller]
fn assert_close(found: &Matrix, expected: &Mat<f64>, training: &[usize]) {
    let columns = training.iter().flat_map(|&j| (0..found.size()).map(move |i| (i, j)));
    for (i, j) in columns.chain((0..found.size()).map(|i| (i, i))) {
        let error = (f64::from(found.get(i, j)) - expected[(i, j)]).abs();
        assert!(error <= 1e-6 * expected[(i, j)].abs() + 1e-8, "({i}, {j}) is off by {error}");
    }
}

fn distances(kernel: &Mat<f64>) -> Mat<f64> {
    let size = kernel.nrows();
    Mat::from_fn(size, size, |i, j| kernel[(i, i)] - 2.0 * kernel[(i, j)] + kernel[(j, j)])
}

fn smallest_eigenvalue(kernel: &Matrix, training: &[usize]) -> f64 {
    block(kernel, training, training).self_adjoint_eigenvalues(Side::Lower).unwrap()[0]
}

proptest! {
    #![proptest_config(config(40))]

    /// The sizes span several panels of the reduction, and several blocks of reflections.
    #[test]
    fn eigenvectors_are_orthonormal_and_give_the_matrix_back(
        shape in select(&SHAPES),
        size in prop_oneof![1..12usize, 12..300usize],
        scale in select(&[1e-35, 1.0, 1e35]),
        seed: u64,
    ) {
        let Sample { matrix, .. } = Sample::new(shape, size, 2, seed);
        let lower = Mat::from_fn(size, size, |i, j| if i < j { 7.0 } else { scale * f64::from(matrix.get(i, j)) });
        let Eigen { values, vectors } = Eigen::of(lower.clone()).unwrap();
        prop_assert!(values.is_sorted());
        prop_assert!((vectors.transpose() * &vectors - Mat::<f64>::identity(size, size)).norm_max() < 1e-12);
        let back = Mat::from_fn(size, size, |i, j| vectors[(i, j)] * values[j]) * vectors.transpose();
        let error = Mat::from_fn(size, size, |i, j| back[(i, j)] - lower[(i.max(j), i.min(j))]);
        prop_assert!(error.norm_max() < 1e-11 * scale, "off by {}", error.norm_max() / scale);
    }

    #[test]
    fn clip_and_flip_follow_their_formulas(shape in select(&SHAPES), size in 5..40usize, seed: u64) {
        let sample = Sample::new(shape, size, 2, seed).converted(Input::Kernel);
        let clipped = spectral(&sample, |value, _| value.recip().max(0.0));
        let flipped = spectral(&sample, |value, _| value.abs().recip());
        for (name, kernel) in [("clip", clipped), ("flip", flipped)] {
            let found = |form| corrected(&sample.matrix, name, form, &sample.objects);
            assert_close(&found(Form::Kernel), &kernel, &sample.objects);
            assert_close(&found(Form::Dissimilarities), &distances(&kernel), &sample.objects);
        }
    }

    #[test]
    fn a_cut_embedding_keeps_the_largest_axes_with_their_signs(size in 5..40usize, kept in 1..50usize, seed: u64) {
        let sample = Sample::new(Shape::Asymmetric, size, 2, seed).converted(Input::Kernel);
        let setting = [("embedding", "pseudo-euclidean".into()), ("dimensions", Value::Count(kept))];
        let expected = spectral(&sample, |value, rank| if rank < kept { value.recip() } else { 0.0 });
        let found = through(Kind::Kernel, &sample.matrix, &setting, Form::Kernel, &sample.objects).unwrap();
        assert_close(&found, &expected, &sample.objects);
    }

    #[test]
    fn rows_give_the_squared_kernel(shape in select(&SHAPES), size in 5..40usize, seed: u64) {
        let Sample { matrix, objects, .. } = Sample::new(shape, size, 2, seed);
        let (rows, found) = (block(&matrix, &all(&matrix), &objects), |form| corrected(&matrix, "square", form, &objects));
        let kernel = &rows * rows.transpose();
        assert_close(&found(Form::Kernel), &kernel, &objects);
        assert_close(&found(Form::Dissimilarities), &distances(&kernel), &objects);
    }

    #[test]
    fn a_centred_kernel_has_the_same_distances(size in 5..40usize, seed: u64) {
        let Sample { matrix, objects, .. } = Sample::new(Shape::Ties, size, 2, seed);
        let found = |form| corrected(&matrix, "square", form, &objects);
        prop_assert_eq!(found(Form::KernelDistances), found(Form::Dissimilarities));
    }

    #[test]
    fn every_correction_leaves_no_negative_eigenvalue(shape in select(&SHAPES), size in 5..40usize, seed: u64) {
        let Sample { matrix, objects, .. } = Sample::new(shape, size, 2, seed).converted(Input::Kernel);
        for kernel in corrected_kernels(&matrix, &objects) {
            prop_assert!(smallest_eigenvalue(&kernel, &objects) > -1e-5);
        }
    }
}

#[test]
fn shift_raises_the_training_diagonal_by_just_enough() {
    let Sample { matrix, objects, .. } =
        Sample::new(Shape::Ties, 30, 2, 1).converted(Input::Kernel);
    let [_, _, shifted, _] = corrected_kernels(&matrix, &objects);
    let amount = -smallest_eigenvalue(&matrix, &objects);
    let raised = |i, j| if i == j && objects.contains(&i) { amount } else { 0.0 };
    let expected = Mat::from_fn(30, 30, |i, j| f64::from(matrix.get(i, j)) + raised(i, j));
    assert!(amount > 0.1);
    assert_close(&shifted, &expected, &objects);
}

/// Its eigenvalues are 1 and a million, which a tolerance that grows with the objects would confuse.
#[test]
fn clip_leaves_a_definite_kernel_with_a_large_offset_as_it_is() {
    let kernel = Matrix::from_fn(100, |i, j| 10_000.0 + f32::from(i == j));
    let [clipped, ..] = corrected_kernels(&kernel, &all(&kernel));
    assert_eq!(clipped, kernel);
}

/// With more training objects than one block of the product has.
#[test]
fn identical_objects_stay_at_exactly_zero() {
    let sample = Sample::new(Shape::Duplicates, 800, 2, 1);
    let Sample { matrix, objects, .. } = sample.converted(Input::Kernel);
    for found in
        ["square", "flip"].map(|name| corrected(&matrix, name, Form::Dissimilarities, &objects))
    {
        for i in 0..800 {
            assert!(objects.iter().all(|&j| (found.get(i, j) == 0.0) == (sample.d(i, j) == 0.0)));
        }
    }
}
