//! What is evaluated: splits of the objects, grids of settings, and the choice among them, and
//! the tests that compare models.

pub mod bound;
mod estimates;
mod friedman;
mod grid;
mod grouped;
mod inference;
mod scorer;
pub mod selection;
mod splits;
mod splits_file;

#[cfg(feature = "internals")]
pub use estimates::Estimate;
pub use estimates::holm;
pub use friedman::Ranking;
pub use grid::{Grid, Spacing};
pub use inference::{Difference, Method, Sample, TestSets};
pub use scorer::Scorer;
pub use splits::{Population, Scheme, Split};
