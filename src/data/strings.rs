//! Strings: one a line, a table's column, or FASTA's records.

use super::{
    Column, File, Metadata, Reading,
    columns::ColumnRoles,
    file::lines,
    format::fasta::{self, SEQUENCE},
};
use crate::{problem::Result, proximity::edit::EditCosts};

/// The most symbols in a string. Comparing two such strings takes about a second.
const MAX_LENGTH: usize = 100_000;
const HEADINGS: [&str; 7] = ["sequence", "sequences", "seq", "string", "strings", "text", "smiles"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StringFormat {
    Lines,
    /// `/ id number class length centromere /`, a tab, and the string.
    Copenhagen,
}

impl StringFormat {
    pub const NAMED: [(&str, Self); 2] = [("lines", Self::Lines), ("copenhagen", Self::Copenhagen)];
}

/// Those of each file in turn. They must suit the edit distance's `costs`, if it is to measure them.
pub fn read(
    files: &[File],
    format: StringFormat,
    costs: Option<&EditCosts>,
    reading: &mut Reading,
) -> Result<(Vec<String>, Metadata)> {
    let (mut strings, mut content) = (Vec::new(), Metadata::default());
    for file in files {
        let (own, Metadata { names, labels, groups, .. }) = of_file(file, format, reading)?;
        for (line, string) in own {
            costs.map_or(Ok(()), |costs| check(file, line, &string, costs))?;
            strings.push(string);
        }
        for (all, own) in [
            (&mut content.names, names),
            (&mut content.labels, labels),
            (&mut content.groups, groups),
        ] {
            own.into_iter().for_each(|own| all.get_or_insert_default().extend(own));
        }
    }
    content.names.take_if(|names| names.len() != strings.len());
    Ok((strings, content))
}

fn of_file(
    file: &File,
    format: StringFormat,
    reading: &mut Reading,
) -> Result<(Vec<(usize, String)>, Metadata)> {
    if let Some(arrays) = &file.arrays {
        let no_strings = || file.problem("these are numbers", "give strings, or change `kind`");
        let strings = arrays.as_strings().ok_or_else(no_strings)?;
        return Ok(((1..).zip(strings.iter().cloned()).collect(), Metadata::default()));
    }
    let text = reading.text(file)?;
    let mut within = reading.within.clone().into_owned();
    if fasta::is_fasta(&text) {
        within.string_column.get_or_insert(Column::Named(SEQUENCE.into()));
        within.name_column.get_or_insert(Column::Number(1));
    }
    if let Some(column) = &within.string_column {
        let reading = &mut Reading::new(&within, reading.memory, reading.notices);
        let ColumnRoles { table, content, .. } =
            ColumnRoles::read(file, &text, Some(&[]), reading)?;
        let place = table.place(file, column)?;
        return Ok((
            table.rows.iter().map(|(line, row)| (*line, row[place].to_string())).collect(),
            content,
        ));
    }
    if within.label_column.is_some() || file.bytes.starts_with(super::format::ZIP) {
        return Err(file
            .problem("the strings would be in a table", "name their column with `string_column`"));
    }
    let (mut strings, mut labels) = (Vec::new(), Vec::new());
    for (line, text) in lines(&text) {
        let string = match (format, &Vec::from_iter(text.split_whitespace())[..]) {
            (StringFormat::Lines, _) => text.trim(),
            (StringFormat::Copenhagen, &["/", _, _, class, _, _, "/", string]) => {
                labels.push(class.to_owned());
                string
            }
            (StringFormat::Copenhagen, _) => {
                let remedy = "write `/ id number class length centromere /` and the string";
                return Err(file.problem_in(line, "this is no chromosome record", remedy));
            }
        };
        strings.push((line, string.to_owned()));
    }
    if let [(_, first), _, ..] = &strings[..]
        && HEADINGS.contains(&&*first.trim_matches('"').to_lowercase())
    {
        reading.note(file, format!("`{first}` is taken for a heading"));
        strings.remove(0);
    }
    let labels = (format == StringFormat::Copenhagen).then_some(labels);
    Ok((strings, Metadata { labels, ..Metadata::default() }))
}

fn check(file: &File, line: usize, string: &str, costs: &EditCosts) -> Result<()> {
    if string.chars().count() > MAX_LENGTH {
        let cause = format!("the string has more than {MAX_LENGTH} symbols");
        return Err(file.problem_in(
            line,
            cause,
            "give one string a line, or set `measure = \"ncd\"`",
        ));
    }
    let lacks_level =
        |symbol: &char| costs.levels.as_ref().is_some_and(|all| !all.contains_key(symbol));
    string.chars().find(lacks_level).map_or(Ok(()), |symbol| {
        let cause = format!("the symbol `{symbol}` has no level");
        Err(file.problem_in(line, cause, "add it to the measure's `levels`"))
    })
}
