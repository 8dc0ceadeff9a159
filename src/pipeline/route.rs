//! The nodes that lead from a data set to the matrix that a model takes: measure, conversions,
//! embedding and correction.
//!
//! Equal nodes are merged by their keys. So a matrix that does not depend on the split is computed
//! once, and one eigendecomposition serves clip, flip, shift and the embedding.

use std::sync::Arc;

use serde::Serialize;

use super::fold::Fold;
use crate::{
    dag::{Graph, Handle, Inputs, Key, Memory, NodeId, Task},
    data::{Kind, Objects},
    learn::Input,
    proximity::{
        Matrix,
        conversion::{
            Maxima, dissimilarity_to_kernel, kernel_to_dissimilarity, power,
            similarity_to_dissimilarity, symmetrize,
        },
        correction::{Correction, shift},
        eigen::Eigen,
        embedding::{Axes, Embedding, Negative},
    },
    spec::{Embed, Preprocess, Scope},
};

pub type MatrixNode = Handle<Arc<Matrix>>;

/// What the objects are at some point of the way.
#[derive(Clone, Copy)]
enum Stage {
    Dissimilarities(MatrixNode),
    Similarities(MatrixNode),
    Kernel(MatrixNode),
    Vectors(Handle<Embedding>, Axes),
}

pub struct Route<'r, 'a> {
    pub graph: &'r mut Graph<'a>,
    /// Steps that read no labels are fitted on its training objects, and serve its inner folds too.
    pub outer: &'r Fold<'a>,
    /// The outer fold or an inner one. Steps that read labels are fitted on its training objects.
    pub fold: &'r Fold<'a>,
    pub preprocess: Preprocess,
    /// If the data are similarities.
    pub maxima: Option<&'r Maxima<'a>>,
    /// The largest training similarity, where not all training objects are at hand.
    pub largest: Option<f32>,
}

impl<'r, 'a> Route<'r, 'a> {
    /// For an outer fold.
    pub fn new(graph: &'r mut Graph<'a>, fold: &'r Fold<'a>, preprocess: Preprocess) -> Self {
        Self { graph, outer: fold, fold, preprocess, maxima: None, largest: None }
    }

    /// In the sense of the data's own: similarities stay similarities.
    pub fn into_proximities(self) -> MatrixNode {
        match self.fold.data.objects.larger_is_closer() {
            true => self.into_kernel(),
            false => self.to(Input::Dissimilarities),
        }
    }

    /// The matrix of the proximity that `preprocess` names, or else that of each.
    pub fn into_each(self, input: Input) -> Vec<MatrixNode> {
        let Self { graph, outer, fold, preprocess, maxima, largest } = self;
        let route = |number| {
            let (outer, fold, maxima) =
                (&outer.on(number), &fold.on(number), maxima.filter(|_| number == 0));
            Route { graph, outer, fold, preprocess, maxima, largest }.to(input)
        };
        fold.data.proximities(preprocess.proximity).map(route).collect()
    }

    pub fn to(mut self, input: Input) -> MatrixNode {
        if input == Input::Labels {
            let task =
                Task::new(self.fold.shared_label("no matrix"), Key::of("no matrix", ()), &[]);
            return self.graph.add(task, |_| Ok(Arc::new(Matrix::zeros(0))));
        }
        if input == Input::Posteriors {
            return self.posteriors();
        }
        if let (Input::Features, Objects::Vectors(vectors, _)) = (input, &self.fold.data.objects)
            && self.preprocess.is_direct()
        {
            return self.features(vectors);
        }
        let stage = self.source();
        let raised = matches!(stage, Stage::Dissimilarities(_));
        let stage = self.preprocessed(stage);
        if input == Input::Features {
            let (node, axes) = if let Stage::Vectors(node, axes) = stage {
                (node, axes)
            } else {
                (self.spectrum(stage), Axes::ALL)
            };
            return self.pairs("coordinates", node, axes, Embedding::features);
        }
        if input == Input::Kernel {
            return self.kernel_for_distances(stage);
        }
        let dissimilarities = self.dissimilarities(stage);
        if raised { dissimilarities } else { self.raised(dissimilarities) }
    }

    /// The kernel about its own origin.
    pub fn into_kernel(mut self) -> MatrixNode {
        let source = self.source();
        let stage = self.preprocessed(source);
        self.kernel(stage)
    }

    /// The eigendecomposition of that kernel.
    pub fn into_spectrum(mut self) -> Handle<Embedding> {
        let source = self.source();
        let stage = self.preprocessed(source);
        self.spectrum(stage)
    }

    fn preprocessed(&mut self, stage: Stage) -> Stage {
        let stage = self.embedded(stage);
        self.corrected(stage)
    }

    fn source(&mut self) -> Stage {
        let mut matrix = self.measured();
        if self.preprocess.symmetrize {
            matrix = self.unfitted("symmetrize", (), matrix, |matrix| Ok(symmetrize(matrix)));
        }
        match self.fold.data.objects.gives() {
            Kind::Similarity => Stage::Similarities(matrix),
            Kind::Kernel => Stage::Kernel(matrix),
            _ => Stage::Dissimilarities(self.raised(matrix)),
        }
    }

    fn raised(&mut self, dissimilarities: MatrixNode) -> MatrixNode {
        match self.preprocess.power {
            1.0 => dissimilarities,
            exponent => {
                self.unfitted("power", exponent, dissimilarities, move |d| power(d, exponent))
            }
        }
    }

    fn embedded(&mut self, stage: Stage) -> Stage {
        match (self.preprocess.embedding, stage) {
            (Embed::None, _) => stage,
            (Embed::Rows, Stage::Dissimilarities(matrix)) => self.rows(matrix),
            (Embed::Rows, _) => {
                let kernel = self.kernel(stage);
                self.rows(kernel)
            }
            (Embed::PseudoEuclidean, _) => {
                let axes = Axes { largest: self.preprocess.dimensions, ..Axes::ALL };
                Stage::Vectors(self.spectrum(stage), axes)
            }
        }
    }

    fn corrected(&mut self, stage: Stage) -> Stage {
        let negative = match (self.preprocess.correction, stage) {
            (Correction::Square, _) => {
                let kernel = self.kernel(stage);
                return self.rows(kernel);
            }
            (Correction::None, _) => return stage,
            (_, Stage::Vectors(_, axes)) if axes.is_euclidean() => return stage,
            (Correction::Shift, _) => return self.shifted(stage),
            (Correction::Clip, _) => Negative::Drop,
            (Correction::Flip, _) => Negative::Add,
        };
        match stage {
            Stage::Vectors(node, axes) => Stage::Vectors(node, Axes { negative, ..axes }),
            _ => Stage::Vectors(self.spectrum(stage), Axes { negative, ..Axes::ALL }),
        }
    }

    fn shifted(&mut self, stage: Stage) -> Stage {
        let kernel = self.kernel(stage);
        let spectrum = self.spectrum(Stage::Kernel(kernel));
        let (inputs, memory) = ([kernel.id(), spectrum.id()], self.matrix_memory());
        Stage::Kernel(self.fitted("shift", &inputs, memory, move |inputs, training| {
            shift(&inputs.get(kernel), training, inputs.get(spectrum).most_negative()).map(Arc::new)
        }))
    }

    fn spectrum(&mut self, stage: Stage) -> Handle<Embedding> {
        let kernel = self.kernel(stage);
        let (objects, size) = (self.outer.objects(), self.fitted_size());
        // The embedding is made from as much again, once the solver's workspace is gone.
        let kept = Embedding::memory(objects, size);
        let memory = Memory { kept, working: Eigen::memory(size).saturating_sub(kept).max(kept) };
        self.fitted("eigendecomposition", &[kernel.id()], memory, move |inputs, training| {
            Embedding::pseudo_euclidean(&inputs.get(kernel), training)
        })
    }

    fn rows(&mut self, matrix: MatrixNode) -> Stage {
        let kept = Embedding::memory(self.outer.objects(), self.fitted_size());
        let memory = Memory { kept, working: 0 };
        let rows = self.fitted("rows", &[matrix.id()], memory, move |inputs, training| {
            Ok(Embedding::rows(&inputs.get(matrix), training))
        });
        Stage::Vectors(rows, Axes { negative: Negative::Add, ..Axes::ALL })
    }

    fn kernel(&mut self, stage: Stage) -> MatrixNode {
        match stage {
            Stage::Similarities(matrix) | Stage::Kernel(matrix) => matrix,
            Stage::Dissimilarities(matrix) => {
                self.converted("double centring", matrix, dissimilarity_to_kernel)
            }
            Stage::Vectors(node, axes) => {
                self.pairs("inner products", node, axes, Embedding::kernel)
            }
        }
    }

    /// A kernel for what depends only on its distances, and not on its origin.
    fn kernel_for_distances(&mut self, stage: Stage) -> MatrixNode {
        match stage {
            Stage::Vectors(node, axes) => {
                self.pairs("centred inner products", node, axes, Embedding::centred_kernel)
            }
            _ => self.kernel(stage),
        }
    }

    fn dissimilarities(&mut self, stage: Stage) -> MatrixNode {
        match stage {
            Stage::Dissimilarities(matrix) => matrix,
            Stage::Similarities(matrix) => self.subtracted_from_max(matrix),
            Stage::Vectors(node, axes) if axes.is_euclidean() => {
                self.pairs("squared distances", node, axes, Embedding::dissimilarities)
            }
            Stage::Kernel(_) | Stage::Vectors(..) => {
                let kernel = self.kernel_for_distances(stage);
                self.converted("kernel distances", kernel, kernel_to_dissimilarity)
            }
        }
    }

    /// Most splits have the same maximum, and share one matrix if it is known beforehand.
    fn subtracted_from_max(&mut self, matrix: MatrixNode) -> MatrixNode {
        let step = "max − similarity";
        let Preprocess { symmetrize, scope, .. } = self.preprocess;
        let maxima = self.maxima.filter(|_| !symmetrize && scope == Scope::Training);
        match self.largest.or_else(|| Some(maxima?.within(&self.outer.sides().training))) {
            Some(max) => {
                self.unfitted(step, max, matrix, move |s| similarity_to_dissimilarity(s, max))
            }
            None => self.converted(step, matrix, |similarities, training| {
                similarity_to_dissimilarity(
                    similarities,
                    Maxima::new(similarities).within(training),
                )
            }),
        }
    }

    fn pairs(
        &mut self,
        step: &str,
        embedding: Handle<Embedding>,
        axes: Axes,
        make: fn(&Embedding, Axes) -> Result<Matrix, String>,
    ) -> MatrixNode {
        let task = Task::new(self.outer.label(step), Key::of(step, axes), &[embedding.id()]);
        let task = task.memory(self.matrix_memory());
        self.graph.add(task, move |inputs| make(&inputs.get(embedding), axes).map(Arc::new))
    }

    /// A matrix from another and from `arguments`, whichever objects train.
    fn unfitted(
        &mut self,
        step: &str,
        arguments: impl Serialize,
        matrix: MatrixNode,
        make: impl Fn(&Matrix) -> Result<Matrix, String> + Send + Sync + 'a,
    ) -> MatrixNode {
        let task = Task::new(self.outer.label(step), Key::of(step, arguments), &[matrix.id()]);
        let task = task.memory(self.matrix_memory());
        self.graph.add(task, move |inputs| make(&inputs.get(matrix)).map(Arc::new))
    }

    fn converted(
        &mut self,
        step: &str,
        matrix: MatrixNode,
        convert: fn(&Matrix, &[usize]) -> Result<Matrix, String>,
    ) -> MatrixNode {
        self.fitted(step, &[matrix.id()], self.matrix_memory(), move |inputs, training| {
            convert(&inputs.get(matrix), training).map(Arc::new)
        })
    }

    /// A step that gets the objects of the scope, and no labels.
    pub(super) fn fitted<T: Send + Sync + 'static>(
        &mut self,
        step: &str,
        inputs: &[NodeId],
        memory: Memory,
        fit: impl Fn(&Inputs, &[usize]) -> Result<T, String> + Send + Sync + 'a,
    ) -> Handle<T> {
        let fold = (self.preprocess.scope == Scope::Training).then(|| self.outer.clone());
        let operation = Key::of(step, fold.as_ref().map(|fold| fold.key));
        let objects = self.outer.objects();
        let task = Task::new(self.outer.label(step), operation, inputs).memory(memory);
        self.graph.add(task, move |inputs| match &fold {
            Some(fold) => fit(inputs, &fold.sides().training),
            None => fit(inputs, &Vec::from_iter(0..objects)),
        })
    }

    fn fitted_size(&self) -> usize {
        match self.preprocess.scope {
            Scope::Training => self.outer.size(),
            Scope::All => self.outer.objects(),
        }
    }

    pub(super) fn matrix_memory(&self) -> Memory {
        Memory { kept: Matrix::memory(self.outer.objects()), working: 0 }
    }
}
