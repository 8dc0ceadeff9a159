//! Lists of numbers that each split has in `fits.csv`, such as weights, summed up over the splits.

use itertools::Itertools;
use polars::prelude::{ChunkAgg, ChunkVar, Float64Chunked, NewChunkedArray};

/// The splits whose lists are equally long.
pub struct Spread {
    /// Each entry's mean and standard deviation.
    pub entries: Vec<(f64, Option<f64>)>,
    pub splits: usize,
}

/// Empty lists are left out.
pub fn spreads<'a>(lists: impl Iterator<Item = &'a str>) -> Vec<Spread> {
    let numbers =
        |list: &str| list.split(' ').filter_map(|number| number.parse().ok()).collect_vec();
    let lists = lists
        .map(numbers)
        .filter(|list| !list.is_empty())
        .sorted_by_key(Vec::<f64>::len)
        .collect_vec();
    let spread = |lists: &[Vec<f64>]| {
        let entry = |place: usize| {
            let values =
                Float64Chunked::from_iter_values("".into(), lists.iter().map(|list| list[place]));
            (values.mean().unwrap_or_default(), values.std(1))
        };
        Spread { entries: (0..lists[0].len()).map(entry).collect(), splits: lists.len() }
    };
    lists.chunk_by(|a, b| a.len() == b.len()).map(spread).collect()
}
