//! NumPy's `.npy` and `.npz` files.

use std::{borrow::Cow, io::Read};

use half::f16;
use ndarray_npy::{ReadableElement, npy::header::Header};

use super::{Values, Variable};
use crate::{data::File, problem::Result};

pub const MAGIC: &[u8] = b"\x93NUMPY";
const RESAVE: &str = "save it again with `numpy.save`";

/// The arrays of a zip file, which has none if it is no `.npz`.
pub fn archive(file: &File, memory: usize) -> Result<Vec<Variable<'_>>> {
    let (mut archive, mut variables) = (super::archive(file, memory)?, Vec::new());
    for number in 0..archive.len() {
        let mut read = || -> std::io::Result<_> {
            let entry = archive.by_index(number)?;
            let Some(name) = entry.name()?.strip_suffix(".npy").map(String::from) else {
                return Ok(None);
            };
            let (size, mut bytes) = (entry.size(), Vec::new());
            entry.take(size + 1).read_to_end(&mut bytes).map(|_| Some((name, bytes)))
        };
        let entry =
            read().map_err(|error| file.problem(error, "save it again with `numpy.savez`"))?;
        variables
            .extend(entry.map(|(name, bytes)| variable(file, &name, bytes.into())).transpose()?);
    }
    Ok(variables)
}

/// A `.npy` file's header, and the place where its values start.
pub fn header(bytes: &[u8]) -> Option<(Header, usize)> {
    let mut data = bytes;
    // The header's own length is checked before the reader allocates it.
    if !matches!(*data, [_, _, _, _, _, _, 1, ..] | [_, _, _, _, _, _, _, _, _, _, 0, 0, ..]) {
        return None;
    }
    let header = super::guarded(|| Header::from_reader(&mut data).ok())?;
    Some((header, bytes.len() - data.len()))
}

pub fn variable<'a>(file: &File, name: &str, bytes: Cow<'a, [u8]>) -> Result<Variable<'a>> {
    let (header, start) =
        header(&bytes).ok_or_else(|| file.problem("the array's header is damaged", RESAVE))?;
    let count = super::variables::value_count(&header.shape);
    let descriptor = header.type_descriptor.as_string().cloned().unwrap_or_default();
    Ok(Variable {
        name: name.into(),
        shape: header.shape,
        is_text: descriptor.contains(['U', 'S', 'O']),
        is_column_major: header.layout.is_fortran(),
        load: Box::new(move || values(&descriptor, count, &bytes[start..])),
    })
}

type Loaded<T> = Result<T, [&'static str; 2]>;

fn values(descriptor: &str, count: usize, data: &[u8]) -> Loaded<Values> {
    let (order, code) = descriptor.split_at_checked(1).unwrap_or_default();
    macro_rules! numbers {
        ($kind:ty) => {
            Values::Double(
                read::<$kind>(descriptor, count, data)?.iter().map(|&v| v as f64).collect(),
            )
        };
    }
    let width =
        code.get(1..).and_then(|width| width.parse::<usize>().ok()).filter(|&width| width > 0);
    Ok(match (code, width) {
        ("f2", _) => {
            let bits = read::<u16>(&format!("{order}u2"), count, data)?;
            Values::Single(bits.into_iter().map(|bits| f16::from_bits(bits).to_f32()).collect())
        }
        ("f4", _) => Values::Single(read(descriptor, count, data)?),
        ("f8", _) => Values::Double(read(descriptor, count, data)?),
        ("i1", _) => numbers!(i8),
        ("i2", _) => numbers!(i16),
        ("i4", _) => numbers!(i32),
        ("i8", _) => numbers!(i64),
        ("u1", _) => numbers!(u8),
        ("u2", _) => numbers!(u16),
        ("u4", _) => numbers!(u32),
        ("u8", _) => numbers!(u64),
        ("b1", _) => Values::Single(
            read::<bool>(descriptor, count, data)?.into_iter().map(f32::from).collect(),
        ),
        (_, Some(width)) if code.starts_with('U') => {
            let codes = read::<u32>(&format!("{order}u4"), count.saturating_mul(width), data)?;
            let text = |codes: &[u32]| {
                codes.iter().filter(|&&c| c != 0).filter_map(|&c| char::from_u32(c)).collect()
            };
            Values::Texts(codes.chunks(width).map(text).collect())
        }
        (_, Some(width)) if code.starts_with('S') => {
            let bytes = read::<u8>("|u1", count.saturating_mul(width), data)?;
            Values::Texts(
                bytes
                    .chunks(width)
                    .map(|text| String::from_utf8_lossy(text).replace('\0', ""))
                    .collect(),
            )
        }
        ("O", _) => {
            return Err([
                "holds pickled Python objects",
                "save it with `.astype(str)` or `.astype(float)`",
            ]);
        }
        _ => {
            return Err([
                "is complex, or of another type that can't be read",
                "save it with `.real.astype(float)`",
            ]);
        }
    })
}

fn read<T: ReadableElement>(descriptor: &str, count: usize, data: &[u8]) -> Loaded<Vec<T>> {
    // Checked before the reader allocates what the header promises.
    if data.len() / size_of::<T>() < count {
        return Err(["is shorter than its header says", RESAVE]);
    }
    let descriptor =
        format!("'{descriptor}'").parse().map_err(|_| ["has a damaged header", RESAVE])?;
    T::read_to_end_exact_vec(data, &descriptor, count).map_err(|_| ["is damaged", RESAVE])
}
