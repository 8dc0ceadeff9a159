//! Matrices in single precision, stored so that a prototype's column is contiguous.

use std::{iter::repeat_n, mem};

use itertools::iproduct;

/// The most objects in a data set.
pub const MAX_OBJECTS: usize = 1_000_000;

/// Differences up to this share of a matrix's largest value are taken for rounding errors.
pub const ROUNDING: f32 = 4.0 * f32::EPSILON;

/// Mirrored entries are visited in squares of this side, which fit the processor's cache.
const TILE: usize = 64;

/// Entry `(i, j)` is the proximity of object `i` to prototype object `j`. It need not be symmetric.
///
/// A model's matrix may have only the columns that the model reads, and the diagonal.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    size: usize,
    values: Vec<f32>,
    /// Where each object's column starts in `values`, if only some objects have one.
    starts: Vec<usize>,
    /// Stands in for every absent column, of which only the entry on the diagonal may be read.
    diagonal: Vec<f32>,
}

/// The start of a column that a matrix does not have.
const ABSENT: usize = usize::MAX;

impl Matrix {
    pub(crate) const EMPTY: &Self = &Self::of_values(0, Vec::new());

    const fn of_values(size: usize, values: Vec<f32>) -> Self {
        Self { size, values, starts: Vec::new(), diagonal: Vec::new() }
    }

    /// Of this many objects.
    pub fn zeros(size: usize) -> Self {
        Self::blank(size, size)
    }

    pub(crate) fn blank(rows: usize, columns: usize) -> Self {
        Self::of_values(rows, crate::system::zeros(rows * columns))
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
        Self::of_values(size, values)
    }

    /// How many there are: as many as objects, unless they are features or only some.
    pub fn columns(&self) -> usize {
        self.values.len() / self.size
    }

    /// From the values column after column.
    pub fn from_columns(size: usize, values: Vec<f32>) -> Self {
        assert_eq!(values.len(), size * size, "a matrix is square");
        Self::of_values(size, values)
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
        match self.starts.get(column).copied().unwrap_or(column * self.size) {
            ABSENT => &self.diagonal,
            start => &self.values[start..][..self.size],
        }
    }

    /// This block as a part of a square matrix, in which it has the rows from `first_row` on and these
    /// `columns`. `own` has each row's entry on the diagonal.
    pub(crate) fn placed(mut self, first_row: usize, columns: &[usize], mut own: Vec<f32>) -> Self {
        let size = first_row + self.size;
        let mut starts = vec![ABSENT; size];
        columns.iter().enumerate().for_each(|(place, &column)| starts[column] = place * self.size);
        // Nothing reads the rows before the first, so each column shares them with the columns before it.
        self.values.splice(..0, repeat_n(0.0, first_row));
        own.splice(..0, repeat_n(0.0, first_row));
        Self { size, values: self.values, starts, diagonal: own }
    }

    /// The objects that have a column, in rising order.
    pub(crate) fn present_columns(&self) -> Vec<usize> {
        (0..self.size).filter(|&column| self.starts.get(column) != Some(&ABSENT)).collect()
    }

    /// Adds to each row of a block what it takes to have no negative value, which keeps the row's order.
    pub(crate) fn raise_rows(&mut self) {
        let mut least = vec![0f32; self.size];
        for column in self.values.chunks(self.size) {
            least.iter_mut().zip(column).for_each(|(least, &value)| *least = least.min(value));
        }
        for column in self.values.chunks_mut(self.size) {
            column.iter_mut().zip(&least).for_each(|(value, least)| *value -= least);
        }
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

    /// This block with these `rows` and `columns`, unless computing it overflowed. `entry` says what an
    /// entry is.
    pub(crate) fn finite(
        self,
        entry: &str,
        rows: &[usize],
        columns: &[usize],
    ) -> Result<Self, String> {
        match self.position(|value| !value.is_finite()).map(|(i, j)| [rows[i], columns[j]]) {
            Some([i, j]) => {
                Err(format!("the {entry} of objects {i} and {j} is beyond single precision"))
            }
            None => Ok(self),
        }
    }

    /// This matrix, unless all its values are too small for their precision.
    pub(crate) fn resolved(self, entry: &str) -> Result<Self, String> {
        let least = f32::MIN_POSITIVE / f32::EPSILON;
        if self.position(|value| value.abs() >= least).is_none()
            && self.position(|v| v != 0.0).is_some()
        {
            return Err(format!("each {entry} is too small for single precision"));
        }
        Ok(self)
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
