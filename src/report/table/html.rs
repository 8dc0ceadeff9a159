//! A table as HTML.

use itertools::Itertools;
use maud::{Markup, html};

use super::{Column, ColumnKind, Entry, ReportTable};

/// More rows would make the page too large to mail.
const MAX_ROWS: usize = 1000;
/// A space as wide as a digit.
const FIGURE_SPACE: &str = "\u{2007}";

pub fn html(sheet: &ReportTable) -> Markup {
    let class = |column: &Column| match column.kind {
        ColumnKind::Names => None,
        ColumnKind::Numbers => Some("number"),
        ColumnKind::Prose => Some("prose"),
    };
    let paddings = sheet.columns.iter().map(Column::padding).collect_vec();
    html! { table {
        thead { @for line in sheet.header() { tr { @for (heading, columns) in line {
            @if let [column] = columns {
                th class=[class(column)] { (heading) }
            } @else {
                th colspan=(columns.len()) { (heading) }
            }
        } } } }
        tbody { @for row in 0..sheet.height().min(MAX_ROWS) { tr {
            @for (column, padding) in sheet.columns.iter().zip(&paddings) {
                @let own = &column.entries[row];
                td class=[class(column)] { (entry(own, padding(own))) }
            }
        } } }
    }
    @if sheet.height() > MAX_ROWS { p { "The table's own files have all " (sheet.height()) " rows." } } }
}

fn entry(Entry { text, spread, marks, remarks, is_bold }: &Entry, padding: usize) -> Markup {
    let value =
        html! { (text) @if !spread.is_empty() { " " (FIGURE_SPACE.repeat(padding)) (spread) } };
    html! {
        @if *is_bold { b { (value) } } @else { (value) }
        @if !marks.is_empty() { sup { (marks) } }
        (remarks)
    }
}
