//! `runner run`.

use std::{process::ExitCode, sync::Arc, time::Duration};

use clap::Args;
use indicatif::HumanDuration;
use itertools::Itertools;

use super::{
    FITS_FAILED, Machine, SpecArgs, data,
    output::{self, Out},
    print, say,
    slurm::Cluster,
};
use crate::{
    learn::Registry,
    pipeline::{Experiment, Extent, Plan},
    problem::{Result, counted},
    results::Counts,
    run::{Runtime, prepare_folder},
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
    pub fn execute(&self, registry: &Registry) -> Result<ExitCode> {
        let (spec, mut runtime) = self.spec.open(registry, &self.machine)?;
        let spec = Arc::new(spec);
        runtime.memory = self.cluster.memory(&spec, &self.machine).unwrap_or(runtime.memory);
        if self.fetch {
            spec.datasets.iter().try_for_each(|dataset| runtime.fetch(&dataset.description))?;
        }
        let experiment = runtime.load(&spec)?;
        if let Some(part) = self.shard.or(self.shared_inputs.then_some(Extent::SharedInputs)) {
            return compute_part(&runtime, &experiment, part);
        }
        let (extent, ending) =
            if self.pilot { (Extent::Pilot, ".pilot") } else { (Extent::Whole, "") };
        let out = self.out.folder(&format!("{}{ending}", spec.name));
        prepare_folder(&spec, &out)?;
        if let Some(status) =
            self.cluster.run(&runtime, &experiment, &self.spec, &self.machine, &out)?
        {
            return Ok(status);
        }

        let results = runtime.run(&spec, &experiment, extent)?;
        output::publish(&results, &out, print, || {
            say(&format!("\n{}", tally(results.counts(), &runtime)));
            say(&format!("The results are in {}, with the report in report.html.", out.display()));
        })?;
        if let Some(time) = results.time_of_rest {
            let time = HumanDuration(time.max(Duration::from_secs(1)));
            let jobs = counted(runtime.jobs() as usize, "job");
            say(&format!("The whole run should take about {time} with {jobs}."));
        }
        data::explain_absent(&experiment);
        if results.failed_cells == 0 {
            return Ok(ExitCode::SUCCESS);
        }
        let cells = counted(results.failed_cells, "cell");
        say(&format!("Splits failed in {cells}; summary.csv has the reasons."));
        Ok(FITS_FAILED.into())
    }
}

/// Computes a shard or the shared inputs into the cache.
fn compute_part(runtime: &Runtime, experiment: &Experiment, part: Extent) -> Result<ExitCode> {
    let (outcomes, fits) =
        runtime.compute(&Plan::new(experiment, part), runtime.store(experiment.spec))?;
    match part {
        Extent::SharedInputs => say("The shared inputs are in the cache."),
        _ => say(&tally(fits, runtime)),
    }
    outcomes.failures().unique().take(MAX_REASONS).for_each(|why| say(&format!("failed: {why}")));
    Ok(if fits.failed > 0 { FITS_FAILED.into() } else { ExitCode::SUCCESS })
}

fn tally(Counts { computed, cached, failed }: Counts, runtime: &Runtime) -> String {
    let (computed, seconds) =
        (counted(computed, "fit"), runtime.started.elapsed().unwrap_or_default());
    format!("{computed} computed, {cached} cached, {failed} failed in {seconds:.1?}.")
}
