//! The weighted edit distance of all pairs of strings, many pairs side by side in vector lanes.
//!
//! The recurrence counts what an alignment *saves* over deleting one string and inserting the
//! other. A gap then saves nothing, so a cell takes one addition and two maxima, and padding
//! leaves every lane's answer in the last cell.

mod costs;
mod unit;

use std::collections::{BTreeMap, BTreeSet};

use fearless_simd::{Level, SimdIntElement, dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use self::costs::COST_STEPS;
pub use self::costs::{Edit, EditCosts};
use super::{Matrix, blocks::Blocks};

/// Strings that one task compares with the others: the 16-bit lanes of the widest vectors.
const BATCH: usize = 32;
/// Rows of the recurrence advanced together, which hides the latency along a row.
const ROWS: usize = 4;

/// Strings, ready to be aligned.
pub struct Alignments {
    costs: EditCosts,
    alphabet: Vec<char>,
    /// Symbols as places in `alphabet`.
    strings: Vec<Vec<u32>>,
    longest: usize,
    /// Divides every saving, so that more sums fit 16 bits.
    unit: i64,
}

/// A string, with its row or column in the result.
type Placed<'a> = (usize, &'a [u32]);

impl Alignments {
    pub fn new(strings: &[String], costs: &EditCosts) -> Self {
        let mut alphabet = BTreeSet::new();
        alphabet.extend(strings.iter().flat_map(|string| string.chars()));
        let alphabet = Vec::from_iter(alphabet);
        let code = |symbol| alphabet.partition_point(|&other| other < symbol) as u32;
        let strings: Vec<Vec<_>> =
            strings.iter().map(|string| string.chars().map(code).collect()).collect();
        let listed = costs.substitutions.values().flat_map(BTreeMap::values).copied();
        let by_level = costs.levels.iter().flat_map(BTreeMap::values).map(|level| level.abs());
        let usual = costs.levels.is_none().then_some(COST_STEPS as i64);
        let unit = listed.chain(by_level).chain(usual).fold(2 * costs.indel, gcd);
        Self {
            costs: costs.clone(),
            alphabet,
            longest: strings.iter().map(Vec::len).max().unwrap_or(0),
            strings,
            unit,
        }
    }

    fn distances(&self, rows: &[usize], columns: &[usize]) -> Matrix {
        let placed = |objects: &[usize]| {
            Vec::from_iter(objects.iter().map(|&i| &self.strings[i][..]).enumerate())
        };
        // Of a square, only the rows of no longer strings are computed.
        let (rows, mut across) = ((rows != columns).then(|| placed(rows)), placed(columns));
        // So that a batch needs little padding.
        across.sort_by_key(|(_, string)| string.len());
        let height = rows.as_ref().map_or(across.len(), Vec::len);
        let mut matrix = Matrix::blank(height, across.len());
        let mut columns: Vec<_> = matrix.values_mut().chunks_mut(height).map(Some).collect();
        let mut columns: Vec<_> = across.iter().filter_map(|&(j, _)| columns[j].take()).collect();
        let largest_saving = self.longest as i64 * (2 * self.costs.indel / self.unit);
        columns.par_chunks_mut(BATCH).with_max_len(1).enumerate().for_each(|(batch, columns)| {
            let end = batch * BATCH + columns.len();
            let (own, rows) =
                (&across[batch * BATCH..end], rows.as_deref().unwrap_or(&across[..end]));
            if self.costs == EditCosts::default() {
                return unit::fill(self, rows, own, columns);
            }
            dispatch!(Level::new(), simd => if i16::try_from(largest_saving).is_ok() {
                fill::<_, i16>(simd, self, rows, own, columns)
            } else if i32::try_from(largest_saving).is_ok() {
                fill::<_, i32>(simd, self, rows, own, columns)
            } else {
                fill::<_, i64>(simd, self, rows, own, columns)
            });
        });
        if rows.is_none() {
            matrix.for_mirrored_pairs(|a, b| (*a, *b) = (a.max(*b), a.max(*b)));
        }
        matrix
    }
}

impl Blocks for Alignments {
    fn block(&self, rows: &[usize], columns: &[usize]) -> Result<Matrix, String> {
        Ok(self.distances(rows, columns))
    }

    fn own(&self, rows: &[usize]) -> Result<Vec<f32>, String> {
        Ok(vec![0.0; rows.len()])
    }
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// Fills the `columns` of the `own` strings, whose longest is the last.
#[simd]
fn fill<S: Simd, E>(
    simd: S,
    task: &Alignments,
    rows: &[Placed],
    own: &[Placed],
    columns: &mut [&mut [f32]],
) where
    E: SimdIntElement + TryFrom<i64> + Into<i64> + From<i8>,
{
    let Alignments { costs, alphabet, unit, .. } = task;
    let lanes = E::Native::<S>::LEN;
    let zero = E::Native::<S>::splat(simd, E::from(0));
    for (own, columns) in own.chunks(lanes).zip(columns.chunks_mut(lanes)) {
        let width = own[own.len() - 1].1.len();

        // What each symbol saves against each position of each lane; a last row of zeros pads.
        let mut profile = vec![vec![zero; width]; alphabet.len() + 1];
        for (&symbol, profile) in alphabet.iter().zip(&mut profile) {
            let saving = |&other| E::try_from(costs.saving(symbol, other) / unit).ok();
            let savings: Vec<E> = alphabet.iter().filter_map(saving).collect();
            for (lane, &(_, string)) in own.iter().enumerate() {
                for (position, &other) in profile.iter_mut().zip(string) {
                    position.as_mut_slice()[lane] = savings[other as usize];
                }
            }
        }

        let mut row = vec![zero; width];
        for &(object, string) in rows {
            row.fill(zero);
            for symbols in string.chunks(ROWS) {
                let savings: [&[_]; ROWS] = std::array::from_fn(|r| {
                    &profile[symbols.get(r).map_or(alphabet.len(), |&symbol| symbol as usize)]
                        [..width]
                });
                let (mut left, mut corner) = ([zero; ROWS], zero);
                for (position, cell) in row[..width].iter_mut().enumerate() {
                    let (mut above, mut diagonal) = (*cell, corner);
                    corner = above;
                    for r in 0..ROWS {
                        above = (diagonal + savings[r][position]).max(left[r]).max(above);
                        diagonal = std::mem::replace(&mut left[r], above);
                    }
                    *cell = above;
                }
            }
            let saved = row.last().unwrap_or(&zero).as_slice();
            for ((column, (_, other)), &saved) in columns.iter_mut().zip(own).zip(saved) {
                let cost = (string.len() + other.len()) as i64 * costs.indel - saved.into() * unit;
                column[object] = (cost as f64 / COST_STEPS) as f32;
            }
        }
    }
}
