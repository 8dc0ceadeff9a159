//! A user's file, read once and whole, so that what is hashed is what is used.

use std::{fmt::Display, fs, io::Read, path::Path};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::problem::{Problem, Result};

pub struct File {
    pub name: String,
    pub bytes: Vec<u8>,
}

impl File {
    pub fn new(name: &str, bytes: Vec<u8>) -> Self {
        Self { name: name.into(), bytes }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let bytes = fs::read(path).map_err(|error| Problem::io("read", path, error))?;
        Ok(Self::new(&path.display().to_string(), bytes))
    }

    /// The content as UTF-8, or as UTF-16 after a byte-order mark.
    pub fn text(&self) -> Result<String> {
        let mut text = String::with_capacity(self.bytes.len());
        let mut builder = DecodeReaderBytesBuilder::new();
        let mut decoder = builder.utf8_passthru(true).strip_bom(true).build(&self.bytes[..]);
        match decoder.read_to_string(&mut text) {
            Ok(_) => Ok(text),
            Err(_) => Err(self.problem("this is not UTF-8 text", "save it as text in UTF-8")),
        }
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

/// The lines that are not blank, with their numbers from 1.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    (1..).zip(lines).filter(|(_, line)| !line.trim().is_empty())
}
