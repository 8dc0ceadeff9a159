//! Strings, one a line.

use super::{File, checks, dataset::Content, file::lines};
use crate::{problem::Result, proximity::edit::EditCosts};

/// The most symbols in a string. Comparing two such strings takes about a second.
const MAX_LENGTH: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StringFormat {
    Lines,
    /// `/ id number class length centromere /`, a tab, and the string.
    Copenhagen,
}

impl StringFormat {
    pub const NAMED: [(&str, Self); 2] = [("lines", Self::Lines), ("copenhagen", Self::Copenhagen)];
}

pub fn read(
    files: &[File],
    format: StringFormat,
    costs: &EditCosts,
) -> Result<(Vec<String>, Content)> {
    let (mut strings, mut labels) = (Vec::new(), Vec::new());
    for file in files {
        for (line, text) in lines(&file.text()?) {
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
            if string.chars().count() > MAX_LENGTH {
                let cause = format!("the string has more than {MAX_LENGTH} symbols");
                return Err(file.problem_in(line, cause, "give one string a line"));
            }
            if let Some(levels) = &costs.levels
                && let Some(symbol) = string.chars().find(|symbol| !levels.contains_key(symbol))
            {
                let cause = format!("the symbol `{symbol}` has no level");
                return Err(file.problem_in(line, cause, "add it to the measure's `levels`"));
            }
            strings.push(string.to_owned());
        }
    }
    checks::count(&files[0], strings.len())?;
    let labels = (format == StringFormat::Copenhagen).then_some(labels);
    Ok((strings, Content { labels, ..Content::default() }))
}
