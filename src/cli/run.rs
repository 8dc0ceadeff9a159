//! `runner run`.

use std::{
    process::ExitCode,
    time::{Duration, SystemTime},
};

use clap::Args;
use indicatif::HumanDuration;

use super::{
    FITS_FAILED, SpecArgs, data, load,
    machine::Machine,
    output::{self, Out},
    print,
    progress::Display,
    say,
};
use crate::{
    dag::{Origin, Store},
    learn::Registry,
    pipeline::{Plan, Resources},
    problem::{Result, counted},
    results::{Counts, Results, Wanted},
};

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    spec: SpecArgs,
    #[command(flatten)]
    out: Out,
    #[command(flatten)]
    machine: Machine,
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
        let (spec, pool) = (self.spec.read(registry)?, self.machine.pool()?);
        if self.fetch {
            spec.datasets.iter().try_for_each(|dataset| data::fetch(&dataset.description))?;
        }
        let experiment = pool.install(|| load(&spec, self.machine.memory()))?;
        let name = format!("{}{}", spec.name, if self.pilot { ".pilot" } else { "" });
        let out = self.out.folder(&name);
        let (folder, memory) = (output::prepare(&spec, &out)?, self.machine.memory());
        let wanted = Wanted::by(&spec).collect();
        let views = output::views(&experiment, wanted, &self.spec.cache, &pool, memory)?;

        let store = Store::open(&self.spec.cache);
        let (plan, store) = match self.pilot {
            // What is read from the cache can't be timed.
            true => (Plan::pilot(&experiment), store.write_only()),
            false => (Plan::new(&experiment), store),
        };
        let jobs = pool.current_num_threads();
        let mut display = Display::new(verbose, jobs as u32);
        let outcomes =
            plan.run(Resources { store: &store, pool: &pool, memory }, |now| display.show(now))?;
        drop(display);
        let fits = Counts {
            computed: outcomes.count(Origin::Computed),
            cached: outcomes.count(Origin::Cached),
            failed: outcomes.count(Origin::Failed),
        };

        let datasets = plan.collect(&outcomes);
        let mut results = Results::new(&spec, &datasets, fits, started);
        results.views = views;
        let remarks = output::publish(&spec, results, &folder, &pool, print)?;

        let Counts { computed, cached, failed } = fits;
        let (computed, seconds) = (counted(computed, "fit"), started.elapsed().unwrap_or_default());
        say(&format!("\n{computed} computed, {cached} cached, {failed} failed in {seconds:.1?}."));
        say(&format!("The results are in {}, with the report in report.html.", out.display()));
        remarks.iter().for_each(|line| say(line));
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
