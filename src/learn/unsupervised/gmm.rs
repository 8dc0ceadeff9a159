//! A mixture of Gaussians with full covariances, fitted by EM.

use faer::Mat;
use itertools::Itertools;

use super::{Outcome, kmeans};
use crate::{
    lanes::{combine, dot, map, sum},
    learn::Trace,
    learn::gaussians::{Gaussian, posteriors},
    proximity::vectors::Vectors,
};

/// This share of the features' mean variance is added to each variance, or a Gaussian on few objects
/// would collapse.
const RIDGE: f64 = 1e-6;
/// A smaller gain in the mean log-likelihood ends the fit.
const TOLERANCE: f64 = 1e-8;
pub const MAX_FEATURES: usize = 2000;

/// From the clusters of these `centres`. The points' mean squared length is about 1.
pub fn train(points: &Vectors, centres: &Vectors, epochs: usize) -> Result<Outcome, String> {
    let (clusters, _) = kmeans::assign(&points.side_by_side(), points.objects(), centres);
    let points = &points.by_feature();
    let shares = (0..centres.objects())
        .map(|j| clusters.iter().map(|&own| f64::from(own == j)).collect_vec());
    let (mut state, mut trace, mut epoch) =
        (State::after(&shares.collect_vec(), points)?, Trace::default(), 0);
    while epoch < epochs {
        // Near the end, the ridge can even make the likelihood fall.
        let next = State::after(&state.shares, points)?;
        if next.likelihood - state.likelihood < TOLERANCE {
            break;
        }
        trace.pass(epoch, || state.likelihood);
        (state, epoch) = (next, epoch + 1);
    }
    let State { gaussians, shares, likelihood } = state;
    trace.end(epoch, likelihood);
    let centres =
        Vectors::new(points.ncols(), gaussians.iter().flat_map(|own| own.mean.clone()).collect());
    let weights =
        (0..points.nrows()).map(|i| shares.iter().map(|own| own[i]).fold(0.0, f64::max)).collect();
    Ok(Outcome { centres, gaussians, weights, sigma: None, trace })
}

struct State {
    gaussians: Vec<Gaussian>,
    /// By Gaussian, then by point.
    shares: Vec<Vec<f64>>,
    likelihood: f64,
}

impl State {
    /// A maximisation step and an expectation step.
    fn after(shares: &[Vec<f64>], points: &Mat<f64>) -> Result<Self, String> {
        let gaussians: Vec<_> = shares.iter().map(|shares| fitted(points, shares)).try_collect()?;
        let (shares, totals) = posteriors(&gaussians, points);
        Ok(Self { gaussians, shares, likelihood: totals.iter().sum::<f64>() / totals.len() as f64 })
    }
}

/// The maximisation step for one Gaussian, which has these `shares` of the points.
fn fitted(points: &Mat<f64>, shares: &[f64]) -> Result<Gaussian, String> {
    let (features, total) = (points.ncols(), sum(shares) + f64::EPSILON);
    let mean = (0..features).map(|f| dot(points.col_as_slice(f), shares) / total).collect_vec();
    let (mut roots, mut offsets) = (shares.to_vec(), points.clone());
    map(&mut roots, move |share| (share / total).sqrt());
    for (f, &mean) in mean.iter().enumerate() {
        combine(offsets.col_as_slice_mut(f), &roots, move |value, root| root * (value - mean));
    }
    let (scatter, ridge) = (offsets.transpose() * &offsets, RIDGE / features as f64);
    Gaussian::new(total / shares.len() as f64, mean, |i, j| {
        scatter[(i, j)] + ridge * f64::from(i == j)
    })
    .ok_or_else(|| "a Gaussian has collapsed".into())
}
