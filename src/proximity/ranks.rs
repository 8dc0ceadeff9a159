//! The order in which each object sees the others, and how much two such orders differ.

use super::Matrix;

/// `R(i, j)`, the number of objects that are strictly closer to `i` than `j` is.
pub fn ranks(matrix: &Matrix, larger_is_closer: bool) -> Matrix {
    let (size, sign) = (matrix.size(), if larger_is_closer { -1.0 } else { 1.0 });
    let mut transposed = matrix.clone().transposed();
    let mut order = Vec::with_capacity(size);
    for row in transposed.values_mut().chunks_mut(size) {
        order.clear();
        order.extend(row.iter().map(|value| sign * value).zip(0u32..));
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut closer = 0;
        for tied in order.chunk_by(|a, b| a.0 == b.0) {
            tied.iter().for_each(|&(_, j)| row[j as usize] = closer as f32);
            closer += tied.len();
        }
    }
    transposed.transposed()
}

/// `|R − R'|` of two rank matrices.
pub fn rank_changes(ranks: &Matrix, others: &Matrix) -> Matrix {
    let changes = ranks.values().iter().zip(others.values()).map(|(a, b)| (a - b).abs());
    Matrix::from_columns(ranks.size(), changes.collect())
}

/// The normalised rank error of these `changes`: 0 for equal ranks, and 1 for reversed ones.
pub fn rank_error(changes: &Matrix) -> f64 {
    let size = changes.size();
    changes.values().iter().copied().map(f64::from).sum::<f64>() / (size * (size * size / 2)) as f64
}

/// The k-ARE: the `changes` where the `reference` ranks below `k`, over `n·k·(n − k)`.
pub fn near_rank_error(reference: &Matrix, changes: &Matrix, k: usize) -> f64 {
    let (size, pairs) = (changes.size(), reference.values().iter().zip(changes.values()));
    let near =
        pairs.filter(|(rank, _)| (**rank as usize) < k).map(|(_, &change)| f64::from(change));
    near.sum::<f64>() / (size * k * (size - k)) as f64
}
