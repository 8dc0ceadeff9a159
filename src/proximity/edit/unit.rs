//! The edit distance with unit costs, by Myers's bit vectors (1999) in Hyyrö's form for several
//! words. Each lane holds one string, a bit for each of its symbols.

use super::{Alignments, BATCH, Placed};
use crate::lanes::vectorised;

const BITS: usize = u32::BITS as usize;

type Lanes = [u32; BATCH];

/// Fills the `columns` of the `own` strings, whose longest is the last.
pub(super) fn fill(task: &Alignments, rows: &[Placed], own: &[Placed], columns: &mut [&mut [f32]]) {
    let (alphabet, longest) = (&task.alphabet, own[own.len() - 1].1.len());
    // For each word: where each symbol stands, and which bits are within the strings.
    let mut words = vec![(vec![[0; BATCH]; alphabet.len()], [0; BATCH]); longest.div_ceil(BITS)];
    for (lane, (_, string)) in own.iter().enumerate() {
        for (position, &symbol) in string.iter().enumerate() {
            let (places, within): &mut (Vec<Lanes>, Lanes) = &mut words[position / BITS];
            places[symbol as usize][lane] |= 1 << (position % BITS);
            within[lane] |= 1 << (position % BITS);
        }
    }
    let mut carries = vec![[[0; BATCH]; 2]; task.longest];
    vectorised(
        #[inline(always)]
        || {
            for &(object, string) in rows {
                let mut distances = [string.len() as u32; BATCH];
                for (word, (places, within)) in words.iter().enumerate() {
                    let [rises, falls] = match (word == 0, word + 1 == words.len()) {
                        (true, true) => advance::<true, true>(places, string, &mut carries),
                        (true, false) => advance::<true, false>(places, string, &mut carries),
                        (false, true) => advance::<false, true>(places, string, &mut carries),
                        (false, false) => advance::<false, false>(places, string, &mut carries),
                    };
                    for lane in 0..BATCH {
                        distances[lane] += (rises[lane] & within[lane]).count_ones();
                        distances[lane] -= (falls[lane] & within[lane]).count_ones();
                    }
                }
                for (column, distance) in columns.iter_mut().zip(distances) {
                    column[object] = distance as f32;
                }
            }
        },
    );
}

/// Where the last column of the recurrence rises and where it falls, within one word. `carries`
/// has, for each symbol, whether the row between two words rises or falls there.
#[inline(always)]
fn advance<const FIRST: bool, const LAST: bool>(
    places: &[Lanes],
    string: &[u32],
    carries: &mut [[Lanes; 2]],
) -> [Lanes; 2] {
    let (mut rises, mut falls) = ([u32::MAX; BATCH], [0; BATCH]);
    for (&symbol, carry) in string.iter().zip(carries) {
        let matches = places[symbol as usize];
        let [rose, fell] = if FIRST { [[1; BATCH], [0; BATCH]] } else { *carry };
        for lane in 0..BATCH {
            let (matches, rise) = (matches[lane] | fell[lane], rises[lane]);
            let level = ((matches & rise).wrapping_add(rise) ^ rise) | matches | falls[lane];
            let (up, down) = (falls[lane] | !(level | rise), level & rise);
            if !LAST {
                (carry[0][lane], carry[1][lane]) = (up >> (BITS - 1), down >> (BITS - 1));
            }
            let (up, down) = (up << 1 | rose[lane], down << 1 | fell[lane]);
            (rises[lane], falls[lane]) = (down | !(level | up), up & level);
        }
    }
    [rises, falls]
}
