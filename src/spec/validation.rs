//! `[validation]`: how the objects are split, what is compared and what is scored.

use std::path::Path;

use super::{section::Section, tree::Item};
use crate::{
    eval::Scheme,
    metrics::Metric,
    problem::{Place, Result},
    proximity::MAX_OBJECTS,
};

const KEYS: [&str; 4] = ["folds", "test_fraction", "splits", "repeats"];
const MAX_REPEATS: usize = 100_000;

/// The keys that can't stand in one table with `key`.
pub fn displaced_by(key: &str) -> &'static [&'static str] {
    match key {
        "folds" => &["test_fraction", "splits"],
        "test_fraction" => &["folds", "splits"],
        "splits" => &["folds", "test_fraction", "repeats"],
        _ => &[],
    }
}

pub struct Validation<'a>(Section<'a>);

impl<'a> Validation<'a> {
    pub fn read(item: Option<&'a Item>, datasets: &[&str]) -> Result<Self> {
        Section::read(item, "[validation]", (&KEYS, &["compare", "metrics"]), datasets).map(Self)
    }

    /// A data set's scheme, and the line that chose it. `folder` is the spec's.
    pub fn scheme(&self, lineage: &[String], folder: &Path) -> Result<(Scheme, Option<Place>)> {
        for table in self.0.layers(lineage) {
            for item in &table.0 {
                if let Some(rival) = displaced_by(&item.key).iter().find_map(|key| table.get(key)) {
                    let cause = format!("`{}` and `{}` exclude each other", item.key, rival.key);
                    return Err(rival.key_place.problem(cause, "keep one of them"));
                }
            }
        }
        let repeats = self.0.get("repeats", lineage).map_or(Ok(1), |r| r.count(1..=MAX_REPEATS))?;
        let mut items = self.0.layers(lineage).flat_map(|table| &table.0);
        let Some(item) = items.find(|item| !displaced_by(&item.key).is_empty()) else {
            return Ok((Scheme::Folds { folds: 10, repeats }, None));
        };
        let scheme = match item.key.as_str() {
            "folds" => Scheme::Folds { folds: item.count(2..=MAX_OBJECTS)?, repeats },
            "splits" => Scheme::File(folder.join(item.text()?)),
            _ => {
                let test_fraction =
                    item.number("a share between 0 and 1", |f| 0.0 < f && f < 1.0)?;
                Scheme::Holdout { test_fraction, repeats }
            }
        };
        Ok((scheme, Some(item.place.clone())))
    }

    /// The compared axes, out of the `parameters` that the spec's models have.
    pub fn compare(&self, parameters: &[&'static str]) -> Result<Vec<&'static str>> {
        let named: Vec<_> = parameters.iter().map(|&name| (name, ())).collect();
        let items = self.0.get("compare", &[]).map_or(&[][..], Item::items);
        without_repeats(items, |item| Ok(item.choice(&named)?.0))
    }

    pub fn metrics(&self) -> Result<Vec<(&'static str, Metric)>> {
        match self.0.get("metrics", &[]) {
            Some(list) if list.items().is_empty() => Err(list.invalid("name a metric")),
            Some(list) => without_repeats(list.items(), |item| item.choice(&Metric::NAMED)),
            None => Ok(vec![Metric::NAMED[0]]),
        }
    }
}

/// The values of a list in which none may occur twice.
pub fn without_repeats<T: PartialEq>(
    items: &[Item],
    read: impl Fn(&Item) -> Result<T>,
) -> Result<Vec<T>> {
    const MAX_ITEMS: usize = 10_000;
    if let Some(item) = items.get(MAX_ITEMS) {
        let cause = format!("`{}` lists more than {MAX_ITEMS} values", item.key);
        return Err(item.key_place.problem(cause, "use a coarser grid"));
    }
    let mut values = Vec::new();
    for item in items {
        let value = read(item)?;
        if values.contains(&value) {
            let cause = format!("`{}` lists {} twice", item.key, item.place.text());
            return Err(item.place.problem(cause, "remove one"));
        }
        values.push(value);
    }
    Ok(values)
}
