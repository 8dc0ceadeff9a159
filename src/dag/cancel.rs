//! Stopping a run early.

use std::{
    cell::OnceCell,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError, Weak,
        atomic::{AtomicBool, Ordering},
    },
};

use super::Store;

/// Stops a `Run`, from its callback or from another thread. All clones are the same
/// switch.
#[derive(Clone, Default)]
pub struct Cancel {
    is_cancelled: Arc<AtomicBool>,
    stores: Arc<Mutex<Vec<Weak<Store>>>>,
}

thread_local!(static OF_THREAD: OnceCell<Cancel> = const { OnceCell::new() });

impl Cancel {
    /// Lets no further fit start, and ends the programs of `command` models. Other fits that are
    /// running finish first.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    /// True once [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }

    /// Makes this the switch of the current thread, which belongs to one run's pool.
    pub(crate) fn attach(&self) {
        OF_THREAD.with(|own| drop(own.set(self.clone())));
    }

    /// The switch of the run whose pool has the current thread. Elsewhere it is one that stays off.
    pub(crate) fn current() -> Self {
        OF_THREAD.with(|own| own.get().cloned().unwrap_or_default())
    }

    /// The run's open stores, which a process must flush if it exits without waiting for the run.
    /// Holding the guard delays such an exit.
    pub(crate) fn stores(&self) -> MutexGuard<'_, Vec<Weak<Store>>> {
        self.stores.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
