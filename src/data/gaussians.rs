//! Classes that are Gaussians, so that each object's true class probabilities are known.

use faer::{Col, Mat, Side};
use itertools::{Itertools, izip};

use crate::proximity::vectors::Vectors;

#[derive(Clone, Debug)]
pub struct Gaussian {
    pub objects: usize,
    mean: Col<f64>,
    /// The covariance's Cholesky factor.
    root: Mat<f64>,
}

impl Gaussian {
    /// `None` unless the covariance is positive definite.
    pub fn new(objects: usize, mean: &[f64], covariance: &[Vec<f64>]) -> Option<Self> {
        let covariance = Mat::from_fn(mean.len(), mean.len(), |i, j| covariance[i][j]);
        let root = covariance.llt(Side::Lower).ok()?.L().to_owned();
        Some(Self { objects, mean: mean.iter().copied().collect(), root })
    }

    pub fn features(&self) -> usize {
        self.mean.nrows()
    }

    /// Of its density times its objects, less what all classes share.
    fn log_weight(&self, point: &[f64]) -> f64 {
        let mut offset = Col::from_iter(point.iter().copied()) - &self.mean;
        self.root.solve_lower_triangular_in_place(offset.as_mat_mut());
        let log_volume: f64 = (0..self.features()).map(|f| self.root[(f, f)].ln()).sum();
        (self.objects as f64).ln() - log_volume - offset.squared_norm_l2() / 2.0
    }
}

/// Class after class.
pub fn draw(classes: &[Gaussian], mut normal: impl FnMut() -> f64) -> Vectors {
    let mut values = Vec::new();
    for class in classes.iter().flat_map(|class| std::iter::repeat_n(class, class.objects)) {
        let point = &class.root * Col::from_fn(class.features(), |_| normal()) + &class.mean;
        values.extend(point.iter());
    }
    Vectors::new(classes[0].features(), values)
}

/// By class, then by object.
pub fn posteriors(classes: &[Gaussian], vectors: &Vectors) -> Vec<Vec<f32>> {
    let mut posteriors = vec![Vec::new(); classes.len()];
    for point in vectors.rows() {
        let logs = classes.iter().map(|class| class.log_weight(point)).collect_vec();
        for (all, own) in izip!(&mut posteriors, &logs) {
            all.push(logs.iter().map(|other| (other - own).exp()).sum::<f64>().recip() as f32);
        }
    }
    posteriors
}
