//! Categorical features, one object a row.

use std::{path::Path, sync::Arc};

use itertools::Itertools;

use super::{
    ARRAY_KEYS, Description, File, Layout, Metadata, Reading, TABLE_KEYS,
    columns::ColumnRoles,
    format::libsvm,
    labels::{check_spelling, encode},
    objects::Reader,
    vectors,
};
use crate::{
    problem::{Result, listed},
    proximity::{Categories, Collection},
};

pub struct CategoryReader;

impl Reader for CategoryReader {
    fn keys(&self) -> Vec<&'static str> {
        [&TABLE_KEYS[..], &ARRAY_KEYS, &["objects_in_columns"]].concat()
    }

    fn read(
        &self,
        description: &Description,
        reading: &mut Reading,
    ) -> Result<(Arc<dyn Collection>, Metadata)> {
        let (features, content) =
            read(&description.open_all(reading)?[0], description.exact_spelling, reading)?;
        Ok((Arc::new(Categories::of_features(&features)), content))
    }

    fn read_new(
        &self,
        path: &Path,
        layout: &Layout,
        reading: &mut Reading,
    ) -> Result<(Arc<dyn Collection>, Metadata)> {
        let file = reading.open(path)?;
        let (columns, content) = texts(&file, layout.features.as_deref(), reading)?;
        layout.check_width(&file, columns.len())?;
        let mut unseen = Vec::new();
        let mut code = |value: &String, levels: &[String]| {
            let place = levels.iter().position(|level| level == value);
            place.unwrap_or_else(|| (unseen.push(value.clone()), levels.len()).1)
        };
        let coded = columns
            .iter()
            .zip(&layout.levels)
            .map(|(column, all)| column.iter().map(|v| code(v, all)).collect());
        let categories = Categories::of_features(&coded.collect_vec());
        if !unseen.is_empty() {
            let values = listed(&unseen.into_iter().unique().collect_vec());
            reading.note(
                &file,
                format!("no training object had {values} there, so those say nothing of the class"),
            );
        }
        Ok((Arc::new(categories), content))
    }

    fn takes(&self) -> &'static str {
        "a table of the new objects' features"
    }
}

/// Each feature's values as text. An empty field is a value like any other.
fn texts(
    file: &File,
    wanted: Option<&[String]>,
    reading: &mut Reading,
) -> Result<(Vec<Vec<String>>, Metadata)> {
    if reading.variables(file)?.is_some() || libsvm::is_libsvm(&reading.text(file)?) {
        let (vectors, content) = vectors::read(file, wanted, reading)?;
        let column = |feature: usize| vectors.rows().map(|row| row[feature].to_string()).collect();
        return Ok(((0..vectors.features()).map(column).collect(), content));
    }
    let text = reading.text(file)?;
    let ColumnRoles { table, features, content } = ColumnRoles::read(file, &text, wanted, reading)?;
    Ok((features.into_iter().map(|place| table.texts(place)).collect(), content))
}

/// For each feature, the code of every object's value.
fn read(
    file: &File,
    exact_spelling: bool,
    reading: &mut Reading,
) -> Result<(Vec<Vec<usize>>, Metadata)> {
    let (columns, mut content) = texts(file, None, reading)?;
    let headings = content.features.take();
    let (mut features, mut kept) = (Vec::new(), Vec::new());
    for (place, column) in columns.into_iter().enumerate() {
        let heading =
            headings.as_ref().map_or_else(|| (place + 1).to_string(), |all| all[place].clone());
        let (codes, values) = encode(&column);
        // Such a column says nothing of a new object, yet gives away each training object's class.
        if values.len() == codes.len() {
            reading
                .note(file, format!("no value recurs in column `{heading}`, so it is no feature"));
            content.names.get_or_insert(values);
            continue;
        }
        if !exact_spelling {
            check_spelling(file, &values, &format!("column `{heading}`"))?;
        }
        features.push(codes);
        content.levels.push(values);
        kept.push(heading);
    }
    if content.levels.iter().all(|values| values.len() < 2) {
        let remedy = "add columns whose values some objects share, but not all";
        return Err(file.problem("the table has no feature", remedy));
    }
    content.features = headings.map(|_| kept.into_iter().collect_vec());
    Ok((features, content))
}
