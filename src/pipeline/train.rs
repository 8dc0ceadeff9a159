//! One model on all of a data set's objects, for use on new ones.

use itertools::Itertools;

use super::{
    Experiment, Resources, checks,
    fits::{self, Tuning, batches},
    fold::Fold,
    resources::Demand,
    route::{Planner, RouteNodes, streams},
};
use crate::{
    dag::Graph,
    data::{Dataset, Layout},
    estimator::{Estimator, Prepared},
    eval::{Scorer, selection::best},
    learn::Summary,
    problem::{Problem, Result},
    saved::{GivenMatrix, Header, KeptObject, SavedModel},
    spec::{Candidate, Cell, DatasetSpec},
    steps::{Applied, Route},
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

    let candidate = &cell.candidates[place];
    let applied = apply_routes(candidate, &fold, resources)?;
    Ok(applied.and_then(|applied| {
        let estimator = estimator(candidate, &fold, applied)?;
        let summary = estimator.model.summary();
        let header = header(dataset, data, candidate, &estimator, &summary)?;
        let chosen = score.map(|score| (cell.describe(place), score));
        Ok(Trained {
            saved: SavedModel::new(header, estimator),
            chosen,
            converged: summary.converged,
        })
    }))
}

/// Checks and fits a data set's only candidate on this thread, without a cache.
pub fn fit_in_place(dataset: &DatasetSpec, data: &Dataset, seed: u64) -> Result<Estimator> {
    checks::room(dataset, data, usize::MAX)?;
    checks::models(dataset, data, &[])?;
    let (candidate, fold) =
        (&dataset.cells[0].candidates[0], Fold::whole(&dataset.name, data, seed));
    let (sides, holds) = (fold.sides(), !candidate.preprocess.is_approximate());
    let apply = |route: &Route| {
        route.fit(
            data.objects.data.clone(),
            fold.objects(),
            &|on| sides.basis(on, &data.classes),
            holds,
        )
    };
    let applied = candidate.preprocess.routes.iter().map(apply).try_collect();
    applied
        .and_then(|applied| estimator(candidate, &fold, applied))
        .map_err(|why| Problem::new("the fit failed", why))
}

/// Through a graph, which keeps to the memory and finds costly matrices in the cache.
fn apply_routes(
    candidate: &Candidate,
    fold: &Fold,
    resources: Resources,
) -> Result<Result<Vec<Applied>, String>> {
    let (mut graph, routes) = (Graph::default(), &candidate.preprocess.routes);
    let mut planner = Planner {
        holds: !streams(candidate, fold.data, resources.memory),
        ..Planner::new(&mut graph, fold)
    };
    let nodes = routes.iter().map(|route| planner.route(route)).collect_vec();
    for RouteNodes { fitted, output, .. } in &nodes {
        fitted.iter().for_each(|&step| graph.ask_for(step));
        graph.ask_for(*output);
    }
    let outcomes = resources.run(&graph, Demand::of(fold.data.memory()), |_| ())?;
    let applied = |(route, nodes): (&Route, RouteNodes)| {
        let steps = nodes.fitted.iter().map(|&step| outcomes.get(step).cloned()).try_collect()?;
        Ok(Applied {
            input: fold.data.part(route.proximity).objects.data.clone(),
            steps,
            output: outcomes.get(nodes.output)?.clone(),
        })
    };
    Ok(routes.iter().zip(nodes).map(applied).collect::<Result<_, &String>>().map_err(String::clone))
}

fn estimator(
    candidate: &Candidate,
    fold: &Fold,
    applied: Vec<Applied>,
) -> Result<Estimator, String> {
    let (routes, input) = (&candidate.preprocess.routes, candidate.learner.input());
    let data = Prepared {
        data: applied.iter().map(|route| route.output.clone()).collect(),
        input,
        can_be_negative: false,
    };
    Estimator::new(
        routes,
        applied,
        input,
        fits::train(candidate, fold, &data, &fold.sides())?,
        fold.objects(),
    )
}

fn header(
    dataset: &DatasetSpec,
    data: &Dataset,
    candidate: &Candidate,
    estimator: &Estimator,
    summary: &Summary,
) -> Result<Header, String> {
    let (description, learner) = (&dataset.description, &candidate.learner);
    let read = estimator.pipeline.chains.iter().flat_map(|chain| chain.reads.objects.clone());
    let kept =
        read.chain(summary.prototypes.clone()).chain(estimator.model.columns().unwrap_or_default());
    let prototypes = summary.prototypes.iter().sorted().collect_vec();
    let describe = |number: usize| KeptObject {
        name: data.names.as_ref().map(|names| names[number].clone()),
        class: data.labels[number],
        is_prototype: prototypes.binary_search(&&number).is_ok(),
        number,
    };
    let matrix = |number: usize| {
        let name = description.proximities.get(number).map(|(name, _)| name.clone());
        GivenMatrix { name, is_non_negative: data.part(number).objects.is_non_negative() }
    };
    let proximities =
        candidate.preprocess.routes.iter().map(|route| route.proximity).pad_using(1, |_| 0);
    let column = description.within.string_column.as_ref().map(|column| vec![column.to_string()]);
    let layout = Layout {
        features: column.or(data.features.clone()),
        levels: data.levels.clone(),
        objects_in_columns: description.within.objects_in_columns,
        ..Layout::default()
    };
    Ok(Header {
        dataset: dataset.name.clone(),
        model: dataset.cells[0].model.clone(),
        r#type: learner.name().into(),
        setting: candidate.setting.clone().merged(&summary.derived),
        kind: description.kind,
        matrices: proximities.filter(|_| description.kind.is_matrix()).map(matrix).collect(),
        classes: data.classes.clone(),
        trained: data.labels.len(),
        kept: kept.sorted().dedup().map(describe).collect(),
        layout: layout.of(data.objects.collection()),
        state: estimator
            .model
            .save()
            .ok_or(format!("a model of type {} can't be saved", learner.name()))?,
    })
}

/// The candidate that does best on inner folds of all objects, and its mean score there.
fn choose<'a>(
    cell: &'a Cell,
    fold: &Fold<'a>,
    tuning: Tuning<'a>,
    resources: Resources,
) -> Result<Result<(usize, f64), String>> {
    let (mut graph, mut nodes) = (Graph::default(), vec![Vec::new(); cell.candidates.len()]);
    for mut batch in batches(std::slice::from_ref(cell), fold.data, fold.size(), resources.memory) {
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
