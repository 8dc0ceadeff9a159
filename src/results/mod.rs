//! What a run leaves behind: tables in Polars, `run.json`, and the folder that holds them.
//! `docs/results.md` describes the format.

mod csv;
mod folder;
mod record;
mod summary;
mod tables;

use serde::{Deserialize, Serialize};

pub use self::{
    csv::to_csv,
    folder::{Folder, Output},
    record::{Counts, Record},
    summary::{Status, SummaryRow},
    tables::Tables,
};
use crate::{
    dag::{Failure, Stored},
    data::Dataset,
    eval::Split,
    learn::{Prediction, Setting},
    spec::{Cell, DatasetSpec},
};

/// What is kept of one model on one split.
#[derive(Debug, Serialize, Deserialize)]
pub struct Fit {
    /// One for each test object.
    pub predictions: Vec<Prediction>,
    pub prototypes: Vec<usize>,
    pub objective: Option<f64>,
    pub derived: Setting,
}

impl Stored for Fit {
    fn encode(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("a fit is plain data")
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }
}

/// Everything that a run found for one of the spec's data sets.
pub struct DatasetOutcome<'a> {
    pub spec: &'a DatasetSpec,
    /// Absent where a descriptor's files are.
    pub data: Option<&'a Dataset>,
    pub cells: Vec<CellOutcome<'a>>,
}

pub struct CellOutcome<'a> {
    pub cell: &'a Cell,
    pub fits: Vec<(&'a Split, Result<&'a Fit, &'a Failure>)>,
}
