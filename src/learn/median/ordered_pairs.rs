//! How many pairs of a positive and a negative object are in the right order, ties counting ½.
//!
//! A histogram settles all pairs but those within a bin. Only if these could matter are their objects
//! sorted.

use itertools::izip;

use crate::lanes::vectorised;

#[derive(Default)]
pub struct OrderedPairs {
    /// The lowest score, and the bins for each unit above it.
    range: [f64; 2],
    /// By object.
    bins: Vec<u32>,
    /// By side, then by bin.
    counts: [Vec<u32>; 2],
    /// By side: the scores in bins that have both.
    doubtful: [Vec<f64>; 2],
}

impl OrderedPairs {
    /// With bins that suit scores like these.
    pub fn new(scores: &[f64]) -> Self {
        let bins = scores.len().div_ceil(2);
        let [low, high] =
            [f64::min, f64::max].map(|pick| scores.iter().copied().fold(scores[0], pick));
        Self {
            range: [low, bins as f64 / (high - low).max(1e-9)],
            bins: vec![0; scores.len()],
            counts: [vec![0; bins], vec![0; bins]],
            doubtful: Default::default(),
        }
    }

    /// Of `scores` that start with those of the `positives`. A count of at most `bar` is an estimate.
    pub fn count(&mut self, scores: &[f64], positives: usize, bar: f64) -> f64 {
        /// Adding this rounds to a whole number, which then stands in the low bits.
        const ROUNDER: f64 = (1u64 << 52) as f64;
        let Self { range: [low, density], bins, counts, doubtful } = self;
        let (low, density, last) = (*low, *density, (counts[0].len() - 1) as f64);
        let objects = izip!(&mut *bins, scores);
        vectorised(
            #[inline(always)]
            move || {
                for (bin, score) in objects {
                    *bin = (((score - low) * density).clamp(0.0, last) + ROUNDER).to_bits() as u32;
                }
            },
        );
        let sides = [0..positives, positives..scores.len()];
        for (counts, side) in izip!(&mut *counts, sides.clone()) {
            counts.fill(0);
            bins[side].iter().for_each(|&bin| counts[bin as usize] += 1);
        }
        let (mut below, mut sure, mut open) = (0, 0, 0);
        for (&positives, &negatives) in izip!(&counts[0], &counts[1]) {
            sure += u64::from(positives) * below;
            open += u64::from(positives) * u64::from(negatives);
            below += u64::from(negatives);
        }
        if (sure + open) as f64 <= bar {
            return sure as f64 + open as f64 / 2.0;
        }

        // Sorting counts the pairs between two such bins once more.
        let (mut below, mut twice) = (0, 0);
        for (&positives, &negatives) in izip!(&counts[0], &counts[1]) {
            let is_shared = u64::from(positives.min(negatives) > 0);
            twice += is_shared * u64::from(positives) * below;
            below += is_shared * u64::from(negatives);
        }
        for (doubtful, side, others) in izip!(&mut *doubtful, sides, counts.iter().rev()) {
            let shared = side.filter(|&object| others[bins[object] as usize] > 0);
            doubtful.splice(.., shared.map(|object| scores[object]));
            doubtful.sort_unstable_by(f64::total_cmp);
        }
        (sure - twice) as f64 + of_sorted(&doubtful[0], &doubtful[1])
    }
}

fn of_sorted(positives: &[f64], negatives: &[f64]) -> f64 {
    let (mut lower, mut not_higher, mut halves) = (0, 0, 0);
    for score in positives {
        lower += negatives[lower..].iter().take_while(|&other| other < score).count();
        not_higher += negatives[not_higher..].iter().take_while(|&other| other <= score).count();
        halves += lower + not_higher;
    }
    halves as f64 / 2.0
}
