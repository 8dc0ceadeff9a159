//! The `runner` program, one file per command.

mod cache;
mod data;
mod examples;
mod file_options;
mod fit;
mod init;
mod inspect;
mod interrupt;
mod machine;
mod output;
mod plan;
mod predict;
mod progress;
mod report;
mod run;
mod slurm;

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use annotate_snippets::Renderer;
use clap::{ArgAction, Args, CommandFactory, Parser, Subcommand};
use tracing::Level;

use self::machine::Machine;
use crate::{
    learn::Registry,
    problem::{Problem, Result, listed, suggest},
    run::Runtime,
    spec::{Spec, schema},
};

const CACHE: &str = ".runner-cache";

/// Some fits failed. The others finished and are kept.
const FITS_FAILED: u8 = 1;
/// A bad spec, bad data, or a file that can't be written.
const BAD_INPUT: u8 = 2;

/// Classification experiments on proximity data
#[derive(Parser)]
#[command(name = "runner", version, after_help = examples(&["init --example table_5_3", "run table_5_3.toml", "init songs.csv", "run songs.toml"]))]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Log each step to standard error; twice for more
    #[arg(short, long, global = true, action = ArgAction::Count, help_heading = "Logs")]
    verbose: u8,
}

#[derive(Subcommand)]
enum Command {
    /// Draft a spec for a data file
    #[command(after_help = examples(&["init songs.csv --labels species.txt", "init --example table_5_3"]))]
    Init(init::Init),
    /// Say what kind of proximity some data have, and which models suit them
    #[command(after_help = examples(&["inspect songs.csv", "inspect voting --figures figures"]))]
    Inspect(inspect::Inspect),
    /// Compute what is missing, print the table and write the results folder
    #[command(after_help = examples(&["run songs.toml --pilot", "run songs.toml --set validation.repeats=1", "run songs.toml --on slurm --time 2:00:00"]))]
    Run(Box<run::Run>),
    /// Check a spec and its data, and say what is cached and what would run
    #[command(after_help = examples(&["plan songs.toml"]))]
    Plan {
        #[command(flatten)]
        spec: SpecArgs,
        #[command(flatten)]
        machine: Machine,
    },
    /// Draw the tables and figures again from the stored results; fits nothing
    #[command(after_help = examples(&["report songs.toml"]))]
    Report(report::Redraw),
    /// Train one model on all objects, and save it
    #[command(after_help = examples(&["fit songs.toml --model mglvq1 --out songs.model"]))]
    Fit(fit::Fit),
    /// Classify new objects with a saved model, and print them as CSV
    #[command(after_help = examples(&["predict songs.model new_songs.csv > classes.csv"]))]
    Predict(predict::Predict),
    /// List the known data sets, or download them
    #[command(after_help = examples(&["data", "data fetch protein"]))]
    Data(data::Data),
    /// Show what the cache holds, verify it or trim it
    #[command(after_help = examples(&["cache", "cache trim --older-than 30d"]))]
    Cache(cache::Cache),
    /// Print a JSON Schema of the spec, for an editor
    #[command(after_help = examples(&["schema > spec.schema.json"]))]
    Schema,
    /// Print a shell's script for completing commands and options
    #[command(after_help = examples(&["completions bash > ~/.local/share/bash-completion/completions/runner"]))]
    Completions { shell: clap_complete::Shell },
}

fn examples(lines: &[&str]) -> String {
    lines.iter().fold("Examples:".into(), |text, line| format!("{text}\n  runner {line}"))
}

#[derive(Args)]
struct SpecArgs {
    /// The experiment's TOML file
    spec: PathBuf,
    /// Change a value of the spec, as in model.mRSLVQ.sigma=0.5; may be repeated
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<String>,
    /// Where finished fits are kept
    #[arg(long, value_name = "DIR", default_value = CACHE)]
    cache: PathBuf,
}

impl SpecArgs {
    /// The spec, and a runtime on its cache.
    fn open(&self, registry: &Registry, machine: &Machine) -> Result<(Spec, Runtime<'static>)> {
        let spec = Spec::read(&self.spec, &self.overrides, registry)?;
        Ok((spec, machine.runtime(Some(self.cache.clone()))?))
    }
}

/// Is the program `runner`, with the learners of `registry`: it reads the command line, and returns
/// the exit status.
pub fn main(registry: &Registry) -> ExitCode {
    let cli = Cli::parse();
    let level = [Level::WARN, Level::INFO, Level::DEBUG][usize::from(cli.verbose).min(2)];
    let logs = tracing_subscriber::fmt().with_max_level(level).with_writer(io::stderr);
    // A program that embeds this one may have its own subscriber already.
    let _ = logs
        .log_internal_errors(false)
        .with_target(false)
        .with_timer(tracing_subscriber::fmt::time::uptime())
        .try_init();

    interrupt::listen();
    let outcome = match cli.command {
        Command::Init(init) => init.execute(registry).map(|()| ExitCode::SUCCESS),
        Command::Inspect(inspect) => inspect.execute(registry).map(|()| ExitCode::SUCCESS),
        Command::Fit(fit) => fit.execute(registry),
        Command::Predict(predict) => predict.execute(registry),
        Command::Run(run) => run.execute(registry),
        Command::Plan { spec, machine } => {
            plan::execute(&spec, &machine, registry).map(|()| ExitCode::SUCCESS)
        }
        Command::Report(report) => report.execute(registry).map(|()| ExitCode::SUCCESS),
        Command::Cache(cache) => cache.execute(),
        Command::Schema => {
            print(&format!("{:#}\n", schema(registry)));
            Ok(ExitCode::SUCCESS)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "runner", &mut script);
            print(&String::from_utf8_lossy(&script));
            Ok(ExitCode::SUCCESS)
        }
        Command::Data(data) => data.execute().map(|()| ExitCode::SUCCESS),
    };
    outcome.unwrap_or_else(|problem| {
        say(&problem.render(&Renderer::styled()));
        ExitCode::from(BAD_INPUT)
    })
}

/// The one of the spec's `names` that `option` has `given`, or else the only one.
fn choose(noun: &str, option: &str, given: Option<&str>, mut names: Vec<String>) -> Result<String> {
    match given {
        Some(name) if names.iter().any(|other| other == name) => Ok(name.into()),
        Some(name) => {
            Err(Problem::new(format!("the spec has no {noun} `{name}`"), suggest(name, names)))
        }
        None if names.len() == 1 => Ok(names.remove(0)),
        None => Err(Problem::new(
            format!("the spec has the {noun}s {}", listed(&names)),
            format!("name one with `{option}`"),
        )),
    }
}

/// Writes a result to standard output. A reader that has gone away is no error.
fn print(text: &str) {
    let _ = io::stdout().write_all(text.as_bytes());
}

/// Writes a line to standard error, in colour only where that is wanted.
fn say(line: &str) {
    let _ = writeln!(anstream::stderr(), "{line}");
}
