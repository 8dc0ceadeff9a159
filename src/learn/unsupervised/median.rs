//! Median neural gas (Cottrell, Hammer, Hasenfuß and Villmann, 2006), whose centres are objects.

use faer::Mat;
use itertools::Itertools;
use rand::Rng;

use super::{Schedule, far_apart, nearest, rank};
use crate::{
    lanes::exp,
    learn::{Trace, Training},
};

/// This many distinct ones of `objects`, and the course of the objective.
pub fn train(
    training: &Training,
    objects: &[usize],
    count: usize,
    schedule: Schedule,
    random: &mut impl Rng,
) -> (Vec<usize>, Trace) {
    let size = objects.len();
    let mut block = Mat::<f32>::zeros(size, size);
    for (place, &j) in objects.iter().enumerate() {
        let column = training.column(j);
        block
            .col_as_slice_mut(place)
            .iter_mut()
            .zip(objects)
            .for_each(|(entry, &i)| *entry = column[i]);
    }
    let mut centres = far_apart(size, count, |i, j| block[(i, j)].into(), random);
    let (mut trace, mut weights, mut order) =
        (Trace::default(), Mat::<f32>::zeros(size, count), Vec::new());
    for epoch in 0..=schedule.epochs {
        // Weights that single precision would hold as subnormal numbers slow the product down.
        let by_rank = (0..count).map(|place| exp(-(place as f64) / schedule.range(epoch, count)));
        let (by_rank, mut objective) =
            (by_rank.map(|weight| if weight < 1e-12 { 0.0 } else { weight }).collect_vec(), 0.0);
        for i in 0..size {
            let distances = centres.iter().map(|&j| f64::from(block[(i, j)])).collect_vec();
            rank(&distances, &mut order);
            for (&j, weight) in order.iter().zip(&by_rank) {
                weights[(i, j)] = *weight as f32;
                objective -= weight * distances[j] / size as f64;
            }
        }
        let (costs, mut moved) = (block.transpose() * &weights, centres.clone());
        for j in 0..count {
            let mut own = costs.col(j).iter().map(|&cost| f64::from(cost)).collect_vec();
            let present = own[moved[j]];
            moved.iter().for_each(|&taken| own[taken] = f64::INFINITY);
            let (best, cost) = nearest(own.into_iter());
            if cost < present {
                moved[j] = best;
            }
        }
        if epoch == schedule.epochs || moved == centres && schedule.is_steady(epoch) {
            trace.end(epoch, objective);
            break;
        }
        trace.pass(epoch, || objective);
        centres = moved;
    }
    (centres.into_iter().map(|place| objects[place]).collect(), trace)
}
