//! The keys that say how to read a data set, in a `[[dataset]]` or in a descriptor.

use std::{collections::BTreeMap, path::Path};

use itertools::Itertools;

use super::tree::{Content, Item, Table};
use crate::{
    data::{About, Description, Download, FileName, Generator, Home, Kind, Source, StringFormat},
    problem::Result,
    proximity::edit::{COST_STEPS, EditCosts},
};

const GENERATE: &str = "generate";
const MAX_GENERATED: usize = 10_000;

const KEYS: [&str; 9] = [
    "name",
    "kind",
    "path",
    "groups",
    "exact_spelling",
    "preprocess",
    "summary",
    "credit",
    "licence",
];

fn keys_of(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::Dissimilarity | Kind::Similarity | Kind::Kernel => {
            &["labels", "variable", "label_variable", GENERATE]
        }
        Kind::Categories => &["label_column", "group_column", "measure"],
        Kind::Strings => &["labels", "format", "measure"],
    }
}

/// Every key that a description can have, whatever its kind.
pub fn all_keys() -> Vec<&'static str> {
    let of_kinds = Kind::NAMED.iter().flat_map(|(_, kind)| keys_of(*kind));
    KEYS.iter().chain(of_kinds).copied().unique().collect()
}

pub fn read(item: &Item, home: Home) -> Result<Description> {
    let table = item.table()?;
    let download_key: &[&str] = if let Home::Spec(_) = home { &[] } else { &["download"] };
    table.allow_only(&[&all_keys(), download_key].concat(), "a data set")?;
    let (kind_name, kind) = item.required("kind", "\"dissimilarity\"")?.choice(&Kind::NAMED)?;
    let owner = format!("a data set of kind \"{kind_name}\"");
    table.allow_only(&[&KEYS, keys_of(kind), download_key].concat(), &owner)?;

    let generator = table.read(GENERATE, |item| generator(item, kind))?;
    let paths = match generator {
        Some(_) => {
            let keys = ["name", "kind", GENERATE, "preprocess", "summary"];
            table.allow_only(&keys, "a generated data set").map(|()| &[][..])?
        }
        None => match item.required("path", "\"matrix.csv\"")? {
            path if path.items().len() == 1 || kind == Kind::Strings => path.some_items()?,
            path => return Err(path.invalid("name one file")),
        },
    };
    table.one_of(&["labels", "label_variable"])?;
    table.one_of(&["groups", "group_column"])?;
    let format = table.read("format", |format| format.choice(&StringFormat::NAMED))?;
    let mut description = Description {
        kind,
        home,
        paths: paths.iter().map(file_name).collect::<Result<_>>()?,
        generator,
        labels: table.read("labels", file_name)?,
        labels_within: match kind {
            Kind::Categories => Some(item.required("label_column", "\"class\"")?.name()?.into()),
            _ => table.owned_text("label_variable")?,
        },
        groups: table.read("groups", file_name)?,
        group_column: table.owned_text("group_column")?,
        variable: table.owned_text("variable")?,
        exact_spelling: table.read("exact_spelling", Item::flag)?.unwrap_or(false),
        format: format.map_or(StringFormat::Lines, |(_, format)| format),
        costs: table.read("measure", |item| measure(item, kind))?.unwrap_or_default(),
        about: About {
            summary: table.owned_text("summary")?,
            credit: table.owned_text("credit")?,
            licence: table.owned_text("licence")?,
        },
        download: None,
    };
    description.download = table.read("download", |item| download(item, &description))?;
    Ok(description)
}

fn file_name(item: &Item) -> Result<FileName> {
    Ok(FileName { name: item.name()?.into(), place: item.place.clone() })
}

fn generator(item: &Item, kind: Kind) -> Result<Generator> {
    item.table()?.allow_only(&["type", "objects", "noise"], "`generate`")?;
    let source_item = item.required("type", "\"similarities\"")?;
    let (_, source) = source_item.choice(&Source::NAMED)?;
    if (source, kind) == (Source::Similarities, Kind::Dissimilarity) {
        return Err(source_item.invalid("write \"distances\", or change `kind`"));
    }
    let is_noise = |noise| (0.0..=1e6).contains(&noise);
    let noise = item.table()?.read("noise", |n| n.number("a standard deviation", is_noise))?;
    let objects = item.required("objects", "10")?.count(2..=MAX_GENERATED)?;
    Ok(Generator { source, objects, noise: noise.unwrap_or(0.0), seed: 0 })
}

/// Each kind has one measure, and only the edit distance has options.
fn measure(item: &Item, kind: Kind) -> Result<EditCosts> {
    let (name, keys): (_, &[_]) = match kind {
        Kind::Strings => ("edit", &["type", "indel", "levels"]),
        _ => ("vdm", &["type"]),
    };
    let mut costs = EditCosts::default();
    let Content::Table(options) = &item.content else {
        return item.choice(&[(name, costs)]).map(|(_, costs)| costs);
    };
    item.required("type", &format!("\"{name}\""))?.choice(&[(name, ())])?;
    options.allow_only(keys, &format!("the measure \"{name}\""))?;
    if let Some(indel) = options.get("indel") {
        costs.indel = cost(indel)?;
        if costs.indel <= 0 {
            return Err(indel.invalid("write a number above 0"));
        }
    }
    costs.levels = options.read("levels", |levels| self::levels(levels.table()?))?;
    Ok(costs)
}

fn levels(table: &Table) -> Result<BTreeMap<char, i64>> {
    let level = |item: &Item| match item.key.parse() {
        Ok(symbol) => Ok((symbol, cost(item)?)),
        Err(_) => {
            let cause = format!("`{}` is not one symbol", item.key);
            Err(item.key_place.problem(cause, "give each character its own level"))
        }
    };
    table.0.iter().map(level).collect()
}

fn cost(item: &Item) -> Result<i64> {
    let is_whole = |steps: f64| (steps - steps.round()).abs() < 1e-6;
    let wanted = "a number within ±1000000 with at most three decimals";
    let cost = item.number(wanted, |cost| cost.abs() <= 1e6 && is_whole(cost * COST_STEPS))?;
    Ok((cost * COST_STEPS).round() as i64)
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
