//! Tables as CSV that a spreadsheet can open safely, and back.

use std::{borrow::Cow, io::Cursor};

use polars::prelude::*;

pub fn to_csv(table: &DataFrame) -> Vec<u8> {
    let mut table = with_texts(table, |text| format!("'{text}").into());
    let mut bytes = Vec::new();
    CsvWriter::new(&mut bytes).finish(&mut table).expect("text and numbers, into memory");
    bytes
}

pub(super) fn from_csv(bytes: &[u8], schema: SchemaRef) -> PolarsResult<DataFrame> {
    let options = CsvReadOptions::default().with_schema(Some(schema)).with_rechunk(true);
    let table = options.into_reader_with_file_handle(Cursor::new(bytes)).finish()?;
    Ok(with_texts(&table, |text| text.strip_prefix('\'').unwrap_or(text).into()))
}

/// Numbers with spaces between are no formula. One behind apostrophes counts too, so that the guard can be taken off again.
fn needs_guard(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    let is_number = |word: &str| word.parse().is_ok_and(f64::is_finite);
    text.starts_with(['=', '+', '-', '@']) && !text.split(' ').all(is_number)
}

/// The table with `change` applied to each name and value that needs a guard.
fn with_texts(table: &DataFrame, change: fn(&str) -> Cow<'_, str>) -> DataFrame {
    let column = |column: &Column| {
        let changed = match column.str() {
            Ok(texts) if texts.iter().flatten().any(needs_guard) => texts
                .apply_values(|t| if needs_guard(t) { change(t) } else { t.into() })
                .into_column(),
            _ => column.clone(),
        };
        match column.name() {
            name if needs_guard(name) => changed.with_name(change(name).as_ref().into()),
            _ => changed,
        }
    };
    let columns = table.columns().iter().map(column).collect();
    DataFrame::new(table.height(), columns).expect("the same shape")
}
