//! Objects' names, by which the parts of a data set are matched.

use std::collections::HashMap;

use itertools::Itertools;

use super::File;
use crate::problem::Result;

/// Where each of the `wanted` names is among the `given` ones, or else the first that is not there
/// exactly once.
///
/// R puts an `X` before a digit in a header and changes its signs. So a name that is not there as it
/// is spelt counts by its letters and digits.
pub fn places<'w>(wanted: &'w [String], given: &[String]) -> Result<Vec<usize>, &'w str> {
    let bare =
        |name: &String| name.trim_start_matches('X').replace(|c: char| !c.is_alphanumeric(), "");
    let exact: HashMap<_, Vec<_>> = given.iter().zip(0..).into_group_map();
    let loose = given.iter().map(bare).zip(0..).into_group_map();
    let mut is_taken = vec![false; given.len()];
    let place = |name: &'w String| match exact
        .get(name)
        .or_else(|| loose.get(&bare(name)))
        .map(Vec::as_slice)
    {
        Some(&[place]) if !std::mem::replace(&mut is_taken[place], true) => Ok(place),
        _ => Err(name.as_str()),
    };
    wanted.iter().map(place).collect()
}

/// Refuses rows and columns that share most of their names but can't be matched. Columns with
/// wholly other names, such as V1, V2, …, go by position.
pub fn check_sides(file: &File, rows: &[String], columns: &[String]) -> Result<()> {
    let Err(name) = places(rows, columns) else { return Ok(()) };
    let positions: HashMap<_, _> = columns.iter().zip(0usize..).collect();
    let is_elsewhere =
        |(row, name): &(usize, &String)| positions.contains_key(name) && columns[*row] != **name;
    let are_numbers = rows.iter().chain(columns).all(|name| name.parse::<usize>().is_ok());
    if rows.iter().enumerate().filter(is_elsewhere).count() < 2
        || are_numbers && rows.is_sorted_by_key(|n| n.len())
    {
        return Ok(());
    }
    let cause = format!(
        "the rows and the columns are in different orders, and `{name}` does not name one of each"
    );
    Err(file.problem(cause, "give rows and columns the same names, each once"))
}
