//! Deals whole groups of objects into parts that are as near to stratified as the groups allow.

use itertools::Itertools;
use rand::{Rng, RngExt};

use crate::learn::class_count;

/// A part for each of `shares`, none of them empty. There must be as many `groups`.
///
/// Each group goes where it least raises `Σ (share of a class in a part)² / (the part's share)`,
/// which is lowest when each part has its share of every class.
pub fn deal(
    groups: Vec<Vec<usize>>,
    labels: &[usize],
    shares: &[f64],
    random: &mut impl Rng,
) -> Vec<Vec<usize>> {
    let mut class_sizes = vec![0f64; class_count(labels)];
    labels.iter().for_each(|&class| class_sizes[class] += 1.0);
    // Large groups tend to come first, since small ones even out what they leave.
    let turns =
        groups.into_iter().map(|group| (random.random::<f64>() * group.len() as f64, group));
    let groups = turns.collect_vec().into_iter().sorted_by(|a, b| b.0.total_cmp(&a.0));

    let mut parts = vec![Vec::new(); shares.len()];
    let mut counts = vec![vec![0.0; class_sizes.len()]; shares.len()];
    for (left, (_, group)) in (1..=groups.len()).rev().zip(groups) {
        let sizes = group.iter().counts_by(|&object| labels[object]);
        let rise = |part: usize| {
            let of_object = |&object: &usize| {
                let class = labels[object];
                (counts[part][class] + sizes[&class] as f64 / 2.0) / class_sizes[class].powi(2)
            };
            group.iter().map(of_object).sum::<f64>() / shares[part]
        };
        let must_fill = left == parts.iter().filter(|part| part.is_empty()).count();
        let open = (0..parts.len()).filter(|&part| !must_fill || parts[part].is_empty());
        // The bits of floats that are not negative sort as their values do.
        let part = open.min_by_key(|&p| (rise(p).to_bits(), parts[p].len())).expect("a part");
        group.iter().for_each(|&object| counts[part][labels[object]] += 1.0);
        parts[part].extend(group);
    }
    parts
}
