//! A spec with its data read and split: everything that can be refused before the first fit.

use std::sync::Arc;

use crate::{
    data::{Dataset, Home},
    eval::{Scheme, Split},
    learn::Value,
    problem::{Problem, Result, counted, listed},
    spec::{DatasetSpec, Spec},
};

const MAX_FITS: usize = 2_000_000;
const MAX_PREDICTIONS: usize = 100_000_000;

pub struct Experiment<'a> {
    pub spec: &'a Spec,
    /// For each of the spec's data sets, unless a descriptor's files are absent.
    pub datasets: Vec<Option<Loaded>>,
    /// What the user should know about the data, though the run can go on.
    pub notices: Vec<String>,
}

pub struct Loaded {
    pub data: Arc<Dataset>,
    pub splits: Vec<Split>,
}

impl<'a> Experiment<'a> {
    pub fn load(spec: &'a Spec) -> Result<Self> {
        let mut experiment = Self { spec, datasets: Vec::new(), notices: Vec::new() };
        let mut size = Size::default();
        for dataset in &spec.datasets {
            let Some(data) = experiment.data(dataset)? else {
                experiment.datasets.push(None);
                continue;
            };
            let splits = split(dataset, &data, spec.seed, &mut size);
            let loaded = Loaded { splits: splits.map_err(|p| p.at(&dataset.scheme_place))?, data };
            experiment.notices.extend(loaded.notice(dataset));
            experiment.datasets.push(Some(loaded));
        }
        Ok(experiment)
    }

    /// The data sets whose files are absent.
    pub fn absent(&self) -> impl Iterator<Item = &'a DatasetSpec> {
        let datasets = self.spec.datasets.iter().zip(&self.datasets);
        datasets.filter(|(_, loaded)| loaded.is_none()).map(|(dataset, _)| dataset)
    }

    fn data(&mut self, dataset: &DatasetSpec) -> Result<Option<Arc<Dataset>>> {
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
        let data = description.load(&mut self.notices)?;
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
}

impl Size {
    fn add(&mut self, cells: usize, (splits, tests): (usize, usize)) -> Result<()> {
        self.fits += cells * splits;
        self.predictions += cells * tests;
        let limits =
            [(self.fits, MAX_FITS, "fits"), (self.predictions, MAX_PREDICTIONS, "predictions")];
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
    let (objects, cells) = (data.labels.len(), dataset.cells.len());
    let tests = dataset.scheme.tests_per_object().map(|each| (each * objects as f64) as usize);
    let foreseen = dataset.scheme.count().zip(tests);
    foreseen.map_or(Ok(()), |foreseen| size.add(cells, foreseen))?;
    let splits = dataset.scheme.splits(&data.labels, seed)?;
    if foreseen.is_none() {
        size.add(cells, (splits.len(), splits.iter().map(|split| split.test.len()).sum()))?;
    }
    for split in &splits {
        if training_sizes(data, split).iter().filter(|&&size| size > 0).count() < 2 {
            let Split { repeat, fold, .. } = split;
            let cause = format!(
                "{}: repeat {repeat}, fold {fold} leaves fewer than two classes to train on",
                dataset.name
            );
            return Err(Problem::new(
                cause,
                "test fewer objects at a time, or add to the small class",
            ));
        }
    }
    Ok(splits)
}

fn class_sizes(data: &Dataset) -> Vec<usize> {
    let mut sizes = vec![0; data.classes.len()];
    data.labels.iter().for_each(|&class| sizes[class] += 1);
    sizes
}

fn training_sizes(data: &Dataset, split: &Split) -> Vec<usize> {
    let mut sizes = class_sizes(data);
    split.test.iter().for_each(|&object| sizes[data.labels[object]] -= 1);
    sizes
}

impl Loaded {
    /// Says what is done about classes too small for the folds or for their prototypes.
    fn notice(&self, dataset: &DatasetSpec) -> Option<String> {
        let Self { data, splits } = self;
        let per_class = dataset.cells.iter().filter_map(|cell| {
            match cell.setting.get("prototypes_per_class")? {
                Value::Count(count) => Some(*count),
                _ => None,
            }
        });
        let per_class = per_class.max().unwrap_or(0);
        let folds = if let Scheme::Folds { folds, .. } = dataset.scheme { folds } else { 0 };

        let mut parts = Vec::new();
        let mut mention = |sizes: Vec<usize>, least: usize, what: String| {
            let small = data.classes.iter().zip(sizes).filter(|&(_, size)| size < least);
            match &Vec::from_iter(small.map(|(class, _)| class))[..] {
                [] => {}
                one @ [_] => parts.push(format!("class {} has {what}", listed(one))),
                several => parts.push(format!("classes {} have {what}", listed(several))),
            }
        };
        let what = format!("fewer objects than the {folds} folds, so some folds test none");
        mention(class_sizes(data), folds, what);
        let smallest = splits.iter().fold(class_sizes(data), |smallest, split| {
            smallest.into_iter().zip(training_sizes(data, split)).map(|(a, b)| a.min(b)).collect()
        });
        let wanted = counted(per_class, "prototype");
        let what = format!("too few training objects for {wanted} in some split, which uses all");
        mention(smallest, per_class, what);
        (!parts.is_empty()).then(|| format!("{}: {}", dataset.name, parts.join("; ")))
    }
}
