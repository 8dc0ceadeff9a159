//! The tables: one file for each type, and one for each way of writing them.

mod bound;
mod chosen;
mod html;
mod latex;
mod prototypes;
mod relevances;
mod scores;
mod significance;
mod text;
mod weights;
mod winners;

use std::collections::HashSet;

use itertools::Itertools;
use polars::prelude::{self as pl, DataFrame, ParquetCompression, ParquetWriter};

pub use self::{
    html::html,
    latex::latex,
    text::{for_terminal, heading, markdown, plain_table},
};
use super::{
    Captioned, OrOmitted, caption,
    pivot::Point,
    pivot::point,
    selection::Cell,
    selection::{Selection, phrase},
};
use crate::{
    learn::Value,
    metrics::Metric,
    results::{column_of, to_csv},
    spec::{
        exhibits::{DATASET, METRIC, MODEL, TableKind},
        shortened,
    },
};

/// A table twice: as text for people, and as unrounded numbers for programs.
#[derive(Default)]
pub struct ReportTable {
    columns: Vec<Column>,
    data: Vec<pl::Column>,
    /// What bold type means, for the formats that have it.
    pub bold: Option<String>,
}

struct Column {
    /// The column's heading where there is one line for it.
    title: String,
    /// The column's headings where there are several lines, the widest-spanning first.
    path: Vec<String>,
    kind: ColumnKind,
    entries: Vec<Entry>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ColumnKind {
    Names,
    Numbers,
    /// Text that may take several lines.
    Prose,
}

/// An entry reads `text spread marks remarks`, with the marks raised if they can be.
#[derive(Default)]
struct Entry {
    text: String,
    spread: String,
    marks: String,
    remarks: String,
    is_bold: bool,
}

impl<T: Into<String>> From<T> for Entry {
    fn from(text: T) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

impl Entry {
    fn of_weight((mean, std): (f64, Option<f64>)) -> Self {
        let spread = std.map(|std| format!("({std:.3})")).unwrap_or_default();
        Self { text: format!("{mean:.3}").replace('-', "−"), spread, ..Self::default() }
    }
}

pub fn make(selection: &Selection, table: &TableKind) -> OrOmitted<Captioned<ReportTable>> {
    if selection.cells.is_empty() {
        return Err("the results have none of its cells".into());
    }
    match table {
        TableKind::Scores(layout) => scores::table(selection, layout),
        TableKind::Chosen => chosen::table(selection),
        TableKind::Relevances => relevances::table(selection),
        TableKind::Bound(bound) => bound::table(selection, *bound),
        TableKind::Weights => weights::table(selection),
        TableKind::Tests { among } => significance::pairs(selection, among),
        TableKind::Ranks => significance::ranks(selection),
        TableKind::Prototypes { top } => prototypes::table(selection, *top),
    }
}

/// The table's files, in the order of [`ReportTable::FORMATS`].
pub fn files(label: &str, sheet: &Captioned<ReportTable>) -> [Vec<u8>; 4] {
    let mut frame = sheet.content.frame();
    let mut parquet = Vec::new();
    let writer = ParquetWriter::new(&mut parquet).with_compression(ParquetCompression::Snappy);
    writer.set_parallel(false).finish(&mut frame).expect("text and numbers, into memory");
    [markdown(sheet).into(), latex(label, sheet).into(), to_csv(&frame), parquet]
}

impl ReportTable {
    pub const FORMATS: &[&str] = &["md", "tex", "csv", "parquet"];

    fn show(
        &mut self,
        title: &str,
        kind: ColumnKind,
        entries: impl IntoIterator<Item: Into<Entry>>,
    ) {
        let entries = entries.into_iter().map(Into::into).collect();
        self.columns.push(Column { title: title.into(), path: vec![title.into()], kind, entries });
    }

    /// A column for each of `axes` with the values of `points`, unless none has one.
    fn show_axes(&mut self, axes: &[&str], points: &[Point]) {
        for (place, &axis) in axes.iter().enumerate() {
            let values = || points.iter().map(|point| point[place].unwrap_or_default());
            match axis {
                _ if values().all(str::is_empty) => {}
                DATASET => self.show("Data set", ColumnKind::Names, values()),
                MODEL => self.show("Model", ColumnKind::Names, values()),
                METRIC => self.show("Metric", ColumnKind::Names, values().map(|v| phrase(axis, v))),
                _ => self.show(axis, ColumnKind::Names, values().map(shortened)),
            }
        }
    }

    /// Shows the `cells`' own axes, with the models marked. Returns what the marks mean.
    fn show_cells(&mut self, axes: &[&str], cells: &[Cell]) -> Vec<String> {
        self.show_axes(axes, &cells.iter().map(|cell| point(cell, axes)).collect_vec());
        let models = self.columns[1].entries.iter_mut();
        models.zip(cells).for_each(|(model, cell)| model.marks = caption::marks(cell));
        caption::footnotes(cells)
    }

    fn store_axes(&mut self, axes: &[&str], points: &[Point]) {
        let column =
            |(place, &axis): (usize, &&str)| column_of!(axis, points, |point| point[place]);
        self.data.extend(axes.iter().enumerate().map(column));
    }

    fn store_cells<'c>(&mut self, axes: &[&str], cells: impl IntoIterator<Item = Cell<'c>>) {
        self.store_axes(axes, &cells.into_iter().map(|cell| point(cell, axes)).collect_vec());
    }

    fn height(&self) -> usize {
        self.columns.first().map_or(0, |column| column.entries.len())
    }

    /// For each line of the header, its headings with the columns that each spans.
    fn header(&self) -> Vec<Vec<(&str, &[Column])>> {
        let depth = self.columns.iter().map(|column| column.path.len()).max().unwrap_or(0);
        // A short path is at the bottom.
        fn down_to(column: &Column, level: usize, depth: usize) -> &[String] {
            &column.path[..(column.path.len() + level + 1).saturating_sub(depth)]
        }
        let line = |level: usize| {
            let is_shared = |a: &Column, b: &Column| {
                let [a, b] = [a, b].map(|column| down_to(column, level, depth));
                level + 1 < depth && !a.is_empty() && a == b
            };
            let spans = self.columns.chunk_by(is_shared);
            spans
                .map(|s| (down_to(&s[0], level, depth).last().map_or("", String::as_str), s))
                .collect()
        };
        (0..depth).map(line).collect()
    }

    /// Users name models freely, but no two columns may share a name.
    fn frame(&self) -> DataFrame {
        let mut names = HashSet::new();
        let distinct = |column: &pl::Column| {
            let mut name = column.name().to_string();
            while !names.insert(name.trim_start_matches('\'').to_owned()) {
                name.push('_');
            }
            column.clone().with_name(name.into())
        };
        DataFrame::new_infer_height(self.data.iter().map(distinct).collect())
            .expect("equal lengths")
    }
}

impl Column {
    /// By how many digits an entry's spread is shorter than the longest, so that means can line up.
    fn padding(&self) -> impl Fn(&Entry) -> usize {
        let length = |entry: &Entry| entry.spread.chars().count();
        let longest = self.entries.iter().map(length).max().unwrap_or(0);
        move |entry| if entry.spread.is_empty() { 0 } else { longest - length(entry) }
    }
}

/// A score with a true minus sign. A percentage gets these `digits` as decimals, and any other score
/// three more as significant digits.
fn score(metric: Metric, value: f64, digits: usize) -> String {
    let text = match metric.is_percentage() {
        true => format!("{:.digits$}", metric.shown(value)),
        false => {
            Value::Number(format!("{value:.*e}", digits + 2).parse().unwrap_or(value)).to_string()
        }
    };
    let is_zero = !text.contains(|digit| ('1'..='9').contains(&digit));
    text.replace('-', if is_zero { "" } else { "−" })
}

fn bracketed(metric: Metric, ends: [f64; 2], digits: usize) -> String {
    let [low, high] = ends.map(|end| score(metric, end, digits));
    format!("[{low}, {high}]")
}
