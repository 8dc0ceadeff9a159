//! Data sets: what describes them, where their files are, and one reader per format.

mod annotation;
mod arrays;
mod categories;
mod checks;
mod columns;
mod copies;
mod dataset;
mod fetch;
mod file;
mod folder;
pub(crate) mod format;

mod generator;
mod guess;
mod labels;
mod mapped;
mod matrix;
mod names;
mod newcomers;
mod objects;
mod proximities;
mod reading;
mod strings;
mod vectors;

use std::{collections::BTreeMap, env, path::PathBuf, sync::Arc};

pub use arrays::Arrays;
pub use dataset::Dataset;
pub use file::{File, Stamp};

pub use generator::{Generator, RandomMatrix, RandomStrings, Recipe, Source};
pub use guess::Guess;
use itertools::Itertools;
pub use labels::encode;
pub use newcomers::{Expected, Layout};
pub use objects::{Objects, reader};
pub use reading::{ARRAY_KEYS, Column, Metadata, Reading, TABLE_KEYS, Within};

pub use strings::StringFormat;

pub use crate::proximity::{Kind, measure::Measurement};
use crate::{
    parameter::Value,
    problem::{Place, Result},
    steps::Route,
};

/// The data files inside the program, by descriptor and file name.
const SHIPPED: [(&str, &str, &[u8]); 2] = [
    ("spectra", "spectra.npz", include_bytes!("../../datasets/spectra/spectra.npz")),
    ("voting", "votes.csv", include_bytes!("../../datasets/voting/votes.csv")),
];

/// A file's name as a spec or a descriptor gives it.
#[derive(Clone, Debug)]
pub struct FileName {
    pub name: String,
    pub place: Place,
}

/// How to read a data set.
#[derive(Clone, Debug)]
pub struct Description {
    pub kind: Kind,
    pub home: Home,
    /// One file, except that strings may come in several, and generated data in none.
    pub paths: Vec<FileName>,
    pub generator: Option<Generator>,
    /// A file with each object's label.
    pub labels: Option<FileName>,
    /// A file with each object's group.
    pub groups: Option<FileName>,
    pub within: Within,
    /// Whether labels and categories may differ in nothing but letter case or a number's form.
    pub exact_spelling: bool,
    /// Whether copies of an object stay on one side of every split.
    pub groups_copies: bool,
    pub format: StringFormat,
    /// The values that the spec gives the measure's parameters, and the measure with the first of each.
    /// A matrix has neither.
    pub measure_grid: Vec<(&'static str, Vec<Value>)>,
    pub measurement: Option<Measurement>,
    /// If it has several: each with its name, and read as a data set of its own.
    pub proximities: Vec<(String, Description)>,
    pub about: About,
    pub download: Option<Download>,
}

/// What people should know of a data set.
#[derive(Clone, Debug, Default)]
pub struct About {
    pub summary: Option<String>,
    pub credit: Option<String>,
    pub licence: Option<String>,
}

/// Where a descriptor's files can be fetched.
#[derive(Clone, Debug)]
pub struct Download {
    /// A file's address is this, a slash, and its name.
    pub url: String,
    /// By file name, in lower-case hexadecimal.
    pub sha256: BTreeMap<String, String>,
}

/// A caller's arrays, by the file name that they stand in for.
pub type NamedArrays = BTreeMap<String, Arc<Arrays>>;

/// What file names are relative to.
#[derive(Clone, Debug)]
pub enum Home {
    /// The folder of the spec that names the files. They must exist, or be among the arrays.
    Spec(PathBuf, NamedArrays),
    /// The folder of the descriptor `name`. Its files may be absent.
    Descriptor { name: String, folder: PathBuf },
}

impl Home {
    /// Where downloads go, and where files are looked for first.
    pub fn own_folder(&self) -> PathBuf {
        match self {
            Self::Spec(folder, _) => folder.clone(),
            Self::Descriptor { name, folder } => {
                let root = env::var_os("RUNNER_DATA").filter(|root| !root.is_empty());
                root.map_or(folder.clone(), PathBuf::from).join(name)
            }
        }
    }

    pub fn arrays(&self, file: &str) -> Option<&Arc<Arrays>> {
        if let Self::Spec(_, arrays) = self { arrays.get(file) } else { None }
    }

    fn find(&self, file: &str) -> Option<PathBuf> {
        let own = self.own_folder().join(file);
        let Self::Descriptor { name, folder } = self else { return Some(own) };
        [own, folder.join(name).join(file), folder.join(file)].into_iter().find(|p| p.exists())
    }

    fn path(&self, file: &str) -> PathBuf {
        self.find(file).unwrap_or_else(|| self.own_folder().join(file))
    }

    fn shipped(&self, file: &str) -> Option<&'static [u8]> {
        let Self::Descriptor { name, .. } = self else { return None };
        SHIPPED.iter().find(|shipped| (shipped.0, shipped.1) == (name, file)).map(|s| s.2)
    }

    fn open(&self, file: &FileName) -> Result<File> {
        if let Some(arrays) = self.arrays(&file.name) {
            return Ok(File { arrays: Some(arrays.clone()), ..File::new(&file.name, Vec::new()) });
        }
        match (self.find(&file.name), self.shipped(&file.name)) {
            (None, Some(bytes)) => Ok(File::new(&file.name, bytes.to_vec())),
            _ => File::read(&self.path(&file.name)),
        }
        .map_err(|problem| problem.at(&file.place))
    }
}

impl Description {
    pub fn files(&self) -> impl Iterator<Item = &FileName> {
        let others = self.proximities.iter().flat_map(|(_, part)| &part.paths);
        self.paths
            .iter()
            .chain(others)
            .chain(&self.labels)
            .chain(&self.groups)
            .unique_by(|file| &file.name)
    }

    pub fn has_groups(&self) -> bool {
        self.groups.is_some()
            || self.within.group_column.is_some()
            || self
                .paths
                .iter()
                .filter_map(|file| self.home.arrays(&file.name))
                .any(|a| a.has_groups())
    }

    /// True if it reads the caller's arrays of this name.
    pub fn reads(&self, name: &str) -> bool {
        self.home.arrays(name).is_some() && self.files().any(|file| file.name == name)
    }

    /// Of its proximity with this number.
    pub fn part(&self, number: usize) -> &Self {
        self.proximities.get(number).map_or(self, |(_, part)| part)
    }

    /// Where every route on these data starts.
    pub fn route(&self) -> Route {
        Route::start(self.kind, self.measurement.clone())
    }

    /// Does this to its generator, if it has one.
    pub fn generated_with(&mut self, change: &impl Fn(&mut Generator)) {
        self.generator.iter_mut().for_each(change);
        self.proximities.iter_mut().for_each(|(_, part)| part.generated_with(change));
    }

    /// The files of a descriptor that have yet to be fetched or supplied.
    pub fn missing_files(&self) -> Vec<&FileName> {
        let is_missing = |file: &&FileName| {
            self.home.find(&file.name).is_none() && self.home.shipped(&file.name).is_none()
        };
        self.files().filter(is_missing).collect()
    }
}
