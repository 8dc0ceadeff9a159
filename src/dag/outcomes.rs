//! What a run of a graph leaves: each target's value or failure.

use std::{any::Any, time::Duration};

use super::{Handle, graph::Value};

/// Why a node, or an input of it, gave no value.
pub type Failure = String;

/// Where a target's outcome came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Computed,
    Cached,
    Failed,
}

pub struct Outcomes {
    pub(super) values: Vec<Option<Result<Value, Failure>>>,
    /// Each target's origin.
    pub(super) origins: Vec<Origin>,
    /// The time that each node took, if it was computed.
    pub(super) times: Vec<Option<Duration>>,
}

impl Outcomes {
    /// # Panics
    /// If the node is no target.
    pub fn get<T: Any>(&self, target: Handle<T>) -> Result<&T, &Failure> {
        let outcome = self.values[target.id].as_ref().expect("a target has an outcome");
        outcome.as_ref().map(|value| value.downcast_ref().expect("a handle has its node's type"))
    }

    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.values.iter().flatten().filter_map(|outcome| outcome.as_ref().err())
    }

    pub fn count(&self, origin: Origin) -> usize {
        self.origins.iter().filter(|&&other| other == origin).count()
    }
}
