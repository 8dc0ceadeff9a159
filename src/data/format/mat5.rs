//! MATLAB files of versions 5 to 7.
//!
//! Each variable goes to the library on its own, unpacked here. So its size is known before it takes
//! memory, and one that the library can't read does not hide the others.

use std::io::Read;

use flate2::bufread::ZlibDecoder;
use matrw::{MatVariable, MatlabType, NumericArray};

use super::{Values, Variable, guarded};
use crate::{data::File, problem::Result};

const HEADER: usize = 128;
/// The start of a file, with a comma that the library insists on and SciPy does not write.
const SIGNATURE: &[u8] = b"MATLAB 5.0 MAT-file, ";
const COMPRESSED: usize = 15;

pub fn read(file: &File, memory: usize) -> Result<Vec<Variable<'_>>> {
    let resave = "save it again with `save(..., '-v7')`";
    let short =
        || file.problem("this MATLAB file is damaged, or shorter than its headers say", resave);
    let (header, mut rest) = file.bytes.split_at_checked(HEADER).ok_or_else(short)?;
    if !header.ends_with(b"IM") {
        return Err(
            file.problem("this MATLAB file is damaged, or from a big-endian machine", resave)
        );
    }
    let (mut variables, mut taken) = (Vec::new(), 0);
    while let Some((kind, length)) = tag(rest) {
        let element;
        (element, rest) = rest.split_at_checked(8 + length).ok_or_else(short)?;
        let mut content: Box<dyn Read> = match kind {
            COMPRESSED => Box::new(ZlibDecoder::new(&element[8..])),
            _ => Box::new(element),
        };
        let mut alone = [SIGNATURE, &header[SIGNATURE.len()..], &[0; 8]].concat();
        content.read_exact(&mut alone[HEADER..]).map_err(|_| short())?;
        let (_, length) = tag(&alone[HEADER..]).ok_or_else(short)?;
        taken += length;
        file.afford(taken, memory)?;
        if content.take(length as u64 + 1).read_to_end(&mut alone).ok() != Some(length) {
            return Err(short());
        }
        let parsed = guarded(|| matrw::load_matfile_from_u8(&alone).ok()?.into_iter().next());
        // The one without a name is MATLAB's own record of its objects.
        let parsed = parsed.filter(|(name, _)| !name.is_empty());
        variables.extend(parsed.into_iter().flat_map(|(name, content)| fields(name, content)));
    }
    Ok(variables)
}

/// An element's type and length.
fn tag(bytes: &[u8]) -> Option<(usize, usize)> {
    let [kind, length] =
        bytes.as_chunks().0.first_chunk()?.map(|word| u32::from_le_bytes(word) as usize);
    Some((kind, length))
}

/// A struct's arrays have names such as `data.labels`.
fn fields(name: String, content: MatVariable) -> Vec<Variable<'static>> {
    match content {
        MatVariable::Structure(all) => all
            .value
            .into_iter()
            .flat_map(|(field, content)| fields(format!("{name}.{field}"), content))
            .collect(),
        _ => variable(name, content).into_iter().collect(),
    }
}

fn variable(name: String, content: MatVariable) -> Option<Variable<'static>> {
    let (shape, values) = match content {
        MatVariable::NumericArray(array) => match texts(&array) {
            Some(rows) => (vec![rows.len()], Ok(Values::Texts(rows))),
            None if array.is_complex() => (array.dim, Err(["is complex", "save it with `real`"])),
            None => (array.dim, Ok(numbers(array.value)?)),
        },
        MatVariable::CellArray(cells) => {
            let text = |cell: &MatVariable| match cell {
                MatVariable::NumericArray(array) => Some(texts(array)?.concat()),
                _ => None,
            };
            let texts = cells.value.iter().map(text).collect::<Option<_>>().map(Values::Texts);
            (
                cells.dim,
                texts.ok_or(["has cells that are no text", "save it with `cellstr` or `cell2mat`"]),
            )
        }
        _ => return None,
    };
    let is_text = matches!(values, Ok(Values::Texts(_)));
    Some(Variable {
        name,
        shape,
        is_text,
        is_column_major: true,
        load: Box::new(move || values.clone()),
    })
}

/// The rows of an array of characters.
fn texts(array: &NumericArray) -> Option<Vec<String>> {
    let (MatlabType::UTF8(symbols) | MatlabType::UTF16(symbols)) = &array.value else {
        return None;
    };
    let rows = (*array.dim.first()?).min(symbols.len());
    Some((0..rows).map(|row| symbols[row..].iter().step_by(rows).collect()).collect())
}

fn numbers(values: MatlabType) -> Option<Values> {
    macro_rules! converted {
        ($($kind:ident)*) => {
            match values {
                MatlabType::F64(values) => Values::Double(values),
                MatlabType::F32(values) => Values::Single(values),
                MatlabType::BOOL(values) => Values::Single(values.into_iter().map(f32::from).collect()),
                $(MatlabType::$kind(values) => Values::Double(values.iter().map(|&v| v as f64).collect()),)*
                _ => return None,
            }
        };
    }
    Some(converted!(I8 U8 I16 U16 I32 U32 I64 U64))
}
