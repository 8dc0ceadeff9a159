//! Classifiers: the traits [`Learner`] and [`Model`], and a module for each family.

pub mod bayes;
pub mod command;
pub mod cost;
mod decision;
mod frame;
pub mod insight;
pub mod knn;
pub mod majority;
pub mod median;
mod neighbour;
mod parameter;
mod registry;
pub mod relational;
mod streaming;
pub mod svm;
mod trace;
mod training;
pub mod unsupervised;
pub mod vector;

use std::{borrow::Cow, sync::Arc};

use insight::Insight;
pub use parameter::{
    ALL, APPROXIMATE, AUTO, Domain, LANDMARKS, MIXTURE, POSITIVE, Parameter, Setting, UNSET, Value,
};
pub use registry::Registry;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;
pub use streaming::Streaming;
pub use trace::Trace;
pub use training::{Training, class_count, members_by_class};

pub use crate::metrics::Prediction;
use crate::proximity::{Matrix, mixture::Mixture};

/// What a learner takes. The data are converted to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Input {
    /// None of them negative.
    Dissimilarities,
    /// The same in both directions.
    SymmetricDissimilarities,
    /// Symmetric, but not always positive semi-definite. The origin of its space is arbitrary.
    Kernel,
    /// Column `f` has each object's feature `f`.
    Features,
    /// Column `c` has each object's true probability of being of class `c`, as only generated data do.
    #[doc(hidden)]
    Posteriors,
    /// No matrix: only the training objects' classes.
    #[doc(hidden)]
    Labels,
}

impl Input {
    /// False if no measure and no preprocessing bears on what the learner gets.
    pub(crate) fn depends_on_objects(self) -> bool {
        !matches!(self, Self::Posteriors | Self::Labels)
    }

    /// Equal for those that get the same matrix.
    pub(crate) fn family(self) -> u8 {
        (if self == Self::SymmetricDissimilarities { Self::Dissimilarities } else { self }) as u8
    }
}

/// Passes on, for each of the settings in turn, what a fit would predict for the objects.
pub type Sweep = fn(&Training, &[&Setting], &[usize], &mut dyn FnMut(Vec<Prediction>));

/// A method that a spec can name as a model's `type`.
pub trait Learner: Send + Sync {
    /// Its `type` in a spec.
    fn name(&self) -> &'static str;

    /// What a paper would call it.
    fn title(&self) -> &'static str {
        self.name()
    }

    /// Checking a spec, cache keys and the manual's table all follow from this list.
    fn parameters(&self) -> Vec<Parameter>;

    /// Those that it takes besides on a data set with several proximities, if it can mix them.
    #[doc(hidden)]
    fn mixture_parameters(&self) -> Vec<Parameter> {
        Vec::new()
    }

    /// Whether it can do without a matrix.
    #[doc(hidden)]
    fn streaming(&self) -> Streaming {
        Streaming::Never
    }

    /// Why these values don't go together, and the remedy.
    fn objection(&self, _setting: &Setting) -> Option<[&'static str; 2]> {
        None
    }

    /// The matrix that it is to get.
    fn input(&self) -> Input;

    /// False for a model of clusters.
    fn needs_labels(&self, _setting: &Setting) -> bool {
        true
    }

    /// The most bytes that a fit on this many objects takes, if they grow faster than the objects.
    fn memory(&self, _objects: usize) -> usize {
        0
    }

    /// A way to try a whole grid, where that costs little more than one setting does.
    #[doc(hidden)]
    fn sweep(&self) -> Option<Sweep> {
        None
    }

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

    /// The model that [`Model::save`] gave this of, in this or an earlier version.
    fn restore(&self, _saved: &Json) -> Option<Box<dyn Model>> {
        None
    }
}

/// For [`Learner::restore`], where the model is saved by serde.
fn restored<M: Model + DeserializeOwned + 'static>(saved: &Json) -> Option<Box<dyn Model>> {
    Some(Box::new(M::deserialize(saved).ok()?))
}

/// A fitted classifier.
pub trait Model {
    /// One prediction for each of `objects`, which are rows of the `matrix` that it was fitted on.
    /// It must read only those rows, and of them the training objects' columns and the diagonal.
    fn predict(&self, matrix: &Matrix, objects: &[usize]) -> Vec<Prediction>;

    /// How it mixes the components that it was fitted on. It then predicts from the mixed matrix.
    #[doc(hidden)]
    fn mixture(&self) -> Option<&Mixture> {
        None
    }

    /// The objects that serve as prototypes, in rising order.
    fn prototypes(&self) -> Vec<usize> {
        Vec::new()
    }

    /// The number of prototypes, which need not be objects.
    fn size(&self) -> usize {
        self.prototypes().len()
    }

    /// What training maximised.
    fn objective(&self) -> Option<f64> {
        None
    }

    /// How training got to that.
    fn trace(&self) -> Trace {
        Trace::default()
    }

    /// Its `plane` is drawn only for one split.
    #[doc(hidden)]
    fn insight(&self, _training: &Training, _with_plane: bool) -> Insight {
        Insight::default()
    }

    /// All that predictions need, for `runner fit`.
    fn save(&self) -> Option<Json> {
        None
    }

    /// The objects whose columns it reads, if it can be [`condensed`](Self::condensed).
    #[doc(hidden)]
    fn references(&self) -> Vec<usize> {
        self.prototypes()
    }

    /// The same model on only the columns that it reads, such as its prototypes', in their order.
    fn condensed(&self) -> Option<Box<dyn Model>> {
        None
    }

    /// Whether a prediction depends on the object's own kernel value.
    fn reads_diagonal(&self) -> bool {
        true
    }

    /// False if training stopped at a limit before it was done.
    fn converged(&self) -> bool {
        true
    }

    /// The values that the fit gave to parameters left at `"auto"`.
    fn derived(&self) -> Setting {
        Setting::default()
    }
}

/// The matrix that `model` predicts from: the only one of the `components`, or their mixture.
pub fn seen_by<'m>(
    model: &dyn Model,
    components: &'m [Arc<Matrix>],
) -> Result<Cow<'m, Matrix>, String> {
    let components = Vec::from_iter(components.iter().map(|matrix| &**matrix));
    let Some(mixture) = model.mixture() else { return Ok(Cow::Borrowed(components[0])) };
    let mut mixed = Matrix::zeros(components[0].size());
    mixture.fill(&mut mixed, &components, &model.prototypes()).map(|()| Cow::Owned(mixed))
}
