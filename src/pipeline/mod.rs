//! Turns a spec into a graph. It schedules the steps and fits of estimators, and holds no formula.

mod checks;
mod collect;
mod experiment;
mod fits;
mod fold;
mod inspect;
mod plan;
mod resources;
mod route;
mod train;
mod views;

pub use experiment::{Experiment, Loaded};
#[cfg(feature = "internals")]
pub use fold::Fold;
pub use inspect::{Inspected, RankErrors};
pub use plan::{CellPlan, Explanation, Extent, Plan};

pub use resources::Resources;
pub use route::MATRICES;
pub use train::{Trained, fit_in_place, train};
pub use views::Views;
