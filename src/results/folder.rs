//! Puts a run's files in place without losing anyone's work.
//!
//! A folder's `run.json` arrives before the files that it lists and leaves after them. So wherever
//! a run is killed, every file of ours is listed, whole, and from the same run as its neighbours.

use std::{
    fs, io,
    path::{Component, Path, PathBuf},
};

use super::{
    ResultTable,
    record::{Listing, RECORD, Record},
};
use crate::problem::{Problem, Result};

const STAGE: &str = ".runner-staging";

/// A file's path within the folder, and its content.
pub type Output = (String, Vec<u8>);

/// The new place of something that a run or a report would have overwritten.
pub enum SetAside {
    Results(PathBuf),
    /// A file that someone had changed.
    Edited(PathBuf),
}

pub struct Folder {
    path: PathBuf,
    previous: PathBuf,
}

impl Folder {
    /// Creates the folder, and checks that files of these `names` can be written to it.
    pub fn prepare(path: &Path, names: &[&str]) -> Result<Self> {
        let create = || {
            fs::create_dir_all(path)?;
            tempfile::tempfile_in(path)?;
            // A path such as `.` has no name to add to.
            if path.file_name().is_some() {
                Ok(path.components().collect())
            } else {
                path.canonicalize()
            }
        };
        let path: PathBuf = create().map_err(|error| Problem::io("write to", path, error))?;
        let folder = Self { previous: path.with_added_extension("previous"), path };
        own_files(&folder.path, names)?;
        own_files(&folder.previous, names)?;
        Ok(folder)
    }

    /// Replaces the folder's run, and says what it has put aside.
    pub fn publish(&self, outputs: &[Output], record: &Record) -> Result<Vec<SetAside>> {
        // Two runs take turns. Where folders can't be locked, they must not share one.
        let _turn = fs::File::open(&self.path).and_then(|folder| folder.lock().map(|()| folder));
        let names: Vec<&str> = outputs.iter().map(|(name, _)| name.as_str()).collect();
        let old = own_files(&self.path, &names)?;
        let older =
            own_files(&self.previous, &Vec::from_iter(old.files.iter().map(String::as_str)))?;

        let stage = self.path.join(STAGE);
        let replace = || {
            let is_new_result = |(name, bytes): &Output| {
                ResultTable::ALL.iter().any(|table| table.file() == name)
                    && old.files.contains(name)
                    && !old.has_checksum(name, bytes)
            };
            let differs = outputs.iter().any(is_new_result);
            let (mut unchanged, mut outdated, mut edited) = (Vec::new(), Vec::new(), Vec::new());
            for name in &old.files {
                let bytes = fs::read(self.path.join(name))?;
                if !old.has_checksum(name, &bytes) {
                    edited.push(name);
                } else if !differs && outputs.iter().any(|(n, new)| n == name && *new == bytes) {
                    unchanged.push(name);
                } else {
                    outdated.push(name);
                }
            }
            let new = || outputs.iter().filter(|(name, _)| !unchanged.contains(&name));
            write(&stage.join(RECORD), &record.to_json(outputs))?;
            new().try_for_each(|(name, bytes)| write(&stage.join(name), bytes))?;
            let mut moved: Vec<_> = edited
                .iter()
                .map(|name| set_aside(&self.path.join(name)))
                .collect::<io::Result<_>>()?;
            if differs {
                moved.extend(self.retire(&old.files, &older, &stage)?);
            } else {
                outdated.iter().try_for_each(|name| fs::remove_file(self.path.join(name)))?;
            }
            transfer(RECORD, &stage, &self.path)?;
            new().try_for_each(|(name, _)| transfer(name, &stage, &self.path))?;
            Ok(moved)
        };
        let outcome = replace().map_err(|error| Problem::io("write to", &self.path, error));
        // The stage only holds copies, so failing to remove it loses nothing.
        let _ = fs::remove_dir_all(&stage);
        outcome
    }

    /// Moves the `old` files to the previous folder, in place of the `older` ones there.
    fn retire(&self, old: &[String], older: &Listing, stage: &Path) -> io::Result<Vec<SetAside>> {
        let (record, mut moved) = (fs::read(self.path.join(RECORD))?, Vec::new());
        for name in &older.files {
            let path = self.previous.join(name);
            if !older.has_checksum(name, &fs::read(&path)?) {
                moved.push(set_aside(&path)?);
            }
        }
        let resuming = fs::read(self.previous.join(RECORD)).is_ok_and(|other| other == record);
        if !resuming {
            (older.files.iter())
                .try_for_each(|name| if_present(fs::remove_file(self.previous.join(name))))?;
            write(&stage.join("previous").join(RECORD), &record)?;
            transfer(RECORD, &stage.join("previous"), &self.previous)?;
        }
        old.iter().try_for_each(|name| if_present(transfer(name, &self.path, &self.previous)))?;
        moved.push(SetAside::Results(self.previous.clone()));
        Ok(moved)
    }
}

/// Gives a file a name that no run lists, so that none will remove it.
fn set_aside(path: &Path) -> io::Result<SetAside> {
    let extension = path.extension().unwrap_or_default().display();
    let mut others = (1..).map(|n| path.with_extension(format!("edited-{n}.{extension}")));
    let free = others.find(|other| !other.exists()).expect("numbers don't end");
    fs::rename(path, &free).map(|()| SetAside::Edited(free))
}

/// The files that the folder's `run.json` lists. No `incoming` file may overwrite any other.
fn own_files(folder: &Path, incoming: &[&str]) -> Result<Listing> {
    let in_the_way = |name: &str, cause: &str| {
        let cause = format!("{} {cause}", folder.join(name).display());
        Problem::new(cause, "move it away, or choose another folder with `--out`")
    };
    let listing = Listing::read(folder).map_err(|cause| in_the_way(RECORD, cause))?;
    let mut listing = listing.unwrap_or_default();
    let files = &mut listing.files;
    let stays_inside =
        |name: &str| Path::new(name).components().all(|c| matches!(c, Component::Normal(_)));
    files.retain(|name| stays_inside(name) && folder.join(name).is_file());
    let is_foreign = |name: &&&str| folder.join(name).exists() && !files.iter().any(|f| f == *name);
    match incoming.iter().find(is_foreign) {
        Some(name) => Err(in_the_way(name, "would be overwritten, and no run wrote it")),
        None => Ok(listing),
    }
}

fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, bytes)
}

fn transfer(name: &str, from: &Path, to: &Path) -> io::Result<()> {
    to.join(name).parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::rename(from.join(name), to.join(name))
}

fn if_present(outcome: io::Result<()>) -> io::Result<()> {
    outcome
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
