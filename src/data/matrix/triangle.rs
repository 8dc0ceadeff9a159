//! Triangles, and PHYLIP's matrices, whose rows may go on over several lines.

use itertools::Itertools;

use super::{Read, Text, named, needs_no_diagonal};
use crate::{
    data::{
        Kind, checks,
        format::{
            counts,
            delimited::{check_commas, is_missing, number},
        },
    },
    problem::Result,
    proximity::{Matrix, ROUNDING},
};

/// A line's numbers, and the words before them.
struct Row {
    line: usize,
    name: String,
    values: Vec<f32>,
}

impl Text<'_> {
    /// The number of objects on a line of its own, then each object's name and its values, which may
    /// go on over several lines.
    pub(super) fn phylip(&self) -> Result<Option<Read>> {
        let [(line, count), (_, first), ..] = self.table.lines[..] else { return Ok(None) };
        let Ok(size @ 2..) = count.trim().parse::<usize>() else { return Ok(None) };
        let words = first.split_whitespace().collect_vec();
        let has_numeric_names = number(words[0]).is_some();
        if has_numeric_names && (words.len() - 1 != size || self.table.lines.len() - 1 != size)
            || words[0].contains([',', ';']) && words.len() == 1
        {
            return Ok(None);
        }
        let mut rows: Vec<Row> = Vec::new();
        for &(line, text) in &self.table.lines[1..] {
            let row = self.row_of(line, text.split_whitespace(), has_numeric_names)?;
            match rows.last_mut() {
                Some(last) if row.name.is_empty() => last.values.extend(row.values),
                _ => rows.push(row),
            }
        }
        if rows.len() != size {
            let cause = format!("the header promises {size} objects, but {} follow", rows.len());
            return Err(self.file.problem_in(line, cause, "check that the file is whole"));
        }
        if rows[0].values.len() != size || rows[size - 1].values.len() != size {
            let names = rows.iter().map(|row| row.name.clone()).collect();
            return self.of_triangle(rows, names).map(Some);
        }
        self.check_lengths(&rows, |_| size)?;
        checks::room(self.file, size, self.memory)?;
        let (names, values): (_, Vec<_>) =
            rows.into_iter().map(|row| (row.name, row.values)).unzip();
        Ok(Some(named(Matrix::from_rows(size, values.concat()), Some(names))))
    }

    /// Reads a lower or an upper triangle, with or without its diagonal.
    pub(super) fn triangle(&self) -> Result<Option<Read>> {
        let (table, lines) = (&self.table, &self.table.lines);
        let filled = |text| table.fields(text).iter().filter(|field| !is_missing(field)).count();
        let last = lines.iter().rev().take(3).map(|(_, text)| filled(text) as isize).collect_vec();
        let Ok(step @ (-1 | 1)) = last.array_windows().map(|[a, b]| a - b).all_equal_value() else {
            return Ok(None);
        };
        if last.len() < 3
            || step < 0 && last[0] > 2
            || step > 0 && last[0] as usize > lines.len() + 1
        {
            return Ok(None);
        }
        // A row has few words, and a header has nothing else or counts the columns.
        let is_heading = |&&(_, text): &&(usize, &str)| {
            let fields =
                table.fields(text).into_iter().filter(|field| !is_missing(field)).collect_vec();
            fields.len() > 1
                && (counts(fields.iter()) || fields.iter().all(|field| number(field).is_none()))
        };
        let start = lines
            .iter()
            .take_while(|line| is_heading(line) || step < 0 && filled(line.1) == 1)
            .count();
        let start = lines[start..]
            .iter()
            .take(3)
            .rposition(|line| is_heading(&line) && filled(line.1) > 2)
            .map_or(start, |at| start + at + 1);
        let (heading, lines) = lines.split_at(start);
        let has_numeric_names = {
            let firsts =
                lines.iter().map(|(_, text)| table.fields(text).first()?.parse::<usize>().ok());
            firsts.tuple_windows().all(|(a, b)| a.is_some() && a.map(|a| a + 1) == b)
                && !heading.is_empty()
        };
        let fields = || lines.iter().map(|&(line, text)| (line, table.fields(text)));
        let rows = fields().map(|(line, fields)| {
            self.row_of(line, fields.iter().map(|f| &**f), has_numeric_names)
        });
        let mut rows: Vec<Row> = rows.try_collect()?;
        let all =
            fields().flat_map(|(line, fields)| fields.into_iter().map(move |field| (line, field)));
        check_commas(self.file, table.separator, all.filter(|(_, field)| number(field).is_some()))?;
        // Of several lines without numbers at the top, only the last can be an object's.
        let wordy = rows.iter().take_while(|row| row.values.is_empty()).count();
        let is_named = rows.last().is_some_and(|row| !row.name.is_empty());
        rows.drain(..wordy.saturating_sub(is_named.into()));
        let header = heading.last().map(|(_, text)| table.fields(text)).unwrap_or_default();
        let header = header.into_iter().filter(|name| !name.is_empty()).map(String::from).collect();
        self.of_triangle(rows, header).map(Some)
    }

    /// The matrix of a triangle's `rows`. `header` may have the one name that no row has.
    fn of_triangle(&self, rows: Vec<Row>, header: Vec<String>) -> Result<Read> {
        let [first, .., last] = &rows[..] else { return self.square() };
        let is_lower = first.values.len() < last.values.len();
        let shortest = first.values.len().min(last.values.len()).min(1);
        self.check_lengths(&rows, |row| {
            shortest + if is_lower { row } else { rows.len() - 1 - row }
        })?;
        let most = rows.iter().flat_map(|row| &row.values).copied().fold(0.0, f32::max);
        let is_zero = |row: &Row| {
            let edge = if is_lower { row.values.last() } else { row.values.first() };
            edge.is_some_and(|value| value.abs() <= ROUNDING * most)
        };
        let names_both_sides = rows.iter().map(|row| &row.name).eq(&header);
        let has_diagonal = shortest == 1
            && (self.kind != Kind::Dissimilarity || names_both_sides || rows.iter().all(is_zero));
        if !has_diagonal {
            needs_no_diagonal(self.file, self.kind)?;
        }
        // Without a diagonal, one object needs no row.
        let is_short = shortest == 1 && !has_diagonal;
        let size = rows.len() + usize::from(is_short);
        checks::room(self.file, size, self.memory)?;
        let mut matrix = Matrix::zeros(size);
        let columns = matrix.values_mut().chunks_mut(size).skip((is_short && is_lower).into());
        for (column, Row { values, .. }) in columns.zip(&rows) {
            let start = if is_lower { 0 } else { size - values.len() };
            column[start..][..values.len()].copy_from_slice(values);
        }
        matrix.for_mirrored_pairs(|upper, lower| {
            [*upper, *lower] = [if is_lower { *upper } else { *lower }; 2]
        });

        let mut names =
            rows.into_iter().map(|row| row.name).filter(|name| !name.is_empty()).collect_vec();
        if names.is_empty() {
            names = header;
        } else if is_short {
            let rest = &header[header.len().saturating_sub(names.len())..];
            let (place, name) =
                if is_lower { (0, rest.first()) } else { (names.len(), rest.last()) };
            names.splice(
                place..place,
                name.filter(|name| !names.contains(name)).cloned().into_iter().collect_vec(),
            );
        }
        Ok(named(matrix, (names.len() == size).then_some(names)))
    }

    fn row_of<'f>(
        &self,
        line: usize,
        fields: impl Iterator<Item = &'f str>,
        has_numeric_name: bool,
    ) -> Result<Row> {
        let mut fields = fields.filter(|field| !is_missing(field)).enumerate().peekable();
        let words = fields.peeking_take_while(|&(place, field)| {
            has_numeric_name && place == 0 || number(field).is_none()
        });
        let name = words.map(|(_, word)| word).join(" ");
        let value = |(_, field)| {
            let problem =
                || self.file.problem_in(line, format!("`{field}` is no number"), checks::FILL_IN);
            number(field).map(checks::single).ok_or_else(problem)
        };
        Ok(Row { line, name, values: fields.map(value).try_collect()? })
    }

    fn check_lengths(&self, rows: &[Row], expected: impl Fn(usize) -> usize) -> Result<()> {
        let faulty =
            rows.iter().enumerate().find(|(number, row)| row.values.len() != expected(*number));
        faulty.map_or(Ok(()), |(number, row)| {
            let cause =
                format!("{} values where {} are expected", row.values.len(), expected(number));
            Err(self.file.problem_in(row.line, cause, "give each pair of objects a value"))
        })
    }
}
