//! Rows of text under a header, from delimited text, ARFF or FASTA.

use std::borrow::Cow;

use itertools::Itertools;
use rayon::prelude::*;

use super::{
    arff,
    delimited::{Delimited, Fields, SAMPLE_ROWS, is_missing, number, trimmed, usual_width},
    fasta,
};
use crate::{
    data::{Column, File, labels::LABEL_HEADINGS},
    problem::{Result, listed},
};

/// The lines among which a header with given names is looked for.
const MAX_TITLE: usize = 100;

pub struct TextTable<'a> {
    pub header: Option<Vec<String>>,
    /// The rows, all equally wide, each with its line's number.
    pub rows: Vec<(usize, Fields<'a>)>,
    pub separator: char,
}

impl<'a> TextTable<'a> {
    /// If some of the `wanted` columns have names, the header is the first line with all of those.
    pub fn read(file: &File, text: &'a str, wanted: &[&Column], memory: usize) -> Result<Self> {
        let table = match arff::read(file, text, memory)?.or_else(|| fasta::read(text)) {
            Some(table) => table,
            None => {
                let text = Delimited::new(text);
                file.afford(text.lines.len() * text.width() * size_of::<Cow<str>>(), memory)?;
                Self::delimited(&text, wanted)
            }
        };
        let width = table.width();
        if let Some((line, row)) = table.rows.iter().find(|(_, row)| row.len() != width) {
            let cause = format!("{} values where {width} are expected", row.len());
            return Err(file.problem_in(*line, cause, "give each row one value per column"));
        }
        let recurs = |(place, heading): (usize, &String)| {
            number(heading).is_some() && table.column(place).contains(&**heading)
        };
        if table.header.as_ref().is_some_and(|header| header.iter().enumerate().all(recurs))
            && !wanted.iter().any(|column| matches!(column, Column::Named(_)))
        {
            let cause = "its first row of numbers could be a header or an object";
            return Err(file.problem(cause, "give the table a header of words"));
        }
        wanted.iter().try_for_each(|column| table.place(file, column).map(drop)).map(|()| table)
    }

    fn delimited(text: &Delimited<'a>, wanted: &[&Column]) -> Self {
        let mut rows: Vec<_> =
            text.lines.par_iter().map(|&(n, line)| (n, text.fields(line))).collect();
        let width = usual_width(rows.iter().rev().map(|(_, row)| row.len()));
        let names = wanted.iter().filter(|column| matches!(column, Column::Named(_))).collect_vec();
        let has_all =
            |row: &Fields| names.iter().all(|name| find(row, &name.to_string()).is_some());
        // A title fills the first field alone, or has another width. R leaves out the names' heading.
        let is_title = |row: &Fields| {
            width > 1 && row.iter().skip(1).all(|field| field.is_empty())
                || !(width.saturating_sub(1)..=width + 1).contains(&row.len())
        };
        let named = rows
            .iter()
            .take(MAX_TITLE)
            .position(|(_, row)| !names.is_empty() && has_all(row) && !is_title(row));
        let mut first = named.or(rows.iter().position(|(_, row)| !is_title(row))).unwrap_or(0);
        // Of several lines of words above numbers, the last is the header.
        let is_heading =
            |place: usize| place + 1 < rows.len() && is_header(&rows[place].1, &rows[place + 1..]);
        while named.is_none() && is_heading(first) && is_heading(first + 1) {
            first += 1;
        }
        let has_header = named.is_some() || is_heading(first);
        // A faulty first row is kept, to be reported.
        let is_data = |(_, row): &(_, Fields)| {
            2 * row.iter().filter_map(|f| number(f)).count() > width.max(2)
        };
        first = rows[..first].iter().position(is_data).filter(|_| !has_header).unwrap_or(first);
        rows.drain(..first);

        // Columns that are empty throughout come from trailing separators.
        let filled = |(_, row): &(_, Fields)| {
            row.iter().rposition(|f| !f.is_empty()).map_or(0, |last| last + 1)
        };
        let width = rows.iter().map(filled).fold(0, Ord::max).min(width);
        let mut rows = rows.into_iter().map(|(line, row)| (line, trimmed(row, width)));
        let mut header = has_header
            .then(|| rows.next())
            .flatten()
            .map(|(_, row)| row.into_iter().map(Cow::into_owned).collect_vec());
        if let Some(header) = header.as_mut().filter(|header| header.len() + 1 == width) {
            header.insert(0, String::new());
        }
        Self { header, rows: rows.collect(), separator: text.separator }
    }

    pub fn width(&self) -> usize {
        let usual = || usual_width(self.rows.iter().map(|(_, row)| row.len()));
        self.header.as_ref().map_or_else(usual, Vec::len)
    }

    pub fn place(&self, file: &File, column: &Column) -> Result<usize> {
        let header = self.header.as_deref().unwrap_or_default();
        let place = match column {
            Column::Number(number) => Some(number - 1).filter(|&place| place < self.width()),
            Column::Named(name) => find(header, name),
        };
        place.ok_or_else(|| {
            let remedy = match header {
                [] => {
                    format!("it has no header; write a column's number, from 1 to {}", self.width())
                }
                _ => format!("its columns are {}", listed(header)),
            };
            file.problem(format!("the table has no column `{column}`"), remedy)
        })
    }

    pub fn column(&self, place: usize) -> impl Iterator<Item = &str> + Clone {
        self.rows.iter().map(move |(_, row)| &*row[place])
    }

    /// Whether the column holds something, and no number.
    pub fn is_text(&self, place: usize) -> bool {
        let mut known = self.column(place).filter(|field| !is_missing(field)).peekable();
        known.peek().is_some() && known.all(|field| number(field).is_none())
    }

    pub fn texts(&self, place: usize) -> Vec<String> {
        self.column(place).map(String::from).collect()
    }

    /// Names a column for a message, as in "column 3 (`weight`)".
    pub fn describe(&self, place: usize) -> String {
        let heading =
            self.header.as_ref().map(|header| &header[place]).filter(|name| !name.is_empty());
        format!(
            "column {}{}",
            place + 1,
            heading.map(|name| format!(" (`{name}`)")).unwrap_or_default()
        )
    }
}

/// The place of the heading `name`, in its own letter case or else in any.
fn find(header: &[impl AsRef<str>], name: &str) -> Option<usize> {
    let exact = header.iter().position(|field| field.as_ref() == name);
    exact.or_else(|| {
        header.iter().position(|field| field.as_ref().to_lowercase() == name.to_lowercase())
    })
}

/// Whether `row` is unlike the rows `below`, and not numbers with one of their labels: words above numbers, new words above recurring ones,
/// the columns' numbers or wavelengths, or the empty corner that pandas and R write.
fn is_header(row: &Fields, below: &[(usize, Fields)]) -> bool {
    let is_label = |(place, own): (usize, &Cow<str>)| {
        !is_missing(own)
            && number(own).is_none()
            && below.iter().any(|(_, row)| row.get(place) == Some(own))
    };
    if row.iter().any(|field| number(field).is_some()) && row.iter().enumerate().any(is_label) {
        return false;
    }
    let numbers = row.iter().filter(|field| !field.is_empty()).map(|field| &**field).collect_vec();
    let counted = numbers.iter().take_while(|field| number(field).is_some()).copied().collect_vec();
    if counted.len() > 2 && counted.len() + 1 >= numbers.len() && counts(counted.into_iter()) {
        return true;
    }
    let is_name = |field: &str| !field.is_empty() && number(field).is_none_or(|n| n.fract() == 0.0);
    let firsts = below.iter().filter_map(|(_, row)| Some(&**row.first()?));
    let has_corner = matches!(&row[..], [corner, rest @ ..] if corner.is_empty() && rest.iter().all(|f| is_name(f)) && rest.iter().all_unique())
        && firsts.clone().all(is_name)
        && firsts.clone().all_unique();
    if has_corner || is_axis(row) && !below.iter().take(SAMPLE_ROWS).any(|(_, row)| is_axis(row)) {
        return true;
    }
    let (mut numeric, mut recurring) = (Vec::new(), Vec::new());
    for (from_end, own) in row.iter().rev().enumerate() {
        let column =
            below.iter().filter_map(|(_, row)| row.get(row.len().checked_sub(from_end + 1)?));
        if LABEL_HEADINGS.contains(&&*own.to_lowercase())
            && own.len() > 1
            && !column.clone().contains(own)
        {
            return true;
        }
        let sample =
            column.clone().filter(|field| !is_missing(field)).take(SAMPLE_ROWS).collect_vec();
        if 2 * sample.iter().filter_map(|field| number(field)).count() > sample.len() {
            numeric.extend((!is_missing(own)).then(|| number(own).is_none()));
        } else if !column.clone().all_unique() {
            recurring.push(!column.clone().contains(own));
        }
    }
    let odd = |votes: &[bool]| votes.iter().filter(|&&is_odd| is_odd).count();
    match (numeric.len(), recurring.len()) {
        (0, 0) => false,
        (0, columns) => odd(&recurring) == columns,
        (columns, _) => 2 * odd(&numeric) > columns || odd(&numeric) > 0 && odd(&recurring) > 0,
    }
}

/// Whether the row's numbers rise or fall in similar steps.
fn is_axis(row: &Fields) -> bool {
    let steps = row
        .iter()
        .filter_map(|field| number(field))
        .tuple_windows()
        .map(|(a, b)| b - a)
        .collect_vec();
    steps.len() >= 4 && steps.array_windows().all(|[a, b]| (0.8..=1.25).contains(&(a / b)))
}

/// Whether the fields are 0, 1, 2, … or 1, 2, 3, ….
pub fn counts(fields: impl Iterator<Item: AsRef<str>>) -> bool {
    let mut offsets =
        fields.enumerate().map(|(k, field)| field.as_ref().parse::<usize>().ok()?.checked_sub(k));
    matches!(offsets.all_equal_value(), Ok(Some(0 | 1)))
}
