//! Ctrl-C, or a scheduler's signal to end. The program does not wait for running fits: it saves the
//! finished ones, leaves nothing running, and exits.

use std::{
    process,
    sync::{LazyLock, OnceLock, Weak},
};

use super::say;
use crate::{command, dag::Cancel, system::on_interruption};

/// The status with which a shell reports Ctrl-C.
const INTERRUPTED: i32 = 130;
const RESUME: &str = " The finished fits are kept, and the same command resumes.";

/// The switch of all the program's runtimes.
pub static CANCEL: LazyLock<Cancel> = LazyLock::new(Cancel::default);
/// What the user is told in place of how to resume.
pub static ADVICE: OnceLock<&str> = OnceLock::new();

pub fn listen() {
    on_interruption(|| {
        let stores = CANCEL.stores();
        command::end_all();
        let advice = ADVICE.get().unwrap_or(if stores.is_empty() { &"" } else { &RESUME });
        match stores.iter().filter_map(Weak::upgrade).try_for_each(|store| store.flush()) {
            Ok(()) => say(&format!("\nStopped.{advice}")),
            Err(error) => say(&format!("\nStopped, and the last fits could not be saved: {error}")),
        }
        process::exit(INTERRUPTED);
    });
}
