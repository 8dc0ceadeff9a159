//! `runner run`.

use std::{
    mem::ManuallyDrop,
    process::ExitCode,
    time::{Duration, SystemTime},
};

use clap::Args;
use indicatif::HumanDuration;
use itertools::Itertools;

use super::{
    FITS_FAILED, SpecArgs, data, interrupt, load,
    machine::Machine,
    output::{self, Out},
    print,
    progress::Display,
    say,
    slurm::Cluster,
};
use crate::{
    dag::{Origin, Outcomes, Store},
    learn::Registry,
    pipeline::{Extent, Plan, Resources},
    problem::{Result, counted},
    results::{Counts, Results, Wanted},
};

/// The distinct failures that a shard shows.
const MAX_REASONS: usize = 10;

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    spec: SpecArgs,
    #[command(flatten)]
    out: Out,
    #[command(flatten)]
    machine: Machine,
    /// Run one split of everything into <name>.pilot, and estimate the whole run's time
    #[arg(long, group = "extent")]
    pilot: bool,
    /// Compute only the I-th of N parts, from 1, into the cache; a plain run then collects
    #[arg(long, group = "extent", value_name = "I/N", value_parser = shard)]
    shard: Option<Extent>,
    /// Compute only the costly matrices that all shards read
    #[arg(long, group = "extent")]
    shared_inputs: bool,
    /// First download the data sets that are missing
    #[arg(long)]
    fetch: bool,
    #[command(flatten)]
    cluster: Cluster,
}

fn shard(text: &str) -> Result<Extent, &'static str> {
    match text.split_once('/').map(|(shard, shards)| (shard.parse(), shards.parse())) {
        Some((Ok(shard @ 1..), Ok(shards))) if shard <= shards => {
            Ok(Extent::Shard(shard - 1, shards))
        }
        _ => Err("write it like 2/8, with a first number from 1 to the second"),
    }
}

impl Run {
    pub fn execute(&self, registry: &Registry, verbose: bool) -> Result<ExitCode> {
        let started = SystemTime::now();
        let (spec, pool) = (self.spec.read(registry)?, self.machine.pool()?);
        if self.fetch {
            spec.datasets.iter().try_for_each(|dataset| data::fetch(&dataset.description))?;
        }
        let (memory, jobs) =
            (self.cluster.memory(&spec, &self.machine), pool.current_num_threads());
        let experiment = pool.install(|| load(&spec, memory))?;
        let compute = |plan: &Plan, store: &Store| {
            let mut display = Display::new(verbose, jobs as u32);
            plan.run(Resources { store, pool: &pool, memory }, |now| display.show(now))
        };
        if let Some(part) = self.shard.or(self.shared_inputs.then_some(Extent::SharedInputs)) {
            let outcomes = compute(&Plan::new(&experiment, part), &self.spec.store(&spec))?;
            say(&if self.shared_inputs {
                "The shared inputs are in the cache.".into()
            } else {
                tally(counts(&outcomes), started)
            });
            outcomes
                .failures()
                .unique()
                .take(MAX_REASONS)
                .for_each(|failure| say(&format!("failed: {failure}")));
            return Ok(ExitCode::from(if outcomes.count(Origin::Failed) > 0 {
                FITS_FAILED
            } else {
                0
            }));
        }

        let out =
            self.out.folder(&format!("{}{}", spec.name, if self.pilot { ".pilot" } else { "" }));
        let folder = output::prepare(&spec, &out)?;
        if let Some(status) =
            self.cluster.run(&experiment, &self.spec, &self.machine, &out, verbose)?
        {
            return Ok(status);
        }
        let views =
            output::views(&experiment, Wanted::by(&spec).collect(), &self.spec, &pool, memory)?;
        let (plan, store) = match (self.pilot, self.spec.open_store(&spec)) {
            // What is read from the cache can't be timed.
            (true, store) => (Plan::new(&experiment, Extent::Pilot), store.write_only()),
            (false, store) => (Plan::new(&experiment, Extent::Whole), store),
        };
        // The process is about to end, and freeing each prediction first would take longer.
        let outcomes = ManuallyDrop::new(compute(&plan, &interrupt::guarded(store))?);

        let (datasets, fits) = (plan.collect(&outcomes), counts(&outcomes));
        let mut results = pool.install(|| Results::new(&spec, &datasets, fits, started));
        results.views = views;
        let remarks = output::publish(&spec, results, &folder, &pool, print)?;

        say(&format!("\n{}", tally(fits, started)));
        say(&format!("The results are in {}, with the report in report.html.", out.display()));
        remarks.iter().for_each(|line| say(line));
        if self.pilot {
            let work = Plan::new(&experiment, Extent::Whole).estimate(
                &self.spec.open_store(&spec),
                &plan,
                &outcomes,
            );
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

fn counts(outcomes: &Outcomes) -> Counts {
    let [computed, cached, failed] =
        [Origin::Computed, Origin::Cached, Origin::Failed].map(|origin| outcomes.count(origin));
    Counts { computed, cached, failed }
}

fn tally(Counts { computed, cached, failed }: Counts, started: SystemTime) -> String {
    let (computed, seconds) = (counted(computed, "fit"), started.elapsed().unwrap_or_default());
    format!("{computed} computed, {cached} cached, {failed} failed in {seconds:.1?}.")
}
