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
    /// Computes what the store lacks of `graph`, and calls `report` now and then. The data's own
    /// matrices take `of_data` bytes.
    pub(super) fn run(
        self,
        graph: &Graph,
        of_data: usize,
        report: impl FnMut(Progress),
    ) -> Result<Outcomes> {
        let Self { store, pool, memory } = self;
        let schedule = pool.install(|| Schedule::new(graph, store));
        afford(of_data + schedule.least_memory(), memory)?;
        (schedule.run(pool, memory - of_data, report))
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
        Ok(self.run(&graph, fold.data.memory(), |_| ())?.get(fed).cloned().map_err(String::clone))
    }
}

pub(super) fn afford(least: usize, memory: usize) -> Result<()> {
    if least <= memory {
        return Ok(());
    }
    let (least, memory) = (rounded_up(least), ByteSize(memory as u64).display().si());
    let cause = format!("the run needs {least} of memory, and may use {memory}");
    Err(Problem::new(
        cause,
        "allow more with `--memory`, use fewer objects, or give median models `approximate = true`",
    ))
}

/// To two digits, and never less, so that `--memory` can be given just this.
pub(super) fn rounded_up(bytes: usize) -> String {
    let unit = 10usize.pow(bytes.max(10).ilog10() - 1);
    ByteSize(bytes.next_multiple_of(unit) as u64).display().si().to_string()
}
