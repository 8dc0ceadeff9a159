//! Corrections that make an indefinite kernel positive semi-definite.
//!
//! Clip and flip choose among the axes of the pseudo-Euclidean embedding, and square is the kernel
//! of the rows, so all but shift are in [`embedding`](super::embedding).

use super::Matrix;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Correction {
    None,
    Clip,
    Flip,
    Shift,
    Square,
}

impl Correction {
    pub const NAMED: [(&str, Self); 5] = [
        ("none", Self::None),
        ("clip", Self::Clip),
        ("flip", Self::Flip),
        ("shift", Self::Shift),
        ("square", Self::Square),
    ];
}

/// `P − λ·I` on the training block, for its `most_negative` eigenvalue. New rows stay as they are.
pub fn shift(kernel: &Matrix, training: &[usize], most_negative: f64) -> Result<Matrix, String> {
    let mut shifted = kernel.clone();
    for &i in training {
        shifted.column_mut(i)[i] = (f64::from(kernel.get(i, i)) - most_negative) as f32;
    }
    shifted.finite("kernel value")
}
