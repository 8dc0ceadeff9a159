//! Tables as CSV that a spreadsheet can open safely.

use std::borrow::Cow;

use polars::prelude::*;

pub fn to_csv(table: &DataFrame) -> Vec<u8> {
    let guard = |column: &Column| match column.str() {
        Ok(texts) if texts.iter().flatten().any(is_formula) => {
            texts.apply_values(as_text).into_column()
        }
        _ => column.clone(),
    };
    let columns = table.columns().iter().map(guard).collect();
    let mut table = DataFrame::new(table.height(), columns).expect("the same shape");
    let mut bytes = Vec::new();
    CsvWriter::new(&mut bytes).finish(&mut table).expect("text and numbers, into memory");
    bytes
}

fn is_formula(text: &str) -> bool {
    text.starts_with(['=', '+', '-', '@']) && !text.parse::<f64>().is_ok_and(f64::is_finite)
}

fn as_text(text: &str) -> Cow<'_, str> {
    if is_formula(text) { format!("'{text}").into() } else { text.into() }
}
