//! Tables and figures for people, drawn from the summary on every run.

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
    pivot: Pivot<'a>,
}

impl<'a> Report<'a> {
    pub const FILE_NAMES: [&'static str; 2] = ["table.md", "figures/accuracy.svg"];

    pub fn new(spec: &'a Spec, tables: &'a Tables) -> Self {
        let cells = tables.summary_rows("accuracy", &spec.compare).expect("the summary's columns");
        Self { pivot: Pivot::new(spec, cells) }
    }

    pub fn for_terminal(&self) -> String {
        table::for_terminal(&self.pivot)
    }

    pub fn files(&self) -> [Output; 2] {
        let [table, figure] = Self::FILE_NAMES;
        let svg = figure::accuracy(&self.pivot).expect("drawing into memory");
        [(table, table::markdown(&self.pivot).into()), (figure, svg.into())]
    }
}
