//! Objects as vectors, and the kernel and the distances that those vectors give.

use std::ops::Range;

use faer::{Accum, Mat, Par, linalg::matmul::matmul};

use super::{Matrix, eigen::Eigen};

/// Training objects per matrix product, which bounds the memory taken in double precision.
const BLOCK: usize = 256;

/// A vector for each object, in a space whose axes add to an inner product or subtract from it.
pub struct Embedding {
    /// The object in each row: the training objects, then the others.
    objects: Vec<usize>,
    training: usize,
    /// The axes are columns, in the order of their eigenvalues where they have any.
    /// They are relative to `centre`, so that no common offset drowns the differences.
    coordinates: Mat<f64>,
    centre: Vec<f64>,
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

    /// Whether none of them subtracts.
    pub fn is_euclidean(self) -> bool {
        self.negative != Negative::Subtract
    }
}

impl Embedding {
    /// Each object's proximities to the `training` objects, which are in rising order.
    pub fn rows(matrix: &Matrix, training: &[usize]) -> Self {
        let objects = training_first(matrix, training);
        let coordinates = block(matrix, &objects, training);
        Self::new(objects, training.len(), coordinates, Vec::new())
    }

    /// `U |Λ|^½` of the symmetric training block `U Λ Uᵀ`, and `T U |Λ|^−½ sign(Λ)` for new rows `T`.
    pub fn pseudo_euclidean(kernel: &Matrix, training: &[usize]) -> Result<Self, String> {
        let objects = training_first(kernel, training);
        let count = training.len();
        let training_block = block(kernel, training, training);
        // Rounding each entry to single precision moves no eigenvalue further than this.
        let tolerance = f64::from(f32::EPSILON) * training_block.norm_l2();
        let eigen = Eigen::of(training_block)?;
        let signature = eigen.signature(tolerance);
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
        Ok(Self::new(objects, count, coordinates, eigenvalues))
    }

    fn new(
        objects: Vec<usize>,
        training: usize,
        mut coordinates: Mat<f64>,
        eigenvalues: Vec<f64>,
    ) -> Self {
        let axes = coordinates.ncols();
        // Unlike the mean, the median is subtracted without rounding, so distances that are equal in
        // the data stay equal.
        let centre_axis = |axis| {
            let values = coordinates.col_as_slice_mut(axis);
            let median =
                *values[..training].to_vec().select_nth_unstable_by(training / 2, f64::total_cmp).1;
            values.iter_mut().for_each(|value| *value -= median);
            median
        };
        let centre = (0..axes).map(centre_axis).collect();
        Self { objects, training, coordinates, centre, eigenvalues }
    }

    /// The most bytes that an embedding takes.
    pub fn memory(objects: usize, training: usize) -> usize {
        objects * training * size_of::<f64>()
    }

    /// The smallest eigenvalue, or 0 if none is negative.
    pub fn most_negative(&self) -> f64 {
        self.eigenvalues.first().map_or(0.0, |smallest| smallest.min(0.0))
    }

    /// All eigenvalues of the training block in falling order, with those within rounding as 0.
    pub fn spectrum(&self) -> Vec<f64> {
        let (negative, positive) =
            self.eigenvalues.split_at(self.eigenvalues.partition_point(|&value| value < 0.0));
        let zeros = vec![0.0; self.training - self.eigenvalues.len()];
        [negative, &zeros, positive].concat().into_iter().rev().collect()
    }

    /// Each object's place on the two axes with the largest positive eigenvalues, or 0 on one that
    /// there is not.
    pub fn plane(&self) -> Vec<[f64; 2]> {
        let mut points = vec![[0.0; 2]; self.objects.len()];
        let positive = (0..self.eigenvalues.len()).rev().filter(|&a| self.eigenvalues[a] > 0.0);
        for (place, axis) in positive.take(2).enumerate() {
            for (&object, x) in self.objects.iter().zip(self.coordinates.col_as_slice(axis)) {
                points[object][place] = x + self.centre[axis];
            }
        }
        points
    }

    /// The coordinates on the chosen axes, whatever their signs, about the training objects' median.
    pub fn features(&self, axes: Axes) -> Result<Matrix, String> {
        // The largest positive eigenvalue first, and the most negative one after the positive ones.
        let mut parts = self.parts(axes).into_iter().map(|(part, _)| Vec::from_iter(part));
        let mut chosen = parts.next().unwrap_or_default();
        if !self.eigenvalues.is_empty() {
            chosen.reverse();
        }
        chosen.extend(parts.flatten());
        let mut rows = vec![0; self.objects.len()];
        self.objects.iter().enumerate().for_each(|(row, &object)| rows[object] = row);
        let entry = |object: usize, f: usize| {
            chosen.get(f).map_or(0.0, |&axis| self.coordinates[(rows[object], axis)] as f32)
        };
        Matrix::of_objects(rows.len(), chosen.len().max(1), entry).measured("coordinate")
    }

    /// The inner products.
    pub fn kernel(&self, axes: Axes) -> Result<Matrix, String> {
        let offsets = self.sums(axes, |x, centre| centre * (x + centre / 2.0));
        self.pairs(axes, "kernel value", &offsets, |product, offsets| product + offsets)
    }

    /// The inner products about the training objects' median. They give the same distances, and lose
    /// less of them in single precision.
    pub fn centred_kernel(&self, axes: Axes) -> Result<Matrix, String> {
        self.pairs(axes, "kernel value", &vec![0.0; self.objects.len()], |product, _| product)
    }

    /// The squared distances, for Euclidean `axes`.
    pub fn dissimilarities(&self, axes: Axes) -> Result<Matrix, String> {
        // Identical objects must be at exactly 0, or κ would be a ratio of rounding errors.
        let rounding = 2.0 * self.training as f64 * f64::EPSILON;
        let lengths = self.sums(axes, |x, _| x * x);
        let typical = lengths[..self.training].iter().sum::<f64>() / self.training as f64;
        let distance = |product: f64, lengths: f64| {
            let distance = lengths - 2.0 * product;
            if distance <= rounding * lengths.max(rounding * typical) { 0.0 } else { distance }
        };
        self.pairs(axes, "dissimilarity", &lengths, distance)
    }

    /// The chosen axes, in parts that each have one sign.
    fn parts(&self, axes: Axes) -> Vec<(Range<usize>, f64)> {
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
        let mut parts = vec![(all - positive..all, 1.0)];
        let sign = if axes.negative == Negative::Add { 1.0 } else { -1.0 };
        if axes.negative != Negative::Drop {
            parts.push((0..negative, sign));
        }
        parts
    }

    /// For each object, the signed sum over the axes of `term(its coordinate, the centre's)`.
    fn sums(&self, axes: Axes, term: impl Fn(f64, f64) -> f64) -> Vec<f64> {
        let mut sums = vec![0.0; self.objects.len()];
        for (part, sign) in self.parts(axes) {
            for axis in part {
                let terms =
                    self.coordinates.col_as_slice(axis).iter().map(|&x| term(x, self.centre[axis]));
                sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += sign * term);
            }
        }
        sums
    }

    /// `entry(inner product, sum of the two objects' terms)` of each object with each training
    /// object and with itself. The training block is computed by halves, so it is symmetric.
    fn pairs(
        &self,
        axes: Axes,
        noun: &str,
        terms: &[f64],
        entry: impl Fn(f64, f64) -> f64,
    ) -> Result<Matrix, String> {
        let (objects, parts) = (&self.objects, self.parts(axes));
        let lengths = self.sums(axes, |x, _| x * x);
        let extent =
            lengths[..self.training].iter().fold(0.0, |most, length| length.abs().max(most));
        if extent > 0.0 && extent < f64::from(f32::MIN_POSITIVE / f32::EPSILON) {
            return Err(format!("each {noun} is too small for single precision"));
        }
        let mut matrix = Matrix::zeros(objects.len());
        for first in (0..self.training).step_by(BLOCK) {
            let width = BLOCK.min(self.training - first);
            let mut products = Mat::zeros(objects.len() - first, width);
            for (part, sign) in parts.iter().cloned() {
                let part = self.coordinates.get(.., part);
                let (rows, columns) = (part.get(first.., ..), part.subrows(first, width));
                matmul(&mut products, Accum::Add, rows, columns.transpose(), sign, Par::Seq);
            }
            let value = |i: usize, j: usize| {
                entry(products[(i - first, j - first)], terms[i] + terms[j]) as f32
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
        for (i, &object) in objects.iter().enumerate() {
            matrix.column_mut(object)[object] = entry(lengths[i], 2.0 * terms[i]) as f32;
        }
        matrix.finite(noun)
    }
}

fn training_first(matrix: &Matrix, training: &[usize]) -> Vec<usize> {
    let others = (0..matrix.size()).filter(|object| training.binary_search(object).is_err());
    training.iter().copied().chain(others).collect()
}

fn block(matrix: &Matrix, rows: &[usize], columns: &[usize]) -> Mat<f64> {
    Mat::from_fn(rows.len(), columns.len(), |i, j| matrix.get(rows[i], columns[j]).into())
}
