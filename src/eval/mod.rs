//! What is evaluated: splits of the objects, grids of settings, and the choice among them.

mod grid;
mod grouped;
mod scorer;
pub mod selection;
mod splits;
mod splits_file;

pub use grid::{Grid, Spacing};
pub use scorer::Scorer;
pub use splits::{Population, Scheme, Split};
