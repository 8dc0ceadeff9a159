//! A list with a value for each pair of objects.

use itertools::Itertools;

use super::{Read, Text, named, needs_no_diagonal};
use crate::{
    data::{
        File, Kind, checks,
        format::delimited::{Fields, check_commas, is_missing, number},
    },
    problem::Result,
    proximity::Matrix,
};

impl Text<'_> {
    /// Reads a condensed matrix: one row or one column of numbers.
    pub(super) fn condensed(&self) -> Result<Option<Read>> {
        let is_heading = |fields: &Fields| {
            fields.iter().any(|field| !is_missing(field) && number(field).is_none())
        };
        let mut lines =
            self.listed(1).skip_while(|(_, fields)| fields.is_empty() || is_heading(fields));
        let Some(first) = lines.next() else { return Ok(None) };
        let is_row = first.1.len() > 1;
        let mut fields = first.1.into_iter().map(|field| (first.0, field)).collect_vec();
        for (line, mut own) in lines {
            if is_row || own.len() > 1 {
                return Ok(None);
            }
            fields.extend(own.pop().map(|field| (line, field)));
        }
        // pandas heads a column with 0.
        if !is_row && fields[0].1 == "0" && condensed_size(fields.len() - 1).is_some() {
            fields.remove(0);
        }
        let Some(size) = condensed_size(fields.len()) else { return Ok(None) };
        checks::room(self.file, size, self.memory)?;
        let values = fields
            .iter()
            .map(|(_, field)| number(field).map_or(f32::NAN, checks::single))
            .collect();
        check_commas(self.file, self.table.separator, fields.into_iter())?;
        Ok(Some(named(from_condensed(self.file, self.kind, size, values)?, None)))
    }
}

/// The objects that have this many pairs, if any three or more do.
pub(super) fn condensed_size(pairs: usize) -> Option<usize> {
    let size = pairs.checked_mul(2)?.isqrt() + 1;
    (size >= 3 && size.checked_mul(size - 1)? == 2 * pairs).then_some(size)
}

/// The matrix of the pairs (0, 1), (0, 2), … (1, 2), …, as `pdist` and R's `dist` give them.
pub(super) fn from_condensed(
    file: &File,
    kind: Kind,
    size: usize,
    values: Vec<f32>,
) -> Result<Matrix> {
    needs_no_diagonal(file, kind)?;
    let (mut matrix, mut rest) = (Matrix::zeros(size), &values[..]);
    for (j, column) in matrix.values_mut().chunks_mut(size).enumerate() {
        column[j + 1..]
            .copy_from_slice(rest.split_off(..size - j - 1).expect("a value for each pair"));
    }
    matrix.for_mirrored_pairs(|upper, lower| *upper = *lower);
    Ok(matrix)
}
