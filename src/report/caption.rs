//! What a reader has to know of a table or a figure to quote it rightly.

use itertools::Itertools;

use super::pivot::Pivot;
use crate::{
    eval::selection::Select,
    metrics::{Metric, Rate},
    problem::counted,
    results::{Status, SummaryRow},
};

/// A sign, the cells that get it, and what it means.
type Mark = (&'static str, fn(&SummaryRow) -> bool, &'static str);

const MARKS: [Mark; 2] = [
    (
        "†",
        |cell| cell.select == Some(Select::BestMean),
        "Optimistic: the setting was chosen by its mean test score.",
    ),
    (
        "‡",
        |cell| cell.scope_all,
        "Optimistic: the preprocessing was fitted on the test objects too.",
    ),
];

fn marked(cell: &SummaryRow, (_, applies, _): &Mark) -> bool {
    cell.status == Status::Ok && applies(cell)
}

/// The signs of an optimistic cell.
pub fn marks(cell: &SummaryRow) -> String {
    MARKS.iter().filter(|mark| marked(cell, mark)).map(|(sign, ..)| *sign).collect()
}

/// The cell's signs, and how many of its splits are not as they should be.
pub fn remarks(cell: &SummaryRow) -> String {
    let counts = [(cell.undefined, "undefined"), (cell.unconverged, "unconverged")];
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    marks(cell) + &counts.map(|(count, what)| format!(" [{count} {what}]")).join("")
}

pub fn footnotes(pivot: &Pivot) -> Vec<String> {
    let used = MARKS.iter().filter(|mark| pivot.cells().any(|cell| marked(cell, mark)));
    used.map(|(sign, _, meaning)| format!("{sign} {meaning}")).collect()
}

fn name(metric: Metric) -> String {
    match metric {
        Metric::Accuracy => "accuracy".into(),
        Metric::BalancedAccuracy => "balanced accuracy".into(),
        Metric::Rate(Rate::Jaccard) => "Jaccard index".into(),
        Metric::Rate(Rate::GMeasure) => "G-measure".into(),
        Metric::Rate(Rate::Matthews) => "Matthews correlation".into(),
        _ => metric.to_string().to_uppercase(),
    }
}

pub fn quantity(metric: Metric) -> String {
    format!("Test {} in %", name(metric))
}

pub fn sentences(pivot: &Pivot) -> Vec<String> {
    let protocol = by_dataset(pivot, |cell| {
        let statistic = if cell.pooled { "one score of the predictions from " } else { "" };
        Some(format!("{statistic}{}", cell.protocol))
    });
    let statistic = if pivot.cells().all(|cell| cell.pooled) { "" } else { "mean (std) over " };
    let mut sentences =
        Vec::from_iter(protocol.map(|p| format!("{}: {statistic}{p}.", quantity(pivot.metric))));
    if pivot.metric.takes_positive() {
        let classes = by_dataset(pivot, |cell| match cell.positive {
            Some(label) => Some(format!("class {label} against the rest")),
            None => Some("each class against the rest, averaged".into()),
        });
        sentences.extend(classes.map(|classes| format!("It is that of {classes}.")));
    }
    if pivot.cells().any(|cell| cell.undefined > 0) {
        sentences.push("A score that divides by 0 is undefined, and left out of the mean.".into());
    }
    if pivot.cells().any(|cell| cell.unconverged > 0) {
        sentences
            .push("An unconverged fit stopped at its step limit; a smaller c helps an SVM.".into());
    }
    if pivot.cells().any(|cell| cell.pooled) {
        sentences.push(
            "Leaving one out thins its own class, which can push this score below chance.".into(),
        );
    }
    let drawn = by_dataset(pivot, |cell| {
        Some(format!("{} for {}", counted(cell.random_settings? as usize, "setting"), cell.model))
    });
    sentences.extend(drawn.map(|drawn| format!("A random search drew {drawn}.")));
    let inner = by_dataset(pivot, |cell| Some(format!("{} inner folds", cell.inner_folds?)));
    sentences.extend(inner.map(|inner| {
        format!(
            "Settings were chosen by {} on {inner} of the training objects.",
            name(pivot.criterion)
        )
    }));
    sentences.extend(footnotes(pivot));
    let published = pivot.published_in.filter(|_| pivot.metric == Metric::Accuracy);
    sentences.extend(published.map(|source| format!("Published in {source}.")));
    sentences
}

/// The one `phrase` that the cells have, or else each with its data sets.
fn by_dataset(pivot: &Pivot, phrase: impl Fn(&SummaryRow) -> Option<String>) -> Option<String> {
    let pairs = pivot.cells().filter_map(|cell| Some((phrase(cell)?, cell.dataset)));
    let pairs = pairs.unique().collect_vec();
    let with_datasets = |phrase: &&String| {
        let datasets =
            pairs.iter().filter(|(other, _)| other == *phrase).map(|(_, dataset)| dataset);
        format!("{phrase} ({})", datasets.format(", "))
    };
    match &pairs.iter().map(|(phrase, _)| phrase).unique().collect_vec()[..] {
        [] => None,
        [only] => Some((*only).clone()),
        several => Some(several.iter().map(with_datasets).join("; ")),
    }
}
