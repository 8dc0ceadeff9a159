//! The stages of a run, on its threads and its cache. [`Run`](super::Run) goes through them in
//! order, and each command of the program takes those that it needs.

use std::{
    cell::RefCell,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::Arc,
    thread,
    time::SystemTime,
};

use itertools::Itertools;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::RunResults;
use crate::{
    command,
    dag::{Cancel, Origin, Outcomes, Progress, Store},
    data::Description,
    pipeline::{Experiment, Extent, Plan, Resources, Views},
    problem::{Problem, Result},
    results::{Counts, Results, View, Wanted},
    spec::{Candidate, Spec, exhibits::slug},
    system,
};

/// What a run tells while it works.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Something that the user should know, though the run goes on.
    Notice(&'a str),
    /// The download of this file starts.
    Download(&'a Path),
    /// How far the fits are. It comes twice a second while they are computed.
    Progress(Progress),
    /// All fits have ended.
    Fitted(Counts),
}

type Listener<'a> = Box<dyn FnMut(Event) + 'a>;

#[derive(Default)]
pub struct Options<'a> {
    pub cache: Option<PathBuf>,
    pub jobs: Option<usize>,
    pub memory: Option<usize>,
    pub cancel: Cancel,
    pub listener: Option<Listener<'a>>,
}

pub struct Runtime<'a> {
    pub pool: Arc<ThreadPool>,
    /// The most bytes for matrices.
    pub memory: usize,
    pub started: SystemTime,
    pub(super) cancel: Cancel,
    cache: Option<PathBuf>,
    listener: RefCell<Option<Listener<'a>>>,
}

/// The part of some `memory` that is for matrices. A fifth is left to all else.
pub fn for_matrices(memory: u64) -> usize {
    (memory / 5 * 4) as usize
}

impl<'a> Runtime<'a> {
    pub fn new(Options { cache, jobs, memory, cancel, listener }: Options<'a>) -> Result<Self> {
        let cores = || thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let (threads, switch) = (jobs.unwrap_or_else(cores), cancel.clone());
        let pool = ThreadPoolBuilder::new().num_threads(threads);
        let pool = pool.start_handler(move |_| switch.attach()).build().map_err(|error| {
            Problem::new(
                format!("cannot start the threads: {error}"),
                "ask for fewer with `--jobs`",
            )
        })?;
        // Where the system does not tell its memory, there is no limit.
        let memory =
            memory.or_else(|| system::memory().map(for_matrices)).unwrap_or(usize::MAX / 2);
        let (started, listener) = (SystemTime::now(), listener.into());
        Ok(Self { pool: pool.into(), memory, started, cancel, cache, listener })
    }

    pub fn fetch(&self, description: &Description) -> Result<()> {
        self.go_on()?;
        description.fetch(|path| self.tell(Event::Download(path)))
    }

    /// Reads the data, and passes on what there is to know about them and the models.
    pub fn load<'s>(&self, spec: &'s Spec) -> Result<Experiment<'s>> {
        let memory = self.memory;
        let experiment = self.pool.install(|| Experiment::load(spec, memory))?;
        experiment.notices.iter().for_each(|notice| self.note(notice));
        let candidates = spec.cells().flat_map(|cell| &cell.candidates).unique_by(|c| &c.model);
        for Candidate { model, .. } in candidates.filter(|c| command::is_for_one_run(&*c.learner)) {
            self.note(&format!(
                "the command of `{model}` names no code that the cache can watch, so its fits are not reused, nor collected from `--shard`; list its code in `files`"
            ));
        }
        self.go_on().map(|()| experiment)
    }

    /// Computes the views and the fits of the whole experiment or of its pilot, and scores them.
    pub fn run(
        &self,
        spec: &Arc<Spec>,
        experiment: &Experiment,
        extent: Extent,
    ) -> Result<RunResults> {
        let views = self.views(experiment, Wanted::by(spec).collect())?;
        let (plan, is_pilot) = (Plan::new(experiment, extent), extent == Extent::Pilot);
        // What is read from the cache can't be timed.
        let store = if is_pilot { self.store(spec).write_only() } else { self.store(spec) };
        let (outcomes, fits) = self.compute(&plan, store)?;

        let (datasets, started) = (plan.collect(&outcomes), self.started);
        let mut results = self.pool.install(|| Results::new(spec, &datasets, fits, started));
        results.views = views;
        let mut results = RunResults::new(spec, results, self);
        let cells = datasets.iter().flat_map(|dataset| &dataset.cells);
        results.failed_cells =
            cells.filter(|cell| cell.finished().count() < cell.splits.len()).count();
        results.time_of_rest = is_pilot.then(|| {
            let whole = Plan::new(experiment, Extent::Whole);
            whole.estimate(&self.store(spec), &plan, &outcomes) / self.jobs()
        });
        // Freeing each prediction takes long, and nothing has to wait for it.
        drop(datasets);
        drop(thread::Builder::new().spawn(move || drop(outcomes)));
        Ok(results)
    }

    /// Computes the fits of the `plan` that the `store` lacks.
    pub fn compute(&self, plan: &Plan, store: Store) -> Result<(Outcomes, Counts)> {
        let outcomes = plan.run(self.resources(&self.guarded(store)), |mut progress| {
            progress.left.time /= self.jobs();
            self.tell(Event::Progress(progress));
        })?;
        self.go_on()?;
        let [computed, cached, failed] =
            [Origin::Computed, Origin::Cached, Origin::Failed].map(|origin| outcomes.count(origin));
        let counts = Counts { computed, cached, failed };
        self.tell(Event::Fitted(counts));
        Ok((outcomes, counts))
    }

    /// Reduces the data to what their figures show.
    pub fn views<'e>(
        &self,
        experiment: &'e Experiment,
        wanted: Vec<Wanted<'e>>,
    ) -> Result<Vec<View>> {
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        let store = self.guarded(self.store(experiment.spec));
        let (views, failures) =
            Views::new(experiment, wanted.into_iter()).run(self.resources(&store))?;
        self.go_on()?;
        failures
            .iter()
            .for_each(|failure| self.note(&format!("a figure lacks a panel on {failure}")));
        Ok(views)
    }

    /// The cache as it is now.
    pub fn store(&self, spec: &Spec) -> Store {
        let writer = slug(&spec.name).chars().take(100).collect::<String>();
        self.cache.as_ref().map_or_else(Store::nowhere, |root| Store::open(root, &writer))
    }

    /// Registers the `store`, so that its finished fits are saved even if the process has to exit.
    pub fn guarded(&self, store: Store) -> Arc<Store> {
        let store = Arc::new(store);
        self.cancel.stores().push(Arc::downgrade(&store));
        store
    }

    pub fn resources<'r>(&'r self, store: &'r Store) -> Resources<'r> {
        Resources { store, pool: &self.pool, memory: self.memory }
    }

    pub fn jobs(&self) -> u32 {
        self.pool.current_num_threads() as u32
    }

    pub fn note(&self, notice: &str) {
        self.tell(Event::Notice(notice));
    }

    fn tell(&self, event: Event) {
        self.listener.borrow_mut().iter_mut().for_each(|listener| listener(event));
    }

    /// Fails if the run has been cancelled.
    fn go_on(&self) -> Result<()> {
        if self.cancel.is_cancelled() {
            return Err(Problem::new(
                "the run was cancelled",
                "a run on the same cache resumes it",
            ));
        }
        Ok(())
    }
}
