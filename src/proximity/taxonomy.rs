//! Which properties of a metric a matrix has, and what that makes it (Tables 3.1 to 3.3 of the
//! thesis). A verdict holds for the matrix, not for the measure behind it.

use itertools::{Itertools, iproduct, izip};
use rayon::prelude::*;
use serde::Serialize;

use super::{Matrix, ROUNDING};
use crate::lanes::vectorised;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Property {
    /// The minimum principle, or for a similarity the maximum principle.
    Principle,
    NonNegativity,
    WeakConsistency,
    StrongConsistency,
    Reflexivity,
    Symmetry,
    Definiteness,
    Triangle,
    Ultra,
}

#[derive(Clone, Debug)]
pub struct Verdict {
    pub property: Property,
    /// Objects, ordered pairs or ordered triples.
    pub cases: u64,
    pub violations: u64,
    /// The objects of the worst violation.
    pub example: Option<Vec<usize>>,
}

/// How many cases fail, and the largest excess with its objects.
#[derive(Default)]
struct Tally(u64, Option<(f32, Vec<usize>)>);

impl Tally {
    fn of(count: u64, excess: f32, objects: &[usize]) -> Self {
        Self(count, (count > 0).then(|| (excess, objects.into())))
    }

    /// The earlier example stays, unless the later is worse.
    fn and(self, later: Self) -> Self {
        let is_worse = later.1.as_ref().is_some_and(|b| self.1.as_ref().is_none_or(|a| b.0 > a.0));
        Self(self.0 + later.0, if is_worse { later.1 } else { self.1 })
    }
}

/// In the order of [`Property`]. The two inequalities are checked among the objects of `sample`.
pub fn verdicts(matrix: &Matrix, is_similarity: bool, sample: &[usize]) -> Vec<Verdict> {
    let (n, sign) = (matrix.size(), if is_similarity { -1.0 } else { 1.0 });
    let rounding = ROUNDING * matrix.values().iter().fold(0.0, |most, value| value.abs().max(most));
    let diagonal = (0..n).map(|i| matrix.get(i, i)).collect_vec();
    let verdict = |property, cases: usize, Tally(violations, worst)| Verdict {
        property,
        cases: cases as u64,
        violations,
        example: worst.map(|(_, objects)| objects),
    };
    let of_objects = |property, excess: &dyn Fn(usize) -> f32| {
        let tallies = (0..n).map(|i| Tally::of((excess(i) > rounding).into(), excess(i), &[i]));
        verdict(property, n, tallies.fold(Tally::default(), Tally::and))
    };
    let of_pairs =
        |property, with_diagonal: bool, excess: &(dyn Fn(f32, usize, usize) -> f32 + Sync)| {
            let of_column = |j: usize| {
                let entries =
                    matrix.column(j).iter().enumerate().filter(|&(i, _)| with_diagonal || i != j);
                let failing = entries
                    .map(|(i, &value)| (excess(value, i, j), i))
                    .filter(|&(by, _)| by > rounding);
                let (count, (by, i)) = failing.fold((0, (0.0, 0)), |(count, worst), own| {
                    (count + 1, if own.0 > worst.0 { own } else { worst })
                });
                Tally::of(count, by, &[i, j])
            };
            let tally = (0..n).into_par_iter().map(of_column).reduce(Tally::default, Tally::and);
            verdict(property, n * (n - usize::from(!with_diagonal)), tally)
        };
    let block = Matrix::from_fn(sample.len(), |i, j| sign * matrix.get(sample[i], sample[j]));
    let of_triples = |property, mut tally: Tally| {
        tally
            .1
            .iter_mut()
            .flat_map(|(_, objects)| objects)
            .for_each(|object| *object = sample[*object]);
        verdict(property, (0..3).map(|less| sample.len().saturating_sub(less)).product(), tally)
    };
    let own_term = |j: usize| if is_similarity { block.get(j, j) } else { 0.0 };
    vec![
        of_pairs(Property::Principle, false, &|v, i, j| {
            (sign * (diagonal[i] - v)).max(sign * (diagonal[j] - v))
        }),
        of_pairs(Property::NonNegativity, true, &|value, _, _| -value),
        of_objects(Property::WeakConsistency, &|_| 0.0),
        of_objects(Property::StrongConsistency, &|i| (diagonal[i] - diagonal[0]).abs()),
        of_objects(Property::Reflexivity, &|i| (diagonal[i] - f32::from(is_similarity)).abs()),
        of_pairs(Property::Symmetry, false, &|value, i, j| (value - matrix.get(j, i)).abs()),
        of_pairs(Property::Definiteness, false, &|v, i, j| {
            if v == diagonal[i] || v == diagonal[j] { f32::MAX } else { 0.0 }
        }),
        of_triples(
            Property::Triangle,
            triples(&block, rounding, |ij, jk, j| ij + jk - own_term(j)),
        ),
        of_triples(Property::Ultra, triples(&block, rounding, |ij, jk, _| ij.max(jk))),
    ]
}

/// The distinct `i`, `j`, `k` whose `d(i,k)` exceeds the `bound` of `d(i,j)`, `d(j,k)` and `j`.
fn triples(d: &Matrix, rounding: f32, bound: impl Fn(f32, f32, usize) -> f32 + Sync) -> Tally {
    let through = |j: usize, k: usize| {
        let (jk, limit) = (d.get(j, k), |ij: f32, jk: f32| bound(ij, jk, j));
        let excess = |i: usize| d.get(i, k) - limit(d.get(i, j), jk);
        let (all, highest) = vectorised(
            #[inline(always)]
            || {
                let (mut count, mut highest) = (0u32, 0);
                for (&ik, &ij) in izip!(d.column(k), d.column(j)) {
                    let excess = ik - limit(ij, jk);
                    count += u32::from(excess > rounding);
                    // The bits of floats that are not negative sort as their values do.
                    highest = highest.max(excess.to_bits() as i32);
                }
                (count, f32::from_bits(highest as u32))
            },
        );
        (
            u64::from(all) - [j, k].into_iter().filter(|&i| excess(i) > rounding).count() as u64,
            highest,
        )
    };
    let of_end = |k: usize| {
        let counts = (0..d.size())
            .filter(|&j| j != k)
            .map(|j| (through(j, k), j))
            .filter(|((count, _), _)| *count > 0)
            .collect_vec();
        let Some(&(_, j)) = counts.iter().rev().max_by(|a, b| a.0.1.total_cmp(&b.0.1)) else {
            return Tally::default();
        };
        let excesses = iproduct!(0..d.size(), [j]).filter(|&(i, j)| i != j && i != k);
        let excesses = excesses.map(|(i, j)| (d.get(i, k) - bound(d.get(i, j), d.get(j, k), j), i));
        let (by, i) = excesses.max_by(|a, b| a.0.total_cmp(&b.0)).expect("a violation");
        Tally::of(counts.iter().map(|((count, _), _)| count).sum(), by, &[i, j, k])
    };
    (0..d.size()).into_par_iter().map(of_end).reduce(Tally::default, Tally::and)
}

/// The strictest type whose properties all hold, if any.
pub fn type_of(verdicts: &[Verdict], is_similarity: bool) -> Option<&'static str> {
    const TYPES: [[&str; 2]; 9] = [
        ["basic dissimilarity", "basic similarity"],
        ["primitive dissimilarity", "primitive similarity"],
        ["weakly consistent dissimilarity", "weakly consistent similarity"],
        ["strongly consistent dissimilarity", "strongly consistent similarity"],
        ["hollow metric", "hollow similarity"],
        ["pre-metric", "pre-similarity"],
        ["quasi-metric", "quasi-similarity"],
        ["metric", "Minkowski-like similarity"],
        ["ultrametric", "ultra similarity"],
    ];
    let holds = |property: Property| verdicts[property as usize].violations == 0;
    let held = verdicts.iter().take_while(|verdict| verdict.violations == 0).count();
    let names = match held == Property::Definiteness as usize && holds(Property::Triangle) {
        true => ["semi-metric", "semi-similarity"],
        false => TYPES[held.checked_sub(1)?],
    };
    Some(names[usize::from(is_similarity)])
}
