//! The graph of an experiment: what of it is cached, why the rest is not, and running it.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use super::{
    Experiment, Loaded, Resources, Views,
    fits::{Batch, Nodes, Tuning, batches},
    fold::Fold,
    resources::{Demand, rounded_up},
};
use crate::{
    dag::{Graph, Key, Outcomes, Progress, Schedule, Store},
    data::Kind,
    learn::Streaming,
    problem::Result,
    results::Wanted,
    spec::{Cell, DatasetSpec},
    steps::Maxima,
};

/// Which of an experiment's splits a plan covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// Each data set's first.
    Pilot,
    /// Those that fall to this shard, numbered from 0, when they are dealt out to so many.
    Shard(usize, usize),
    /// None, but the costly matrices that all splits share.
    SharedInputs,
}

pub struct Plan<'a> {
    pub(super) experiment: &'a Experiment<'a>,
    pub(super) is_pilot: bool,
    /// What shards divide: the splits, where all rows on the same data count as one.
    pub units: usize,
    graph: Graph<'a>,
    /// For each of the spec's data sets.
    pub(super) rows: Vec<Row<'a>>,
}

/// A data set's fits. Its keys name what a run has met, so that the next can say what is new.
#[derive(Default)]
pub(super) struct Row<'a> {
    data_key: Option<Key>,
    split_keys: Vec<Key>,
    batch_keys: Vec<Key>,
    pub batches: Vec<Batch<'a>>,
    /// By split, then by batch.
    pub nodes: Vec<Vec<Nodes>>,
}

/// What a run would do for one cell.
pub struct CellPlan<'a> {
    pub dataset: &'a DatasetSpec,
    pub cell: &'a Cell,
    /// The number of its fits, inner ones too, which is 0 if there is no data.
    pub fits: usize,
    /// The number of fits to compute, by the reason why they are not cached.
    pub missing: BTreeMap<&'static str, usize>,
}

/// What a run would do.
pub struct Explanation<'a> {
    pub cells: Vec<CellPlan<'a>>,
    /// The distinct fits to compute.
    pub fits: usize,
    /// The least memory that its matrices need, as in "1.3 GB".
    pub memory: String,
}

impl<'a> Plan<'a> {
    pub fn new(experiment: &'a Experiment<'a>, extent: Extent) -> Self {
        let (is_pilot, mut units) = (extent == Extent::Pilot, HashMap::new());
        let Experiment { spec, datasets, .. } = experiment;
        let mut plan =
            Self { experiment, is_pilot, units: 0, graph: Graph::default(), rows: Vec::new() };
        plan.rows.resize_with(datasets.len(), Row::default);
        let mut waiting: Vec<_> =
            datasets.iter().enumerate().filter_map(|(row, d)| Some((row, d.as_ref()?))).collect();
        while let Some(&(_, Loaded { data, .. })) = waiting.first() {
            let maxima = data
                .objects
                .matrix()
                .filter(|_| data.objects.kind == Kind::Similarity)
                .map(Maxima::new);
            // Rows on the same data advance together, so that each split's matrix is soon freed.
            let mut turns = Vec::new();
            for (number, loaded) in waiting.extract_if(.., |(_, d)| Arc::ptr_eq(&d.data, data)) {
                let row = &mut plan.rows[number];
                row.data_key = Some(data.key);
                row.batches = batches(
                    &spec.datasets[number].cells,
                    data,
                    loaded.largest_training_set(),
                    experiment.budget,
                );
                let on_data = |batch: &Batch| Key::of("batch on data", (data.key, batch.key));
                row.batch_keys = row.batches.iter().map(on_data).collect();
                let splits = loaded.splits.iter().take(if is_pilot { 1 } else { usize::MAX });
                turns.extend(splits.map(|split| (split, number, loaded.scorer())));
            }
            turns.sort_by_key(|(split, ..)| (split.repeat, split.fold));
            for (split, number, scorer) in turns {
                let next = units.len();
                let unit = *units.entry((data.key, split.repeat, split.fold)).or_insert(next);
                if matches!(extent, Extent::Shard(shard, shards) if unit % shards != shard) {
                    continue;
                }
                let (dataset, row) = (&spec.datasets[number], &mut plan.rows[number]);
                let fold = Fold::new(&dataset.name, data, split, spec.seed);
                let (folds, metric) = (dataset.protocol.inner_folds, spec.metrics[0]);
                let tuning = Tuning { folds, metric, scorer };
                let add = |batch: &mut Batch<'a>| {
                    batch.add(&mut plan.graph, &fold, tuning, maxima.as_ref())
                };
                row.nodes.push(row.batches.iter_mut().map(add).collect());
                row.split_keys.push(fold.seeded_key());
            }
        }
        if extent == Extent::SharedInputs {
            plan.graph.stop_at_intermediates();
        }
        Self { units: units.len(), ..plan }
    }

    /// The keys of the fits that `store` lacks, and whether it lacks shared inputs of theirs too.
    /// Too little `memory` for them is refused.
    pub fn missing(&self, store: &Store, memory: usize) -> Result<(Vec<Key>, bool)> {
        let schedule = Schedule::new(&self.graph, store);
        self.demand().afford(&schedule, memory)?;
        Ok((schedule.missing(), schedule.lacks_intermediates()))
    }

    /// What a run on `store` would do.
    pub fn explain(&self, store: &Store) -> Explanation<'a> {
        let schedule = Schedule::new(&self.graph, store);
        let empty = match store.is_empty() {
            true if store.has_other_builds() => Some("the program has changed"),
            true => Some("the cache is empty"),
            false => None,
        };
        let new = |key, reason| (!store.contains(key)).then_some(reason);
        let mut cells = Vec::new();
        for (dataset, row) in self.experiment.spec.datasets.iter().zip(&self.rows) {
            let first = cells.len();
            let blank = |cell| CellPlan { dataset, cell, fits: 0, missing: BTreeMap::new() };
            cells.extend(dataset.cells.iter().map(blank));
            for (nodes, &split_key) in row.nodes.iter().zip(&row.split_keys) {
                let mut counted = HashSet::new();
                for ((batch, nodes), &key) in row.batches.iter().zip(nodes).zip(&row.batch_keys) {
                    let reason = (empty
                        .or(row.data_key.and_then(|key| new(key, "new or changed data"))))
                    .or(new(key, "new model or setting"))
                    .or(new(split_key, "new split or seed"))
                    .unwrap_or("not finished before");
                    let plan = &mut cells[first + batch.cell];
                    let inner = nodes.inner.iter().flatten().map(|score| score.id());
                    for fit in
                        inner.chain([nodes.fit.id()]).filter(|&id| counted.insert((batch.cell, id)))
                    {
                        plan.fits += 1;
                        if schedule.will_run(fit) {
                            *plan.missing.entry(reason).or_default() += 1;
                        }
                    }
                }
            }
        }
        let views = Views::new(self.experiment, Wanted::by(self.experiment.spec));
        let most = schedule.least_memory().max(views.least_memory(store));
        let memory = rounded_up(self.experiment.memory() + most);
        Explanation { cells, fits: schedule.progress().total, memory }
    }

    /// The time on one thread of what `store` lacks, judging by the `outcomes` of a `pilot`.
    pub fn estimate(&self, store: &Store, pilot: &Plan, outcomes: &Outcomes) -> Duration {
        Schedule::new(&self.graph, store).estimate(&pilot.graph, outcomes)
    }

    /// Computes the fits that the store lacks, and calls `report` now and then.
    pub fn run(&self, resources: Resources, report: impl FnMut(Progress)) -> Result<Outcomes> {
        let store = resources.store;
        for row in &self.rows {
            let met = row.data_key.iter().chain(&row.split_keys).chain(&row.batch_keys);
            met.filter(|&&key| !store.contains(key)).for_each(|&key| store.put(key, Vec::new()));
        }
        resources.run(&self.graph, self.demand(), report)
    }

    fn demand(&self) -> Demand {
        let all = || self.experiment.spec.cells().flat_map(|cell| &cell.candidates);
        let (approximate, exact): (Vec<_>, Vec<_>) =
            all().partition(|c| c.preprocess.is_approximate());
        let usual = Demand::of(self.experiment.memory());
        let saving =
            if exact.iter().any(|c| c.learner.abilities().streaming == Streaming::InPatches) {
                "give median models `approximate = true`"
            } else if approximate.is_empty() {
                usual.saving
            } else {
                "use fewer objects, fewer `landmarks` or a smaller `patch`"
            };
        Demand { saving, ..usual }
    }
}
