//! The node at the start of a route: a data set's own matrix, or that of its measure.

use std::sync::Arc;

use itertools::Itertools;

use super::{
    fold::Fold,
    route::{MatrixNode, Route},
};
use crate::{
    dag::{Handle, Key, Memory, Task},
    data::Objects,
    learn::members_by_class,
    proximity::{
        Matrix,
        compression::compression_distances,
        edit::edit_distances,
        vdm::value_differences,
        vectors::{Covariance, Measure, Vectors},
    },
    spec::{Preprocess, Scope},
};

impl<'a> Route<'_, 'a> {
    pub(super) fn measured(&mut self) -> MatrixNode {
        let data = self.fold.data;
        match &data.objects {
            Objects::Dissimilarities(matrix)
            | Objects::Similarities(matrix)
            | Objects::Kernel(matrix) => {
                let task = Task::new(self.fold.shared_label("matrix"), data.objects_key, &[]);
                self.graph.add(task, move |_| Ok(matrix.clone()))
            }
            Objects::Vectors(vectors, measure) => {
                let output = ("matrix", self.matrix_memory().kept);
                self.of_vectors(vectors, Some(measure), output, |vectors, basis| {
                    measure.matrix(vectors, basis).map(Arc::new)
                })
            }
            Objects::Mapped(_) => {
                let task = Task::new(self.fold.shared_label("matrix"), data.objects_key, &[]);
                self.graph.add(task.memory(self.matrix_memory()), |_| {
                    Err("the matrix is too large for the memory".into())
                })
            }
            Objects::Categories(categories) => {
                let fold = self.fold.clone();
                let task =
                    Task::new(fold.label("value differences"), Key::of("vdm", fold.key), &[]);
                self.graph.add(task.memory(self.matrix_memory()), move |_| {
                    let sides = fold.sides();
                    let members = members_by_class(sides.training, &sides.labels);
                    Ok(Arc::new(value_differences(categories, &members)))
                })
            }
            Objects::Strings(strings, costs) => {
                self.costly("edit distances", || edit_distances(strings, costs))
            }
            Objects::Bytes(contents) => {
                self.costly("compression distances", || compression_distances(contents))
            }
        }
    }

    pub(super) fn features(&mut self, vectors: &'a Vectors) -> MatrixNode {
        self.of_vectors(vectors, None, ("features", 0), |vectors, _| {
            Matrix::of_objects(vectors.objects(), vectors.features(), |i, f| {
                vectors.row(i)[f] as f32
            })
            .measured("feature")
            .map(Arc::new)
        })
    }

    pub(super) fn posteriors(&mut self) -> MatrixNode {
        let (posteriors, size) = (&self.fold.data.posteriors, self.fold.objects());
        let task =
            Task::new(self.fold.shared_label("posteriors"), Key::of("posteriors", posteriors), &[]);
        self.graph.add(task, move |_| {
            Ok(Arc::new(Matrix::of_objects(size, posteriors.len(), |i, class| {
                posteriors[class][i] as f32
            })))
        })
    }

    /// One matrix for all splits, which is worth its room in the store.
    fn costly(
        &mut self,
        step: &str,
        measure: impl Fn() -> Matrix + Send + Sync + 'a,
    ) -> MatrixNode {
        let task =
            Task::new(self.fold.shared_label(step), Key::of(step, self.fold.data.objects_key), &[]);
        // Its copy for the store lives about as long as the computation.
        let Memory { kept, .. } = self.matrix_memory();
        let node = self
            .graph
            .add(task.memory(Memory { kept, working: kept }), move |_| Ok(Arc::new(measure())));
        self.graph.store(node);
        node
    }

    /// Means, deviations and a covariance come from the objects of the scope. One class's covariance
    /// reads labels, so it comes from the training objects of the fold itself.
    /// `make` gets the preprocessed vectors and the objects for a covariance. What it gives has a
    /// `name`, and takes `kept` bytes more than the vectors do.
    pub(super) fn of_vectors<T: Send + Sync + 'static>(
        &mut self,
        vectors: &'a Vectors,
        measure: Option<&'a Measure>,
        (name, kept): (&str, usize),
        make: impl Fn(&Vectors, &[usize]) -> Result<T, String> + Send + Sync + 'a,
    ) -> Handle<T> {
        let (data, Preprocess { standardize, noise_features, .. }) =
            (self.fold.data, self.preprocess);
        let is_fitted = standardize || measure == Some(&Measure::Mahalanobis(Covariance::Training));
        let outer =
            (is_fitted && self.preprocess.scope == Scope::Training).then(|| self.outer.clone());
        let of_class = match measure {
            Some(Measure::Mahalanobis(Covariance::Class(label))) => data
                .classes
                .iter()
                .position(|class| class == label)
                .map(|class| (self.fold.clone(), class)),
            _ => None,
        };
        let keys = (
            outer.as_ref().map(|fold| fold.key),
            of_class.as_ref().map(|(fold, class)| (fold.key, *class)),
        );
        let label = match keys {
            (None, None) => self.fold.shared_label("measure"),
            _ => self.fold.label("measure"),
        };
        let task = Task::new(
            label,
            Key::of("measure", (data.objects_key, name, noise_features, standardize, keys)),
            &[],
        );
        let bytes = size_of::<f64>() * vectors.objects() * (vectors.features() + noise_features);
        self.graph.add(task.memory(Memory { working: 3 * bytes, kept: kept + bytes }), move |_| {
            let noisy = (noise_features > 0).then(|| vectors.with_noise(noise_features));
            let vectors = noisy.as_ref().unwrap_or(vectors);
            let all = || (0..vectors.objects()).collect();
            let scope: Vec<_> = outer.as_ref().map_or_else(all, |fold| fold.sides().training);
            let standardized = standardize.then(|| vectors.standardized(&scope));
            let members = |(fold, class): &(Fold, usize)| {
                let sides = fold.sides();
                sides
                    .labels
                    .iter()
                    .positions(|label| label == class)
                    .map(|at| sides.training[at])
                    .collect()
            };
            let basis = of_class.as_ref().map_or(scope, members);
            make(standardized.as_ref().unwrap_or(vectors), &basis)
        })
    }
}
