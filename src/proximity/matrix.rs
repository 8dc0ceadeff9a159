//! Matrices in single precision, stored so that a prototype's column is contiguous.

use std::mem;

use itertools::iproduct;

use crate::dag::Stored;

/// The most objects in a data set.
pub const MAX_OBJECTS: usize = 1_000_000;

/// Differences up to this share of a matrix's largest value are taken for rounding errors.
pub const ROUNDING: f32 = 4.0 * f32::EPSILON;

/// Mirrored entries are visited in squares of this side, which fit the processor's cache.
const TILE: usize = 64;

/// Entry `(i, j)` is the proximity of object `i` to prototype object `j`. It need not be symmetric.
///
/// A step that is fitted on some objects fills only their columns and the diagonal.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    size: usize,
    values: Vec<f32>,
}

impl Matrix {
    pub(crate) const EMPTY: &Self = &Self { size: 0, values: Vec::new() };

    /// Of this many objects.
    pub fn zeros(size: usize) -> Self {
        Self::blank(size, size)
    }

    pub(crate) fn blank(rows: usize, columns: usize) -> Self {
        Self { size: rows, values: crate::system::zeros(rows * columns) }
    }

    /// From the entry at each row and column.
    pub fn from_fn(size: usize, mut entry: impl FnMut(usize, usize) -> f32) -> Self {
        Self::from_columns(size, (0..size * size).map(|k| entry(k % size, k / size)).collect())
    }

    /// A row for each object, and any number of columns: features, say. Only its columns, rows and
    /// entries have a meaning.
    pub fn of_objects(size: usize, columns: usize, entry: impl Fn(usize, usize) -> f32) -> Self {
        let mut values = Vec::with_capacity(size * columns);
        (0..columns).for_each(|j| values.extend((0..size).map(|i| entry(i, j))));
        Self { size, values }
    }

    /// How many there are: as many as objects, unless they are features or only some.
    pub fn columns(&self) -> usize {
        self.values.len() / self.size
    }

    /// From the values column after column.
    pub fn from_columns(size: usize, values: Vec<f32>) -> Self {
        assert_eq!(values.len(), size * size, "a matrix is square");
        Self { size, values }
    }

    /// From the values row after row.
    pub fn from_rows(size: usize, values: Vec<f32>) -> Self {
        Self::from_columns(size, values).transposed()
    }

    /// With rows for columns.
    pub fn transposed(mut self) -> Self {
        self.for_mirrored_pairs(mem::swap);
        self
    }

    /// The bytes that a matrix of this size takes.
    pub fn memory(size: usize) -> usize {
        size * size * size_of::<f32>()
    }

    /// The number of objects.
    pub fn size(&self) -> usize {
        self.size
    }

    /// One entry.
    pub fn get(&self, row: usize, column: usize) -> f32 {
        self.column(column)[row]
    }

    /// Each object's proximity to one, or its value of one feature.
    pub fn column(&self, column: usize) -> &[f32] {
        &self.values[column * self.size..][..self.size]
    }

    /// All values, column after column.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    pub(crate) fn values_mut(&mut self) -> &mut [f32] {
        &mut self.values
    }

    pub(crate) fn column_mut(&mut self, column: usize) -> &mut [f32] {
        &mut self.values[column * self.size..][..self.size]
    }

    /// The row and column of the first value that passes `test`.
    pub(crate) fn position(&self, test: impl Fn(f32) -> bool) -> Option<(usize, usize)> {
        // A fold, unlike a search, is vectorised.
        let passes = |&j: &usize| self.column(j).iter().fold(false, |any, &v| any | test(v));
        let column = (0..self.columns()).find(passes)?;
        Some((self.column(column).iter().position(|&value| test(value))?, column))
    }

    /// This matrix, unless computing it overflowed. `entry` says what an entry is.
    pub(super) fn finite(self, entry: &str) -> Result<Self, String> {
        self.finite_among(entry, |i, j| [i, j])
    }

    /// The same for a block, which has these `objects` in a row and a column.
    pub(super) fn finite_among(
        self,
        entry: &str,
        objects: impl Fn(usize, usize) -> [usize; 2],
    ) -> Result<Self, String> {
        match self.position(|value| !value.is_finite()).map(|(i, j)| objects(i, j)) {
            Some([i, j]) => {
                Err(format!("the {entry} of objects {i} and {j} is beyond single precision"))
            }
            None => Ok(self),
        }
    }

    /// This matrix of a measure, unless its values are too large or too small for their precision.
    pub(crate) fn measured(self, entry: &str) -> Result<Self, String> {
        let least = f32::MIN_POSITIVE / f32::EPSILON;
        if self.position(|value| value.abs() >= least).is_none()
            && self.position(|v| v != 0.0).is_some()
        {
            return Err(format!("each {entry} is too small for single precision"));
        }
        self.finite(entry)
    }

    /// Two of `objects`, which are in rising order, whose entries `(i, j)` and `(j, i)` differ by
    /// more than rounding.
    pub fn asymmetry(&self, objects: &[usize]) -> Option<(usize, usize)> {
        let largest_in = |&j: &usize| {
            let column = self.column(j);
            // The bits of floats that are not negative sort as their values do, and vectorise.
            objects.iter().map(|&i| column[i].abs().to_bits()).max()
        };
        let rounding = ROUNDING * f32::from_bits(objects.iter().filter_map(largest_in).max()?);
        let tiles = || objects.chunks(TILE).enumerate();
        let pairs = tiles().flat_map(|(k, left)| tiles().take(k + 1).map(move |t| (t.1, left)));
        let entries = pairs.flat_map(|(top, left)| iproduct!(left, top));
        let mut entries = entries.map(|(&j, &i)| (i.min(j), i.max(j)));
        entries.find(|&(i, j)| (self.get(i, j) - self.get(j, i)).abs() > rounding)
    }

    /// Visits each entry above the diagonal together with its mirror image.
    pub(crate) fn for_mirrored_pairs(&mut self, mut visit: impl FnMut(&mut f32, &mut f32)) {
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

impl Stored for Matrix {
    fn encode(&self) -> Vec<u8> {
        bytemuck::cast_slice(self.values()).to_vec()
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        let values: Vec<f32> = bytemuck::pod_collect_to_vec(bytes);
        Some(Self::from_columns(values.len().isqrt(), values))
    }
}
