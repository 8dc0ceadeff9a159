//! The nodes that fit a cell's candidates on one split, and choose among them.
//!
//! Candidates that share a matrix form a batch. Under nested selection each batch refits its own
//! best candidate, since the best of all is among those. So no matrix has to wait for the choice.

use std::sync::Arc;

use itertools::Itertools;

use super::{
    fold::Fold,
    route::{InputNodes, Planner, streams},
};
use crate::{
    dag::{Graph, Handle, Inputs, Key, Memory, Task},
    data::Dataset,
    estimator::{Prepared, Sides},
    eval::{
        Scorer,
        selection::{Select, best},
    },
    learn::{Model, Prediction, Streaming, Summary, Training},
    metrics::Metric,
    proximity::{blocks::stream_memory, mixture::Mixture},
    results::{Fit, InnerScore},
    spec::{Candidate, Cell},
    steps::{FittedOn, Maxima, Route, Size},
};

/// Some candidates of a cell, with one learner and one preprocessing.
pub struct Batch<'a> {
    /// Its place in the data set's cells.
    pub cell: usize,
    /// Names what it is, whichever data and split it is on.
    pub key: Key,
    train_size: Option<usize>,
    is_nested: bool,
    /// True if it holds whole matrices.
    holds: bool,
    /// The most bytes that a fit takes besides its input.
    memory: Memory,
    /// Whether a step is fitted on the outer fold, and whether one is on each inner fold.
    fitted_on: [bool; 2],
    /// The nodes of its last input, with the folds that they were fitted on.
    last_input: Option<([Option<Key>; 2], Arc<InputNodes>)>,
    pub members: Arc<[Member<'a>]>,
}

pub struct Member<'a> {
    /// Its place in the cell's candidates.
    pub place: usize,
    candidate: &'a Candidate,
    /// Of the learner and its setting. The model's display name is not in it.
    key: Key,
    step: Arc<str>,
}

impl Member<'_> {
    /// The data's key does not say what the classes are called.
    fn key_on(&self, data: &Dataset) -> (Key, Option<usize>) {
        (self.key, self.candidate.positive_class(&data.classes))
    }
}

/// The batches of a data set's cells. Those on the same matrix come together, so it is soon freed.
/// `training` is the most training objects in a split, and `budget` the most bytes for matrices.
pub fn batches<'a>(
    cells: &'a [Cell],
    data: &Dataset,
    training: usize,
    budget: usize,
) -> Vec<Batch<'a>> {
    let matrix = |train_size, candidate: &Candidate| (train_size, candidate.preprocess.key);
    let mut batches = Vec::new();
    for (number, cell) in cells.iter().enumerate() {
        let (train_size, is_nested) = (cell.train_size(), cell.select == Some(Select::Nested));
        let members = cell.candidates.iter().enumerate().map(|(place, candidate)| {
            let Candidate { model, learner, learner_setting, tuned, .. } = candidate;
            let key = Key::of("learner", (learner.name(), learner.fingerprint(), learner_setting));
            let step = format!("{model} {}", cell.coordinates.clone().merged(tuned));
            Member { place, candidate, key, step: step.trim_end().into() }
        });
        let batch_of = |Member { place, candidate, .. }: &Member| {
            (matrix(train_size, candidate), candidate.model.clone(), (!is_nested).then_some(*place))
        };
        let size = data.size(train_size.unwrap_or(training));
        let batch = |members: Vec<Member<'a>>| {
            let holds = !streams(members[0].candidate, data, budget);
            Batch::new(number, (train_size, is_nested), holds, size, members)
        };
        batches.extend(grouped(members, batch_of).map(batch));
    }
    grouped(batches, |batch| matrix(batch.train_size, batch.members[0].candidate))
        .flatten()
        .collect()
}

/// The items with equal keys, in the order of each key's first item.
fn grouped<T, K: Eq + std::hash::Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> impl Iterator<Item = Vec<T>> {
    let groups = items.into_iter().enumerate().into_group_map_by(|(_, item)| key(item));
    let groups = groups.into_values().sorted_by_key(|group| group[0].0);
    groups.map(|group| group.into_iter().map(|(_, item)| item).collect())
}

/// How candidates are scored on inner folds.
#[derive(Clone, Copy)]
pub struct Tuning<'a> {
    pub folds: usize,
    pub metric: Metric,
    pub scorer: Scorer<'a>,
}

impl Tuning<'_> {
    fn key(self) -> Key {
        let positive = self.scorer.positive.filter(|_| self.metric.takes_positive());
        Key::of("tuning", (self.metric, positive))
    }

    fn score(self, test: &[usize], predictions: &[Prediction]) -> InnerScore {
        InnerScore(self.scorer.score(self.metric, test, predictions))
    }
}

/// A batch's nodes on one split.
pub struct Nodes {
    /// By member, then by inner fold. Only nested selection has any.
    pub inner: Vec<Vec<Handle<InnerScore>>>,
    /// Of the best member, on the outer split.
    pub fit: Handle<Fit>,
}

impl<'a> Batch<'a> {
    fn new(
        cell: usize,
        (train_size, is_nested): (Option<usize>, bool),
        holds: bool,
        size: Size,
        members: Vec<Member<'a>>,
    ) -> Self {
        let preprocess = &members[0].candidate.preprocess;
        let keys = Vec::from_iter(members.iter().map(|member| member.key));
        let key = Key::of("batch", (preprocess.key, train_size, is_nested, keys));
        let reads_rows =
            !holds && members[0].candidate.learner.abilities().streaming == Streaming::Exactly;
        let of_blocks = if reads_rows { 2 * stream_memory(size.objects) } else { 0 };
        let needs = members.iter().filter_map(|member| member.candidate.needs(size).ok());
        let memory = Memory {
            kept: 0,
            working: needs.map(|needs| needs.memory).fold(of_blocks, usize::max),
        };
        let bases = preprocess
            .routes
            .iter()
            .flat_map(Route::declarations)
            .map(|step| step.fitted_on)
            .collect_vec();
        let fitted_on = [
            bases.contains(&FittedOn::Objects),
            bases.iter().any(|on| matches!(on, FittedOn::Labels | FittedOn::Class(_))),
        ];
        Self {
            cell,
            key,
            train_size,
            is_nested,
            holds,
            memory,
            fitted_on,
            last_input: None,
            members: members.into(),
        }
    }

    pub fn add(
        &mut self,
        graph: &mut Graph<'a>,
        split: &Fold<'a>,
        tuning: Tuning<'a>,
        maxima: Option<&Maxima<'a>>,
    ) -> Nodes {
        let outer = split.with_train_size(self.train_size);
        let inner = self.add_tuning(graph, &outer, tuning, maxima);
        let input = self.add_input(graph, [&outer, &outer], maxima);
        let fit = self.add_outer(graph, outer, input, (&inner, tuning.metric));
        graph.target(fit);
        Nodes { inner, fit }
    }

    /// The scores on the `outer` fold's inner ones, by member.
    pub fn add_tuning(
        &mut self,
        graph: &mut Graph<'a>,
        outer: &Fold<'a>,
        tuning: Tuning<'a>,
        maxima: Option<&Maxima<'a>>,
    ) -> Vec<Vec<Handle<InnerScore>>> {
        let mut inner = vec![Vec::new(); self.members.len()];
        for fold in outer.inner(if self.is_nested { tuning.folds } else { 0 }) {
            let input = self.add_input(graph, [outer, &fold], maxima);
            let scores = self.add_inner(graph, Arc::new(fold), input, tuning);
            inner.iter_mut().zip(scores).for_each(|(all, score)| all.push(score));
        }
        inner
    }

    /// The graph would merge equal nodes too, but a plan can have millions of folds.
    fn add_input(
        &mut self,
        graph: &mut Graph<'a>,
        [outer, fold]: [&Fold<'a>; 2],
        maxima: Option<&Maxima<'a>>,
    ) -> Arc<InputNodes> {
        let folds = [self.fitted_on[0].then_some(outer.key), self.fitted_on[1].then_some(fold.key)];
        let (candidate, holds) = (self.first(), self.holds);
        self.last_input.take_if(|(known, _)| *known != folds);
        let plan =
            || (folds, Arc::new(Planner { graph, outer, fold, holds, maxima }.input(candidate)));
        self.last_input.get_or_insert_with(plan).1.clone()
    }

    fn add_inner(
        &self,
        graph: &mut Graph<'a>,
        fold: Arc<Fold<'a>>,
        input: Arc<InputNodes>,
        tuning: Tuning<'a>,
    ) -> Vec<Handle<InnerScore>> {
        let (ids, memory) = (input.ids(), self.memory);
        let common = Key::of("inner fit", (fold.seeded_key(), tuning.key()));
        let sweep = self.first().learner.abilities().sweep.map(|sweep| {
            let operation = Key::of("sweep", (common, self.key));
            let label = fold.label(format!("{} (all settings)", self.first().model));
            let task = Task::new(label, operation, &ids).memory(memory);
            let (fold, members, input) = (fold.clone(), self.members.clone(), input.clone());
            graph.add(task, move |inputs| {
                let (sides, mut all) = (fold.sides(), vec![Vec::new(); members.len()]);
                let settings = members.iter().map(|m| &m.candidate.learner_setting).collect_vec();
                input.get(inputs).visit_all(&sides.test, &sides.training, |matrix, rows| {
                    let mut each = all.iter_mut();
                    Training::new(matrix, &sides.training, &sides.labels).shuffled(
                        fold.seed,
                        |training| {
                            sweep(training, &settings, rows, &mut |predictions| {
                                each.next().expect("one for each setting").extend(predictions);
                            })
                        },
                    );
                })?;
                Ok(all
                    .iter()
                    .map(|predictions| tuning.score(&sides.test, predictions))
                    .collect_vec())
            })
        });
        let add = |(place, member): (usize, &Member<'a>)| {
            let operation = Key::of("inner score", (common, member.key_on(fold.data)));
            let task = Task::new(fold.label(member.step.clone()), operation, &ids);
            let (fold, candidate, input) = (fold.clone(), member.candidate, input.clone());
            let score = match sweep {
                Some(all) => {
                    graph.add(task.helper(all.id()), move |inputs| Ok(inputs.get(all)[place]))
                }
                None => graph.add(task.memory(memory), move |inputs| {
                    let (_, Sides { test, .. }, predictions) =
                        train_and_test(candidate, &fold, &input.get(inputs))?;
                    Ok(tuning.score(&test, &predictions))
                }),
            };
            graph.target(score);
            score
        };
        self.members.iter().enumerate().map(add).collect()
    }

    fn add_outer(
        &self,
        graph: &mut Graph<'a>,
        fold: Fold<'a>,
        input: Arc<InputNodes>,
        (inner, metric): (&[Vec<Handle<InnerScore>>], Metric),
    ) -> Handle<Fit> {
        let ids = input.ids();
        let operation =
            |member: &Member| Key::of("fit", (fold.seeded_key(), member.key_on(fold.data)));
        let memory = self.memory;
        if let [member] = &self.members[..] {
            let task = Task::new(fold.label(member.step.clone()), operation(member), &ids);
            let candidate = member.candidate;
            return graph
                .add(task.memory(memory), move |inputs| fit(candidate, &fold, &input.get(inputs)));
        }

        let inputs = inner.iter().flatten().map(|score| score.id()).chain(ids.iter().copied());
        let label = fold.label(format!("{} (the best setting)", self.first().model));
        let task = Task::new(label, Key::of("refit", fold.seeded_key()), &inputs.collect_vec());
        let inner = Arc::<[_]>::from(inner);
        let choose = move |inputs: &Inputs| {
            best(metric, inner.iter().map(|scores| scores.iter().map(|&score| inputs.get(score).0)))
        };
        // A grid that has grown mostly keeps its choice, and then that fit is cached.
        let keys = self.members.iter().map(|m| graph.key(operation(m), &ids)).collect_vec();
        let (members, chosen) = (self.members.clone(), choose.clone());
        let task = task.memory(memory).alias(move |inputs| keys[chosen(inputs)]);
        graph.add(task, move |inputs| {
            fit(members[choose(inputs)].candidate, &fold, &input.get(inputs))
        })
    }

    fn first(&self) -> &'a Candidate {
        self.members[0].candidate
    }
}

fn fit(candidate: &Candidate, fold: &Fold, data: &Prepared) -> Result<Fit, String> {
    let (model, sides, predictions) = train_and_test(candidate, fold, data)?;
    let Summary { mut prototypes, size, objective, trace, converged, derived } = model.summary();
    prototypes.sort_unstable();
    Ok(Fit {
        predictions,
        size: size.max(prototypes.len()),
        prototypes,
        objective,
        trace,
        converged,
        derived,
        insight: model.insight(&data.training(&sides), fold.is_first()),
        weights: model.mixture().map(Mixture::weights).unwrap_or_default(),
    })
}

type Tested = (Box<dyn Model>, Sides, Vec<Prediction>);

/// The model, the objects, and its predictions for the test objects.
fn train_and_test(candidate: &Candidate, fold: &Fold, data: &Prepared) -> Result<Tested, String> {
    let sides = fold.sides();
    let model = train(candidate, fold, data, &sides)?;
    let predictions = data.predict(&*model, &sides.test, &sides.training, |_, _| ())?;
    if predictions.iter().any(|prediction| prediction.class >= fold.data.classes.len()) {
        return Err("the model predicted an unknown class".into());
    }
    Ok((model, sides, predictions))
}

/// `sides` are those of the `fold`.
pub fn train(
    candidate: &Candidate,
    fold: &Fold,
    data: &Prepared,
    sides: &Sides,
) -> Result<Box<dyn Model>, String> {
    let positive = candidate.positive_class(&fold.data.classes);
    data.fit(&*candidate.learner, &candidate.learner_setting, sides, positive, fold.seed)
}
