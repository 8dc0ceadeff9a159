//! Coordinates in which the training vectors are centred and have a mean squared length of 1.

use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use super::Training;
use crate::{
    lanes::{dot, scale},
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
        let pairs = objects.iter().cartesian_product(self.centre.iter().enumerate());
        let mut values =
            pairs.map(|(&i, (f, centre))| f64::from(features.get(i, f)) - centre).collect_vec();
        scale(&mut values, self.unit.recip());
        Vectors::new(self.centre.len(), values)
    }

    pub fn restored(&self, point: &[f64]) -> Vec<f64> {
        izip!(point, &self.centre).map(|(value, centre)| centre + self.unit * value).collect()
    }
}
