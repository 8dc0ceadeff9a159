//! The normalised compression distance of Cilibrasi and Vitányi, with Zstandard.

use rayon::prelude::*;
use zstd::{bulk::Compressor, stream::raw::CParameter};

use super::Matrix;

/// The most bytes in an object. Two of them must fit the compressor's window, or the second could
/// not refer to the first.
pub const MAX_BYTES: usize = 1 << 26;
const LEVEL: i32 = 6;

/// `(C(xy) − min(C(x), C(y))) / max(C(x), C(y))`, for the row `x` and the column `y`.
pub fn compression_distances(objects: &[Vec<u8>]) -> Matrix {
    let sizes: Vec<f32> =
        objects.par_iter().map_init(Sizer::new, |sizer, x| sizer.size(x, &[])).collect();
    let mut matrix = Matrix::zeros(objects.len());
    let columns = matrix.values_mut().par_chunks_mut(objects.len()).zip(objects).zip(&sizes);
    columns.for_each_init(Sizer::new, |sizer, ((column, y), &of_y)| {
        for ((entry, x), &of_x) in column.iter_mut().zip(objects).zip(&sizes) {
            *entry = (sizer.size(x, y) - of_x.min(of_y)).max(0.0) / of_x.max(of_y);
        }
    });
    matrix
}

struct Sizer {
    compressor: Compressor<'static>,
    joined: Vec<u8>,
    packed: Vec<u8>,
}

impl Sizer {
    fn new() -> Self {
        let mut compressor = Compressor::new(LEVEL).expect("a valid level");
        compressor
            .set_parameter(CParameter::WindowLog(MAX_BYTES.ilog2() + 1))
            .expect("a valid size");
        Self { compressor, joined: Vec::new(), packed: Vec::new() }
    }

    fn size(&mut self, first: &[u8], second: &[u8]) -> f32 {
        self.joined.splice(.., first.iter().chain(second).copied());
        self.packed.clear();
        self.packed.reserve(zstd::zstd_safe::compress_bound(self.joined.len()));
        // The level's own tables forget what lies further back than this.
        let is_long = CParameter::EnableLongDistanceMatching(first.len() > 1 << 18);
        self.compressor.set_parameter(is_long).expect("a valid flag");
        self.compressor.compress_to_buffer(&self.joined, &mut self.packed).expect("enough room")
            as f32
    }
}
