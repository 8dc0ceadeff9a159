//! Models that find clusters without labels: k-means, the Gaussian mixture, and three neural gases.
//!
//! Where there are labels, a cluster afterwards gets those of its training objects, so that it can
//! stand in a table with the classifiers.

mod gas;
mod gmm;
mod kmeans;
mod learner;
pub(super) mod median;
mod model;

use itertools::Itertools;
use rand::{Rng, RngExt, seq::IndexedRandom};

pub use self::learner::Method;
use super::{Refusal, Trace};
use crate::{learn::gaussians::Gaussian, proximity::vectors::Vectors};

const EPOCHS: usize = 100;
/// The neighbourhood's range at the end of its fall.
const LAST_RANGE: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantizer {
    Kmeans,
    Gmm,
    Gas,
    GemGas,
}

#[derive(Clone, Copy)]
pub(super) struct Schedule {
    epochs: usize,
    /// The neighbourhood's range λ, unless it is to fall.
    range: Option<f64>,
    /// Of gEM's kernel. Without it, it is the objects' distance to their first centres.
    sigma: Option<f64>,
}

impl Schedule {
    pub(super) const USUAL: Self = Self { epochs: EPOCHS, range: None, sigma: None };

    /// It falls geometrically from half the clusters, and reaches its end with four fifths of the epochs.
    fn range(self, epoch: usize, clusters: usize) -> f64 {
        let (first, share) = (clusters as f64 / 2.0, epoch as f64 / (0.8 * self.epochs as f64));
        self.range.unwrap_or(if share < 1.0 {
            first * (LAST_RANGE / first).powf(share)
        } else {
            LAST_RANGE
        })
    }

    /// Whether a step that changes nothing is the last.
    fn is_steady(self, epoch: usize) -> bool {
        self.range.is_some() || self.range(epoch, 2) == LAST_RANGE
    }
}

/// Where training has led.
struct Outcome {
    centres: Vectors,
    /// Only a mixture has any.
    gaussians: Vec<Gaussian>,
    /// By object: its largest weight in the last step, from 0 to 1.
    weights: Vec<f64>,
    sigma: Option<f64>,
    trace: Trace,
}

impl Quantizer {
    /// Refuses more features than it takes.
    pub(super) fn check(self, features: usize) -> Result<(), Refusal> {
        if self != Self::Gmm || features <= gmm::MAX_FEATURES {
            return Ok(());
        }
        let cause =
            format!("a Gaussian takes at most {} features, not {features}", gmm::MAX_FEATURES);
        Err([
            cause,
            "set `preprocess = { embedding = \"pseudo-euclidean\", dimensions = 50 }`".into(),
        ])
    }

    /// With all defaults, as a start for a classifier.
    pub(super) fn centres(
        self,
        points: &Vectors,
        count: usize,
        random: &mut impl Rng,
    ) -> Result<Vectors, String> {
        Ok(self.train(points, spread_out(points, count, random), Schedule::USUAL)?.centres)
    }

    fn train(
        self,
        points: &Vectors,
        start: Vectors,
        schedule: Schedule,
    ) -> Result<Outcome, String> {
        match self {
            Self::Kmeans => Ok(kmeans::train(points, start, schedule.epochs)),
            Self::Gmm => {
                gmm::train(points, &kmeans::train(points, start, EPOCHS).centres, schedule.epochs)
            }
            _ => Ok(gas::train(self, points, start, schedule)),
        }
    }
}

fn spread_out(points: &Vectors, count: usize, random: &mut impl Rng) -> Vectors {
    points.select(&far_apart(
        points.objects(),
        count,
        |i, j| squared_distance(points.row(i), points.row(j)),
        random,
    ))
}

/// Distinct places, each drawn by its distance to those before (Arthur and Vassilvitskii's k-means++).
fn far_apart(
    objects: usize,
    count: usize,
    distance: impl Fn(usize, usize) -> f64,
    random: &mut impl Rng,
) -> Vec<usize> {
    let mut free = (0..objects).map(|place| (place, f64::MAX)).collect_vec();
    let (mut chosen, mut next) = (Vec::new(), random.random_range(0..objects));
    while chosen.len() < count {
        chosen.push(next);
        free.retain_mut(|(place, nearest)| {
            *nearest = nearest.min(distance(*place, next));
            *place != next
        });
        // Where all are on top of a chosen one, any will do.
        next = free
            .choose_weighted(random, |entry| entry.1)
            .ok()
            .or(free.first())
            .map_or(0, |entry| entry.0);
    }
    chosen
}

#[inline(always)]
fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    let ((a_lanes, a_rest), (b_lanes, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a_lanes.iter().zip(b_lanes) {
        for lane in 0..8 {
            sums[lane] += (a[lane] - b[lane]) * (a[lane] - b[lane]);
        }
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| (a - b) * (a - b))).sum()
}

/// The place of the least, and that value. The earliest wins a tie.
fn nearest(distances: impl Iterator<Item = f64>) -> (usize, f64) {
    distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).expect("there is a centre")
}

/// Replaces `order` by the places of the `distances`, nearest first.
fn rank(distances: &[f64], order: &mut Vec<usize>) {
    order.splice(.., 0..distances.len());
    order.sort_by(|&a, &b| distances[a].total_cmp(&distances[b]));
}
