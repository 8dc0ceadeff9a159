//! The results folder and its report, as `run` and `report` both write them.

use std::path::{Path, PathBuf};

use clap::Args;
use rayon::ThreadPool;

use super::{SpecArgs, interrupt, say};
use crate::{
    pipeline::{Experiment, Resources, Views},
    problem::Result,
    report::Report,
    results::{Folder, Kept, Results, View, Wanted},
    spec::Spec,
};

#[derive(Args)]
pub struct Out {
    /// The results folder [default: results/<the spec's name>]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Out {
    pub fn folder(&self, name: &str) -> PathBuf {
        self.out.clone().unwrap_or_else(|| Path::new("results").join(name))
    }
}

pub fn prepare(spec: &Spec, out: &Path) -> Result<Folder> {
    let names: Vec<_> =
        Results::file_names().map(String::from).chain(Report::file_names(spec)).collect();
    Folder::prepare(out, &Vec::from_iter(names.iter().map(String::as_str)))
}

pub fn views<'a>(
    experiment: &'a Experiment,
    wanted: Vec<Wanted<'a>>,
    arguments: &SpecArgs,
    pool: &ThreadPool,
    memory: usize,
) -> Result<Vec<View>> {
    if wanted.is_empty() {
        return Ok(Vec::new());
    }
    let resources = Resources { store: &arguments.store(experiment.spec), pool, memory };
    let (views, failures) = Views::new(experiment, wanted.into_iter()).run(resources)?;
    failures.iter().for_each(|failure| say(&format!("note: a figure lacks a panel on {failure}")));
    Ok(views)
}

/// Draws the report, shows its tables and writes the folder. Returns what there is to say of it.
pub fn publish(
    spec: &Spec,
    results: Results,
    folder: &Folder,
    pool: &ThreadPool,
    show: fn(&str),
) -> Result<Vec<String>> {
    let writing = results.writing();
    let report = pool.in_place_scope(|scope| {
        scope.spawn(|_| writing());
        Report::new(spec, &results, pool)
    });
    let (mut files, record) = results.into_files();
    files.extend(report.files);
    let published = {
        let _whole = interrupt::hold();
        folder.publish(&files, &record)
    };
    // The table is worth having even if the folder could not be written.
    show(&report.for_terminal);
    let kept = published?.into_iter().map(|kept| match kept {
        Kept::Results(path) => format!("The earlier results are in {}.", path.display()),
        Kept::Edited(path) => format!("A file that was edited is now {}.", path.display()),
    });
    Ok(report.notices.iter().map(|notice| format!("note: {notice}")).chain(kept).collect())
}
