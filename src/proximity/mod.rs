//! Objects, the measures that compare them, and matrices of proximities.

pub mod blocks;
mod compression;
pub mod edit;
pub mod eigen;
mod matrix;
pub mod measure;
pub mod mixture;
mod objects;
pub mod ranks;
pub mod taxonomy;
mod vdm;
pub mod vectors;

pub use compression::MAX_BYTES;
pub use matrix::{MAX_OBJECTS, Matrix, ROUNDING};
pub use objects::{Categories, Collection, Files, Kind, Strings, pick};
