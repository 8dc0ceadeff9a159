//! Proximity matrices, the measures that make them, and their conversions and corrections.

pub mod blocks;
pub mod compression;
pub mod conversion;
pub mod correction;
pub mod edit;
pub mod eigen;
pub mod embedding;
mod matrix;
pub mod mixture;
pub mod nystroem;
pub mod ranks;
pub mod taxonomy;
pub mod vdm;
pub mod vectors;

pub use matrix::{MAX_OBJECTS, Matrix, ROUNDING};
