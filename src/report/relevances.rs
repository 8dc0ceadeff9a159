//! The relevances that each cell's models learned, over the splits.

use super::{
    OrOmitted,
    lists::{Averaged, averaged},
    selection::{Cell, Selection, some},
};
use crate::{data::Kind, results::ResultTable};

pub const MEANING: &str = "Relevances sum to 1, and depend on the features' scales; local ones are averaged over the prototypes.";

/// The mean relevances, from the `column` with the profiles or from that with the matrices.
pub fn learned<'a>(
    selection: &Selection<'a>,
    column: &str,
) -> OrOmitted<Vec<(Cell<'a>, Averaged)>> {
    let of_cell = |cell| {
        averaged(selection.results.rows(ResultTable::Fits, cell).lists(column))
            .into_iter()
            .map(move |average| (cell, average))
    };
    // The axes of an embedding differ from split to split.
    let cells = selection.finished()?.into_iter().filter(|cell| has_own_features(cell));
    some(
        cells.flat_map(of_cell).collect(),
        "no model has learned these for a data set's own features",
    )
}

fn has_own_features(cell: Cell) -> bool {
    cell.data.design.kind == Kind::Vectors && cell.design.candidates.iter().all(|c| c.is_direct())
}

/// A feature's heading, or else its number from 1.
pub fn name(cell: Cell, feature: usize) -> String {
    cell.data
        .features
        .as_ref()
        .and_then(|all| all.get(feature))
        .cloned()
        .unwrap_or_else(|| (feature + 1).to_string())
}
