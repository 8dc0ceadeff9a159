//! What a run gives its caller: the frames, and the report to show or to save.

use std::{cell::OnceCell, path::Path, sync::Arc, time::Duration};

use itertools::Itertools;
use polars::prelude::DataFrame;
use rayon::ThreadPool;

use super::Runtime;
use crate::{
    dag::Cancel,
    problem::Result,
    report::Report,
    results::{Counts, Folder, ResultTable, Results, SetAside},
    spec::Spec,
};

/// The results of a [`Run`](super::Run). Each frame has the columns of the CSV file of its name,
/// which `docs/results.md` describes.
pub struct RunResults {
    spec: Arc<Spec>,
    results: Results,
    /// The tables and figures are drawn when they are first asked for.
    report: OnceCell<Report>,
    pool: Arc<ThreadPool>,
    cancel: Cancel,
    /// The number of cells with a split that has no score.
    pub(crate) failed_cells: usize,
    /// After a pilot, the time that the rest of the run should take.
    pub(crate) time_of_rest: Option<Duration>,
}

impl RunResults {
    pub(crate) fn new(spec: &Arc<Spec>, results: Results, runtime: &Runtime) -> Self {
        let (spec, pool, cancel) = (spec.clone(), runtime.pool.clone(), runtime.cancel.clone());
        Self {
            spec,
            results,
            report: OnceCell::new(),
            pool,
            cancel,
            failed_cells: 0,
            time_of_rest: None,
        }
    }

    /// A row for each data set, model and metric, with the mean score and its status.
    pub fn summary(&self) -> &DataFrame {
        self.results.frame(ResultTable::Summary)
    }

    /// A row for each split and metric.
    pub fn scores(&self) -> &DataFrame {
        self.results.frame(ResultTable::Scores)
    }

    /// A row for each test object.
    pub fn predictions(&self) -> &DataFrame {
        self.results.frame(ResultTable::Predictions)
    }

    /// A row for each outer fit, with its setting and its prototypes.
    pub fn fits(&self) -> &DataFrame {
        self.results.frame(ResultTable::Fits)
    }

    /// Any of the frames by its name, such as `"tuning"` or `"objects"`.
    pub fn frame(&self, name: &str) -> Option<&DataFrame> {
        let is_named = |table: &ResultTable| table.file().strip_suffix(".csv") == Some(name);
        ResultTable::ALL.into_iter().find(is_named).map(|table| self.results.frame(table))
    }

    /// How many fits were computed, came from the cache, or failed.
    pub fn counts(&self) -> Counts {
        self.results.record.fits
    }

    /// The main tables as plain text, as `runner run` prints them.
    pub fn table(&self) -> &str {
        &self.report().for_terminal
    }

    /// Says which of the spec's tables and figures the report lacks, or shows imperfectly.
    pub fn report_notices(&self) -> &[String] {
        &self.report().notices
    }

    /// Writes the results folder with its report, and returns a sentence for each thing that it has
    /// put aside: earlier results that differ, or a file that someone has edited.
    ///
    /// # Errors
    /// The folder can't be written, or a file that no run wrote is in the way.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<Vec<String>> {
        let (folder, report) = (prepare_folder(&self.spec, folder.as_ref())?, self.report());
        let mut files = self.results.files();
        files.extend_from_slice(&report.files);
        let _no_exit = self.cancel.stores();
        let sentence = |kept| match kept {
            SetAside::Results(path) => format!("The earlier results are in {}.", path.display()),
            SetAside::Edited(path) => format!("A file that was edited is now {}.", path.display()),
        };
        Ok(folder.publish(&files, &self.results.record)?.into_iter().map(sentence).collect())
    }

    fn report(&self) -> &Report {
        self.report.get_or_init(|| {
            let writing = self.results.writing();
            self.pool.in_place_scope(|scope| {
                scope.spawn(|_| writing());
                Report::new(&self.spec, &self.results, &self.pool)
            })
        })
    }
}

/// Creates the results folder, and checks that the files of this `spec` can be written to it.
pub fn prepare_folder(spec: &Spec, path: &Path) -> Result<Folder> {
    let of_report = Report::file_names(spec);
    let mut names = of_report.iter().map(String::as_str).collect_vec();
    names.splice(..0, Results::file_names().collect_vec());
    Folder::prepare(path, &names)
}
