//! A table of categorical features, one object a row, with a column of labels.

use super::{
    Description, File, checks,
    dataset::Content,
    delimited::Table,
    labels::{check_spelling, encode},
};
use crate::{problem::Result, proximity::vdm::Categories};

/// An empty field is a value like any other.
pub fn read(
    file: &File,
    description: &Description,
    notices: &mut Vec<String>,
) -> Result<(Categories, Content)> {
    let text = file.text()?;
    let label_column = description.labels_within.as_ref().expect("the spec requires the column");
    let named = Vec::from_iter([label_column].into_iter().chain(&description.group_column));
    let named: Vec<&str> = named.into_iter().map(String::as_str).collect();
    let Table { header, rows, required } = Table::read(file, &text, &named)?;
    checks::count(file, rows.len())?;
    let column = |column: usize| rows.iter().map(|(_, row)| row[column].to_string()).collect();

    let [labels, groups] = [0, 1].map(|which| required.get(which).copied().map(column));
    let mut content = Content { names: None, labels, groups };
    let mut features = Vec::new();
    for (place, heading) in header.iter().enumerate().filter(|(place, _)| !required.contains(place))
    {
        let (codes, values) = encode(column(place));
        // Such a column says nothing of a new object, yet gives away each training object's class.
        if values.len() == rows.len() {
            let cause = format!("no value recurs in column {} (`{heading}`)", place + 1);
            notices.push(format!("{}: {cause}, so it is no feature", file.name));
            content.names.get_or_insert(values);
        } else if values.len() > 1 {
            if !description.exact_spelling {
                check_spelling(file, &values, &format!("column `{heading}`"))?;
            }
            features.push(codes);
        }
    }
    if features.is_empty() {
        let remedy = "add columns whose values some objects share, but not all";
        return Err(file.problem("the table has no feature", remedy));
    }
    Ok((Categories { features }, content))
}
