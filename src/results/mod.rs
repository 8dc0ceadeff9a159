//! What a run leaves behind: tables in Polars, `run.json`, and the folder that holds them.
//! `docs/results.md` describes the format.

mod cell;
mod csv;
mod folder;
mod migration;
mod record;
mod resolved;
mod stored;
mod summary;
mod tables;
mod view;

use serde::{Deserialize, Serialize};

pub(crate) use self::tables::column_of;
pub use self::{
    cell::ScoredCell,
    csv::to_csv,
    folder::{Folder, Output, SetAside},
    record::{Counts, Record},
    resolved::{Approximation, Design, Resolved, ResolvedCandidate, ResolvedCell, ResolvedDataset},
    stored::{Results, Rows},
    summary::{Status, SummaryRow},
    tables::ResultTable,
    view::{LANDMARKS, PICTURE_SIDE, View, ViewData, ViewName, Wanted, class_order},
};
use crate::{
    dag::{Failure, Stored},
    data::Dataset,
    eval::{Scorer, Split},
    learn::{Prediction, Setting, Trace, insight::Insight},
    spec::{Cell, DatasetSpec},
};

/// What is kept of one model on one split.
#[derive(Debug, Serialize, Deserialize)]
pub struct Fit {
    /// A prediction for each test object.
    pub predictions: Vec<Prediction>,
    /// The prototypes that are objects.
    pub prototypes: Vec<usize>,
    /// The number of prototypes.
    pub size: usize,
    pub objective: Option<f64>,
    pub trace: Trace,
    pub converged: bool,
    pub derived: Setting,
    /// The weights of the model's mixture, if it has one.
    pub weights: Vec<f64>,
    pub insight: Insight,
}

/// The score of one model on one inner fold, unless the metric is undefined there.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct InnerScore(pub Option<f64>);

macro_rules! stored_with_serde {
    ($($name:ty),*) => {$(
        impl Stored for $name {
            fn encode(&self) -> Vec<u8> {
                postcard::to_stdvec(self).expect("plain data")
            }

            fn decode(bytes: &[u8]) -> Option<Self> {
                postcard::from_bytes(bytes).ok()
            }
        }
    )*};
}
stored_with_serde!(Fit, InnerScore, ViewData);

/// Everything that a run found for one of the spec's data sets.
pub struct DatasetOutcome<'a> {
    pub spec: &'a DatasetSpec,
    /// The data, unless a descriptor's files are absent.
    pub data: Option<(&'a Dataset, Scorer<'a>)>,
    /// True if only the first split was run.
    pub is_pilot: bool,
    pub cells: Vec<CellOutcome<'a>>,
}

pub struct CellOutcome<'a> {
    pub cell: &'a Cell,
    pub splits: Vec<SplitOutcome<'a>>,
}

pub struct SplitOutcome<'a> {
    pub split: &'a Split,
    pub choice: Result<Choice<'a>, Failure>,
}

/// The candidate that a cell chose on one split.
pub struct Choice<'a> {
    pub candidate: usize,
    pub fit: &'a Fit,
    /// Each candidate's inner scores, or under `best-mean` its test score.
    pub scores: Vec<Vec<Option<f64>>>,
}

impl<'a> CellOutcome<'a> {
    /// The splits on which no fit failed.
    pub fn finished(&self) -> impl Iterator<Item = (&'a Split, &Choice<'a>)> {
        self.splits
            .iter()
            .filter_map(|outcome| Some((outcome.split, outcome.choice.as_ref().ok()?)))
    }
}
