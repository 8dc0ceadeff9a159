//! The training objects' margins, and the bound that follows from them.

use itertools::izip;
use statrs::statistics::{Data, Median};

use super::{
    OrOmitted,
    selection::{Cell, Selection, some},
    wording,
};
use crate::{eval::bound::Bound, results::ResultTable};

/// `d⁻ − d⁺`, or half the difference of their roots, by split.
pub fn margins(
    selection: &Selection,
    cell: Cell,
    is_hypothesis: bool,
) -> Vec<((usize, usize), Vec<f64>)> {
    let rows = selection.results.rows(ResultTable::Margins, cell);
    let margin = |own: f64, other: f64| {
        if is_hypothesis { (other.sqrt() - own.sqrt()) / 2.0 } else { other - own }
    };
    let pairs = izip!(rows.splits(), rows.numbers("own").iter(), rows.numbers("other").iter());
    wording::grouped(pairs.filter_map(|(split, own, other)| Some((split, margin(own?, other?)))))
}

pub const NONE: &str =
    "no model on vectors has stored margins; `runner run` stores them once the spec asks";
pub const QUANTITIES: [&str; 6] =
    ["Test error", "Median margin", "Ramp loss", "Complexity term", "Confidence term", "Bound"];
/// From here on, the quantities can be of any size.
pub const FIRST_TERM: usize = 3;

pub fn is_vacuous(&[.., bound]: &[f64; 6]) -> bool {
    bound >= 1.0
}

/// For each cell that the bound is about, the means of the [`QUANTITIES`] over the splits.
pub fn bounds<'a>(selection: &Selection<'a>, bound: Bound) -> OrOmitted<Vec<(Cell<'a>, [f64; 6])>> {
    let of_cell = |cell: Cell<'a>| {
        let (fits, tests) = [ResultTable::Fits, ResultTable::Predictions]
            .map(|table| selection.results.rows(table, cell))
            .into();
        let (by_split, mut sums) = (margins(selection, cell, false), [0.0; 6]);
        let errors = izip!(tests.splits(), tests.texts("truth"), tests.texts("predicted"))
            .map(|(split, a, b)| (split, a != b));
        (cell.data.classes == Some(2) && by_split.len() == cell.planned).then_some(())?;
        for ((_, margins), size, radius, (_, errors)) in izip!(
            &by_split,
            fits.counts("size"),
            fits.numbers("radius").iter(),
            wording::grouped(errors)
        ) {
            let median = Data::new(margins.clone()).median();
            let error =
                errors.iter().filter(|&&is_wrong| is_wrong).count() as f64 / errors.len() as f64;
            let [ramp, complexity, confidence] = bound.terms(margins, size as f64, radius?);
            let values =
                [error, median, ramp, complexity, confidence, ramp + complexity + confidence];
            izip!(&mut sums, values).for_each(|(sum, value)| *sum += value / by_split.len() as f64);
        }
        Some((cell, sums))
    };
    let why = "it takes two classes, a model with at most one relevance for each feature, and margins, which `runner run` stores once the spec asks";
    some(selection.finished()?.into_iter().filter_map(of_cell).collect(), why)
}

pub fn sentences(Bound { rho, delta, k }: Bound, all: &[(Cell, [f64; 6])]) -> Vec<String> {
    let vacuous = match all.iter().filter(|(_, values)| is_vacuous(values)).count() {
        0 => "It is below 1 in each case.".into(),
        count if count == all.len() => "It is above 1, and so vacuous, in each case.".into(),
        count => format!("It is above 1, and so vacuous, in {count} of {} cases.", all.len()),
    };
    vec![
        format!(
            "The margin bound of Hammer, Strickert and Villmann for ρ = {rho} and δ = {delta}, as means over the splits."
        ),
        "The bound is the sum of the ramp loss on the training objects and the two terms.".into(),
        format!("Its constant K is unknown, and taken as {k} here."),
        vacuous,
    ]
}
