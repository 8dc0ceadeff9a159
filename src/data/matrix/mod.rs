//! A proximity matrix, in whichever arrangement its file has: square, a triangle, condensed, or a
//! list of pairs.

mod condensed;
mod layout;
mod pairs;
mod square;
mod triangle;

use self::condensed::{condensed_size, from_condensed};
use super::{
    File, Kind, Metadata, Reading, checks,
    format::{
        Values, Variable, Variables,
        delimited::{Delimited, Fields, trimmed},
    },
    names, vectors,
};
use crate::{problem::Result, proximity::Matrix};

pub fn read(file: &File, kind: Kind, reading: &mut Reading) -> Result<(Matrix, Metadata)> {
    let (mut matrix, content) = match reading.variables(file)? {
        Some(variables) => of_array(&variables, kind, reading)?,
        None if reading.within.columns().next().is_some() => of_table(file, reading)?,
        None => {
            let text = reading.text(file)?;
            let text = Text { file, table: Delimited::new(&text), kind, memory: reading.memory };
            let readers = [Text::phylip, Text::pairs, Text::condensed, Text::triangle];
            readers.iter().find_map(|read| read(&text).transpose()).unwrap_or_else(|| {
                text.square().or_else(|problem| of_table(file, reading).map_err(|_| problem))
            })?
        }
    };
    let size = matrix.size();
    if (0..size).all(|i| matrix.get(i, i).is_nan()) {
        needs_no_diagonal(file, kind)?;
        matrix.values_mut().iter_mut().step_by(size + 1).for_each(|own| *own = 0.0);
    }
    reading.notices.extend(checks::complete(file, &mut matrix));
    checks::values(file, &matrix, content.names.as_deref())?;
    Ok((matrix, content))
}

/// Delimited text that should hold a matrix. Each of its readers but `square` gives `None` if the
/// text is not in its arrangement.
struct Text<'a> {
    file: &'a File,
    table: Delimited<'a>,
    kind: Kind,
    memory: usize,
}

impl<'a> Text<'a> {
    /// The lines of a list with this many columns, without the rows' numbers that pandas and R put
    /// first under an empty heading.
    fn listed(&self, width: usize) -> impl DoubleEndedIterator<Item = (usize, Fields<'a>)> + Clone {
        let table = &self.table;
        let mut top = table.lines.iter().take(3).map(|(_, text)| trimmed(table.fields(text), 0));
        let header = top.position(|row| row.len() == width + 1 && row[0].is_empty());
        table.lines[header.map_or(0, |at| at + 1)..].iter().map(move |&(line, text)| {
            let fields = table.fields(text).into_iter().skip(header.is_some().into());
            (line, trimmed(fields.collect(), width))
        })
    }
}

type Read = (Matrix, Metadata);

fn named(matrix: Matrix, names: Option<Vec<String>>) -> Read {
    (matrix, Metadata { names, ..Metadata::default() })
}

/// Reads a matrix from a table that has further columns, such as the labels.
fn of_table(file: &File, reading: &mut Reading) -> Result<Read> {
    let (vectors, mut content) = vectors::read(file, None, reading)?;
    checks::square(file, vectors.objects(), vectors.features())?;
    let values = vectors.values().iter().copied().map(checks::single).collect();
    let matrix = Matrix::from_rows(vectors.objects(), values);
    let (matrix, Metadata { names, .. }) =
        in_row_order(file, matrix, content.names, content.features.take())?;
    Ok((matrix, Metadata { names, ..content }))
}

fn of_array(variables: &Variables, kind: Kind, reading: &mut Reading) -> Result<Read> {
    let within = reading.within.clone();
    let is_square = |v: &Variable| v.sides().is_some_and(|(rows, columns)| rows == columns);
    let is_condensed = |v: &Variable| {
        let has_labels =
            |objects| variables.list.iter().any(|other| other.length() == Some(objects));
        let is_the_labels = variables
            .list
            .iter()
            .any(|other| other.length().and_then(condensed_size) == v.length());
        let objects = v
            .length()
            .and_then(condensed_size)
            .filter(|_| !v.is_text && !within.annotates(&v.name));
        objects.is_some_and(|objects| has_labels(objects) || !is_the_labels)
    };
    let key = ("variable", within.variable.as_deref());
    let variable = variables.choose(reading, key, "square matrix", &[&is_square, &is_condensed])?;
    let file = variables.file;
    let size = match (variable.length().and_then(condensed_size), &variable.shape[..]) {
        (Some(size), _) => size,
        (None, &[rows, columns]) => checks::square(file, rows, columns).map(|()| rows)?,
        _ => return Err(variables.problem(variable, "is no matrix", "save a square matrix")),
    };
    checks::room(file, size, reading.memory)?;
    let values = match variables.values(variable)? {
        Values::Single(values) => values,
        Values::Double(values) => values.into_iter().map(checks::single).collect(),
        Values::Texts(_) => return Err(variables.problem(variable, "holds text", "save numbers")),
    };
    let matrix = match variable.sides() {
        None => from_condensed(file, kind, size, values)?,
        Some(_) if variable.is_column_major => Matrix::from_columns(size, values),
        Some(_) => Matrix::from_rows(size, values),
    };
    let names = variables.texts_named(within.name_variable.as_deref())?;
    let labels = variables.texts_named(within.label_variable.as_deref())?;
    Ok((matrix, Metadata { names, labels, ..Metadata::default() }))
}

/// Refuses a matrix without a diagonal, unless it is a dissimilarity, whose diagonal is 0.
fn needs_no_diagonal(file: &File, kind: Kind) -> Result<()> {
    if kind == Kind::Dissimilarity {
        return Ok(());
    }
    let remedy = "add the diagonal, or set `kind = \"dissimilarity\"` if these are distances";
    Err(file.problem("it lacks each object's similarity to itself", remedy))
}

/// Puts the matrix's columns in the order of its rows, where both name the same objects.
fn in_row_order(
    file: &File,
    mut matrix: Matrix,
    rows: Option<Vec<String>>,
    columns: Option<Vec<String>>,
) -> Result<Read> {
    if let (Some(rows), Some(columns)) = (&rows, &columns) {
        names::check_sides(file, rows, columns)?;
        if let Some(places) = names::places(rows, columns).ok().filter(|places| !places.is_sorted())
        {
            let values = places.iter().flat_map(|&place| matrix.column(place)).copied().collect();
            matrix = Matrix::from_columns(matrix.size(), values);
        }
    }
    Ok(named(matrix, rows.or(columns)))
}
