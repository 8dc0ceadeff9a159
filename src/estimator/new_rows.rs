//! New objects that are known only by their given proximities.

use std::sync::Arc;

use super::Reads;
use crate::{
    proximity::{Matrix, blocks::Blocks, vectors::Vectors},
    steps::Data,
};

/// A row of proximities for each new object. Its proximity to itself, if it brings that, is the last.
pub struct ProximityTable {
    pub rows: Vectors,
    /// Each training object that has a column, in rising order, with that column.
    pub columns: Vec<(usize, usize)>,
}

pub struct NewRows {
    forward: ProximityTable,
    /// The proximities from the training objects, unless they equal those to them.
    backward: Option<ProximityTable>,
    diagonal: Option<f32>,
}

impl NewRows {
    /// The tables must have what the model `reads`.
    pub fn data(forward: ProximityTable, backward: Option<ProximityTable>, reads: &Reads) -> Data {
        Data::Blocks(Arc::new(Self { forward, backward, diagonal: reads.diagonal }))
    }
}

impl ProximityTable {
    fn block(&self, rows: &[usize], objects: &[usize]) -> Result<Matrix, String> {
        let mut block = Matrix::blank(rows.len(), objects.len());
        for (column, object) in block.values_mut().chunks_mut(rows.len()).zip(objects) {
            let place = self.columns.binary_search_by_key(object, |&(object, _)| object);
            let (_, place) = self.columns
                [place.map_err(|_| format!("no column is given for object {object}"))?];
            column
                .iter_mut()
                .zip(rows)
                .for_each(|(entry, &row)| *entry = self.rows.row(row)[place] as f32);
        }
        block.finite("proximity", rows, objects)
    }
}

impl Blocks for NewRows {
    fn block(&self, rows: &[usize], columns: &[usize]) -> Result<Matrix, String> {
        self.forward.block(rows, columns)
    }

    fn own(&self, rows: &[usize]) -> Result<Vec<f32>, String> {
        let table = &self.forward.rows;
        Ok(rows
            .iter()
            .map(|&row| self.diagonal.unwrap_or(table.row(row)[table.features() - 1] as f32))
            .collect())
    }

    fn reversed(&self, rows: &[usize], columns: &[usize]) -> Result<Matrix, String> {
        self.backward.as_ref().unwrap_or(&self.forward).block(rows, columns)
    }
}
