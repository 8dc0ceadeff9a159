//! Coordinates in which the training vectors are centred and have a mean squared length of 1.

use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use super::Training;
use crate::{
    lanes::dot,
    proximity::{Matrix, vectors::Vectors},
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Frame {
    centre: Vec<f64>,
    pub unit: f64,
}

impl Frame {
    pub fn of(training: &Training) -> Self {
        let mut frame = Self { centre: vec![0.0; training.matrix.columns()], unit: 1.0 };
        let all = (0..training.objects.len()).collect_vec();
        frame.centre = frame.points(training.matrix, training.objects).means(&all);
        let points = frame.points(training.matrix, training.objects);
        let unit = (dot(points.values(), points.values()) / all.len() as f64).sqrt();
        Self { unit: if unit > 0.0 { unit } else { 1.0 }, ..frame }
    }

    pub fn points(&self, features: &Matrix, objects: &[usize]) -> Vectors {
        let (width, factor) = (self.centre.len(), self.unit.recip());
        let mut values = vec![0.0; objects.len() * width];
        // A few columns at a time stay in the processor's cache, though the objects are shuffled.
        for first in (0..width).step_by(8) {
            let columns = (first..width.min(first + 8))
                .map(|f| (features.column(f), self.centre[f]))
                .collect_vec();
            for (point, &object) in izip!(values.chunks_exact_mut(width), objects) {
                for (value, (column, centre)) in izip!(&mut point[first..], &columns) {
                    *value = (f64::from(column[object]) - centre) * factor;
                }
            }
        }
        Vectors::new(width, values)
    }

    pub fn restored(&self, point: &[f64]) -> Vec<f64> {
        izip!(point, &self.centre).map(|(value, centre)| centre + self.unit * value).collect()
    }
}
