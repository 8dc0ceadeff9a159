//! The mean cost of the training objects, as a function of all parameters.

use itertools::izip;

use super::{Cost, Distance};
use crate::{
    lanes::{dot, vectorised},
    learn::cost::nearest_pair,
    proximity::vectors::Vectors,
};

#[derive(Clone, Copy)]
pub struct Objective<'a> {
    pub points: &'a Vectors,
    /// Of the points, and of the prototypes.
    pub classes: &'a [usize],
    pub labels: &'a [usize],
    pub cost: Cost,
    pub distance: Distance,
}

impl Objective<'_> {
    /// The weights count as normalised, so their length changes nothing.
    pub fn with_gradient(&self, parameters: &[f64]) -> (f64, Vec<f64>) {
        let (mut parameters, mut gradient) = (parameters.to_vec(), vec![0.0; parameters.len()]);
        let factors = self
            .distance
            .all_weights()
            .map(|place| self.distance.normalise_one(&mut parameters[place]));
        let (factors, share) = (Vec::from_iter(factors), (self.classes.len() as f64).recip());
        let cost = self.pass(
            &mut parameters,
            Some(&mut gradient),
            (0..self.classes.len()).map(|i| (i, [share; 2])),
        );
        for (place, factor) in izip!(self.distance.all_weights(), factors) {
            let (weights, slopes) = (&parameters[place.clone()], &mut gradient[place]);
            let outward = dot(slopes, weights) / self.distance.features as f64;
            izip!(slopes, weights)
                .for_each(|(slope, weight)| *slope = factor * (*slope - outward * weight));
        }
        (share * cost, gradient)
    }

    /// Adds each object's gradient, times its two factors, to the `target` or else at once to the
    /// `parameters`. Returns the objects' summed cost.
    pub fn pass(
        &self,
        parameters: &mut [f64],
        mut target: Option<&mut [f64]>,
        objects: impl Iterator<Item = (usize, [f64; 2])>,
    ) -> f64 {
        let Self { points, classes, labels, cost, distance } = *self;
        let (mut workspace, mut slopes, mut sum) =
            (distance.workspace(), vec![0.0; labels.len()], 0.0);
        vectorised(
            #[inline(always)]
            || {
                for (object, factors) in objects {
                    distance.measure(parameters, points.row(object), &mut workspace);
                    sum += cost.of(&workspace.distances, labels, classes[object], &mut slopes);
                    for (j, &slope) in slopes.iter().enumerate() {
                        if slope != 0.0 {
                            distance.differentiate(
                                parameters,
                                points.row(object),
                                j,
                                &mut workspace,
                            );
                            let target = target.as_deref_mut().unwrap_or(parameters);
                            distance.add_gradient(
                                target,
                                j,
                                &workspace,
                                [slope * factors[0], slope * factors[1]],
                            );
                        }
                    }
                }
            },
        );
        sum
    }

    /// Each object's `d⁺` and `d⁻`.
    pub fn pairs(&self, parameters: &[f64]) -> Vec<[f64; 2]> {
        let mut workspace = self.distance.workspace();
        let pair = |(point, &class)| {
            vectorised(
                #[inline(always)]
                || self.distance.measure(parameters, point, &mut workspace),
            );
            nearest_pair(&workspace.distances, self.labels, class).map(|j| workspace.distances[j])
        };
        izip!(self.points.rows(), self.classes).map(pair).collect()
    }

    pub fn errors(&self, parameters: &[f64]) -> usize {
        self.pairs(parameters).iter().filter(|[plus, minus]| plus >= minus).count()
    }

    pub fn mean_margin(&self, parameters: &[f64]) -> f64 {
        self.pairs(parameters).iter().map(|[plus, minus]| (minus - plus).abs()).sum::<f64>()
            / self.classes.len() as f64
    }
}
