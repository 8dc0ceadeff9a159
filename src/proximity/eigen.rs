//! The eigensolver: faer's, or with the `lapack` feature the system's.

use faer::{
    Col, Mat, MatRef, Par,
    dyn_stack::{MemBuffer, MemStack},
    linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch},
};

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
    pub fn of(matrix: MatRef<f64>) -> Result<Self, String> {
        #[cfg(feature = "lapack")]
        let eigen = with_lapack(matrix);
        #[cfg(not(feature = "lapack"))]
        let eigen = with_faer(matrix);
        eigen.ok_or_else(|| "the eigenvalues did not converge".into())
    }

    /// The most bytes that [`of`](Self::of) takes for a matrix of this size, with its result.
    pub fn memory(size: usize) -> usize {
        scratch(size).size_bytes() + size * size * size_of::<f64>()
    }

    /// Values within `tolerance` of zero count as zero.
    pub fn signature(&self, tolerance: f64) -> Signature {
        let positive = self.values.iter().filter(|&&value| value > tolerance).count();
        let negative = self.values.iter().filter(|&&value| value < -tolerance).count();
        Signature { positive, negative, zero: self.values.len() - positive - negative }
    }
}

fn scratch(size: usize) -> faer::dyn_stack::StackReq {
    self_adjoint_evd_scratch::<f64>(size, ComputeEigenvectors::Yes, Par::Seq, Default::default())
}

/// On one thread, because the last bits depend on the number of threads.
#[cfg_attr(feature = "lapack", allow(dead_code))]
fn with_faer(matrix: MatRef<f64>) -> Option<Eigen> {
    let size = matrix.nrows();
    let (mut values, mut vectors) = (Col::zeros(size), Mat::zeros(size, size));
    self_adjoint_evd(
        matrix,
        values.as_diagonal_mut(),
        Some(vectors.as_mut()),
        Par::Seq,
        MemStack::new(&mut MemBuffer::new(scratch(size))),
        Default::default(),
    )
    .ok()?;
    Some(Eigen { values: values.iter().copied().collect(), vectors })
}

#[cfg(feature = "lapack")]
fn with_lapack(matrix: MatRef<f64>) -> Option<Eigen> {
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
                let Eigen { values, vectors } = solve(matrix.as_ref()).unwrap();
                let scaled = Mat::from_fn(size, size, |i, j| vectors[(i, j)] * values[j].abs());
                (Col::from_iter(values), scaled * vectors.transpose())
            });
            assert!((lapack.0 - faer.0).norm_max() < 1e-11, "the values at size {size}");
            assert!((lapack.1 - faer.1).norm_max() < 1e-11, "the vectors at size {size}");
        }
    }
}
