//! The `runner` program, one file per command.

mod data;
mod machine;
mod output;
mod plan;
mod progress;
mod report;
mod run;

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use annotate_snippets::Renderer;
use clap::{ArgAction, Args, Parser, Subcommand};
use tracing::Level;

use crate::{learn::Registry, pipeline::Experiment, problem::Result, spec::Spec};

/// Some fits failed. The others finished and are kept.
const FITS_FAILED: u8 = 1;
/// A bad spec, bad data, or a file that can't be written.
const BAD_INPUT: u8 = 2;

/// Classification experiments on proximity data
#[derive(Parser)]
#[command(name = "runner", version, after_help = "Example: runner run experiments/table_5_3.toml")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Log each step to standard error; twice for more
    #[arg(short, long, global = true, action = ArgAction::Count)]
    verbose: u8,
}

#[derive(Subcommand)]
enum Command {
    /// Compute what is missing, print the table and write the results folder
    Run(run::Run),
    /// Check a spec and its data, and say what is cached and what would run
    Plan(SpecArgs),
    /// Draw the tables and figures again from the stored results; fits nothing
    Report(report::Redraw),
    /// List the known data sets, or download them
    Data(data::Data),
}

#[derive(Args)]
struct SpecArgs {
    /// The experiment's TOML file
    spec: PathBuf,
    /// Change a value of the spec, as in model.mRSLVQ.sigma=0.5; may be repeated
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<String>,
    /// Where finished fits are kept
    #[arg(long, value_name = "DIR", default_value = ".runner-cache")]
    cache: PathBuf,
}

impl SpecArgs {
    fn read(&self, registry: &Registry) -> Result<Spec> {
        Spec::read(&self.spec, &self.overrides, registry)
    }
}

/// Runs the command line, with the learners of `registry`.
pub fn main(registry: &Registry) -> ExitCode {
    let cli = Cli::parse();
    let level = [Level::WARN, Level::INFO, Level::DEBUG][usize::from(cli.verbose).min(2)];
    let logs = tracing_subscriber::fmt().with_max_level(level).with_writer(io::stderr);
    // A program that embeds this one may have its own subscriber already.
    let _ = logs.with_target(false).with_timer(tracing_subscriber::fmt::time::uptime()).try_init();

    let outcome = match cli.command {
        Command::Run(run) => run.execute(registry, cli.verbose > 0),
        Command::Plan(spec) => plan::execute(&spec, registry).map(|()| ExitCode::SUCCESS),
        Command::Report(report) => report.execute(registry).map(|()| ExitCode::SUCCESS),
        Command::Data(data) => data.execute().map(|()| ExitCode::SUCCESS),
    };
    outcome.unwrap_or_else(|problem| {
        say(&problem.render(&Renderer::styled()));
        ExitCode::from(BAD_INPUT)
    })
}

/// Reads the data, and passes on what there is to know about it.
fn load(spec: &Spec) -> Result<Experiment<'_>> {
    let experiment = Experiment::load(spec)?;
    experiment.notices.iter().for_each(|notice| say(&format!("note: {notice}")));
    Ok(experiment)
}

/// Writes a result to standard output. A reader that has gone away is no error.
fn print(text: &str) {
    let _ = io::stdout().write_all(text.as_bytes());
}

/// Writes a line to standard error, in colour only where that is wanted.
fn say(line: &str) {
    let _ = writeln!(anstream::stderr(), "{line}");
}
