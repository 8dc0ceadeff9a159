//! The known learners.

use std::sync::Arc;

use super::{Learner, bayes, knn, majority, median, relational, svm, unsupervised, vector};

/// The learners that a spec can name.
#[derive(Clone)]
pub struct Registry(Vec<Arc<dyn Learner>>);

impl Default for Registry {
    /// The built-in learners.
    fn default() -> Self {
        let registry = median::Method::ALL.into_iter().fold(Self(Vec::new()), Self::with);
        let registry = relational::Method::ALL.into_iter().fold(registry, Self::with);
        let registry = vector::Method::ALL.into_iter().fold(registry, Self::with);
        let registry = unsupervised::Method::ALL.into_iter().fold(registry, Self::with);
        registry.with(knn::Knn).with(svm::Svm).with(majority::Majority).with(bayes::Bayes)
    }
}

impl Registry {
    /// Adds `learner`, in place of any with its name.
    pub fn with(mut self, learner: impl Learner + 'static) -> Self {
        self.0.retain(|other| other.name() != learner.name());
        self.0.push(Arc::new(learner));
        self
    }

    /// All of them, in the order in which they were added.
    pub fn learners(&self) -> &[Arc<dyn Learner>] {
        &self.0
    }
}
