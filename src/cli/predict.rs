//! `runner predict`.

use std::{path::PathBuf, process::ExitCode};

use clap::Args;
use itertools::Itertools;
use polars::prelude::DataFrame;

use super::{FITS_FAILED, file_options::Parts, machine::Machine, print, say};
use crate::{
    data::{Reading, Within},
    estimator::Classified,
    learn::Registry,
    problem::Result,
    results::{column_of, to_csv},
    run::Runtime,
    saved::{Predictions, SavedModel},
};

#[derive(Args)]
pub struct Predict {
    /// A file that `runner fit` wrote
    model: PathBuf,
    /// The new objects: their proximities, features or strings, or files. A mixture of given matrices
    /// takes a file for each
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// The proximities from the training objects to the new ones, in the same rows and columns, for a
    /// model that symmetrizes an asymmetric matrix
    #[arg(long, value_name = "FILE")]
    reverse: Vec<PathBuf>,
    #[command(flatten)]
    machine: Machine,
    #[command(flatten)]
    parts: Parts,
}

impl Predict {
    pub fn execute(&self, registry: &Registry) -> Result<ExitCode> {
        let Runtime { pool, memory, .. } = &self.machine.runtime(None)?;
        let saved = pool.install(|| SavedModel::read(&self.model, *memory, registry))?;
        let objects_in_columns = saved.header.layout.objects_in_columns;
        let (within, mut notices) =
            (Within { objects_in_columns, ..self.parts.within() }, Vec::new());
        let reading = &mut Reading::new(&within, *memory, &mut notices);
        let Predictions { names, objects } =
            pool.install(|| saved.predict(&self.data, &self.reverse, reading))?;
        notices.iter().unique().for_each(|notice| say(&format!("note: {notice}")));
        let objects = match objects {
            Ok(objects) => objects,
            Err(failure) => {
                say(&format!("error: the prediction failed: {failure}"));
                return Ok(ExitCode::from(FITS_FAILED));
            }
        };
        let (header, numbers) = (&saved.header, Vec::from_iter(0..objects.len() as u64));
        let mut columns = vec![
            column_of!("object", numbers, |&number| number),
            column_of!("name", numbers, |&number| names
                .as_ref()
                .map(|names| names[number as usize].as_str())),
            column_of!("class", objects, |object| header.classes[object.prediction.class].as_str()),
            column_of!("score", objects, |Classified { prediction, .. }| prediction
                .score(prediction.class)),
            column_of!("nearest_prototype", objects, |object| Some(
                saved.kept(object.nearest?)?.name()
            )),
        ];
        if header.classes.len() == 1 {
            columns.retain(|column| !["class", "score"].contains(&column.name().as_str()));
        }
        if objects.iter().any(|object| object.prediction.cluster.is_some()) {
            columns.push(column_of!("cluster", objects, |object| Some(
                object.prediction.cluster?.number as u64
            )));
        }
        print(&String::from_utf8_lossy(&to_csv(
            &DataFrame::new_infer_height(columns).expect("equal lengths"),
        )));
        Ok(ExitCode::SUCCESS)
    }
}
