//! The cells that one table or figure is about.

use std::collections::HashMap;

use itertools::Itertools;

use super::{OrOmitted, wording::metric_name};
use crate::{
    learn::ALL,
    metrics::Metric,
    results::{Results, ScoredCell, Status},
    spec::{
        Spec, TRAIN_SIZE,
        exhibits::{DATASET, Exhibit, METRIC, MODEL, Only},
        shortened,
    },
};

pub type Cell<'a> = &'a ScoredCell<'a>;

pub struct Selection<'a> {
    pub spec: &'a Spec,
    pub results: &'a Results,
    /// The selected cells by data set, in the order of the spec.
    pub cells: Vec<Cell<'a>>,
    pub metrics: &'a [Metric],
    pub only: &'a Only,
    pub alpha: f64,
    pub shows_chance: bool,
    pub is_default: bool,
}

/// The summary, with the spec's published values.
pub fn cells<'a>(spec: &'a Spec, results: &'a Results) -> Vec<ScoredCell<'a>> {
    let published = spec.datasets.iter().flat_map(|dataset| {
        let cells = dataset.cells.iter();
        cells.filter_map(|cell| Some(((&*dataset.name, &*cell.model), cell.published.as_ref()?)))
    });
    let (published, mut cells): (HashMap<_, _>, _) = (published.collect(), results.cells());
    for cell in cells.iter_mut().filter(|c| c.value_on(TRAIN_SIZE).is_none_or(|size| size == ALL)) {
        cell.publication = published.get(&(cell.dataset, cell.model)).copied();
    }
    cells
}

/// True if the scores of these cells on one data set have the same unit.
pub fn share_unit(cells: &[Cell]) -> bool {
    let with_unit = cells.iter().filter(|cell| cell.mean.is_some() && !cell.metric.needs_labels());
    with_unit.flat_map(|cell| &cell.design.candidates).map(|candidate| candidate.space).all_equal()
}

impl<'a> Selection<'a> {
    pub fn new<Kind>(
        spec: &'a Spec,
        results: &'a Results,
        all: &'a [ScoredCell<'a>],
        exhibit: &'a Exhibit<Kind>,
    ) -> Self {
        let Exhibit { ref only, ref metrics, alpha, shows_chance, is_default, .. } = *exhibit;
        let cells = all.iter().filter(|cell| metrics.contains(&cell.metric));
        let cells = cells.filter(|cell| only.admits(|axis| cell.value_on(axis))).collect();
        Self { spec, results, cells, metrics, only, alpha, shows_chance, is_default }
    }

    /// The cells in which no fit failed, of which there must be one.
    pub fn finished(&self) -> OrOmitted<Vec<Cell<'a>>> {
        let cells = self.cells.iter().copied().filter(|cell| cell.status == Status::Ok);
        some(cells.collect(), "none of its cells has results")
    }

    /// The axes that tell the cells on one data set and metric apart.
    pub fn method_axes(&self) -> Vec<&'a str> {
        let compared = self.results.record.spec.compare.iter().map(String::as_str);
        [MODEL].into_iter().chain(compared).collect()
    }

    /// The data set, and the method's axes.
    pub fn cell_axes(&self) -> Vec<&'a str> {
        [vec![DATASET], self.method_axes()].concat()
    }

    /// The confidence of its intervals, as in "95%".
    pub fn confidence(&self) -> String {
        format!("{}%", (100.0 * (1.0 - self.alpha)) as f32)
    }
}

pub fn some<T>(items: Vec<T>, why_not: &str) -> OrOmitted<Vec<T>> {
    if items.is_empty() { Err(why_not.into()) } else { Ok(items) }
}

/// The cell's values on `axes`, as in "SVM, correction = clip".
pub fn label(cell: Cell, axes: &[&str]) -> String {
    axes.iter().filter_map(|axis| Some(phrase(axis, cell.value_on(axis)?))).join(", ")
}

/// Of `axes`, the data set, the model and the parameters on which the `cells` differ.
pub fn distinguishing_axes<'x>(cells: &[Cell], axes: &[&'x str]) -> Vec<&'x str> {
    let varies = |axis| !cells.iter().map(|cell| cell.value_on(axis)).all_equal();
    axes.iter().copied().filter(|&axis| [DATASET, MODEL].contains(&axis) || varies(axis)).collect()
}

/// A value where nothing else names its axis.
pub fn phrase(axis: &str, value: &str) -> String {
    match axis {
        DATASET | MODEL => value.into(),
        METRIC => Metric::named(value).map_or(value.into(), metric_name),
        _ => format!("{axis} = {}", shortened(value)),
    }
}
