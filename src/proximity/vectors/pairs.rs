//! All pairs of some vectors, in tiles that fit the processor's cache. The tiles don't depend on the
//! number of threads, so neither does any bit of the result.

use std::ops::Range;

use faer::{Accum, Mat, Par, linalg::matmul::matmul};
use itertools::{Itertools, izip};
use rayon::prelude::*;

use super::Vectors;
use crate::{
    lanes::{dot, vectorised},
    proximity::Matrix,
};

const COLUMNS: usize = 96;
const ROWS: usize = 384;
/// Manhattan distances that are summed side by side.
const LANES: usize = 64;
/// A squared distance below this share of the squared lengths has lost too many digits in their
/// difference.
const CANCELLED: f64 = 1e-6;

#[derive(Clone, Copy)]
pub(super) struct Sides<'a> {
    pub rows: &'a Vectors,
    pub columns: &'a Vectors,
    /// Then only half is computed.
    pub is_symmetric: bool,
}

/// `finish` of each inner product.
pub(super) fn by_products(sides: Sides, finish: impl Fn(f64) -> f64 + Sync) -> Matrix {
    by_tiles(sides, finish, |tile, down, across| {
        multiply(tile, (sides.rows, down), (sides.columns, across))
    })
}

/// `finish` of each squared Euclidean distance, for centred vectors. Equal ones are at exactly 0.
pub(super) fn squared_distances(
    sides @ Sides { rows, columns, .. }: Sides,
    finish: impl Fn(f64) -> f64 + Sync,
) -> Matrix {
    let [lengths, of_columns] =
        [rows, columns].map(|vectors| vectors.rows().map(|row| dot(row, row)).collect_vec());
    by_tiles(sides, finish, |tile, down, across| {
        multiply(tile, (rows, down.clone()), (columns, across.clone()));
        for (place, j) in across.enumerate() {
            let (column, own, others) =
                (tile.col_as_slice_mut(place), of_columns[j], &lengths[down.clone()]);
            let any_cancelled = vectorised(
                #[inline(always)]
                || {
                    let mut any = false;
                    for (value, other) in izip!(&mut *column, others) {
                        *value = own + other - 2.0 * *value;
                        any |= *value < CANCELLED * (own + other);
                    }
                    any
                },
            );
            for (value, other, i) in
                izip!(column, others, down.clone()).take_while(|_| any_cancelled)
            {
                if *value < CANCELLED * (own + other) {
                    *value = izip!(rows.row(i), columns.row(j)).map(|(a, b)| (a - b).powi(2)).sum();
                }
            }
        }
    })
}

pub(super) fn manhattan(sides @ Sides { rows: vectors, columns, .. }: Sides) -> Matrix {
    let groups = vectors.side_by_side::<LANES>();
    by_tiles(
        sides,
        |sum| sum,
        |tile, down, across| {
            for (start, (place, j)) in
                down.clone().step_by(LANES).cartesian_product(across.enumerate())
            {
                let sums = vectorised(
                    #[inline(always)]
                    || {
                        let mut sums = [0.0; LANES];
                        for (others, own) in izip!(&groups[start / LANES], columns.row(j)) {
                            for lane in 0..LANES {
                                sums[lane] += (others[lane] - own).abs();
                            }
                        }
                        sums
                    },
                );
                tile.col_as_slice_mut(place)[start - down.start..][..LANES].copy_from_slice(&sums);
            }
        },
    )
}

fn multiply(
    tile: &mut Mat<f64>,
    rows: (&Vectors, Range<usize>),
    columns: (&Vectors, Range<usize>),
) {
    let part = tile.get_mut(..rows.1.len(), ..columns.1.len());
    let [rows, columns] = [rows, columns].map(|(vectors, objects)| vectors.view().get(.., objects));
    matmul(part, Accum::Replace, rows.transpose(), columns, 1.0, Par::Seq);
}

/// `fill` puts a value for these rows and columns into the top left of a tile.
fn by_tiles(
    Sides { rows, columns, is_symmetric }: Sides,
    finish: impl Fn(f64) -> f64 + Sync,
    fill: impl Fn(&mut Mat<f64>, Range<usize>, Range<usize>) + Sync,
) -> Matrix {
    let (size, mut matrix) = (rows.objects(), Matrix::blank(rows.objects(), columns.objects()));
    let strips = matrix.values_mut().par_chunks_mut(COLUMNS * size).with_max_len(1).enumerate();
    strips.for_each(|(number, strip)| {
        let across = number * COLUMNS..number * COLUMNS + strip.len() / size;
        let (height, mut tile) = (
            if is_symmetric { across.end } else { size },
            Mat::zeros(ROWS.min(size.next_multiple_of(LANES)), across.len()),
        );
        for down in (0..height).step_by(ROWS).map(|top| top..height.min(top + ROWS)) {
            fill(&mut tile, down.clone(), across.clone());
            vectorised(
                #[inline(always)]
                || {
                    for (place, column) in strip.chunks_mut(size).enumerate() {
                        for (entry, &value) in
                            izip!(&mut column[down.clone()], tile.col_as_slice(place))
                        {
                            *entry = finish(value) as f32;
                        }
                    }
                },
            );
        }
    });
    if is_symmetric {
        matrix.for_mirrored_pairs(|upper, lower| *lower = *upper);
    }
    matrix
}
