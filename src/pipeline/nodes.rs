//! The graph's nodes for one split: measure or conversion, then correction, then fit.
//!
//! Whatever is fitted gets the training objects' labels only. Equal nodes are merged by their keys,
//! so a matrix that does not depend on the split is computed once for all splits.

use std::sync::Arc;

use crate::{
    dag::{Graph, Handle, Inputs, Key},
    data::{Dataset, Objects},
    eval::Split,
    learn::{Training, members_by_class},
    proximity::{
        Dissimilarities,
        conversion::{
            Maxima, dissimilarity_to_kernel, similarity_to_dissimilarity, training_columns,
        },
        correction::{Correction, square},
        edit::edit_distances,
        vdm::value_differences,
    },
    results::Fit,
    spec::Cell,
};

type MatrixNode = Handle<Arc<Dissimilarities>>;

/// One split of one data set.
#[derive(Clone, Copy)]
pub struct Fold<'a> {
    name: &'a str,
    data: &'a Dataset,
    split: &'a Split,
    /// Of the data and the test objects.
    key: Key,
    /// From the spec's seed and the split's numbers, the same for every model.
    seed: u64,
    /// The largest value among the training objects, if the data are similarities.
    max: Option<f32>,
}

impl<'a> Fold<'a> {
    pub fn new(
        name: &'a str,
        data: &'a Dataset,
        split: &'a Split,
        seed: u64,
        maxima: Option<&Maxima>,
    ) -> Self {
        Self {
            name,
            data,
            split,
            key: Key::of("split", (data.key, &split.test)),
            seed: Key::of("fit", (seed, split.repeat, split.fold)).seed(),
            max: maxima.map(|maxima| maxima.within(&split.training(data.labels.len()))),
        }
    }

    /// Names the split with its randomness.
    pub fn key(&self) -> Key {
        Key::of("seeded split", (self.key, self.seed))
    }

    /// Adds the fit of `cell` and all that it needs.
    pub fn fit(self, graph: &mut Graph<'a>, cell: &'a Cell) -> Handle<Fit> {
        let matrix = self.corrected(graph, cell.correction());
        let label = self.label(&format!("{} ({})", cell.model, cell.setting));
        let operation = Key::of("fit", (self.key(), cell_key(cell)));
        let fit = graph.add(label, operation, &[matrix.id()], move |inputs| {
            self.train_and_test(&inputs.get(matrix), cell)
        });
        graph.target(fit, (self.data.labels.len() as u64).pow(2));
        fit
    }

    fn train_and_test(&self, matrix: &Dissimilarities, cell: &Cell) -> Result<Fit, String> {
        let (objects, labels) = self.training();
        let training = Training::new(matrix, &objects, &labels);
        let model = cell.learner.fit(&training, &cell.setting, self.seed)?;
        let predictions = model.predict(matrix, &self.split.test);
        if predictions.len() != self.split.test.len() {
            return Err("the model did not give one prediction per test object".into());
        }
        if predictions.iter().any(|prediction| prediction.class >= self.data.classes.len()) {
            return Err("the model predicted an unknown class".into());
        }
        let (prototypes, objective) = (model.prototypes(), model.objective());
        Ok(Fit { predictions, prototypes, objective, derived: model.derived() })
    }

    fn corrected(self, graph: &mut Graph<'a>, correction: Correction) -> MatrixNode {
        let operation = Key::of("correction", (correction, self.key));
        match (correction, &self.data.objects) {
            (Correction::None, _) => self.uncorrected(graph),
            (Correction::Square, Objects::Similarities(kernel)) => {
                graph.add(self.label("square"), operation, &[], move |_| {
                    let (training, _) = self.training();
                    square(training_columns(kernel, &training), &training).map(Arc::new)
                })
            }
            (Correction::Square, _) => {
                let matrix = self.uncorrected(graph);
                graph.add(self.label("square"), operation, &[matrix.id()], move |inputs| {
                    let (training, _) = self.training();
                    let kernel = dissimilarity_to_kernel(&inputs.get(matrix), &training);
                    square(kernel, &training).map(Arc::new)
                })
            }
        }
    }

    fn uncorrected(self, graph: &mut Graph<'a>) -> MatrixNode {
        let Self { name, data, .. } = self;
        match &data.objects {
            Objects::Dissimilarities(matrix) => {
                let given = move |_: &Inputs| Ok(matrix.clone());
                graph.add(format!("{name}: matrix"), data.objects_key, &[], given)
            }
            Objects::Similarities(matrix) => {
                let max = self.max.expect("similarities come with their maxima");
                let operation = Key::of("max − similarity", (data.objects_key, max));
                graph.add(format!("{name}: {max} − similarity"), operation, &[], move |_| {
                    similarity_to_dissimilarity(matrix, max).map(Arc::new)
                })
            }
            Objects::Categories(categories) => {
                let operation = Key::of("vdm", self.key);
                graph.add(self.label("value differences"), operation, &[], move |_| {
                    let (objects, labels) = self.training();
                    value_differences(categories, &members_by_class(objects, &labels)).map(Arc::new)
                })
            }
            Objects::Strings(strings, costs) => {
                let operation = Key::of("edit distance", data.objects_key);
                let node =
                    graph.add(format!("{name}: edit distances"), operation, &[], move |_| {
                        edit_distances(strings, costs).map(Arc::new)
                    });
                graph.store(node);
                node
            }
        }
    }

    /// The training objects and their labels.
    fn training(&self) -> (Vec<usize>, Vec<usize>) {
        let objects = self.split.training(self.data.labels.len());
        let labels = objects.iter().map(|&object| self.data.labels[object]).collect();
        (objects, labels)
    }

    fn label(&self, step: &str) -> String {
        format!("{}, repeat {}, fold {}: {step}", self.name, self.split.repeat, self.split.fold)
    }
}

/// Names a learner with its setting. The model's display name is not in it.
pub fn cell_key(cell: &Cell) -> Key {
    Key::of("cell", (cell.learner.name(), cell.learner.fingerprint(), &cell.setting))
}
