//! A paper's methods paragraph, written from the spec as it was run.

use itertools::Itertools;

use super::{
    caption::{self, CORRECTION, TEST, and, grouped},
    selection::Cell,
};
use crate::{
    data::{Kind, Measurement},
    eval::selection::Select,
    learn::{AUTO, Setting},
    problem::{counted, name_of},
    results::{Record, ResolvedCandidate, ResolvedDataset, ResolvedProximity},
    spec::{Preprocess, TRAIN_SIZE, shortened},
};

/// More values than this are given by their ends.
const MAX_LISTED: usize = 12;

/// `cells` are those with data. Where the report tests pairs, `family` is what their rivals share.
pub fn paragraph(
    record: &Record,
    cells: &[Cell],
    family: Option<String>,
    has_ranks: bool,
) -> String {
    let spec = &record.spec;
    let present =
        spec.datasets.iter().filter_map(|dataset| Some((dataset.hash.as_ref()?, dataset)));
    let describe = |(_, rows): (_, Vec<&ResolvedDataset>)| {
        let others = and(rows[1..].iter().map(|row| &row.design.name));
        let also = if others.is_empty() { others } else { format!("; also as {others}") };
        format!("{} ({}{also})", rows[0].design.name, dataset(rows[0]))
    };
    let datasets = grouped(present).into_iter().map(describe).collect_vec();
    let mut sentences = Vec::new();
    if !datasets.is_empty() {
        let count = counted(datasets.len(), "data set");
        let count = if datasets.len() == 1 { "one data set" } else { &count };
        sentences.push(format!("We used {count}: {}.", and(datasets)));
    }
    if !cells.is_empty() {
        sentences.extend(models(cells));
        sentences.extend(parameters(cells));
        let is_auto = |(_, c): (_, &ResolvedCandidate)| {
            c.setting.names().any(|name| c.setting.get(name).as_deref() == Some(AUTO))
        };
        sentences.extend(candidates(cells).any(is_auto).then(|| {
            "A value of auto followed from the training data and the other parameters.".into()
        }));
        sentences.extend(validation(record, cells));
    }
    if cells.iter().any(|cell| cell.interval(0.5).is_some()) {
        sentences.push(format!("Confidence intervals are {CORRECTION}, after Nadeau and Bengio."));
    }
    sentences.extend(family.map(|family| {
        format!("Pairs were compared by the {TEST}, with Holm's adjustment for each {family}.")
    }));
    let ranks = "Across data sets we used Friedman's test and Nemenyi's critical difference.";
    sentences.extend(has_ranks.then(|| ranks.into()));
    let (version, seed) = (&record.program.version, spec.seed);
    sentences.push(format!("All was computed with proxlab {version} and the seed {seed}."));
    sentences.join(" ")
}

pub fn dataset(ResolvedDataset { objects, classes, design, .. }: &ResolvedDataset) -> String {
    let kind = name_of(&Kind::NAMED, design.kind);
    let part = |part: &ResolvedProximity| {
        let matrix = || format!("a {} matrix", name_of(&Kind::NAMED, part.kind));
        format!("{} ({})", part.measure.describe().unwrap_or_else(matrix), part.name)
    };
    let several =
        (!design.proximities.is_empty()).then(|| and(design.proximities.iter().map(part)));
    let proximities = match (&design.generated, several.or(design.measure.describe())) {
        (Some(generated), Some(measure)) => format!("generated {generated}, under {measure}"),
        (_, Some(matrices)) if design.measure == Measurement::Given => matrices,
        (Some(generated), _) => format!("generated {generated}, taken as a {kind}"),
        (_, Some(measure)) if design.kind == Kind::Categories => {
            format!("categorical features under {measure}")
        }
        (_, Some(measure)) => format!("{kind} under {measure}"),
        (None, None) => format!("a {kind} matrix"),
    };
    match (objects, classes) {
        (Some(objects), Some(classes @ 2..)) => {
            format!("{objects} objects in {classes} classes, {proximities}")
        }
        (Some(objects), _) => format!("{objects} objects, {proximities}"),
        _ => "no data".into(),
    }
}

fn models(cells: &[Cell]) -> Vec<String> {
    let learners = candidates(cells).map(|(_, c)| c).unique_by(|candidate| &candidate.model);
    let learners = learners.map(|c| format!("{} ({})", c.title, c.model)).collect_vec();
    let verb = if learners.len() == 1 { "model was" } else { "models were" };
    let members = candidates(cells).map(|(cell, c)| (cell.model, &c.model));
    let members = grouped(members.filter(|(model, member)| model != member).unique());
    let choices =
        members.into_iter().map(|(model, all)| format!("{model} chose among {}.", and(all)));
    [format!("The {verb} {}.", and(learners))].into_iter().chain(choices).collect()
}

fn candidates<'c>(cells: &'c [Cell]) -> impl Iterator<Item = (Cell<'c>, &'c ResolvedCandidate)> {
    cells.iter().flat_map(|&cell| cell.design.candidates.iter().map(move |c| (cell, c)))
}

/// Models that agree on some parameters share a sentence. Preprocessing that does nothing has none.
fn parameters(cells: &[Cell]) -> Vec<String> {
    let idle = Setting::defaults(&Preprocess::parameters());
    let values = candidates(cells).flat_map(|(cell, ResolvedCandidate { model, setting, .. })| {
        setting
            .names()
            .filter_map(move |name| Some(((model, name), (cell.dataset, setting.get(name)?))))
    });
    let phrases = grouped(values.unique()).into_iter().filter_map(|((model, name), values)| {
        let idle = idle.get(name).map(ToString::to_string);
        if values.iter().all(|(_, value)| Some(value) == idle.as_ref()) {
            return None;
        }
        let is_compared = cells[0].axes.iter().any(|axis| axis == name);
        let by_dataset =
            grouped(values.into_iter()).into_iter().map(|(d, all)| (listed(&all, is_compared), d));
        Some((format!("{name} = {}", caption::with_datasets(by_dataset, ", ")?), model))
    });
    let by_models = grouped(grouped(phrases).into_iter().map(|(phrase, models)| (models, phrase)));
    let sentence =
        |(models, phrases): (_, Vec<_>)| format!("{} had {}.", and(models), phrases.join("; "));
    by_models.into_iter().map(sentence).collect()
}

fn listed(values: &[String], is_compared: bool) -> String {
    let which = if is_compared { "each" } else { "one" };
    match &values.iter().map(|value| shortened(value)).collect_vec()[..] {
        [only] => only.clone(),
        [first, .., last] if values.len() > MAX_LISTED => {
            format!("{which} of {} values from {first} to {last}", values.len())
        }
        all => format!("{which} of {{{}}}", all.join(", ")),
    }
}

fn validation(Record { spec, .. }: &Record, cells: &[Cell]) -> Vec<String> {
    let metrics = and(cells.iter().map(|cell| caption::name(cell.metric)).unique());
    let mut sentences = vec![format!(
        "We measured the test {metrics} on {}, with the same splits for every model.",
        caption::protocol(cells)
    )];
    if cells.iter().all(|cell| cell.data.design.is_stratified() && cell.data.classes > Some(1)) {
        let has_groups = cells.iter().any(|cell| cell.data.design.has_groups);
        let limit = if has_groups { ", as far as whole groups allow" } else { "" };
        sentences.push(format!("The splits were stratified by class{limit}."));
    }
    let sizes = cells.iter().filter_map(|cell| Some(cell.value_on(TRAIN_SIZE)?.to_owned()));
    let sizes = sizes.unique().collect_vec();
    if !sizes.is_empty() {
        sentences.push(format!("Nested samples of each training set had {} objects.", and(sizes)));
    }
    let compared = spec.compare.iter().filter(|&axis| axis != TRAIN_SIZE).collect_vec();
    if !compared.is_empty() {
        sentences.push(format!("Each value of {} is reported on its own.", and(compared)));
    }
    sentences.extend(caption::tuning(&spec.metrics[0], cells));
    let models =
        |test: fn(Cell) -> bool| and(cells.iter().filter(|c| test(c)).map(|c| c.model).unique());
    let flaws = [
        (
            models(|c| c.select == Some(Select::BestMean)),
            "the setting was chosen by its mean test score",
        ),
        (models(|c| c.scope_all), "the preprocessing was fitted on the test objects too"),
    ];
    let flaws = flaws.into_iter().filter(|(models, _)| !models.is_empty());
    sentences
        .extend(flaws.map(|(models, flaw)| format!("For {models}, {flaw}, which is optimistic.")));
    let approximate = models(|cell| cell.approximate);
    sentences.extend((!approximate.is_empty()).then(|| format!("For {approximate}, swaps were proposed on samples and confirmed on all training objects, or a correction was approximated from landmarks.")));
    let failed = models(|cell| cell.reason.is_some());
    sentences.extend(
        (!failed.is_empty())
            .then(|| format!("Some fits of {failed} failed, and their cells have no score.")),
    );
    if !cells.iter().any(|cell| cell.optimistic) {
        sentences.push("Whatever was fitted or tuned saw only the training objects.".into());
    }
    sentences
}
