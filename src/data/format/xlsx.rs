//! A sheet of an Excel workbook, as the tab-separated text that Excel would copy.

use std::{fmt::Write, io::Cursor};

use calamine::{Data, Reader, Xlsx, XlsxError};
use itertools::Itertools;

use super::guarded;
use crate::{
    data::File,
    problem::{Result, listed, suggest},
};

/// The names of the sheets. There are none if the file is no workbook.
pub fn sheets(file: &File, memory: usize) -> Vec<String> {
    let names = || Some(Xlsx::new(Cursor::new(&file.bytes[..])).ok()?.sheet_names());
    super::archive(file, memory).ok().and_then(|_| guarded(names)).unwrap_or_default()
}

/// The text of the `sheet`, or else of the only sheet that is not empty.
pub fn text(file: &File, sheet: Option<&str>, memory: usize) -> Result<String> {
    super::archive(file, memory)?;
    let read = || -> Result<_, XlsxError> {
        let mut workbook = Xlsx::new(Cursor::new(&file.bytes[..]))?;
        let names = workbook.sheet_names();
        let mut sheets = Vec::new();
        for name in names.iter().filter(|name| sheet.is_none_or(|sheet| sheet == *name)) {
            // A sheet that is a chart has no cells.
            let Ok(mut reader) = workbook.worksheet_cells_reader(name) else { continue };
            let mut cells = Vec::new();
            while let Some(cell) = reader.next_cell()? {
                cells.push((cell.get_position(), Data::from(cell.get_value().clone())));
            }
            cells.retain(|(_, value)| *value != Data::Empty);
            sheets.extend((!cells.is_empty()).then(|| (name.clone(), cells)));
        }
        Ok((names, sheets))
    };
    let (names, mut sheets) = guarded(|| read().ok()).ok_or_else(|| {
        file.problem("this is no sound .xlsx or .npz file", "save it as .xlsx or as CSV")
    })?;
    match (sheet, &mut sheets[..]) {
        (_, [(_, cells)]) => tab_separated(file, cells, memory),
        (Some(sheet), _) => {
            Err(file.problem(format!("no sheet `{sheet}` holds anything"), suggest(sheet, names)))
        }
        (None, []) => Ok(String::new()),
        (None, several) => {
            let names = listed(&several.iter().map(|(name, _)| name).collect_vec());
            Err(file.problem(
                format!("each of the sheets {names} holds something"),
                "name the data's with `sheet`, and the labels' with `label_sheet`",
            ))
        }
    }
}

fn tab_separated(file: &File, cells: &mut [((u32, u32), Data)], memory: usize) -> Result<String> {
    cells.sort_by_key(|(place, _)| *place);
    let (left, right) =
        cells.iter().map(|((_, column), _)| *column).minmax().into_option().unwrap_or_default();
    let rows = cells.chunk_by(|a, b| a.0.0 == b.0.0);
    file.afford(
        rows.clone().count() * (right - left) as usize + cells[cells.len() - 1].0.0 as usize,
        memory,
    )?;
    let (mut text, mut line) = (String::new(), 0);
    let skip = |text: &mut String, symbol, count: u32| text.extend((0..count).map(|_| symbol));
    for row in rows {
        skip(&mut text, '\n', row[0].0.0 - line);
        let mut at = left;
        for ((_, column), value) in row {
            skip(&mut text, '\t', column - at);
            at = *column;
            let _ = match value {
                Data::String(words) => write!(
                    text,
                    "\"{}\"",
                    words.replace('"', "\"\"").replace(char::is_control, " ")
                ),
                Data::DateTime(_) => write!(text, "date {value}"),
                _ => write!(text, "{value}"),
            };
        }
        skip(&mut text, '\t', right - at);
        line = row[0].0.0;
    }
    Ok(text)
}
