//! Categorical features, one object a row.

use itertools::Itertools;

use super::{
    File, Metadata, Reading,
    columns::ColumnRoles,
    format::libsvm,
    labels::{check_spelling, encode},
    vectors,
};
use crate::{problem::Result, proximity::vdm::Categories};

/// Each feature's values as text. An empty field is a value like any other.
pub fn texts(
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

pub fn read(
    file: &File,
    exact_spelling: bool,
    reading: &mut Reading,
) -> Result<(Categories, Metadata)> {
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
    Ok((Categories { features }, content))
}
