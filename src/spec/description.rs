//! The keys that say how to read a data set, in a `[[dataset]]` or in a descriptor.

use std::{collections::BTreeMap, path::Path};

use itertools::Itertools;

use super::{
    generate::{self, GENERATE},
    measure,
    proximities::{self, PROXIMITIES},
    tree::{Item, Table},
};
use crate::{
    data::{
        ARRAY_KEYS, About, Column, Description, Download, FileName, Home, Kind, StringFormat,
        TABLE_KEYS, Within, reader,
    },
    problem::Result,
    proximity::measure::MEASURE,
};

const COPIES: [(&str, bool); 2] = [("grouped", true), ("independent", false)];
const KEYS: [&str; 12] = [
    "name",
    "kind",
    "path",
    "labels",
    "groups",
    "copies",
    "exact_spelling",
    PROXIMITIES,
    "preprocess",
    "summary",
    "credit",
    "licence",
];

fn keys_of(kind: Kind) -> Vec<&'static str> {
    match reader(kind) {
        Some(reader) => [reader.keys(), vec![MEASURE]].concat(),
        None => [&TABLE_KEYS[..], &ARRAY_KEYS, &[GENERATE]].concat(),
    }
}

/// Every key that a description can have, whatever its kind.
pub fn all_keys() -> Vec<&'static str> {
    let of_kinds = Kind::NAMED.iter().flat_map(|(_, kind)| keys_of(*kind));
    KEYS.into_iter().chain(of_kinds).unique().collect()
}

pub fn read(item: &Item, home: Home) -> Result<Description> {
    let table = item.table()?;
    let download_key: &[&str] = if let Home::Spec(..) = home { &[] } else { &["download"] };
    table.allow_only(&[&all_keys(), download_key].concat(), "a data set")?;
    let (kind_name, kind) = item.required("kind", "\"dissimilarity\"")?.choice(&Kind::NAMED)?;
    let owner = format!("a data set of kind \"{kind_name}\"");
    table.allow_only(&[&KEYS, &keys_of(kind)[..], download_key].concat(), &owner)?;

    let generator = table.read(GENERATE, |item| generate::read(item, kind))?;
    let (is_matrix, measures) = (kind.is_matrix(), measure::read(table.get(MEASURE), kind)?);
    let paths = match generator {
        Some(_) => {
            let keys = [
                "name",
                "kind",
                GENERATE,
                "measure",
                PROXIMITIES,
                "preprocess",
                "summary",
                "credit",
            ];
            table.allow_only(&keys, "a generated data set").map(|()| &[][..])?
        }
        None if table.get("path").is_none()
            && let Some(name) = table.get("name")
            && home.arrays(name.name()?).is_some() =>
        {
            name.items()
        }
        None if is_matrix && table.get(PROXIMITIES).is_some() && table.get("path").is_none() => &[],
        None => match item.required("path", "\"matrix.csv\"")? {
            path if path.items().len() == 1 || kind == Kind::Strings => path.some_items()?,
            path => return Err(path.invalid("name one file")),
        },
    };
    table.one_of(&["measure", PROXIMITIES])?;
    table.one_of(&["label_column", "label_variable"])?;
    let format = table.read("format", |format| format.choice(&StringFormat::NAMED))?;
    let mut description = Description {
        kind,
        home,
        paths: paths.iter().map(file_name).collect::<Result<_>>()?,
        generator,
        // A sheet of labels is in the data's own workbook, unless another is named.
        labels: table
            .get("labels")
            .or(table.get("label_sheet").and(paths.first()))
            .map(file_name)
            .transpose()?,
        groups: table.read("groups", file_name)?,
        within: within(table)?,
        exact_spelling: table.read("exact_spelling", Item::flag)?.unwrap_or(false),
        groups_copies: table
            .read("copies", |item| item.choice(&COPIES))?
            .is_none_or(|(_, groups)| groups),
        format: format.map_or(StringFormat::Lines, |(_, format)| format),
        measurement: measure::first(&measures),
        measure_grid: measures.0,
        proximities: Vec::new(),
        about: About {
            summary: table.owned_text("summary")?,
            credit: table.owned_text("credit")?,
            licence: table.owned_text("licence")?,
        },
        download: None,
    };

    table.get(PROXIMITIES).map_or(Ok(()), |item| proximities::read(item, &mut description))?;
    description.download = table.read("download", |item| download(item, &description))?;
    description
        .proximities
        .iter_mut()
        .for_each(|(_, part)| part.download.clone_from(&description.download));
    Ok(description)
}

fn within(table: &Table) -> Result<Within> {
    let column = |item: &Item| match item.text() {
        Ok(name) => Ok(Column::Named(name.into())),
        Err(_) => item.count(1..=1 << 30).map(Column::Number).map_err(|_| {
            item.invalid("write the column's heading in quotes, or its number from 1")
        }),
    };
    let ignored = table.get("ignore_columns").map_or(&[][..], Item::items);
    Ok(Within {
        sheet: table.owned_text("sheet")?,
        label_sheet: table.owned_text("label_sheet")?,
        variable: table.owned_text("variable")?,
        label_variable: table.owned_text("label_variable")?,
        name_variable: table.owned_text("name_variable")?,
        label_column: table.read("label_column", column)?,
        name_column: table.read("name_column", column)?,
        group_column: table.read("group_column", column)?,
        string_column: table.read("string_column", column)?,
        objects_in_columns: table.read("objects_in_columns", Item::flag)?.unwrap_or(false),
        ignore_columns: ignored.iter().map(column).collect::<Result<_>>()?,
    })
}

pub fn file_name(item: &Item) -> Result<FileName> {
    Ok(FileName { name: item.name()?.into(), place: item.place.clone() })
}

fn download(item: &Item, description: &Description) -> Result<Download> {
    item.table()?.allow_only(&["url", "sha256"], "[download]")?;
    let url = item.required("url", "\"https://example.org/data\"")?.name()?.into();
    let sums = item.required("sha256", "{ \"matrix.csv\" = \"…\" }")?;
    let mut sha256 = BTreeMap::new();
    for FileName { name, place } in description.files() {
        // A download must not be able to land outside the data set's folder.
        if Path::new(name).file_name() != Some(name.as_ref()) {
            let cause = format!("`{name}` is downloaded, so it can't have a folder");
            return Err(place.problem(cause, "give the file's name alone, and the folder in `url`"));
        }
        let sum = sums.required(name, "\"…\"")?;
        let hex = sum.text()?.to_lowercase();
        if hex.len() != 64 || !hex.chars().all(|digit| digit.is_ascii_hexdigit()) {
            return Err(sum.invalid("write the 64 digits that `sha256sum` prints"));
        }
        sha256.insert(name.clone(), hex);
    }
    Ok(Download { url, sha256 })
}
