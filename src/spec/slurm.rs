//! `[slurm]`: what each job on a cluster asks for. None of it bears on a result.

use bytesize::ByteSize;

use super::tree::Item;
use crate::problem::Result;

pub const KEYS: [&str; 7] = ["partition", "account", "time", "memory", "cpus", "array", "options"];

/// Options that would be overridden, or would hide the jobs from the run that follows them.
const RESERVED: [&str; 12] = [
    "--account",
    "--array",
    "--chdir",
    "--cluster",
    "--clusters",
    "--cpus-per-task",
    "--dependency",
    "--job-name",
    "--mem",
    "--output",
    "--partition",
    "--time",
];

#[derive(Clone, Debug, Default)]
pub struct Slurm {
    pub partition: Option<String>,
    pub account: Option<String>,
    pub time: Option<String>,
    pub memory: Option<ByteSize>,
    pub cpus: Option<usize>,
    /// The most tasks in the array.
    pub array: Option<usize>,
    /// Further arguments of `sbatch`.
    pub options: Vec<String>,
}

impl Slurm {
    pub(super) fn read(item: &Item) -> Result<Self> {
        let table = item.table()?;
        table.allow_only(&KEYS, "[slurm]")?;
        let text = |key| table.read(key, |item| item.label().map(String::from));
        let size = |item: &Item| {
            item.text()
                .ok()
                .and_then(|text| text.parse().ok())
                .ok_or_else(|| item.invalid("write it like `\"4GB\"`"))
        };
        let option = |item: &Item| match item.name()? {
            option if RESERVED.contains(&option.split(['=', ' ']).next().unwrap_or_default()) => {
                Err(item.invalid("the run sets this itself, or from another key of [slurm]"))
            }
            option if option.starts_with("--") => Ok(option.into()),
            _ => Err(item.invalid("write each like `\"--qos=long\"`")),
        };
        Ok(Self {
            partition: text("partition")?,
            account: text("account")?,
            time: text("time")?,
            memory: table.read("memory", size)?,
            cpus: table.read("cpus", |cpus| cpus.count(1..=4096))?,
            array: table.read("array", |tasks| tasks.count(1..=4_000_000))?,
            options: table
                .get("options")
                .map_or(&[][..], Item::items)
                .iter()
                .map(option)
                .collect::<Result<_>>()?,
        })
    }
}
