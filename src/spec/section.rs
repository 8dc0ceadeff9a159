//! A table whose values may differ by data set, through `for.NAME`.

use super::tree::{Item, Table};
use crate::problem::{Result, suggest};

pub const FOR: &str = "for";

#[derive(Default)]
pub struct Section<'a> {
    general: Option<&'a Table>,
    by_dataset: Vec<(&'a str, &'a Table)>,
}

impl<'a> Section<'a> {
    /// `keys` may differ by data set and `fixed_keys` may not; `owner` names the table in errors.
    pub fn read(
        item: Option<&'a Item>,
        owner: &str,
        (keys, fixed_keys): (&[&str], &[&str]),
        datasets: &[&str],
    ) -> Result<Self> {
        let Some(general) = item.map(Item::table).transpose()? else { return Ok(Self::default()) };
        general.allow_only(&[keys, fixed_keys, &[FOR]].concat(), owner)?;
        let mut by_dataset = Vec::new();
        for item in per_dataset(general.get(FOR), datasets)? {
            item.table()?.allow_only(keys, &format!("`for` of {owner}"))?;
            by_dataset.push((item.key.as_str(), item.table()?));
        }
        Ok(Self { general: Some(general), by_dataset })
    }

    /// The tables that hold for a data set, the most specific first. Its `lineage` is its own name,
    /// then that of the data set that it is `from`, and so on.
    pub fn layers(&self, lineage: &[String]) -> impl Iterator<Item = &'a Table> {
        let own = |name: &String| self.by_dataset.iter().find(|(other, _)| other == name);
        lineage.iter().filter_map(own).map(|(_, table)| *table).chain(self.general)
    }

    /// Every value, whichever data set it is for.
    pub fn items(&self) -> impl Iterator<Item = &'a Item> {
        let tables =
            self.general.into_iter().chain(self.by_dataset.iter().map(|(_, table)| *table));
        tables.flat_map(|table| &table.0)
    }

    pub fn get(&self, key: &str, lineage: &[String]) -> Option<&'a Item> {
        self.layers(lineage).find_map(|table| table.get(key))
    }
}

/// The entries of a table whose keys are names of `datasets`.
pub fn per_dataset<'a>(item: Option<&'a Item>, datasets: &[&str]) -> Result<&'a [Item]> {
    let entries = item.map(Item::table).transpose()?.map_or(&[][..], |table| &table.0);
    match entries.iter().find(|entry| !datasets.contains(&entry.key.as_str())) {
        Some(Item { key, key_place, .. }) => {
            Err(key_place
                .problem(format!("the spec has no data set `{key}`"), suggest(key, datasets)))
        }
        None => Ok(entries),
    }
}
