//! Turns a spec into a graph: the only place where the executor meets the science.

mod checks;
mod collect;
mod experiment;
mod fits;
mod fold;
mod plan;
mod resources;
mod route;
mod views;

pub use experiment::{Experiment, Loaded};
pub use fold::{Fold, Sides};
pub use plan::{CellPlan, Explanation, Plan};
pub use resources::Resources;
pub use views::Views;
