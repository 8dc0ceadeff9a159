//! The methods ranked across the data sets.

use itertools::Itertools;

use super::{
    OrOmitted, caption,
    pivot::point,
    selection::{Cell, Selection, distinguishing_axes, label, share_unit},
    wording,
};
use crate::eval::Ranking;

const MAX_METHODS: usize = 100;
/// Unasked, a report ranks no fewer data sets.
const FEW_DATASETS: usize = 3;
/// Up to this many data sets, Friedman's statistic is not close to χ².
const MANY_DATASETS: usize = 10;

pub struct MeanRanks<'a> {
    /// Each method's name and mean rank, the best first.
    pub methods: Vec<(String, f64)>,
    pub ranking: Ranking,
    pub critical_difference: f64,
    /// The cells that were ranked, data set by data set.
    pub cells: Vec<Cell<'a>>,
    alpha: f64,
}

impl<'a> MeanRanks<'a> {
    /// Ranks the methods that have any score, on the data sets where all of them have one. The tests
    /// take the data sets to be independent, so only the first on the same data counts.
    pub fn new(selection: &Selection<'a>) -> OrOmitted<Self> {
        let present = selection.cells.iter().copied().filter(|cell| cell.mean.is_some());
        let (present, axes) = (present.collect_vec(), selection.method_axes());
        let methods = present.iter().map(|cell| point(cell, &axes)).unique().collect_vec();
        if !(2..=MAX_METHODS).contains(&methods.len()) {
            return Err(format!("it takes 2 to {MAX_METHODS} methods, not {}", methods.len()));
        }
        let of_methods = |cells: &[Cell<'a>]| -> Option<Vec<Cell<'a>>> {
            let find = |method| cells.iter().copied().find(|cell| point(cell, &axes) == method);
            methods.iter().cloned().map(find).collect()
        };
        let blocks = present
            .chunk_by(|a, b| a.dataset == b.dataset)
            .filter_map(of_methods)
            .filter(|cells| share_unit(cells));
        let blocks = blocks.unique_by(|cells| &cells[0].data.hash).collect_vec();
        let scores = blocks
            .iter()
            .map(|cells| cells.iter().filter_map(|c| Some(c.metric.merit(c.mean?))).collect());
        let ranking = Ranking::new(&scores.collect_vec())
            .filter(|_| !selection.is_default || blocks.len() >= FEW_DATASETS)
            .ok_or("it takes two distinct data sets on which every method has a score in the same unit")?;

        let axes = distinguishing_axes(&blocks[0], &axes);
        let name = |method: usize| {
            let marks = caption::marks_of(blocks.iter().map(|cells| cells[method]));
            label(blocks[0][method], &axes) + &marks
        };
        let methods = ranking.mean_ranks.iter().enumerate().map(|(m, &rank)| (name(m), rank));
        Ok(Self {
            methods: methods.sorted_by(|a, b| a.1.total_cmp(&b.1)).collect(),
            critical_difference: ranking.critical_difference(selection.alpha),
            cells: blocks.concat(),
            alpha: selection.alpha,
            ranking,
        })
    }

    /// Pairs are told apart only once Friedman's test has found a difference.
    pub fn differ(&self, rank: f64, other: f64) -> bool {
        self.ranking.p_value < self.alpha && (rank - other).abs() > self.critical_difference
    }

    pub fn datasets(&self) -> Vec<&'a str> {
        self.cells.iter().map(|cell| cell.dataset).dedup().collect()
    }

    /// The caption, with `more` before the footnotes.
    pub fn sentences(&self, more: Option<&str>) -> Vec<String> {
        let (metric, datasets) = (wording::metric_name(self.cells[0].metric), self.datasets());
        let rough = if datasets.len() > MANY_DATASETS {
            ""
        } else {
            " (approximate with so few data sets)"
        };
        let Self {
            ranking: Ranking { statistic, p_value, .. }, critical_difference, alpha, ..
        } = self;
        let sentences = vec![
            format!("Mean ranks by test {metric} on {}; 1 is the best.", wording::and(datasets)),
            format!(
                "Friedman's test: χ² = {statistic:.2}, {}{rough}.",
                wording::p_equals(*p_value)
            ),
            format!("Nemenyi's critical difference at α = {alpha} is {critical_difference:.2}."),
        ];
        [sentences, Vec::from_iter(more.map(String::from)), caption::footnotes(&self.cells)]
            .concat()
    }
}
