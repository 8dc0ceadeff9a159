//! What all readers share: where in a file things are, how much memory there is, and what the user
//! should be told.

use std::{borrow::Cow, fmt, path::Path};

use serde::{Deserialize, Serialize};

use super::{
    File,
    format::{self, Variables, xlsx},
};
use crate::problem::Result;

/// The keys of a spec that name parts of a table, and those that name arrays.
pub const TABLE_KEYS: [&str; 6] =
    ["sheet", "label_sheet", "label_column", "name_column", "group_column", "ignore_columns"];
pub const ARRAY_KEYS: [&str; 3] = ["variable", "label_variable", "name_variable"];

/// The parts of a file that a data set names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Within {
    pub sheet: Option<String>,
    pub label_sheet: Option<String>,
    pub variable: Option<String>,
    pub label_variable: Option<String>,
    pub name_variable: Option<String>,
    pub label_column: Option<Column>,
    pub name_column: Option<Column>,
    pub group_column: Option<Column>,
    pub string_column: Option<Column>,
    pub ignore_columns: Vec<Column>,
    /// True if an array of features has a column for each object.
    pub objects_in_columns: bool,
}

impl Within {
    /// Whether this array has the labels or the names.
    pub fn annotates(&self, variable: &str) -> bool {
        [&self.label_variable, &self.name_variable]
            .iter()
            .any(|name| name.as_deref() == Some(variable))
    }

    /// All the columns that the data set's keys name.
    pub fn columns(&self) -> impl Iterator<Item = &Column> {
        let roles =
            [&self.label_column, &self.group_column, &self.name_column, &self.string_column];
        roles.into_iter().flatten().chain(&self.ignore_columns)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Column {
    /// A column's number, from 1.
    Number(usize),
    Named(String),
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Named(name) => name.fmt(f),
        }
    }
}

/// What a file holds besides the objects.
#[derive(Default)]
pub struct Metadata {
    pub names: Option<Vec<String>>,
    pub labels: Option<Vec<String>>,
    pub groups: Option<Vec<String>>,
    /// The headings of a table's features.
    pub features: Option<Vec<String>>,
    /// For each categorical feature, what its codes stand for.
    pub levels: Vec<Vec<String>>,
    /// Whether the order of the objects is arbitrary, so that only names can tell their labels.
    pub is_unordered: bool,
}

pub struct Reading<'a> {
    pub within: Cow<'a, Within>,
    /// The most bytes that a file's content may take.
    pub memory: usize,
    pub notices: &'a mut Vec<String>,
}

impl<'a> Reading<'a> {
    pub fn new(within: &'a Within, memory: usize, notices: &'a mut Vec<String>) -> Self {
        Self { within: Cow::Borrowed(within), memory, notices }
    }

    /// The file at `path`, unpacked.
    pub fn open(&self, path: &Path) -> Result<File> {
        File::read(path)?.unpacked(self.memory)
    }

    pub fn note(&mut self, file: &File, notice: impl fmt::Display) {
        self.notices.push(format!("{}: {notice}", file.name));
    }

    /// The file's arrays, if it is NumPy's or MATLAB's.
    pub fn variables<'f>(&self, file: &'f File) -> Result<Option<Variables<'f>>> {
        format::variables(file, self.memory)
    }

    /// A workbook's sheet comes as tab-separated text, with a line for each row.
    pub fn text<'f>(&self, file: &'f File) -> Result<Cow<'f, str>> {
        match file.bytes.starts_with(format::ZIP) {
            true => xlsx::text(file, self.within.sheet.as_deref(), self.memory).map(Cow::from),
            false => file.text(),
        }
    }
}
