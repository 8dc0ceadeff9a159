//! Classifiers: the [`Learner`] trait, what a learner may see, and the registry of known ones.

pub mod median;
mod parameter;

use std::{collections::HashMap, sync::Arc};

pub use parameter::{AUTO, Domain, Parameter, Setting, Value};
use serde::{Deserialize, Serialize};

use crate::proximity::Dissimilarities;

/// A method that a spec can name as a model's `type`.
pub trait Learner: Send + Sync {
    fn name(&self) -> &'static str;

    /// Checking a spec, cache keys and the manual's table all follow from this list.
    fn parameters(&self) -> Vec<Parameter>;

    /// Must change whenever [`fit`](Self::fit) could return something else, or the cache would
    /// serve stale results.
    fn fingerprint(&self) -> String;

    /// Must be a pure function of its arguments. An error fails this fit alone.
    fn fit(
        &self,
        training: &Training,
        setting: &Setting,
        seed: u64,
    ) -> Result<Box<dyn Model>, String>;
}

/// A fitted classifier.
pub trait Model {
    fn predict(&self, dissimilarities: &Dissimilarities, objects: &[usize]) -> Vec<Prediction>;

    /// The objects that serve as prototypes, in rising order.
    fn prototypes(&self) -> Vec<usize> {
        Vec::new()
    }

    /// What training maximised.
    fn objective(&self) -> Option<f64> {
        None
    }

    /// The values that the fit gave to parameters left at `"auto"`.
    fn derived(&self) -> Setting {
        Setting::default()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    pub class: usize,
    /// The confidence in `class`, from 0 to 1.
    pub score: f64,
}

/// The training objects as a view of a matrix over all objects. It holds no other object's label.
#[derive(Clone, Copy)]
pub struct Training<'a> {
    dissimilarities: &'a Dissimilarities,
    /// In rising order.
    pub objects: &'a [usize],
    /// The class of each of `objects`.
    pub labels: &'a [usize],
}

impl<'a> Training<'a> {
    pub fn new(matrix: &'a Dissimilarities, objects: &'a [usize], labels: &'a [usize]) -> Self {
        assert_eq!(objects.len(), labels.len(), "one label per training object");
        Self { dissimilarities: matrix, objects, labels }
    }

    /// The length of a column, which has rows for test objects too. Learners must ignore those.
    pub fn rows(&self) -> usize {
        self.dissimilarities.size()
    }

    /// The dissimilarity of every object to the training object `prototype`.
    pub fn column(&self, prototype: usize) -> &'a [f32] {
        self.dissimilarities.column(prototype)
    }
}

/// Groups `objects` by their `labels`. Classes come in the order of their first object, so that
/// nothing depends on what they are called.
pub fn members_by_class(
    objects: impl IntoIterator<Item = usize>,
    labels: &[usize],
) -> Vec<Vec<usize>> {
    let mut places = HashMap::new();
    let mut members: Vec<Vec<usize>> = Vec::new();
    for (object, label) in objects.into_iter().zip(labels) {
        let place = *places.entry(label).or_insert(members.len());
        members.resize_with(places.len(), Vec::new);
        members[place].push(object);
    }
    members
}

/// The learners that a spec can name.
#[derive(Clone)]
pub struct Registry(Vec<Arc<dyn Learner>>);

impl Default for Registry {
    /// The built-in learners.
    fn default() -> Self {
        median::Method::ALL.into_iter().fold(Self(Vec::new()), Self::with)
    }
}

impl Registry {
    /// Adds `learner`, in place of any with its name.
    pub fn with(mut self, learner: impl Learner + 'static) -> Self {
        self.0.retain(|other| other.name() != learner.name());
        self.0.push(Arc::new(learner));
        self
    }

    pub fn learners(&self) -> &[Arc<dyn Learner>] {
        &self.0
    }
}
