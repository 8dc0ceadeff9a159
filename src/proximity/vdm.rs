//! The value difference metric (Stanfill and Waltz, 1986) on categorical features.

use ndarray::{Array2, Axis};
use serde::{Deserialize, Serialize};

use super::Matrix;

/// For each feature, the value of every object, coded from 0.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Categories {
    pub features: Vec<Vec<usize>>,
}

/// `Σ_feature Σ_class (P(class | x_f) − P(class | y_f))²`.
///
/// The metric reads labels, so it gets `members`: the training objects of each class, and no others.
pub fn value_differences(categories: &Categories, members: &[Vec<usize>]) -> Matrix {
    let features = &categories.features;
    let shares: Vec<_> = features.iter().map(|f| class_shares(f, members)).collect();
    let mut matrix = Matrix::zeros(features[0].len());
    let mut sums = vec![0.0; matrix.size()];
    let mut by_value = Vec::new();
    for j in 0..matrix.size() {
        sums.fill(0.0);
        for (values, shares) in features.iter().zip(&shares) {
            let own = shares.row(values[j]);
            by_value.clear();
            by_value.extend(
                shares.rows().into_iter().map(|other| {
                    own.iter().zip(other).map(|(p, q)| (p - q) * (p - q)).sum::<f64>()
                }),
            );
            sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += by_value[value]);
        }
        matrix.column_mut(j).iter_mut().zip(&sums).for_each(|(entry, &sum)| *entry = sum as f32);
    }
    matrix
}

/// `P(class | value)`, a row per value. A value that no training object has gets the class priors.
fn class_shares(values: &[usize], members: &[Vec<usize>]) -> Array2<f64> {
    let distinct = values.iter().max().map_or(0, |last| last + 1);
    let mut shares = Array2::zeros((distinct, members.len()));
    for (class, members) in members.iter().enumerate() {
        members.iter().for_each(|&object| shares[(values[object], class)] += 1.0);
    }
    let class_sizes = shares.sum_axis(Axis(0));
    for mut row in shares.rows_mut() {
        if row.sum() == 0.0 {
            row.assign(&class_sizes);
        }
        row /= row.sum();
    }
    shares
}
