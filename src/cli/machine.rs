//! How much of the machine a command may use.

use std::path::PathBuf;

use bytesize::ByteSize;
use clap::Args;

use super::{interrupt::CANCEL, progress};
use crate::{
    problem::Result,
    run::{Options, Runtime},
};

#[derive(Args)]
pub struct Machine {
    /// How many threads compute [default: one per core]
    #[arg(short, long, visible_alias = "cpus", value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    pub jobs: Option<u16>,
    /// The most memory for matrices, as in 2GB [default: four fifths of the machine's, or of the job's limit]
    #[arg(long, value_name = "SIZE")]
    pub memory: Option<ByteSize>,
}

impl Machine {
    /// A runtime that reports to the terminal, and whose fits Ctrl-C saves.
    pub fn runtime(&self, cache: Option<PathBuf>) -> Result<Runtime<'static>> {
        Runtime::new(Options {
            cache,
            jobs: self.jobs.map(usize::from),
            memory: self.memory.map(|size| size.as_u64() as usize),
            cancel: CANCEL.clone(),
            listener: Some(Box::new(progress::listener())),
        })
    }
}
