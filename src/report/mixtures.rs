//! The weights that each cell's mixtures learned, over the splits.

use itertools::Itertools;

use super::{
    OrOmitted,
    lists::{Averaged, averaged},
    selection::{Cell, Selection, some},
};
use crate::results::ResultTable;

/// The weights of one cell and one kind of mixture.
pub struct Learned<'a> {
    pub cell: Cell<'a>,
    pub names: Vec<&'a str>,
    /// Each weight's mean and standard deviation: one for each name, or a row of them for each.
    pub weights: Vec<(f64, Option<f64>)>,
    pub splits: usize,
}

impl Learned<'_> {
    pub fn is_bilinear(&self) -> bool {
        self.weights.len() > self.names.len()
    }
}

pub fn learned<'a>(selection: &Selection<'a>) -> OrOmitted<Vec<Learned<'a>>> {
    let mut all = Vec::new();
    for cell in selection.finished()? {
        let rows = selection.results.rows(ResultTable::Fits, cell);
        let lists = rows.lists("weights").zip(rows.texts("parameters"));
        let lists =
            lists.filter(|(_, parameters)| !parameters.split(' ').contains("mixture=equal"));
        for Averaged { entries, splits } in averaged(lists.map(|(list, _)| list)) {
            let names = cell.data.design.proximities.iter().map(|part| &*part.name).collect();
            all.push(Learned { cell, names, weights: entries, splits });
        }
    }
    some(all, "no model has learned a mixture")
}

/// Sentences that explain the weights.
pub fn meaning(all: &[Learned]) -> Vec<String> {
    let sentences = all.iter().map(|learned| match learned.is_bilinear() {
        false => "A linear mixture's weights sum to 1.",
        true => {
            "A bilinear mixture has a weight for each two proximities, and its diagonal sums to 1."
        }
    });
    sentences.unique().map(String::from).collect()
}
