//! What a graph runs on: a cache, threads and a share of the memory.

use bytesize::ByteSize;

use crate::{
    dag::{Graph, Outcomes, Progress, Schedule, Store},
    problem::{Problem, Result},
};

#[derive(Clone, Copy)]
pub struct Resources<'a> {
    pub store: &'a Store,
    pub pool: &'a rayon::ThreadPool,
    /// The most bytes for matrices.
    pub memory: usize,
}

impl Resources<'_> {
    /// Computes what the store lacks of `graph`, and calls `report` now and then.
    pub(super) fn run(
        self,
        graph: &Graph,
        demand: Demand,
        report: impl FnMut(Progress),
    ) -> Result<Outcomes> {
        let Self { store, pool, memory } = self;
        let schedule = pool.install(|| Schedule::new(graph, store));
        demand.afford(&schedule, memory)?;
        (schedule.run(pool, memory - demand.of_data, report))
            .map_err(|error| Problem::io("write to the cache", store.folder(), error))
    }
}

/// The bytes that the data's own matrices take, and how the user could do with less memory.
#[derive(Clone, Copy)]
pub(super) struct Demand {
    pub of_data: usize,
    pub saving: &'static str,
}

impl Demand {
    pub fn of(of_data: usize) -> Self {
        Self { of_data, saving: "use fewer objects" }
    }

    pub fn afford(self, schedule: &Schedule, memory: usize) -> Result<()> {
        let least = self.of_data + schedule.least_memory();
        if least <= memory {
            return Ok(());
        }
        let (least, memory) = (rounded_up(least), ByteSize(memory as u64).display().si());
        let step = schedule.peak_node().map(|label| format!(" at `{label}`")).unwrap_or_default();
        Err(Problem::new(
            format!("the run needs {least} of memory{step}, and may use {memory}"),
            format!("allow more with `--memory`, or {}", self.saving),
        ))
    }
}

/// To two digits, and never less, so that `--memory` can be given just this.
pub(super) fn rounded_up(bytes: usize) -> String {
    let unit = 10usize.pow(bytes.max(10).ilog10() - 1);
    ByteSize(bytes.next_multiple_of(unit) as u64).display().si().to_string()
}
