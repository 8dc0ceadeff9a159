//! A square matrix, and perhaps its labels, in a MATLAB file of version 5 to 7.

use matfile::{Array, MatFile, NumericData};

use super::{
    Description, File,
    dataset::{Content, check_square},
};
use crate::{
    problem::{Result, listed},
    proximity::Matrix,
};

pub const MAGIC: &[u8] = b"MATLAB ";

pub fn read(file: &File, description: &Description) -> Result<(Matrix, Content)> {
    let mat = MatFile::parse(&file.bytes[..]).map_err(|_| {
        let cause = "this is not an intact MATLAB file of version 5 to 7";
        file.problem(cause, "save it again with `save(..., '-v7')`")
    })?;

    let is_square =
        |size: &[usize]| matches!(size, [rows, columns] if rows == columns && *rows > 1);
    let name = description.variable.as_deref();
    let array = choose(file, &mat, ("variable", name), "square matrix", is_square)?;
    let size = array.size()[0];
    check_square(file, size, array.size()[1..].iter().product())?;
    let values = numbers(file, array)?.into_iter().map(|value| value as f32).collect();

    let mut content = Content::default();
    if description.labels.is_none() {
        let is_vector = |shape: &[usize]| shape == [size, 1] || shape == [1, size];
        let (name, what) =
            (description.labels_within.as_deref(), format!("vector of {size} labels"));
        let array = choose(file, &mat, ("label_variable", name), &what, is_vector)?;
        content.labels = Some(numbers(file, array)?.iter().map(f64::to_string).collect());
    }
    Ok((Matrix::from_columns(size, values), content))
}

/// The variable that the spec names under `key`, or else the only one that `fits`.
fn choose<'a>(
    file: &File,
    mat: &'a MatFile,
    (key, name): (&str, Option<&str>),
    what: &str,
    fits: impl Fn(&[usize]) -> bool,
) -> Result<&'a Array> {
    let wanted = |array: &&Array| name.map_or_else(|| fits(array.size()), |n| array.name() == n);
    let found: Vec<&Array> = mat.arrays().iter().filter(wanted).collect();
    let names = |arrays: &[&Array]| listed(&Vec::from_iter(arrays.iter().map(|a| a.name())));
    match found[..] {
        [array] => Ok(array),
        [] => {
            let what = name.map_or(what.into(), |name| format!("variable `{name}`"));
            let all = names(&Vec::from_iter(mat.arrays()));
            let cause = format!("there is no {what} among its numeric arrays ({all})");
            let remedy = "sparse, cell, text and struct arrays are skipped: save a matrix with \
                          `full`, and labels as numbers or in a text file named by `labels`";
            Err(file.problem(cause, remedy))
        }
        _ => {
            let cause = format!("each of {} could be the {what}", names(&found));
            Err(file.problem(cause, format!("name one with `{key}`")))
        }
    }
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
