//! Tables and figures for people, drawn from the summary on every run.

mod caption;
mod figure;
mod pivot;
mod table;

pub use table::plain_table;

use self::pivot::Pivot;
use crate::{
    results::{Output, Tables},
    spec::Spec,
};

pub struct Report<'a> {
    spec: &'a Spec,
    /// One for each metric.
    pivots: Vec<Pivot<'a>>,
}

impl<'a> Report<'a> {
    pub fn new(spec: &'a Spec, tables: &'a Tables) -> Self {
        let pivot = |&metric| {
            let cells = tables.summary_rows(metric, &spec.compare).expect("the summary's columns");
            Pivot::new(spec, metric, cells)
        };
        Self { spec, pivots: spec.metrics.iter().map(pivot).collect() }
    }

    /// The table, then a figure for each metric.
    pub fn file_names(spec: &Spec) -> Vec<String> {
        let figures = spec.metrics.iter().map(|metric| format!("figures/{metric}.svg"));
        ["table.md".into()].into_iter().chain(figures).collect()
    }

    pub fn for_terminal(&self) -> String {
        table::for_terminal(self.spec.title.as_deref(), &self.pivots)
    }

    pub fn files(&self) -> Vec<Output> {
        let table = table::markdown(self.spec.title.as_deref(), &self.pivots);
        let figures = self.pivots.iter().map(|p| figure::scores(p).expect("drawing into memory"));
        let contents = [table].into_iter().chain(figures).map(String::into_bytes);
        Self::file_names(self.spec).into_iter().zip(contents).collect()
    }
}
