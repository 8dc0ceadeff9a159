//! The objects that a candidate touches, laid out so that their terms are computed in vectors.

use std::hint::select_unpredictable as select;

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::{Optimizer, terms::Terms};
use crate::{
    lanes::{LANES, vectorised},
    learn::neighbour::Neighbour,
};

/// Parallel lists with an entry per object, and room for a vector more than all objects.
pub struct Batch {
    pub objects: Vec<u32>,
    /// Whether the object is of the candidate's class.
    pub is_own: Vec<bool>,
    /// The object's nearest prototype on the side that the candidate is not on.
    pub opposite: Vec<Neighbour>,
    pub weights: Vec<f64>,
    /// Set by [`evaluate`](Self::evaluate), as is the next: the candidate as the object sees it.
    pub candidate: Vec<Neighbour>,
    /// The object's value with the candidate as its nearest prototype on that side.
    pub values: Vec<f64>,
}

impl Batch {
    pub fn new(rows: usize) -> Self {
        let room = rows + LANES;
        Self {
            objects: vec![0; room],
            is_own: vec![false; room],
            opposite: vec![Neighbour::NONE; room],
            weights: vec![0.0; room],
            candidate: vec![Neighbour::NONE; room],
            values: vec![0.0; room],
        }
    }

    /// Lists the rows where `column` is within `reach` from entry `start` on, and returns the end.
    pub fn find(&mut self, start: usize, column: &[f32], reach: &[f32]) -> usize {
        let found = &mut self.objects[start..];
        start + dispatch!(Level::new(), simd => within(simd, column, reach, found))
    }

    /// Values the first `count` entries for the candidate with this `column`.
    pub fn evaluate<T: Terms>(
        &mut self,
        count: usize,
        column: &[f32],
        terms: T,
        optimizer: Optimizer,
    ) {
        for (candidate, &row) in self.candidate.iter_mut().zip(&self.objects[..count]) {
            // It has no slot yet, and counts as the last of equally near prototypes.
            *candidate = Neighbour::new(column[row as usize], Neighbour::NONE.place());
        }
        // Whole vectors are faster than an exact count; the surplus is never read.
        let count = count.next_multiple_of(8);
        let (values, weights) = (&mut self.values[..count], &self.weights[..count]);
        let (candidate, opposite) = (&self.candidate[..count], &self.opposite[..count]);
        let is_own = &self.is_own[..count];
        vectorised(
            #[inline(always)]
            || {
                for (k, value) in values.iter_mut().enumerate() {
                    let own = select(is_own[k], candidate[k], opposite[k]);
                    let other = select(is_own[k], opposite[k], candidate[k]);
                    *value = T::margin(own, other);
                }
                for (value, &weight) in values.iter_mut().zip(weights) {
                    *value = terms.value(optimizer, *value, weight);
                }
            },
        );
    }
}

/// Stores whole vectors, so `found` needs room for one more than there are rows.
#[simd]
fn within<S: Simd>(simd: S, column: &[f32], reach: &[f32], found: &mut [u32]) -> usize {
    let lanes = S::f32s::LEN;
    let mut rows = S::u32s::from_fn(simd, |lane| lane as u32);
    let mut count = 0;
    for (column, reach) in column.chunks_exact(lanes).zip(reach.chunks_exact(lanes)) {
        let near = S::f32s::from_slice(simd, column).simd_le(S::f32s::from_slice(simd, reach));
        rows.compress(near).store_slice(&mut found[count..count + lanes]);
        count += near.to_bitmask().count_ones() as usize;
        rows += lanes as u32;
    }
    for row in column.len() / lanes * lanes..column.len() {
        found[count] = row as u32;
        count += usize::from(column[row] <= reach[row]);
    }
    count
}
