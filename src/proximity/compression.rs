//! The normalised compression distance of Cilibrasi and Vitányi, with Zstandard.

use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use zstd::{bulk::Compressor, stream::raw::CParameter};

use super::{
    Collection, Kind, Matrix,
    blocks::{Blocks, Source},
    measure::{Basis, FittedMeasure, Measure, Properties},
};
use crate::{parameter::Setting, problem::Refusal};

/// The most bytes in an object. Two of them must fit the compressor's window, or the second could
/// not refer to the first.
pub const MAX_BYTES: usize = 1 << 26;
const LEVEL: i32 = 6;

#[derive(Serialize, Deserialize)]
pub struct Ncd;

impl Measure for Ncd {
    fn name(&self) -> &'static str {
        "ncd"
    }

    fn kinds(&self) -> &'static [Kind] {
        &[Kind::Strings, Kind::Files]
    }

    fn properties(&self, _: &Setting) -> Result<Properties, Refusal> {
        let title = "the normalised compression distance with Zstandard";
        Ok(Properties { is_symmetric: false, is_costly: true, ..Properties::titled(title) })
    }

    fn fit(
        &self,
        _: &Setting,
        _: &dyn Collection,
        _: Basis,
    ) -> Result<Box<dyn FittedMeasure>, String> {
        Ok(Box::new(Self))
    }
}

#[typetag::serde]
impl FittedMeasure for Ncd {
    fn among(&self, objects: &dyn Collection) -> Result<Source, String> {
        let with_size = |sizer: &mut Sizer, object| {
            let content = objects.halves(object).concat();
            let size = sizer.size(&content, &[]);
            (content, size)
        };
        Ok(Arc::new(Compressed(
            (0..objects.count()).into_par_iter().map_init(Sizer::new, with_size).collect(),
        )))
    }
}

/// Objects with their compressed sizes.
struct Compressed(Vec<(Vec<u8>, f32)>);

impl Blocks for Compressed {
    fn block(&self, rows: &[usize], columns: &[usize]) -> Result<Matrix, String> {
        let mut matrix = Matrix::blank(rows.len(), columns.len());
        matrix.values_mut().par_chunks_mut(rows.len()).zip(columns).for_each_init(
            Sizer::new,
            |sizer, (column, &j)| {
                for (entry, &i) in column.iter_mut().zip(rows) {
                    *entry = self.distance(sizer, i, j);
                }
            },
        );
        Ok(matrix)
    }

    fn own(&self, rows: &[usize]) -> Result<Vec<f32>, String> {
        let own = |sizer: &mut Sizer, &row: &usize| self.distance(sizer, row, row);
        Ok(rows.par_iter().map_init(Sizer::new, own).collect())
    }
}

impl Compressed {
    /// `(C(xy) − min(C(x), C(y))) / max(C(x), C(y))`, for the row `x` and the column `y`.
    fn distance(&self, sizer: &mut Sizer, row: usize, column: usize) -> f32 {
        let ((x, of_x), (y, of_y)) = (&self.0[row], &self.0[column]);
        (sizer.size(x, y) - of_x.min(*of_y)).max(0.0) / of_x.max(*of_y)
    }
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
