//! What is evaluated: splits of the objects, and grids of settings.

mod grid;
mod splits;
mod splits_file;

pub use grid::Grid;
pub use splits::{Scheme, Split};
