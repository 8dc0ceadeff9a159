//! The order in which objects count as near.

/// A training object or a prototype as another object sees it. Ordered by dissimilarity, then by
/// its place in the list of training objects or of prototypes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Neighbour(u64);

impl Neighbour {
    /// Stands in for a missing neighbour, behind every real one.
    pub const NONE: Self = Self::new(f32::MAX, u32::MAX as usize);

    #[inline(always)]
    pub const fn new(dissimilarity: f32, place: usize) -> Self {
        // The bits of floats that are not negative sort as their values do; `abs` is for −0.
        Self((dissimilarity.abs().to_bits() as u64) << 32 | place as u64)
    }

    #[inline(always)]
    pub fn dissimilarity(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32)
    }

    #[inline(always)]
    pub fn place(self) -> usize {
        self.0 as u32 as usize
    }
}
