//! Lloyd's k-means, with the objects side by side in vector lanes.

use itertools::izip;

use super::Outcome;
use crate::{
    lanes::{LANES, sum, vectorised},
    learn::Trace,
    proximity::vectors::Vectors,
};

pub fn train(points: &Vectors, mut centres: Vectors, epochs: usize) -> Outcome {
    let (groups, mut trace) = (points.side_by_side(), Trace::default());
    for epoch in 0..=epochs {
        let (clusters, error) = assign(&groups, points.objects(), &centres);
        let (moved, objective) =
            (means(points, &clusters, &centres), -error / points.objects() as f64);
        if epoch == epochs || moved == centres {
            trace.end(epoch, objective);
            break;
        }
        trace.pass(epoch, || objective);
        centres = moved;
    }
    Outcome {
        centres,
        gaussians: Vec::new(),
        weights: vec![1.0; points.objects()],
        sigma: None,
        trace,
    }
}

/// Each object's nearest centre, the earliest of equal ones, and the sum of their squared distances.
pub fn assign(
    groups: &[Vec<[f64; LANES]>],
    objects: usize,
    centres: &Vectors,
) -> (Vec<usize>, f64) {
    let (mut clusters, mut errors) =
        (Vec::with_capacity(objects + LANES), Vec::with_capacity(objects + LANES));
    vectorised(
        #[inline(always)]
        || {
            for group in groups {
                let (mut nearest, mut least) = ([0; LANES], [f64::INFINITY; LANES]);
                for (j, centre) in centres.rows().enumerate() {
                    let mut sums = [0.0; LANES];
                    for (values, own) in izip!(group, centre) {
                        for lane in 0..LANES {
                            sums[lane] += (values[lane] - own) * (values[lane] - own);
                        }
                    }
                    for lane in 0..LANES {
                        let is_nearer = sums[lane] < least[lane];
                        nearest[lane] = if is_nearer { j } else { nearest[lane] };
                        least[lane] = if is_nearer { sums[lane] } else { least[lane] };
                    }
                }
                clusters.extend(nearest);
                errors.extend(least);
            }
        },
    );
    clusters.truncate(objects);
    (clusters, sum(&errors[..objects]))
}

/// A centre without an object stays.
fn means(points: &Vectors, clusters: &[usize], centres: &Vectors) -> Vectors {
    let (features, mut sums, mut counts) =
        (points.features(), vec![0.0; centres.values().len()], vec![0.0; centres.objects()]);
    for (point, &cluster) in izip!(points.rows(), clusters) {
        izip!(&mut sums[cluster * features..], point).for_each(|(sum, value)| *sum += value);
        counts[cluster] += 1.0;
    }
    for (k, (sum, &before)) in izip!(&mut sums, centres.values()).enumerate() {
        *sum = if counts[k / features] > 0.0 { *sum / counts[k / features] } else { before };
    }
    Vectors::new(features, sums)
}
