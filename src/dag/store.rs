//! The cache on disk: a folder per build, holding immutable packs of entries. Whatever fails its
//! checksum, or has gone, counts as absent.

use std::{
    collections::{HashMap, HashSet},
    fs, io, mem,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard},
};

use super::{
    FINGERPRINT, Key,
    pack::{self, Entry, Pack},
    upkeep::builds,
};

#[derive(Default)]
pub struct Store {
    folder: PathBuf,
    writer: String,
    packs: HashSet<Arc<Path>>,
    /// A key has several entries where one was damaged and computed again.
    index: HashMap<Key, Vec<(Arc<Path>, Entry)>>,
    /// Entries are mostly read in the order in which they were written.
    last_read: Mutex<Option<(Arc<Path>, Pack)>>,
    pending: Mutex<Vec<(Key, Vec<u8>)>>,
    /// Held by a flush, so that a second one ends after it.
    writing: Mutex<()>,
}

impl Store {
    /// Reads the index of this build's packs under `root`, and writes nothing. The names of its own
    /// packs will start with `writer`.
    pub fn open(root: &Path, writer: &str) -> Self {
        let mut store =
            Self { folder: root.join(FINGERPRINT), writer: writer.into(), ..Self::default() };
        store.refresh();
        store
    }

    /// A store that has nothing and keeps nothing.
    pub fn nowhere() -> Self {
        Self::default()
    }

    /// This store without its entries, so that everything is computed and still saved.
    pub fn write_only(self) -> Self {
        Self { index: HashMap::new(), ..self }
    }

    /// Adds to the index the packs that have been written since it was last read.
    pub fn refresh(&mut self) {
        for file in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let path = Arc::<Path>::from(file.path());
            if pack::writer(&path).is_none() || !self.packs.insert(path.clone()) {
                continue;
            }
            match Pack::open(&path).and_then(|mut pack| pack.entries()) {
                Ok(entries) => entries.into_iter().for_each(|(key, entry)| {
                    self.index
                        .entry(key)
                        .or_insert_with(|| Vec::with_capacity(1))
                        .push((path.clone(), entry));
                }),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => {
                    tracing::warn!("skipping the damaged cache file {}: {error}", path.display())
                }
            }
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn is_empty(&self) -> bool {
        self.index.is_empty()
    }

    /// Whether a different build of the program has used the same root.
    pub fn has_other_builds(&self) -> bool {
        self.folder.parent().is_some_and(|root| builds(root).any(|build| build != self.folder))
    }

    /// Whether `key` is in the index, with an intact entry or not.
    pub fn contains(&self, key: Key) -> bool {
        self.index.contains_key(&key)
    }

    /// An intact value of `key`, among those in the index.
    pub fn get(&self, key: Key) -> Option<Vec<u8>> {
        self.index.get(&key)?.iter().find_map(|(path, entry)| {
            let open = locked(&self.last_read).take_if(|(last, _)| Arc::ptr_eq(last, path));
            let mut pack = open.map_or_else(|| Pack::open(path).ok(), |(_, pack)| Some(pack))?;
            let value = pack.value(key, entry);
            *locked(&self.last_read) = Some((path.clone(), pack));
            value
        })
    }

    /// Queues an entry for the next [`flush`](Self::flush).
    pub fn put(&self, key: Key, value: Vec<u8>) {
        locked(&self.pending).push((key, value));
    }

    pub fn pending_bytes(&self) -> usize {
        locked(&self.pending).iter().map(|(_, value)| value.len()).sum()
    }

    /// Writes the queued entries as one pack.
    pub fn flush(&self) -> io::Result<()> {
        let _turn = locked(&self.writing);
        let entries = mem::take(&mut *locked(&self.pending));
        if entries.is_empty() || self.folder.as_os_str().is_empty() {
            return Ok(());
        }
        Pack::write(&self.folder, &self.writer, &entries)
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no panic under the lock")
}
