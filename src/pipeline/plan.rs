//! The graph of an experiment: what of it is cached, why the rest is not, and running it.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    Experiment, Loaded,
    nodes::{Fold, cell_key},
};
use crate::{
    dag::{Graph, Handle, Key, Outcomes, Progress, Schedule, Store},
    data::Objects,
    problem::{Problem, Result},
    proximity::conversion::Maxima,
    results::{CellOutcome, DatasetOutcome, Fit},
    spec::{Cell, DatasetSpec},
};

pub struct Plan<'a> {
    experiment: &'a Experiment<'a>,
    graph: Graph<'a>,
    /// For each of the spec's data sets.
    rows: Vec<Row>,
}

/// A data set's fits. Its keys name what a run has met, so that the next can say what is new.
#[derive(Default)]
struct Row {
    data_key: Option<Key>,
    split_keys: Vec<Key>,
    cell_keys: Vec<Key>,
    /// By split, then by cell.
    fits: Vec<Vec<Handle<Fit>>>,
}

/// What a run would do for one cell.
pub struct CellPlan<'a> {
    pub dataset: &'a DatasetSpec,
    pub cell: &'a Cell,
    /// The number of its fits, which is 0 if there is no data.
    pub fits: usize,
    /// The number of fits to compute, by the reason why they are not cached.
    pub missing: BTreeMap<&'static str, usize>,
}

impl<'a> Plan<'a> {
    pub fn new(experiment: &'a Experiment<'a>) -> Self {
        let Experiment { spec, datasets, .. } = experiment;
        let mut plan = Self { experiment, graph: Graph::default(), rows: Vec::new() };
        plan.rows.resize_with(datasets.len(), Row::default);
        let mut waiting: Vec<_> =
            datasets.iter().enumerate().filter_map(|(row, d)| Some((row, d.as_ref()?))).collect();
        while let Some(&(_, Loaded { data, .. })) = waiting.first() {
            let maxima = match &data.objects {
                Objects::Similarities(matrix) => Some(Maxima::new(matrix)),
                _ => None,
            };
            // Rows on the same data advance together, so that each split's matrix is soon freed.
            let rows: Vec<_> =
                waiting.extract_if(.., |(_, d)| Arc::ptr_eq(&d.data, data)).collect();
            let mut folds = Vec::new();
            for (row, loaded) in rows {
                let dataset = &spec.datasets[row];
                let cell_key = |cell| Key::of("cell on data", (data.key, cell_key(cell)));
                plan.rows[row].data_key = Some(data.key);
                plan.rows[row].cell_keys = dataset.cells.iter().map(cell_key).collect();
                let fold =
                    |split| Fold::new(&dataset.name, data, split, spec.seed, maxima.as_ref());
                folds.extend(loaded.splits.iter().map(|s| ((s.repeat, s.fold), row, fold(s))));
            }
            folds.sort_by_key(|&(numbers, ..)| numbers);
            for (_, row, fold) in folds {
                let cells = spec.datasets[row].cells.iter();
                plan.rows[row]
                    .fits
                    .push(cells.map(|cell| fold.fit(&mut plan.graph, cell)).collect());
                plan.rows[row].split_keys.push(fold.key());
            }
        }
        plan
    }

    /// What a run on `store` would do for each cell, and how many distinct fits it would compute.
    pub fn explain(&self, store: &Store) -> (Vec<CellPlan<'a>>, usize) {
        let schedule = Schedule::new(&self.graph, store);
        let empty = match store.is_empty() {
            true if store.has_other_builds() => Some("the program has changed"),
            true => Some("the cache is empty"),
            false => None,
        };
        let mut plans = Vec::new();
        for (dataset, row) in self.experiment.spec.datasets.iter().zip(&self.rows) {
            for (place, cell) in dataset.cells.iter().enumerate() {
                let mut missing = BTreeMap::new();
                for (fits, &split_key) in row.fits.iter().zip(&row.split_keys) {
                    let new = |key, reason| (!store.contains(key)).then_some(reason);
                    let reason = (empty
                        .or(row.data_key.and_then(|key| new(key, "new or changed data"))))
                    .or(new(row.cell_keys[place], "new model or setting"))
                    .or(new(split_key, "new split or seed"))
                    .unwrap_or("not finished before");
                    if schedule.will_run(fits[place]) {
                        *missing.entry(reason).or_default() += 1;
                    }
                }
                plans.push(CellPlan { dataset, cell, fits: row.fits.len(), missing });
            }
        }
        (plans, schedule.progress().total)
    }

    /// Computes the fits that `store` lacks, and calls `report` now and then.
    pub fn run(
        &self,
        store: &Store,
        pool: &rayon::ThreadPool,
        report: impl FnMut(Progress),
    ) -> Result<Outcomes> {
        for row in &self.rows {
            let met = row.data_key.iter().chain(&row.split_keys).chain(&row.cell_keys);
            met.filter(|&&key| !store.contains(key)).for_each(|&key| store.put(key, Vec::new()));
        }
        (Schedule::new(&self.graph, store).run(pool, report))
            .map_err(|error| Problem::io("write to the cache", store.folder(), error))
    }

    /// Arranges a run's outcomes by data set, cell and split.
    pub fn collect<'o>(&'o self, outcomes: &'o Outcomes) -> Vec<DatasetOutcome<'o>> {
        let Experiment { spec, datasets, .. } = self.experiment;
        let rows = spec.datasets.iter().zip(datasets).zip(&self.rows);
        rows.map(|((spec, loaded), row)| {
            let splits = || loaded.iter().flat_map(|loaded| &loaded.splits);
            let cells = spec.cells.iter().enumerate().map(|(place, cell)| {
                let fits = row.fits.iter().map(|fits| outcomes.get(fits[place]));
                CellOutcome { cell, fits: splits().zip(fits).collect() }
            });
            DatasetOutcome { spec, data: loaded.as_ref().map(|l| &*l.data), cells: cells.collect() }
        })
        .collect()
    }
}
