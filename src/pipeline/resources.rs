//! What a graph runs on: a cache, threads and a share of the memory.

use bytesize::ByteSize;

use super::Experiment;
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
        experiment: &Experiment,
        report: impl FnMut(Progress),
    ) -> Result<Outcomes> {
        let Self { store, pool, memory } = self;
        let (schedule, of_data) = (Schedule::new(graph, store), experiment.memory());
        let least = of_data + schedule.least_memory();
        if least > memory {
            let (least, memory) = (rounded_up(least), ByteSize(memory as u64).display().si());
            let cause = format!("the run needs {least} of memory, and may use {memory}");
            return Err(Problem::new(cause, "allow more with `--memory`, or use fewer objects"));
        }
        (schedule.run(pool, memory - of_data, report))
            .map_err(|error| Problem::io("write to the cache", store.folder(), error))
    }
}

/// To two digits, and never less, so that `--memory` can be given just this.
pub(super) fn rounded_up(bytes: usize) -> String {
    let unit = 10usize.pow(bytes.max(10).ilog10() - 1);
    ByteSize(bytes.next_multiple_of(unit) as u64).display().si().to_string()
}
