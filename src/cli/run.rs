//! `runner run`.

use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
    process::ExitCode,
    thread,
    time::{Duration, SystemTime},
};

use bytesize::ByteSize;
use clap::Args;
use indicatif::HumanDuration;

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
    /// The most memory for matrices, as in 2GB [default: four fifths of the machine's]
    #[arg(long, value_name = "SIZE")]
    memory: Option<ByteSize>,
    /// Run one split of everything into <name>.pilot, and estimate the whole run's time
    #[arg(long)]
    pilot: bool,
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
        let name = format!("{}{}", spec.name, if self.pilot { ".pilot" } else { "" });
        let out = self.out.clone().unwrap_or_else(|| Path::new("results").join(name));
        let reports = Report::file_names(&spec);
        let names = Tables::FILE_NAMES.into_iter().chain(reports.iter().map(String::as_str));
        let folder = Folder::prepare(&out, &Vec::from_iter(names))?;

        let store = Store::open(&self.spec.cache);
        let (plan, store) = match self.pilot {
            // What is read from the cache can't be timed.
            true => (Plan::pilot(&experiment), store.write_only()),
            false => (Plan::new(&experiment), store),
        };
        let memory = self.memory.map_or_else(default_memory, |size| size.as_u64()) as usize;
        let jobs = pool.current_num_threads();
        let mut display = Display::new(verbose, jobs as u32);
        let outcomes = plan.run(&store, &pool, memory, |now| display.show(now))?;
        drop(display);
        let fits = Counts {
            computed: outcomes.count(Origin::Computed),
            cached: outcomes.count(Origin::Cached),
            failed: outcomes.count(Origin::Failed),
        };

        let datasets = plan.collect(&outcomes);
        let tables = Tables::new(&spec, &datasets);
        let report = Report::new(&spec, &tables);
        let csv_files = tables.by_file_name().map(|(name, table)| (name.into(), to_csv(table)));
        let files: Vec<_> = csv_files.chain(report.files()).collect();
        let published = folder.publish(&files, &Record::new(&spec, &datasets, fits, started));
        // The table is worth having even if the folder could not be written.
        print(&report.for_terminal());
        let previous = published?;

        let Counts { computed, cached, failed } = fits;
        let (computed, seconds) = (counted(computed, "fit"), started.elapsed().unwrap_or_default());
        say(&format!("\n{computed} computed, {cached} cached, {failed} failed in {seconds:.1?}."));
        let kept = previous.map(|path| format!("; the earlier ones are in {}", path.display()));
        say(&format!("The results are in {}{}.", out.display(), kept.unwrap_or_default()));
        if self.pilot {
            let work =
                Plan::new(&experiment).estimate(&Store::open(&self.spec.cache), &plan, &outcomes);
            let time = HumanDuration((work / jobs as u32).max(Duration::from_secs(1)));
            say(&format!("The whole run should take about {time} with {}.", counted(jobs, "job")));
        }
        data::explain_absent(&experiment);
        let cells = datasets.iter().flat_map(|dataset| &dataset.cells);
        let broken = cells.filter(|cell| cell.finished().count() < cell.splits.len()).count();
        if broken == 0 {
            return Ok(ExitCode::SUCCESS);
        }
        say(&format!("Splits failed in {}; summary.csv has the reasons.", counted(broken, "cell")));
        Ok(ExitCode::from(FITS_FAILED))
    }
}

/// Leaves a fifth of the machine's memory, or of its container's, to all that is no matrix.
fn default_memory() -> u64 {
    // Where the system does not tell, there is no limit.
    let Ok(mut system) = sysinfo::System::new() else { return u64::MAX / 2 };
    system.refresh_memory();
    system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory) / 5 * 4
}
