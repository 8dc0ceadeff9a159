//! Data sets: what describes them, where their files are, and one reader per format.

mod categories;
mod checks;
mod dataset;
pub(crate) mod delimited;
mod fetch;
mod file;
mod generator;
mod labels;
mod layout;
mod mat;
mod npy;
mod strings;
mod text_matrix;

use std::{collections::BTreeMap, env, path::PathBuf};

pub use dataset::{Dataset, Objects};
pub use file::File;
pub use generator::{Generator, Source};
pub use strings::StringFormat;

use crate::{
    problem::{Place, Result},
    proximity::edit::EditCosts,
};

/// The data files inside the program, by descriptor and file name.
const SHIPPED: [(&str, &str, &[u8]); 1] =
    [("voting", "votes.csv", include_bytes!("../../datasets/voting/votes.csv"))];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Dissimilarity,
    Similarity,
    Kernel,
    Categories,
    Strings,
}

impl Kind {
    pub const NAMED: [(&str, Self); 5] = [
        ("dissimilarity", Self::Dissimilarity),
        ("similarity", Self::Similarity),
        ("kernel", Self::Kernel),
        ("categories", Self::Categories),
        ("strings", Self::Strings),
    ];
}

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
    /// A file with one label a line.
    pub labels: Option<FileName>,
    /// Where the data file itself holds the labels: a table's column or a `.mat` file's variable.
    pub labels_within: Option<String>,
    /// A file with one group a line.
    pub groups: Option<FileName>,
    /// The table's column that holds the groups.
    pub group_column: Option<String>,
    /// The matrix in a `.mat` file.
    pub variable: Option<String>,
    /// Whether labels and categories may differ in nothing but letter case or a number's form.
    pub exact_spelling: bool,
    pub format: StringFormat,
    pub costs: EditCosts,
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

/// What file names are relative to.
#[derive(Clone, Debug)]
pub enum Home {
    /// The folder of the spec that names the files. They must exist.
    Spec(PathBuf),
    /// The folder of the descriptor `name`. Its files may be absent.
    Descriptor { name: String, folder: PathBuf },
}

impl Home {
    /// Where downloads go, and where files are looked for first.
    pub fn own_folder(&self) -> PathBuf {
        match self {
            Self::Spec(folder) => folder.clone(),
            Self::Descriptor { name, folder } => {
                let root = env::var_os("RUNNER_DATA").filter(|root| !root.is_empty());
                root.map_or(folder.clone(), PathBuf::from).join(name)
            }
        }
    }

    fn find(&self, file: &str) -> Option<PathBuf> {
        let own = self.own_folder().join(file);
        let Self::Descriptor { name, folder } = self else { return Some(own) };
        [own, folder.join(name).join(file), folder.join(file)].into_iter().find(|p| p.exists())
    }

    fn shipped(&self, file: &str) -> Option<&'static [u8]> {
        let Self::Descriptor { name, .. } = self else { return None };
        SHIPPED.iter().find(|shipped| (shipped.0, shipped.1) == (name, file)).map(|s| s.2)
    }

    fn open(&self, file: &FileName) -> Result<File> {
        match (self.find(&file.name), self.shipped(&file.name)) {
            (None, Some(bytes)) => Ok(File::new(&file.name, bytes.to_vec())),
            (found, _) => File::read(&found.unwrap_or_else(|| self.own_folder().join(&file.name))),
        }
        .map_err(|problem| problem.at(&file.place))
    }
}

impl Description {
    pub fn files(&self) -> impl Iterator<Item = &FileName> {
        self.paths.iter().chain(&self.labels).chain(&self.groups)
    }

    /// The files of a descriptor that have yet to be fetched or supplied.
    pub fn missing_files(&self) -> Vec<&FileName> {
        let is_missing = |file: &&FileName| {
            self.home.find(&file.name).is_none() && self.home.shipped(&file.name).is_none()
        };
        self.files().filter(is_missing).collect()
    }
}
