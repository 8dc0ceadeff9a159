//! The spectrum of a kernel that is known only in some columns, the landmarks (Nyström's method,
//! with the exact eigendecomposition of its result as in Gisbrecht and Schleif, 2015).
//!
//! The landmarks' own embedding gives each object coordinates `z`, so the kernel is about `Z S Zᵀ`,
//! with the signs `S`. A small eigenproblem then turns `Z` to that kernel's eigenvectors.

use std::sync::Arc;

use faer::{Col, ColRef, Mat, MatMut, MatRef, Side};
use itertools::Itertools;
use rand::{SeedableRng, rngs::ChaCha8Rng, seq::IndexedRandom};
use serde::{Deserialize, Serialize};

use super::{Axes, Embedding, Projection, in_double, transposed};
use crate::{
    proximity::{
        Matrix,
        blocks::{stream, stream_memory},
        eigen::Eigen,
        vectors::Vectors,
    },
    steps::{Basis, Data, Declaration, Fitted, FittedOn, Footprint, Form, Size, Step, Symmetry},
};

/// Objects for each product, which bounds its workspace.
const CHUNK: usize = 4096;

#[derive(Debug)]
pub struct Nystroem {
    pub landmarks: usize,
    /// False for dissimilarities, which are double-centred first.
    pub is_kernel: bool,
}

/// So many random ones of the `objects`, in rising order.
pub fn landmarks_of(objects: &[usize], count: usize) -> Vec<usize> {
    match count < objects.len() {
        true => {
            objects.sample(&mut ChaCha8Rng::seed_from_u64(0), count).copied().sorted().collect()
        }
        false => objects.into(),
    }
}

impl Nystroem {
    /// An indefinite kernel's small eigenvalues would be inverted into noise, unless nothing is left out.
    fn rank(&self, training: usize) -> usize {
        if self.landmarks < training { self.landmarks.div_ceil(2) } else { training }
    }
}

impl Step for Nystroem {
    fn declaration(&self) -> Declaration {
        let plain = Declaration::new("spectrum from landmarks", FittedOn::Objects)
            .giving(Form::Embedded(Axes::ALL));
        Declaration { symmetry: Symmetry::Needs, ..plain }
    }

    fn footprint(&self, size: Size) -> Footprint {
        let working =
            Eigen::memory(self.landmarks.min(size.training)) + 4 * stream_memory(size.objects);
        Footprint { working, ..Footprint::of_vectors(size, self.rank(size.training)) }
    }

    fn fit(&self, data: &Data, Basis { objects, .. }: Basis) -> Result<Arc<dyn Fitted>, String> {
        let (source, anchors) = (data.blocks(), landmarks_of(objects, self.landmarks));
        let own = source.block(&anchors, &anchors)?;
        if own.asymmetry(&(0..anchors.len()).collect_vec()).is_some() {
            return Err(
                "a correction needs a symmetric matrix; set `preprocess.symmetrize = true`".into(),
            );
        }
        let mean =
            |j| own.column(j).iter().copied().map(f64::from).sum::<f64>() / own.size() as f64;
        let means = if self.is_kernel { Vec::new() } else { (0..own.size()).map(mean).collect() };
        let (axes, signs) = inverse_root(kernel(&own, &means), self.rank(objects.len()))?;
        let (count, mut coordinates) =
            (signs.len(), Vec::with_capacity(objects.len() * signs.len()));
        for block in stream(&*source, objects, &anchors).take_while(|_| count > 0) {
            let points = axes.transpose() * kernel(&block?, &means).transpose();
            coordinates.extend(points.col_iter().flat_map(|point| point.iter().copied()));
        }
        let fitted = |points, values, axes: Mat<f64>, offset| {
            let axes =
                transposed(axes.nrows(), axes.ncols(), |landmark, axis| axes[(landmark, axis)]);
            Ok(Embedding::fitted(
                objects,
                &anchors,
                points,
                values,
                Projection::Landmarks(Landmarks { means, axes, offset }),
            ))
        };
        if count == 0 {
            return fitted(Vectors::new(1, vec![0.0; objects.len()]), Vec::new(), axes, vec![0.0]);
        }
        let mut points =
            MatMut::from_column_major_slice_mut(&mut coordinates, count, objects.len());
        let mut mean = Col::zeros(count);
        if !self.is_kernel {
            mean = points.as_ref().col_iter().fold(mean, |sum, point| sum + point)
                / objects.len() as f64;
            points.as_mut().col_iter_mut().for_each(|mut point| point -= &mean);
        }
        let (turn, values) = to_eigenvectors(points.as_ref(), &signs)?;
        for first in (0..objects.len()).step_by(CHUNK) {
            let mut some = points.as_mut().subcols_mut(first, CHUNK.min(objects.len() - first));
            let turned = turn.transpose() * &some;
            some.copy_from(turned);
        }
        let offset = (turn.transpose() * mean).iter().copied().collect();
        fitted(Vectors::new(count, coordinates), values, axes * turn, offset)
    }
}

/// Gives a new object its point from its proximities to the landmarks.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Landmarks {
    /// The landmarks' mean dissimilarities to each other, or nothing for a kernel.
    means: Vec<f64>,
    /// By landmark: what its kernel value adds to each coordinate.
    axes: Vectors,
    offset: Vec<f64>,
}

impl Landmarks {
    pub(super) fn project(&self, block: &Matrix, mut points: MatMut<f64>) {
        points.copy_from(self.axes.view() * kernel(block, &self.means).transpose());
        points.col_iter_mut().for_each(|mut point| point -= ColRef::from_slice(&self.offset));
    }
}

/// The block itself, or with the landmarks' `means` its double centring.
fn kernel(block: &Matrix, means: &[f64]) -> Mat<f64> {
    let mut kernel = in_double(block);
    for mut row in kernel.row_iter_mut().take_while(|_| !means.is_empty()) {
        row.as_mut().iter_mut().zip(means).for_each(|(value, mean)| *value -= mean);
        let mean = row.sum() / means.len() as f64;
        row.iter_mut().for_each(|value| *value = (mean - *value) / 2.0);
    }
    kernel
}

/// `U |Λ|^−½` and the signs, for at most `rank` eigenvalues that are largest in size.
fn inverse_root(kernel: Mat<f64>, rank: usize) -> Result<(Mat<f64>, Vec<f64>), String> {
    let (size, rounding) = (kernel.nrows(), f64::from(f32::EPSILON) * kernel.norm_l2());
    let Eigen { values, vectors } = Eigen::of(kernel)?;
    let axes = (0..size).filter(|&axis| values[axis].abs() > rounding);
    let axes = axes
        .sorted_by(|&a, &b| values[b].abs().total_cmp(&values[a].abs()))
        .take(rank)
        .collect_vec();
    let root =
        Mat::from_fn(size, axes.len(), |i, k| vectors[(i, axes[k])] / values[axes[k]].abs().sqrt());
    Ok((root, axes.iter().map(|&axis| values[axis].signum()).collect()))
}

/// With `ZᵀZ = L Lᵀ` and `Lᵀ S L = Q Λ Qᵀ`, `Z L⁻ᵀ Q` are the eigenvectors of `Z S Zᵀ`. Returns
/// `L⁻ᵀ Q |Λ|^½` and `Λ`. `points` has a column for each object.
fn to_eigenvectors(points: MatRef<f64>, signs: &[f64]) -> Result<(Mat<f64>, Vec<f64>), String> {
    let count = signs.len();
    let gram = points * points.transpose();
    let factors = gram
        .llt(Side::Lower)
        .map_err(|_| "the landmarks' axes are dependent; set fewer `landmarks`")?;
    let root = factors.L();
    let Eigen { values, vectors } =
        Eigen::of(root.transpose() * Mat::from_fn(count, count, |i, j| signs[i] * root[(i, j)]))?;
    let mut turn = Mat::from_fn(count, count, |i, j| vectors[(i, j)] * values[j].abs().sqrt());
    root.transpose().solve_upper_triangular_in_place(&mut turn);
    Ok((turn, values))
}
