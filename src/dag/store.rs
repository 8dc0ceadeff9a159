//! The cache on disk: a folder per build, holding immutable packs of entries.
//!
//! A pack is written under a temporary name and then renamed, so processes share a store without
//! locks and a killed one leaves no half pack. Its layout is a `u64` count, that many
//! [`Record`]s, then the values. Whatever fails its checksum counts as absent.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::{self, BufWriter, Read, Seek, SeekFrom, Write},
    mem,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use bytemuck::{Pod, Zeroable};

use super::{FINGERPRINT, Key};

const EXTENSION: &str = "pack";

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Record {
    key: [u8; 32],
    checksum: [u8; 32],
    length: [u8; 8],
}

struct Location {
    pack: Arc<Path>,
    offset: u64,
    record: Record,
}

pub struct Store {
    folder: PathBuf,
    /// The entries found on opening. A key has several where one was damaged and computed again.
    index: HashMap<Key, Vec<Location>>,
    pending: Mutex<Vec<(Key, Vec<u8>)>>,
}

impl Store {
    /// Reads the index of this build's packs under `root`, and writes nothing.
    pub fn open(root: &Path) -> Self {
        let folder = root.join(FINGERPRINT);
        let mut store = Self { folder, index: HashMap::new(), pending: Mutex::default() };
        for entry in fs::read_dir(&store.folder).into_iter().flatten().flatten() {
            let path = entry.path();
            if path.extension().is_some_and(|extension| extension == EXTENSION)
                && let Err(error) = store.index_pack(&path)
            {
                tracing::warn!("skipping the damaged cache file {}: {error}", path.display());
            }
        }
        store
    }

    /// A store that has nothing and keeps nothing.
    pub fn nowhere() -> Self {
        Self { folder: PathBuf::new(), index: HashMap::new(), pending: Mutex::default() }
    }

    /// This store without its entries, so that everything is computed and still saved.
    pub fn write_only(self) -> Self {
        Self { index: HashMap::new(), ..self }
    }

    fn index_pack(&mut self, path: &Path) -> io::Result<()> {
        let mut file = File::open(path)?;
        let mut count = [0; 8];
        file.read_exact(&mut count)?;
        let size = u64::from_le_bytes(count).saturating_mul(size_of::<Record>() as u64);
        let records = read_at(&mut file, 8, size)?;
        let (pack, mut offset) = (Arc::<Path>::from(path), 8 + size);
        for &record in bytemuck::cast_slice::<u8, Record>(&records) {
            let location = Location { pack: pack.clone(), offset, record };
            self.index.entry(Key(record.key)).or_default().push(location);
            offset = offset.saturating_add(u64::from_le_bytes(record.length));
        }
        Ok(())
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn is_empty(&self) -> bool {
        self.index.is_empty()
    }

    /// Whether a different build of the program has used the same root.
    pub fn has_other_builds(&self) -> bool {
        let builds = self.folder.parent().and_then(|root| fs::read_dir(root).ok());
        builds.into_iter().flatten().flatten().any(|build| {
            build.file_name().len() == FINGERPRINT.len() && build.file_name() != FINGERPRINT
        })
    }

    /// Whether `key` had an entry, intact or not, when the store was opened.
    pub fn contains(&self, key: Key) -> bool {
        self.index.contains_key(&key)
    }

    /// The intact value that `key` had when the store was opened.
    pub fn get(&self, key: Key) -> Option<Vec<u8>> {
        self.index.get(&key)?.iter().find_map(|Location { pack, offset, record }| {
            let length = u64::from_le_bytes(record.length);
            let value = File::open(pack).and_then(|mut file| read_at(&mut file, *offset, length));
            let value = value.ok().filter(|value| checksum(key, value) == record.checksum);
            if value.is_none() {
                tracing::debug!("damaged entry {key} in {}", pack.display());
            }
            value
        })
    }

    /// Queues an entry for the next [`flush`](Self::flush).
    pub fn put(&self, key: Key, value: Vec<u8>) {
        self.pending.lock().expect("no panic under the lock").push((key, value));
    }

    /// Writes the queued entries as one pack.
    pub fn flush(&self) -> io::Result<()> {
        let entries = mem::take(&mut *self.pending.lock().expect("no panic under the lock"));
        if entries.is_empty() || self.folder.as_os_str().is_empty() {
            return Ok(());
        }
        let record = |(key, value): &(Key, Vec<u8>)| Record {
            key: key.0,
            checksum: checksum(*key, value),
            length: (value.len() as u64).to_le_bytes(),
        };
        let records: Vec<Record> = entries.iter().map(record).collect();
        let index = bytemuck::cast_slice(&records);

        fs::create_dir_all(&self.folder)?;
        // Unlike a plain temporary file this one gets the usual permissions, so groups can share.
        let file = tempfile::Builder::new().make_in(&self.folder, |path| File::create_new(path))?;
        let mut writer = BufWriter::new(file);
        writer.write_all(&(records.len() as u64).to_le_bytes())?;
        writer.write_all(index)?;
        entries.iter().try_for_each(|(_, value)| writer.write_all(value))?;
        let name = format!("{}.{EXTENSION}", Key::of_bytes(index));
        writer.into_inner()?.persist(self.folder.join(name))?;
        Ok(())
    }
}

/// Covers the key too, so that a value can never be served under another name.
fn checksum(key: Key, value: &[u8]) -> [u8; 32] {
    blake3::keyed_hash(&key.0, value).into()
}

fn read_at(file: &mut File, offset: u64, length: u64) -> io::Result<Vec<u8>> {
    // A damaged length must not be allocated.
    if offset.saturating_add(length) > file.metadata()?.len() {
        return Err(io::Error::other("it is cut short"));
    }
    let mut bytes = vec![0; length as usize];
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}
