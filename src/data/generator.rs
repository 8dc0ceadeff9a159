//! Matrices drawn at random, for illustrations.

use rand::{RngExt, SeedableRng, distr::Open01, rngs::ChaCha8Rng};
use statrs::distribution::{ContinuousCDF, Normal};

use crate::{dag::Key, proximity::Matrix};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// Uniform between 0 and 1, with a diagonal of 1.
    Similarities,
    /// Euclidean, between points that are uniform in the unit square.
    Distances,
}

impl Source {
    pub const NAMED: [(&str, Self); 2] =
        [("similarities", Self::Similarities), ("distances", Self::Distances)];
}

/// A symmetric matrix of objects that are all of one class.
#[derive(Clone, Debug)]
pub struct Generator {
    pub source: Source,
    pub objects: usize,
    /// The standard deviation of what is added to each pair's value. All else is drawn the same.
    pub noise: f64,
    pub seed: u64,
}

impl Generator {
    pub(super) fn matrix(&self) -> Matrix {
        let stream = |name| ChaCha8Rng::seed_from_u64(Key::of(name, self.seed).seed());
        let (mut values, mut noise) = (stream("generated values"), stream("generated noise"));
        let mut points: Vec<[f64; 2]> = Vec::new();
        let mut columns: Vec<Vec<f32>> = Vec::new();
        for j in 0..self.objects {
            points.push(values.random());
            let entry = |i: usize| {
                let error = self.noise * Normal::standard().inverse_cdf(noise.sample(Open01));
                match self.source {
                    Source::Similarities if i == j => 1.0,
                    Source::Similarities => values.random::<f64>() + error,
                    Source::Distances if i == j => 0.0,
                    Source::Distances => {
                        let [x, y] = [0, 1].map(|axis| points[i][axis] - points[j][axis]);
                        ((x * x + y * y).sqrt() + error).abs()
                    }
                }
            };
            columns.push((0..=j).map(entry).map(|value| value as f32).collect());
        }
        Matrix::from_fn(self.objects, |i, j| columns[i.max(j)][i.min(j)])
    }

    /// In words, to follow "generated".
    pub fn describe(&self) -> String {
        let source = match self.source {
            Source::Similarities => "similarities, uniform between 0 and 1",
            Source::Distances => "distances between random points of the unit square",
        };
        let noise = format!(", with Gaussian noise of standard deviation {}", self.noise);
        format!("{source}{}", if self.noise > 0.0 { &noise } else { "" })
    }
}
