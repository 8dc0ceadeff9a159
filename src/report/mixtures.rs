//! The weights that each cell's mixtures learned, over the splits.

use itertools::Itertools;
use polars::prelude::{ChunkAgg, ChunkVar, Float64Chunked, NewChunkedArray};

use super::{
    Made,
    selection::{Cell, Selection, some},
};
use crate::results::Table;

/// Of one cell and one kind of mixture.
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

pub fn learned<'a>(selection: &Selection<'a>) -> Made<Vec<Learned<'a>>> {
    let mut all = Vec::new();
    for cell in selection.finished()? {
        let (names, rows) =
            (cell.data.design.proximities.iter(), selection.results.rows(Table::Fits, cell));
        let numbers = |(list, _): (&str, _)| {
            list.split(' ').filter_map(|number| number.parse().ok()).collect_vec()
        };
        let is_learned = |(list, parameters): &(&str, &str)| {
            !list.is_empty() && !parameters.split(' ').contains("mixture=equal")
        };
        let splits =
            rows.texts("weights").zip(rows.texts("parameters")).filter(is_learned).map(numbers);
        for splits in
            splits.sorted_by_key(Vec::<f64>::len).collect_vec().chunk_by(|a, b| a.len() == b.len())
        {
            let summary = |place: usize| {
                let values = Float64Chunked::from_iter_values(
                    "".into(),
                    splits.iter().map(|weights| weights[place]),
                );
                (values.mean().unwrap_or_default(), values.std(1))
            };
            let (names, weights) = (
                names.clone().map(|part| &*part.name).collect(),
                (0..splits[0].len()).map(summary).collect(),
            );
            all.push(Learned { cell, names, weights, splits: splits.len() });
        }
    }
    some(all, "no model has learned a mixture")
}

/// What the weights are.
pub fn meaning(all: &[Learned]) -> Vec<String> {
    let sentences = all.iter().map(|learned| match learned.is_bilinear() {
        false => "A linear mixture's weights sum to 1.",
        true => {
            "A bilinear mixture has a weight for each two proximities, and its diagonal sums to 1."
        }
    });
    sentences.unique().map(String::from).collect()
}
