//! Splits that a file lists, one test object a row.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use super::{Population, Split};
use crate::{
    data::{Column, File, format::TextTable},
    problem::Result,
};

/// Unpacked. The limit on predictions is reached long before.
const MAX_BYTES: usize = 1 << 31;
const COLUMNS: [&str; 3] = ["repeat", "fold", "object"];

pub fn read(path: &Path, population: Population) -> Result<Vec<Split>> {
    let objects = population.labels.len();
    let file = File::read(path)?.unpacked(MAX_BYTES)?;
    let text = file.text()?;
    let columns = COLUMNS.map(|name| Column::Named(name.into()));
    let table = TextTable::read(&file, &text, &columns.each_ref(), usize::MAX)?;
    let places =
        columns.iter().map(|column| table.place(&file, column)).collect::<Result<Vec<_>>>()?;
    let mut tests: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for (line, row) in &table.rows {
        let number = |column: usize| {
            let field = &row[places[column]];
            // NumPy and spreadsheets write whole numbers as 3.0, too.
            let whole = field.parse::<f64>().ok().filter(|&value| value == f64::from(value as u32));
            whole.map(|value| value as usize).ok_or_else(|| {
                let cause = format!("`{field}` is no {} number", COLUMNS[column]);
                file.problem_in(*line, cause, "write a whole number from 0")
            })
        };
        let (repeat, fold, object) = (number(0)?, number(1)?, number(2)?);
        if object >= objects {
            let remedy = format!("number the objects from 0 to {}", objects - 1);
            return Err(file.problem_in(*line, format!("there is no object {object}"), remedy));
        }
        if !tests.entry((repeat, fold)).or_default().insert(object) {
            let cause = format!("object {object} is in repeat {repeat}, fold {fold} already");
            return Err(file.problem_in(*line, cause, "list each test object of a split once"));
        }
    }
    if tests.is_empty() {
        return Err(file.problem("there is no split in it", "list one test object a row"));
    }
    for ((repeat, fold), test) in &tests {
        let Some(groups) = population.groups else { break };
        let tested: BTreeMap<_, _> = test.iter().map(|&object| (groups[object], object)).collect();
        let mut training = (0..objects).filter(|object| !test.contains(object));
        if let Some((i, j)) = training.find_map(|j| Some((tested.get(&groups[j])?, j))) {
            let cause =
                format!("repeat {repeat}, fold {fold} tests object {i} but not {j} of its group");
            return Err(file.problem(cause, "test whole groups"));
        }
    }
    let split = |((repeat, fold), test)| Split { repeat, fold, test: Vec::from_iter(test) };
    Ok(tests.into_iter().map(split).collect())
}
