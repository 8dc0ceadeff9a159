//! Proximities that are read or computed a block at a time, so that no whole matrix is held.

use std::sync::Arc;

use itertools::Itertools;

use super::Matrix;

/// The entries in a block of a stream, unless that leaves too few rows to be worth a call.
const ENTRIES: usize = 1 << 22;
const LEAST_ROWS: usize = 64;

pub trait Blocks: Send + Sync {
    /// The entries of the whole matrix in these rows and columns, of which there are some.
    fn block(&self, rows: &[usize], columns: &[usize]) -> Result<Matrix, String>;
}

pub type Source = Arc<dyn Blocks>;

impl<F: Fn(&[usize], &[usize]) -> Result<Matrix, String> + Send + Sync> Blocks for F {
    fn block(&self, rows: &[usize], columns: &[usize]) -> Result<Matrix, String> {
        self(rows, columns)
    }
}

impl Blocks for Matrix {
    fn block(&self, rows: &[usize], columns: &[usize]) -> Result<Matrix, String> {
        let mut block = Self::blank(rows.len(), columns.len());
        let is_range = rows.is_sorted_by(|a, b| a + 1 == *b);
        for (entries, &j) in block.values_mut().chunks_mut(rows.len()).zip(columns) {
            let column = self.column(j);
            match is_range {
                true => entries.copy_from_slice(&column[rows[0]..][..rows.len()]),
                false => entries.iter_mut().zip(rows).for_each(|(entry, &i)| *entry = column[i]),
            }
        }
        Ok(block)
    }
}

/// The blocks of all `rows`, a few at a time.
pub fn stream<'a>(
    source: &'a dyn Blocks,
    rows: &'a [usize],
    columns: &'a [usize],
) -> impl Iterator<Item = Result<Matrix, String>> {
    rows.chunks(stream_rows(columns.len())).map(|rows| source.block(rows, columns))
}

fn stream_rows(columns: usize) -> usize {
    (ENTRIES / columns).max(LEAST_ROWS)
}

/// The most bytes that a block of a stream takes, with this many rows and columns in all.
pub fn stream_memory(objects: usize) -> usize {
    Matrix::memory(objects).min(stream_rows(objects) * objects * size_of::<f32>())
}

/// With `change(row, column, value)` for each value.
pub fn changed(
    source: Source,
    change: impl Fn(usize, usize, f32) -> f32 + Send + Sync + 'static,
) -> Source {
    Arc::new(move |rows: &[usize], columns: &[usize]| {
        let mut block = source.block(rows, columns)?;
        for (column, &j) in block.values_mut().chunks_mut(rows.len()).zip(columns) {
            column.iter_mut().zip(rows).for_each(|(value, &i)| *value = change(i, j, *value));
        }
        block.finite_among("dissimilarity", |i, j| [rows[i], columns[j]])
    })
}

pub fn symmetrized(source: Source) -> Source {
    Arc::new(move |rows: &[usize], columns: &[usize]| {
        let (there, back) = (source.block(rows, columns)?, source.block(columns, rows)?);
        Ok(Matrix::of_objects(rows.len(), columns.len(), |i, j| {
            there.get(i, j).midpoint(back.get(j, i))
        }))
    })
}

/// The largest entry among these objects.
pub fn largest(source: &dyn Blocks, objects: &[usize]) -> Result<f32, String> {
    stream(source, objects, objects)
        .fold_ok(f32::MIN, |most, block| block.values().iter().copied().fold(most, f32::max))
}

pub fn diagonal(source: &dyn Blocks, objects: usize) -> Result<Vec<f32>, String> {
    let of_some = |some: &[usize]| {
        source.block(some, some).map(|block| (0..some.len()).map(move |i| block.get(i, i)))
    };
    (0..objects).collect_vec().chunks(LEAST_ROWS).map(of_some).flatten_ok().collect()
}
