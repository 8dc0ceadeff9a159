//! Square matrices in single precision, stored so that a prototype's column is contiguous.

use std::{mem, ops::Deref};

use crate::dag::Stored;

/// The most objects in a data set. Their matrix takes 10 GB.
pub const MAX_OBJECTS: usize = 50_000;

/// Entry `(i, j)` is the proximity of object `i` to prototype object `j`. It need not be symmetric.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    size: usize,
    values: Vec<f32>,
}

impl Matrix {
    pub fn zeros(size: usize) -> Self {
        Self::from_columns(size, vec![0.0; size * size])
    }

    pub fn from_fn(size: usize, mut entry: impl FnMut(usize, usize) -> f32) -> Self {
        Self::from_columns(size, (0..size * size).map(|k| entry(k % size, k / size)).collect())
    }

    /// From the values column after column.
    pub fn from_columns(size: usize, values: Vec<f32>) -> Self {
        assert_eq!(values.len(), size * size, "a matrix is square");
        Self { size, values }
    }

    /// From the values row after row.
    pub fn from_rows(size: usize, values: Vec<f32>) -> Self {
        let mut matrix = Self::from_columns(size, values);
        matrix.for_mirrored_pairs(mem::swap);
        matrix
    }

    /// The number of objects.
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn get(&self, row: usize, column: usize) -> f32 {
        self.column(column)[row]
    }

    pub fn column(&self, column: usize) -> &[f32] {
        &self.values[column * self.size..][..self.size]
    }

    /// All values, column after column.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    pub fn values_mut(&mut self) -> &mut [f32] {
        &mut self.values
    }

    pub(super) fn column_mut(&mut self, column: usize) -> &mut [f32] {
        &mut self.values[column * self.size..][..self.size]
    }

    /// The row and column of the first value that passes `test`.
    pub fn position(&self, test: impl Fn(f32) -> bool) -> Option<(usize, usize)> {
        // A fold, unlike a search, is vectorised.
        let passes = |&j: &usize| self.column(j).iter().fold(false, |any, &v| any | test(v));
        let column = (0..self.size).find(passes)?;
        Some((self.column(column).iter().position(|&value| test(value))?, column))
    }

    /// Visits each `(i, j)` together with `(j, i)`, in tiles that fit the processor's cache.
    pub(super) fn for_mirrored_pairs(&mut self, visit: impl Fn(&mut f32, &mut f32)) {
        const TILE: usize = 64;
        let n = self.size;
        for left in (0..n).step_by(TILE) {
            for top in (0..=left).step_by(TILE) {
                for j in left..n.min(left + TILE) {
                    let (earlier, column) = self.values.split_at_mut(j * n);
                    for i in top..j.min(top + TILE) {
                        visit(&mut column[i], &mut earlier[i * n + j]);
                    }
                }
            }
        }
    }
}

/// A [`Matrix`] of finite values, none of them negative.
#[derive(Clone, Debug, PartialEq)]
pub struct Dissimilarities(Matrix);

impl TryFrom<Matrix> for Dissimilarities {
    type Error = String;

    fn try_from(matrix: Matrix) -> Result<Self, String> {
        let Some((i, j)) = matrix.position(|value| !(0.0..=f32::MAX).contains(&value)) else {
            return Ok(Self(matrix));
        };
        let fault = if matrix.get(i, j) < 0.0 { "negative" } else { "beyond single precision" };
        Err(format!("the dissimilarity of objects {i} and {j} is {fault}"))
    }
}

impl Deref for Dissimilarities {
    type Target = Matrix;

    fn deref(&self) -> &Matrix {
        &self.0
    }
}

impl Stored for Dissimilarities {
    fn encode(&self) -> Vec<u8> {
        bytemuck::cast_slice(self.values()).to_vec()
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        let values: Vec<f32> = bytemuck::pod_collect_to_vec(bytes);
        Matrix::from_columns(values.len().isqrt(), values).try_into().ok()
    }
}
