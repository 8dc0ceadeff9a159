//! How much of the machine a command may use.

use std::{num::NonZeroUsize, thread};

use bytesize::ByteSize;
use clap::Args;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{
    dag::Store,
    pipeline::Resources,
    problem::{Problem, Result},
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
    pub fn pool(&self) -> Result<ThreadPool> {
        let cores = || thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let threads =
            ThreadPoolBuilder::new().num_threads(self.jobs.map_or_else(cores, usize::from));
        threads.build().map_err(|error| {
            Problem::new(
                format!("cannot start the threads: {error}"),
                "ask for fewer with `--jobs`",
            )
        })
    }

    pub fn resources<'a>(&self, store: &'a Store, pool: &'a ThreadPool) -> Resources<'a> {
        Resources { store, pool, memory: self.memory() }
    }

    pub fn memory(&self) -> usize {
        self.memory.map_or_else(default_memory, |size| size.as_u64() as usize)
    }
}

/// Leaves a fifth to all that is no matrix.
pub fn for_matrices(memory: u64) -> usize {
    (memory / 5 * 4) as usize
}

fn default_memory() -> usize {
    // Where the system does not tell, there is no limit.
    crate::system::memory().map_or(usize::MAX / 2, for_matrices)
}
