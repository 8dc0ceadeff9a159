//! Delimited text as people save it: any usual separator, quotes, a title above, empty rows.

use std::borrow::Cow;

use super::{File, file::lines};
use crate::problem::{Result, listed};

/// By rank. Commas come late, since between the others they are decimal commas.
const SEPARATORS: [char; 4] = ['\t', ';', '|', ','];

/// The lines of a table that hold something.
pub struct Delimited<'a> {
    /// A space stands for any run of spaces.
    pub separator: char,
    pub lines: Vec<(usize, &'a str)>,
}

impl<'a> Delimited<'a> {
    pub fn new(text: &'a str) -> Self {
        let is_filler = |c: char| c.is_whitespace() || c == '"' || SEPARATORS.contains(&c);
        let lines: Vec<_> = lines(text).filter(|(_, line)| !line.chars().all(is_filler)).collect();
        let separator = find_separator(&lines).unwrap_or(' ');
        Self { separator, lines }
    }

    pub fn fields(&self, line: &'a str) -> Vec<Cow<'a, str>> {
        let mut fields: Vec<Cow<str>> = if line.contains('"') {
            let mut reader = csv::ReaderBuilder::new();
            let mut reader = reader.delimiter(self.separator as u8).from_reader(line.as_bytes());
            let record = reader.headers().expect("a line of text is a record");
            record.iter().map(|field| field.trim().to_owned().into()).collect()
        } else {
            line.split(self.separator).map(|field| field.trim().into()).collect()
        };
        if self.separator == ' ' {
            fields.retain(|field| !field.is_empty());
        }
        fields
    }
}

/// With a decimal point or a decimal comma.
pub fn number(field: &str) -> Option<f64> {
    field.parse().or_else(|_| field.replacen(',', ".", 1).parse()).ok()
}

/// The first separator that leaves mostly numbers, or else the one that leaves the most fields.
/// Names and values may contain the others, as in `sp|P69905|HBA_HUMAN`.
fn find_separator(lines: &[(usize, &str)]) -> Option<char> {
    // Three lines well inside vote, since there may be a title above the data and a note below.
    let inside = [3, 4, 5].into_iter().filter_map(|sixths| lines.get(lines.len() * sixths / 6));
    let unquoted: Vec<String> =
        inside.map(|(_, line)| line.split('"').step_by(2).collect()).collect();
    let merit = |separator: char| {
        let of_line = |line: &String| {
            let fields = line.split(separator).count();
            let numbers = line.split(separator).filter_map(|field| number(field.trim())).count();
            if fields > 1 && 2 * numbers > fields { usize::MAX } else { fields }
        };
        let mut merits: Vec<_> = unquoted.iter().map(of_line).collect();
        merits.sort_unstable();
        merits.get(1).copied().unwrap_or(0)
    };
    SEPARATORS.into_iter().rev().max_by_key(|&c| merit(c)).filter(|&c| merit(c) > 1)
}

/// The rows under a header, all as wide as it.
pub struct Table<'a> {
    pub header: Vec<Cow<'a, str>>,
    pub rows: Vec<(usize, Vec<Cow<'a, str>>)>,
    /// Where each of the required columns is.
    pub required: Vec<usize>,
}

impl<'a> Table<'a> {
    /// The header is the first line that names all `required` columns, in any letter case.
    pub fn read(file: &File, text: &'a str, required: &[&str]) -> Result<Self> {
        let delimited = Delimited::new(text);
        let mut rows = delimited.lines.iter().map(|&(n, line)| (n, delimited.fields(line)));
        let first = rows.clone().find(|(_, fields)| fields.len() > 1).unwrap_or_default().1;
        let found = rows.find_map(|(_, header)| {
            let place = |name: &&str| {
                let exact = header.iter().position(|field| field == name);
                exact
                    .or_else(|| header.iter().position(|f| f.to_lowercase() == name.to_lowercase()))
            };
            Some((required.iter().map(place).collect::<Option<Vec<_>>>()?, header))
        });
        let Some((required, header)) = found else {
            let cause = format!("no header has {}", listed(required));
            let remedy = format!("name the columns so; the table starts with {}", listed(&first));
            return Err(file.problem(cause, remedy));
        };
        let rows: Vec<_> = rows.collect();
        if let Some((line, row)) = rows.iter().find(|(_, row)| row.len() != header.len()) {
            let cause = format!("{} values where {} are expected", row.len(), header.len());
            return Err(file.problem_in(*line, cause, "give each row one value per column"));
        }
        Ok(Self { header, rows, required })
    }
}
