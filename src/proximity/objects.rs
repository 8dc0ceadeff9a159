//! The kinds of data, and the objects that measures compare.

use std::{any::Any, sync::Arc};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Dissimilarity,
    Similarity,
    Kernel,
    Vectors,
    Categories,
    Strings,
    Files,
}

impl Kind {
    pub const NAMED: [(&str, Self); 7] = [
        ("dissimilarity", Self::Dissimilarity),
        ("similarity", Self::Similarity),
        ("kernel", Self::Kernel),
        ("vectors", Self::Vectors),
        ("categories", Self::Categories),
        ("strings", Self::Strings),
        ("files", Self::Files),
    ];

    /// True if the data are proximities themselves, and need no measure.
    pub fn is_matrix(self) -> bool {
        matches!(self, Self::Dissimilarity | Self::Similarity | Self::Kernel)
    }
}

/// Objects of one kind, numbered from 0. A saved model stores them under their type's name.
#[typetag::serde]
pub trait Collection: Any + Send + Sync {
    fn count(&self) -> usize;

    /// The number of features, where objects have any.
    fn features(&self) -> usize {
        0
    }

    /// All that one object consists of, cut between two of its parts near the middle. Hashing and the
    /// search for copies read this.
    fn halves(&self, object: usize) -> [&[u8]; 2];

    /// These of the objects, in this order.
    fn subset(&self, objects: &[usize]) -> Arc<dyn Collection>;

    /// These objects, and after them `more` of the same kind.
    fn followed_by(&self, more: &dyn Collection) -> Arc<dyn Collection>;
}

impl dyn Collection {
    /// The objects as their own type, if that is `T`.
    pub fn downcast<T: Collection>(&self) -> Option<&T> {
        (self as &dyn Any).downcast_ref()
    }

    /// For a measure or a step, which gets only the kinds that it declares.
    pub fn of_type<T: Collection>(&self) -> &T {
        self.downcast().expect("objects of a declared kind")
    }

    /// The bytes that the objects take.
    pub fn memory(&self) -> usize {
        (0..self.count()).flat_map(|object| self.halves(object)).map(<[u8]>::len).sum()
    }
}

/// For [`Collection::halves`].
pub fn halves<T: bytemuck::NoUninit>(parts: &[T]) -> [&[u8]; 2] {
    <[_; 2]>::from(parts.split_at(parts.len() / 2)).map(bytemuck::cast_slice)
}

/// The `values` at these `places`.
pub fn pick<T: Clone>(values: &[T], places: &[usize]) -> Vec<T> {
    places.iter().map(|&place| values[place].clone()).collect()
}

#[derive(Serialize, Deserialize)]
pub struct Strings(pub Vec<String>);

/// The contents of files.
#[derive(Serialize, Deserialize)]
pub struct Files(pub Vec<Vec<u8>>);

/// For each object, its value of every feature, coded from 0.
#[derive(Serialize, Deserialize)]
pub struct Categories(pub Vec<Vec<usize>>);

impl Categories {
    /// From each feature's codes for all objects. There is a feature.
    pub fn of_features(features: &[Vec<usize>]) -> Self {
        Self(
            (0..features[0].len())
                .map(|object| features.iter().map(|codes| codes[object]).collect())
                .collect(),
        )
    }
}

/// Implements [`Collection`] for a list of objects, each of which is a slice of parts.
macro_rules! list_of_objects {
    ($kind:ident, $parts:expr, $features:expr) => {
        #[typetag::serde]
        impl Collection for $kind {
            fn count(&self) -> usize {
                self.0.len()
            }

            fn features(&self) -> usize {
                self.0.first().map_or(0, $features)
            }

            fn halves(&self, object: usize) -> [&[u8]; 2] {
                halves($parts(&self.0[object]))
            }

            fn subset(&self, objects: &[usize]) -> Arc<dyn Collection> {
                Arc::new(Self(pick(&self.0, objects)))
            }

            fn followed_by(&self, more: &dyn Collection) -> Arc<dyn Collection> {
                Arc::new(Self([&self.0[..], &more.of_type::<Self>().0].concat()))
            }
        }
    };
}

list_of_objects!(Strings, str::as_bytes, |_| 0);
list_of_objects!(Files, Vec::as_slice, |_| 0);
list_of_objects!(Categories, Vec::as_slice, Vec::len);
