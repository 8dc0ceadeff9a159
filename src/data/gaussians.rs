//! Weighted Gaussians: the classes of generated data, and the components of a fitted mixture.

use std::f64::consts::TAU;

use faer::{Col, ColRef, Mat, MatRef, Side};
use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use crate::{
    lanes::{exp, ln_add},
    proximity::vectors::Vectors,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Gaussian {
    /// What its density is multiplied by: a class's objects, or a component's share.
    pub weight: f64,
    pub mean: Vec<f64>,
    /// The covariance's Cholesky factor, column after column.
    root: Vec<f64>,
}

impl Gaussian {
    /// `None` unless the covariance is positive definite.
    pub fn new(
        weight: f64,
        mean: Vec<f64>,
        covariance: impl Fn(usize, usize) -> f64,
    ) -> Option<Self> {
        let factors = Mat::from_fn(mean.len(), mean.len(), covariance).llt(Side::Lower).ok()?;
        let root = factors.L().col_iter().flat_map(|column| column.iter().copied()).collect();
        Some(Self { weight, mean, root })
    }

    pub fn objects(&self) -> usize {
        self.weight as usize
    }

    /// The point that stands for this one of the standard normal distribution.
    pub fn point(&self, standard: impl FnMut(usize) -> f64) -> Vec<f64> {
        let point =
            self.root() * Col::from_fn(self.mean.len(), standard) + ColRef::from_slice(&self.mean);
        point.iter().copied().collect()
    }

    /// Of its weighted density at each of the `points`.
    pub fn logarithms(&self, points: &Vectors) -> Vec<f64> {
        let features = self.mean.len();
        let mut offsets =
            Mat::from_fn(features, points.objects(), |f, i| points.row(i)[f] - self.mean[f]);
        self.root().solve_lower_triangular_in_place(&mut offsets);
        let volume: f64 = (0..features).map(|f| (TAU.sqrt() * self.root()[(f, f)]).ln()).sum();
        offsets
            .col_iter()
            .map(|offset| self.weight.ln() - volume - offset.squared_norm_l2() / 2.0)
            .collect()
    }

    fn root(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.root, self.mean.len(), self.mean.len())
    }
}

/// Class after class.
pub fn draw(classes: &[Gaussian], mut normal: impl FnMut() -> f64) -> Vectors {
    let objects = classes.iter().flat_map(|class| std::iter::repeat_n(class, class.objects()));
    Vectors::new(
        classes[0].mean.len(),
        objects.flat_map(|class| class.point(|_| normal())).collect(),
    )
}

/// Each Gaussian's probability for each point, and the logarithm of the summed density at each.
pub fn posteriors(gaussians: &[Gaussian], points: &Vectors) -> (Vec<Vec<f64>>, Vec<f64>) {
    let mut all = gaussians.iter().map(|gaussian| gaussian.logarithms(points)).collect_vec();
    let total = |i: usize| all.iter().map(|own| own[i]).fold(f64::NEG_INFINITY, ln_add);
    let totals = (0..points.objects()).map(total).collect_vec();
    for own in &mut all {
        izip!(own, &totals).for_each(|(own, total)| *own = exp(*own - total));
    }
    (all, totals)
}
