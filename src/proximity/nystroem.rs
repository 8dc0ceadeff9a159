//! The spectrum of a kernel that is known only in some columns, the landmarks (Nyström's method,
//! with the exact eigendecomposition of its result as in Gisbrecht and Schleif, 2015).
//!
//! The landmarks' own embedding gives each object coordinates `z`, so the kernel is about `Z S Zᵀ`,
//! with the signs `S`. A small eigenproblem then turns `Z` to that kernel's eigenvectors.

use faer::{Col, Mat, MatMut, MatRef, Side};
use itertools::Itertools;
use rand::{SeedableRng, rngs::ChaCha8Rng, seq::IndexedRandom};

use super::{
    blocks::{Blocks, stream},
    eigen::Eigen,
    vectors::Vectors,
};

/// Objects for each product, which bounds its workspace.
const CHUNK: usize = 4096;

pub struct Spectrum {
    /// `U |Λ|^½`, object after object.
    coordinates: Vec<f64>,
    /// In rising order.
    values: Vec<f64>,
}

impl Spectrum {
    /// Fitted on the objects `basis`. Dissimilarities are double-centred first.
    pub fn of(
        source: &dyn Blocks,
        objects: usize,
        basis: &[usize],
        landmarks: usize,
        is_kernel: bool,
    ) -> Result<Self, String> {
        // A saved model finds the same ones again.
        let landmarks = basis
            .sample(&mut ChaCha8Rng::seed_from_u64(0), landmarks)
            .copied()
            .sorted()
            .collect_vec();
        let (own, all) = (source.block(&landmarks, &landmarks)?, (0..objects).collect_vec());
        if own.asymmetry(&all[..landmarks.len()]).is_some() {
            return Err(
                "a correction needs a symmetric matrix; set `preprocess.symmetrize = true`".into(),
            );
        }
        let means = (0..own.size())
            .map(|j| own.column(j).iter().copied().map(f64::from).sum::<f64>() / own.size() as f64)
            .collect_vec();
        let kernel = |block: &super::Matrix| {
            let mut kernel =
                Mat::from_fn(block.size(), means.len(), |i, j| f64::from(block.get(i, j)));
            for mut row in kernel.row_iter_mut().take_while(|_| !is_kernel) {
                row.as_mut().iter_mut().zip(&means).for_each(|(value, mean)| *value -= mean);
                let mean = row.sum() / means.len() as f64;
                row.iter_mut().for_each(|value| *value = (mean - *value) / 2.0);
            }
            kernel
        };
        // An indefinite kernel's small eigenvalues would be inverted into noise, unless nothing is left out.
        let rank = if landmarks.len() == basis.len() {
            landmarks.len()
        } else {
            landmarks.len().div_ceil(2)
        };
        let (axes, signs) = inverse_root(kernel(&own), rank)?;
        if signs.is_empty() {
            return Ok(Self { coordinates: vec![0.0; objects], values: vec![0.0] });
        }
        let (count, mut coordinates) = (signs.len(), Vec::with_capacity(objects * signs.len()));
        for block in stream(source, &all, &landmarks) {
            coordinates.extend(
                (axes.transpose() * kernel(&block?).transpose())
                    .col_iter()
                    .flat_map(|z| z.iter().copied()),
            );
        }
        let mut points = MatMut::from_column_major_slice_mut(&mut coordinates, count, objects);
        if !is_kernel {
            let mean = basis.iter().fold(Col::zeros(count), |sum, &i| sum + points.as_ref().col(i))
                / basis.len() as f64;
            points.as_mut().col_iter_mut().for_each(|mut point| point -= &mean);
        }
        let (turn, values) = to_eigenvectors(points.as_ref(), basis, &signs)?;
        for first in (0..objects).step_by(CHUNK) {
            let mut some = points.as_mut().subcols_mut(first, CHUNK.min(objects - first));
            let turned = turn.transpose() * &some;
            some.copy_from(turned);
        }
        Ok(Self { coordinates, values })
    }

    /// The most bytes that it takes.
    pub fn memory(objects: usize, landmarks: usize) -> usize {
        objects
            * landmarks.min(objects).div_ceil(if 2 * landmarks < objects { 2 } else { 1 })
            * size_of::<f64>()
    }

    pub fn most_negative(&self) -> f64 {
        self.values[0].min(0.0)
    }

    /// Vectors whose kernel has the eigenvalue `change(λ)`, which is not negative, for each `λ`.
    pub fn vectors(&self, change: fn(f64) -> f64) -> Vectors {
        let factors = self
            .values
            .iter()
            .map(|&value| if value == 0.0 { 0.0 } else { (change(value) / value.abs()).sqrt() })
            .collect_vec();
        Vectors::new(
            factors.len(),
            self.coordinates
                .iter()
                .zip(factors.iter().cycle())
                .map(|(x, factor)| x * factor)
                .collect(),
        )
    }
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
fn to_eigenvectors(
    points: MatRef<f64>,
    basis: &[usize],
    signs: &[f64],
) -> Result<(Mat<f64>, Vec<f64>), String> {
    let count = signs.len();
    let gram = basis.chunks(CHUNK).fold(Mat::zeros(count, count), |sum, some| {
        let some = Mat::from_fn(count, some.len(), |axis, i| points[(axis, some[i])]);
        sum + &some * some.transpose()
    });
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
