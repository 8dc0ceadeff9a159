//! The TOML spec, checked into types that hold only usable values. `docs/spec.md` is its manual.

mod catalog;
mod datasets;
mod description;
mod model;
mod overrides;
mod section;
mod tree;
mod validation;

use std::{path::Path, sync::Arc};

pub use catalog::Catalog;

use self::{
    datasets::Entry,
    model::{
        CORRECTION, Model, PREPROCESS, Shared, names, parameter_section, preprocess_parameters,
        preprocess_section,
    },
    tree::Item,
    validation::Validation,
};
use crate::{
    data::Description,
    eval::Scheme,
    learn::{Learner, Registry, Setting},
    metrics::Metric,
    problem::{Place, Result},
    proximity::correction::Correction,
};

/// The most cells, over all data sets, models and compared values.
const MAX_CELLS: usize = 100_000;

const KEYS: [&str; 8] =
    ["title", "seed", "published_in", "dataset", PREPROCESS, "defaults", "model", "validation"];

pub struct Spec {
    /// The file's name without its extension.
    pub name: String,
    pub title: Option<String>,
    /// Where the published values come from.
    pub published_in: Option<String>,
    pub seed: u64,
    /// The parameters of which each value gets its own row.
    pub compare: Vec<&'static str>,
    pub metrics: Vec<(&'static str, Metric)>,
    pub datasets: Vec<DatasetSpec>,
}

pub struct DatasetSpec {
    pub name: String,
    /// Shared with the data sets that are `from` this one.
    pub description: Arc<Description>,
    pub scheme: Scheme,
    /// Where to point if the scheme does not suit the data.
    pub scheme_place: Place,
    pub cells: Vec<Cell>,
}

/// One model with one setting on one data set.
pub struct Cell {
    pub model: String,
    pub learner: Arc<dyn Learner>,
    /// A value for each parameter of the preprocessing and of the learner.
    pub setting: Setting,
    pub published: Option<Published>,
}

impl Cell {
    pub fn correction(&self) -> Correction {
        self.setting.choice(CORRECTION, &Correction::NAMED)
    }
}

/// An accuracy from the literature, as a fraction. It is only ever shown beside ours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Published {
    pub mean: f64,
    pub std: Option<f64>,
}

impl Spec {
    /// Reads the spec at `path`, changed by the `KEY=VALUE` assignments in `overrides`.
    pub fn read(path: &Path, overrides: &[String], registry: &Registry) -> Result<Self> {
        let mut root = Item::read(path)?;
        overrides.iter().try_for_each(|assignment| overrides::apply(&mut root, assignment))?;
        let table = root.table()?;
        table.allow_only(&KEYS, "the spec")?;
        let folder = path.parent().unwrap_or(Path::new(""));

        let dataset_items = tables(&root, "dataset", "name = \"voting\"")?;
        let entries = datasets::read(dataset_items, folder)?;
        let datasets: Vec<&str> = entries.iter().map(|entry| entry.lineage[0].as_str()).collect();
        let models =
            read_models(tables(&root, "model", "type = \"mglvq1\"")?, registry, &datasets)?;
        let validation = Validation::read(table.get("validation"), &datasets)?;
        let mut in_use = preprocess_parameters();
        in_use.extend(models.iter().flat_map(|model| model.learner.parameters()));
        let compare = validation.compare(&names(&in_use))?;
        let known: Vec<_> = registry.learners().iter().flat_map(|l| l.parameters()).collect();
        let shared = Shared {
            defaults: parameter_section(
                table.get("defaults"),
                "[defaults]",
                (&known, &[]),
                &datasets,
            )?,
            preprocess: preprocess_section(table.get(PREPROCESS), &datasets)?,
            compare: &compare,
        };

        overrides::check_effect(&entries, &models, &shared)?;

        let mut datasets = Vec::new();
        let mut room = MAX_CELLS;
        for (entry, item) in entries.iter().zip(dataset_items) {
            let (scheme, place) = validation.scheme(&entry.lineage, folder)?;
            datasets.push(DatasetSpec {
                name: entry.lineage[0].clone(),
                description: entry.description.clone(),
                scheme,
                scheme_place: place.unwrap_or_else(|| item.place.clone()),
                cells: cells(entry, &models, &shared, &mut room)?,
            });
        }
        let line = |key| table.read(key, |item| item.name().map(str::to_owned));
        Ok(Self {
            name: path.file_stem().unwrap_or_default().to_string_lossy().into(),
            title: line("title")?,
            published_in: line("published_in")?,
            seed: table.read("seed", |seed| seed.count(0..=isize::MAX as usize))?.unwrap_or(0)
                as u64,
            metrics: validation.metrics()?,
            compare,
            datasets,
        })
    }
}

/// The `[[key]]` tables, of which there must be one at least.
fn tables<'a>(root: &'a Item, key: &str, example: &str) -> Result<&'a [Item]> {
    let items = root.table()?.get(key).map_or(&[][..], Item::items);
    let remedy = format!("add the lines `[[{key}]]` and `{example}`");
    match items.iter().find(|item| item.table().is_err()) {
        Some(item) => Err(item.invalid(remedy)),
        None if items.is_empty() => {
            Err(root.place.problem(format!("the spec has no {key}"), remedy))
        }
        None => Ok(items),
    }
}

fn read_models<'a>(
    items: &'a [Item],
    registry: &Registry,
    datasets: &[&str],
) -> Result<Vec<Model<'a>>> {
    let mut models: Vec<Model> = Vec::new();
    for item in items {
        let model = Model::read(item, registry, datasets)?;
        if models.iter().any(|other| other.name == model.name) {
            let cause = format!("two models are named `{}`", model.name);
            return Err(item.place.problem(cause, "give this one its own `name`"));
        }
        models.push(model);
    }
    Ok(models)
}

/// A data set's cells, which are taken out of the `room` that is left for cells.
fn cells(
    dataset: &Entry,
    models: &[Model],
    shared: &Shared,
    room: &mut usize,
) -> Result<Vec<Cell>> {
    let mut cells = Vec::new();
    for model in models {
        let grid = model.grid(dataset, shared)?;
        *room = room.checked_sub(grid.size()).ok_or_else(|| {
            let cause = format!("the grids have more than {MAX_CELLS} settings in all");
            model.item.place.problem(cause, "use fewer values, or divide the spec")
        })?;
        let published = model.published(&dataset.lineage[0])?;
        cells.extend(grid.settings().into_iter().map(|setting| Cell {
            model: model.name.into(),
            learner: model.learner.clone(),
            setting,
            published,
        }));
    }
    Ok(cells)
}
