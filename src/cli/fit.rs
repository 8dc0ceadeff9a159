//! `runner fit`.

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::Args;
use itertools::Itertools;

use super::{FITS_FAILED, SpecArgs, choose, machine::Machine, print, say};
use crate::{
    command::COMMAND,
    eval::selection::Select,
    learn::{Registry, Setting},
    pipeline::{Trained, train},
    problem::{Problem, Result},
    report::plain_table,
    saved::{Header, SavedModel},
    spec::{Cell, Spec, exhibits::slug, shortened},
};

#[derive(Args)]
pub struct Fit {
    #[command(flatten)]
    spec: SpecArgs,
    /// Which of the spec's data sets
    #[arg(long, value_name = "NAME")]
    dataset: Option<String>,
    /// Which of the spec's models
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// The file to write [default: models/<data set>-<model>.model]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    machine: Machine,
}

impl Fit {
    pub fn execute(&self, registry: &Registry) -> Result<ExitCode> {
        let (spec, runtime) = self.spec.open(registry, &self.machine)?;
        let spec = self.narrowed(spec)?;
        let out = self.out.clone().unwrap_or_else(|| default_file(&spec));
        SavedModel::check_place(&out)?;
        let experiment = runtime.load(&spec)?;
        let store = runtime.guarded(runtime.store(&spec));
        let Trained { saved, chosen, converged } =
            match train(&experiment, runtime.resources(&store))? {
                Ok(trained) => trained,
                Err(failure) => {
                    say(&format!("error: the fit failed: {failure}"));
                    return Ok(ExitCode::from(FITS_FAILED));
                }
            };
        let Header { dataset, model, trained, classes, kept, .. } = &saved.header;
        let has_replaced = saved.write(&out)?;

        print(&format!("{model} was trained on all {trained} objects of {dataset}.\n"));
        if let Some((setting, score)) = chosen {
            let (metric, folds) = (spec.metrics[0], spec.datasets[0].protocol.inner_folds);
            print(&format!(
                "{folds} inner folds chose {}. Its {metric} of {:.1}{} there is optimistic; `runner run` gives a fair one.\n",
                shortened(&setting),
                metric.shown(score),
                if metric.needs_labels() { "%" } else { "" }
            ));
        }
        let prototypes = kept.iter().filter(|object| object.is_prototype);
        let rows = prototypes
            .map(|object| vec![object.name(), classes[object.class].clone()])
            .collect_vec();
        if !rows.is_empty() {
            print(&format!(
                "\n{}\n",
                plain_table(vec!["Prototype".into(), "Class".into()], rows, 0..0)
            ));
        }
        if !converged {
            say("note: the fit stopped at its step limit; a smaller `c` helps an SVM");
        }
        let earlier = if has_replaced { ", and the earlier one has .previous added" } else { "" };
        say(&format!("\nThe model is in {}{earlier}.", out.display()));
        say(&format!("`runner predict` takes it with {}.", saved.takes()));
        Ok(ExitCode::SUCCESS)
    }

    /// The spec with one data set and one cell, which tunes what the spec compares too.
    fn narrowed(&self, mut spec: Spec) -> Result<Spec> {
        let names = spec.datasets.iter().map(|dataset| dataset.name.clone()).collect();
        let dataset = choose("data set", "--dataset", self.dataset.as_deref(), names)?;
        spec.datasets.retain(|other| other.name == dataset);
        let models = spec.cells().map(|cell| cell.model.clone()).unique().collect_vec();
        if models.is_empty() {
            return Err(Problem::new(
                "the spec has no model",
                "add the lines `[[model]]` and `type = \"mglvq1\"`",
            ));
        }
        let model = choose("model", "--model", self.model.as_deref(), models)?;
        let cells = std::mem::take(&mut spec.datasets[0].cells)
            .into_iter()
            .filter(|cell| cell.model == model);
        let candidates =
            cells.flat_map(|Cell { candidates, .. }| candidates).map(|mut candidate| {
                candidate.tuned = candidate.setting.only(|name| {
                    spec.compare.contains(&name) || candidate.tuned.get(name).is_some()
                });
                candidate
            });
        let candidates = candidates
            .unique_by(|candidate| (candidate.model.clone(), candidate.setting.to_string()))
            .collect_vec();
        if let Some(candidate) =
            candidates.iter().find(|candidate| candidate.learner.name() == COMMAND)
        {
            return Err(candidate
                .place
                .problem("a program's model can't be saved", "choose another with `--model`"));
        }
        let select = (candidates.len() > 1).then_some(Select::Nested);
        spec.datasets[0].cells = vec![Cell {
            model,
            coordinates: Setting::default(),
            candidates,
            select,
            published: None,
        }];
        spec.figures.clear();
        Ok(spec)
    }
}

/// For a spec with one data set and one cell.
fn default_file(spec: &Spec) -> PathBuf {
    let dataset = &spec.datasets[0];
    let name = slug(&format!("{} {}", dataset.name, dataset.cells[0].model));
    Path::new("models").join(format!("{}.model", if name.is_empty() { "model" } else { &name }))
}
