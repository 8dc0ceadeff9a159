//! What each column of a table of objects is for.

use itertools::Itertools;

use super::{
    Column, File, Metadata, Reading, checks,
    format::{TextTable, counts, delimited::number},
    names,
};
use crate::problem::{Result, listed};

/// Headings of a first column that say that it names the objects, though it holds numbers.
const NAME_HEADINGS: [&str; 5] = ["", "name", "index", "no", "unnamed: 0"];

pub struct ColumnRoles<'a> {
    pub table: TextTable<'a>,
    /// The places of the columns that are features.
    pub features: Vec<usize>,
    pub content: Metadata,
}

impl<'a> ColumnRoles<'a> {
    /// Reads a table and assigns the roles. Under a header, the features are the `wanted` ones, if
    /// given.
    pub fn read(
        file: &File,
        text: &'a str,
        wanted: Option<&[String]>,
        reading: &mut Reading,
    ) -> Result<Self> {
        let within = reading.within.clone();
        let named = within.columns().collect_vec();
        // A word shows where the header is. Numbers do only if several stand together.
        let telling = wanted.map_or(&[][..], |all| match all {
            [first, ..] if number(first).is_none() => &all[..1],
            [_, _, ..] => &all[..all.len().min(8)],
            _ => &[],
        });
        let telling = telling.iter().cloned().map(Column::Named).collect_vec();
        let table = TextTable::read(
            file,
            text,
            &named.iter().copied().chain(&telling).collect_vec(),
            reading.memory,
        )
        .or_else(|_| TextTable::read(file, text, &named, reading.memory))?;
        checks::at_most(file, table.rows.len())?;
        if table.rows.is_empty() {
            return Err(file.problem("there is no object in it", "check that it is whole"));
        }
        let place =
            |column: &Option<Column>| column.as_ref().map(|c| table.place(file, c)).transpose();
        let taken: Vec<_> = named.iter().map(|column| table.place(file, column)).try_collect()?;
        let mut features = (0..table.width()).filter(|place| !taken.contains(place)).collect_vec();

        let mut names = place(&within.name_column)?;
        let is_whole = wanted.is_some_and(|wanted| wanted.len() == features.len());
        if names.is_none() && !is_whole {
            // Among a few new objects, any feature may have distinct words.
            let is_wanted = |place: usize| {
                wanted.zip(table.header.as_ref()).is_some_and(|(wanted, header)| {
                    names::places(&header[place..=place], wanted).is_ok()
                })
            };
            let found = features.iter().position(|&place| {
                holds_names(&table, place, place == features[0]) && !is_wanted(place)
            });
            names = found.map(|at| features.remove(at));
        }
        // Numbers that name objects often follow the classes, so as features they would give those away.
        if wanted.is_none() && table.rows.len() > 4 {
            features.retain(|&place| {
                let column = table.describe(place);
                let reason = match () {
                    _ if counts(table.column(place)) => "only counts the rows",
                    _ if is_called_id(&table, place) => "is called an ID",
                    _ => return true,
                };
                let advice = match within.group_column {
                    None if has_shared_ids(&table, place) => {
                        "; if the objects that share one are related, make it the `group_column`"
                    }
                    _ => "",
                };
                reading.note(file, format!("{column} {reason}, so it is no feature{advice}"));
                false
            });
            let is_number = |field: &str| field.parse::<u64>().is_ok();
            if names.is_none()
                && features.first() == Some(&0)
                && table.rows.len() >= 30
                && table.column(0).all(is_number)
                && table.column(0).all_unique()
            {
                let remedy = "if these are IDs and no feature, set `name_column = 1`";
                reading.note(
                    file,
                    format!("{} has another whole number in each row; {remedy}", table.describe(0)),
                );
            }
        }
        let headings = |places: &[usize]| {
            let header = table.header.as_ref()?;
            Some(places.iter().map(|&place| header[place].clone()).collect_vec())
        };
        if let (Some(wanted), Some(given)) = (wanted, headings(&features)) {
            match names::places(wanted, &given) {
                Ok(places) => features = places.into_iter().map(|place| features[place]).collect(),
                Err(_) if counts(given.iter()) || counts(wanted.iter()) => {}
                Err(name) => {
                    let remedy = format!(
                        "the model takes {}; the columns are {}",
                        listed(wanted),
                        listed(&given)
                    );
                    return Err(file.problem(
                        format!("the column `{name}` is missing, or is there twice"),
                        remedy,
                    ));
                }
            }
        }
        let texts = |place: Option<usize>| place.map(|place| table.texts(place));
        let content = Metadata {
            names: texts(names),
            labels: texts(place(&within.label_column)?),
            groups: texts(place(&within.group_column)?),
            features: headings(&features),
            ..Metadata::default()
        };
        Ok(Self { table, features, content })
    }
}

fn holds_names(table: &TextTable, place: usize, is_first: bool) -> bool {
    let heading = table.header.as_ref().map(|header| header[place].to_lowercase());
    let is_called_so =
        is_called_id(table, place) || heading.is_some_and(|h| NAME_HEADINGS.contains(&&*h));
    table.width() > 1
        && (table.is_text(place) || is_first && is_called_so)
        && table.column(place).all_unique()
}

/// True for a column of IDs that recur, as that of patients with several rows each.
pub(super) fn has_shared_ids(table: &TextTable, place: usize) -> bool {
    is_called_id(table, place)
        && (2..table.rows.len()).contains(&table.column(place).unique().count())
}

/// True for a heading such as `ID`, `sample_id` or `PatientId`, and not for `lipid`.
fn is_called_id(table: &TextTable, place: usize) -> bool {
    let heading = table.header.as_ref().map_or("", |header| &header[place]);
    let is_id = |word: &str| match word.strip_suffix("Id").or(word.strip_suffix("ID")) {
        Some(start) => !start.ends_with(char::is_uppercase),
        None => word == "id",
    };
    heading.split(|symbol: char| !symbol.is_alphanumeric()).any(is_id)
}
