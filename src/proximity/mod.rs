//! Proximity matrices, the measures that make them, and their conversions and corrections.

pub mod conversion;
pub mod correction;
pub mod edit;
mod matrix;
pub mod vdm;

pub use matrix::{Dissimilarities, MAX_OBJECTS, Matrix};
