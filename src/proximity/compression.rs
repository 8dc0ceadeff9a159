//! The normalised compression distance of Cilibrasi and Vitányi, with Zstandard.

use rayon::prelude::*;
use zstd::{bulk::Compressor, stream::raw::CParameter};

use super::{Matrix, blocks::Blocks};

/// The most bytes in an object. Two of them must fit the compressor's window, or the second could
/// not refer to the first.
pub const MAX_BYTES: usize = 1 << 26;
const LEVEL: i32 = 6;

/// Objects with their compressed sizes.
pub struct Compressed(Vec<(Vec<u8>, f32)>);

impl Compressed {
    pub fn new(objects: &[Vec<u8>]) -> Self {
        Self(
            objects
                .par_iter()
                .map_init(Sizer::new, |sizer, x| (x.clone(), sizer.size(x, &[])))
                .collect(),
        )
    }

    /// `(C(xy) − min(C(x), C(y))) / max(C(x), C(y))`, for the row `x` and the column `y`.
    fn distances(&self, rows: &[usize], columns: &[usize]) -> Matrix {
        let mut matrix = Matrix::blank(rows.len(), columns.len());
        matrix.values_mut().par_chunks_mut(rows.len()).zip(columns).for_each_init(
            Sizer::new,
            |sizer, (column, &j)| {
                for (entry, &i) in column.iter_mut().zip(rows) {
                    let ((x, of_x), (y, of_y)) = (&self.0[i], &self.0[j]);
                    *entry = (sizer.size(x, y) - of_x.min(*of_y)).max(0.0) / of_x.max(*of_y);
                }
            },
        );
        matrix
    }
}

impl Blocks for Compressed {
    fn block(&self, rows: &[usize], columns: &[usize]) -> Result<Matrix, String> {
        Ok(self.distances(rows, columns))
    }
}

pub fn compression_distances(objects: &[Vec<u8>]) -> Matrix {
    let all = Vec::from_iter(0..objects.len());
    Compressed::new(objects).distances(&all, &all)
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
