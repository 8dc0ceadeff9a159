//! The eigensolver: on faer, or with the `lapack` feature on the system's LAPACK.

mod reduction;

use faer::{
    Col, Mat, Par,
    dyn_stack::{MemBuffer, MemStack, StackReq},
    linalg::{
        evd::{ComputeEigenvectors, self_adjoint_evd_scratch, tridiagonal_self_adjoint_evd},
        householder::apply_block_householder_sequence_on_the_left_in_place_scratch as transform_scratch,
    },
};

use self::reduction::{BLOCK, Reduction};

/// `U Λ Uᵀ` of a symmetric matrix.
pub struct Eigen {
    /// In rising order.
    pub values: Vec<f64>,
    /// A column for each value.
    pub vectors: Mat<f64>,
}

/// How many eigenvalues are positive, negative and zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature {
    pub positive: usize,
    pub negative: usize,
    pub zero: usize,
}

impl Eigen {
    /// Reads the lower triangle.
    pub fn of(matrix: Mat<f64>) -> Result<Self, String> {
        #[cfg(feature = "lapack")]
        let eigen = with_lapack(matrix);
        #[cfg(not(feature = "lapack"))]
        let eigen = with_faer(matrix);
        eigen.ok_or_else(|| "the eigenvalues did not converge".into())
    }

    /// The most bytes that [`of`](Self::of) uses for a matrix of this size, with it and the result.
    pub fn memory(size: usize) -> usize {
        scratch(size.max(1)).size_bytes() + size * size * size_of::<f64>()
    }

    /// Values within `tolerance` of zero count as zero.
    pub fn signature(&self, tolerance: f64) -> Signature {
        let positive = self.values.iter().filter(|&&value| value > tolerance).count();
        let negative = self.values.iter().filter(|&&value| value < -tolerance).count();
        Signature { positive, negative, zero: self.values.len() - positive - negative }
    }
}

/// faer states only what its whole solver needs, which has room for a copy of the matrix.
fn scratch(size: usize) -> StackReq {
    self_adjoint_evd_scratch::<f64>(size, ComputeEigenvectors::Yes, Par::Seq, Default::default())
        .or(transform_scratch::<f64>(size, BLOCK, size))
}

/// On one thread, because the last bits depend on the number of threads.
#[cfg_attr(feature = "lapack", allow(dead_code))]
fn with_faer(matrix: Mat<f64>) -> Option<Eigen> {
    let size = matrix.nrows();
    let reduction = Reduction::of(matrix);
    // faer's tolerances suit values near 1, and a power of two brings them there exactly.
    let largest = reduction.diagonal.norm_max().max(reduction.subdiagonal.norm_max());
    let scale = if largest > 0.0 { 2f64.powi(largest.log2().floor() as i32) } else { 1.0 };
    let (mut values, mut vectors) = (Col::zeros(size), Mat::zeros(size, size));
    let mut buffer = MemBuffer::new(scratch(size));
    let stack = MemStack::new(&mut buffer);
    tridiagonal_self_adjoint_evd(
        (&reduction.diagonal / scale).as_diagonal(),
        (&reduction.subdiagonal / scale).as_diagonal(),
        values.as_diagonal_mut(),
        Some(vectors.as_mut()),
        Par::Seq,
        stack,
        Default::default(),
    )
    .ok()?;
    reduction.transform(vectors.as_mut(), stack);
    Some(Eigen { values: values.iter().map(|value| value * scale).collect(), vectors })
}

#[cfg(feature = "lapack")]
fn with_lapack(matrix: Mat<f64>) -> Option<Eigen> {
    use ndarray::{Array2, ShapeBuilder};
    use ndarray_linalg::{EighInto, UPLO};

    let size = matrix.nrows();
    let copy = Array2::from_shape_fn((size, size).f(), |entry| matrix[entry]);
    let (values, vectors) = copy.eigh_into(UPLO::Lower).ok()?;
    Some(Eigen {
        values: values.to_vec(),
        vectors: Mat::from_fn(size, size, |i, j| vectors[(i, j)]),
    })
}

#[cfg(all(test, feature = "lapack"))]
mod tests {
    use super::*;

    /// Eigenvectors have no fixed sign, so the matrices `U |Λ| Uᵀ` are compared.
    #[test]
    fn lapack_agrees_with_faer() {
        for size in [1, 2, 37, 200] {
            // Only the lower triangle may count.
            let matrix = Mat::from_fn(size, size, |i, j| ((1 + i * i + 3 * j) as f64).sin());
            let [lapack, faer] = [with_lapack, with_faer].map(|solve| {
                let Eigen { values, vectors } = solve(matrix.clone()).unwrap();
                let scaled = Mat::from_fn(size, size, |i, j| vectors[(i, j)] * values[j].abs());
                (Col::from_iter(values), scaled * vectors.transpose())
            });
            assert!((lapack.0 - faer.0).norm_max() < 1e-11, "the values at size {size}");
            assert!((lapack.1 - faer.1).norm_max() < 1e-11, "the vectors at size {size}");
        }
    }
}
