//! Which cells of a table of scores are bold, and which get a star.

use std::{collections::HashMap, ptr};

use super::score;
use crate::{
    report::{
        pivot::Point,
        selection::{Cell, Selection},
    },
    results::SummaryRow,
    spec::exhibits::Layout,
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Emphasis {
    Other,
    /// To the digits that are shown.
    Best,
    Significant,
}

/// How a cell stands at a point on some axes. A model that lacks an axis is in several contests,
/// and stands as in the worst of those that the point does not rule out.
pub fn emphases<'a>(
    selection: &Selection<'a>,
    layout: &Layout,
) -> impl Fn(Cell, &[&str], &Point) -> Emphasis + use<'a> {
    let (shared, contests) = selection.contests(&layout.among);
    let mut of_cell: HashMap<*const SummaryRow, Vec<_>> = HashMap::new();
    for contest in contests {
        let shown = |cell: Cell| cell.mean.map(|mean| score(cell.metric, mean, layout.digits));
        for (place, &cell) in contest.ranked.iter().enumerate() {
            let emphasis = match shown(cell) == shown(contest.ranked[0]) {
                true if place == 0 && selection.has_clear_winner(&contest) => Emphasis::Significant,
                true => Emphasis::Best,
                false => Emphasis::Other,
            };
            of_cell.entry(cell).or_default().push((contest.point.clone(), emphasis));
        }
    }
    move |cell, axes, point| {
        let here = |axis| point[axes.iter().position(|other| other == axis)?];
        let agrees = |contest: &Point| {
            shared
                .iter()
                .zip(contest)
                .all(|(axis, &value)| here(axis).zip(value).is_none_or(|(a, b)| a == b))
        };
        let contests = of_cell.get(&ptr::from_ref(cell)).into_iter().flatten();
        contests.filter(|(point, _)| agrees(point)).map(|c| c.1).min().unwrap_or(Emphasis::Other)
    }
}
