//! `proximities`: several named measures or matrices on the same objects.

use super::{description::file_name, measure, tree::Item};
use crate::{
    data::{Description, Kind, Within},
    learn::{Domain, Parameter},
    problem::{Result, suggest},
    proximity::mixture::MAX_COMPONENTS,
};

pub const PROXIMITIES: &str = "proximities";
pub const PROXIMITY: &str = "proximity";

pub fn parameter() -> Parameter {
    Parameter { name: PROXIMITY, domain: Domain::Name, default: "".into(), help: "the one to use" }
}

/// Gives them to the `whole`, which then stands for the first.
pub fn read(item: &Item, whole: &mut Description) -> Result<()> {
    let items = &item.table()?.0;
    if !(2..=MAX_COMPONENTS).contains(&items.len()) {
        return Err(item.invalid(format!("name from 2 to {MAX_COMPONENTS} proximities")));
    }
    let part = |(number, item): (usize, &Item)| {
        if item.key.trim().is_empty() || item.key.contains(char::is_control) {
            return Err(item.key_place.problem("this is no name", "write one line of text"));
        }
        let part = if whole.kind.is_matrix() {
            matrix(item, whole, number == 0)?
        } else {
            measured(item, whole)?
        };
        Ok((item.key.clone(), part))
    };
    let proximities: Vec<_> = items.iter().enumerate().map(part).collect::<Result<_>>()?;
    *whole = Description { proximities: proximities.clone(), ..proximities[0].1.clone() };
    Ok(())
}

fn measured(item: &Item, whole: &Description) -> Result<Description> {
    let measures = measure::read(Some(item), whole.kind)?;
    if measures.size() > 1 {
        return Err(item.place.problem(
            "a named proximity is one measure",
            "tune a measure as a model's own `measure`",
        ));
    }
    Ok(Description {
        measurement: measure::first(&measures),
        measure_grid: measures.0,
        ..whole.clone()
    })
}

/// A file's name, or a table of what differs from the data set's own keys. Only the first has labels.
fn matrix(item: &Item, whole: &Description, is_first: bool) -> Result<Description> {
    let mut part = whole.clone();
    if part.generator.is_some() {
        return Err(item
            .key_place
            .problem("a generated matrix is one proximity", "remove `proximities`"));
    }
    let path = item.table().map_or(Some(item), |table| table.get("path"));
    if path.is_some() || part.paths.is_empty() {
        part.paths =
            vec![file_name(path.map_or_else(|| item.required("path", "\"matrix.csv\""), Ok)?)?];
    }
    if !is_first {
        part.groups_copies = false;
        (part.labels, part.groups, part.within.label_sheet) = (None, None, None);
        part.within = if path.is_some() {
            Within::default()
        } else {
            Within { label_variable: None, ..part.within }
        };
        if whole.labels.is_some() {
            part.within.label_column = None;
        }
        if whole.groups.is_some() {
            part.within.group_column = None;
        }
    }
    if let Ok(table) = item.table() {
        table.allow_only(&["path", "kind", "variable", "sheet"], "a proximity")?;
        part.kind = table
            .read("kind", |kind| kind.choice(&Kind::NAMED[..3]))?
            .map_or(part.kind, |(_, kind)| kind);
        part.within.variable = table.owned_text("variable")?.or(part.within.variable);
        part.within.sheet = table.owned_text("sheet")?.or(part.within.sheet);
    }
    Ok(part)
}

/// The number of the proximity that `item` names.
pub fn number(dataset: &str, description: &Description, item: &Item) -> Result<usize> {
    let (name, names) = (item.label()?, description.proximities.iter().map(|(name, _)| name));
    names.clone().position(|other| other == name).ok_or_else(|| {
        item.place.problem(
            format!("data set `{dataset}` has no proximity `{name}`"),
            suggest(name, names),
        )
    })
}
