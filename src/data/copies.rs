//! Finds objects that are listed more than once, so that no split tests a copy of a training object.
//!
//! Equal objects are natural where there are few possible ones, as with a handful of yes-or-no
//! features. They count as copies only where chance can't explain them.

use std::{collections::HashMap, hash::Hash};

use itertools::Itertools;
use rayon::prelude::*;

use super::{Dataset, Objects, objects::hashed_halves};
use crate::{
    dag::Key,
    proximity::{Collection, Matrix, ROUNDING, blocks::Blocks},
};

/// Copies are this many times more frequent than chance would make equal objects. On Voting,
/// equal objects are 5 times more frequent than the estimate; on iris listed twice, 108 times.
const SURPRISE: f64 = 20.0;
/// Shorter objects, such as words, recur naturally. One number is this long.
const LEAST_BYTES: usize = 8;
/// The objects whose nearest neighbours tell whether a matrix has many ties.
const SAMPLE: usize = 200;
/// The columns of a matrix that one thread reads at a time.
const STRIP: usize = 32;

impl Dataset {
    /// Joins the groups of objects that are copies of each other.
    pub(super) fn with_copies_grouped(self) -> Result<Self, String> {
        let sets = copies(&self.objects)?;
        if sets.is_empty() {
            return Ok(self);
        }
        let objects = self.labels.len();
        let groups = self.groups.clone().unwrap_or_else(|| (0..objects).collect());
        // Each group points to one that it has joined, or else to itself.
        let mut joined = (0..objects).collect_vec();
        let root = |joined: &mut [usize], mut group: usize| {
            while joined[group] != group {
                joined[group] = joined[joined[group]];
                group = joined[group];
            }
            group
        };
        for (&a, &b) in sets.iter().flat_map(|set| set.iter().tuple_windows()) {
            let [a, b] = [a, b].map(|object| root(&mut joined, groups[object]));
            joined[b] = a;
        }
        let groups = Some(numbered(groups.iter().map(|&group| root(&mut joined, group))));
        let copies = sets.iter().map(|set| set.len() - 1).sum();
        Ok(Self { key: Key::of("data with copies", (self.key, &groups)), groups, copies, ..self })
    }
}

/// The sets of equal objects that can't be coincidence.
fn copies(objects: &Objects) -> Result<Vec<Vec<usize>>, String> {
    let count = objects.count;
    let mut sets = match objects.collection() {
        Some(objects) => of_objects(objects),
        None => of_matrix(&*objects.data.blocks(), count)?,
    };
    // What over a tenth of all objects are, such as all zeros, is an ordinary value.
    sets.retain(|set| set.len() <= (count / 10).max(5));
    Ok(sets)
}

/// Two objects are equal by chance about as often as their first halves are, times the chance that
/// their second halves are. Both chances are counted among the pairs of different objects.
fn of_objects(objects: &dyn Collection) -> Vec<Vec<usize>> {
    let (count, halves) = (objects.count(), hashed_halves(objects));
    let mut sets = equal_sets(&halves);
    if sets.is_empty() {
        return sets;
    }
    let pairs = |size: usize| (size * (size - 1) / 2) as f64;
    let pairs_in = |sets: &[Vec<usize>]| sets.iter().map(|set| pairs(set.len())).sum::<f64>();
    let equal = pairs_in(&sets);
    let [first, second] =
        [0, 1].map(|half| pairs_in(&equal_sets(halves.iter().map(|both| both[half]))) - equal);
    // One more pair each keeps a few objects from making anything look impossible.
    let by_chance = (first + 1.0) * (second + 1.0) / (pairs(count) - equal);
    // At that ratio, one pair would be a coincidence in every twentieth data set.
    let surprise = if equal == 1.0 { 5.0 * SURPRISE } else { SURPRISE };
    sets.retain(|set| {
        equal > surprise * by_chance && objects.halves(set[0]).concat().len() >= LEAST_BYTES
    });
    sets
}

/// The places of equal `values`, where there are two or more.
fn equal_sets(values: impl IntoIterator<Item: Eq + Hash>) -> Vec<Vec<usize>> {
    let numbers = numbered(values);
    let mut sets = vec![Vec::new(); numbers.len()];
    numbers.into_iter().enumerate().for_each(|(place, number)| sets[number].push(place));
    sets.retain(|set| set.len() > 1);
    sets
}

/// Numbers the distinct `values` in order of appearance.
fn numbered(values: impl IntoIterator<Item: Eq + Hash>) -> Vec<usize> {
    let mut numbers = HashMap::new();
    let number = |value| {
        let next = numbers.len();
        *numbers.entry(value).or_insert(next)
    };
    values.into_iter().map(number).collect()
}

/// Objects are equal if their rows and columns are, but for rounding.
fn of_matrix(matrix: &dyn Blocks, count: usize) -> Result<Vec<Vec<usize>>, String> {
    let all = (0..count).collect_vec();
    let of_strip = |strip: &[usize]| {
        let block = matrix.block(&all, strip)?;
        let typical = typical_size(block.values());
        let is_near = |a: f32, b: f32| (a - b).abs() <= ROUNDING * a.abs().max(typical);
        let first_equal = |(place, &object): (usize, &usize)| {
            let column = block.column(place);
            let as_near_as_itself =
                column[..object].iter().positions(|&value| is_near(value, column[object]));
            let agrees_in_strip = |&other: &usize| {
                (0..strip.len()).all(|j| is_near(block.get(other, j), block.get(object, j)))
            };
            for other in as_near_as_itself.filter(agrees_in_strip) {
                let theirs = matrix.block(&all, &[other])?;
                if theirs.values().iter().zip(column).all(|(&a, &b)| is_near(a, b)) {
                    return Ok(other);
                }
            }
            Ok(object)
        };
        strip.iter().enumerate().map(first_equal).collect::<Result<Vec<_>, String>>()
    };
    let firsts = all.par_chunks(STRIP).map(of_strip).collect::<Result<Vec<_>, _>>()?.concat();
    let (sets, distinct) = (equal_sets(&firsts), firsts.iter().copied().unique().collect_vec());
    if sets.is_empty() {
        return Ok(sets);
    }
    let sample = (0..distinct.len()).step_by(distinct.len().div_ceil(SAMPLE)).collect_vec();
    let block =
        matrix.block(&distinct, &sample.iter().map(|&place| distinct[place]).collect_vec())?;
    Ok(if has_many_ties(&block, &sample) { Vec::new() } else { sets })
}

/// True if the proximities come in coarse steps, and the nearest objects are only a few steps apart,
/// so that no step at all is an ordinary value too. Column `j` belongs to the object in row `own[j]`.
fn has_many_ties(block: &Matrix, own: &[usize]) -> bool {
    let rounding = ROUNDING * typical_size(block.values());
    let gaps = |j: usize| {
        let others = block.column(j).iter().enumerate().filter(move |&(i, _)| i != own[j]);
        others.map(move |(i, value)| {
            ((value - block.get(own[j], j)).abs(), [i.min(own[j]), i.max(own[j])])
        })
    };
    let nearest = (0..own.len()).filter_map(|j| gaps(j).min_by(|a, b| a.0.total_cmp(&b.0)));
    let nearest = nearest
        .unique_by(|&(_, pair)| pair)
        .map(|(gap, _)| gap)
        .sorted_by(f32::total_cmp)
        .collect_vec();
    let runs = nearest.chunk_by(|a, b| b - a <= rounding);
    let tied: usize = runs.map(<[f32]>::len).filter(|&length| length > 1).sum();

    let above = |floor: f32| {
        (0..own.len())
            .flat_map(gaps)
            .map(|(gap, _)| gap)
            .filter(|&gap| gap > floor + rounding)
            .fold(f32::INFINITY, f32::min)
    };
    let smallest = above(0.0);
    4 * tied > nearest.len() && above(above(smallest)) >= 1.5 * smallest
}

/// The median size in a sample, which a few huge `values` don't move.
fn typical_size(values: &[f32]) -> f32 {
    let sample = values.iter().step_by(values.len().div_ceil(101)).map(|value| value.abs());
    let sample = sample.sorted_by(f32::total_cmp).collect_vec();
    sample[sample.len() / 2]
}
