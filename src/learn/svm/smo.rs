//! Sequential minimal optimisation of the two-class dual, with the second-order choice of pairs
//! (Fan, Chen and Lin, 2005).
//!
//! With weights `w = y·α` it maximises `yᵀw − ½ wᵀK w`, where `Σ w = 0` and `0 ≤ y·w ≤ C`.

use super::cache::ColumnCache;
use crate::lanes::{add_scaled, largest, last_largest, vectorised};

/// The largest violation of optimality that is left, in units of the margin.
const TOLERANCE: f64 = 1e-3;
const MAX_STEPS: usize = 10_000_000;
/// The fewest steps between two looks at all objects.
const MIN_ROUND: usize = 1000;
/// Stands in for a curvature that is not positive, so that the step goes as far as it may.
const FLAT: f64 = 1e-100;

pub struct Solution {
    pub weights: Vec<f64>,
    pub bias: f64,
    pub converged: bool,
}

/// The first `positives` objects have `y = 1`, and the others `y = −1`.
pub fn solve<'k>(
    column: impl Fn(usize) -> &'k [f32],
    diagonal: Vec<f64>,
    positives: usize,
    c: f64,
) -> Result<Solution, String> {
    let size = diagonal.len();
    let slopes = (0..size).map(|i| if i < positives { 1.0 } else { -1.0 }).collect();
    let mut dual = Dual::new(positives, c, diagonal, vec![0.0; size], slopes);
    // In a long search most weights rest at a bound, so rounds leave those out.
    let round = size.max(MIN_ROUND);
    let converged = (0..MAX_STEPS.div_ceil(round)).any(|_| {
        let unsettled = dual.unsettled();
        if 2 * unsettled.len() > size {
            return dual.climb(&column, round);
        }
        dual.climb_within(&unsettled, &column, round);
        dual.climb(&column, 1)
    });
    let bias = dual.bias();
    if !bias.is_finite() || !dual.slopes.iter().all(|slope| slope.is_finite()) {
        return Err("the solution is not finite, so `c` is too large for this data".into());
    }
    Ok(Solution { bias, weights: dual.weights, converged })
}

struct Dual {
    positives: usize,
    c: f64,
    diagonal: Vec<f64>,
    weights: Vec<f64>,
    /// The gradient `y − K w`.
    slopes: Vec<f64>,
    /// 0 where the weight can rise, else −∞.
    can_rise: Vec<f64>,
    can_fall: Vec<f64>,
}

impl Dual {
    fn new(
        positives: usize,
        c: f64,
        diagonal: Vec<f64>,
        weights: Vec<f64>,
        slopes: Vec<f64>,
    ) -> Self {
        let [can_rise, can_fall] = [(); 2].map(|()| vec![0.0; weights.len()]);
        let mut dual = Self { positives, c, diagonal, weights, slopes, can_rise, can_fall };
        (0..dual.weights.len()).for_each(|i| dual.set(i, dual.weights[i]));
        dual
    }

    fn bounds(&self, i: usize) -> (f64, f64) {
        if i < self.positives { (0.0, self.c) } else { (-self.c, 0.0) }
    }

    fn set(&mut self, i: usize, weight: f64) {
        let (low, high) = self.bounds(i);
        let mask = |free| if free { 0.0 } else { f64::NEG_INFINITY };
        (self.weights[i], self.can_rise[i], self.can_fall[i]) =
            (weight, mask(weight < high), mask(weight > low));
    }

    /// The highest slope of a weight that can rise, and the lowest of one that can fall.
    fn extremes(&self) -> (f64, f64) {
        let rising = self.slopes.iter().zip(&self.can_rise).map(|(slope, mask)| slope + mask);
        let falling = self.slopes.iter().zip(&self.can_fall).map(|(slope, mask)| slope - mask);
        (rising.fold(f64::MIN, f64::max), falling.fold(f64::MAX, f64::min))
    }

    /// The objects that have a partner with which a step would gain.
    fn unsettled(&self) -> Vec<usize> {
        let (highest, lowest) = self.extremes();
        let has_partner = |&i: &usize| {
            self.slopes[i] + self.can_rise[i] > lowest
                || self.slopes[i] - self.can_fall[i] < highest
        };
        (0..self.slopes.len()).filter(has_partner).collect()
    }

    /// Climbs with all weights fixed but those of `objects`.
    fn climb_within<'k>(
        &mut self,
        objects: &[usize],
        column: &impl Fn(usize) -> &'k [f32],
        steps: usize,
    ) {
        let pick = |values: &[f64]| objects.iter().map(|&i| values[i]).collect();
        let positives = objects.partition_point(|&i| i < self.positives);
        let mut part = Self::new(
            positives,
            self.c,
            pick(&self.diagonal),
            pick(&self.weights),
            pick(&self.slopes),
        );
        let columns = ColumnCache::new(objects, objects.len());
        part.climb(&|place| columns.get(place, || column(objects[place])), steps);
        for (&i, weight) in objects.iter().zip(part.weights) {
            if weight != self.weights[i] {
                add_scaled(&mut self.slopes, self.weights[i] - weight, column(i));
                self.set(i, weight);
            }
        }
    }

    /// Moves weight from one object to another `steps` times, or until that gains next to nothing,
    /// and says whether it came to that.
    fn climb<'k>(&mut self, column: &impl Fn(usize) -> &'k [f32], steps: usize) -> bool {
        self.slopes.is_empty()
            || vectorised(
                #[inline(always)]
                || self.take_steps(column, steps),
            )
    }

    #[inline(always)]
    fn take_steps<'k>(&mut self, column: &impl Fn(usize) -> &'k [f32], steps: usize) -> bool {
        let size = self.slopes.len();
        let (mut merits, mut gaps) = (vec![0.0; size], vec![0.0; size]);
        let (merits, gaps) = (&mut merits[..size], &mut gaps[..size]);
        for _ in 0..steps {
            let diagonal = &self.diagonal[..size];
            let (slopes, can_rise) = (&self.slopes[..size], &self.can_rise[..size]);
            for t in 0..size {
                merits[t] = above(slopes[t] + can_rise[t], f64::NEG_INFINITY);
            }
            let i = last_largest(merits);
            let (steepest, own, of_i) = (merits[i], diagonal[i], &column(i)[..size]);
            let curvature = |t: usize| above(own + diagonal[t] - 2.0 * f64::from(of_i[t]), FLAT);
            let can_fall = &self.can_fall[..size];
            for t in 0..size {
                gaps[t] = above(steepest - slopes[t] + can_fall[t], 0.0);
                merits[t] = gaps[t] * gaps[t] / curvature(t);
            }
            if largest(gaps) < TOLERANCE {
                return true;
            }
            let j = last_largest(merits);

            let (high, low) = (self.bounds(i).1, self.bounds(j).0);
            let rooms = [high - self.weights[i], self.weights[j] - low];
            let step = (gaps[j] / curvature(j)).min(rooms[0]).min(rooms[1]);
            // A weight that reaches its bound must equal it, whatever the rounding.
            self.set(i, if step == rooms[0] { high } else { self.weights[i] + step });
            self.set(j, if step == rooms[1] { low } else { self.weights[j] - step });
            let (slopes, of_j) = (&mut self.slopes[..size], &column(j)[..size]);
            for t in 0..size {
                slopes[t] -= step * (f64::from(of_i[t]) - f64::from(of_j[t]));
            }
        }
        false
    }

    /// The mean slope of the objects on the margin, or without any the middle of what is optimal.
    fn bias(&self) -> f64 {
        let free = (0..self.slopes.len()).filter(|&i| self.can_rise[i] + self.can_fall[i] == 0.0);
        let free: Vec<f64> = free.map(|i| self.slopes[i]).collect();
        if !free.is_empty() {
            return free.iter().sum::<f64>() / free.len() as f64;
        }
        let (highest, lowest) = self.extremes();
        highest.midpoint(lowest)
    }
}

/// `value`, or `floor` if it is lower or NaN.
#[inline(always)]
fn above(value: f64, floor: f64) -> f64 {
    if value > floor { value } else { floor }
}
