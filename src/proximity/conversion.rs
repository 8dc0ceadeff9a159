//! Conversions between similarities, dissimilarities and kernels, fitted on training objects.
//!
//! A similarity serves as a kernel as it is. Lists of objects are in rising order.

use super::{Matrix, ROUNDING};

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
pub fn similarity_to_dissimilarity(similarities: &Matrix, max: f32) -> Result<Matrix, String> {
    map(similarities, |value| (max - value).max(0.0)).finite("dissimilarity")
}

pub fn power(dissimilarities: &Matrix, exponent: f64) -> Result<Matrix, String> {
    let rounding = ROUNDING * dissimilarities.values().iter().copied().fold(0.0, f32::max);
    let least = f64::from(f32::MIN_POSITIVE).powf(exponent.recip()) as f32;
    if let Some((i, j)) = dissimilarities.position(|value| rounding < value && value < least) {
        return Err(format!(
            "the dissimilarity of objects {i} and {j} is too small for single precision"
        ));
    }
    map(dissimilarities, |value| f64::from(value).powf(exponent) as f32).finite("dissimilarity")
}

fn map(matrix: &Matrix, function: impl Fn(f32) -> f32) -> Matrix {
    Matrix::from_columns(matrix.size(), matrix.values().iter().map(|&v| function(v)).collect())
}

/// The mean of `(i, j)` and `(j, i)`.
pub fn symmetrize(matrix: &Matrix) -> Matrix {
    let mut matrix = matrix.clone();
    matrix.for_mirrored_pairs(|a, b| [*a, *b] = [a.midpoint(*b); 2]);
    matrix
}

/// Double centring, `−½ J D J`. New objects are centred with the training means.
pub fn dissimilarity_to_kernel(matrix: &Matrix, training: &[usize]) -> Result<Matrix, String> {
    let count = training.len() as f64;
    let mut row_means = vec![0.0; matrix.size()];
    for &j in training {
        row_means.iter_mut().zip(matrix.column(j)).for_each(|(sum, &d)| *sum += f64::from(d));
    }
    row_means.iter_mut().for_each(|sum| *sum /= count);
    let mean = training.iter().map(|&i| row_means[i]).sum::<f64>() / count;
    let centred = |d: f32, row_mean: f64, column_mean: f64| {
        (0.5 * (row_mean + column_mean - mean - f64::from(d))) as f32
    };

    let mut kernel = Matrix::zeros(matrix.size());
    for (i, &row_mean) in row_means.iter().enumerate() {
        kernel.column_mut(i)[i] = centred(matrix.get(i, i), row_mean, row_mean);
    }
    for &j in training {
        let column = matrix.column(j);
        let column_mean = training.iter().map(|&i| f64::from(column[i])).sum::<f64>() / count;
        for ((entry, &d), &row_mean) in kernel.column_mut(j).iter_mut().zip(column).zip(&row_means)
        {
            *entry = centred(d, row_mean, column_mean);
        }
    }
    kernel.finite("kernel value")
}

/// `K(i,i) − 2K(i,j) + K(j,j)`, which is negative only for an indefinite kernel. Between training
/// objects it then stops at 0. A new object's own term is raised instead, so its row keeps its order.
pub fn kernel_to_dissimilarity(kernel: &Matrix, training: &[usize]) -> Result<Matrix, String> {
    let diagonal = |i| f64::from(kernel.get(i, i));
    let without_own_term = |j| {
        let term = diagonal(j);
        kernel.column(j).iter().map(move |&value| term - 2.0 * f64::from(value))
    };
    let mut own_terms: Vec<f64> = (0..kernel.size()).map(diagonal).collect();
    for &j in training {
        own_terms.iter_mut().zip(without_own_term(j)).for_each(|(own, rest)| *own = own.max(-rest));
    }
    training.iter().for_each(|&i| own_terms[i] = diagonal(i));

    let mut matrix = Matrix::zeros(kernel.size());
    for &j in training {
        let distances = own_terms.iter().zip(without_own_term(j)).map(|(own, rest)| own + rest);
        matrix.column_mut(j).iter_mut().zip(distances).for_each(|(e, d)| *e = d.max(0.0) as f32);
    }
    matrix.finite("dissimilarity")
}
