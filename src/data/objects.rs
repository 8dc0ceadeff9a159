//! The objects of a data set, and the registry of their readers.

use std::{path::Path, sync::Arc};

use rayon::prelude::*;

use super::{
    Description, Kind, Layout, Metadata, Reading, categories, folder, mapped::Mapped, strings,
    vectors,
};
use crate::{
    dag::Key,
    problem::Result,
    proximity::{Collection, Matrix},
    steps::Data,
};

/// Reads one kind of object.
pub trait Reader {
    /// The keys of a `[[dataset]]` that say how, besides those that every kind has.
    fn keys(&self) -> Vec<&'static str>;

    fn read(
        &self,
        description: &Description,
        reading: &mut Reading,
    ) -> Result<(Arc<dyn Collection>, Metadata)>;

    /// Reads new objects for a model whose training objects had this `layout`.
    fn read_new(
        &self,
        path: &Path,
        layout: &Layout,
        reading: &mut Reading,
    ) -> Result<(Arc<dyn Collection>, Metadata)>;

    /// What [`read_new`](Self::read_new) takes, as in "the new strings".
    fn takes(&self) -> &'static str;
}

/// The registry. A matrix holds proximities and no objects, so it has none.
pub fn reader(kind: Kind) -> Option<&'static dyn Reader> {
    Some(match kind {
        Kind::Dissimilarity | Kind::Similarity | Kind::Kernel => return None,
        Kind::Vectors => &vectors::VectorReader,
        Kind::Categories => &categories::CategoryReader,
        Kind::Strings => &strings::StringReader,
        Kind::Files => &folder::FileReader,
    })
}

/// The objects themselves or their proximities, which are [`Data::Blocks`] if they stay on the disk.
#[derive(Clone)]
pub struct Objects {
    pub kind: Kind,
    pub data: Data,
    pub count: usize,
    /// Of the values, not of their spelling in the file.
    pub key: Key,
}

impl Objects {
    pub fn new(kind: Kind, objects: Arc<dyn Collection>) -> Self {
        let key = Key::of("objects", (kind, hashed_halves(&*objects)));
        Self { kind, count: objects.count(), data: Data::Objects(objects), key }
    }

    pub fn of_matrix(kind: Kind, matrix: impl Into<Arc<Matrix>>) -> Self {
        let matrix = matrix.into();
        let key = Key::of("matrix", (kind, Key::of_bytes(bytemuck::cast_slice(matrix.values()))));
        Self { kind, count: matrix.size(), data: Data::Matrix(matrix), key }
    }

    pub(super) fn mapped(matrix: Mapped) -> Self {
        Self {
            kind: matrix.kind,
            count: matrix.size,
            key: matrix.key,
            data: Data::Blocks(Arc::new(matrix)),
        }
    }

    /// The proximities, if they are given and in memory.
    pub fn matrix(&self) -> Option<&Matrix> {
        if let Data::Matrix(matrix) = &self.data { Some(matrix) } else { None }
    }

    /// True for dissimilarities without a negative one, which new objects must then be too.
    pub fn is_non_negative(&self) -> bool {
        self.kind == Kind::Dissimilarity
            && self.matrix().is_none_or(|matrix| matrix.position(|value| value < 0.0).is_none())
    }

    /// The objects themselves, unless only their proximities are given.
    pub fn collection(&self) -> Option<&dyn Collection> {
        if let Data::Objects(objects) = &self.data { Some(&**objects) } else { None }
    }

    /// These of them, in this order.
    pub fn select(&self, objects: &[usize]) -> Result<Self, String> {
        Ok(match self.collection() {
            Some(all) => Self::new(self.kind, all.subset(objects)),
            None => Self::of_matrix(self.kind, self.data.blocks().block(objects, objects)?),
        })
    }
}

/// The keys of each object's two halves.
pub(super) fn hashed_halves(objects: &dyn Collection) -> Vec<[Key; 2]> {
    (0..objects.count())
        .into_par_iter()
        .with_min_len(256)
        .map(|object| objects.halves(object).map(Key::of_bytes))
        .collect()
}
