//! Lists of numbers that each split has in `fits.csv`, such as weights, summed up over the splits.

use itertools::Itertools;
use polars::prelude::{ChunkAgg, ChunkVar, Float64Chunked, NewChunkedArray};

/// The splits whose lists are equally long.
pub struct Averaged {
    /// Each entry's mean and standard deviation.
    pub entries: Vec<(f64, Option<f64>)>,
    pub splits: usize,
}

/// Empty lists are left out.
pub fn averaged(lists: impl Iterator<Item = Vec<f64>>) -> Vec<Averaged> {
    let lists = lists.filter(|list| !list.is_empty()).sorted_by_key(Vec::<f64>::len).collect_vec();
    let average = |lists: &[Vec<f64>]| {
        let entry = |place: usize| {
            let values =
                Float64Chunked::from_iter_values("".into(), lists.iter().map(|list| list[place]));
            (values.mean().unwrap_or_default(), values.std(1))
        };
        Averaged { entries: (0..lists[0].len()).map(entry).collect(), splits: lists.len() }
    };
    lists.chunk_by(|a, b| a.len() == b.len()).map(average).collect()
}
