//! A square matrix in delimited text, with or without the objects' names around it.

use std::{borrow::Cow, collections::BTreeSet};

use rayon::prelude::*;

use super::{
    File, checks,
    dataset::Content,
    delimited::{Delimited, number},
    layout::{Layout, trimmed},
};
use crate::{problem::Result, proximity::Matrix};

pub fn read(file: &File) -> Result<(Matrix, Content)> {
    let text = file.text()?;
    let table = Delimited::new(&text);
    let Some(layout) = Layout::find(&table) else {
        let remedy = "give a square table of numbers, or set `kind` to what the file holds";
        return Err(file.problem("there is no matrix of numbers in it", remedy));
    };
    let lines = &table.lines[layout.first_row..];
    let size = layout.width - usize::from(layout.has_row_names);

    // Only for messages, so it may split a line again.
    let name = |object: usize| {
        let name = match layout.has_row_names {
            true => lines.get(object).map(|(_, line)| table.fields(line)[0].to_string()),
            false => layout.column_names.as_ref().and_then(|names| names.get(object).cloned()),
        };
        name.unwrap_or_else(|| format!("object {object}"))
    };
    let read_row = |(row, &(line, text)): (usize, &(usize, &str))| {
        let fields = trimmed(table.fields(text), layout.width);
        let (row_name, fields) = fields.split_at(usize::from(layout.has_row_names));
        if fields.len() != size {
            let cause = format!("{} values where {size} are expected", fields.len());
            return Err(file.problem_in(line, cause, "give each row one value per object"));
        }
        let value = |(column, field): (usize, &Cow<str>)| {
            number(field).map(checks::single).filter(|value| value.is_finite()).ok_or_else(|| {
                let pair = format!("{} and {}", name(row), name(column));
                let cause = match field.is_empty() {
                    true => format!("no value for {pair}"),
                    false => format!("no value for {pair}: `{field}` is not a finite number"),
                };
                file.problem_in(line, cause, checks::FILL_IN)
            })
        };
        let values = fields.iter().enumerate().map(value).collect::<Result<Vec<f32>>>()?;
        Ok((row_name.concat(), values))
    };
    // Collected first, so that the error reported is the earliest and not the quickest.
    let rows: Vec<_> = lines.par_iter().enumerate().map(read_row).collect();
    let (row_names, rows): (Vec<_>, Vec<_>) = rows.into_iter().collect::<Result<_>>()?;
    checks::square(file, rows.len(), size)?;
    check_commas(file, &table, &layout)?;

    let names = if layout.has_row_names { Some(row_names) } else { layout.column_names.clone() };
    if let (Some(rows), Some(columns)) = (&names, &layout.column_names) {
        check_order(file, rows, columns)?;
    }
    Ok((Matrix::from_rows(size, rows.concat()), Content { names, ..Content::default() }))
}

/// Refuses rows and columns that name the same objects in different orders. Names count by their
/// letters and digits, because R changes the rest in a header and puts an `X` before a digit.
fn check_order(file: &File, rows: &[String], columns: &[String]) -> Result<()> {
    let bare =
        |name: &String| name.trim_start_matches('X').replace(|c: char| !c.is_alphanumeric(), "");
    let [rows, columns] = [rows, columns].map(|names| Vec::from_iter(names.iter().map(bare)));
    if rows != columns && BTreeSet::from_iter(rows) == BTreeSet::from_iter(columns) {
        let cause = "the rows and the columns name the objects in different orders";
        return Err(file.problem(cause, "sort both the same way"));
    }
    Ok(())
}

/// Commas within numbers were read as decimal commas. Refuses the file if they may group thousands.
fn check_commas(file: &File, table: &Delimited, layout: &Layout) -> Result<()> {
    let lines = &table.lines[layout.first_row..];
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
