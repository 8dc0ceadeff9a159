//! `runner predict`.

use std::{path::PathBuf, process::ExitCode};

use clap::Args;
use itertools::Itertools;
use polars::prelude::DataFrame;

use super::{FITS_FAILED, file_options::Parts, machine::Machine, print, say};
use crate::{
    dag::Store,
    data::{Reading, Within},
    learn::Registry,
    pipeline::{Predictor, Verdict},
    problem::Result,
    results::{SavedModel, column_of, to_csv},
};

#[derive(Args)]
pub struct Predict {
    /// A file that `runner fit` wrote
    model: PathBuf,
    /// The new objects: their proximities, features or strings, or files
    data: PathBuf,
    #[command(flatten)]
    machine: Machine,
    #[command(flatten)]
    parts: Parts,
}

impl Predict {
    pub fn execute(&self, registry: &Registry) -> Result<ExitCode> {
        let (runtime, store) = (self.machine.runtime(None)?, Store::nowhere());
        let memory = runtime.memory;
        let saved = SavedModel::read(&self.model, memory)?;
        let objects_in_columns = saved.header.objects_in_columns;
        let (within, mut notices) =
            (Within { objects_in_columns, ..self.parts.within() }, Vec::new());
        let reading = &mut Reading::new(&within, memory, &mut notices);
        let verdicts = Predictor::new(&saved, registry)?.predict(
            &self.data,
            reading,
            runtime.resources(&store),
        )?;
        notices.iter().unique().for_each(|notice| say(&format!("note: {notice}")));
        let verdicts = match verdicts {
            Ok(verdicts) => verdicts,
            Err(failure) => {
                say(&format!("error: the prediction failed: {failure}"));
                return Ok(ExitCode::from(FITS_FAILED));
            }
        };
        let (header, numbers) = (&saved.header, Vec::from_iter(0..verdicts.len() as u64));
        let mut columns = vec![
            column_of!("object", numbers, |&number| number),
            column_of!("name", verdicts, |verdict| verdict.name.as_deref()),
            column_of!("class", verdicts, |verdict| header.classes[verdict.prediction.class]
                .as_str()),
            column_of!("score", verdicts, |Verdict { prediction, .. }| prediction
                .score(prediction.class)),
            column_of!("nearest_prototype", verdicts, |verdict| Some(
                header.kept[verdict.nearest?].name()
            )),
        ];
        if header.classes.len() == 1 {
            columns.retain(|column| !["class", "score"].contains(&column.name().as_str()));
        }
        if verdicts.iter().any(|verdict| verdict.prediction.cluster.is_some()) {
            columns.push(column_of!("cluster", verdicts, |verdict| Some(
                verdict.prediction.cluster?.number as u64
            )));
        }
        print(&String::from_utf8_lossy(&to_csv(
            &DataFrame::new_infer_height(columns).expect("equal lengths"),
        )));
        Ok(ExitCode::SUCCESS)
    }
}
