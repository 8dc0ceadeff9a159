//! Cells that compete on the same splits: which is best, and which differences are significant.

use std::cmp::Reverse;

use itertools::{Itertools, izip};

use super::{
    pivot::{Pivot, Point},
    selection::{Cell, Selection, share_unit},
    wording::and,
};
use crate::{
    eval::{Difference, holm, selection::comparable},
    results::Status,
    spec::exhibits::{METRIC, MODEL},
};

/// The most cells whose pairs are tested.
pub const MAX_RIVALS: usize = 100;

/// The cells that agree on all axes but those that they compete on.
pub struct Comparison<'a> {
    pub point: Point<'a>,
    /// The cells with a score, the best first.
    pub ranked: Vec<Cell<'a>>,
    /// True if no cell has failed.
    is_complete: bool,
}

pub struct Pair<'a> {
    /// The better cell comes first.
    pub cells: [Cell<'a>; 2],
    pub difference: Difference,
    /// The p-value and the strict one, each adjusted by Holm's method over the comparison's pairs.
    pub adjusted: Option<f64>,
    pub strict: Option<f64>,
}

impl<'a> Selection<'a> {
    /// The axes that rivals share, and the comparisons with two scores or more, all in one unit.
    pub fn comparisons(&self, among: &[&str]) -> (Vec<&'a str>, Vec<Comparison<'a>>) {
        let mut shared = [self.cell_axes(), vec![METRIC]].concat();
        shared.retain(|axis| !among.contains(axis));
        let pivot = Pivot::new(&self.cells, &shared, among);
        let comparison = |point: &Point<'a>| {
            let cells = pivot.across(point);
            let scored = cells.iter().filter_map(|&cell| {
                Some((Reverse(comparable(cell.metric.merit(cell.mean?))), cell))
            });
            let ranked = scored.sorted_by_key(|(lag, _)| *lag).map(|(_, cell)| cell).collect_vec();
            let is_complete = cells.iter().all(|cell| cell.status == Status::Ok);
            (ranked.len() > 1 && share_unit(&ranked)).then(|| Comparison {
                point: point.clone(),
                ranked,
                is_complete,
            })
        };
        (shared, pivot.rows.iter().filter_map(comparison).collect())
    }
}

impl<'a> Comparison<'a> {
    /// The best cell's pairs come first. Pooled scores have none.
    pub fn pairs(&self) -> Vec<Pair<'a>> {
        if self.ranked.len() > MAX_RIVALS {
            return Vec::new();
        }
        let pair = |cells @ [better, worse]: [Cell<'a>; 2]| {
            let [high, low] = if better.metric.lower_is_better() { [worse, better] } else { cells };
            let difference = high.sample()?.minus(low.sample()?);
            Some(Pair { cells, difference, adjusted: None, strict: None })
        };
        let mut pairs =
            self.ranked.iter().copied().array_combinations().filter_map(pair).collect_vec();
        let adjusted = holm(&pairs.iter().map(|pair| pair.difference.p_value).collect_vec());
        let strict = holm(&pairs.iter().map(|pair| pair.difference.strict_p_value).collect_vec());
        for (pair, adjusted, strict) in izip!(&mut pairs, adjusted, strict) {
            (pair.adjusted, pair.strict) = (adjusted, strict);
        }
        pairs
    }

    /// True if the best cell beats each other one significantly, and owes nothing to the test objects.
    pub fn has_clear_winner(&self, alpha: f64) -> bool {
        let are_won = |pairs: &[Pair]| pairs.iter().all(|pair| pair.is_significant(alpha));
        self.is_complete
            && !self.ranked[0].optimistic
            && self.pairs().get(..self.ranked.len() - 1).is_some_and(are_won)
    }
}

impl Pair<'_> {
    pub fn is_significant(&self, alpha: f64) -> bool {
        self.strict.is_some_and(|p| p < alpha)
    }
}

/// In words, what the rivals of a comparison `among` some of the `compared` axes have in common.
pub fn family(compared: &[String], among: &[&str]) -> String {
    let model = (!among.contains(&MODEL)).then(|| MODEL.into());
    let shared = compared.iter().filter(|axis| !among.contains(&axis.as_str()));
    let shared = shared.map(|axis| format!("value of {axis}"));
    and(["data set".into()].into_iter().chain(model).chain(shared))
}
