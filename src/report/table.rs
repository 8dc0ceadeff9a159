//! The tables, for the terminal and as Markdown: one for each metric, and one of what was chosen.

use std::ops::Range;

use comfy_table::{CellAlignment, Table, presets};
use itertools::Itertools;

use super::{
    caption::{self, marks, remarks},
    pivot::{Pivot, Row},
};
use crate::results::{Status, SummaryRow};

/// A failure's reason is cut off here; `summary.csv` has all of it.
const MAX_REASON: usize = 72;

/// A table as text.
struct Sheet {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
    /// The columns that are flush right.
    numbers: Range<usize>,
    /// In sentences.
    caption: Vec<String>,
}

fn sheets(pivots: &[Pivot]) -> impl Iterator<Item = Sheet> {
    // The accuracy's cells have the published choices, if any do.
    let published = pivots.iter().find(|pivot| pivot.cells().any(|cell| cell.published.is_some()));
    pivots.iter().map(scores).chain(choices(published.unwrap_or(&pivots[0])))
}

pub fn for_terminal(title: Option<&str>, pivots: &[Pivot]) -> String {
    let text = |Sheet { header, rows, numbers, caption }| {
        format!("{}\n\n{}\n", plain_table(header, rows, numbers), caption.join("\n"))
    };
    title.map(|title| format!("{title}\n")).into_iter().chain(sheets(pivots).map(text)).join("\n")
}

/// Aligned columns under a rule, with those that hold `numbers` flush right.
pub fn plain_table(header: Vec<String>, rows: Vec<Vec<String>>, numbers: Range<usize>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header).add_rows(rows);
    for (place, column) in table.column_iter_mut().enumerate() {
        column.set_padding((if place == 0 { 0 } else { 2 }, 0));
        if numbers.contains(&place) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    let width =
        table.column_max_content_widths().iter().map(|&w| usize::from(w) + 2).sum::<usize>();
    let mut lines: Vec<_> = table.lines().map(|line| line.trim_end().to_owned()).collect();
    lines.insert(1, "─".repeat(width - 2));
    lines.join("\n")
}

pub fn markdown(title: Option<&str>, pivots: &[Pivot]) -> String {
    let line =
        |cells: &Vec<String>| format!("| {} |\n", cells.iter().map(|c| escape(c)).join(" | "));
    let text = |Sheet { header, rows, numbers, caption }| {
        let align = |column| if numbers.contains(&column) { "|--:" } else { "|:--" };
        let rule: String = (0..header.len()).map(align).collect();
        let body: String = rows.iter().map(line).collect();
        format!("{}{rule}|\n{body}\n{}\n", line(&header), escape(&caption.join(" ")))
    };
    let title = title.map(|title| format!("# {}\n", escape(title)));
    title.into_iter().chain(sheets(pivots).map(text)).join("\n")
}

/// The first columns of the header or of a row.
fn lead<'a>(first: &'a str, others: impl IntoIterator<Item = Option<&'a str>>) -> Vec<String> {
    let others = others.into_iter().map(Option::unwrap_or_default);
    [first].into_iter().chain(others).map(str::to_owned).collect()
}

fn scores(pivot: &Pivot) -> Sheet {
    let mut header = lead("Data set", pivot.axes.iter().copied().map(Some));
    let mut rows = pivot.rows.iter().map(|r| lead(r.dataset, r.coordinates.clone())).collect_vec();
    let mut add_column = |name: &str, text: &dyn Fn(&Row) -> Option<String>| {
        if pivot.rows.iter().any(|row| text(row).is_some()) {
            header.push(name.into());
            rows.iter_mut()
                .zip(&pivot.rows)
                .for_each(|(r, row)| r.push(text(row).unwrap_or_default()));
        }
    };
    for (model, name) in pivot.models.iter().enumerate() {
        add_column(name, &|row| row.cells[model].as_ref().map(ours));
        add_column("published", &|row| {
            row.cells[model].as_ref()?.published.as_ref().map(|p| percent(p.mean, p.std))
        });
    }
    add_column("Prototypes", &prototypes);
    let splits = |row: &Row| Some(row.cells.iter().flatten().next()?.planned).filter(|&n| n > 0);
    if !pivot.rows.iter().filter_map(splits).all_equal() {
        add_column("Splits", &|row| splits(row).map(|count| count.to_string()));
    }
    let numbers = 1 + pivot.axes.len()..header.len();
    Sheet { header, rows, numbers, caption: caption::sentences(pivot) }
}

/// What each cell that had a choice chose most often.
fn choices(pivot: &Pivot) -> Option<Sheet> {
    let cells = pivot.cells().unique_by(|cell| (cell.dataset, cell.model, &cell.coordinates));
    let published = |cell: &SummaryRow| cell.published.as_ref()?.chosen.clone();
    let has_published = cells.clone().any(|cell| published(cell).is_some());
    let row = |cell: &SummaryRow| {
        let (splits, chosen) = match cell.chosen {
            Some((chosen, count)) => (format!("{count} of {}", cell.planned), chosen),
            None if cell.status == Status::Ok => return None,
            None => published(cell).map(|_| (String::new(), cell.status.name()))?,
        };
        let mut row = lead(cell.dataset, cell.coordinates.clone());
        let model = format!("{}{}", cell.model, marks(cell));
        row.extend([model, splits, chosen.into()]);
        row.extend(has_published.then(|| published(cell).unwrap_or_default()));
        Some(row)
    };
    let rows = cells.filter_map(row).collect_vec();
    let titles =
        ["Model", "Splits", "Chosen"].into_iter().chain(has_published.then_some("published"));
    let header = lead("Data set", pivot.axes.iter().copied().chain(titles).map(Some));
    let numbers = pivot.axes.len() + 2..pivot.axes.len() + 3;
    let caption = vec!["The setting that most splits chose.".into()];
    (!rows.is_empty()).then_some(Sheet { header, rows, numbers, caption })
}

/// A mean that lacks failed splits is not shown, and one that lacks undefined scores says so.
fn ours(cell: &SummaryRow) -> String {
    match (cell.status, cell.mean) {
        (Status::Ok, Some(mean)) => percent(mean, cell.std) + &remarks(cell),
        (Status::Ok, None) => "undefined".into(),
        (Status::Failed, _) => {
            let reason = cell.reason.unwrap_or_default().replace(char::is_control, " ");
            let short: String = reason.chars().take(MAX_REASON).collect();
            let cut = if short == reason { "" } else { "…" };
            let failed = cell.planned - cell.scored - cell.undefined;
            format!("{failed} of {} failed: {short}{cut}", cell.planned)
        }
        (status, _) => status.name().into(),
    }
}

fn percent(mean: f64, std: Option<f64>) -> String {
    let std = std.map(|std| format!(" ({:.1})", 100.0 * std)).unwrap_or_default();
    format!("{:.1}{std}", 100.0 * mean)
}

/// One count if the row's models agree, else each model's.
fn prototypes(row: &Row) -> Option<String> {
    let counts = row
        .cells
        .iter()
        .flatten()
        .map(|cell| cell.prototypes.map(|mean| ((mean * 10.0).round() / 10.0).to_string()));
    let counts: Vec<_> = counts.collect();
    match &counts.iter().flatten().unique().collect_vec()[..] {
        [] => None,
        [count] => Some((*count).clone()),
        _ => Some(counts.iter().map(|count| count.as_deref().unwrap_or("–")).join(" / ")),
    }
}

/// Keeps text from being read as Markdown or HTML. An underscore within a word needs nothing.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for (place, symbol) in text.char_indices() {
        let within_word = text[..place].ends_with(char::is_alphanumeric)
            && text[place + symbol.len_utf8()..].starts_with(char::is_alphanumeric);
        if "\\`*[]<>|&~$#".contains(symbol) || symbol == '_' && !within_word {
            escaped.push('\\');
        }
        escaped.push(symbol);
    }
    escaped
}
