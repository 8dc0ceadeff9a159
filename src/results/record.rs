//! `run.json`: how the results came about, and which files belong to them.

use std::{
    collections::BTreeMap,
    fs,
    path::Path,
    time::{SystemTime, UNIX_EPOCH},
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::json;

use super::{DatasetOutcome, Output, Resolved};
use crate::{
    dag::{FINGERPRINT, Key},
    spec::Spec,
};

pub(super) const RECORD: &str = "run.json";
/// The version of the results folder's layout.
pub(super) const FORMAT: u32 = 2;

/// Fits, inner ones too, by where they came from. Equal fits that several cells share count once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    /// The fits that this run computed.
    pub computed: usize,
    /// The fits that it read from the cache.
    pub cached: usize,
    /// The fits that gave no result.
    pub failed: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub program: Program,
    pub fits: Counts,
    times: Times,
    pub spec: Resolved,
}

#[derive(Serialize, Deserialize)]
pub struct Program {
    pub version: String,
    fingerprint: String,
}

#[derive(Serialize, Deserialize)]
struct Times {
    started: u64,
    seconds: f64,
}

/// The part of any `run.json` that says which files are a run's.
#[derive(Default, Deserialize)]
pub(super) struct Listing {
    pub format: u32,
    pub files: Vec<String>,
    #[serde(default)]
    checksums: BTreeMap<String, String>,
}

impl Record {
    pub fn new(
        spec: &Spec,
        datasets: &[DatasetOutcome],
        fits: Counts,
        started: SystemTime,
    ) -> Self {
        let version = env!("CARGO_PKG_VERSION").into();
        Self {
            program: Program { version, fingerprint: FINGERPRINT.into() },
            fits,
            times: Times {
                started: started.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs(),
                seconds: started.elapsed().unwrap_or_default().as_secs_f64(),
            },
            spec: Resolved::new(spec, datasets),
        }
    }

    pub(super) fn to_json(&self, outputs: &[Output]) -> Vec<u8> {
        let Self { program, fits, times, spec } = self;
        let checksums = outputs.iter().map(|(name, bytes)| (name, checksum(bytes)));
        let record = json!({
            "format": FORMAT,
            "program": program,
            "fits": fits,
            "times": times,
            "files": Vec::from_iter(outputs.iter().map(|(name, _)| name)),
            "checksums": BTreeMap::from_iter(checksums),
            "spec": spec,
        });
        format!("{record:#}\n").into_bytes()
    }
}

impl Listing {
    /// The folder's, if it has a `run.json`. An error says what that file is.
    pub fn read(folder: &Path) -> Result<Option<Self>, &'static str> {
        match read::<Self>(folder)? {
            Some(listing) if listing.format > FORMAT => {
                Err("is from a newer version of this program")
            }
            listing => Ok(listing),
        }
    }

    /// True if a listed file with this content is as it was written.
    pub fn has_checksum(&self, name: &str, bytes: &[u8]) -> bool {
        self.checksums.get(name) == Some(&checksum(bytes))
    }
}

/// As much of the folder's `run.json` as a `T` holds.
pub(super) fn read<T: DeserializeOwned>(folder: &Path) -> Result<Option<T>, &'static str> {
    let parsed = fs::read(folder.join(RECORD)).ok().map(|json| serde_json::from_slice(&json));
    parsed.transpose().map_err(|_| "is damaged, or not from this program")
}

fn checksum(bytes: &[u8]) -> String {
    Key::of_bytes(bytes).to_string()
}
