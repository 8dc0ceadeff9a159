//! A `.npy` matrix that stays on the disk. It passes the checks of a loaded one, and has the same
//! values: its rounding errors are mended as they are read.

use std::{fs, path::Path};

use itertools::{Itertools, iproduct};
use memmap2::Mmap;
use ndarray_npy::npy::header::Header;
use rayon::prelude::*;

use super::{
    File, Kind, Stamp,
    checks::{self, Asymmetry},
    format::npy,
};
use crate::{
    dag::Key,
    problem::Result,
    proximity::{Matrix, ROUNDING, blocks::Blocks},
};

/// From this size on, the file's own bytes count against the memory too.
const LARGE_FILE: usize = 1 << 30;
/// The objects on which the kind is guessed.
const SAMPLE: usize = 500;
/// Mirrored values are compared in squares of this side, which span whole pages of the file.
const TILE: usize = 1024;

pub struct Mapped {
    pub kind: Kind,
    pub size: usize,
    pub key: Key,
    stamp: Stamp,
    map: Mmap,
    /// Where the values start, and the bytes of each.
    start: usize,
    width: usize,
    /// Whether the file's lines are columns, and whether they are rows. Both hold if it is symmetric.
    lines_are: [bool; 2],
    /// True if each value is read as the mean of itself and its mirror image.
    is_evened_out: bool,
    largest: f32,
}

impl Mapped {
    /// Maps and checks the file, if it is a whole square matrix of floats that `memory` can't hold.
    pub fn open(
        path: &Path,
        kind: Kind,
        memory: usize,
        notices: &mut Vec<String>,
    ) -> Result<Option<Self>> {
        let Some(mut mapped) = Self::of_header(path, kind, memory) else { return Ok(None) };
        let file = File::new(&path.display().to_string(), Vec::new());
        checks::count(&file, mapped.size)?;
        if checks::blank_triangle(mapped.size, |place, line| mapped.value(line, place)).is_some() {
            return Err(file.problem(
                "one triangle is empty, and the matrix is too large to be mirrored",
                "save both, or allow more `--memory`",
            ));
        }
        let is_symmetric = mapped.scan(&file)?;
        let evening_out =
            (!is_symmetric).then(|| mapped.asymmetry().evening_out(&file, mapped.size)).flatten();
        mapped.is_evened_out = evening_out.is_some();
        if is_symmetric || mapped.is_evened_out {
            mapped.lines_are = [true; 2];
        }
        notices.extend(evening_out);
        Ok(Some(mapped))
    }

    /// Part of a matrix that [`open`](Self::open) would take, unchecked.
    pub fn sample(path: &Path, memory: usize) -> Option<Matrix> {
        let mapped = Self::of_header(path, Kind::Similarity, memory)?;
        let sample = (0..mapped.size).step_by(mapped.size.div_ceil(SAMPLE)).collect_vec();
        Some(mapped.pick(&sample, &sample))
    }

    fn of_header(path: &Path, kind: Kind, memory: usize) -> Option<Self> {
        let file = fs::File::open(path)
            .ok()
            .filter(|file| file.metadata().is_ok_and(|about| about.is_file()))?;
        // SAFETY: Any bytes are valid here, and a block fails if the file has changed meanwhile.
        let map = unsafe { Mmap::map(&file) }.ok().filter(|map| map.starts_with(npy::MAGIC))?;
        let (Header { type_descriptor, layout, shape }, start) = npy::header(&map)?;
        let width = [("<f4", 4), ("<f8", 8)]
            .into_iter()
            .find(|(name, _)| type_descriptor.as_string().is_some_and(|own| own == name))?
            .1;
        let size = shape.iter().copied().all_equal_value().ok().filter(|_| shape.len() == 2)?;
        size.checked_mul(size)?.checked_mul(width).filter(|&bytes| bytes == map.len() - start)?;
        let stamp = Stamp::of(path.into()).ok()?;
        let of_file = if map.len() < LARGE_FILE { 0 } else { map.len() };
        let (key, lines_are) =
            (Key::of("unscanned", ()), [layout.is_fortran(), !layout.is_fortran()]);
        (Matrix::memory(size) + of_file > memory).then(|| Self {
            kind,
            size,
            key,
            stamp,
            map,
            start,
            width,
            lines_are,
            is_evened_out: false,
            largest: 0.0,
        })
    }

    /// Checks and hashes all values in one pass, and tells whether the matrix is symmetric.
    fn scan(&mut self, file: &File) -> Result<bool> {
        // For random `r` and `s`, `rᵀ M s = sᵀ M r` holds only if `M` is symmetric.
        let [r, s] =
            ["r", "s"].map(|name| (0..self.size).map(|i| Key::of(name, i).seed()).collect_vec());
        let of_line = |i: usize| {
            let line = (0..self.size).map(|j| self.value(i, j)).collect_vec();
            let product = |with: &[u64]| {
                line.iter().zip(with).fold(0u64, |sum, (value, factor)| {
                    sum.wrapping_add(factor.wrapping_mul(value.to_bits().into()))
                })
            };
            let skew = r[i].wrapping_mul(product(&s)).wrapping_sub(s[i].wrapping_mul(product(&r)));
            let ends = line
                .iter()
                .fold([0.0f32; 2], |[least, most], &value| [least.min(value), most.max(value)]);
            (
                Key::of_bytes(bytemuck::cast_slice(&line)),
                skew,
                ends,
                line.iter().position(|value| !value.is_finite()),
                line.iter().position(|value| value.is_subnormal()),
            )
        };
        let lines: Vec<_> = (0..self.size).into_par_iter().map(of_line).collect();
        if let Some((i, j)) = lines.iter().enumerate().find_map(|(i, line)| Some((i, line.3?))) {
            return Err(file.problem(
                format!("no finite value for object {i} and object {j}"),
                checks::FILL_IN,
            ));
        }
        let subnormal = lines.iter().enumerate().find_map(|(i, line)| Some((i, line.4?)));
        let entry = |i, j| if self.lines_are[0] { self.value(j, i) } else { self.value(i, j) };
        checks::plausible(file, self.kind, self.size, entry, subnormal)?;
        self.largest = lines.iter().map(|line| line.2[1]).fold(0.0, f32::max);
        if let Some(i) = lines.iter().position(|line| {
            self.kind == Kind::Dissimilarity && line.2[0] < -ROUNDING * self.largest
        }) {
            return Err(file.problem(
                format!("a dissimilarity of object {i} is negative"),
                "add a constant to all values",
            ));
        }
        let hashes = lines.iter().map(|line| line.0).collect_vec();
        self.key = Key::of("mapped", (self.kind, self.lines_are, hashes));
        Ok(lines.iter().fold(0u64, |sum, line| sum.wrapping_add(line.1)) == 0)
    }

    /// Stops at the first square whose values differ by more than rounding.
    fn asymmetry(&self) -> Asymmetry {
        let tile = |start: usize| start..self.size.min(start + TILE);
        let (starts, mut asymmetry) = ((0..self.size).step_by(TILE), Asymmetry::default());
        for (top, left) in iproduct!(starts.clone(), starts).filter(|(top, left)| top <= left) {
            for (i, j) in iproduct!(tile(top), tile(left)).filter(|(i, j)| i < j) {
                asymmetry.add(self.value(i, j), self.value(j, i));
            }
            if asymmetry.is_beyond_rounding {
                break;
            }
        }
        asymmetry
    }

    #[inline(always)]
    fn value(&self, line: usize, place: usize) -> f32 {
        let bytes = &self.map[self.start + (line * self.size + place) * self.width..];
        match self.width {
            4 => f32::from_le_bytes(*bytes.first_chunk().expect("the file is whole")),
            _ => {
                checks::single(f64::from_le_bytes(*bytes.first_chunk().expect("the file is whole")))
            }
        }
    }

    /// The entries in these rows and columns.
    pub fn pick(&self, rows: &[usize], columns: &[usize]) -> Matrix {
        let read = |lines: &[usize], places: &[usize]| {
            Matrix::of_objects(places.len(), lines.len(), |place, line| {
                self.value(lines[line], places[place])
            })
        };
        // The file is read along its lines, and along as few as can be.
        let mut block = if self.is_evened_out {
            let (there, back) = (read(columns, rows), read(rows, columns));
            let mean = |i, j| there.get(i, j).midpoint(back.get(j, i));
            Matrix::of_objects(rows.len(), columns.len(), mean)
        } else if self.lines_are[0] && (!self.lines_are[1] || columns.len() <= rows.len()) {
            read(columns, rows)
        } else {
            let transposed = read(rows, columns);
            Matrix::of_objects(rows.len(), columns.len(), |i, j| transposed.get(j, i))
        };
        if self.kind == Kind::Dissimilarity {
            checks::round_up_to_zero(&mut block, self.largest);
        }
        block
    }
}

impl Blocks for Mapped {
    fn block(&self, rows: &[usize], columns: &[usize]) -> Result<Matrix, String> {
        let is_unchanged = || !self.stamp.has_changed();
        let block = is_unchanged().then(|| self.pick(rows, columns)).filter(|_| is_unchanged());
        block.ok_or_else(|| "the matrix's file has changed during the run".into())
    }
}
