//! Whether a data set suits what the spec asks of it.

mod folds;
mod notices;
mod routes;

use std::sync::Arc;

use bytesize::ByteSize;
use itertools::Itertools;

pub use self::routes::measurable;
use super::{Experiment, route::streams, views};
use crate::{
    data::{Dataset, Kind},
    eval::Split,
    learn::{Input, Size, Streaming},
    metrics::Metric,
    problem::{Place, Problem, Result, suggest},
    proximity::Matrix,
    results::Wanted,
    spec::{
        Candidate, DatasetSpec,
        exhibits::{Aspect, Plot},
    },
    steps::Route,
};

pub fn labelled(dataset: &DatasetSpec, data: &Dataset, metrics: &[Metric]) -> Result<()> {
    let needs_labels =
        |candidate: &&Candidate| candidate.needs(Size::default()).is_ok_and(|needs| needs.labels);
    let remedy = match candidates(dataset).find(needs_labels) {
        _ if data.classes.len() > 1 => return Ok(()),
        Some(candidate) if candidate.setting.get("clusters").is_some() => {
            "give each model a number of `clusters`"
        }
        Some(_) => {
            "add `labels = \"FILE\"`, `label_column` for a table, or `label_variable` for arrays"
        }
        None if metrics.iter().any(|metric| metric.needs_labels()) => {
            "set `metrics = [\"quantization-error\"]` under [validation]"
        }
        None => return Ok(()),
    };
    let problem = Problem::new(format!("data set `{}` has no labels", dataset.name), remedy);
    Err(problem.at(dataset
        .description
        .paths
        .first()
        .map_or(&dataset.protocol.scheme_place, |p| &p.place)))
}

/// Refuses models that would need a matrix for which there is no room, and what can't be approximate.
pub fn room(dataset: &DatasetSpec, data: &Dataset, memory: usize) -> Result<()> {
    for candidate @ Candidate { model, place, learner, preprocess, .. } in
        one_for_each_route(dataset)
    {
        let whole =
            preprocess.routes.iter().flat_map(Route::declarations).find(|step| step.needs_matrix);
        let obstacle = preprocess
            .is_mixture()
            .then(|| "a mixture".into())
            .or(whole.map(|step| format!("`{}`", step.name)));
        if let Some(obstacle) = obstacle.filter(|_| preprocess.is_approximate()) {
            return Err(place.problem(
                format!("model `{model}` can't be approximate with {obstacle}"),
                "remove one of the two",
            ));
        }
        if preprocess.has_proximities() && !streams(candidate, data, memory) && data.exceeds(memory)
        {
            let [needed, allowed] = [Matrix::memory(data.labels.len()), memory]
                .map(|bytes| ByteSize(bytes as u64).display().si());
            let cause = format!(
                "model `{model}` needs the whole matrix of `{}`, which takes {needed}; the run may use {allowed} of memory",
                dataset.name
            );
            return Err(place.problem(cause, match learner.abilities().streaming {
                Streaming::Never => "allow more with `--memory`, or use a median model with `approximate = true`",
                _ => "add `approximate = true`, or allow more with `--memory`",
            }));
        }
    }
    Ok(())
}

/// The class that a line of the spec names.
pub fn class(dataset: &str, data: &Dataset, (label, place): &(String, Place)) -> Result<usize> {
    data.classes.iter().position(|class| class == label).ok_or_else(|| {
        let cause = format!("data set `{dataset}` has no class `{label}`");
        place.problem(cause, suggest(label, &data.classes))
    })
}

/// Refuses models that these data don't suit. Without `splits`, all objects train.
pub fn models(dataset: &DatasetSpec, data: &Dataset, splits: &[Split]) -> Result<()> {
    let size = data.size(largest_training_set(data, splits));
    for cell in &dataset.cells {
        for candidate @ Candidate { model, place, learner, .. } in &cell.candidates {
            if let Some(label) = candidate.positive() {
                class(&dataset.name, data, &(label, place.clone()))?;
            }
            if learner.input() == Input::Posteriors && data.posteriors.is_empty() {
                let cause =
                    format!("model `{model}` needs the true distribution of `{}`", dataset.name);
                return Err(place.problem(cause, "use it only on generated Gaussians"));
            }
            candidate
                .needs(Size { training: cell.train_size().unwrap_or(size.training), ..size })?;
        }
    }
    let users = one_for_each_route(dataset).flat_map(|candidate| {
        candidate.preprocess.routes.iter().map(|route| (route, &candidate.place))
    });
    routes::check(dataset, data, splits, &users.collect_vec())
}

pub fn largest_training_set(data: &Dataset, splits: &[Split]) -> usize {
    data.labels.len() - splits.iter().map(|split| split.test.len()).min().unwrap_or(0)
}

impl Experiment<'_> {
    /// Refuses figures that these data can't give.
    pub(super) fn check_figures(&self) -> Result<()> {
        for (figure, dataset) in self.spec.figures.iter().cartesian_product(&self.spec.datasets) {
            if let Plot::Roc { positive } | Plot::PrecisionRecall { positive } = &figure.kind.plot
                && let (Some(positive), Some(data)) = (positive, self.data_of(&dataset.name))
                && figure.only.admits_dataset(&dataset.name)
            {
                class(&dataset.name, data, positive)?;
            }
        }
        for Wanted { subject, aspect, first } in Wanted::by(self.spec) {
            let (name, place) = (&subject.dataset, &subject.place);
            let (Some(data), Some(dataset)) =
                (self.data_of(name), self.spec.datasets.iter().find(|d| d.name == *name))
            else {
                continue;
            };
            if aspect == Aspect::Features
                && (data.objects.kind != Kind::Vectors || data.size(0).features < 2)
            {
                let cause = format!("`{name}` is not vectors with two features or more");
                return Err(
                    place.problem(cause, "draw an `embedding`, or choose with `only.dataset`")
                );
            }
            if aspect.compares_ranks()
                && self.data_of(&first.dataset).is_some_and(|d| d.labels != data.labels)
            {
                let cause = format!("`{name}` has other objects than `{}`", first.dataset);
                return Err(place.problem(
                    cause,
                    "ranks are compared on the same objects; choose with `only.dataset`",
                ));
            }
            routes::check(dataset, data, &[], &[(&views::route(subject, aspect), place)])?;
        }
        Ok(())
    }
}

fn candidates(dataset: &DatasetSpec) -> impl Iterator<Item = &Candidate> {
    dataset.cells.iter().flat_map(|cell| &cell.candidates)
}

/// Of the candidates of a model that share their routes, the first.
fn one_for_each_route(dataset: &DatasetSpec) -> impl Iterator<Item = &Candidate> {
    candidates(dataset).unique_by(|candidate| Arc::as_ptr(&candidate.preprocess))
}

fn class_sizes<'l>(data: &Dataset, labels: impl IntoIterator<Item = &'l usize>) -> Vec<usize> {
    let mut sizes = vec![0; data.classes.len()];
    labels.into_iter().for_each(|&class| sizes[class] += 1);
    sizes
}
