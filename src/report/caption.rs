//! What a reader has to know of a table or a figure to quote it rightly.

use itertools::Itertools;

use super::{
    selection::{Cell, Selection, label, share_unit},
    wording::{and, grouped, metric_name, quantity, with_datasets},
};
use crate::{
    eval::{Method, selection::Select},
    metrics::{Metric, Rate},
    problem::counted,
    results::Status,
    spec::{exhibits::Spread, shortened},
};

/// What sets the strict p-value apart.
pub const STRICT: &str =
    "a larger variance that allows for repeats, few observations and the training set";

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
    let mut by_dataset = cells.iter().copied().into_group_map_by(|cell| cell.dataset).into_values();
    let lacks = [
        by_dataset.any(|cells| !share_unit(&cells)).then(|| {
            "Errors and likelihoods under different measures or preprocessing have different units, and are not ranked.".into()
        }),
        (cells.iter().any(|cell| cell.undefined > 0 && cell.mean.is_some()))
            .then(|| "Splits whose test objects leave a score undefined are left out for all models.".into()),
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

/// What the scores of `cells` are, with this `spread` beside them.
pub fn scores(selection: &Selection, cells: &[Cell], spread: Spread) -> Vec<String> {
    let has_spread = |cell: &Cell| match spread {
        Spread::Interval => cell.interval(selection.alpha).is_some(),
        _ => cell.std.is_some(),
    };
    let spread = if cells.iter().any(has_spread) { spread } else { Spread::None };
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
    if spread == Spread::Interval {
        sentences.extend(intervals(cells));
    }
    for &metric in selection.metrics.iter().filter(|metric| metric.takes_positive()) {
        let classes = by_dataset(cells, |cell| {
            (cell.metric == metric).then(|| match &cell.positive {
                Some(label) => format!("class {label} against the rest"),
                None if metric == Metric::Rate(Rate::Matthews) => {
                    "the whole confusion matrix".into()
                }
                None => "each class against the rest, averaged".into(),
            })
        });
        sentences.extend(classes.map(|of| format!("The {} is that of {of}.", metric_name(metric))));
    }
    let leaves_out_several =
        |c: Cell| c.data.leaves_one_out && !c.pooled && c.test_objects > Some(1.0);
    let mut add = |applies: &dyn Fn(Cell) -> bool, sentence: &str| {
        sentences.extend(cells.iter().copied().any(applies).then(|| sentence.into()));
    };
    add(
        &|c| leaves_out_several(c) && c.data.design.has_groups,
        "Each group weighs the same, whatever its size.",
    );
    add(
        &|c| leaves_out_several(c) && c.data.copies > 0,
        "An object is left out together with its copies.",
    );
    add(
        &|c| {
            matches!(
                c.metric,
                Metric::Rate(Rate::Ppv | Rate::Npv | Rate::GMeasure | Rate::Matthews)
            )
        },
        "A score that divides by 0 because a model never predicts a class counts as 0.",
    );
    add(
        &|c| c.undefined > 0 && c.mean.is_none() && c.metric.needs_labels(),
        "A score is undefined if the test objects lack a class that it needs.",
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
    [sentences, tuning(selection.results.record.spec.metrics[0], cells), footnotes(cells)].concat()
}

/// Where the intervals of `cells` come from.
pub fn intervals(cells: &[Cell]) -> Option<String> {
    let samples = cells.iter().filter(|cell| cell.interval(0.5).is_some());
    let kinds = samples.filter_map(|cell| cell.sample()).map(|sample| match sample.method {
        Method::Binomial => "Wilson's for the accuracy on one test set",
        _ if sample.has_wilson_interval() => "Wilson's where the scores have no spread",
        Method::Resampled => "corrected for the overlap of the splits, after Nadeau and Bengio",
        Method::Bootstrap => "from a bootstrap of the one test set",
    });
    let kinds = kinds.unique().sorted().rev().join("; they are ");
    (!kinds.is_empty()).then(|| format!("Confidence intervals are {kinds}."))
}

/// The tests that compare `cells` with their rivals.
pub fn tests<'a>(cells: impl IntoIterator<Item = Cell<'a>>) -> String {
    let names = cells.into_iter().filter_map(|cell| {
        let name = match cell.sample()?.method {
            Method::Resampled => "the corrected resampled t-test",
            Method::Binomial => "McNemar's exact test",
            Method::Bootstrap => "a paired bootstrap test",
        };
        Some(name)
    });
    names.unique().join(" or ")
}

/// How settings were found, by the metric `criterion`.
pub fn tuning(criterion: Metric, cells: &[Cell]) -> Vec<String> {
    let drawn = by_dataset(cells, |cell| {
        Some(format!("{} for {}", counted(cell.random_settings?, "setting"), cell.model))
    });
    let criterion = metric_name(criterion);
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

/// Names the cells that a table or figure leaves out, since they lack a score.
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
    by_dataset(cells, |cell| Some(cell.protocol.clone())).unwrap_or_default()
}

pub fn by_dataset(cells: &[Cell], phrase: impl Fn(Cell) -> Option<String>) -> Option<String> {
    with_datasets(cells.iter().filter_map(|cell| Some((phrase(cell)?, cell.dataset))), "; ")
}
