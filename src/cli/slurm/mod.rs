//! `runner run --on slurm`: a job for the shared inputs, an array of shards, and a job that collects.
//!
//! The jobs' name follows from the run. So the queue and the cache are all the state there is, and
//! the same command attaches to a run, resumes it, or prints its table.

mod client;

use std::{
    env,
    ffi::OsString,
    fs, io,
    path::{self, Path, PathBuf},
    process::ExitCode,
    thread,
    time::{Duration, Instant},
};

use bytesize::{ByteSize, MIB};
use clap::Args;
use itertools::Itertools;

use super::{FITS_FAILED, Machine, SpecArgs, interrupt, print, progress::Display, say};
use crate::{
    command::RUN,
    dag::{FINGERPRINT, Key, Progress, Store},
    pipeline::{Experiment, Extent, Plan},
    problem::{Problem, Result, counted},
    run::{Runtime, for_matrices},
    spec::{Slurm, Spec},
};

const TASKS: usize = 100;
/// The pause between looks at the queue is a tenth of the time so far, within these limits.
const PAUSES: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(60)];
/// How often in a row the queue may fail to answer.
const MAX_RETRIES: usize = 5;

#[derive(Args)]
#[command(next_help_heading = "On a cluster, where --jobs and --memory are for each task")]
pub struct Cluster {
    /// Submit what is missing as jobs, and wait for the table
    #[arg(long, group = "extent", value_name = "SCHEDULER", value_parser = ["slurm"])]
    on: Option<String>,
    /// Don't wait; the same command attaches again
    #[arg(long, requires = "on")]
    detach: bool,
    /// The partition, in place of that in [slurm]
    #[arg(long, requires = "on", value_name = "NAME")]
    partition: Option<String>,
    /// The account that is charged
    #[arg(long, requires = "on", value_name = "NAME")]
    account: Option<String>,
    /// Each task's time limit, as in 2:00:00
    #[arg(long, requires = "on", value_name = "TIME")]
    time: Option<String>,
    /// The most tasks [default: 100]
    #[arg(long, requires = "on", value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    array: Option<u32>,
}

/// One run's jobs.
struct Jobs {
    name: String,
    /// The folder of the script and the logs.
    folder: PathBuf,
    slurm: Slurm,
    /// Where the jobs run, and the plain `runner run` that they add their role to.
    home: PathBuf,
    command: Vec<OsString>,
}

impl Cluster {
    /// The jobs' bytes for matrices, if they are set. A run that submits jobs must plan with those.
    pub fn memory(&self, spec: &Spec, machine: &Machine) -> Option<usize> {
        let of_jobs = self.on.as_ref().and(machine.memory.or(spec.slurm.memory));
        of_jobs.map(|ByteSize(bytes)| for_matrices(bytes))
    }

    /// Submits or follows the jobs, and returns the exit status, or `None` if they have nothing to
    /// do.
    pub fn run(
        &self,
        runtime: &Runtime,
        experiment: &Experiment,
        arguments: &SpecArgs,
        machine: &Machine,
        out: &Path,
    ) -> Result<Option<ExitCode>> {
        if self.on.is_none() {
            return Ok(None);
        }
        let of_spec = experiment.spec.slurm.clone();
        let slurm = Slurm {
            partition: self.partition.clone().or(of_spec.partition),
            account: self.account.clone().or(of_spec.account),
            time: self.time.clone().or(of_spec.time),
            memory: machine.memory.or(of_spec.memory),
            cpus: machine.jobs.map(usize::from).or(of_spec.cpus),
            array: self.array.map(|tasks| tasks as usize).or(of_spec.array),
            options: of_spec.options,
        };
        let jobs = Jobs::new(slurm, arguments, out)
            .map_err(|error| Problem::io("write to", &arguments.cache, error))?;
        let is_queued = !client::states(&jobs.name)?.is_empty();
        let store = runtime.store(experiment.spec);
        let whole = Plan::new(experiment, Extent::Whole);
        let (missing, lacks_inputs) =
            whole.missing(&store, jobs.for_matrices().unwrap_or(usize::MAX))?;
        if is_queued {
            say("The jobs of this run are in the queue already.");
        } else if missing.is_empty() {
            return Ok(None);
        } else {
            let shards =
                jobs.slurm.array.unwrap_or(TASKS).min(whole.units).min(client::most_tasks()?);
            let lacks = |&shard: &usize| {
                Plan::new(experiment, Extent::Shard(shard - 1, shards))
                    .missing(&store, usize::MAX)
                    .is_ok_and(|(fits, _)| !fits.is_empty())
            };
            let tasks = (1..=shards).filter(lacks).collect_vec();
            jobs.submit(lacks_inputs, &tasks, shards)
                .inspect_err(|_| drop(client::cancel(&jobs.name)))?;
            say(&format!(
                "Submitted {} as {} of {shards}.",
                counted(missing.len(), "fit"),
                counted(tasks.len(), "task")
            ));
        }
        say(&format!(
            "The logs are in {}, and `scancel --name={}` ends the jobs.",
            jobs.folder.display(),
            jobs.name
        ));
        if self.detach {
            say("The same command shows their progress, or their table.");
            return Ok(Some(ExitCode::SUCCESS));
        }
        let _ =
            interrupt::ADVICE.set(" The jobs go on, and the same command attaches to them again.");
        jobs.follow(store, missing).map(Some)
    }
}

impl Jobs {
    fn new(
        slurm: Slurm,
        SpecArgs { spec, overrides, cache }: &SpecArgs,
        out: &Path,
    ) -> io::Result<Self> {
        let (home, program) = (env::current_dir()?, env::current_exe()?);
        let paths = [spec, out, cache].map(|path| {
            home.join(path).components().collect::<PathBuf>().into_os_string().into_encoded_bytes()
        });
        let name =
            format!("runner-{:.12}", Key::of("jobs", (FINGERPRINT, paths, overrides)).to_string());
        let folder = path::absolute(cache)?.join("slurm").join(&name);
        fs::create_dir_all(&folder)?;

        let with =
            |option: &str, value: &Path| OsString::from_iter([option.as_ref(), value.as_os_str()]);
        let mut command = vec![
            program.into(),
            "run".into(),
            home.join(spec).into(),
            with("--cache=", cache),
            with("--out=", out),
        ];
        command.extend(overrides.iter().map(|assignment| format!("--set={assignment}").into()));
        command.push(format!("--jobs={}", slurm.cpus.unwrap_or(1)).into());
        let mut jobs = Self { name, folder, slurm, home, command };
        jobs.command.extend(jobs.for_matrices().map(|bytes| format!("--memory={bytes}").into()));
        Ok(jobs)
    }

    /// A job's bytes for matrices: the same share of its memory as of a machine's.
    fn for_matrices(&self) -> Option<usize> {
        self.slurm.memory.map(|ByteSize(bytes)| for_matrices(bytes))
    }

    /// Each job starts only if all before it have succeeded, and else leaves the queue.
    fn submit(&self, lacks_inputs: bool, tasks: &[usize], shards: usize) -> Result<()> {
        // Without an extension, the script is in no command's key.
        let script = self.folder.join("job");
        let written = fs::write(&script, include_str!("job.sh"))
            .and_then(|()| fs::write(self.folder.join("status"), ""));
        written.map_err(|error| Problem::io("write to", &self.folder, error))?;
        let Slurm { partition, account, time, memory, cpus, options, .. } = &self.slurm;
        // Slurm reads a log's whole path as a pattern.
        let logs = self
            .folder
            .to_str()
            .filter(|path| !path.contains('\\'))
            .map(|path| path.replace('%', "%%"));
        let logs = logs.ok_or_else(|| {
            Problem::new(
                format!("Slurm can't write logs to {}", self.folder.display()),
                "name a `--cache` without a backslash",
            )
        })?;
        let (mut before, tasks) = (None, ranges(tasks));
        for role in ["inputs", "shard", "collect"].into_iter().skip(usize::from(!lacks_inputs)) {
            let is_array = role == "shard";
            let values = [
                ("job-name", Some(self.name.clone())),
                (
                    "output",
                    Some(format!("{logs}/{role}-{}.log", if is_array { "%A-%a" } else { "%j" })),
                ),
                ("partition", partition.clone()),
                ("account", account.clone()),
                ("time", time.clone()),
                ("mem", memory.map(|size| format!("{}M", size.as_u64().div_ceil(MIB).max(1)))),
                ("cpus-per-task", Some(cpus.unwrap_or(1).to_string())),
                ("array", is_array.then(|| tasks.clone())),
                ("dependency", before.map(|job| format!("afterok:{job}"))),
                ("kill-on-invalid-dep", Some("yes".into())),
            ];
            let own =
                values.into_iter().filter_map(|(name, value)| Some(format!("--{name}={}", value?)));
            let mut arguments =
                options.iter().cloned().chain(own).map(OsString::from).collect_vec();
            arguments.extend(["--chdir".into(), self.folder.clone().into(), script.clone().into()]);
            arguments.extend([
                role.into(),
                self.home.clone().into(),
                shards.to_string().into(),
                RUN.as_str().into(),
            ]);
            before = Some(client::submit([arguments, self.command.clone()].concat())?);
        }
        Ok(())
    }

    fn follow(&self, mut store: Store, mut missing: Vec<Key>) -> Result<ExitCode> {
        let (start, total, mut display, mut retries) =
            (Instant::now(), missing.len(), Display::new(), 0);
        loop {
            thread::sleep((start.elapsed() / 10).clamp(PAUSES[0], PAUSES[1]));
            let states = match client::states(&self.name) {
                Err(_) if retries < MAX_RETRIES => {
                    retries += 1;
                    continue;
                }
                states => states?,
            };
            store.refresh();
            missing.retain(|&key| !store.contains(key));
            if states.is_empty() {
                break;
            }
            let counts = states
                .iter()
                .sorted()
                .dedup_with_count()
                .map(|(count, state)| format!("{count} {}", state.to_lowercase()));
            display.note = format!("; jobs: {}", counts.format(", "));
            display.show(Progress { done: total - missing.len(), total, ..Progress::default() });
            retries = 0;
        }
        drop(display);
        let read = |name| fs::read_to_string(self.folder.join(name)).unwrap_or_default();
        if let Ok(status) = read("status").trim().parse::<u8>() {
            print(&read("table.txt"));
            say(read("messages.txt").trim_end());
            if status <= 2 {
                return Ok(status.into());
            }
        }
        say(&format!(
            "A job was cancelled, lost, or out of time or memory; the logs say which. {} of {total} fits are missing.",
            missing.len()
        ));
        say("The same command submits only those.");
        Ok(FITS_FAILED.into())
    }
}

/// Rising numbers as `1-3,7-7`, since a list of each would be too long for `sbatch`.
fn ranges(numbers: &[usize]) -> String {
    numbers
        .chunk_by(|a, b| a + 1 == *b)
        .map(|run| format!("{}-{}", run[0], run[run.len() - 1]))
        .join(",")
}
