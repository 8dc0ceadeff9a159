//! Labels and groups: checked and numbered.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use super::{File, format::delimited::is_missing};
use crate::problem::Result;

/// The headings that mark a column of labels, the surest first.
pub const LABEL_HEADINGS: [&str; 10] = [
    "label",
    "labels",
    "class",
    "classes",
    "species",
    "category",
    "target",
    "diagnosis",
    "y",
    "type",
];
pub const GROUP_HEADINGS: [&str; 6] =
    ["group", "subject", "patient", "individual", "participant", "donor"];

/// How many objects there are, and what they are called if anything.
pub type CountAndNames<'a> = (usize, Option<&'a [String]>);
/// Each object's code, and each code's text.
pub type Encoded = (Vec<usize>, Vec<String>);

/// Each object's class and each class's label, from the labels that `file` holds.
pub fn classes(
    file: &File,
    labels: Vec<String>,
    objects: CountAndNames,
    exact_spelling: bool,
) -> Result<Encoded> {
    check_complete(file, &labels, objects, "label")?;
    let (codes, classes) = encode(labels.into_iter().map(plain));
    if let [class] = &classes[..] {
        let cause = format!("every object has the label `{class}`");
        return Err(file.problem(cause, "classification needs two classes or more"));
    }
    if classes.len() == codes.len() {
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
    objects: CountAndNames,
    exact_spelling: bool,
) -> Result<Encoded> {
    check_complete(file, &groups, objects, "group")?;
    let (codes, distinct) = encode(groups);
    if let [group] = &distinct[..] {
        let cause = format!("every object is in the group `{group}`");
        return Err(file.problem(cause, "a split needs two groups or more"));
    }
    if !exact_spelling {
        check_spelling(file, &distinct, "the groups")?;
    }
    Ok((codes, distinct))
}

/// Each object needs one of `texts`, which are what `noun` says.
fn check_complete(
    file: &File,
    texts: &[String],
    (objects, names): CountAndNames,
    noun: &str,
) -> Result<()> {
    if texts.len() != objects {
        let cause = format!("{} {noun}s for {objects} objects", texts.len());
        let remedy = format!(
            "give each object one {noun}, in their order or after their names, under no heading that is a {noun} too; see also `objects_in_columns`"
        );
        return Err(file.problem(cause, remedy));
    }
    texts.iter().position(|text| is_missing(text)).map_or(Ok(()), |object| {
        let name = names.map_or(object.to_string(), |names| format!("`{}`", names[object]));
        let cause = format!("object {name} has no {noun}, only `{}`", texts[object]);
        Err(file.problem(cause, format!("fill it in or leave it out; rename a {noun} so spelt")))
    })
}

/// Refuses `distinct` texts such as `Aa` and `aa.`, or `1.1` and `1.10`: slips, or real codes?
pub fn check_spelling(file: &File, distinct: &[String], what: &str) -> Result<()> {
    let mut by_meaning = HashMap::new();
    for text in distinct {
        // A longer number may not fit a float, and would seem equal to its neighbours.
        let number = text.parse::<f64>().ok().filter(|_| text.len() <= f64::DIGITS as usize);
        let word = || String::from_iter(text.nfkc()).trim_end_matches('.').to_lowercase();
        let meaning = number.map_or_else(word, |number| number.to_string());
        if let Some(other) = by_meaning.insert(meaning, text) {
            let cause = format!("`{other}` and `{text}` in {what} differ only in spelling");
            let remedy = "spell them alike, or set `exact_spelling = true` if they are different";
            return Err(file.problem(cause, remedy));
        }
    }
    Ok(())
}

/// `numpy.savetxt` writes 1 as `1.000000000000000000e+00`, which nobody wants in a table.
pub fn plain(text: String) -> String {
    let number = text.parse::<f64>().ok().filter(|_| text.contains("0000000000e+"));
    number.map_or(text, |number| number.to_string())
}

/// Numbers the distinct texts in order of appearance, so that their spelling decides nothing.
pub fn encode(texts: impl IntoIterator<Item: AsRef<str>>) -> Encoded {
    let (mut known, mut distinct) = (HashMap::<String, usize>::new(), Vec::new());
    let mut code = |text: &str| {
        known.get(text).copied().unwrap_or_else(|| {
            known.insert(text.into(), distinct.len());
            distinct.push(text.into());
            distinct.len() - 1
        })
    };
    (texts.into_iter().map(|text| code(text.as_ref())).collect(), distinct)
}
