//! A user's file, read once and whole, so that what is hashed is what is used.

use std::{
    borrow::Cow,
    fmt::Display,
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use bytesize::ByteSize;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use super::Arrays;
use crate::problem::{Problem, Result, Source};

/// The most that deflate makes of a byte.
pub const MAX_INFLATION: usize = 1032;

pub struct File {
    pub name: String,
    pub bytes: Vec<u8>,
    /// The arrays that stand in for the file, which then has no bytes.
    pub arrays: Option<Arc<Arrays>>,
}

impl File {
    pub fn new(name: &str, bytes: Vec<u8>) -> Self {
        Self { name: name.into(), bytes, arrays: None }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let bytes = fs::read(path).map_err(|error| Problem::io("read", path, error))?;
        Ok(Self::new(&path.display().to_string(), bytes))
    }

    /// The file itself, or if it is gzip its content, which may take up to `memory` bytes.
    pub fn unpacked(self, memory: usize) -> Result<Self> {
        if !self.bytes.starts_with(b"\x1f\x8b") {
            return Ok(self);
        }
        let content = || MultiGzDecoder::new(&self.bytes[..]);
        let damaged = |error| {
            self.problem(format!("this gzip file is damaged: {error}"), "copy or pack it again")
        };
        // Its own note of the size can't be trusted, so a file that might be too large is counted first.
        if self.bytes.len().saturating_mul(MAX_INFLATION) > memory {
            let size = io::copy(&mut content().take(memory as u64 + 1), &mut io::sink());
            self.afford(size.map_err(damaged)? as usize, memory)?;
        }
        let mut bytes = Vec::new();
        content().read_to_end(&mut bytes).map_err(damaged)?;
        Ok(Self { bytes, ..self })
    }

    /// Refuses content of this many `bytes`, if they are more than `memory`.
    pub fn afford(&self, bytes: usize, memory: usize) -> Result<()> {
        if bytes <= memory {
            return Ok(());
        }
        let [bytes, memory] = [bytes, memory].map(|size| ByteSize(size as u64).display().si());
        let cause = format!("its content needs at least {bytes} of memory, and may use {memory}");
        Err(self.problem(cause, "allow more with `--memory`, or use fewer objects"))
    }

    /// The content as UTF-8, or as UTF-16 after a byte-order mark.
    pub fn text(&self) -> Result<Cow<'_, str>> {
        if let Ok(text) = str::from_utf8(&self.bytes) {
            return Ok(text.trim_start_matches('\u{feff}').into());
        }
        let mut text = String::with_capacity(self.bytes.len());
        let mut decoder = DecodeReaderBytesBuilder::new().build(&self.bytes[..]);
        match decoder.read_to_string(&mut text) {
            Ok(_) => Ok(text.into()),
            Err(_) => Err(self.problem("this is not UTF-8 text", "save it as text in UTF-8")),
        }
    }

    /// The file's text, for errors that point into it.
    pub fn source(&self) -> Result<Source> {
        Ok(Source { name: self.name.clone(), text: self.text()?.into() })
    }

    pub fn problem(&self, cause: impl Display, remedy: impl Into<String>) -> Problem {
        Problem::new(format!("{}: {cause}", self.name), remedy)
    }

    pub fn problem_in(
        &self,
        line: usize,
        cause: impl Display,
        remedy: impl Into<String>,
    ) -> Problem {
        Problem::new(format!("{}, line {line}: {cause}", self.name), remedy)
    }
}

/// A file that is read more than once, with the time of its last change.
pub struct Stamp {
    pub path: PathBuf,
    modified: SystemTime,
}

impl Stamp {
    pub fn of(path: PathBuf) -> io::Result<Self> {
        Ok(Self { modified: fs::metadata(&path)?.modified()?, path })
    }

    pub fn has_changed(&self) -> bool {
        !Self::of(self.path.clone()).is_ok_and(|now| now.modified == self.modified)
    }
}

/// The lines that are not blank, with their numbers from 1.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    (1..).zip(lines).filter(|(_, line)| !line.trim().is_empty())
}
