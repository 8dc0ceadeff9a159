//! Tables as plain text for the terminal, and as Markdown.

use std::ops::Range;

use comfy_table::{CellAlignment, Table, presets};
use itertools::Itertools;

use super::{Column, ColumnKind, Entry, ReportTable};
use crate::report::{Captioned, one_line};

impl Entry {
    fn value(&self) -> String {
        let gap = if self.spread.is_empty() { "" } else { " " };
        one_line(&format!("{}{gap}{}", self.text, self.spread))
    }
}

pub fn for_terminal(Captioned { content: sheet, caption }: &Captioned<ReportTable>) -> String {
    let texts = |Column { kind, entries, .. }: &Column| {
        // Room for the marks, so that the numbers line up.
        let marks = entries.iter().map(|entry| entry.marks.chars().count()).max();
        let room = marks.filter(|_| *kind == ColumnKind::Numbers).unwrap_or(0);
        entries.iter().map(|e| format!("{}{:room$}{}", e.value(), e.marks, e.remarks)).collect_vec()
    };
    let columns = sheet.columns.iter().map(texts).collect_vec();
    let rows = (0..sheet.height()).map(|row| columns.iter().map(|c| c[row].clone()).collect());
    let header = sheet.columns.iter().map(|column| column.title.clone()).collect();
    let is_number = |place: usize| sheet.columns[place].kind == ColumnKind::Numbers;
    let caption = caption.iter().map(|sentence| one_line(sentence)).join("\n");
    format!("{}\n\n{caption}\n", aligned(header, rows.collect(), is_number))
}

/// Aligned columns under a rule, with those that hold `numbers` flush right.
pub fn plain_table(header: Vec<String>, rows: Vec<Vec<String>>, numbers: Range<usize>) -> String {
    aligned(header, rows, |place| numbers.contains(&place))
}

fn aligned(
    header: Vec<String>,
    rows: Vec<Vec<String>>,
    is_number: impl Fn(usize) -> bool,
) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header).add_rows(rows);
    for (place, column) in table.column_iter_mut().enumerate() {
        column.set_padding((if place == 0 { 0 } else { 2 }, 0));
        if is_number(place) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    let width =
        table.column_max_content_widths().iter().map(|&w| usize::from(w) + 2).sum::<usize>();
    let mut lines: Vec<_> = table.lines().map(|line| line.trim_end().to_owned()).collect();
    lines.insert(1, "─".repeat(width - 2));
    lines.join("\n")
}

pub fn heading(title: &str) -> String {
    format!("# {}\n", escape(title))
}

pub fn markdown(Captioned { content: sheet, caption }: &Captioned<ReportTable>) -> String {
    let line = |cell: &dyn Fn(&Column) -> String| {
        format!("| {} |\n", sheet.columns.iter().map(cell).join(" | "))
    };
    let entry = |entry: &Entry| {
        let (bold, rest) =
            (if entry.is_bold { "**" } else { "" }, entry.marks.clone() + &entry.remarks);
        format!("{bold}{}{bold}{}", escape(&entry.value()), escape(&rest))
    };
    let align = |column: &Column| if column.kind == ColumnKind::Numbers { "|--:" } else { "|:--" };
    let rule: String = sheet.columns.iter().map(align).collect();
    let body: String = (0..sheet.height()).map(|row| line(&|c| entry(&c.entries[row]))).collect();
    let mut caption = escape(&caption.iter().chain(&sheet.bold).join(" "));
    // At the start of a line, these would begin a list.
    let start = caption.find(|symbol: char| !symbol.is_ascii_digit()).unwrap_or(0);
    if caption[start..].starts_with(['-', '+', '.', ')']) {
        caption.insert(start, '\\');
    }
    format!("{}{rule}|\n{body}\n{caption}\n", line(&|column| escape(&column.title)))
}

/// Keeps text from being read as Markdown or HTML. An underscore within a word needs nothing.
fn escape(text: &str) -> String {
    let (text, mut escaped) = (one_line(text), String::new());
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
