//! Turns a spec into a graph: the only place where the executor meets the science.

mod checks;
mod collect;
mod experiment;
mod feed;
mod fits;
mod fold;
mod inspect;
mod measure;
mod plan;
mod predict;
mod resources;
mod route;
mod stream;
mod train;
mod views;

pub use experiment::{Experiment, Loaded};
#[cfg(feature = "internals")]
pub use fold::Fold;
pub use inspect::{Inspected, RankErrors};
pub use plan::{CellPlan, Explanation, Extent, Plan};
pub use predict::{Predictor, Verdict};
pub use resources::Resources;
pub use stream::MATRICES;
pub use train::{Trained, train};
pub use views::Views;
