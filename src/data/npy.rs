//! A square matrix in NumPy's `.npy` format.

use ndarray::Array2;
use ndarray_npy::{ReadNpyExt, ReadableElement, npy::header::Header};

use super::{File, checks};
use crate::{problem::Result, proximity::Matrix};

pub const MAGIC: &[u8] = b"\x93NUMPY";

pub fn read(file: &File) -> Result<Matrix> {
    let mut data = &file.bytes[..];
    let header = Header::from_reader(&mut data).map_err(|error| file.problem(error, RESAVE))?;
    let [rows, columns] = header.shape[..] else {
        let cause = format!("the array has the shape {:?}", header.shape);
        return Err(file.problem(cause, "save a square matrix"));
    };
    checks::square(file, rows, columns)?;
    // Checked before the reader allocates what the header promises.
    if data.len() < rows * columns {
        return Err(file.problem("the file is shorter than its header says", RESAVE));
    }
    let descriptor = header.type_descriptor.as_string().map_or("", String::as_str);
    let values = match descriptor.trim_start_matches(['<', '>', '|']) {
        "f4" => values(file, |value: f32| value),
        "f8" => values(file, checks::single),
        "i1" => values(file, |value: i8| value.into()),
        "i2" => values(file, |value: i16| value.into()),
        "i4" => values(file, |value: i32| value as f32),
        "i8" => values(file, |value: i64| value as f32),
        "u1" => values(file, |value: u8| value.into()),
        "u2" => values(file, |value: u16| value.into()),
        "u4" => values(file, |value: u32| value as f32),
        "u8" => values(file, |value: u64| value as f32),
        "b1" => values(file, |value: bool| value.into()),
        _ => {
            let cause = format!("values of type {} can't be read", header.type_descriptor);
            return Err(file.problem(cause, "save the matrix with `.astype(float)`"));
        }
    }?;
    let arrange = if header.layout.is_fortran() { Matrix::from_columns } else { Matrix::from_rows };
    Ok(arrange(rows, values))
}

const RESAVE: &str = "save the matrix again with `numpy.save`";

/// In the order of the file.
fn values<T: ReadableElement>(file: &File, convert: impl Fn(T) -> f32) -> Result<Vec<f32>> {
    let array = Array2::read_npy(&file.bytes[..]).map_err(|error| file.problem(error, RESAVE))?;
    Ok(array.into_raw_vec_and_offset().0.into_iter().map(convert).collect())
}
