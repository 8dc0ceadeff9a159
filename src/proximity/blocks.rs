//! Proximities that are read or computed a block at a time, so that no whole matrix is held.

use std::sync::Arc;

use super::Matrix;

/// The entries in a block of a stream, unless that leaves too few rows to be worth a call.
const ENTRIES: usize = 1 << 22;
const LEAST_ROWS: usize = 64;
/// The columns in a strip, which mostly stays in the processor's cache.
const STRIP: usize = 64;

/// The proximities of some objects, the rows, to the training objects, the columns. The provided
/// methods suit a source whose rows and columns number the same objects.
pub trait Blocks: Send + Sync {
    /// The entries in these rows and columns, of which there are some.
    fn block(&self, rows: &[usize], columns: &[usize]) -> Result<Matrix, String>;

    /// Each row's proximity to itself.
    fn own(&self, rows: &[usize]) -> Result<Vec<f32>, String> {
        rows.iter().map(|&row| Ok(self.block(&[row], &[row])?.get(0, 0))).collect()
    }

    /// As [`block`](Self::block), with each proximity taken from the column's object to the row's.
    fn reversed(&self, rows: &[usize], columns: &[usize]) -> Result<Matrix, String> {
        let block = self.block(columns, rows)?;
        Ok(Matrix::of_objects(rows.len(), columns.len(), |i, j| block.get(j, i)))
    }
}

pub type Source = Arc<dyn Blocks>;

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

    fn own(&self, rows: &[usize]) -> Result<Vec<f32>, String> {
        Ok(rows.iter().map(|&row| self.get(row, row)).collect())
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

/// The rows in a block of a stream.
pub fn stream_rows(columns: usize) -> usize {
    (ENTRIES / columns.max(1)).max(LEAST_ROWS)
}

/// The most bytes that a block of a stream takes, with this many rows and columns in all.
pub fn stream_memory(objects: usize) -> usize {
    Matrix::memory(objects).min(stream_rows(objects) * objects * size_of::<f32>())
}

/// A source from two functions, for [`Blocks::block`] and [`Blocks::own`].
pub fn source(
    block: impl Fn(&[usize], &[usize]) -> Result<Matrix, String> + Send + Sync + 'static,
    own: impl Fn(&[usize]) -> Result<Vec<f32>, String> + Send + Sync + 'static,
) -> Source {
    Arc::new(Functions(block, own))
}

struct Functions<B, O>(B, O);

impl<B, O> Blocks for Functions<B, O>
where
    B: Fn(&[usize], &[usize]) -> Result<Matrix, String> + Send + Sync,
    O: Fn(&[usize]) -> Result<Vec<f32>, String> + Send + Sync,
{
    fn block(&self, rows: &[usize], columns: &[usize]) -> Result<Matrix, String> {
        self.0(rows, columns)
    }

    fn own(&self, rows: &[usize]) -> Result<Vec<f32>, String> {
        self.1(rows)
    }

    fn reversed(&self, _: &[usize], _: &[usize]) -> Result<Matrix, String> {
        Err("only the data's own proximities have two directions".into())
    }
}

/// Calls `visit` with each of the `columns` in turn, and its entries in these `rows`.
pub fn strips(
    source: &dyn Blocks,
    rows: &[usize],
    columns: &[usize],
    mut visit: impl FnMut(usize, &[f32]),
) -> Result<(), String> {
    for strip in columns.chunks(STRIP) {
        let block = source.block(rows, strip)?;
        strip.iter().enumerate().for_each(|(place, &column)| visit(column, block.column(place)));
    }
    Ok(())
}

/// The largest entry among these objects.
pub fn largest(source: &dyn Blocks, objects: &[usize]) -> Result<f32, String> {
    let mut most = f32::MIN;
    strips(source, objects, objects, |_, column| {
        most = column.iter().copied().fold(most, f32::max)
    })?;
    Ok(most)
}
