//! The nodes that fit a cell's candidates on one split, and choose among them.
//!
//! Candidates that share a matrix form a batch. Under nested selection each batch refits its own
//! best candidate, since the best of all is among those. So no matrix has to wait for the choice.

use std::sync::Arc;

use itertools::Itertools;

use super::{
    feed::{Fed, Feed, positive},
    fold::{Fold, Sides},
    route::Route,
};
use crate::{
    dag::{Graph, Handle, Inputs, Key, Memory, Task},
    data::Dataset,
    eval::{
        Scorer,
        selection::{Select, best},
    },
    learn::{Model, Prediction, Training},
    metrics::Metric,
    proximity::{conversion::Maxima, mixture::Mixture},
    results::{Fit, InnerScore},
    spec::{Candidate, Cell},
};

/// Some candidates of a cell, with one learner and one preprocessing.
pub struct Batch<'a> {
    /// Its place in the data set's cells.
    pub cell: usize,
    /// Names what it is, whichever data and split it is on.
    pub key: Key,
    train_size: Option<usize>,
    is_nested: bool,
    /// The most bytes for matrices.
    budget: usize,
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
        (self.key, positive(self.candidate, data))
    }
}

/// The batches of a data set's cells. Those on the same matrix come together, so it is soon freed.
pub fn batches(cells: &[Cell], budget: usize) -> Vec<Batch<'_>> {
    let matrix = |train_size, Candidate { preprocess, learner, .. }: &Candidate| {
        Key::of("matrix", (train_size, format!("{preprocess:?}"), learner.input().family()))
    };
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
        let batch = |members| Batch::new(number, train_size, is_nested, budget, members);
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
        train_size: Option<usize>,
        is_nested: bool,
        budget: usize,
        members: Vec<Member<'a>>,
    ) -> Self {
        let preprocess = format!("{:?}", members[0].candidate.preprocess);
        let keys = Vec::from_iter(members.iter().map(|member| member.key));
        let key = Key::of("batch", (preprocess, train_size, is_nested, keys));
        Self { cell, key, train_size, is_nested, budget, members: members.into() }
    }

    pub fn add(
        &self,
        graph: &mut Graph<'a>,
        split: &Fold<'a>,
        tuning: Tuning<'a>,
        maxima: Option<&Maxima<'a>>,
    ) -> Nodes {
        let outer = split.with_train_size(self.train_size);
        let inner = self.add_tuning(graph, &outer, tuning, maxima);
        let feed = self.add_feed(graph, [&outer, &outer], maxima);
        let fit = self.add_outer(graph, outer, feed, (&inner, tuning.metric));
        graph.target(fit);
        Nodes { inner, fit }
    }

    /// The scores on the `outer` fold's inner ones, by member.
    pub fn add_tuning(
        &self,
        graph: &mut Graph<'a>,
        outer: &Fold<'a>,
        tuning: Tuning<'a>,
        maxima: Option<&Maxima<'a>>,
    ) -> Vec<Vec<Handle<InnerScore>>> {
        let mut inner = vec![Vec::new(); self.members.len()];
        for fold in outer.inner(if self.is_nested { tuning.folds } else { 0 }) {
            let feed = self.add_feed(graph, [outer, &fold], maxima);
            let scores = self.add_inner(graph, Arc::new(fold), feed, tuning);
            inner.iter_mut().zip(scores).for_each(|(all, score)| all.push(score));
        }
        inner
    }

    fn add_feed(
        &self,
        graph: &mut Graph<'a>,
        [outer, fold]: [&Fold<'a>; 2],
        maxima: Option<&Maxima<'a>>,
    ) -> Feed {
        let Candidate { preprocess, learner, .. } = self.first();
        Feed::new(
            Route { fold, maxima, ..Route::new(graph, outer, *preprocess) },
            &**learner,
            self.budget,
        )
    }

    fn add_inner(
        &self,
        graph: &mut Graph<'a>,
        fold: Arc<Fold<'a>>,
        feed: Feed,
        tuning: Tuning<'a>,
    ) -> Vec<Handle<InnerScore>> {
        let (ids, memory) = (feed.ids(), self.memory(&feed, &fold));
        let common = Key::of("inner fit", (fold.seeded_key(), tuning.key()));
        let sweep = self.first().learner.sweep().map(|sweep| {
            let operation = Key::of("sweep", (common, self.key));
            let label = fold.label(format!("{} (all settings)", self.first().model));
            let task = Task::new(label, operation, &ids).memory(memory);
            let (fold, members, feed) = (fold.clone(), self.members.clone(), feed.clone());
            graph.add(task, move |inputs| {
                let (sides, mut all) = (fold.sides(), vec![Vec::new(); members.len()]);
                let settings = members.iter().map(|m| &m.candidate.learner_setting).collect_vec();
                feed.get(inputs).visit(&sides.test, &sides.training, |matrix, rows, columns| {
                    let mut each = all.iter_mut();
                    Training::new(matrix, columns, &sides.labels).shuffled(fold.seed, |training| {
                        sweep(training, &settings, rows, &mut |predictions| {
                            each.next().expect("one for each setting").extend(predictions);
                        })
                    });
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
            let (fold, candidate, feed) = (fold.clone(), member.candidate, feed.clone());
            let score = match sweep {
                Some(all) => {
                    graph.add(task.helper(all.id()), move |inputs| Ok(inputs.get(all)[place]))
                }
                None => graph.add(task.memory(memory), move |inputs| {
                    let (_, Sides { test, .. }, predictions) =
                        train_and_test(candidate, &fold, &feed.get(inputs))?;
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
        feed: Feed,
        (inner, metric): (&[Vec<Handle<InnerScore>>], Metric),
    ) -> Handle<Fit> {
        let ids = feed.ids();
        let operation =
            |member: &Member| Key::of("fit", (fold.seeded_key(), member.key_on(fold.data)));
        let memory = self.memory(&feed, &fold);
        if let [member] = &self.members[..] {
            let task = Task::new(fold.label(member.step.clone()), operation(member), &ids);
            let candidate = member.candidate;
            return graph
                .add(task.memory(memory), move |inputs| fit(candidate, &fold, &feed.get(inputs)));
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
            fit(members[choose(inputs)].candidate, &fold, &feed.get(inputs))
        })
    }

    fn first(&self) -> &'a Candidate {
        self.members[0].candidate
    }

    fn memory(&self, feed: &Feed, fold: &Fold) -> Memory {
        let each = self.members.iter().map(|member| feed.working_memory(member.candidate, fold));
        Memory { kept: 0, working: each.max().unwrap_or(0) }
    }
}

fn fit(candidate: &Candidate, fold: &Fold, fed: &Fed) -> Result<Fit, String> {
    let (model, sides, predictions) = train_and_test(candidate, fold, fed)?;
    let training = fed.training(&sides);
    let (prototypes, size, objective) = (model.prototypes(), model.size(), model.objective());
    Ok(Fit {
        predictions,
        prototypes,
        size,
        objective,
        trace: model.trace(),
        converged: model.converged(),
        derived: model.derived(),
        insight: model.insight(&training, fold.is_first()),
        weights: model.mixture().map(Mixture::weights).unwrap_or_default(),
    })
}

type Tested = (Box<dyn Model>, Sides, Vec<Prediction>);

/// The model, the objects, and its predictions for the test objects.
fn train_and_test(candidate: &Candidate, fold: &Fold, fed: &Fed) -> Result<Tested, String> {
    let sides = fold.sides();
    let model = fed.train(candidate, fold, &sides)?;
    let predictions = fed.predict(&*model, &sides.test, |_, _, _| ())?;
    if predictions.len() != sides.test.len() {
        return Err("the model did not give one prediction per test object".into());
    }
    if predictions.iter().any(|prediction| prediction.class >= fold.data.classes.len()) {
        return Err("the model predicted an unknown class".into());
    }
    if predictions.iter().flat_map(|prediction| &prediction.scores).any(|score| score.is_nan()) {
        return Err("the model gave a score that is no number".into());
    }
    Ok((model, sides, predictions))
}
