//! A table of categorical features, one object a row, with a column of labels.

use super::{
    File,
    dataset::{Content, check_count},
    delimited::Table,
    labels::encode,
};
use crate::{problem::Result, proximity::vdm::Categories};

/// Every other column with a heading is a feature. An empty field is a value like any other, and a
/// first column without a heading names the objects, as pandas and R write it.
pub fn read(file: &File, label_column: &str) -> Result<(Categories, Content)> {
    let text = file.text()?;
    let Table { header, rows, required } = Table::read(file, &text, &[label_column])?;
    check_count(file, rows.len())?;
    let column = |column: usize| rows.iter().map(|(_, row)| row[column].to_string()).collect();

    let is_feature = |&place: &usize| place != required[0] && !header[place].is_empty();
    let features: Vec<_> =
        (0..header.len()).filter(is_feature).map(|f| encode(column(f)).0).collect();
    if features.is_empty() {
        return Err(file.problem("the table has no feature", "add columns beside the labels"));
    }
    let names = header[0].is_empty().then(|| column(0));
    Ok((Categories { features }, Content { names, labels: Some(column(required[0])) }))
}
