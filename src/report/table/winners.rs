//! Which cells of a table of scores are bold, and which get a star.

use std::{collections::HashMap, ptr};

use itertools::Itertools;

use super::score;
use crate::{
    report::{
        caption,
        comparison::{Comparison, family},
        pivot::Point,
        selection::{Cell, Selection, label},
        wording::and,
    },
    results::ScoredCell,
    spec::exhibits::Layout,
};

/// A caption names no more of a winner's rivals.
const MAX_NAMED: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Emphasis {
    Other,
    /// To the digits that are shown.
    Best,
    Significant,
}

/// The comparisons of a table's cells.
pub struct Winners<'a> {
    /// The axes of a comparison's point.
    shared: Vec<&'a str>,
    of_cell: HashMap<*const ScoredCell<'a>, Vec<(Point<'a>, Emphasis)>>,
    /// The comparisons whose best cell is significantly so.
    won: Vec<Comparison<'a>>,
}

impl<'a> Winners<'a> {
    pub fn new(selection: &Selection<'a>, layout: &Layout) -> Self {
        let (shared, comparisons) = selection.comparisons(&layout.among);
        let mut winners = Self { shared, of_cell: HashMap::new(), won: Vec::new() };
        let shown = |cell: Cell| cell.mean.map(|mean| score(cell.metric, mean, layout.digits));
        for comparison in comparisons {
            let is_won = comparison.has_clear_winner(selection.alpha);
            for (place, &cell) in comparison.ranked.iter().enumerate() {
                let emphasis = match shown(cell) == shown(comparison.ranked[0]) {
                    true if place == 0 && is_won => Emphasis::Significant,
                    true => Emphasis::Best,
                    false => Emphasis::Other,
                };
                winners.of_cell.entry(cell).or_default().push((comparison.point.clone(), emphasis));
            }
            winners.won.extend(is_won.then_some(comparison));
        }
        winners
    }

    /// How a cell stands at a point on some axes, if it has rivals there. A model that lacks an axis
    /// is in several comparisons, and stands as in the worst that the point does not rule out.
    pub fn emphasis(&self, cell: Cell<'a>, axes: &[&str], point: &Point) -> Option<Emphasis> {
        let here = |axis| point[axes.iter().position(|other| other == axis)?];
        let agrees = |comparison: &Point| {
            let mut values = self.shared.iter().zip(comparison);
            values.all(|(axis, &value)| here(axis).zip(value).is_none_or(|(a, b)| a == b))
        };
        let comparisons = self.of_cell.get(&ptr::from_ref(cell)).into_iter().flatten();
        comparisons.filter(|(point, _)| agrees(point)).map(|&(_, emphasis)| emphasis).min()
    }

    /// What a star means: against which cells the winner was tested, and how.
    pub fn star(&self, among: &[&str], alpha: f64) -> String {
        let (winners, family) =
            (self.won.iter().map(|won| won.ranked[0]), family(self.won[0].ranked[0].axes, among));
        let names = |won: &Comparison| {
            won.ranked[1..].iter().map(|cell| label(cell, among)).sorted().collect_vec()
        };
        let rivals = match self.won.iter().map(names).all_equal_value() {
            Ok(names) if names.len() <= MAX_NAMED && among.len() == 1 => and(names),
            _ => format!("each other {} that has a score", and(among)),
        };
        let tests = caption::tests(winners);
        format!(
            "* Better than {rivals} for the same {family}, by {tests}: a strict p below {alpha}, with Holm's adjustment over their pairs."
        )
    }
}
