//! Reduces a symmetric matrix to `Q T Qᵀ` with a tridiagonal `T`, by panels of Householder
//! reflections (Dongarra, Hammarling and Sorensen, 1989).
//!
//! faer's own reduction writes the whole matrix for each column, which is most of a large
//! eigendecomposition's time. This one only reads it, and writes it once per panel.

use faer::{
    Accum, Col, ColRef, Conj, Mat, MatMut, Par,
    dyn_stack::MemStack,
    linalg::{
        householder::{
            apply_block_householder_sequence_on_the_left_in_place_with_conj as apply_reflections,
            make_householder_in_place, upgrade_householder_factor,
        },
        matmul::triangular::{
            BlockStructure::{Rectangular, TriangularLower},
            matmul,
        },
    },
};
use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;

/// The columns that are reduced between two updates of the rest.
const PANEL: usize = 32;
/// The reflections that are applied together.
pub const BLOCK: usize = 128;
/// The columns that a product reads side by side.
const STRIP: usize = 8;

pub struct Reduction {
    pub diagonal: Col<f64>,
    /// The last is 0.
    pub subdiagonal: Col<f64>,
    /// Under the subdiagonal, each column's reflection `I − v vᵀ/τ` has its `v` after a leading 1.
    reflections: Mat<f64>,
    taus: Vec<f64>,
}

impl Reduction {
    /// Reads the lower triangle.
    pub fn of(mut matrix: Mat<f64>) -> Self {
        let size = matrix.nrows();
        let (mut diagonal, mut subdiagonal, mut taus) =
            (Col::zeros(size), Col::zeros(size), vec![]);
        for first in (0..size).step_by(PANEL) {
            // The pending update is `−L Rᵀ`: each reflection adds `v, w` to `L` and `w, v` to `R`.
            let [mut left, mut right] = [(); 2].map(|()| Mat::<f64>::zeros(size, 2 * PANEL));
            let end = size.min(first + PANEL);
            for j in first..end {
                let used = 2 * (j - first);
                let pending = left.get(j.., ..used) * right.get(j, ..used).transpose();
                let mut column = matrix.get_mut(j.., j);
                column -= pending;
                diagonal[j] = column[0];
                if j + 1 == size {
                    break;
                }
                subdiagonal[j] = column[1];
                let tau =
                    make_householder_in_place(&mut subdiagonal[j], column.as_mut().get_mut(2..))
                        .tau;
                taus.push(tau);
                column[1] = 1.0;

                let v = &matrix.col_as_slice(j)[j + 1..];
                let (product, v) = (trailing_product(&matrix, v), ColRef::from_slice(v));
                let pending =
                    left.get(j + 1.., ..used) * (right.get(j + 1.., ..used).transpose() * v);
                let w = (ColRef::from_slice(&product) - pending) * tau.recip();
                let w = &w - v * (w.transpose() * v * 0.5 * tau.recip());
                for (factor, [of_v, of_w]) in [(&mut left, [0, 1]), (&mut right, [1, 0])] {
                    factor.get_mut(j + 1.., used + of_v).copy_from(v);
                    factor.get_mut(j + 1.., used + of_w).copy_from(&w);
                }
            }
            let (left, right) = (left.get(end.., ..), right.get(end.., ..).transpose());
            let rest = matrix.get_mut(end.., end..);
            matmul(
                rest,
                TriangularLower,
                Accum::Add,
                left,
                Rectangular,
                right,
                Rectangular,
                -1.0,
                Par::Seq,
            );
        }
        Self { diagonal, subdiagonal, reflections: matrix, taus }
    }

    /// Multiplies `vectors` by `Q`.
    pub fn transform(&self, vectors: MatMut<f64>, stack: &mut MemStack) {
        let count = self.taus.len();
        if count == 0 {
            return;
        }
        let basis = self.reflections.get(1.., ..count);
        let mut factors = Mat::zeros(BLOCK.min(count), count);
        for first in (0..count).step_by(BLOCK) {
            let width = BLOCK.min(count - first);
            let mut factor = factors.submatrix_mut(0, first, width, width);
            (0..width).for_each(|k| factor[(k, k)] = self.taus[first + k]);
            upgrade_householder_factor(
                factor,
                basis.get(first.., first..first + width),
                width,
                1,
                Par::Seq,
            );
        }
        apply_reflections(
            basis,
            factors.as_ref(),
            Conj::No,
            vectors.get_mut(1.., ..),
            Par::Seq,
            stack,
        );
    }
}

/// The last rows and columns of a symmetric `matrix` times `v`, reading the lower triangle once.
fn trailing_product(matrix: &Mat<f64>, v: &[f64]) -> Vec<f64> {
    let (size, skipped) = (v.len(), matrix.nrows() - v.len());
    let column = |j: usize| &matrix.col_as_slice(skipped + j)[skipped..];
    let mut product = vec![0.0; size];
    let strips = size.div_ceil(STRIP);
    for strip in 0..strips {
        // Successive products run in opposite directions, so each starts with what is in the cache.
        let first = STRIP * if size.is_multiple_of(2) { strip } else { strips - 1 - strip };
        // The rows from `below` on come in whole vectors.
        let below = size - (size.saturating_sub(first + STRIP)) / 8 * 8;
        for j in first..size.min(first + STRIP) {
            product[j] += column(j)[j] * v[j];
            for i in j + 1..below {
                product[i] += column(j)[i] * v[j];
                product[j] += column(j)[i] * v[i];
            }
        }
        if below < size {
            let columns = std::array::from_fn(|k| &column(first + k)[below..]);
            let factors = std::array::from_fn(|k| v[first + k]);
            let sums = add_strip(&mut product[below..], columns, factors, &v[below..]);
            product[first..].iter_mut().zip(sums).for_each(|(entry, sum)| *entry += sum);
        }
    }
    product
}

/// Adds the `columns` times their `factors` to `product`, and returns each column times `v`.
fn add_strip(
    product: &mut [f64],
    columns: [&[f64]; STRIP],
    factors: [f64; STRIP],
    v: &[f64],
) -> [f64; STRIP] {
    dispatch!(Level::new(), simd => add_strip_with(simd, product, columns, factors, v))
}

#[simd]
fn add_strip_with<S: Simd>(
    simd: S,
    product: &mut [f64],
    columns: [&[f64]; STRIP],
    factors: [f64; STRIP],
    v: &[f64],
) -> [f64; STRIP] {
    let mut sums = [f64x8::splat(simd, 0.0); STRIP];
    for (chunk, (product, v)) in product.chunks_exact_mut(8).zip(v.chunks_exact(8)).enumerate() {
        let (mut total, v) = (f64x8::from_slice(simd, product), f64x8::from_slice(simd, v));
        for k in 0..STRIP {
            let entries = f64x8::from_slice(simd, &columns[k][8 * chunk..][..8]);
            total += entries * factors[k];
            sums[k] += entries * v;
        }
        total.store_slice(product);
    }
    sums.map(|sum| sum.as_slice().iter().sum())
}
