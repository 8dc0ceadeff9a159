//! Turns a spec into a graph: the only place where the executor meets the science.

mod experiment;
mod nodes;
mod plan;

pub use experiment::{Experiment, Loaded};
pub use plan::{CellPlan, Plan};
