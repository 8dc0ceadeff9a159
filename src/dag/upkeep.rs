//! The cache's files, as `runner cache` lists, checks and removes them. A running job takes a
//! removed one for absent, so nothing here needs a lock.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::Duration,
};

use super::{
    FINGERPRINT,
    pack::{self, Pack, UNFINISHED},
};

/// After this long, an unfinished pack is taken for what a killed run has left.
const ABANDONED: Duration = Duration::from_secs(24 * 3600);

pub struct CacheFile {
    pub path: PathBuf,
    /// The name of the spec that wrote the file. An abandoned file has none.
    pub writer: Option<String>,
    pub is_of_this_build: bool,
    pub bytes: u64,
    pub age: Duration,
}

/// The folder of each build that has used the cache.
pub(super) fn builds(root: &Path) -> impl Iterator<Item = PathBuf> {
    let is_fingerprint =
        |name: &str| name.len() == FINGERPRINT.len() && name.chars().all(|c| c.is_ascii_hexdigit());
    let entries = fs::read_dir(root).into_iter().flatten().flatten();
    entries
        .filter(move |entry| entry.file_name().to_str().is_some_and(is_fingerprint))
        .map(|entry| entry.path())
}

impl CacheFile {
    /// The files under `root` that a store has written, and no others.
    pub fn all(root: &Path) -> Vec<Self> {
        let file = |entry: fs::DirEntry| {
            let (path, metadata) = (entry.path(), entry.metadata().ok()?);
            let (writer, age) = (
                pack::writer(&path).map(String::from),
                metadata.modified().ok()?.elapsed().unwrap_or_default(),
            );
            let is_abandoned =
                entry.file_name().to_str()?.starts_with(UNFINISHED) && age > ABANDONED;
            let is_of_this_build = path.parent()?.ends_with(FINGERPRINT);
            (writer.is_some() || is_abandoned).then_some(Self {
                path,
                writer,
                is_of_this_build,
                bytes: metadata.len(),
                age,
            })
        };
        builds(root).flat_map(fs::read_dir).flatten().flatten().filter_map(file).collect()
    }

    /// True if an entry fails its checksum. A file that has been removed meanwhile is not damaged.
    pub fn is_damaged(&self) -> bool {
        let is_whole = |mut pack: Pack| {
            Ok(pack.entries()?.iter().all(|(key, entry)| pack.value(*key, entry).is_some()))
        };
        Pack::open(&self.path)
            .and_then(is_whole)
            .map_or_else(|error| error.kind() != io::ErrorKind::NotFound, |is_whole| !is_whole)
    }

    pub fn remove(&self) -> io::Result<()> {
        fs::remove_file(&self.path)
            .or_else(|error| if self.path.exists() { Err(error) } else { Ok(()) })
    }
}
