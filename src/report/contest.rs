//! Cells that compete on the same splits: which is best, and which differences are significant.

use std::cmp::Reverse;

use itertools::Itertools;
use polars::prelude::*;

use super::{
    caption,
    pivot::{Pivot, Point},
    selection::{Cell, Selection, share_unit},
};
use crate::{
    eval::{Estimate, holm, selection::comparable},
    results::{Status, Table},
    spec::exhibits::{METRIC, MODEL},
};

/// The most cells whose pairs are tested.
pub const MAX_RIVALS: usize = 100;

/// The cells that agree on all axes but those that they compete on.
pub struct Contest<'a> {
    pub point: Point<'a>,
    /// Those with a score, the best first.
    pub ranked: Vec<Cell<'a>>,
    /// Whether none lacks a score.
    is_complete: bool,
}

pub struct Pair<'a> {
    /// The better one first.
    pub cells: [Cell<'a>; 2],
    /// Those on which both are defined. Only they count.
    pub splits: usize,
    pub difference: Option<Estimate>,
    /// By Holm's method, over the contest's pairs.
    pub adjusted: Option<f64>,
}

impl<'a> Selection<'a> {
    /// The axes of a contest's point, and the contests with two scores or more, all in one unit.
    pub fn contests(&self, among: &[&str]) -> (Vec<&'a str>, Vec<Contest<'a>>) {
        let mut shared = [self.cell_axes(), vec![METRIC]].concat();
        shared.retain(|axis| !among.contains(axis));
        let pivot = Pivot::new(&self.cells, &shared, among);
        let contest = |point: &Point<'a>| {
            let cells = pivot.across(point);
            let scored = cells.iter().filter_map(|&cell| {
                Some((Reverse(comparable(cell.metric.merit(cell.mean?))), cell))
            });
            let ranked = scored.sorted_by_key(|(lag, _)| *lag).map(|(_, cell)| cell).collect_vec();
            let is_complete = cells.iter().all(|cell| cell.status == Status::Ok);
            (ranked.len() > 1 && share_unit(&ranked)).then(|| Contest {
                point: point.clone(),
                ranked,
                is_complete,
            })
        };
        (shared, pivot.rows.iter().filter_map(contest).collect())
    }

    /// The best cell's pairs come first. One pooled score has no spread, and so no pairs.
    pub fn pairs(&self, Contest { ranked, .. }: &Contest<'a>) -> Vec<Pair<'a>> {
        if ranked.len() > MAX_RIVALS || ranked[0].pooled {
            return Vec::new();
        }
        let scores = |&cell: &Cell<'a>| {
            let rows = self.results.rows(Table::Scores, cell);
            (cell, rows.numbers_where("value", (METRIC, &cell.metric.to_string())))
        };
        let scores = ranked.iter().map(scores).collect_vec();
        let pair = |[(a, of_a), (b, of_b)]: [&(Cell<'a>, Float64Chunked); 2]| {
            let differences = if a.metric.lower_is_better() { of_b - of_a } else { of_a - of_b };
            let (splits, lead) = (differences.len() - differences.null_count(), differences.mean());
            // Where scores are undefined, the shared splits can favour the lower mean.
            let cells =
                if lead.is_some_and(|lead| comparable(lead) < 0) { [*b, *a] } else { [*a, *b] };
            let estimate =
                || Estimate::new(lead?.abs(), differences.std(1)?, splits, a.test_ratio()?);
            Pair { cells, splits, difference: estimate(), adjusted: None }
        };
        let mut pairs = scores.iter().array_combinations().map(pair).collect_vec();
        let p_values = pairs.iter().map(|pair| pair.difference?.p_value()).collect_vec();
        pairs.iter_mut().zip(holm(&p_values)).for_each(|(pair, p)| pair.adjusted = p);
        pairs
    }

    /// Whether the best cell beats each other one significantly, and owes nothing to the test objects.
    pub fn has_clear_winner(&self, contest: &Contest<'a>) -> bool {
        let (pairs, others) = (self.pairs(contest), contest.ranked.len() - 1);
        let is_won = |pair: &Pair| {
            pair.is_significant(self.alpha) && std::ptr::eq(pair.cells[0], contest.ranked[0])
        };
        contest.is_complete
            && !contest.ranked[0].optimistic
            && pairs.get(..others).is_some_and(|pairs| pairs.iter().all(is_won))
    }
}

impl Pair<'_> {
    pub fn is_significant(&self, alpha: f64) -> bool {
        self.adjusted.is_some_and(|p| p < alpha)
    }
}

/// In words, what the rivals of a contest `among` some of the `compared` axes have in common.
pub fn family(compared: &[String], among: &[&str]) -> String {
    let model = (!among.contains(&MODEL)).then(|| MODEL.into());
    let shared = compared.iter().filter(|axis| !among.contains(&axis.as_str()));
    let shared = shared.map(|axis| format!("value of {axis}"));
    caption::and(["data set".into()].into_iter().chain(model).chain(shared))
}
