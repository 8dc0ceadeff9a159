//! LIBSVM's lines of a label and `index:value` pairs.

use crate::{
    data::{File, checks, file::lines},
    problem::Result,
    proximity::vectors::Vectors,
};

fn records(text: &str) -> impl Iterator<Item = (usize, Vec<&str>)> {
    let words = lines(text).map(|(n, line)| {
        (n, Vec::from_iter(line.split('#').take(1).flat_map(str::split_whitespace)))
    });
    words.filter(|(_, words)| !words.is_empty())
}

fn pair(word: &str) -> Option<(usize, f64)> {
    let (index, value) = word.split_once(':')?;
    Some((index.parse().ok()?, value.parse().ok().filter(|value: &f64| value.is_finite())?))
}

pub fn is_libsvm(text: &str) -> bool {
    // A table's time of day looks like a pair.
    records(text).take(20).any(|(_, words)| match &words[..] {
        [label, first, rest @ ..] => {
            !label.contains([',', ';', '|'])
                && (first.starts_with("qid:") || pair(first).is_some())
                && rest.iter().all(|word| word.contains(':'))
        }
        _ => false,
    })
}

/// The vectors, the indices of their features as text, and the labels. Those features are `wanted`,
/// or else the ones that some object has.
pub fn read(
    file: &File,
    text: &str,
    wanted: Option<&[String]>,
    memory: usize,
) -> Result<(Vectors, Vec<String>, Vec<String>)> {
    let (mut labels, mut entries) = (Vec::new(), Vec::new());
    for (object, (line, words)) in records(text).enumerate() {
        let has_label = pair(words[0]).is_none();
        labels.push(if has_label { words[0].into() } else { String::new() });
        for word in words[usize::from(has_label)..].iter().filter(|word| !word.starts_with("qid:"))
        {
            let cause = || format!("`{word}` is no index with a finite number");
            entries.push((
                object,
                pair(word)
                    .ok_or_else(|| file.problem_in(line, cause(), "write it like `3:0.5`"))?,
            ));
        }
    }
    checks::at_most(file, labels.len())?;
    let mut indices: Vec<usize> = match wanted {
        Some(wanted) => wanted.iter().filter_map(|index| index.parse().ok()).collect(),
        None => entries.iter().map(|(_, (index, _))| *index).collect(),
    };
    indices.sort_unstable();
    indices.dedup();
    if indices.is_empty() {
        return Err(file.problem(
            "no object has a feature of the model's",
            "give the features by their numbers",
        ));
    }
    file.afford(labels.len() * indices.len() * size_of::<f64>(), memory)?;
    let mut values = vec![0.0; labels.len() * indices.len()];
    for (object, (index, value)) in entries {
        if let Ok(feature) = indices.binary_search(&index) {
            values[object * indices.len() + feature] = value;
        }
    }
    Ok((
        Vectors::new(indices.len(), values),
        indices.iter().map(usize::to_string).collect(),
        labels,
    ))
}
