//! `[[dataset]]`: the user's own files, a descriptor's name, or a second row `from` another.

use std::{path::Path, sync::Arc};

use super::{Catalog, description, preprocess::PREPROCESS, tree::Item, values::names};
use crate::{
    data::{Description, Home, NamedArrays},
    problem::Result,
    steps,
};

const DRAW: &str = "draw";
/// Those that a descriptor does not have.
pub const KEYS: [&str; 2] = ["from", DRAW];

#[derive(Clone)]
pub struct Entry {
    /// Its name, then that of the data set that it is `from`, and so on.
    pub lineage: Vec<String>,
    pub description: Arc<Description>,
    /// Its own `preprocess` table, then those that it inherits.
    pub preprocess: Vec<Item>,
}

impl Entry {
    /// The line of its `preprocess` that sets this parameter.
    pub fn preprocessing(&self, name: &str) -> Option<&Item> {
        self.preprocess.iter().find_map(|item| item.table().ok()?.get(name))
    }
}

/// `folder` and `seed` are the spec's.
pub fn read(items: &[Item], folder: &Path, seed: u64, arrays: &NamedArrays) -> Result<Vec<Entry>> {
    let catalog = Catalog::beside(folder);
    let mut entries: Vec<Entry> = Vec::new();
    for item in items {
        let table = item.table()?;
        table.allow_only(&[&description::all_keys()[..], &KEYS].concat(), "[[dataset]]")?;
        let name = item.required("name", "\"songs\"")?;
        let named = |name: &str| entries.iter().find(|entry| entry.lineage[0] == name);
        if named(name.name()?).is_some() {
            let cause = format!("two data sets are named `{}`", name.name()?);
            return Err(name.place.problem(cause, "rename one; `from` reuses another's objects"));
        }

        let is_reference = table.get("from").is_some()
            || !arrays.contains_key(name.name()?)
                && table
                    .0
                    .iter()
                    .all(|item| ["name", DRAW, PREPROCESS].contains(&item.key.as_str()));
        let mut entry = if is_reference {
            table.allow_only(&["name", "from", DRAW, PREPROCESS], "a data set with `from`")?;
            let source = table.get("from").unwrap_or(name);
            match named(source.name()?) {
                Some(earlier) => earlier.clone(),
                None => {
                    described(&catalog, source.name()?, seed).map_err(|p| p.at(&source.place))?
                }
            }
        } else {
            let mut description =
                description::read(item, Home::Spec(folder.into(), arrays.clone()))?;
            description.generated_with(&|generator| generator.seed = seed);
            Entry { lineage: Vec::new(), description: description.into(), preprocess: Vec::new() }
        };
        if let Some(item) = table.get(DRAW) {
            if entry.description.generator.is_none() {
                return Err(item
                    .key_place
                    .problem("only generated data can be drawn again", "remove `draw`"));
            }
            let draw = item.count(1..=1 << 30)? as u64;
            Arc::make_mut(&mut entry.description)
                .generated_with(&|generator| generator.draw = draw);
        }
        entry.lineage.insert(0, name.name()?.into());
        entry.preprocess.splice(..0, table.get(PREPROCESS).cloned());
        for item in &entry.preprocess {
            item.table()?.allow_only(&names(&steps::parameters()), "`preprocess`")?;
        }
        entries.push(entry);
    }

    // Otherwise `from` would quietly mean a descriptor of the same name.
    for (place, item) in items.iter().enumerate() {
        if let Some(from) = item.table()?.get("from")
            && entries[place + 1..]
                .iter()
                .any(|later| from.text().is_ok_and(|f| f == later.lineage[0]))
        {
            return Err(from.invalid("move that data set above this one"));
        }
    }
    Ok(entries)
}

fn described(catalog: &Catalog, name: &str, seed: u64) -> Result<Entry> {
    let (mut description, document) = catalog.find(name)?;
    description.generated_with(&|generator| generator.seed = seed);
    let preprocess = Vec::from_iter(document.table()?.get(PREPROCESS).cloned());
    Ok(Entry { lineage: Vec::new(), description: Arc::new(description), preprocess })
}
