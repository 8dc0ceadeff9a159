//! FASTA, as a table of each record's name, the rest of its first line, and its sequence.

use super::{TextTable, delimited::Fields};
use crate::data::file::lines;

pub const SEQUENCE: &str = "sequence";
const DESCRIPTION: &str = "description";

pub fn is_fasta(text: &str) -> bool {
    records(text).next().is_some_and(|(_, line)| line.starts_with('>'))
}

fn records(text: &str) -> impl Iterator<Item = (usize, &str)> {
    lines(text)
        .map(|(number, line)| (number, line.trim()))
        .filter(|(_, line)| !line.starts_with(';'))
}

/// Reads FASTA as a table. Lower case only marks regions of a sequence, so all becomes upper case.
pub(super) fn read(text: &str) -> Option<TextTable<'_>> {
    let mut rows: Vec<(usize, Fields)> = Vec::new();
    for (number, line) in records(text) {
        match line.strip_prefix('>').map(str::trim) {
            Some(title) => {
                let (name, description) =
                    title.split_once(char::is_whitespace).unwrap_or((title, ""));
                rows.push((number, vec![name.into(), description.trim().into(), "".into()]));
            }
            None => {
                let symbols = line.chars().filter(|symbol| !symbol.is_whitespace());
                rows.last_mut()?.1[2]
                    .to_mut()
                    .extend(symbols.map(|symbol| symbol.to_ascii_uppercase()));
            }
        }
    }
    let header = Some(["name", DESCRIPTION, SEQUENCE].map(String::from).into());
    (!rows.is_empty()).then_some(TextTable { header, rows, separator: '\t' })
}
