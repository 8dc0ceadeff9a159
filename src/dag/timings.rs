//! Foretells how long nodes will take from how long their like did.

use std::{collections::HashMap, sync::Arc, time::Duration};

use super::Label;

#[derive(Default)]
pub(super) struct Timings<'a>(HashMap<(&'a str, Arc<str>), Kind>);

/// The nodes of one subject and step.
#[derive(Default)]
pub(super) struct Kind {
    pub unfinished: u32,
    timed: u32,
    spent: Duration,
}

impl Kind {
    pub fn record(&mut self, time: Option<Duration>) {
        self.timed += u32::from(time.is_some());
        self.spent += time.unwrap_or_default();
    }
}

/// A forecast of the time that the unfinished steps will take.
#[derive(Clone, Copy, Debug, Default)]
pub struct Estimate {
    /// The time, judging by the finished steps of the same kinds.
    pub time: Duration,
    /// True if the time leaves out steps of a kind that has not been timed yet.
    pub is_partial: bool,
}

impl<'a> Timings<'a> {
    pub fn of(&mut self, label: &Label<'a>) -> &mut Kind {
        self.0.entry((label.subject, label.step.clone())).or_default()
    }

    /// The estimate for one thread.
    pub fn estimate(&self) -> Estimate {
        let left = || self.0.values().filter(|kind| kind.unfinished > 0);
        let times =
            left().filter_map(|kind| Some(kind.spent.checked_div(kind.timed)? * kind.unfinished));
        Estimate { time: times.sum(), is_partial: left().any(|kind| kind.timed == 0) }
    }
}
