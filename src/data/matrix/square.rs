//! A square matrix in delimited text, with or without the objects' names around it.

use rayon::prelude::*;

use super::{Read, Text, in_row_order, layout::Layout};
use crate::{
    data::{
        checks,
        format::delimited::{check_commas, is_missing, number, trimmed},
    },
    problem::Result,
    proximity::Matrix,
};

impl Text<'_> {
    pub(super) fn square(&self) -> Result<Read> {
        let Self { file, table, .. } = self;
        let Some(layout) = Layout::find(table) else {
            let remedy = "give a square table of numbers, or set `kind` to what the file holds";
            return Err(file.problem("there is no matrix of numbers in it", remedy));
        };
        let lines = &table.lines[layout.first_row..];
        let size = layout.width - usize::from(layout.has_row_names);
        if lines.len() != size {
            let mut row = vec![0.0; size];
            (0..lines.len())
                .try_for_each(|number| self.row(&layout, number, &mut row).map(drop))?;
        }
        checks::square(file, lines.len(), size)?;
        checks::room(file, size, self.memory)?;

        let mut transposed = Matrix::zeros(size);
        let rows = transposed.values_mut().par_chunks_mut(size).enumerate();
        // Collected first, so that the error reported is the earliest and not the quickest.
        let rows: Vec<_> = rows.map(|(number, row)| self.row(&layout, number, row)).collect();
        let (row_names, are_plain): (Vec<_>, Vec<_>) = rows.into_iter().collect::<Result<_>>()?;
        let others = lines.iter().zip(are_plain).filter(|(_, is_plain)| !is_plain);
        let fields = others.flat_map(|(&(line, text), _)| {
            table
                .fields(text)
                .into_iter()
                .skip(layout.has_row_names.into())
                .map(move |field| (line, field))
        });
        check_commas(file, table.separator, fields)?;

        let rows = layout.has_row_names.then_some(row_names);
        in_row_order(file, transposed.transposed(), rows, layout.column_names)
    }

    /// Reads a row into `values`, with NaN for what is missing. Returns its name, and whether it was
    /// nothing but numbers with points.
    fn row(&self, layout: &Layout, row: usize, values: &mut [f32]) -> Result<(String, bool)> {
        let (line, text) = self.table.lines[layout.first_row + row];
        if let Some(name) = self.plain_row(text, layout.has_row_names, values) {
            return Ok((name.into(), true));
        }
        let fields = trimmed(self.table.fields(text), layout.width);
        let (name, fields) = fields.split_at(usize::from(layout.has_row_names).min(fields.len()));
        if fields.len() != values.len() {
            let cause = format!("{} values where {} are expected", fields.len(), values.len());
            return Err(self.file.problem_in(line, cause, "give each row one value per object"));
        }
        for (column, (value, field)) in values.iter_mut().zip(fields).enumerate() {
            let is_blank = is_missing(field) || column == row && ["-", "–"].contains(&&**field);
            let known = number(field).map(checks::single).or(is_blank.then_some(f32::NAN));
            *value = known.ok_or_else(|| {
                let cause =
                    format!("`{field}`, the row's value number {}, is no number", column + 1);
                self.file.problem_in(line, cause, checks::FILL_IN)
            })?;
        }
        Ok((name.concat(), false))
    }

    /// The usual row in one pass, without splitting it first.
    fn plain_row<'t>(&self, text: &'t str, has_name: bool, values: &mut [f32]) -> Option<&'t str> {
        let (separator, text) = (self.table.separator, text.trim_start_matches(' '));
        let (name, rest) = match text.strip_prefix('"') {
            _ if !has_name => ("", text),
            Some(quoted) => quoted
                .split_once('"')
                .and_then(|(name, rest)| Some((name, rest.strip_prefix(separator)?)))?,
            None => text.split_once(separator)?,
        };
        let mut rest = rest.as_bytes();
        for value in values {
            while let [b' ', after @ ..] = rest {
                rest = after;
            }
            let (number, length) = fast_float2::parse_partial(rest).ok()?;
            *value = checks::single(number);
            rest = match &rest[length..] {
                [next, after @ ..] if *next == separator as u8 => after,
                [] => &[],
                _ => return None,
            };
        }
        rest.iter().all(|&byte| byte == b' ' || byte == separator as u8).then_some(name.trim())
    }
}
