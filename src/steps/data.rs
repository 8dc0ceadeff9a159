//! What passes from one step to the next.

use std::sync::Arc;

use super::embedding::{Axes, Embedded};
use crate::proximity::{
    Collection, Kind, Matrix,
    blocks::{Blocks, Source},
    vectors::Vectors,
};

/// Some objects at one point of a route.
#[derive(Clone)]
pub enum Data {
    Objects(Arc<dyn Collection>),
    /// Their proximities to the training objects, in memory.
    Matrix(Arc<Matrix>),
    /// The same, computed or read on demand.
    Blocks(Source),
    Embedded(Embedded),
    /// A column for each feature.
    Features(Arc<Matrix>),
}

/// What some [`Data`] mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Objects(Kind),
    Dissimilarities,
    Similarities,
    Kernel,
    /// A kernel of which only the distances count, so that its origin may be moved.
    CentredKernel,
    /// The squared distances of a kernel, of which an indefinite one makes some negative.
    KernelDistances,
    /// Points, of which only these axes count.
    Embedded(Axes),
    Features,
}

impl Form {
    pub fn of(kind: Kind) -> Self {
        match kind {
            Kind::Dissimilarity => Self::Dissimilarities,
            Kind::Similarity => Self::Similarities,
            Kind::Kernel => Self::Kernel,
            _ => Self::Objects(kind),
        }
    }

    pub fn is_proximities(self) -> bool {
        !matches!(self, Self::Objects(_) | Self::Embedded(_) | Self::Features)
    }
}

/// A route gives each step the form that it was planned for, so these panic on another.
impl Data {
    pub fn of_vectors(vectors: Vectors) -> Self {
        Self::Objects(Arc::new(vectors))
    }

    /// Unless it `holds`, a route takes a matrix in memory as it would one on the disk.
    pub fn held_if(self, holds: bool) -> Self {
        match self {
            Self::Matrix(matrix) if !holds => Self::Blocks(matrix),
            other => other,
        }
    }

    pub fn objects(&self) -> &Arc<dyn Collection> {
        let Self::Objects(objects) = self else { panic!("these data are no objects") };
        objects
    }

    pub fn vectors(&self) -> &Vectors {
        self.objects().of_type()
    }

    pub fn blocks(&self) -> Source {
        match self {
            Self::Matrix(matrix) => matrix.clone(),
            Self::Blocks(source) => source.clone(),
            _ => panic!("these data are no proximities"),
        }
    }

    pub fn matrix(&self) -> &Arc<Matrix> {
        let (Self::Matrix(matrix) | Self::Features(matrix)) = self else {
            panic!("these data are no matrix")
        };
        matrix
    }

    pub fn embedded(&self) -> &Embedded {
        let Self::Embedded(embedded) = self else { panic!("these data are not embedded") };
        embedded
    }
}

/// A part of a source: its rows from `first_row` on, and columns under other numbers.
pub struct Renumbered {
    pub source: Source,
    pub first_row: usize,
    /// The number of each of the source's columns in rising order, unless they keep their own.
    pub columns: Option<Arc<[usize]>>,
}

impl Renumbered {
    fn rows(&self, rows: &[usize]) -> Vec<usize> {
        rows.iter().map(|row| self.first_row + row).collect()
    }

    fn columns(&self, columns: &[usize]) -> Result<Vec<usize>, String> {
        let Some(numbers) = &self.columns else { return Ok(columns.into()) };
        let place = |column| {
            numbers
                .binary_search(column)
                .map_err(|_| format!("training object {column} was not kept"))
        };
        columns.iter().map(place).collect()
    }
}

impl Blocks for Renumbered {
    fn block(&self, rows: &[usize], columns: &[usize]) -> Result<Matrix, String> {
        self.source.block(&self.rows(rows), &self.columns(columns)?)
    }

    fn own(&self, rows: &[usize]) -> Result<Vec<f32>, String> {
        self.source.own(&self.rows(rows))
    }

    fn reversed(&self, rows: &[usize], columns: &[usize]) -> Result<Matrix, String> {
        self.source.reversed(&self.rows(rows), &self.columns(columns)?)
    }
}

/// Stores the value behind an `Arc`.
pub mod shared {
    use std::sync::Arc;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<T: Serialize + ?Sized, S: Serializer>(
        value: &Arc<T>,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        T::serialize(value, to)
    }

    pub fn deserialize<'de, T: ?Sized, D: Deserializer<'de>>(from: D) -> Result<Arc<T>, D::Error>
    where
        Box<T>: Deserialize<'de>,
    {
        Box::deserialize(from).map(Arc::from)
    }
}
