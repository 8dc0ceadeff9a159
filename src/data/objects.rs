//! The objects of a data set: their proximities, or what those are measured on.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Kind, mapped::Mapped};
use crate::{
    dag::Key,
    proximity::{
        Matrix,
        blocks::Blocks,
        edit::EditCosts,
        vdm::Categories,
        vectors::{Covariance, Measure, Vectors},
    },
};

#[derive(Clone)]
pub enum Objects {
    Dissimilarities(Arc<Matrix>),
    Similarities(Arc<Matrix>),
    Kernel(Arc<Matrix>),
    /// Any of these three, where it stays on the disk.
    Mapped(Arc<Mapped>),
    Vectors(Vectors, Measure),
    Categories(Categories),
    Strings(Vec<String>, EditCosts),
    /// Files or strings, under the compression distance.
    Bytes(Vec<Vec<u8>>),
}

/// How proximities come about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Measurement {
    Given,
    Vectors(Measure),
    ValueDifferences,
    Edit(EditCosts),
    Compression,
}

impl Measurement {
    /// What it gives for data of this `kind`: dissimilarities, similarities or a kernel.
    pub fn gives(&self, kind: Kind) -> Kind {
        match self {
            Self::Given => kind,
            Self::Vectors(measure) if measure.is_kernel() => Kind::Kernel,
            _ => Kind::Dissimilarity,
        }
    }

    /// Whether it is fitted to the training objects.
    pub fn is_estimated(&self) -> bool {
        use Covariance::{Class, Training};
        matches!(
            self,
            Self::ValueDifferences | Self::Vectors(Measure::Mahalanobis(Training | Class(_)))
        )
    }

    /// In a paper's words.
    pub fn describe(&self) -> Option<String> {
        Some(match self {
            Self::Given => return None,
            Self::Vectors(measure) => measure.describe(),
            Self::ValueDifferences => "the value difference metric".into(),
            Self::Edit(costs) if *costs == EditCosts::default() => "the edit distance".into(),
            Self::Edit(_) => "a weighted edit distance".into(),
            Self::Compression => "the normalised compression distance with Zstandard".into(),
        })
    }
}

impl Objects {
    pub fn of_matrix(kind: Kind, matrix: impl Into<Arc<Matrix>>) -> Self {
        match kind {
            Kind::Similarity => Self::Similarities(matrix.into()),
            Kind::Kernel => Self::Kernel(matrix.into()),
            _ => Self::Dissimilarities(matrix.into()),
        }
    }

    /// The same vectors or strings under another measure.
    pub fn measured_by(&self, measurement: &Measurement) -> Self {
        let text = |bytes: &Vec<u8>| String::from_utf8_lossy(bytes).into_owned();
        match (self, measurement.clone()) {
            (Self::Vectors(vectors, _), Measurement::Vectors(measure)) => {
                Self::Vectors(vectors.clone(), measure)
            }
            (Self::Strings(strings, _), Measurement::Edit(costs)) => {
                Self::Strings(strings.clone(), costs)
            }
            (Self::Strings(strings, _), Measurement::Compression) => {
                Self::Bytes(strings.iter().cloned().map(String::into_bytes).collect())
            }
            (Self::Bytes(contents), Measurement::Edit(costs)) => {
                Self::Strings(contents.iter().map(text).collect(), costs)
            }
            _ => self.clone(),
        }
    }

    /// Whether a larger proximity means more alike.
    pub fn larger_is_closer(&self) -> bool {
        match self {
            Self::Vectors(_, measure) => measure.is_kernel(),
            Self::Mapped(matrix) => matrix.kind != Kind::Dissimilarity,
            _ => matches!(self, Self::Similarities(_) | Self::Kernel(_)),
        }
    }

    /// Dissimilarities, similarities or a kernel.
    pub fn gives(&self) -> Kind {
        match self {
            Self::Similarities(_) => Kind::Similarity,
            Self::Mapped(matrix) => matrix.kind,
            _ if self.larger_is_closer() => Kind::Kernel,
            _ => Kind::Dissimilarity,
        }
    }

    /// The proximities, if they are given and in memory.
    pub fn matrix(&self) -> Option<&Matrix> {
        match self {
            Self::Dissimilarities(matrix) | Self::Similarities(matrix) | Self::Kernel(matrix) => {
                Some(matrix)
            }
            _ => None,
        }
    }

    /// The measure's name, if it is asymmetric by its nature.
    pub fn asymmetric_measure(&self) -> Option<&'static str> {
        match self {
            Self::Vectors(_, measure) if !measure.is_symmetric() => Some("the γ-divergence"),
            Self::Bytes(_) => Some("the compression distance"),
            _ => None,
        }
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Dissimilarities(matrix) | Self::Similarities(matrix) | Self::Kernel(matrix) => {
                matrix.size()
            }
            Self::Mapped(matrix) => matrix.size,
            Self::Vectors(vectors, _) => vectors.objects(),
            Self::Categories(categories) => categories.features[0].len(),
            Self::Strings(strings, _) => strings.len(),
            Self::Bytes(contents) => contents.len(),
        }
    }

    /// These of them, in this order.
    pub fn select(&self, objects: &[usize]) -> Self {
        fn picked<T: Clone>(all: &[T], objects: &[usize]) -> Vec<T> {
            objects.iter().map(|&object| all[object].clone()).collect()
        }
        let block = |matrix: &Matrix| matrix.block(objects, objects).expect("it is at hand").into();
        match self {
            Self::Dissimilarities(matrix) => Self::Dissimilarities(block(matrix)),
            Self::Similarities(matrix) => Self::Similarities(block(matrix)),
            Self::Kernel(matrix) => Self::Kernel(block(matrix)),
            Self::Mapped(matrix) => Self::of_matrix(matrix.kind, matrix.pick(objects, objects)),
            Self::Vectors(vectors, measure) => {
                Self::Vectors(vectors.select(objects), measure.clone())
            }
            Self::Categories(Categories { features }) => Self::Categories(Categories {
                features: features.iter().map(|all| picked(all, objects)).collect(),
            }),
            Self::Strings(strings, costs) => Self::Strings(picked(strings, objects), costs.clone()),
            Self::Bytes(contents) => Self::Bytes(picked(contents, objects)),
        }
    }

    pub(super) fn key(&self) -> Key {
        let values = |matrix: &Matrix| Key::of_bytes(bytemuck::cast_slice(matrix.values()));
        match self {
            Self::Dissimilarities(matrix) => Key::of("dissimilarities", values(matrix)),
            Self::Similarities(matrix) => Key::of("similarities", values(matrix)),
            Self::Kernel(matrix) => Key::of("kernel", values(matrix)),
            Self::Vectors(vectors, measure) => {
                let values = Key::of_bytes(bytemuck::cast_slice(vectors.values()));
                Key::of("vectors", (values, vectors.features(), measure))
            }
            Self::Mapped(matrix) => matrix.key,
            Self::Categories(categories) => Key::of("categories", categories),
            Self::Strings(strings, costs) => Key::of("strings", (strings, costs)),
            Self::Bytes(contents) => {
                Key::of("bytes", Vec::from_iter(contents.iter().map(|c| Key::of_bytes(c))))
            }
        }
    }
}
