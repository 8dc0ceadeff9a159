//! The main table, for the terminal and as Markdown.

use comfy_table::{CellAlignment, Table, presets};
use itertools::Itertools;

use super::pivot::{Pivot, Row};
use crate::results::{Status, SummaryRow};

/// A failure's reason is cut off here; `summary.csv` has all of it.
const MAX_REASON: usize = 72;

pub fn for_terminal(pivot: &Pivot) -> String {
    let (header, rows) = texts(pivot);
    let numbers = 1 + pivot.axes.len()..header.len();
    let title = pivot.title.map(|title| format!("{title}\n\n")).unwrap_or_default();
    format!("{title}{}\n\n{}\n", plain_table(header, rows, numbers), caption(pivot).join("\n"))
}

/// Aligned columns under a rule, with those that hold `numbers` flush right.
pub fn plain_table(
    header: Vec<String>,
    rows: Vec<Vec<String>>,
    numbers: std::ops::Range<usize>,
) -> String {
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

pub fn markdown(pivot: &Pivot) -> String {
    let (header, rows) = texts(pivot);
    let line = |cells: &Vec<String>| {
        format!("| {} |\n", Vec::from_iter(cells.iter().map(|cell| escape(cell))).join(" | "))
    };
    let align = |column| if column <= pivot.axes.len() { "|:--" } else { "|--:" };
    let rule: String = (0..header.len()).map(align).collect();
    let title = pivot.title.map(|title| format!("# {}\n\n", escape(title))).unwrap_or_default();
    let body: String = rows.iter().map(line).collect();
    format!("{title}{}{rule}|\n{body}\n{}\n", line(&header), escape(&caption(pivot).join(" ")))
}

/// The header and the rows.
fn texts(pivot: &Pivot) -> (Vec<String>, Vec<Vec<String>>) {
    let mut header = vec!["Data set".to_owned()];
    header.extend(pivot.axes.iter().map(|&axis| axis.to_owned()));
    let mut rows: Vec<Vec<String>> = (pivot.rows.iter())
        .map(|row| {
            let coordinates = row.coordinates.iter().map(|value| value.unwrap_or_default());
            [row.dataset].into_iter().chain(coordinates).map(str::to_owned).collect()
        })
        .collect();
    let mut add_column = |name: &str, text: &dyn Fn(&Row) -> Option<String>| {
        header.push(name.into());
        rows.iter_mut().zip(&pivot.rows).for_each(|(r, row)| r.push(text(row).unwrap_or_default()));
    };
    for (model, name) in pivot.models.iter().enumerate() {
        add_column(name, &|row| row.cells[model].as_ref().map(ours));
        if pivot.has_published(model) {
            add_column("published", &|row| {
                row.cells[model].as_ref()?.published.map(|p| percent(p.mean, p.std))
            });
        }
    }
    add_column("Prototypes", &|row| Some(prototypes(row)));
    (header, rows)
}

/// A mean over fewer splits than planned is not shown.
fn ours(cell: &SummaryRow) -> String {
    match (cell.status, cell.mean) {
        (Status::Ok, Some(mean)) => percent(mean, cell.std),
        (Status::Failed, _) => {
            let reason = cell.reason.unwrap_or_default().replace(char::is_control, " ");
            let short: String = reason.chars().take(MAX_REASON).collect();
            let cut = if short == reason { "" } else { "…" };
            format!("{} of {} failed: {short}{cut}", cell.planned - cell.finished, cell.planned)
        }
        (status, _) => status.name().into(),
    }
}

fn percent(mean: f64, std: Option<f64>) -> String {
    let std = std.map(|std| format!(" ({:.1})", 100.0 * std)).unwrap_or_default();
    format!("{:.1}{std}", 100.0 * mean)
}

/// One count if the row's models agree, else each model's.
fn prototypes(row: &Row) -> String {
    let counts = row
        .cells
        .iter()
        .flatten()
        .map(|cell| cell.prototypes.map(|mean| ((mean * 10.0).round() / 10.0).to_string()));
    let counts: Vec<_> = counts.collect();
    match &counts.iter().flatten().unique().collect_vec()[..] {
        [] => String::new(),
        [count] => (*count).clone(),
        _ => Vec::from_iter(counts.iter().map(|c| c.as_deref().unwrap_or("–"))).join(" / "),
    }
}

fn caption(pivot: &Pivot) -> Vec<String> {
    let protocols = pivot.rows.iter().map(|row| row.protocol).unique().collect_vec();
    let with_datasets = |&protocol: &&str| {
        let rows = pivot.rows.iter().filter(|row| row.protocol == protocol);
        format!("{protocol} ({})", rows.map(|row| row.dataset).unique().join(", "))
    };
    let protocol = match protocols[..] {
        [only] => only.to_owned(),
        _ => Vec::from_iter(protocols.iter().map(with_datasets)).join("; "),
    };
    let mut sentences = vec![format!("Test accuracy in %: mean (std) over {protocol}.")];
    sentences.extend(pivot.published_in.map(|source| format!("Published in {source}.")));
    sentences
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
