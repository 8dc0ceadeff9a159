//! `runner run`.

use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
    process::ExitCode,
    thread,
    time::SystemTime,
};

use clap::Args;

use super::{FITS_FAILED, SpecArgs, data, load, print, progress::Display, say};
use crate::{
    dag::{Origin, Store},
    learn::Registry,
    pipeline::Plan,
    problem::{Problem, Result, counted},
    report::Report,
    results::{Counts, Folder, Record, Tables, to_csv},
};

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    spec: SpecArgs,
    /// The results folder [default: results/<the spec's name>]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// How many threads compute [default: one per core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    jobs: Option<u16>,
    /// First download the data sets that are missing
    #[arg(long)]
    fetch: bool,
}

impl Run {
    pub fn execute(&self, registry: &Registry, verbose: bool) -> Result<ExitCode> {
        let started = SystemTime::now();
        let cores = || thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let threads =
            rayon::ThreadPoolBuilder::new().num_threads(self.jobs.map_or_else(cores, usize::from));
        let pool = threads.build().map_err(|error| {
            Problem::new(
                format!("cannot start the threads: {error}"),
                "ask for fewer with `--jobs`",
            )
        })?;

        let spec = self.spec.read(registry)?;
        if self.fetch {
            spec.datasets.iter().try_for_each(|dataset| data::fetch(&dataset.description))?;
        }
        let experiment = pool.install(|| load(&spec))?;
        let out = self.out.clone().unwrap_or_else(|| Path::new("results").join(&spec.name));
        let folder =
            Folder::prepare(&out, &[&Tables::FILE_NAMES[..], &Report::FILE_NAMES].concat())?;

        let plan = Plan::new(&experiment);
        let mut display = Display::new(verbose);
        let outcomes = plan.run(&Store::open(&self.spec.cache), &pool, |now| display.show(now))?;
        drop(display);
        let fits = Counts {
            computed: outcomes.count(Origin::Computed),
            cached: outcomes.count(Origin::Cached),
            failed: outcomes.count(Origin::Failed),
        };

        let datasets = plan.collect(&outcomes);
        let tables = Tables::new(&spec, &datasets);
        let report = Report::new(&spec, &tables);
        let csv_files = tables.by_file_name().map(|(name, table)| (name, to_csv(table)));
        let files: Vec<_> = csv_files.into_iter().chain(report.files()).collect();
        let published = folder.publish(&files, &Record::new(&spec, &datasets, fits, started));
        // The table is worth having even if the folder could not be written.
        print(&report.for_terminal());
        let previous = published?;

        let Counts { computed, cached, failed } = fits;
        let (computed, seconds) = (counted(computed, "fit"), started.elapsed().unwrap_or_default());
        say(&format!("\n{computed} computed, {cached} cached, {failed} failed in {seconds:.1?}."));
        let kept = previous.map(|path| format!("; the earlier ones are in {}", path.display()));
        say(&format!("The results are in {}{}.", out.display(), kept.unwrap_or_default()));
        data::explain_absent(&experiment);
        Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::from(FITS_FAILED) })
    }
}
