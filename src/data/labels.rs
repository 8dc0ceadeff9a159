//! Labels and groups: read as text, checked, and numbered.

use std::collections::HashMap;

use super::{File, file::lines};
use crate::problem::Result;

/// What R, pandas, MATLAB and spreadsheets write for a label that is missing.
const MISSING: [&str; 8] = ["", "NA", "NaN", "nan", "<NA>", "N/A", "#N/A", "?"];

/// One label a line. Lines too many at the top are a heading, unless they recur as labels.
pub fn read(file: &File, objects: usize, notices: &mut Vec<String>) -> Result<Vec<String>> {
    const MAX_HEADING_LINES: usize = 3;
    let text = file.text()?;
    let unquote = |label: &str| match label.strip_prefix('"').and_then(|l| l.strip_suffix('"')) {
        Some(quoted) => quoted.replace("\"\"", "\""),
        None => label.to_owned(),
    };
    let mut labels: Vec<_> = lines(&text).map(|(_, line)| unquote(line.trim())).collect();
    let (heading, rest) = labels.split_at(labels.len().saturating_sub(objects));
    if (1..=MAX_HEADING_LINES).contains(&heading.len()) && !heading.iter().any(|h| rest.contains(h))
    {
        notices.push(format!("{}: `{}` is taken for a heading", file.name, heading.join(" ")));
        labels.drain(..heading.len());
    } else if let [first, rest @ ..] = &labels[..]
        && labels.len() == objects
        && !rest.contains(first)
    {
        // A heading and one label too few also make the count, and shift the labels between them.
        let numbers: Vec<_> = lines(&text).map(|(number, _)| number).collect();
        if let Some(before) = numbers[1..].windows(2).find(|pair| pair[1] > pair[0] + 1) {
            let cause =
                format!("this line is empty, and `{first}` at the top looks like a heading");
            return Err(file.problem_in(
                before[0] + 1,
                cause,
                "fill in the label, or remove the line",
            ));
        }
        notices.push(format!(
            "{}: `{first}` occurs only once; it is read as a label, not as a heading",
            file.name
        ));
    }
    Ok(labels)
}

/// Each object's class and each class's label, from the labels that `file` holds.
pub fn classes(
    file: &File,
    labels: Vec<String>,
    objects: usize,
    exact_spelling: bool,
) -> Result<(Vec<usize>, Vec<String>)> {
    check_complete(file, &labels, objects, "label")?;
    let (codes, classes) = encode(labels);
    if let [class] = &classes[..] {
        let cause = format!("every object has the label `{class}`");
        return Err(file.problem(cause, "classification needs two classes or more"));
    }
    if classes.len() == objects {
        let cause = format!("no two objects share a label; the first is `{}`", classes[0]);
        return Err(file.problem(cause, "give each object's class alone, without its name"));
    }
    if !exact_spelling {
        check_spelling(file, &classes, "the labels")?;
    }
    Ok((codes, classes))
}

/// Each object's group, from the groups that `file` holds.
pub fn groups(
    file: &File,
    groups: Vec<String>,
    objects: usize,
    exact_spelling: bool,
) -> Result<Vec<usize>> {
    check_complete(file, &groups, objects, "group")?;
    let (codes, distinct) = encode(groups);
    if let [group] = &distinct[..] {
        let cause = format!("every object is in the group `{group}`");
        return Err(file.problem(cause, "a split needs two groups or more"));
    }
    if !exact_spelling {
        check_spelling(file, &distinct, "the groups")?;
    }
    Ok(codes)
}

/// Each object needs one of `texts`, which are what `noun` says.
fn check_complete(file: &File, texts: &[String], objects: usize, noun: &str) -> Result<()> {
    if texts.len() != objects {
        let cause = format!("{} {noun}s for {objects} objects", texts.len());
        let remedy =
            format!("give one {noun} a line, in the order of the objects, with no heading");
        return Err(file.problem(cause, remedy));
    }
    texts.iter().position(|text| MISSING.contains(&text.as_str())).map_or(Ok(()), |object| {
        let cause = format!("object {object} has no {noun}, only `{}`", texts[object]);
        Err(file.problem(cause, format!("fill it in or leave it out; rename a {noun} so spelt")))
    })
}

/// Refuses `distinct` texts such as `Aa` and `aa`, or `1.1` and `1.10`: slips, or real codes?
pub fn check_spelling(file: &File, distinct: &[String], what: &str) -> Result<()> {
    let mut by_meaning = HashMap::new();
    for text in distinct {
        // A longer number may not fit a float, and would seem equal to its neighbours.
        let number = text.parse::<f64>().ok().filter(|_| text.len() <= f64::DIGITS as usize);
        let meaning = number.map_or_else(|| text.to_lowercase(), |number| number.to_string());
        if let Some(other) = by_meaning.insert(meaning, text) {
            let cause = format!("`{other}` and `{text}` in {what} differ only in spelling");
            let remedy = "spell them alike, or set `exact_spelling = true` if they are different";
            return Err(file.problem(cause, remedy));
        }
    }
    Ok(())
}

/// Numbers the distinct texts in order of appearance, so that their spelling decides nothing.
pub fn encode(texts: Vec<String>) -> (Vec<usize>, Vec<String>) {
    let (mut known, mut distinct) = (HashMap::new(), Vec::new());
    let code = |text: String| {
        *known.entry(text).or_insert_with_key(|text| {
            distinct.push(text.clone());
            distinct.len() - 1
        })
    };
    (texts.into_iter().map(code).collect(), distinct)
}
