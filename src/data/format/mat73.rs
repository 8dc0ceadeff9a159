//! MATLAB files of version 7.3, which are HDF5 files with the dimensions in reverse.

use hdf5_pure::{Dataset, Group, Object};

use super::{Values, Variable, guarded};
use crate::{
    data::{File, file::MAX_INFLATION},
    problem::Result,
};

const NUMERIC: [&str; 11] = [
    "double", "single", "logical", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64",
    "uint64",
];

pub fn read(file: &File, memory: usize) -> Result<Vec<Variable<'_>>> {
    // A header can promise any number of values, but packing has its limit.
    let most = file.bytes.len().saturating_mul(MAX_INFLATION).min(memory);
    let root = || Some(hdf5_pure::File::from_bytes(file.bytes.clone()).ok()?.root());
    let variables = guarded(|| fields(&root()?, "", most));
    variables.ok_or_else(|| file.problem("this MATLAB file is damaged", "save it again"))
}

/// A struct's arrays have names such as `data.labels`. Structs within structs are skipped.
fn fields(group: &Group, prefix: &str, most: usize) -> Option<Vec<Variable<'static>>> {
    let own = |name: String| variable(group.dataset(&name).ok()?, format!("{prefix}{name}"), most);
    let within = |name: String| {
        let inner = group.group(&name).ok().filter(|_| prefix.is_empty())?;
        (inner.attrs().ok()?.get("MATLAB_class")?.as_str()? == "struct").then_some(())?;
        fields(&inner, &format!("{name}."), most)
    };
    let nested = group.groups().ok()?.into_iter().filter_map(within).flatten();
    Some(group.datasets().ok()?.into_iter().filter_map(own).chain(nested).collect())
}

fn variable(dataset: Dataset, name: String, most: usize) -> Option<Variable<'static>> {
    let (class, mut shape) = header(&dataset)?;
    let is_text = !NUMERIC.contains(&&*class);
    match &*class {
        "char" => shape.truncate(1),
        "cell" => {}
        _ if is_text => return None,
        _ => {}
    }
    let load = move || {
        let values = || match &*class {
            "char" => rows(&dataset, most).map(Values::Texts),
            "cell" => {
                let text = |cell| match cell {
                    Object::Dataset(cell) => Some(rows(&cell, most)?.concat()),
                    _ => None,
                };
                bounded(&dataset, most)?
                    .dereference()
                    .ok()?
                    .into_iter()
                    .map(text)
                    .collect::<Option<_>>()
                    .map(Values::Texts)
            }
            "single" => bounded(&dataset, most)?.read_f32().ok().map(Values::Single),
            _ => bounded(&dataset, most)?.read_f64().ok().map(Values::Double),
        };
        guarded(values).ok_or([
            "is complex, damaged or shorter than its header says, or has cells that are no text",
            "save real numbers, and labels with `cellstr`",
        ])
    };
    Some(Variable { name, shape, is_text, is_column_major: true, load: Box::new(load) })
}

/// An array's class and shape, as MATLAB has them.
fn header(dataset: &Dataset) -> Option<(String, Vec<usize>)> {
    let attributes = dataset.attrs().ok()?;
    let shape = dataset.shape().ok()?.iter().rev().map(|&side| side as usize).collect();
    let shape = if attributes.contains_key("MATLAB_empty") { vec![0, 0] } else { shape };
    Some((attributes.get("MATLAB_class")?.as_str()?.into(), shape))
}

fn bounded(dataset: &Dataset, most: usize) -> Option<&Dataset> {
    let count = dataset.shape().ok()?.into_iter().try_fold(1, u64::checked_mul)?;
    (count <= most as u64).then_some(dataset)
}

/// The rows of an array of characters.
fn rows(dataset: &Dataset, most: usize) -> Option<Vec<String>> {
    let (_, shape) = header(dataset).filter(|(class, _)| class == "char")?;
    let units = bounded(dataset, most)?.read_u16().ok()?;
    let rows = (*shape.first()?).min(units.len());
    let row = |row: usize| {
        String::from_utf16_lossy(&Vec::from_iter(units[row..].iter().copied().step_by(rows)))
    };
    Some((0..rows).map(row).collect())
}
