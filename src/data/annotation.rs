//! A file with a label or a group for each object: a list, an array, or a table with the names.

use itertools::Itertools;

use super::{
    Column, File, Metadata, Reading,
    file::lines,
    format::{TextTable, Variable, counts, delimited::Delimited},
    names,
};
use crate::problem::Result;

/// The file's labels or groups, in the order of the `objects` that `content` names. If that has no
/// names, it gets the file's. Of several columns, the one with one of the `headings` is meant.
pub fn read(
    file: &File,
    headings: &[&str],
    objects: usize,
    content: &mut Metadata,
    reading: &mut Reading,
) -> Result<Vec<String>> {
    let within = reading.within.clone();
    let (column, variable) = (within.label_column.as_ref(), within.label_variable.as_deref());
    let (names, values) = match reading.variables(file)? {
        Some(variables) => {
            let fits = |variable: &Variable| variable.length() == Some(objects);
            (
                None,
                variables.texts(variables.choose(
                    reading,
                    ("label_variable", variable),
                    "list of labels",
                    &[&fits],
                )?)?,
            )
        }
        None => {
            let text = reading.text(file)?;
            match table(file, &text, (column, headings), content)? {
                Some(columns) => columns,
                None => (None, list(file, &text, objects, reading)?),
            }
        }
    };
    // Numbers that only count the lines name nothing.
    let is_real = |names: &&Vec<String>| !counts(names.iter());
    let matched = match (content.names.as_ref(), names.as_ref()) {
        (Some(own), Some(given))
            if is_real(&own) && (is_real(&given) || names::places(own, given).is_ok()) =>
        {
            Some(names::places(own, given).map_err(|name| {
                let cause = format!("the object `{name}` is not listed exactly once");
                file.problem(cause, "give each object one line, with its name as the data spell it")
            })?)
        }
        (_, Some(given)) => by_number(given),
        _ => None,
    };
    let Some(places) = matched else {
        if content.is_unordered {
            let cause =
                "the pairs are listed in no order, so position can't tell whose line is whose";
            return Err(file.problem(cause, "write each object's name before its label"));
        }
        if content.names.as_ref().filter(is_real).is_none()
            && let Some(names) = names.filter(|names| is_real(&names) && names.len() == objects)
        {
            reading.note(file, "the data have no names to match, so its lines go by position");
            content.names = Some(names);
        }
        return Ok(values);
    };
    if places.len() < values.len() {
        reading.note(
            file,
            format!("{} of its objects are not in the data", values.len() - places.len()),
        );
    }
    Ok(places.into_iter().map(|place| values[place].clone()).collect())
}

/// The lines in the order of the objects, if their names are the objects' numbers.
fn by_number(names: &[String]) -> Option<Vec<usize>> {
    let order =
        (0..names.len()).sorted_by_key(|&line| names[line].parse::<usize>().ok()).collect_vec();
    counts(order.iter().map(|&line| &names[line])).then_some(order)
}

type NamesAndValues = (Option<Vec<String>>, Vec<String>);

/// The names and the values, if the text has several columns. A label itself may have spaces or a
/// comma, but then its start recurs.
fn table(
    file: &File,
    text: &str,
    (column, headings): (Option<&Column>, &[&str]),
    content: &Metadata,
) -> Result<Option<NamesAndValues>> {
    let delimited = Delimited::new(text);
    let rows = delimited.lines.iter().rev().take(delimited.lines.len().saturating_sub(3).max(2));
    let rows = rows.map(|(_, line)| delimited.fields(line)).collect_vec();
    let has_names = |place: usize| {
        rows.iter().all(|row| row.len() > 1) && rows.iter().map(|row| &row[place]).all_unique()
    };
    if column.is_none() && !has_names(0) && (delimited.separator == ' ' || !has_names(1)) {
        return Ok(None);
    }
    let table = TextTable::read(file, text, column.as_slice(), usize::MAX)?;
    let distinct =
        (0..table.width()).filter(|&place| table.column(place).all_unique()).collect_vec();
    let is_own = |&&place: &&usize| {
        content.names.as_ref().is_some_and(|own| names::places(own, &table.texts(place)).is_ok())
    };
    let is_real = |&&place: &&usize| !counts(table.column(place));
    let names = distinct
        .iter()
        .find(is_own)
        .or(distinct.iter().find(is_real))
        .or(distinct.first())
        .copied();
    let others = (0..table.width()).filter(|place| !distinct.contains(place)).collect_vec();
    let is_called_so = |&&place: &&usize| {
        table
            .header
            .as_ref()
            .is_some_and(|header| headings.contains(&&*header[place].to_lowercase()))
    };
    let place = match (column, &others[..]) {
        (Some(column), _) => table.place(file, column)?,
        (None, &[only]) => only,
        (None, []) => return Ok(None),
        (None, several) if let Ok(&only) = several.iter().filter(is_called_so).exactly_one() => {
            only
        }
        (None, several) => {
            let all = several.iter().map(|&place| table.describe(place)).join(", ");
            let remedy =
                "name one with `label_column` or `group_column`; put a label with spaces in quotes";
            return Err(file.problem(format!("each of {all} could be meant"), remedy));
        }
    };
    Ok(Some((
        names.filter(|&names| names != place).map(|names| table.texts(names)),
        table.texts(place),
    )))
}

/// Reads labels, one a line or all in one row. Surplus top lines are a heading, unless they recur.
fn list(file: &File, text: &str, objects: usize, reading: &mut Reading) -> Result<Vec<String>> {
    const MAX_HEADING_LINES: usize = 3;
    let delimited = Delimited::new(text);
    if let [.., (_, row)] = delimited.lines[..]
        && delimited.lines.len() <= MAX_HEADING_LINES
        && let row = delimited.fields(row)
        && row.len() == objects
    {
        return Ok(row.into_iter().map(String::from).collect());
    }
    let unquote = |label: &str| match label.strip_prefix('"').and_then(|l| l.strip_suffix('"')) {
        Some(quoted) => quoted.replace("\"\"", "\""),
        None => label.to_owned(),
    };
    // A spreadsheet pads its lines with separators.
    let bare = |line: &str| unquote(line.trim().trim_matches([',', ';']).trim());
    let filled = || lines(text).filter(|(_, line)| line.contains('"') || !bare(line).is_empty());
    let mut labels = filled().map(|(_, line)| bare(line)).collect_vec();
    let (heading, rest) = labels.split_at(labels.len().saturating_sub(objects));
    if (1..=MAX_HEADING_LINES).contains(&heading.len()) && !heading.iter().any(|h| rest.contains(h))
    {
        reading.note(file, format!("`{}` is taken for a heading", heading.join(" ")));
        labels.drain(..heading.len());
    } else if let [first, rest @ ..] = &labels[..]
        && labels.len() == objects
        && !rest.contains(first)
    {
        // A heading and one label too few also make the count, and shift the labels between them.
        let numbers = filled().map(|(number, _)| number).collect_vec();
        if let Some(before) = numbers[1..].windows(2).find(|pair| pair[1] > pair[0] + 1) {
            let cause =
                format!("this line is empty, and `{first}` at the top looks like a heading");
            return Err(file.problem_in(
                before[0] + 1,
                cause,
                "fill in the label, or remove the line",
            ));
        }
        reading.note(
            file,
            format!("`{first}` occurs only once; it is read as a label, not as a heading"),
        );
    }
    Ok(labels)
}
