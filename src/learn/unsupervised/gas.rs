//! The two neural gases on vectors. Each step moves every centre to a weighted mean.

use faer::{Mat, MatRef};
use itertools::{Itertools, izip};

use super::{Outcome, Quantizer, Schedule, nearest, rank, squared_distance};
use crate::{
    lanes::{exp, largest, ln_add, map, sum, vectorised},
    learn::{Trace, cost::beta},
    proximity::vectors::Vectors,
};

pub fn train(
    quantizer: Quantizer,
    points: &Vectors,
    mut centres: Vectors,
    schedule: Schedule,
) -> Outcome {
    let (count, clusters) = (points.objects(), centres.objects());
    let to_nearest =
        |point| nearest(centres.rows().map(|centre| squared_distance(point, centre))).1;
    let usual = || {
        Some((points.rows().map(to_nearest).sum::<f64>() / count as f64).sqrt())
            .filter(|&sigma| sigma > 0.0)
    };
    let sigma =
        (quantizer == Quantizer::GemGas).then(|| schedule.sigma.or_else(usual).unwrap_or(1.0));
    let (mut trace, mut weights, mut last) =
        (Trace::default(), Mat::zeros(count, clusters), vec![1.0; count]);
    for epoch in 0..=schedule.epochs {
        let range = schedule.range(epoch, clusters);
        let objective = weigh(points, &centres, (range, sigma), &mut weights);
        let moved = means(points, &centres, &mut weights);
        if epoch == schedule.epochs || moved == centres && schedule.is_steady(epoch) {
            trace.end(epoch, objective);
            break;
        }
        trace.pass(epoch, || objective);
        last = weights.row_iter().map(|row| row.iter().copied().fold(0.0, f64::max)).collect();
        centres = moved;
    }
    Outcome { centres, gaussians: Vec::new(), weights: last, sigma, trace }
}

/// Sets the logarithms of the `weights`, and returns the objective.
fn weigh(
    points: &Vectors,
    centres: &Vectors,
    (range, sigma): (f64, Option<f64>),
    weights: &mut Mat<f64>,
) -> f64 {
    let (mut distances, mut order) = (vec![0.0; centres.objects()], Vec::new());
    let (mut error, mut likeness) = (0.0, f64::NEG_INFINITY);
    for (i, point) in points.rows().enumerate() {
        vectorised(
            #[inline(always)]
            || {
                for (distance, centre) in izip!(&mut distances, centres.rows()) {
                    *distance = squared_distance(point, centre);
                }
            },
        );
        rank(&distances, &mut order);
        for (place, &j) in order.iter().enumerate() {
            let weight =
                -(place as f64) / range - sigma.map_or(0.0, |sigma| beta(sigma) * distances[j]);
            weights[(i, j)] = weight;
            match sigma {
                Some(_) => likeness = ln_add(likeness, weight),
                None => error += exp(weight) * distances[j],
            }
        }
    }
    if sigma.is_some() { likeness } else { -error / points.objects() as f64 }
}

/// Turns the logarithms into `weights` whose largest is 1 for each centre, so that none underflows. A
/// centre without any stays.
fn means(points: &Vectors, centres: &Vectors, weights: &mut Mat<f64>) -> Vectors {
    let total = |j| {
        let column = weights.col_as_slice_mut(j);
        let top = largest(column).max(f64::MIN);
        map(
            column,
            #[inline(always)]
            move |weight| exp((weight - top).max(-800.0)),
        );
        sum(column)
    };
    let totals = (0..centres.objects()).map(total).collect_vec();
    let sums =
        MatRef::from_column_major_slice(points.values(), points.features(), points.objects())
            * &*weights;
    let moved = |(j, (total, centre)): (usize, (f64, &[f64]))| match total > 0.0 {
        true => sums.col(j).iter().map(|sum| sum / total).collect(),
        false => centre.to_vec(),
    };
    Vectors::new(
        points.features(),
        izip!(totals, centres.rows()).enumerate().flat_map(moved).collect(),
    )
}
