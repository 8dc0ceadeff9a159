//! What is evaluated: splits of the objects, grids of settings, and the choice among them, and
//! the tests that compare models.

pub mod bound;
mod friedman;
mod grid;
mod grouped;
mod resampled;
mod scorer;
pub mod selection;
mod splits;
mod splits_file;

pub use friedman::Ranking;
pub use grid::{Grid, Spacing};
pub use resampled::{Estimate, holm};
pub use scorer::Scorer;
pub use splits::{Population, Scheme, Split};
