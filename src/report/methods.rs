//! A paper's methods paragraph, written from the spec as it was run.

use itertools::Itertools;

use super::{
    caption,
    selection::Cell,
    wording::{and, grouped, metric_name, with_datasets},
};
use crate::{
    data::{Kind, Measurement},
    eval::selection::Select,
    learn::{APPROXIMATE, AUTO, Input, LANDMARKS, Setting, Value},
    metrics::Metric,
    problem::{counted, name_of},
    proximity::measure::MEASURE,
    results::{Approximation, Design, Record, ResolvedCandidate, ResolvedDataset},
    spec::{PROXIMITY, TRAIN_SIZE, shortened},
    steps,
};

/// More values than this are given by their ends.
const MAX_LISTED: usize = 12;

/// `cells` are those with data. Where the report tests pairs, `tested` has the metric, and what the
/// rivals share.
pub fn paragraph(
    record: &Record,
    cells: &[Cell],
    tested: Option<(Metric, String)>,
    has_ranks: bool,
) -> String {
    let spec = &record.spec;
    let present =
        spec.datasets.iter().filter_map(|dataset| Some((dataset.hash.as_ref()?, dataset)));
    let describe = |(_, rows): (_, Vec<&ResolvedDataset>)| {
        let others = and(rows[1..].iter().map(|row| &row.design.name));
        let also = if others.is_empty() { others } else { format!("; also as {others}") };
        format!("{} ({}{also})", rows[0].design.name, dataset(&rows))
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
        sentences.extend(inputs(cells));
        let is_auto = |(_, c): (_, &ResolvedCandidate)| {
            c.setting.iter().any(|(_, value)| *value == AUTO.into())
        };
        sentences.extend(candidates(cells).any(is_auto).then(|| {
            "A value of auto followed from the training data and the other parameters.".into()
        }));
        sentences.extend(validation(record, cells));
    }
    sentences.extend(caption::intervals(cells));
    if let Some((metric, family)) = tested {
        let cells = cells.iter().copied().filter(|cell| cell.metric == metric);
        let (metric, tests) = (metric_name(metric), caption::tests(cells));
        sentences.push(format!(
            "Pairs were compared in {metric} by {tests}, with Holm's adjustment for each {family}."
        ));
        sentences.push(format!("For significance, the tests took {}.", caption::STRICT));
    }
    let ranks = "Across data sets we used Friedman's test and Nemenyi's critical difference.";
    sentences.extend(has_ranks.then(|| ranks.into()));
    let (version, seed) = (&record.program.version, spec.seed);
    sentences.push(format!("All was computed with proxlab {version} and the seed {seed}."));
    sentences.join(" ")
}

/// Describes the data that some rows of the spec share. It names only the measures that a model used.
pub fn dataset(rows: &[&ResolvedDataset]) -> String {
    let ResolvedDataset { objects, classes, design, .. } = rows[0];
    let candidates = || {
        let cells =
            rows.iter().flat_map(|row| row.design.cells.iter().map(|cell| (&row.design, cell)));
        cells.flat_map(|(design, cell)| cell.candidates.iter().map(move |c| (design, c)))
    };
    let users = || {
        candidates()
            .filter(|(design, c)| uses_measure(design, c) && c.setting.get(MEASURE).is_none())
            .map(|(_, c)| c)
    };
    // Without models, a spec draws the proximities themselves.
    let is_drawn = candidates().next().is_none();
    let is_used = |name: &str| {
        let takes_it =
            |c: &ResolvedCandidate| c.setting.get(PROXIMITY).is_none_or(|own| *own == name.into());
        is_drawn || users().any(takes_it)
    };
    let matrix = |kind| format!("a {} matrix", name_of(&Kind::NAMED, kind));
    let title = |measure: &Option<Measurement>| Some(measure.as_ref()?.properties().title);
    let measures = match &design.proximities[..] {
        [] => title(&design.measure).filter(|_| is_drawn || users().next().is_some()),
        parts => {
            let used = parts.iter().filter(|part| is_used(&part.name)).map(|part| {
                format!("{} ({})", title(&part.measure).unwrap_or(matrix(part.kind)), part.name)
            });
            Some(and(used)).filter(|all| !all.is_empty())
        }
    };
    let (kind, is_given) = (name_of(&Kind::NAMED, design.kind), design.kind.is_matrix());
    let under = measures.as_ref().map(|measures| format!(" under {measures}")).unwrap_or_default();
    let proximities = match (&design.generated, measures) {
        (Some(generated), None) if is_given => format!("generated {generated}, taken as a {kind}"),
        (Some(generated), None) => format!("generated {generated}"),
        (Some(generated), _) => format!("generated {generated},{under}"),
        (_, matrices) if is_given => matrices.unwrap_or(matrix(design.kind)),
        _ if design.kind == Kind::Categories => format!("categorical features{under}"),
        _ => format!("{kind}{under}"),
    };
    match (objects, classes) {
        (Some(objects), Some(classes @ 2..)) => {
            format!("{objects} objects in {classes} classes, {proximities}")
        }
        (Some(objects), _) => format!("{objects} objects, {proximities}"),
        _ => "no data".into(),
    }
}

/// False for a model that takes the features of vectors as they are, or that ignores the objects.
fn uses_measure(design: &Design, candidate: &ResolvedCandidate) -> bool {
    match candidate.input {
        Some(Input::Features) => design.kind != Kind::Vectors || !candidate.is_direct(),
        input => input.is_none_or(Input::depends_on_objects),
    }
}

/// What the models on a kernel or on features got of the data.
fn inputs(cells: &[Cell]) -> Vec<String> {
    let input = |(cell, candidate): (Cell, &ResolvedCandidate)| {
        let (design, setting) = (&cell.data.design, &candidate.setting);
        let (kind, measure) =
            design.proximity(setting.get(PROXIMITY).map(Value::to_string).as_deref());
        let own = Measurement::new(setting).ok();
        let measure = own.as_ref().or(measure);
        let is_linear = matches!(
            (measure.map(|measure| measure.measure().name()), setting.number("power")),
            (Some("linear"), _)
                | (Some("squared-euclidean"), Some(1.0))
                | (Some("euclidean"), Some(2.0))
        );
        // A model's own measure is named here, unless its options stand among the parameters.
        let has_options =
            setting.iter().any(|(name, _)| name != MEASURE && name.starts_with(MEASURE));
        if let (Some(Input::Kernel), Some(own), false) =
            (candidate.input, own.as_ref().map(Measurement::properties), has_options)
            && own.gives == Kind::Kernel
            && candidate.is_direct()
        {
            return Some(own.title);
        }
        let takes_rows = setting.get("embedding") == Some(&"rows".into())
            || setting.get("correction") == Some(&"square".into());
        let is_kernel = matches!(candidate.input?, Input::Kernel | Input::KernelDistances);
        Some(String::from(match candidate.input? {
            Input::Features if !uses_measure(design, candidate) => "the features themselves",
            Input::Features if candidate.is_direct() => {
                "the proximities to the training objects as features"
            }
            Input::Features => "an embedding of the proximities as features",
            _ if !is_kernel => {
                return own.filter(|_| !has_options).map(|own| own.properties().title);
            }
            _ if takes_rows => "a linear kernel on the rows of proximities",
            _ if is_linear => "a linear kernel",
            _ if measure.map_or(kind, |measure| measure.properties().gives)
                == Kind::Dissimilarity =>
            {
                "the double-centred dissimilarities as a kernel"
            }
            _ => "the proximities as a kernel",
        }))
    };
    let inputs = candidates(cells)
        .filter_map(|(cell, c)| Some((&c.model, (cell.dataset, input((cell, c))?))));
    let phrases = grouped(inputs.unique()).into_iter().filter_map(|(model, inputs)| {
        let by_dataset = grouped(inputs.into_iter()).into_iter();
        Some((
            with_datasets(by_dataset.map(|(dataset, all)| (all.join(" or "), dataset)), ", ")?,
            model,
        ))
    });
    grouped(phrases)
        .into_iter()
        .map(|(input, models)| format!("{} used {input}.", and(models)))
        .collect()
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

/// True if the parameter `name` can bear on the candidate's results.
fn has_effect(cell: Cell, candidate: &ResolvedCandidate, name: &str) -> bool {
    match name {
        APPROXIMATE => cell.approximation(candidate).any(),
        LANDMARKS => cell.approximation(candidate).landmarks,
        "patch" | "rounds" if candidate.setting.get(APPROXIMATE).is_some() => {
            cell.approximation(candidate).patches
        }
        "power" | "symmetrize" | PROXIMITY => uses_measure(&cell.data.design, candidate),
        _ => candidate.input.is_none_or(Input::depends_on_objects),
    }
}

/// Models that agree on some parameters share a sentence. Preprocessing that does nothing has none.
fn parameters(cells: &[Cell]) -> Vec<String> {
    let idle = Setting::defaults(&steps::parameters());
    let values = candidates(cells).flat_map(|(cell, candidate)| {
        let values =
            candidate.setting.iter().filter(move |(name, _)| has_effect(cell, candidate, name));
        values
            .map(move |(name, value)| ((&candidate.model, name), (cell.dataset, value.to_string())))
    });
    let phrases = grouped(values.unique()).into_iter().filter_map(|((model, name), values)| {
        let idle = idle.get(name).map(ToString::to_string);
        if values.iter().all(|(_, value)| Some(value) == idle.as_ref()) {
            return None;
        }
        let is_compared = cells[0].axes.iter().any(|axis| axis == name);
        let by_dataset =
            grouped(values.into_iter()).into_iter().map(|(d, all)| (listed(&all, is_compared), d));
        Some((format!("{name} = {}", with_datasets(by_dataset, ", ")?), model))
    });
    let by_models = grouped(grouped(phrases).into_iter().map(|(phrase, models)| (models, phrase)));
    let sentence =
        |(models, phrases): (_, Vec<_>)| format!("{} had {}.", and(models), phrases.join("; "));
    let lacks_prototypes = |cell: &Cell| {
        let wanted =
            cell.design.candidates.iter().map(|c| match c.setting.get("prototypes_per_class") {
                Some(&Value::Count(count)) => count * cell.data.classes.unwrap_or(0),
                _ => 0,
            });
        cell.prototypes.zip(wanted.min()).is_some_and(|(got, wanted)| got < wanted as f64)
    };
    let fewer = "A class with fewer training objects than prototypes got one for each.";
    let fewer = cells.iter().any(lacks_prototypes).then(|| fewer.into());
    by_models.into_iter().map(sentence).chain(fewer).collect()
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
    let metrics = and(cells.iter().map(|cell| metric_name(cell.metric)).unique());
    let mut sentences = vec![format!(
        "We measured the test {metrics} on {}, with the same splits for every model.",
        caption::protocol(cells)
    )];
    if cells.iter().all(|cell| cell.data.design.is_stratified() && cell.data.classes > Some(1)) {
        let limit = if cells.iter().any(|cell| cell.data.design.has_groups) {
            ", as far as whole groups allow"
        } else if cells.iter().any(|cell| cell.data.copies > 0) {
            ", as far as copies allow"
        } else {
            ""
        };
        sentences.push(format!("The splits were stratified by class{limit}."));
    }
    sentences.extend(groups(cells));
    let sizes = cells.iter().filter_map(|cell| Some(cell.value_on(TRAIN_SIZE)?.to_owned()));
    let sizes = sizes.unique().collect_vec();
    if !sizes.is_empty() {
        sentences.push(format!("Nested samples of each training set had {} objects.", and(sizes)));
    }
    let compared = spec.compare.iter().filter(|&axis| axis != TRAIN_SIZE).collect_vec();
    if !compared.is_empty() {
        sentences.push(format!("Each value of {} is reported on its own.", and(compared)));
    }
    sentences.extend(caption::tuning(spec.metrics[0], cells));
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
    let mut add = |applies: fn(Approximation) -> bool, how: &str| {
        let users = candidates(cells).filter(|(cell, c)| applies(cell.approximation(c)));
        let users = and(users.map(|(_, candidate)| &candidate.model).unique());
        sentences.extend((!users.is_empty()).then(|| format!("For {users}, {how}.")));
    };
    add(|a| a.patches, "swaps were proposed on samples and confirmed on all training objects");
    add(|a| a.landmarks, "the correction was approximated from landmarks");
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

/// Sentences on what no split divided: the spec's own groups, and copies of an object.
fn groups(cells: &[Cell]) -> Vec<String> {
    let sentences = |data: &ResolvedDataset| {
        let name = &data.design.name;
        // Copies can join groups, and the count is then not the spec's.
        let count = data.groups.filter(|_| data.copies == 0).map(|count| format!(" {count}"));
        let own = data.design.source_of_groups().map(|source| {
            format!(
                "No split of {name} divided any of the{} groups that {source} gives.",
                count.unwrap_or_default()
            )
        });
        let copies = (data.copies > 0).then(|| {
            format!(
                "In {name}, {} repeated an earlier one, and no split separated such copies.",
                counted(data.copies, "object")
            )
        });
        own.into_iter().chain(copies)
    };
    cells.iter().map(|cell| cell.data).unique_by(|data| &data.hash).flat_map(sentences).collect()
}
