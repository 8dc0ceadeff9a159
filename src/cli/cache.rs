//! `runner cache`.

use std::{cmp::Reverse, path::PathBuf, process::ExitCode, time::Duration};

use bytesize::ByteSize;
use clap::{Args, Subcommand};
use indicatif::HumanDuration;
use itertools::Itertools;

use super::{CACHE, print};
use crate::{
    dag::CacheFile,
    problem::{Problem, Result, counted},
    report::plain_table,
};

#[derive(Args)]
pub struct Cache {
    #[command(subcommand)]
    action: Option<Action>,
    /// Where finished fits are kept
    #[arg(long, global = true, value_name = "DIR", default_value = CACHE)]
    cache: PathBuf,
}

#[derive(Subcommand)]
enum Action {
    /// Check every entry of this build; the status is 1 if any is damaged
    Verify {
        /// Remove the files that have a damaged entry
        #[arg(long)]
        remove: bool,
    },
    /// Remove what other builds of the program have left, or what passes a limit
    Trim {
        /// Remove what was written longer ago, as in 30d or 12h
        #[arg(long, value_name = "AGE", value_parser = humantime::parse_duration)]
        older_than: Option<Duration>,
        /// Remove other builds' files, and then the oldest, until this much is left, as in 2GB
        #[arg(long, value_name = "SIZE")]
        max_size: Option<ByteSize>,
    },
}

impl Cache {
    pub fn execute(&self) -> Result<ExitCode> {
        let mut files = CacheFile::all(&self.cache);
        files.sort_by_key(|file| (!file.is_of_this_build, file.age));
        match self.action {
            None if files.is_empty() => {
                print(&format!("The cache {} is empty.\n", self.cache.display()))
            }
            None => show(&files),
            Some(Action::Verify { remove: removes }) => {
                files.retain(|file| file.is_of_this_build && file.writer.is_some());
                let damaged = files.iter().filter(|file| file.is_damaged()).collect_vec();
                damaged
                    .iter()
                    .for_each(|file| print(&format!("damaged: {}\n", file.path.display())));
                print(&format!("Checked {}: {} damaged.\n", amount(&files), damaged.len()));
                if removes {
                    remove(&damaged)?;
                } else if !damaged.is_empty() {
                    print(
                        "Runs compute damaged entries again, and `--remove` removes their files.\n",
                    );
                    return Ok(ExitCode::FAILURE);
                }
            }
            Some(Action::Trim { older_than, max_size }) => {
                let (has_limit, mut size) = (older_than.is_some() || max_size.is_some(), 0);
                let is_spare = |file: &&CacheFile| {
                    let is_stale = file.writer.is_none()
                        || !has_limit && !file.is_of_this_build
                        || older_than.is_some_and(|limit| file.age > limit);
                    size += if is_stale { 0 } else { file.bytes };
                    is_stale || max_size.is_some_and(|limit| size > limit.as_u64())
                };
                remove(&files.iter().filter(is_spare).collect_vec())?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn show(files: &[CacheFile]) {
    let groups = files
        .iter()
        .into_group_map_by(|file| (Reverse(file.is_of_this_build), file.writer.as_deref()));
    let row = |((Reverse(is_current), writer), files): ((_, Option<&str>), Vec<&CacheFile>)| {
        vec![
            writer.unwrap_or("(unfinished)").into(),
            if is_current { "this one" } else { "others" }.into(),
            files.len().to_string(),
            size(files.iter().copied()),
            format!("{} ago", HumanDuration(files[0].age)),
        ]
    };
    let header = ["Spec", "Build", "Files", "Size", "Last written"].map(String::from).into();
    let rows = groups.into_iter().sorted_by_key(|(key, _)| *key).map(row).collect();
    print(&format!(
        "{}\n\n{} in all. A fit counts for the spec that first computed it.\n",
        plain_table(header, rows, 2..4),
        amount(files)
    ));
}

fn remove(files: &[&CacheFile]) -> Result<()> {
    files.iter().try_for_each(|file| {
        file.remove().map_err(|error| Problem::io("remove", &file.path, error))
    })?;
    print(&format!("Removed {}.\n", amount(files.iter().copied())));
    Ok(())
}

fn size<'a>(files: impl IntoIterator<Item = &'a CacheFile>) -> String {
    ByteSize(files.into_iter().map(|file| file.bytes).sum()).display().si().to_string()
}

fn amount<'a>(files: impl IntoIterator<Item = &'a CacheFile> + Clone) -> String {
    format!("{} of {}", counted(files.clone().into_iter().count(), "file"), size(files))
}
