//! What a model trains on and predicts from: whole matrices, or a source of blocks.

use std::sync::Arc;

use itertools::Itertools;

use super::{
    fold::{Fold, Sides},
    route::{MatrixNode, Route},
    stream::{SourceNode, streams},
};
use crate::{
    dag::{Inputs, NodeId},
    data::Dataset,
    learn::{Learner, Model, Prediction, Streaming, Training, Value, seen_by},
    proximity::{
        Matrix,
        blocks::{Source, stream, stream_memory},
    },
    spec::Candidate,
};

#[derive(Clone)]
pub enum Feed {
    /// One, or for a mixture one for each proximity.
    Matrices(Arc<[MatrixNode]>),
    Blocks(SourceNode),
}

/// The values of a [`Feed`].
#[derive(Clone)]
pub enum Fed {
    Matrices(Vec<Arc<Matrix>>),
    Blocks(Source),
}

impl Feed {
    pub fn new(route: Route, learner: &dyn Learner, memory: usize) -> Self {
        if !streams(learner, route.preprocess, route.fold.data, memory) {
            return Self::Matrices(route.into_each(learner.input()).into());
        }
        let Route { graph, outer, fold, preprocess, largest, .. } = route;
        let [outer, fold] = [outer, fold].map(|fold| fold.on(preprocess.proximity.unwrap_or(0)));
        Self::Blocks(
            Route { graph, outer: &outer, fold: &fold, preprocess, maxima: None, largest }
                .into_blocks(),
        )
    }

    pub fn ids(&self) -> Vec<NodeId> {
        match self {
            Self::Matrices(nodes) => nodes.iter().map(|node| node.id()).collect(),
            Self::Blocks(node) => vec![node.id()],
        }
    }

    pub fn get(&self, inputs: &Inputs) -> Fed {
        match self {
            Self::Matrices(nodes) => {
                Fed::Matrices(nodes.iter().map(|&node| Arc::clone(&*inputs.get(node))).collect())
            }
            Self::Blocks(node) => Fed::Blocks(Source::clone(&*inputs.get(*node))),
        }
    }

    /// The bytes that a fit takes besides.
    pub fn working_memory(
        &self,
        Candidate { learner, preprocess, setting, .. }: &Candidate,
        fold: &Fold,
    ) -> usize {
        let objects = fold.objects();
        match (self, learner.streaming()) {
            (Self::Matrices(_), _) => {
                learner.memory(fold.size())
                    + preprocess.proximity.map_or(Matrix::memory(objects), |_| 0)
            }
            (_, Streaming::InPatches) => {
                let count = |name| {
                    if let Some(&Value::Count(count)) = setting.get(name) { count } else { 0 }
                };
                let prototypes =
                    objects.min(count("prototypes_per_class") * fold.data.classes.len());
                // Two columns are kept for each prototype, and a third is on its way.
                Matrix::memory(objects.min(count("patch").max(4 * prototypes)))
                    + 3 * prototypes * objects * size_of::<f32>()
            }
            _ => 2 * stream_memory(objects),
        }
    }
}

impl Fed {
    pub fn train(
        &self,
        candidate: &Candidate,
        fold: &Fold,
        sides: &Sides,
    ) -> Result<Box<dyn Model>, String> {
        let components = if let Self::Matrices(all) = self {
            all.iter().map(|matrix| &**matrix).collect()
        } else {
            Vec::new()
        };
        let training = self
            .training(sides)
            .with_test(&sides.test)
            .with_components(&components)
            .with_positive(positive(candidate, fold.data));
        let Candidate { learner, learner_setting, .. } = candidate;
        training.shuffled(fold.seed, |training| learner.fit(training, learner_setting, fold.seed))
    }

    pub fn training<'a>(&'a self, Sides { training, labels, .. }: &'a Sides) -> Training<'a> {
        match self {
            Self::Matrices(matrices) => Training::new(&matrices[0], training, labels),
            Self::Blocks(source) => Training::on_blocks(&**source, training, labels),
        }
    }

    /// Calls `look` on all `objects`, a part at a time: with a matrix, their rows in it, and the
    /// columns in it of the objects `references`.
    pub fn visit(
        &self,
        objects: &[usize],
        references: &[usize],
        mut look: impl FnMut(&Matrix, &[usize], &[usize]),
    ) -> Result<(), String> {
        match self {
            Self::Matrices(matrices) => look(&matrices[0], objects, references),
            Self::Blocks(source) => {
                let columns = (0..references.len()).collect_vec();
                for block in stream(&**source, objects, references) {
                    let block = block?;
                    look(&block, &(0..block.size()).collect_vec(), &columns);
                }
            }
        }
        Ok(())
    }

    /// Calls `look` as [`visit`](Self::visit) does, with the model's own references.
    pub fn predict(
        &self,
        model: &dyn Model,
        objects: &[usize],
        mut look: impl FnMut(&Matrix, &[usize], &[usize]),
    ) -> Result<Vec<Prediction>, String> {
        if let Self::Matrices(matrices) = self {
            let matrix = seen_by(model, matrices)?;
            look(&matrix, objects, &model.references());
            return Ok(model.predict(&matrix, objects));
        }
        let (condensed, mut predictions) =
            (model.condensed().ok_or("this model needs the whole matrix")?, Vec::new());
        self.visit(objects, &model.references(), |block, rows, columns| {
            look(block, rows, columns);
            predictions.extend(condensed.predict(block, rows));
        })?;
        Ok(predictions)
    }
}

pub fn positive(candidate: &Candidate, data: &Dataset) -> Option<usize> {
    let label = candidate.positive()?;
    data.classes.iter().position(|class| *class == label)
}
