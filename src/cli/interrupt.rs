//! Ctrl-C, or a scheduler's signal to end: the finished fits are saved, and nothing is left running.

use std::{
    process,
    sync::{Arc, Mutex, MutexGuard, Weak},
};

use super::say;
use crate::{dag::Store, learn::command, system::on_interruption};

/// As a shell reports Ctrl-C.
const INTERRUPTED: i32 = 130;

pub struct State {
    stores: Vec<Weak<Store>>,
    /// What the user is told.
    pub advice: &'static str,
}

static STATE: Mutex<State> = Mutex::new(State { stores: Vec::new(), advice: "" });

/// While this is held, an interruption waits.
pub fn hold() -> MutexGuard<'static, State> {
    STATE.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
}

pub fn guarded(store: Store) -> Arc<Store> {
    let (store, mut state) = (Arc::new(store), hold());
    state.stores.push(Arc::downgrade(&store));
    state.advice = " The finished fits are kept, and the same command resumes.";
    store
}

pub fn listen() {
    on_interruption(|| {
        let state = hold();
        command::end_all();
        match state.stores.iter().filter_map(Weak::upgrade).try_for_each(|store| store.flush()) {
            Ok(()) => say(&format!("\nStopped.{}", state.advice)),
            Err(error) => say(&format!("\nStopped, and the last fits could not be saved: {error}")),
        }
        process::exit(INTERRUPTED);
    });
}
