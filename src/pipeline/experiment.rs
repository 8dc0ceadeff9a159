//! A spec with its data read and split: everything that can be refused before the first fit.

use std::sync::Arc;

use itertools::Itertools;

use super::{
    checks,
    route::{MATRICES, can_stream},
};
use crate::{
    data::{Dataset, Home},
    eval::{Population, Scheme, Scorer, Split, selection::Select},
    problem::{Problem, Result},
    spec::{Cell, DatasetSpec, Spec},
};

const MAX_FITS: usize = 2_000_000;
const MAX_PREDICTIONS: usize = 100_000_000;
const MAX_CLASS_SCORES: usize = 1_000_000_000;

pub struct Experiment<'a> {
    pub spec: &'a Spec,
    /// For each of the spec's data sets, unless a descriptor's files are absent.
    pub datasets: Vec<Option<Loaded>>,
    /// What the user should know about the data, though the run can go on.
    pub notices: Vec<String>,
    /// The most bytes for matrices.
    pub(super) budget: usize,
}

pub struct Loaded {
    pub data: Arc<Dataset>,
    pub splits: Vec<Split>,
    /// The class that metrics set against the rest.
    pub positive: Option<usize>,
    leaves_one_out: bool,
}

impl Loaded {
    fn unsplit(data: Arc<Dataset>) -> Self {
        Self { data, splits: Vec::new(), positive: None, leaves_one_out: false }
    }

    pub(super) fn largest_training_set(&self) -> usize {
        checks::largest_training_set(&self.data, &self.splits)
    }

    pub fn scorer(&self) -> Scorer<'_> {
        let Self { ref data, positive, leaves_one_out, .. } = *self;
        Scorer { labels: &data.labels, positive, leaves_one_out }
    }
}

impl<'a> Experiment<'a> {
    /// A file's content, and later the matrices, may take `memory` bytes.
    pub fn load(spec: &'a Spec, memory: usize) -> Result<Self> {
        let mut experiment =
            Self { spec, datasets: Vec::new(), notices: Vec::new(), budget: memory };
        let mut size = Size::default();
        for dataset in &spec.datasets {
            let Some(data) = experiment.data(dataset, memory)? else {
                experiment.datasets.push(None);
                continue;
            };
            if dataset.cells.is_empty() {
                checks::measurable(
                    &dataset.description,
                    &data,
                    &dataset.description.route().measured(),
                    &dataset.protocol.scheme_place,
                )?;
                experiment.datasets.push(Some(Loaded::unsplit(data)));
                continue;
            }
            checks::labelled(dataset, &data, &spec.metrics)?;
            checks::room(dataset, &data, memory)?;
            let splits = split(dataset, &data, spec.seed, &mut size)
                .map_err(|problem| problem.at(&dataset.protocol.scheme_place))?;
            let leaves_one_out = dataset.protocol.scheme == Scheme::LeaveOneOut
                || splits.iter().all(|split| split.test.len() == 1);
            let positive = dataset.protocol.positive.as_ref();
            let positive =
                positive.map(|named| checks::class(&dataset.name, &data, named)).transpose()?;
            let loaded = Loaded { data, splits, positive, leaves_one_out };
            let smallest = loaded.check_folds(dataset, spec.seed)?;
            checks::models(dataset, &loaded.data, &loaded.splits)?;
            experiment.notices.extend(loaded.notices(spec, dataset, &smallest));
            experiment.datasets.push(Some(loaded));
        }
        experiment.check_figures()?;
        Ok(experiment)
    }

    /// For a spec with one data set and no model, whose `data` are at hand.
    pub fn of_data(spec: &'a Spec, data: Arc<Dataset>) -> Self {
        Self {
            spec,
            datasets: vec![Some(Loaded::unsplit(data))],
            notices: Vec::new(),
            budget: usize::MAX,
        }
    }

    /// Unless its files are absent.
    pub fn data_of(&self, name: &str) -> Option<&Dataset> {
        let place = self.spec.datasets.iter().position(|dataset| dataset.name == name)?;
        Some(&self.datasets[place].as_ref()?.data)
    }

    /// The data sets whose files are absent.
    pub fn absent(&self) -> impl Iterator<Item = &'a DatasetSpec> {
        let datasets = self.spec.datasets.iter().zip(&self.datasets);
        datasets.filter(|(_, loaded)| loaded.is_none()).map(|(dataset, _)| dataset)
    }

    /// The bytes that the data's own matrices take.
    pub fn memory(&self) -> usize {
        let distinct = self.datasets.iter().flatten().unique_by(|loaded| Arc::as_ptr(&loaded.data));
        distinct.map(|loaded| loaded.data.memory()).sum()
    }

    fn data(&mut self, dataset: &DatasetSpec, memory: usize) -> Result<Option<Arc<Dataset>>> {
        let description = &dataset.description;
        let mut earlier = self.spec.datasets.iter().zip(&self.datasets);
        if let Some((_, loaded)) = earlier.find(|(d, _)| Arc::ptr_eq(&d.description, description)) {
            return Ok(loaded.as_ref().map(|loaded| loaded.data.clone()));
        }
        if matches!(description.home, Home::Descriptor { .. })
            && !description.missing_files().is_empty()
        {
            return Ok(None);
        }
        let users = self.spec.datasets.iter().filter(|d| Arc::ptr_eq(&d.description, description));
        let mut candidates =
            users.flat_map(|user| &user.cells).flat_map(|cell| &cell.candidates).peekable();
        let all_stream = candidates.peek().is_some() && candidates.all(can_stream);
        let unmapped = if all_stream { memory / MATRICES } else { memory };
        let data = description.load_or_map(memory, unmapped, &mut self.notices)?;
        let (objects, classes) = (data.labels.len(), data.classes.len());
        tracing::info!("{}: read {objects} objects in {classes} classes", dataset.name);
        Ok(Some(Arc::new(data)))
    }
}

/// The work asked for so far.
#[derive(Default)]
struct Size {
    fits: usize,
    predictions: usize,
    class_scores: usize,
}

impl Size {
    fn add(
        &mut self,
        dataset: &DatasetSpec,
        classes: usize,
        (splits, tests): (usize, usize),
    ) -> Result<()> {
        let add = |sum: &mut usize, a: usize, b| *sum = sum.saturating_add(a.saturating_mul(b));
        for Cell { candidates, select, .. } in &dataset.cells {
            let batches =
                || candidates.iter().map(|c| (&c.model, c.preprocess.key)).dedup().count();
            let (inner, outer) = match select {
                Some(Select::Nested) => {
                    (candidates.len() * dataset.protocol.inner_folds, batches())
                }
                _ => (0, candidates.len()),
            };
            add(&mut self.fits, inner + outer, splits);
            add(&mut self.predictions, outer, tests);
            add(&mut self.class_scores, outer * classes, tests);
        }
        let limits = [
            (self.fits, MAX_FITS, "fits"),
            (self.predictions, MAX_PREDICTIONS, "predictions"),
            (self.class_scores, MAX_CLASS_SCORES, "class scores"),
        ];
        match limits.into_iter().find(|(count, limit, _)| count > limit) {
            Some((count, limit, what)) => Err(Problem::new(
                format!("the spec asks for at least {count} {what}; the limit is {limit}"),
                "use fewer repeats or grid values, or divide the spec",
            )),
            None => Ok(()),
        }
    }
}

fn split(dataset: &DatasetSpec, data: &Dataset, seed: u64, size: &mut Size) -> Result<Vec<Split>> {
    let (objects, classes, scheme) =
        (data.labels.len(), data.classes.len(), &dataset.protocol.scheme);
    let tests = scheme.tests_per_object().map(|each| (each * objects as f64) as usize);
    let foreseen = scheme.count().zip(tests);
    foreseen.map_or(Ok(()), |foreseen| size.add(dataset, classes, foreseen))?;
    let population = Population { labels: &data.labels, groups: data.groups.as_deref() };
    let splits = scheme.splits(population, seed).map_err(|problem| match data.copies {
        0 => problem,
        _ => {
            problem.with_hint("copies of an object form a group, unless `copies = \"independent\"`")
        }
    })?;
    if foreseen.is_none() {
        size.add(
            dataset,
            classes,
            (splits.len(), splits.iter().map(|split| split.test.len()).sum()),
        )?;
    }
    Ok(splits)
}
