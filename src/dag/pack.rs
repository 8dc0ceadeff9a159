//! A file of the cache. It is written under a temporary name and then renamed, so processes share a
//! store without locks and a killed one leaves no half pack.
//!
//! Its layout is a `u64` count, that many [`Record`]s, then the values. Its name has that of its
//! writer in front.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Read, Seek, SeekFrom, Write},
    path::Path,
};

use bytemuck::{Pod, Zeroable};

use super::Key;

const EXTENSION: &str = "pack";
/// What the name of a pack starts with while it is written.
pub(super) const UNFINISHED: &str = ".unfinished-";

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Record {
    key: [u8; 32],
    checksum: [u8; 32],
    length: [u8; 8],
}

/// Where a value is in its pack.
pub(super) struct Entry {
    offset: u64,
    length: u64,
    checksum: [u8; 32],
}

pub(super) struct Pack {
    file: File,
    size: u64,
}

/// The name of its writer, if the file is a pack.
pub(super) fn writer(path: &Path) -> Option<&str> {
    let (writer, _) =
        path.file_name()?.to_str()?.strip_suffix(EXTENSION)?.strip_suffix('.')?.rsplit_once('.')?;
    Some(writer)
}

impl Pack {
    pub fn write(folder: &Path, writer: &str, entries: &[(Key, Vec<u8>)]) -> io::Result<()> {
        let record = |(key, value): &(Key, Vec<u8>)| Record {
            key: key.0,
            checksum: checksum(*key, value),
            length: (value.len() as u64).to_le_bytes(),
        };
        let records: Vec<Record> = entries.iter().map(record).collect();
        let index = bytemuck::cast_slice(&records);

        fs::create_dir_all(folder)?;
        // Unlike a plain temporary file this one gets the usual permissions, so groups can share.
        let mut file = BufWriter::new(
            tempfile::Builder::new()
                .prefix(UNFINISHED)
                .make_in(folder, |path| File::create_new(path))?,
        );
        file.write_all(&(records.len() as u64).to_le_bytes())?;
        file.write_all(index)?;
        entries.iter().try_for_each(|(_, value)| file.write_all(value))?;
        file.into_inner()?
            .persist(folder.join(format!("{writer}.{}.{EXTENSION}", Key::of_bytes(index))))?;
        Ok(())
    }

    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        Ok(Self { size: file.metadata()?.len(), file })
    }

    pub fn entries(&mut self) -> io::Result<Vec<(Key, Entry)>> {
        let count = u64::from_le_bytes(self.read(0, 8)?.try_into().expect("eight bytes"));
        let size = count.saturating_mul(size_of::<Record>() as u64);
        let (records, mut end) = (self.read(8, size)?, 8 + size);
        let entry = |&Record { key, checksum, length }| {
            let (offset, length) = (end, u64::from_le_bytes(length));
            end = end.saturating_add(length);
            (Key(key), Entry { offset, length, checksum })
        };
        Ok(bytemuck::cast_slice::<u8, Record>(&records).iter().map(entry).collect())
    }

    /// The entry's value, unless it is damaged.
    pub fn value(&mut self, key: Key, entry: &Entry) -> Option<Vec<u8>> {
        self.read(entry.offset, entry.length)
            .ok()
            .filter(|value| checksum(key, value) == entry.checksum)
    }

    fn read(&mut self, offset: u64, length: u64) -> io::Result<Vec<u8>> {
        // A damaged length must not be allocated.
        if offset.saturating_add(length) > self.size {
            return Err(io::Error::other("it is cut short"));
        }
        let mut bytes = vec![0; length as usize];
        self.file.seek(SeekFrom::Start(offset))?;
        self.file.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}

/// Covers the key too, so that a value can never be served under another name.
fn checksum(key: Key, value: &[u8]) -> [u8; 32] {
    blake3::keyed_hash(&key.0, value).into()
}
