//! A graph of pure computations, run in parallel over a content-addressed store.
//! Nothing here knows about learning.

mod graph;
mod key;
mod scheduler;
mod store;

pub use graph::{Graph, Handle, Inputs, NodeId, Stored};
pub use key::{FINGERPRINT, Key};
pub use scheduler::{Failure, Origin, Outcomes, Progress, Schedule};
pub use store::Store;
