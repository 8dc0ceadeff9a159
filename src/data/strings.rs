//! Strings: one a line, a table's column, or FASTA's records.

use std::{collections::BTreeSet, path::Path, sync::Arc};

use super::{
    Column, Description, File, Layout, Metadata, Reading, TABLE_KEYS,
    columns::ColumnRoles,
    file::lines,
    format::{
        TextTable,
        fasta::{self, SEQUENCE},
    },
    objects::Reader,
};
use crate::{
    problem::Result,
    proximity::{Collection, Strings},
};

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

pub struct StringReader;

impl Reader for StringReader {
    fn keys(&self) -> Vec<&'static str> {
        [&TABLE_KEYS[..5], &["label_variable", "string_column", "format", "generate"]].concat()
    }

    fn read(
        &self,
        description: &Description,
        reading: &mut Reading,
    ) -> Result<(Arc<dyn Collection>, Metadata)> {
        let (strings, content) =
            read(&description.open_all(reading)?, description.format, reading)?;
        Ok((Arc::new(Strings(strings)), content))
    }

    fn read_new(
        &self,
        path: &Path,
        layout: &Layout,
        reading: &mut Reading,
    ) -> Result<(Arc<dyn Collection>, Metadata)> {
        let files = [reading.open(path)?];
        // Strings that came from a table may come in one again, or as plain lines.
        if reading.within.string_column.is_none()
            && let Some([heading]) = layout.features.as_deref()
        {
            let column =
                heading.parse().map_or_else(|_| Column::Named(heading.clone()), Column::Number);
            let is_there =
                TextTable::read(&files[0], &reading.text(&files[0])?, &[&column], reading.memory)
                    .is_ok();
            reading.within.to_mut().string_column = is_there.then_some(column);
        }
        let (strings, content) = read(&files, StringFormat::Lines, reading)?;
        check_symbols(&files[0], &strings, &layout.symbols)?;
        Ok((Arc::new(Strings(strings)), content))
    }

    fn takes(&self) -> &'static str {
        "the new strings"
    }
}

/// The strings of each file in turn.
fn read(
    files: &[File],
    format: StringFormat,
    reading: &mut Reading,
) -> Result<(Vec<String>, Metadata)> {
    let (mut strings, mut content) = (Vec::new(), Metadata::default());
    for file in files {
        let (own, Metadata { names, labels, groups, .. }) = of_file(file, format, reading)?;
        strings.extend(own);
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
) -> Result<(Vec<String>, Metadata)> {
    if let Some(arrays) = &file.arrays {
        let no_strings = || file.problem("these are numbers", "give strings, or change `kind`");
        let strings = arrays.as_strings().ok_or_else(no_strings)?;
        return Ok((strings.to_vec(), Metadata::default()));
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
        return Ok((table.rows.iter().map(|(_, row)| row[place].to_string()).collect(), content));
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
        strings.push(string.to_owned());
    }
    if let [first, _, ..] = &strings[..]
        && HEADINGS.contains(&&*first.trim_matches('"').to_lowercase())
    {
        reading.note(file, format!("`{first}` is taken for a heading"));
        strings.remove(0);
    }
    let labels = (format == StringFormat::Copenhagen).then_some(labels);
    Ok((strings, Metadata { labels, ..Metadata::default() }))
}

/// Refuses strings that would be far from all of the `known` symbols only because of how they were saved.
fn check_symbols(file: &File, strings: &[String], known: &BTreeSet<char>) -> Result<()> {
    let is_foreign =
        |sign: &char| !known.contains(sign) && strings.iter().all(|s| s.contains(*sign));
    if strings.len() > 1 && [',', ';', '\t'].iter().any(is_foreign) {
        return Err(
            file.problem("this looks like a table", "name its strings with `--string-column`")
        );
    }
    let symbols = strings.iter().flat_map(|string| string.chars());
    let is_in_other_case = |symbol: &char| {
        !known.contains(symbol)
            && symbol
                .to_uppercase()
                .chain(symbol.to_lowercase())
                .any(|other| known.contains(&other))
    };
    if 2 * symbols.clone().filter(is_in_other_case).count() > symbols.count() {
        let remedy = "write them as those are; FASTA is read in upper case";
        return Err(file.problem("most letters are in another case than the model's", remedy));
    }
    Ok(())
}
