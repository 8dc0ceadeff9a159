//! Finds the numbers of a text matrix among its title, header and row names.

use std::{borrow::Cow, collections::BTreeSet};

use crate::data::format::{
    counts,
    delimited::{Delimited, SAMPLE_ROWS, is_missing, number, trimmed},
};

pub struct Layout {
    /// The place of the first row of numbers among the table's lines.
    pub first_row: usize,
    /// Fields in a row, its name included.
    pub width: usize,
    pub has_row_names: bool,
    pub column_names: Option<Vec<String>>,
}

impl Layout {
    /// Finds where the numbers and the names are, unless no line is mostly numbers.
    pub fn find(table: &Delimited) -> Option<Self> {
        let lines = table.lines.len();
        let fields = |line: usize, width| trimmed(table.fields(table.lines[line].1), width);
        let first_fields = |from| (from..lines).map(move |line| fields(line, 0).swap_remove(0));

        let width = table.width();
        let numbers = |line| fields(line, 0).iter().filter_map(|field| number(field)).count();
        let top_line = (0..lines).find(|&line| 2 * numbers(line) > width)?;

        // That line may yet be a header, since names can be whole numbers.
        let top = fields(top_line, width);
        let names_both_sides = match number(&top[0]) {
            None => are_same_names(&top[1..], first_fields(top_line + 1)),
            Some(_) => top.len() + 1 == width && are_same_names(&top, first_fields(top_line + 1)),
        };
        let counts_columns = lines - top_line == top.len() + 1 && counts(top.into_iter());
        let first_row = top_line + usize::from(names_both_sides || counts_columns);

        let height = lines - first_row;
        let is_word = |field: &Cow<str>| !is_missing(field) && number(field).is_none();
        let words = first_fields(first_row).take(SAMPLE_ROWS).filter(is_word).count();
        let counts_rows = width == height + 1 && counts(first_fields(first_row));
        let has_row_names = names_both_sides || counts_rows || 2 * words > height.min(SAMPLE_ROWS);

        let size = width - usize::from(has_row_names);
        let header = first_row.checked_sub(1).map(|line| fields(line, size));
        let column_names = (header.filter(|header| (size..=width).contains(&header.len())))
            .map(|header| header[header.len() - size..].iter().map(Cow::to_string).collect());
        Some(Self { first_row, width, has_row_names, column_names })
    }
}

/// Whether `top` has distinct whole numbers, and `side` the same ones.
fn are_same_names<'a>(top: &[Cow<str>], side: impl Iterator<Item = Cow<'a, str>>) -> bool {
    let names: BTreeSet<_> = top.iter().map(|name| name.parse::<u64>().ok()).collect();
    names.len() == top.len()
        && !names.contains(&None)
        && names == side.map(|name| name.parse().ok()).collect()
}
