//! One model on all of a data set's objects, for use on new ones.

use itertools::Itertools;

use super::{
    Experiment, Resources,
    feed::Feed,
    fits::{Tuning, batches},
    fold::Fold,
    resources::Demand,
};
use crate::{
    dag::Graph,
    data::{Kind, Measurement, Objects},
    eval::{Scorer, selection::best},
    problem::{Problem, Result},
    proximity::{
        blocks::{Source, diagonal, largest, symmetrized},
        correction::Correction,
    },
    results::{Header, KeptObject, SavedModel},
    spec::{Candidate, Cell, Embed, Preprocess},
};

pub struct Trained {
    pub saved: SavedModel,
    /// The candidate, if there was a choice, and its mean score on the inner folds.
    pub chosen: Option<(String, f64)>,
    pub converged: bool,
}

/// The `experiment` has one data set, with its data and one cell. The inner result is a failed fit.
pub fn train(experiment: &Experiment, resources: Resources) -> Result<Result<Trained, String>> {
    let (dataset, Some(loaded)) = (&experiment.spec.datasets[0], &experiment.datasets[0]) else {
        return Err(Problem::new(
            "the data set's files are absent",
            "`runner data` says how to get them",
        ));
    };
    let (cell, data) = (&dataset.cells[0], &*loaded.data);
    let fold = Fold::whole(&dataset.name, data, experiment.spec.seed);
    let scorer = Scorer { leaves_one_out: false, ..loaded.scorer() };
    let tuning =
        Tuning { folds: dataset.protocol.inner_folds, metric: experiment.spec.metrics[0], scorer };
    let (place, score) =
        match cell.select.map(|_| choose(cell, &fold, tuning, resources)).transpose()? {
            Some(Err(failure)) => return Ok(Err(failure)),
            Some(Ok((place, score))) => (place, Some(score)),
            None => (0, None),
        };
    let candidate @ Candidate { learner, preprocess, setting, .. } = &cell.candidates[place];
    let (whole, used) = (data, data.proximities(preprocess.proximity));
    let (data, description) = (whole.part(used.start), dataset.description.part(used.start));
    if preprocess.proximity.is_none() && data.objects.matrix().is_some() {
        let remedy =
            "name one `proximity`; mixtures of measures on vectors or strings can be saved";
        return Err(candidate.place.problem("a mixture of given matrices can't be saved", remedy));
    }
    let fed = resources
        .fed(&fold, *preprocess, |route| Feed::new(route, &**learner, resources.memory))?;
    Ok(fed.and_then(|fed| {
        let sides = fold.sides();
        let model = fed.train(candidate, &fold, &sides)?;
        let needs_all = used
            .clone()
            .any(|number| is_fitted(*preprocess, &dataset.description.part(number).measurement));
        let (prototypes, converged, derived) =
            (model.prototypes(), model.converged(), model.derived());
        let (kept, model) = match model.condensed().filter(|_| !needs_all && !prototypes.is_empty())
        {
            Some(condensed) => (model.references(), condensed),
            None => (sides.training, model),
        };
        let describe = |&number: &usize| KeptObject {
            name: data.names.as_ref().map(|names| names[number].clone()),
            class: data.labels[number],
            is_prototype: prototypes.binary_search(&number).is_ok(),
            number,
        };
        let given: Option<Source> = match &data.objects {
            Objects::Dissimilarities(matrix)
            | Objects::Similarities(matrix)
            | Objects::Kernel(matrix) => Some(matrix.clone()),
            Objects::Mapped(_) if kept.len() == data.labels.len() => {
                return Err(
                    "the model would have to keep the whole matrix, which is too large".into()
                );
            }
            Objects::Mapped(matrix) => Some(matrix.clone()),
            _ => None,
        };
        let diagonal =
            given.as_ref().map(|matrix| diagonal(&**matrix, data.labels.len())).transpose()?;
        let similarities = given.filter(|_| description.kind == Kind::Similarity);
        let similarities =
            similarities.map(|all| if preprocess.symmetrize { symmetrized(all) } else { all });
        let header = Header {
            dataset: dataset.name.clone(),
            model: cell.model.clone(),
            r#type: learner.name().into(),
            setting: setting.clone().merged(&derived),
            kind: description.kind,
            measure: description.measurement.clone(),
            further_measures: used
                .skip(1)
                .map(|number| dataset.description.part(number).measurement.clone())
                .collect(),
            classes: data.classes.clone(),
            trained: data.labels.len(),
            kept: kept.iter().map(describe).collect(),
            features: match &dataset.description.within.string_column {
                Some(column) => Some(vec![column.to_string()]),
                None => data.features.clone(),
            },
            levels: data.levels.clone(),
            objects_in_columns: dataset.description.within.objects_in_columns,
            largest: similarities.map(|all| largest(&*all, &fold.sides().training)).transpose()?,
            diagonal: diagonal.and_then(|all| all.into_iter().all_equal_value().ok()),
            state: model
                .save()
                .ok_or(format!("a model of type {} can't be saved", learner.name()))?,
        };
        let saved = SavedModel { header, objects: data.objects.select(&kept) };
        Ok(Trained { saved, chosen: score.map(|score| (cell.describe(place), score)), converged })
    }))
}

/// The candidate that does best on inner folds of all objects, and its mean score there.
fn choose<'a>(
    cell: &'a Cell,
    fold: &Fold<'a>,
    tuning: Tuning<'a>,
    resources: Resources,
) -> Result<Result<(usize, f64), String>> {
    let (mut graph, mut nodes) = (Graph::default(), vec![Vec::new(); cell.candidates.len()]);
    for batch in batches(std::slice::from_ref(cell), resources.memory) {
        let inner = batch.add_tuning(&mut graph, fold, tuning, None);
        batch.members.iter().zip(inner).for_each(|(member, scores)| nodes[member.place] = scores);
    }
    let outcomes = resources.run(&graph, Demand::of(fold.data.memory()), |_| ())?;
    let scores =
        nodes.iter().map(|nodes| nodes.iter().map(|&node| Ok(outcomes.get(node)?.0)).collect());
    Ok(scores.collect::<Result<Vec<Vec<_>>, &String>>().map_err(String::clone).and_then(|scores| {
        let place = best(tuning.metric, scores.iter().map(|scores| scores.iter().copied()));
        match scores[place].iter().flatten().collect_vec() {
            defined if defined.is_empty() => {
                Err("the metric is undefined on every inner fold".into())
            }
            defined => Ok((place, defined.iter().copied().sum::<f64>() / defined.len() as f64)),
        }
    }))
}

/// Whether a new object's way to the learner depends on other objects than the prototypes.
fn is_fitted(
    Preprocess { noise_features, standardize, embedding, correction, .. }: Preprocess,
    measure: &Measurement,
) -> bool {
    measure.is_estimated()
        || noise_features > 0
        || standardize
        || embedding != Embed::None
        || correction != Correction::None
}
