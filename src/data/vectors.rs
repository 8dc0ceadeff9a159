//! Feature vectors from a table, an array or LIBSVM's lines, one object a row.

use std::{path::Path, sync::Arc};

use itertools::Itertools;
use rayon::prelude::*;

use super::{
    ARRAY_KEYS, Description, File, Layout, Metadata, Reading, TABLE_KEYS, checks,
    columns::ColumnRoles,
    format::{
        Values, Variable, Variables,
        delimited::{check_commas, is_missing, number},
        libsvm,
    },
    objects::Reader,
};
use crate::{
    problem::Result,
    proximity::{Collection, vectors::Vectors},
};

pub struct VectorReader;

impl Reader for VectorReader {
    fn keys(&self) -> Vec<&'static str> {
        [&TABLE_KEYS[..], &ARRAY_KEYS, &["objects_in_columns", "generate"]].concat()
    }

    fn read(
        &self,
        description: &Description,
        reading: &mut Reading,
    ) -> Result<(Arc<dyn Collection>, Metadata)> {
        let (vectors, content) = read(&description.open_all(reading)?[0], None, reading)?;
        Ok((Arc::new(vectors), content))
    }

    fn read_new(
        &self,
        path: &Path,
        layout: &Layout,
        reading: &mut Reading,
    ) -> Result<(Arc<dyn Collection>, Metadata)> {
        let file = reading.open(path)?;
        let (vectors, content) = read(&file, layout.features.as_deref(), reading)?;
        let vectors = of_one_object(vectors, &[layout.width]);
        layout.check_width(&file, vectors.features())?;
        Ok((Arc::new(vectors), content))
    }

    fn takes(&self) -> &'static str {
        "a table of the new objects' features"
    }
}

/// `numpy.savetxt` writes one object's values as a column. The model takes one of these `widths`.
pub fn of_one_object(vectors: Vectors, widths: &[usize]) -> Vectors {
    match vectors.features() == 1 && widths.contains(&vectors.objects()) {
        true => Vectors::new(vectors.objects(), vectors.values().into()),
        false => vectors,
    }
}

/// With the `wanted` features in their order, if the file names its own.
pub fn read(
    file: &File,
    wanted: Option<&[String]>,
    reading: &mut Reading,
) -> Result<(Vectors, Metadata)> {
    if let Some(variables) = reading.variables(file)? {
        return of_array(&variables, reading);
    }
    let text = reading.text(file)?;
    if libsvm::is_libsvm(&text) {
        let (vectors, features, labels) = libsvm::read(file, &text, wanted, reading.memory)?;
        return Ok((
            vectors,
            Metadata { labels: Some(labels), features: Some(features), ..Metadata::default() },
        ));
    }
    let ColumnRoles { table, mut features, mut content } =
        ColumnRoles::read(file, &text, wanted, reading)?;
    while let Some(at) = features.iter().position(|&place| table.is_text(place)) {
        let column = table.describe(features.remove(at));
        content.features.iter_mut().for_each(|headings| drop(headings.remove(at)));
        reading.note(file, format!("{column} holds no numbers, so it is left out"));
    }
    if features.is_empty() {
        return Err(file.problem("the table has no feature", "give a column of numbers for each"));
    }
    let value = |line: usize, place: usize, field: &str| {
        number(field).filter(|value| value.is_finite()).ok_or_else(|| {
            let column = table.describe(place);
            let (cause, remedy) = match field {
                _ if is_missing(field) => (
                    format!("no value in {column}"),
                    "fill it in, or leave out the object or the column",
                ),
                _ if number(field).is_some() => (
                    format!("{column} has `{field}`, which is not finite"),
                    "mend it, or leave out the object",
                ),
                _ => (
                    format!("{column} has `{field}`, which is no number"),
                    "mend it, or name the column in `ignore_columns`",
                ),
            };
            file.problem_in(line, cause, remedy)
        })
    };
    let row = |(line, row): &(usize, Vec<_>)| {
        features
            .iter()
            .map(|&place| value(*line, place, std::borrow::Cow::as_ref(&row[place])))
            .collect()
    };
    let rows: Vec<Result<Vec<f64>>> = table.rows.par_iter().map(row).collect();
    let values = rows.into_iter().flatten_ok().try_collect()?;
    let fields = table
        .rows
        .iter()
        .flat_map(|(line, row)| features.iter().map(move |&place| (*line, &row[place])));
    check_commas(file, table.separator, fields)?;
    Ok((Vectors::new(features.len(), values), content))
}

fn of_array(variables: &Variables, reading: &mut Reading) -> Result<(Vectors, Metadata)> {
    let within = reading.within.clone();
    let is_matrix = |variable: &Variable| variable.sides().is_some();
    let variable = variables.choose(
        reading,
        ("variable", within.variable.as_deref()),
        "matrix",
        &[&is_matrix],
    )?;
    let (rows, columns) = match variable.shape[..] {
        [rows, columns] if rows.min(columns) > 0 => (rows, columns),
        [columns] if columns > 0 => (1, columns),
        _ => {
            return Err(variables.problem(
                variable,
                "is no matrix",
                "save one row for each object",
            ));
        }
    };
    let names = variables.texts_named(within.name_variable.as_deref())?;
    let labels = variables.texts_named(within.label_variable.as_deref())?;
    let is_turned = within.objects_in_columns && variable.shape.len() == 2;
    let (objects, features) = if is_turned { (columns, rows) } else { (rows, columns) };
    checks::at_most(variables.file, objects)?;
    let mut values = match variables.values(variable)? {
        Values::Single(values) => values.into_iter().map(f64::from).collect(),
        Values::Double(values) => values,
        Values::Texts(_) => return Err(variables.problem(variable, "holds text", "save numbers")),
    };
    if variable.is_column_major != is_turned {
        values = (0..values.len()).map(|k| values[k % features * objects + k / features]).collect();
    }
    if let Some(place) = values.iter().position(|value| !value.is_finite()) {
        let cause = format!(
            "has {} for object {}, feature {}",
            values[place],
            place / features,
            place % features
        );
        return Err(variables.problem(
            variable,
            &cause,
            "fill it in, or leave out the object or the feature",
        ));
    }
    Ok((Vectors::new(features, values), Metadata { names, labels, ..Metadata::default() }))
}
