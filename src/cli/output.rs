//! The results folder and its report, as `run` and `report` both write them.

use std::path::{Path, PathBuf};

use clap::Args;

use super::say;
use crate::{problem::Result, run::RunResults};

#[derive(Args)]
pub struct Out {
    /// The results folder [default: results/<the spec's name>]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Out {
    pub fn folder(&self, name: &str) -> PathBuf {
        self.out.clone().unwrap_or_else(|| Path::new("results").join(name))
    }
}

/// Saves the results and gives their table to `show`, even if they can't be saved. Then it says the
/// `summary`, and what there is to say of the report and the folder.
pub fn publish(
    results: &RunResults,
    out: &Path,
    show: fn(&str),
    summary: impl FnOnce(),
) -> Result<()> {
    let saved = results.save(out);
    show(results.table());
    let put_aside = saved?;
    summary();
    results.report_notices().iter().for_each(|notice| say(&format!("note: {notice}")));
    put_aside.iter().for_each(|sentence| say(sentence));
    Ok(())
}
