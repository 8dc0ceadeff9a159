//! Corrections that make an indefinite kernel positive semi-definite.

use ndarray::{Array1, Array2, Axis};
use serde::Serialize;

use super::{Dissimilarities, Matrix};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Correction {
    None,
    Square,
}

impl Correction {
    pub const NAMED: [(&str, Self); 2] = [("none", Self::None), ("square", Self::Square)];
}

/// The dissimilarities under the kernel `P Pᵀ`, extended to new objects as `T Pᵀ`.
///
/// `rows` holds every object's kernel values against the training objects, so `K(i,i) − 2K(i,j) +
/// K(j,j)` is the squared distance of two rows. Only the training objects' columns are filled.
pub fn square(mut rows: Array2<f64>, training: &[usize]) -> Result<Dissimilarities, String> {
    /// Columns per product, which bounds the memory taken in double precision.
    const BLOCK: usize = 512;

    // Distances ignore a common offset, and without it less cancels in the formula.
    let mut norms = Array1::<f64>::zeros(rows.nrows());
    for mut column in rows.columns_mut() {
        column -= column[training[0]];
        norms.zip_mut_with(&column, |norm, value| *norm += value * value);
    }
    // Identical objects must be at exactly 0, or κ would be a ratio of rounding errors.
    let rounding = 2.0 * training.len() as f64 * f64::EPSILON;

    let mut matrix = Matrix::zeros(rows.nrows());
    for block in training.chunks(BLOCK) {
        let products = rows.select(Axis(0), block).dot(&rows.t());
        for (&j, products) in block.iter().zip(products.rows()) {
            for (i, entry) in matrix.column_mut(j).iter_mut().enumerate() {
                let lengths = norms[i] + norms[j];
                let distance = lengths - 2.0 * products[i];
                *entry = if distance <= rounding * lengths { 0.0 } else { distance as f32 };
            }
        }
    }
    matrix.try_into()
}
