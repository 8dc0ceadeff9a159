//! The options that stand for a data set's keys, where there is a file and no spec.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Value as Json, json};

use crate::{
    data::{Column, Guess, Kind, Within},
    problem::{Result, name_of, suggest},
};

/// Where in a file things are.
#[derive(Args, Clone)]
#[command(next_help_heading = "Parts of the file")]
pub struct Parts {
    /// A workbook's sheet
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The array in a .mat or .npz file
    #[arg(long, value_name = "NAME")]
    variable: Option<String>,
    /// The array with the objects' names
    #[arg(long, value_name = "NAME")]
    name_variable: Option<String>,
    /// The column with the objects' names, by heading or by number from 1
    #[arg(long, value_name = "COLUMN", value_parser = column)]
    name_column: Option<Column>,
    /// The column with the strings
    #[arg(long, value_name = "COLUMN", value_parser = column)]
    string_column: Option<Column>,
    /// Columns that are no features
    #[arg(long, value_name = "COLUMNS", value_parser = column, value_delimiter = ',')]
    ignore_columns: Vec<Column>,
}

/// What the user knows of a file. The rest is guessed.
#[derive(Args)]
#[command(next_help_heading = "What the file holds, where the guess is wrong")]
pub struct Hints {
    /// dissimilarity, similarity, kernel, vectors, categories, strings or files
    #[arg(long, value_parser = kind)]
    kind: Option<Kind>,
    /// The measure on vectors or strings, as a spec writes it
    #[arg(long)]
    measure: Option<String>,
    /// A file with the labels
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// A workbook's sheet with the labels
    #[arg(long, value_name = "NAME")]
    label_sheet: Option<String>,
    /// The column with the labels
    #[arg(long, value_name = "COLUMN", value_parser = column)]
    label_column: Option<Column>,
    /// The array with the labels
    #[arg(long, value_name = "NAME")]
    label_variable: Option<String>,
    #[command(flatten)]
    parts: Parts,
}

fn column(text: &str) -> Result<Column, String> {
    Ok(text
        .parse()
        .ok()
        .filter(|&number| number > 0)
        .map_or_else(|| Column::Named(text.into()), Column::Number))
}

pub fn kind(text: &str) -> Result<Kind, String> {
    let named = Kind::NAMED.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
    named.map(|(_, kind)| *kind).ok_or_else(|| suggest(text, Kind::NAMED.map(|(name, _)| name)))
}

impl Parts {
    pub fn within(&self) -> Within {
        let Self { sheet, variable, name_variable, name_column, string_column, ignore_columns } =
            self.clone();
        Within {
            sheet,
            variable,
            name_variable,
            name_column,
            string_column,
            ignore_columns,
            ..Within::default()
        }
    }
}

impl Hints {
    /// The `[[dataset]]` for the file at `path`, with each path as `written` gives it.
    pub fn dataset(
        &self,
        path: &Path,
        memory: usize,
        written: impl Fn(&Path) -> PathBuf,
    ) -> Result<String> {
        let within = Within {
            label_sheet: self.label_sheet.clone(),
            label_column: self.label_column.clone(),
            label_variable: self.label_variable.clone(),
            ..self.parts.within()
        };
        let guess = Guess { kind: self.kind, labels: self.labels.clone(), within, reason: None };
        let measure = self.measure.as_ref().map(|text| match text.starts_with('{') {
            true => format!("measure = {text}\n"),
            false => format!("measure = {}\n", quoted(text)),
        });
        Ok(dataset(path, &guess.complete(path, memory)?, written) + &measure.unwrap_or_default())
    }
}

pub fn dataset(
    path: &Path,
    Guess { kind, labels, within, reason }: &Guess,
    written: impl Fn(&Path) -> PathBuf,
) -> String {
    let path_of = |path: &Path| quoted(&written(path).to_string_lossy());
    let kind = kind.map_or("", |kind| name_of(&Kind::NAMED, kind));
    let reason = reason.map(|reason| format!("  # since {reason}")).unwrap_or_default();
    let mut text = format!(
        "[[dataset]]\nname = {}\nkind = \"{kind}\"{reason}\npath = {}\n",
        quoted(&stem(path)),
        path_of(path)
    );
    text.extend(labels.iter().map(|labels| format!("labels = {}\n", path_of(labels))));
    let Ok(Json::Object(keys)) = serde_json::to_value(within) else { return text };
    let given = keys.into_iter().filter(|(_, value)| ![json!([]), json!(false)].contains(value));
    text.extend(given.filter_map(|(key, value)| {
        Some(format!("{key} = {}\n", toml::Value::try_from(value).ok()?))
    }));
    text
}

/// The file's name without its extensions.
pub fn stem(path: &Path) -> String {
    let path = std::path::absolute(path).unwrap_or(path.into());
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = name.strip_suffix(".gz").unwrap_or(&name);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem).replace(char::is_control, " ");
    if stem.trim().is_empty() { "data".into() } else { stem }
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}
