//! Slurm's own programs.

use std::{
    env,
    ffi::OsString,
    process::{Command, Stdio},
};

use crate::problem::{Problem, Result};

/// Slurm's default for `MaxArraySize`, which is one more than the highest task number.
const ARRAY_SIZE: usize = 1001;

/// Variables that start so would filter the jobs that we ask about, or change how ours run. The
/// other `SBATCH_*`, such as a site's default account, stay in force.
const IGNORED_VARIABLES: [&str; 9] = [
    "SQUEUE_",
    "SCANCEL_",
    "SCONTROL_",
    "SBATCH_ARRAY_INX",
    "SBATCH_CLUSTERS",
    "SBATCH_ERROR",
    "SBATCH_EXPORT",
    "SBATCH_GET_USER_ENV",
    "SBATCH_WAIT",
];

/// Runs the `program`, and returns what it prints.
fn call(program: &str, arguments: impl IntoIterator<Item: Into<OsString>>) -> Result<String> {
    let mut command = Command::new(program);
    for (name, _) in env::vars_os() {
        if IGNORED_VARIABLES.iter().any(|start| name.to_string_lossy().starts_with(start)) {
            command.env_remove(name);
        }
    }
    let output = command.args(arguments.into_iter().map(Into::into)).stdin(Stdio::null()).output();
    let output = output.map_err(|error| {
        Problem::new(
            format!("cannot start {program}: {error}"),
            "run this on a login node of the cluster",
        )
    })?;
    if !output.status.success() {
        let cause = format!("{program} failed: {}", String::from_utf8_lossy(&output.stderr).trim());
        return Err(Problem::new(
            cause,
            "check [slurm] and the options against the cluster's rules",
        ));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

/// The highest number that a task may have, and the most tasks that an array may.
pub fn most_tasks() -> Result<usize> {
    let config = call("scontrol", ["show", "config"])?;
    let value = |key: &str| {
        let rest = config.split_once(key)?.1.trim_start_matches([' ', '=']);
        rest.split(|c: char| !c.is_ascii_digit()).next()?.parse::<usize>().ok()
    };
    let highest = value("MaxArraySize").unwrap_or(ARRAY_SIZE).saturating_sub(1);
    match highest.min(value("max_array_tasks").unwrap_or(highest)) {
        0 => Err(Problem::new(
            "this cluster has no job arrays",
            "submit `runner run --shard I/N` yourself",
        )),
        most => Ok(most),
    }
}

/// Calls `sbatch`, and returns the job's number.
pub fn submit(arguments: Vec<OsString>) -> Result<String> {
    // The cluster's name may follow, and a site's wrapper may print lines of its own.
    let printed =
        call("sbatch", ["--parsable".into()].into_iter().chain::<Vec<OsString>>(arguments))?;
    let mut numbers =
        printed.lines().filter_map(|line| line.split(';').next()?.trim().parse::<u64>().ok());
    let missing = || {
        Problem::new(
            format!("sbatch gave no job number: {}", printed.trim()),
            "look for the job with squeue",
        )
    };
    numbers.next_back().map(|number| number.to_string()).ok_or_else(missing)
}

pub fn cancel(name: &str) -> Result<()> {
    call("scancel", [format!("--name={name}")]).map(drop)
}

/// The state of each of the user's jobs and tasks of this name that has not ended.
pub fn states(name: &str) -> Result<Vec<String>> {
    let printed = call(
        "squeue",
        ["--me", "--all", "--array", "--noheader", "--format=%T", &format!("--name={name}")],
    )?;
    // With SLURM_CLUSTERS set, a cluster's name may head its jobs.
    Ok(printed.lines().filter(|line| !line.starts_with("CLUSTER:")).map(String::from).collect())
}
