//! Keys name a value by everything that determines it.

use std::{fmt, fs::File, io, path::Path};

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Key(pub(super) [u8; 32]);

impl Key {
    /// The key of `operation` applied to `arguments`: parsed parameters and the keys of inputs.
    pub fn of(operation: &str, arguments: impl Serialize) -> Self {
        let bytes = postcard::to_stdvec(&(operation, arguments)).expect("arguments are plain data");
        Self::of_bytes(&bytes)
    }

    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).into())
    }

    pub fn of_file(path: &Path) -> io::Result<Self> {
        Ok(Self(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize().into()))
    }

    /// A seed for the randomness of whatever this key names.
    pub fn seed(self) -> u64 {
        u64::from_le_bytes(*self.0.first_chunk().expect("a key has 32 bytes"))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        blake3::Hash::from(self.0).fmt(f)
    }
}
