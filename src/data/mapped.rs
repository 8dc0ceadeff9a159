//! A `.npy` matrix that stays on the disk. Unlike a loaded one it can't be mended, so what would
//! need that is refused.

use std::{fs, path::Path};

use itertools::Itertools;
use memmap2::Mmap;
use ndarray_npy::npy::header::Header;
use rayon::prelude::*;

use super::{File, Kind, Stamp, checks, format::npy};
use crate::{
    dag::Key,
    problem::Result,
    proximity::{Matrix, ROUNDING, blocks::Blocks},
};

/// From this size on, the file's own bytes count against the memory too.
const LARGE_FILE: usize = 1 << 30;
/// The objects on which the kind is checked.
const SAMPLE: usize = 500;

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
}

impl Mapped {
    /// Gives nothing unless the file is a whole square matrix of floats that `memory` can't hold.
    pub fn open(path: &Path, kind: Kind, memory: usize) -> Result<Option<Self>> {
        let Some(mut mapped) = Self::of_header(path, kind, memory) else { return Ok(None) };
        let file = File::new(&path.display().to_string(), Vec::new());
        checks::count(&file, mapped.size)?;
        mapped.scan(&file)?;
        let mut sample = mapped.sample();
        if checks::complete(&file, &mut sample).is_some() {
            return Err(file.problem(
                "one triangle is empty, and the matrix is too large to be mirrored",
                "save both, or allow more `--memory`",
            ));
        }
        checks::of_kind(&file, &mut sample, kind)?;
        Ok(Some(mapped))
    }

    /// Part of a matrix that [`open`](Self::open) would take, unchecked.
    pub fn glimpse(path: &Path, memory: usize) -> Option<Matrix> {
        Some(Self::of_header(path, Kind::Similarity, memory)?.sample())
    }

    fn sample(&self) -> Matrix {
        let sample = (0..self.size).step_by(self.size.div_ceil(SAMPLE)).collect_vec();
        self.pick(&sample, &sample)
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
        })
    }

    /// Checks and hashes all values in one pass.
    fn scan(&mut self, file: &File) -> Result<()> {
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
            )
        };
        let lines: Vec<_> = (0..self.size).into_par_iter().map(of_line).collect();
        if let Some((i, j)) = lines.iter().enumerate().find_map(|(i, line)| Some((i, line.3?))) {
            return Err(file.problem(
                format!("no finite value for object {i} and object {j}"),
                checks::FILL_IN,
            ));
        }
        let most = lines.iter().map(|line| line.2[1]).fold(0.0, f32::max);
        if let Some(i) = lines
            .iter()
            .position(|line| self.kind == Kind::Dissimilarity && line.2[0] < -ROUNDING * most)
        {
            return Err(file.problem(
                format!("a dissimilarity of object {i} is negative"),
                "add a constant to all values",
            ));
        }
        if lines.iter().fold(0u64, |sum, line| sum.wrapping_add(line.1)) == 0 {
            self.lines_are = [true; 2];
        }
        self.key = Key::of(
            "mapped",
            (self.kind, self.lines_are, lines.iter().map(|line| line.0).collect_vec()),
        );
        Ok(())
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

    /// Reads along the file's lines, and along as few as it can.
    pub fn pick(&self, rows: &[usize], columns: &[usize]) -> Matrix {
        // What is negative only by rounding counts as 0.
        let least = if self.kind == Kind::Dissimilarity { 0.0 } else { f32::MIN };
        let read = |lines: &[usize], places: &[usize]| {
            Matrix::of_objects(places.len(), lines.len(), |place, line| {
                self.value(lines[line], places[place]).max(least)
            })
        };
        if self.lines_are[0] && (!self.lines_are[1] || columns.len() <= rows.len()) {
            return read(columns, rows);
        }
        let transposed = read(rows, columns);
        Matrix::of_objects(rows.len(), columns.len(), |i, j| transposed.get(j, i))
    }
}

impl Blocks for Mapped {
    fn block(&self, rows: &[usize], columns: &[usize]) -> Result<Matrix, String> {
        let is_unchanged = || !self.stamp.has_changed();
        let block = is_unchanged().then(|| self.pick(rows, columns)).filter(|_| is_unchanged());
        block.ok_or_else(|| "the matrix's file has changed during the run".into())
    }
}
