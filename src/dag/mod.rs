//! A graph of pure computations, run in parallel over a content-addressed store.
//! Nothing here knows about learning.

mod cancel;
mod graph;
mod key;
mod memory;
mod outcomes;
mod pack;
mod scheduler;
mod store;
mod timings;
mod upkeep;

pub use crate::system::FINGERPRINT;
pub use cancel::Cancel;
pub use graph::{Graph, Handle, Inputs, Label, NodeId, Stored, Task};
pub use key::Key;
pub use memory::Memory;
pub use outcomes::{Failure, Origin, Outcomes};
pub use scheduler::{Progress, Schedule};
pub use store::Store;
pub use timings::Estimate;
pub use upkeep::CacheFile;
