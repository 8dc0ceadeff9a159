//! Weighted Gaussians: the classes of generated data, and the components of a fitted mixture.

use std::f64::consts::TAU;

use faer::{Col, ColRef, Mat, MatRef, Side};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::{
    lanes::{combine, exp, ln, map},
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

    /// Of its weighted density at each row of `points`.
    fn logarithms(&self, points: &Mat<f64>) -> Vec<f64> {
        let mut offsets = points.clone();
        self.mean
            .iter()
            .enumerate()
            .for_each(|(f, &mean)| map(offsets.col_as_slice_mut(f), move |value| value - mean));
        self.root().solve_lower_triangular_in_place(offsets.transpose_mut());
        let volume: f64 =
            (0..self.mean.len()).map(|f| (TAU.sqrt() * self.root()[(f, f)]).ln()).sum();
        let mut logarithms = vec![self.weight.ln() - volume; points.nrows()];
        for f in 0..self.mean.len() {
            combine(&mut logarithms, offsets.col_as_slice(f), |sum, offset| {
                sum - 0.5 * offset * offset
            });
        }
        logarithms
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

/// Each Gaussian's probability for each row of `points`, and the logarithm of the summed density.
pub fn posteriors(gaussians: &[Gaussian], points: &Mat<f64>) -> (Vec<Vec<f64>>, Vec<f64>) {
    let mut all = gaussians.iter().map(|gaussian| gaussian.logarithms(points)).collect_vec();
    let (mut tops, mut sums) = (vec![f64::NEG_INFINITY; points.nrows()], vec![0.0; points.nrows()]);
    all.iter().for_each(|own| combine(&mut tops, own, f64::max));
    for own in &mut all {
        combine(
            own,
            &tops,
            #[inline(always)]
            |own, top| exp(own - top),
        );
        combine(&mut sums, own, |sum, own| sum + own);
    }
    all.iter_mut().for_each(|own| combine(own, &sums, |own, sum| own / sum));
    combine(
        &mut tops,
        &sums,
        #[inline(always)]
        |top, sum| top + ln(sum),
    );
    (all, tops)
}
