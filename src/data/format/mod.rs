//! One reader for each file format. They give text, a [`TextTable`] or [`Variables`], and know nothing
//! of kinds of data.

mod arff;
pub mod delimited;
pub mod fasta;
pub mod libsvm;
mod mat5;
mod mat73;
pub mod npy;
mod table;
mod variables;
pub mod xlsx;

use std::{
    cell::Cell,
    io::Cursor,
    panic::{self, AssertUnwindSafe},
    sync::Once,
};

use zip::ZipArchive;

pub use self::{
    table::{TextTable, counts},
    variables::{Values, Variable, Variables},
};
use super::File;
use crate::problem::Result;

pub const ZIP: &[u8] = b"PK\x03\x04";

/// The file's arrays, if its first bytes show a format that has some. Its name does not matter.
pub fn variables(file: &File, memory: usize) -> Result<Option<Variables<'_>>> {
    let list = match &file.bytes[..] {
        _ if let Some(arrays) = &file.arrays => vec![arrays.as_variable()],
        bytes if bytes.starts_with(npy::MAGIC) => vec![npy::variable(file, "", bytes.into())?],
        bytes if bytes.starts_with(b"MATLAB 7.") => mat73::read(file, memory)?,
        bytes if bytes.starts_with(b"MATLAB 5.0") => mat5::read(file, memory)?,
        bytes if bytes.starts_with(ZIP) => match npy::archive(file, memory)? {
            list if list.is_empty() => return Ok(None),
            list => list,
        },
        _ => return Ok(None),
    };
    Ok(Some(Variables { file, list, memory }))
}

/// The archive, if what it says that it holds fits in `memory`.
pub fn archive(file: &File, memory: usize) -> Result<ZipArchive<Cursor<&[u8]>>> {
    let damaged =
        |error| file.problem(format!("this archive is damaged: {error}"), "copy or save it again");
    let mut archive = ZipArchive::new(Cursor::new(&file.bytes[..])).map_err(damaged)?;
    let mut size = 0usize;
    for entry in 0..archive.len() {
        size = size.saturating_add(archive.by_index_raw(entry).map_err(damaged)?.size() as usize);
    }
    file.afford(size, memory).map(|()| archive)
}

/// What another library's reader gives, unless it panics, as some do on damaged files.
fn guarded<T>(read: impl FnOnce() -> Option<T>) -> Option<T> {
    thread_local!(static IS_GUARDED: Cell<bool> = const { Cell::new(false) });
    static QUIETENED: Once = Once::new();
    QUIETENED.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_GUARDED.get() {
                report(panic);
            }
        }));
    });
    IS_GUARDED.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(read));
    IS_GUARDED.set(false);
    outcome.ok().flatten()
}
