//! A list of pairs: two objects and their value on each line.

use itertools::Itertools;

use super::{Read, Text, needs_no_diagonal};
use crate::{
    data::{
        Metadata, checks,
        format::delimited::{Fields, check_commas, is_missing, number},
        labels::{encode, plain},
    },
    problem::Result,
    proximity::Matrix,
};

impl Text<'_> {
    /// Reads a list of pairs. A pair that is listed one way round has that value both ways.
    pub(super) fn pairs(&self) -> Result<Option<Read>> {
        let Self { file, table, .. } = self;
        let is_word = |field: &str| number(field).is_none() && !is_missing(field);
        let is_name =
            |field: &str| is_word(field) || whole(field).is_some() && table.lines.len() > 4;
        let is_pair = |row: &Fields| matches!(&row[..], [a, b, _] if is_name(a) && is_name(b));
        let rows = self.listed(3);
        let last = rows.clone().rev().take(3).collect_vec();
        if last.iter().filter(|(_, row)| is_pair(row) && !is_word(&row[2])).count() < 2 {
            return Ok(None);
        }
        let mut rows = rows
            .skip_while(|(_, row)| row.len() != 3 || is_word(&row[2]) || row[1].is_empty())
            .collect_vec();
        // pandas heads the values with 0. Unlike names, headings don't recur.
        if let [(_, top), rest @ ..] = &rows[..]
            && !rest.iter().any(|(_, row)| row.iter().take(2).any(|name| top[..2].contains(name)))
        {
            rows.remove(0);
        }
        if let Some((line, row)) = rows.iter().find(|(_, row)| row.len() != 3 || is_word(&row[2])) {
            let cause = format!("`{}` is no pair with a value", row.join(" "));
            return Err(file.problem_in(
                *line,
                cause,
                "give two objects and a number on each line",
            ));
        }
        check_commas(file, table.separator, rows.iter().map(|(line, row)| (*line, &row[2])))?;

        let (names, pairs, is_ordered) =
            numbered(&rows.iter().map(|(_, row)| [&*row[0], &*row[1]]).collect_vec());
        let size = names.len();
        checks::count(file, size)?;
        if pairs.len() < size * (size - 1) / 2 {
            let known: std::collections::HashSet<_> =
                pairs.iter().map(|&[i, j]| [i.min(j), i.max(j)]).collect();
            let [i, j] =
                (0..size).array_combinations().find(|pair| !known.contains(pair)).expect("too few");
            return Err(file.problem(
                format!("no value for {} and {}", names[i], names[j]),
                "list every pair",
            ));
        }
        checks::room(file, size, self.memory)?;
        let mut values = vec![f32::NAN; size * size];
        for ((line, row), [i, j]) in rows.iter().zip(pairs) {
            let (entry, value) =
                (&mut values[j * size + i], number(&row[2]).map_or(f32::NAN, checks::single));
            if !entry.is_nan() && *entry != value {
                let cause =
                    format!("{} and {} have another value on an earlier line", row[0], row[1]);
                return Err(file.problem_in(*line, cause, "keep one of them"));
            }
            *entry = value;
        }
        for own in values.iter_mut().step_by(size + 1).filter(|own| own.is_nan()) {
            *own = needs_no_diagonal(file, self.kind).map(|()| 0.0)?;
        }
        let mut matrix = Matrix::from_columns(size, values);
        let known = |own: f32, other: f32| if own.is_nan() { other } else { own };
        matrix.for_mirrored_pairs(|a, b| (*a, *b) = (known(*a, *b), known(*b, *a)));
        Ok(Some((
            matrix,
            Metadata {
                names: Some(names.into_iter().map(plain).collect()),
                is_unordered: !is_ordered,
                ..Metadata::default()
            },
        )))
    }
}

/// Parses a whole number, however it is written: `numpy.savetxt` gives it 18 decimals.
fn whole(field: &str) -> Option<u64> {
    number(field).filter(|&value| value >= 0.0 && value.fract() == 0.0).map(|value| value as u64)
}

/// The names, the pairs as places among them, and whether that order is the user's own: that of the
/// objects' numbers, or of the two loops that wrote the list.
fn numbered(pairs: &[[&str; 2]]) -> (Vec<String>, Vec<[usize; 2]>, bool) {
    let numbers = pairs.as_flattened().iter().unique().map(|name| Some((whole(name)?, *name)));
    let by_number = numbers
        .collect::<Option<Vec<_>>>()
        .map(|numbers| numbers.into_iter().sorted().map(|(_, name)| name).collect_vec());
    let first = by_number.clone().unwrap_or_default();
    let attempt = |is_swapped: bool| {
        let turn = |[a, b]: [_; 2]| if is_swapped { [b, a] } else { [a, b] };
        let mentions = first.iter().copied().chain(pairs.iter().flat_map(|&pair| turn(pair)));
        let (codes, names) = encode(mentions);
        let places = codes[first.len()..]
            .as_chunks()
            .0
            .iter()
            .map(|&[a, b]| if is_swapped { [b, a] } else { [a, b] })
            .collect_vec();
        let is_ordered =
            by_number.is_some() || places.is_sorted() || places.is_sorted_by_key(|&[i, j]| [j, i]);
        (names, places, is_ordered)
    };
    Some(attempt(false)).filter(|found| found.2).unwrap_or_else(|| attempt(true))
}
