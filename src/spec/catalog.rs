//! Finds descriptors: TOML files that describe a data set, so that a spec needs only its name.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use super::{description, tree::Item};
use crate::{
    data::{Description, Home},
    problem::{Problem, Result, Source, suggest},
};

const FOLDER: &str = "datasets";

const BUILT_IN: [(&str, &str); 10] = [
    ("aural", include_str!("../../datasets/aural.toml")),
    ("chromosomes", include_str!("../../datasets/chromosomes.toml")),
    ("coffee", include_str!("../../datasets/coffee.toml")),
    ("facerec", include_str!("../../datasets/facerec.toml")),
    ("protein", include_str!("../../datasets/protein.toml")),
    ("sonatas", include_str!("../../datasets/sonatas.toml")),
    ("spectra", include_str!("../../datasets/spectra.toml")),
    ("triangle", include_str!("../../datasets/triangle.toml")),
    ("voting", include_str!("../../datasets/voting.toml")),
    ("voting_chen", include_str!("../../datasets/voting_chen.toml")),
];

/// The descriptors in some folders, and then those built into the program.
pub struct Catalog {
    folders: Vec<PathBuf>,
}

impl Default for Catalog {
    /// With those in `datasets/` under the working directory.
    fn default() -> Self {
        Self { folders: vec![FOLDER.into()] }
    }
}

impl Catalog {
    /// As a spec in `folder` sees it.
    pub fn beside(folder: &Path) -> Self {
        let parent =
            folder.file_name().and(folder.parent()).map_or(folder.join(".."), Path::to_owned);
        let folders = vec![folder.into(), folder.join(FOLDER), parent.join(FOLDER)];
        Self { folders: [folders, Self::default().folders].concat() }
    }

    pub fn names(&self) -> BTreeSet<String> {
        let entries =
            self.folders.iter().flat_map(|folder| fs::read_dir(Path::new(".").join(folder)));
        let paths = entries.flatten().flatten().map(|entry| entry.path());
        let descriptors = paths.filter(|path| {
            path.extension().is_some_and(|extension| extension == "toml")
                && Item::read(path).is_ok_and(|item| item.required("kind", "").is_ok())
        });
        let names = descriptors.filter_map(|path| Some(path.file_stem()?.to_str()?.to_owned()));
        names.chain(BUILT_IN.iter().map(|(name, _)| (*name).to_owned())).collect()
    }

    pub fn description(&self, name: &str) -> Result<Description> {
        Ok(self.find(name)?.0)
    }

    /// The description, and the document that it came from.
    pub(super) fn find(&self, name: &str) -> Result<(Description, Item)> {
        let read = |item: Item, folder: &Path| {
            let home = Home::Descriptor { name: name.into(), folder: folder.into() };
            Ok((description::read(&item, home)?, item))
        };
        for folder in &self.folders {
            let path = folder.join(format!("{name}.toml"));
            // A spec may well be named after its data set.
            if path.is_file()
                && let item = Item::read(&path)?
                && item.table()?.get("dataset").is_none()
            {
                return read(item, folder);
            }
        }
        let Some((_, text)) = BUILT_IN.iter().find(|(other, _)| *other == name) else {
            let cause = format!("there is no descriptor `{name}.toml`, and no `path` to read");
            return Err(Problem::new(cause, suggest(name, self.names())));
        };
        let source = Source { name: format!("built-in {name}.toml"), text: (*text).into() };
        read(Item::parse(source)?, Path::new(FOLDER))
    }
}
