//! Delimited text as people save it: any usual separator, quotes, a title above, empty rows.

use std::borrow::Cow;

use itertools::Itertools;

use crate::{
    data::{File, file::lines},
    problem::Result,
};

/// The separators, likeliest first. Commas come last, since between the others they are decimal.
const SEPARATORS: [char; 4] = ['\t', ';', '|', ','];

/// What R, pandas, MATLAB, Weka and spreadsheets write for a value that is missing.
const MISSING: [&str; 8] = ["", "NA", "NaN", "nan", "<NA>", "N/A", "#N/A", "?"];

/// Rows that vote on a table's shape, so that a faulty one is reported and not imitated.
pub const SAMPLE_ROWS: usize = 9;

pub type Fields<'a> = Vec<Cow<'a, str>>;

/// The lines of a table that hold something.
pub struct Delimited<'a> {
    /// A space stands for any run of spaces.
    pub separator: char,
    pub lines: Vec<(usize, &'a str)>,
}

impl<'a> Delimited<'a> {
    pub fn new(text: &'a str) -> Self {
        let is_filler = |c: char| c.is_whitespace() || c == '"' || SEPARATORS.contains(&c);
        let mut lines: Vec<_> =
            lines(text).filter(|(_, line)| !line.chars().all(is_filler)).collect();
        // `numpy.savetxt` writes its header as a comment.
        for (_, line) in &mut lines {
            match line.strip_prefix("# ") {
                Some(words) if words.starts_with(char::is_alphabetic) => *line = words,
                _ => break,
            }
        }
        let separator = find_separator(&lines).unwrap_or(' ');
        Self { separator, lines }
    }

    /// The fields of a usual line, without empty ones at its end.
    pub fn width(&self) -> usize {
        usual_width(self.lines.iter().rev().map(|(_, line)| trimmed(self.fields(line), 0).len()))
    }

    pub fn fields(&self, line: &'a str) -> Fields<'a> {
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

pub fn usual_width(widths: impl Iterator<Item = usize>) -> usize {
    let widths = widths.take(SAMPLE_ROWS).sorted().collect_vec();
    widths.get(widths.len() / 2).copied().unwrap_or(0)
}

pub fn is_missing(field: &str) -> bool {
    MISSING.contains(&field)
}

/// Parses a number with a decimal point or a decimal comma.
pub fn number(field: &str) -> Option<f64> {
    let plain = || field.replacen(',', ".", 1).replace('−', "-");
    field.parse().or_else(|_| plain().parse()).ok()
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
    let best = SEPARATORS.into_iter().rev().max_by_key(|&c| merit(c)).filter(|&c| merit(c) > 1);
    best.filter(|&best| best != '|' || merit(' ') < usize::MAX || merit(best) == usize::MAX)
}

/// The `fields` without the empty ones beyond `width` that a trailing separator leaves.
pub fn trimmed(mut fields: Fields, width: usize) -> Fields {
    while fields.len() > width.max(1) && fields.last().is_some_and(|field| field.is_empty()) {
        fields.pop();
    }
    fields
}

/// Commas within these numbers were read as decimal commas. Refuses them if they may group thousands.
pub fn check_commas(
    file: &File,
    separator: char,
    fields: impl Iterator<Item = (usize, impl AsRef<str>)>,
) -> Result<()> {
    let (mut example, mut surely_decimal, mut has_point) = (None, false, false);
    for (line, field) in fields {
        let field = field.as_ref();
        has_point |= field.contains('.');
        if let Some((whole, rest)) = field.trim_start_matches('-').split_once(',') {
            surely_decimal |= rest.len() != 3 || whole.len() > 3 || whole.starts_with('0');
            example.get_or_insert_with(|| (line, field.to_owned()));
        }
    }
    match example {
        // Semicolons separate fields precisely where the comma is the decimal mark.
        Some((line, field)) if has_point || !(surely_decimal || separator == ';') => {
            let cause = format!("the comma in `{field}` may mark decimals or thousands");
            Err(file.problem_in(
                line,
                cause,
                "save the numbers with a decimal point and no grouping",
            ))
        }
        _ => Ok(()),
    }
}
