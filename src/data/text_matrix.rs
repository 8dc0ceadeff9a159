//! A square matrix in delimited text, with or without the objects' names around it.

use std::{borrow::Cow, collections::BTreeSet};

use rayon::prelude::*;

use super::{
    File,
    dataset::{Content, check_square},
    delimited::Delimited,
};
use crate::{problem::Result, proximity::Matrix};

pub fn read(file: &File) -> Result<(Matrix, Content)> {
    let text = file.text()?;
    let table = Delimited::new(&text);
    let layout = Layout::find(file, &table)?;
    let lines = &table.lines[layout.first_line..];
    let size = layout.width - usize::from(layout.has_row_names);

    let names: Option<Vec<String>> = match layout.has_row_names {
        true => Some(lines.par_iter().map(|(_, line)| table.fields(line)[0].to_string()).collect()),
        false => layout.column_names.clone(),
    };
    let name = |object: usize| match names.as_ref().and_then(|names| names.get(object)) {
        Some(name) => name.clone(),
        None => format!("object {object}"),
    };
    let read_row = |(row, &(line, text)): (usize, &(usize, &str))| {
        let fields = trimmed(table.fields(text), layout.width);
        let fields = &fields[usize::from(layout.has_row_names)..];
        if fields.len() != size {
            let cause = format!("{} values where {size} are expected", fields.len());
            return Err(file.problem_in(line, cause, "give each row one value per object"));
        }
        let value = |(column, field): (usize, &Cow<str>)| {
            number(field).filter(|value| value.is_finite()).ok_or_else(|| {
                let pair = format!("{} and {}", name(row), name(column));
                let cause = match field.is_empty() {
                    true => format!("no value for {pair}"),
                    false => format!("no value for {pair}: `{field}` is not a finite number"),
                };
                file.problem_in(line, cause, "fill it in, or leave out one of the two objects")
            })
        };
        fields.iter().enumerate().map(value).collect::<Result<Vec<f32>>>()
    };
    // Collected first, so that the error reported is the earliest and not the quickest.
    let rows: Vec<_> = lines.par_iter().enumerate().map(read_row).collect();
    let rows = rows.into_iter().collect::<Result<Vec<_>>>()?;
    check_square(file, rows.len(), size)?;
    check_commas(file, &table, &layout)?;

    if let (Some(rows), Some(columns)) = (&names, &layout.column_names)
        && rows != columns
        && BTreeSet::from_iter(rows) == BTreeSet::from_iter(columns)
    {
        let cause = "the rows and the columns name the objects in different orders";
        return Err(file.problem(cause, "sort both the same way"));
    }
    Ok((Matrix::from_rows(size, rows.concat()), Content { names, labels: None }))
}

/// Where the numbers are.
struct Layout {
    first_line: usize,
    /// Fields in a row, its name included.
    width: usize,
    has_row_names: bool,
    column_names: Option<Vec<String>>,
}

impl Layout {
    fn find(file: &File, table: &Delimited) -> Result<Self> {
        let fields = |line: usize| table.fields(table.lines[line].1);
        // The last few rows vote on the width, so that one faulty row is the one reported.
        let mut widths: Vec<_> =
            (0..table.lines.len()).rev().take(5).map(|l| trimmed(fields(l), 0).len()).collect();
        widths.sort_unstable();
        let width = widths.get(widths.len() / 2).copied().unwrap_or(0);
        let is_data = |&line: &usize| {
            2 * fields(line).iter().filter(|field| number(field).is_some()).count() > width
        };
        let Some(mut first_line) = (0..table.lines.len()).find(is_data) else {
            let remedy = "give a square table of numbers, or set `kind` to what the file holds";
            return Err(file.problem("there is no matrix of numbers in it", remedy));
        };

        // Names may be whole numbers, too: then they repeat down the side, or merely count.
        let top = trimmed(fields(first_line), width);
        let height = table.lines.len() - first_line;
        let side = |from| (from..table.lines.len()).map(move |line| fields(line).swap_remove(0));
        let side_repeats = |top: &[Cow<str>]| {
            let numbers: BTreeSet<u64> = top.iter().filter_map(|name| name.parse().ok()).collect();
            numbers.len() == top.len() && side(first_line + 1).eq(top.iter().cloned())
        };
        let numbered_both = number(&top[0]).is_none() && side_repeats(&top[1..])
            || top.len() + 1 == width && side_repeats(&top);
        if numbered_both || height == top.len() + 1 && counts(top.iter().cloned()) {
            first_line += 1;
        }
        let height = table.lines.len() - first_line;
        let is_name = |field: Cow<str>| !field.is_empty() && number(&field).is_none();
        let has_row_names = numbered_both
            || 2 * side(first_line).take(5).map(is_name).filter(|&is| is).count() > height.min(5)
            || width == height + 1 && counts(side(first_line));

        let size = width - usize::from(has_row_names);
        let header = first_line.checked_sub(1).map(|line| trimmed(fields(line), size));
        let header = header.filter(|header| (size..=width).contains(&header.len()));
        let column_names = header
            .map(|header| header[header.len() - size..].iter().map(|f| f.to_string()).collect());
        Ok(Self { first_line, width, has_row_names, column_names })
    }
}

/// Without the empty fields beyond `width` that a trailing separator leaves.
fn trimmed(mut fields: Vec<Cow<str>>, width: usize) -> Vec<Cow<str>> {
    while fields.len() > width.max(1) && fields.last().is_some_and(|field| field.is_empty()) {
        fields.pop();
    }
    fields
}

/// Whether the fields are 0, 1, 2, … or 1, 2, 3, ….
fn counts<'a>(fields: impl Iterator<Item = Cow<'a, str>>) -> bool {
    let offsets = fields.enumerate().map(|(k, field)| field.parse::<usize>().ok()?.checked_sub(k));
    matches!(Vec::from_iter(BTreeSet::from_iter(offsets))[..], [Some(0 | 1)])
}

/// Through double precision, so that text and binary files of the same numbers agree.
fn number(field: &str) -> Option<f32> {
    let value = field.parse::<f64>().or_else(|_| field.replacen(',', ".", 1).parse());
    value.ok().map(|value| value as f32)
}

/// Commas within numbers were read as decimal commas. Refuses the file if they may group thousands.
fn check_commas(file: &File, table: &Delimited, layout: &Layout) -> Result<()> {
    let lines = &table.lines[layout.first_line..];
    let may_have_commas =
        |line: &str| line.contains(if table.separator == ',' { '"' } else { ',' });
    let (mut example, mut surely_decimal, mut has_point) = (None, false, false);
    for &(line, text) in lines.iter().filter(|(_, text)| may_have_commas(text)) {
        for field in &table.fields(text)[usize::from(layout.has_row_names)..] {
            has_point |= field.contains('.');
            if let Some((whole, rest)) = field.trim_start_matches('-').split_once(',') {
                surely_decimal |= rest.len() != 3 || whole.len() > 3 || whole.starts_with('0');
                example.get_or_insert_with(|| (line, field.to_string()));
            }
        }
    }
    match example {
        // Semicolons separate fields precisely where the comma is the decimal mark.
        Some((line, field)) if has_point || !(surely_decimal || table.separator == ';') => {
            let cause = format!("the comma in `{field}` may mark decimals or thousands");
            Err(file.problem_in(
                line,
                cause,
                "save the numbers with a decimal point and no grouping",
            ))
        }
        _ => Ok(()),
    }
}
