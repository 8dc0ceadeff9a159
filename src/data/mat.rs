//! A square matrix, and perhaps its labels, in a MATLAB file of version 5 to 7.

use matfile::{Array, MatFile, NumericData};

use super::{Description, File, checks, dataset::Content};
use crate::{
    problem::{Problem, Result, listed},
    proximity::Matrix,
};

pub const MAGIC: &[u8] = b"MATLAB ";

pub fn read(
    file: &File,
    description: &Description,
    notices: &mut Vec<String>,
) -> Result<(Matrix, Content)> {
    let mat = MatFile::parse(&file.bytes[..]).map_err(|_| {
        let cause = "this MATLAB file is damaged, of version 7.3, or has an int32 array";
        file.problem(cause, "save the matrix and the labels as doubles, with `save(..., '-v7')`")
    })?;
    let array = match &description.variable {
        Some(name) => named(file, &mat, name)?,
        None => only_square(file, &mat, notices)?,
    };
    let size = array.size()[0];
    checks::square(file, size, array.size()[1..].iter().product())?;
    let values = numbers(file, array)?.into_iter().map(checks::single).collect();

    // Labels are never guessed: they may be in a text array, which the library does not show.
    let labels =
        description.labels_within.as_ref().map(|name| numbers(file, named(file, &mat, name)?));
    let labels = labels.transpose()?.map(|labels| labels.iter().map(f64::to_string).collect());
    Ok((Matrix::from_columns(size, values), Content { labels, ..Content::default() }))
}

fn named<'a>(file: &File, mat: &'a MatFile, name: &str) -> Result<&'a Array> {
    mat.find_by_name(name).ok_or_else(|| absent(file, mat, &format!("variable `{name}`")))
}

fn only_square<'a>(file: &File, mat: &'a MatFile, notices: &mut Vec<String>) -> Result<&'a Array> {
    let is_square = |array: &&Array| matches!(array.size()[..], [m, n] if m == n && n > 1);
    match Vec::from_iter(mat.arrays().iter().filter(is_square))[..] {
        [array] => {
            let choice = format!("`{}`, its only dense square matrix", array.name());
            notices.push(format!("{}: reading {choice}; `variable` names one", file.name));
            Ok(array)
        }
        [] => Err(absent(file, mat, "square matrix")),
        ref several => {
            let cause = format!("each of {} could be the matrix", names(several.iter().copied()));
            Err(file.problem(cause, "name one with `variable`"))
        }
    }
}

fn absent(file: &File, mat: &MatFile, what: &str) -> Problem {
    let cause = format!("there is no {what} among its numeric arrays ({})", names(mat.arrays()));
    let remedy = "sparse, cell, text and struct arrays are skipped: save a matrix with `full`, and \
                  labels as numbers or in a text file named by `labels`";
    file.problem(cause, remedy)
}

fn names<'a>(arrays: impl IntoIterator<Item = &'a Array>) -> String {
    listed(&Vec::from_iter(arrays.into_iter().map(Array::name)))
}

fn numbers(file: &File, array: &Array) -> Result<Vec<f64>> {
    macro_rules! real_parts {
        ($($kind:ident)*) => {
            match array.data() {
                $(NumericData::$kind { real, imag: None } => {
                    Some(real.iter().map(|&value| value as f64).collect::<Vec<_>>())
                })*
                _ => None,
            }
        };
    }
    let values = real_parts!(Int8 UInt8 Int16 UInt16 Int32 UInt32 Int64 UInt64 Single Double);
    values.filter(|values| values.len() == array.size().iter().product::<usize>()).ok_or_else(
        || {
            let cause = format!("`{}` is not a whole array of real numbers", array.name());
            file.problem(cause, "save it again, with `real` if it is complex")
        },
    )
}
