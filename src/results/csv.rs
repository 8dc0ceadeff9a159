//! Tables as CSV that a spreadsheet can open safely, and back.

use std::{borrow::Cow, io::Cursor};

use polars::prelude::*;

pub fn to_csv(table: &DataFrame) -> Vec<u8> {
    let guarded = with_texts(table, needs_guard, |text| format!("'{text}").into());
    // Polars would quote only for its own separator.
    let quote: Change = |text| format!("\"{}\"", text.replace('"', "\"\"")).into();
    let (mut quoted, mut bytes) = (with_texts(&guarded, needs_quotes, quote), Vec::new());
    let mut writer = CsvWriter::new(&mut bytes).with_quote_style(QuoteStyle::Never);
    writer.finish(&mut quoted).expect("text and numbers, into memory");
    bytes
}

pub(super) fn from_csv(bytes: &[u8], schema: SchemaRef) -> PolarsResult<DataFrame> {
    let options = CsvReadOptions::default().with_schema(Some(schema)).with_rechunk(true);
    let table = options.into_reader_with_file_handle(Cursor::new(bytes)).finish()?;
    Ok(with_texts(&table, needs_guard, |text| text.strip_prefix('\'').unwrap_or(text).into()))
}

/// A spreadsheet may split at semicolons or tabs too. Empty text is quoted to tell it from no value.
fn needs_quotes(text: &str) -> bool {
    text.is_empty() || text.bytes().any(|byte| b",;\t\"\n\r".contains(&byte))
}

/// Numbers with spaces between are no formula. One behind apostrophes counts too, so that the guard can be taken off again.
fn needs_guard(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    let is_number = |word: &str| word.parse().is_ok_and(f64::is_finite);
    text.starts_with(['=', '+', '-', '@']) && !text.split(' ').all(is_number)
}

type Change = fn(&str) -> Cow<'_, str>;

/// The table with `change` applied to each name and value that `needs` it.
fn with_texts(table: &DataFrame, needs: fn(&str) -> bool, change: Change) -> DataFrame {
    let column = |column: &Column| {
        let changed = match column.str() {
            Ok(texts) if texts.iter().flatten().any(needs) => {
                texts.apply_values(|t| if needs(t) { change(t) } else { t.into() }).into_column()
            }
            _ => column.clone(),
        };
        match column.name() {
            name if needs(name) => changed.with_name(change(name).as_ref().into()),
            _ => changed,
        }
    };
    let columns = table.columns().iter().map(column).collect();
    DataFrame::new(table.height(), columns).expect("the same shape")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_one_cell_under_any_separator() {
        let texts = ["a;=1", "a\tb", "=a,\"b\"", "a\nb", "", "a b"].map(Some);
        let table = df!("x;y" => [&texts[..], &[None]].concat(), "n" => [1.5; 7]).unwrap();
        let lines = [r#""a;=1""#, "\"a\tb\"", r#""'=a,""b""""#, "\"a\nb\"", r#""""#, "a b", ""];
        let expected = format!("\"x;y\",n\n{},1.5\n", lines.join(",1.5\n"));
        assert_eq!(String::from_utf8(to_csv(&table)).unwrap(), expected);
        assert!(
            from_csv(expected.as_bytes(), table.schema().clone()).unwrap().equals_missing(&table)
        );
    }
}
