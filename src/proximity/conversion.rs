//! Conversions between similarities, dissimilarities and kernels, fitted on training objects.

use ndarray::{Array2, Axis, ShapeBuilder};

use super::{Dissimilarities, Matrix};

/// Finds the largest similarity within many training blocks without reading each block.
pub struct Maxima<'a> {
    similarities: &'a Matrix,
    of_column: Vec<f32>,
}

impl<'a> Maxima<'a> {
    pub fn new(similarities: &'a Matrix) -> Self {
        let largest = |j| similarities.column(j).iter().copied().fold(f32::MIN, f32::max);
        Self { similarities, of_column: (0..similarities.size()).map(largest).collect() }
    }

    pub fn within(&self, training: &[usize]) -> f32 {
        training.iter().fold(f32::MIN, |largest, &j| {
            if self.of_column[j] <= largest {
                return largest;
            }
            let column = self.similarities.column(j);
            training.iter().map(|&i| column[i]).fold(largest, f32::max)
        })
    }
}

/// `max − value`, where `max` is the training block's. A new object that exceeds it gets 0.
pub fn similarity_to_dissimilarity(
    similarities: &Matrix,
    max: f32,
) -> Result<Dissimilarities, String> {
    let values = similarities.values().iter().map(|value| (max - value).max(0.0));
    Matrix::from_columns(similarities.size(), values.collect()).try_into()
}

/// The rows of all objects against the training objects. A similarity is a kernel as it is.
pub fn training_columns(matrix: &Matrix, training: &[usize]) -> Array2<f64> {
    let shape = (matrix.size(), training.len()).f();
    Array2::from_shape_fn(shape, |(i, j)| f64::from(matrix.get(i, training[j])))
}

/// Double centring, `−½ J D J`, as rows of all objects against the training objects.
/// New rows are centred with the training means.
pub fn dissimilarity_to_kernel(matrix: &Dissimilarities, training: &[usize]) -> Array2<f64> {
    let mut kernel = training_columns(matrix, training);
    let row_means = kernel.mean_axis(Axis(1)).expect("there are training objects");
    for mut column in kernel.columns_mut() {
        column -= &row_means;
        let mean = training.iter().map(|&i| column[i]).sum::<f64>() / training.len() as f64;
        column.mapv_inplace(|value| -0.5 * (value - mean));
    }
    kernel
}
