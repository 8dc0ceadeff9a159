//! What a graph runs on: a cache, threads and a share of the memory.

use bytesize::ByteSize;

use super::{
    feed::{Fed, Feed},
    fold::Fold,
    route::Route,
};
use crate::{
    dag::{Graph, Key, Outcomes, Progress, Schedule, Store, Task},
    problem::{Problem, Result},
    spec::Preprocess,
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

    /// What is at the `end` of one fold's route. The inner result is a failed step.
    pub(super) fn fed<'a>(
        self,
        fold: &Fold<'a>,
        preprocess: Preprocess,
        end: impl FnOnce(Route<'_, 'a>) -> Feed,
    ) -> Result<Result<Fed, String>> {
        let mut graph = Graph::default();
        let feed = end(Route::new(&mut graph, fold, preprocess));
        let task = Task::new(fold.label("feed"), Key::of("feed", ()), &feed.ids());
        let fed = graph.add(task, move |inputs| Ok(feed.get(inputs)));
        graph.ask_for(fed);
        let demand = Demand::of(fold.data.memory());
        Ok(self.run(&graph, demand, |_| ())?.get(fed).cloned().map_err(String::clone))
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
