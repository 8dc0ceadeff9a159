//! Objects as vectors, and the kernel and the distances that those vectors give.

use faer::{Accum, Mat, MatRef, Par, linalg::matmul::matmul};

use super::{Matrix, eigen::Eigen};

/// Training objects per matrix product, which bounds the memory taken in double precision.
const BLOCK: usize = 256;

/// A vector for each object, in a space whose axes add to an inner product or subtract from it.
pub struct Embedding {
    /// The object in each row: the training objects, then the others.
    objects: Vec<usize>,
    training: usize,
    /// The axes are columns, in the order of their eigenvalues where they have any.
    coordinates: Mat<f64>,
    eigenvalues: Vec<f64>,
}

/// What becomes of the axes with negative eigenvalues.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub enum Negative {
    Subtract,
    /// The correction `clip`.
    Drop,
    /// The correction `flip`.
    Add,
}

/// Which axes of an embedding count, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Axes {
    /// Only this many, with the largest `|λ|`.
    pub largest: Option<usize>,
    pub negative: Negative,
}

impl Axes {
    pub const ALL: Self = Self { largest: None, negative: Negative::Subtract };
}

impl Embedding {
    /// Each object's proximities to the `training` objects, which are in rising order.
    pub fn rows(matrix: &Matrix, training: &[usize]) -> Self {
        let objects = training_first(matrix, training);
        let coordinates = block(matrix, &objects, training);
        Self { objects, training: training.len(), coordinates, eigenvalues: Vec::new() }
    }

    /// `U |Λ|^½` of the symmetric training block `U Λ Uᵀ`, and `T U |Λ|^−½ sign(Λ)` for new rows `T`.
    pub fn pseudo_euclidean(kernel: &Matrix, training: &[usize]) -> Result<Self, String> {
        let objects = training_first(kernel, training);
        let count = training.len();
        let (eigen, signature) = {
            let block = block(kernel, training, training);
            let eigen = Eigen::of(block.as_ref())?;
            // Rounding each entry to single precision moves no eigenvalue further than this.
            let signature = eigen.signature(f64::from(f32::EPSILON) * block.norm_l2());
            (eigen, signature)
        };
        let kept: Vec<_> =
            (0..signature.negative).chain(count - signature.positive..count).collect();
        let eigenvalues: Vec<f64> = kept.iter().map(|&axis| eigen.values[axis]).collect();

        let mut coordinates = Mat::zeros(objects.len(), kept.len());
        let (mut known, mut new) = coordinates.split_at_row_mut(count);
        for (place, &axis) in kept.iter().enumerate() {
            let column = eigen.vectors.col(axis) * eigenvalues[place].abs().sqrt();
            known.as_mut().col_mut(place).copy_from(column);
        }
        let rows = block(kernel, &objects[count..], training);
        matmul(&mut new, Accum::Replace, rows, known, 1.0, Par::Seq);
        for (column, value) in new.col_iter_mut().zip(&eigenvalues) {
            column.iter_mut().for_each(|coordinate| *coordinate /= value);
        }
        Ok(Self { objects, training: count, coordinates, eigenvalues })
    }

    /// The most bytes that an embedding takes.
    pub fn memory(objects: usize, training: usize) -> usize {
        objects * training * size_of::<f64>()
    }

    /// The smallest eigenvalue, or 0 if none is negative.
    pub fn most_negative(&self) -> f64 {
        self.eigenvalues.first().map_or(0.0, |smallest| smallest.min(0.0))
    }

    /// The inner products.
    pub fn kernel(&self, axes: Axes) -> Result<Matrix, String> {
        self.pairs(axes, |product, _| product).finite("kernel value")
    }

    /// The squared distances, for `axes` of which none subtracts.
    pub fn dissimilarities(&self, axes: Axes) -> Result<Matrix, String> {
        // Identical objects must be at exactly 0, or κ would be a ratio of rounding errors.
        let rounding = 2.0 * self.training as f64 * f64::EPSILON;
        let distance = |product: f64, lengths: f64| {
            let distance = lengths - 2.0 * product;
            if distance <= rounding * lengths { 0.0 } else { distance }
        };
        self.pairs(axes, distance).finite("dissimilarity")
    }

    /// The coordinates on the chosen axes, in parts that each have one sign.
    fn parts(&self, axes: Axes) -> Vec<(MatRef<'_, f64>, f64)> {
        let values = &self.eigenvalues;
        let all = self.coordinates.ncols();
        let mut negative = values.partition_point(|&value| value < 0.0);
        let mut positive = all - negative;
        // The largest magnitudes are at the two ends.
        while negative + positive > axes.largest.unwrap_or(all) {
            if positive == 0 || negative > 0 && -values[negative - 1] <= values[all - positive] {
                negative -= 1;
            } else {
                positive -= 1;
            }
        }
        let mut parts = vec![(self.coordinates.subcols(all - positive, positive), 1.0)];
        let sign = if axes.negative == Negative::Add { 1.0 } else { -1.0 };
        if axes.negative != Negative::Drop {
            parts.push((self.coordinates.subcols(0, negative), sign));
        }
        parts
    }

    /// `entry(inner product, sum of the two squared lengths)` of each object with each training
    /// object and with itself. The training block is computed by halves, so it is symmetric.
    fn pairs(&self, axes: Axes, entry: impl Fn(f64, f64) -> f64) -> Matrix {
        let (objects, parts) = (&self.objects, self.parts(axes));
        let mut lengths = vec![0.0; objects.len()];
        for (part, sign) in &parts {
            for axis in part.col_iter() {
                lengths.iter_mut().zip(axis.iter()).for_each(|(sum, x)| *sum += sign * x * x);
            }
        }
        let mut matrix = Matrix::zeros(objects.len());
        for first in (0..self.training).step_by(BLOCK) {
            let width = BLOCK.min(self.training - first);
            let mut products = Mat::zeros(objects.len() - first, width);
            for &(part, sign) in &parts {
                let (rows, columns) = (part.get(first.., ..), part.subrows(first, width));
                matmul(&mut products, Accum::Add, rows, columns.transpose(), sign, Par::Seq);
            }
            let value = |i: usize, j: usize| {
                entry(products[(i - first, j - first)], lengths[i] + lengths[j]) as f32
            };
            for j in first..first + width {
                let column = matrix.column_mut(objects[j]);
                (j + 1..objects.len()).for_each(|i| column[objects[i]] = value(i, j));
            }
            for i in first..self.training {
                let column = matrix.column_mut(objects[i]);
                (first..i.min(first + width)).for_each(|j| column[objects[j]] = value(i, j));
            }
        }
        for (&object, &length) in objects.iter().zip(&lengths) {
            matrix.column_mut(object)[object] = entry(length, 2.0 * length) as f32;
        }
        matrix
    }
}

fn training_first(matrix: &Matrix, training: &[usize]) -> Vec<usize> {
    let others = (0..matrix.size()).filter(|object| training.binary_search(object).is_err());
    training.iter().copied().chain(others).collect()
}

fn block(matrix: &Matrix, rows: &[usize], columns: &[usize]) -> Mat<f64> {
    Mat::from_fn(rows.len(), columns.len(), |i, j| matrix.get(rows[i], columns[j]).into())
}
