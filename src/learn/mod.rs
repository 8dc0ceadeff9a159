//! Classifiers: the traits [`Learner`] and [`Model`], and a module for each family.

mod abilities;
pub mod bayes;
pub mod cost;
mod decision;
mod frame;
pub mod gaussians;
pub mod insight;
pub mod knn;
pub mod majority;
pub mod median;
mod neighbour;
mod parameters;
mod registry;
pub mod relational;
pub mod svm;
mod trace;
mod training;
pub mod unsupervised;
pub mod vector;

use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use self::insight::Insight;
pub use self::{
    abilities::{Abilities, MIXTURE, Streaming, Sweep},
    parameters::POSITIVE,
    registry::Registry,
    trace::Trace,
    training::{Training, class_count, members_by_class},
};
pub use crate::{
    metrics::Prediction,
    parameter::{ALL, AUTO, Domain, Parameter, Setting, UNSET, Value},
    problem::Refusal,
    steps::{APPROXIMATE, LANDMARKS, Size},
};
use crate::{
    proximity::{Matrix, mixture::Mixture},
    system::FINGERPRINT,
};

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
    /// The squared distances of such a kernel, of which an indefinite one makes some negative.
    KernelDistances,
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
}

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

    /// The matrix that it is to get.
    fn input(&self) -> Input;

    /// What a fit with this setting needs on data of this size, or why there can be none. It is asked
    /// before the first fit, and with a size of 0 before the data are read.
    fn needs(&self, _setting: &Setting, _size: Size) -> Result<Needs, Refusal> {
        Ok(Needs::default())
    }

    #[doc(hidden)]
    fn abilities(&self) -> Abilities {
        Abilities::default()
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

/// What a fit needs besides its input.
#[derive(Clone, Copy, Debug)]
pub struct Needs {
    /// False for a model of clusters, which can do without labels.
    pub labels: bool,
    /// The most bytes that it takes, if they grow faster than the objects.
    pub memory: usize,
}

impl Default for Needs {
    fn default() -> Self {
        Self { labels: true, memory: 0 }
    }
}

/// For [`Learner::restore`], where the model is saved by serde.
fn restored<M: Model + DeserializeOwned + 'static>(saved: &Json) -> Option<Box<dyn Model>> {
    Some(Box::new(M::deserialize(saved).ok()?))
}

/// A fitted classifier.
pub trait Model: Send + Sync {
    /// One prediction for each of `objects`, which are rows of the `matrix`. The training objects have
    /// the columns that they had in training. It must read only those rows, and of them the
    /// [`columns`](Self::columns) that it names.
    fn predict(&self, matrix: &Matrix, objects: &[usize]) -> Vec<Prediction>;

    /// The training objects whose columns it reads, such as its prototypes. Only these are computed for
    /// new objects, and saved with the model. By default it reads all, and of a kernel the diagonal too.
    fn columns(&self) -> Option<Vec<usize>> {
        None
    }

    /// What the results show of it.
    fn summary(&self) -> Summary {
        Summary::default()
    }

    /// All that predictions need, for `runner fit`.
    fn save(&self) -> Option<Json> {
        None
    }

    /// How it mixes the components that it was fitted on. It then predicts from the mixed matrix.
    #[doc(hidden)]
    fn mixture(&self) -> Option<&Mixture> {
        None
    }

    /// What figures show of a model on vectors. The plane is drawn only for one split.
    #[doc(hidden)]
    fn insight(&self, _training: &Training, _with_plane: bool) -> Insight {
        Insight::default()
    }
}

/// What the results show of a fitted model.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    /// The objects that serve as prototypes.
    pub prototypes: Vec<usize>,
    /// The number of prototypes, where they are no objects.
    pub size: usize,
    /// What training maximised.
    pub objective: Option<f64>,
    /// How training got to that.
    pub trace: Trace,
    /// False if training stopped at a limit before it was done.
    pub converged: bool,
    /// The values that the fit gave to parameters left at `"auto"`.
    pub derived: Setting,
}

impl Default for Summary {
    fn default() -> Self {
        Self {
            prototypes: Vec::new(),
            size: 0,
            objective: None,
            trace: Trace::default(),
            converged: true,
            derived: Setting::default(),
        }
    }
}

impl Summary {
    /// Of a model that training has led to the last objective of this `trace`.
    fn after(trace: &Trace) -> Self {
        Self {
            objective: trace.0.last().map(|&(_, objective)| objective),
            trace: trace.clone(),
            ..Self::default()
        }
    }

    fn with_sigma(self, sigma: Option<f64>) -> Self {
        let with = |sigma| self.derived.clone().with("sigma", Value::Number(sigma));
        Self { derived: sigma.map_or(self.derived.clone(), with), ..self }
    }
}
