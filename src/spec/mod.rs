//! The TOML spec, checked into types that hold only usable values. `docs/spec.md` is its manual.

mod catalog;
mod cells;
mod command;
mod datasets;
mod description;
pub mod exhibits;
mod generate;
mod measure;
mod model;
mod overrides;
mod preprocess;
mod proximities;
mod schema;
mod section;
mod slurm;
mod tree;
mod validation;
mod values;

use std::{path::Path, sync::Arc};

pub use self::{
    catalog::Catalog,
    cells::{Candidate, Cell},
    preprocess::Preprocess,
    proximities::PROXIMITY,
    schema::schema,
    slurm::Slurm,
    validation::{Protocol, TRAIN_SIZE},
    values::shortened,
};
use self::{
    cells::{Builder, MAX_CANDIDATES},
    exhibits::{Context, Exhibit, Figure, TableKind},
    model::{Model, Shared},
    preprocess::PREPROCESS,
    tree::Item,
    validation::Validation,
    values::{names, parameter_section},
};
use crate::{
    data::{Description, File, NamedArrays},
    learn::{Domain, Registry},
    metrics::Metric,
    problem::{Result, Source},
    steps,
};

const KEYS: [&str; 11] = [
    "title",
    "seed",
    "published_in",
    "dataset",
    PREPROCESS,
    "defaults",
    "model",
    "validation",
    "table",
    "figure",
    "slurm",
];

pub struct Spec {
    /// The file's name without its extension.
    pub name: String,
    /// As it was written, and the `--set` assignments that changed it.
    pub text: String,
    pub overrides: Vec<String>,
    pub title: Option<String>,
    /// Where the published values come from.
    pub published_in: Option<String>,
    pub seed: u64,
    /// Those of the preprocessing and of the spec's models.
    parameters: Vec<&'static str>,
    /// The parameters of which each value gets its own row.
    pub compare: Vec<&'static str>,
    /// Settings are chosen by the first.
    pub metrics: Vec<Metric>,
    pub datasets: Vec<DatasetSpec>,
    pub tables: Vec<Exhibit<TableKind>>,
    pub figures: Vec<Exhibit<Figure>>,
    pub slurm: Slurm,
}

pub struct DatasetSpec {
    pub name: String,
    /// Shared with the data sets that are `from` this one.
    pub description: Arc<Description>,
    pub protocol: Protocol,
    pub cells: Vec<Cell>,
}

/// An accuracy from the literature, as a fraction. It is only ever shown beside ours.
#[derive(Clone, Debug, PartialEq)]
pub struct Published {
    pub mean: f64,
    pub std: Option<f64>,
    /// The setting that its authors chose.
    pub chosen: Option<String>,
}

impl Spec {
    /// Reads the spec at `path`, changed by the `KEY=VALUE` assignments in `overrides`.
    pub fn read(path: &Path, overrides: &[String], registry: &Registry) -> Result<Self> {
        Self::parse(File::read(path)?.source()?, path, overrides, registry)
    }

    /// The spec with this text, as if it were at `path`.
    pub fn parse(
        source: Source,
        path: &Path,
        overrides: &[String],
        registry: &Registry,
    ) -> Result<Self> {
        Self::with_arrays(source, path, overrides, registry, &NamedArrays::new())
    }

    /// As [`parse`](Self::parse), with `arrays` that stand in for files.
    pub fn with_arrays(
        source: Source,
        path: &Path,
        overrides: &[String],
        registry: &Registry,
        arrays: &NamedArrays,
    ) -> Result<Self> {
        let mut root = Item::parse(source)?;
        overrides.iter().try_for_each(|assignment| overrides::apply(&mut root, assignment))?;
        let table = root.table()?;
        table.allow_only(&KEYS, "the spec")?;
        let folder = path.parent().unwrap_or(Path::new(""));

        let seed =
            table.read("seed", |seed| seed.count(0..=isize::MAX as usize))?.unwrap_or(0) as u64;
        let dataset_items = tables(&root, "dataset", "name = \"voting\"", true)?;
        let entries = datasets::read(dataset_items, folder, seed, arrays)?;
        let datasets: Vec<&str> = entries.iter().map(|entry| entry.lineage[0].as_str()).collect();
        let figures = tables(&root, "figure", "type = \"scores\"", false)?;
        let models = tables(&root, "model", "type = \"mglvq1\"", figures.is_empty())?;
        let models = read_models(models, registry, &datasets, folder)?;
        let validation = Validation::read(table.get("validation"), &datasets)?;
        let mut in_use = steps::parameters();
        in_use.extend(models.iter().flat_map(Model::parameters).chain(measure::parameters()));
        let compare = validation.compare(&names(&in_use))?;
        let mut known: Vec<_> = registry
            .learners()
            .iter()
            .flat_map(|l| [l.parameters(), l.abilities().streaming.parameters()].concat())
            .collect();
        known.extend(
            models
                .iter()
                .flat_map(Model::parameters)
                .filter(|own| matches!(own.domain, Domain::Any)),
        );
        let shared = Shared {
            defaults: parameter_section(
                table.get("defaults"),
                "[defaults]",
                (&known, &[]),
                &datasets,
            )?,
            preprocess: preprocess::section(table.get(PREPROCESS), &datasets)?,
            validation: &validation,
            compare: &compare,
            seed,
        };

        overrides::check_effect(&entries, &models, &shared)?;

        let mut datasets = Vec::new();
        let (mut room, metrics) = (MAX_CANDIDATES, validation.metrics()?);
        for (entry, item) in entries.iter().zip(dataset_items) {
            let cells =
                Builder { dataset: entry, models: &models, shared: &shared, room: &mut room }
                    .cells()?;
            cells.iter().try_for_each(|cell| cell.check_choice(metrics[0]))?;
            datasets.push(DatasetSpec {
                name: entry.lineage[0].clone(),
                description: entry.description.clone(),
                protocol: validation.protocol(&entry.lineage, folder, &item.place)?,
                cells,
            });
        }
        let line = |key| table.read(key, |item| item.name().map(str::to_owned));
        let mut spec = Self {
            name: path.file_stem().unwrap_or_default().to_string_lossy().into(),
            text: root.place.source.text.clone(),
            overrides: overrides.to_vec(),
            title: line("title")?,
            published_in: line("published_in")?,
            seed,
            metrics,
            parameters: names(&in_use),
            compare: compare.clone(),
            datasets,
            tables: Vec::new(),
            figures: Vec::new(),
            slurm: table.read("slurm", Slurm::read)?.unwrap_or_default(),
        };
        let context = Context { spec: &spec, entries: &entries, preprocess: &shared.preprocess };
        let tables = tables(&root, "table", "type = \"scores\"", false)?;
        (spec.tables, spec.figures) = (context.tables(tables)?, context.figures(figures)?);
        Ok(spec)
    }

    pub fn cells(&self) -> impl Iterator<Item = &Cell> {
        self.datasets.iter().flat_map(|dataset| &dataset.cells)
    }
}

/// The `[[key]]` tables, of which there must be one at least if they are `needed`.
fn tables<'a>(root: &'a Item, key: &str, example: &str, needed: bool) -> Result<&'a [Item]> {
    let items = root.table()?.get(key).map_or(&[][..], Item::items);
    let remedy = format!("add the lines `[[{key}]]` and `{example}`");
    match items.iter().find(|item| item.table().is_err()) {
        Some(item) => Err(item.invalid(remedy)),
        None if needed && items.is_empty() => {
            Err(root.place.problem(format!("the spec has no {key}"), remedy))
        }
        None => Ok(items),
    }
}

fn read_models<'a>(
    items: &'a [Item],
    registry: &Registry,
    datasets: &[&str],
    folder: &Path,
) -> Result<Vec<Model<'a>>> {
    let mut models: Vec<Model> = Vec::new();
    for item in items {
        let model = Model::read(item, registry, datasets, folder)?;
        if models.iter().any(|other| other.name == model.name) {
            let cause = format!("two models are named `{}`", model.name);
            return Err(item.place.problem(cause, "give this one its own `name`"));
        }
        models.push(model);
    }
    if !models.is_empty() && !models.iter().any(|model| model.show) {
        return Err(items[0].place.problem("no model is shown", "remove `show = false` from one"));
    }
    Ok(models)
}
