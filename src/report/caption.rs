//! What a reader has to know of a table or a figure to quote it rightly.

use std::fmt::Display;

use itertools::Itertools;

use super::selection::{Cell, Selection, label, share_unit};
use crate::{
    eval::selection::Select,
    metrics::{Metric, Rate},
    problem::counted,
    results::Status,
    spec::{exhibits::Spread, shortened},
};

pub const CORRECTION: &str = "corrected for the overlap of the splits";
pub const TEST: &str = "corrected resampled t-test";

/// A sign, the cells that get it, and what it means.
type Mark = (&'static str, fn(Cell) -> bool, &'static str);

const MARKS: [Mark; 3] = [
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
    ("≈", |cell| cell.approximate, "Approximate: trained or corrected without the whole matrix."),
];

fn used<'a>(cells: impl Iterator<Item = Cell<'a>> + Clone) -> impl Iterator<Item = Mark> {
    let finished = cells.filter(|cell| cell.status == Status::Ok);
    MARKS.into_iter().filter(move |(_, applies, _)| finished.clone().any(applies))
}

/// The signs of an optimistic or approximate cell.
pub fn marks(cell: Cell) -> String {
    marks_of([cell].into_iter())
}

/// The signs that any of the cells has.
pub fn marks_of<'a>(cells: impl Iterator<Item = Cell<'a>> + Clone) -> String {
    used(cells).map(|(sign, ..)| sign).collect()
}

pub fn footnotes(cells: &[Cell]) -> Vec<String> {
    let partial = cells.iter().filter(|cell| cell.undefined > 0 && cell.mean.is_some());
    let models = and(partial.map(|cell| cell.model).unique());
    let mut by_dataset = cells.iter().copied().into_group_map_by(|cell| cell.dataset).into_values();
    let lacks = [
        by_dataset.any(|cells| !share_unit(&cells)).then(|| {
            "Errors and likelihoods under different measures or preprocessing have different units, and are not ranked.".into()
        }),
        (!models.is_empty())
            .then(|| format!("Means of {models} leave out splits with an undefined score.")),
        cells.iter().any(|cell| cell.data.pilot).then(|| "A pilot, of one split.".into()),
    ];
    let signs = used(cells.iter().copied()).map(|(sign, _, meaning)| format!("{sign} {meaning}"));
    signs.chain(lacks.into_iter().flatten()).collect()
}

/// How many of the cell's splits are not as they should be.
pub fn remarks(cell: Cell) -> String {
    let counts = [(cell.undefined, "undefined"), (cell.unconverged, "unconverged")];
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    counts.map(|(count, what)| format!(" [{count} {what}]")).join("")
}

pub fn name(metric: Metric) -> String {
    match metric {
        Metric::Accuracy => "accuracy".into(),
        Metric::BalancedAccuracy => "balanced accuracy".into(),
        Metric::Rate(Rate::Jaccard) => "Jaccard index".into(),
        Metric::Rate(Rate::GMeasure) => "G-measure".into(),
        Metric::Rate(Rate::Matthews) => "Matthews correlation".into(),
        Metric::AdjustedRand => "adjusted Rand index".into(),
        Metric::QuantizationError => "quantization error".into(),
        Metric::LogLikelihood => "log-likelihood".into(),
        _ => metric.to_string().to_uppercase(),
    }
}

pub fn quantity(metrics: &[Metric]) -> String {
    match metrics.iter().all(|metric| metric.needs_labels()) {
        true => format!("Test {} in %", and(metrics.iter().copied().map(name))),
        false => format!("Test {}", and(metrics.iter().copied().map(with_unit))),
    }
}

pub fn with_unit(metric: Metric) -> String {
    name(metric) + if metric.needs_labels() { " in %" } else { "" }
}

/// "a, b and c".
pub fn and(items: impl IntoIterator<Item: Display>) -> String {
    match items.into_iter().collect_vec().split_last() {
        None => String::new(),
        Some((only, [])) => only.to_string(),
        Some((last, others)) => format!("{} and {last}", others.iter().format(", ")),
    }
}

pub fn p_value(p: f64) -> String {
    if p < 0.001 { "< 0.001".into() } else { format!("{p:.3}") }
}

pub fn p_equals(p: f64) -> String {
    format!("p = {}", p_value(p)).replace("= <", "<")
}

/// What the scores of `cells` are, with this `spread` beside them.
pub fn scores(selection: &Selection, cells: &[Cell], spread: Spread) -> Vec<String> {
    let spread = if cells.iter().any(|cell| cell.std.is_some()) { spread } else { Spread::None };
    let datasets = |cells: &[Cell]| and(cells.iter().map(|cell| cell.dataset).unique());
    let all = datasets(cells);
    let sentence = |(is_pooled, cells): (bool, Vec<Cell>)| {
        let statistic = match spread {
            _ if is_pooled => "one score of the predictions from".into(),
            Spread::Std => "mean (std) over".into(),
            Spread::Interval => {
                format!("mean and {} confidence interval over", selection.confidence())
            }
            Spread::None => "mean over".into(),
        };
        let mut metrics = selection.metrics.to_vec();
        metrics.retain(|&metric| cells.iter().any(|cell| cell.metric == metric));
        let own = datasets(&cells);
        let on = if own == all { String::new() } else { format!(" on {own}") };
        format!("{}{on}: {statistic} {}.", quantity(&metrics), protocol(&cells))
    };
    let mut sentences = Vec::from_iter(
        grouped(cells.iter().map(|&cell| (cell.pooled, cell))).into_iter().map(sentence),
    );
    let mut add = |applies: &dyn Fn(Cell) -> bool, sentence: &str| {
        sentences.extend(cells.iter().copied().any(applies).then(|| sentence.into()));
    };
    add(
        &|cell| spread == Spread::Interval && !cell.pooled,
        &format!("Intervals are {CORRECTION}."),
    );
    let classes = by_dataset(cells, |cell| {
        cell.metric.takes_positive().then(|| match cell.positive {
            Some(label) => format!("class {label} against the rest"),
            None => "each class against the rest, averaged".into(),
        })
    });
    if let Some(classes) = classes {
        let of_class = selection.metrics.iter().copied().filter(|metric| metric.takes_positive());
        let subject = match selection.metrics {
            [only] => format!("The {} is", name(*only)),
            _ => format!("For {}, the score is", and(of_class.map(name))),
        };
        add(&|_| true, &format!("{subject} that of {classes}."));
    }
    add(
        &|c| c.data.leaves_one_out && !c.pooled && c.test_objects > Some(1.0),
        "Each group weighs the same, whatever its size.",
    );
    add(
        &|c| c.undefined > 0 && c.metric.needs_labels(),
        "A score that divides by 0 is undefined, and left out of the mean.",
    );
    add(
        &|c| c.undefined > 0 && !c.metric.needs_labels(),
        "Only clusters have a quantization error, and only a Gaussian mixture a likelihood.",
    );
    add(
        &|c| c.unconverged > 0,
        "An unconverged fit stopped at its step limit; a smaller c helps an SVM.",
    );
    add(
        &|c| c.pooled,
        "Leaving one out thins its own class, which can push this score below chance.",
    );
    [sentences, tuning(&selection.results.record.spec.metrics[0], cells), footnotes(cells)].concat()
}

/// How settings were found, by the metric `criterion`.
pub fn tuning(criterion: &str, cells: &[Cell]) -> Vec<String> {
    let drawn = by_dataset(cells, |cell| {
        Some(format!("{} for {}", counted(cell.random_settings?, "setting"), cell.model))
    });
    let criterion = Metric::named(criterion).map_or(criterion.into(), name);
    let inner = by_dataset(cells, |cell| Some(format!("{} inner folds", cell.inner_folds?)));
    let inner = inner.map(|inner| {
        format!("Settings were chosen by {criterion} on {inner} of the training objects.")
    });
    drawn.map(|drawn| format!("A random search drew {drawn}.")).into_iter().chain(inner).collect()
}

pub fn published(selection: &Selection, cells: &[Cell]) -> Option<String> {
    let source = selection.spec.published_in.as_ref()?;
    cells.iter().any(|cell| cell.published().is_some()).then(|| format!("Published in {source}."))
}

/// The values that `only` leaves of parameters, where no heading shows them.
pub fn restriction(selection: &Selection) -> Option<String> {
    let phrases = selection.only.parameters().map(|(axis, values)| {
        format!("{axis} = {}", values.iter().map(|value| shortened(value)).format(" or "))
    });
    Some(and(phrases)).filter(|all| !all.is_empty()).map(|all| format!("Only with {all}."))
}

pub fn lacks_score(cell: Cell) -> bool {
    cell.status != Status::NoData && cell.mean.is_none()
}

/// For what shows only some of the cells.
pub fn left_out(selection: &Selection, is_lacking: fn(Cell) -> bool) -> Option<String> {
    const SHOWN: usize = 6;
    let lacking = selection.cells.iter().filter(|cell| is_lacking(cell));
    let mut names = lacking.map(|cell| label(cell, &selection.cell_axes())).collect_vec();
    if names.len() > SHOWN {
        names[SHOWN - 1] = format!("{} more", names.len() + 1 - SHOWN);
        names.truncate(SHOWN);
    }
    (!names.is_empty()).then(|| format!("Failed or undefined: {}.", names.join("; ")))
}

pub fn protocol(cells: &[Cell]) -> String {
    by_dataset(cells, |cell| Some(cell.protocol.into())).unwrap_or_default()
}

pub fn by_dataset(cells: &[Cell], phrase: impl Fn(Cell) -> Option<String>) -> Option<String> {
    with_datasets(cells.iter().filter_map(|cell| Some((phrase(cell)?, cell.dataset))), "; ")
}

/// The one phrase that all data sets have, or else each with its data sets.
pub fn with_datasets<'a>(
    phrases: impl Iterator<Item = (String, &'a str)>,
    separator: &str,
) -> Option<String> {
    match &grouped(phrases.unique())[..] {
        [] => None,
        [(only, _)] => Some(only.clone()),
        several => {
            Some(several.iter().map(|(p, d)| format!("{p} ({})", d.join(", "))).join(separator))
        }
    }
}

/// The values of each key, with both in the order in which they come.
pub fn grouped<K: Clone + Eq + std::hash::Hash, V>(
    pairs: impl Iterator<Item = (K, V)>,
) -> Vec<(K, Vec<V>)> {
    let pairs = pairs.collect_vec();
    let keys = pairs.iter().map(|(key, _)| key.clone()).unique().collect_vec();
    let mut groups = pairs.into_iter().into_group_map();
    keys.into_iter().filter_map(|key| groups.remove_entry(&key)).collect()
}
