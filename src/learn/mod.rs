//! Classifiers: the [`Learner`] trait, what a learner may see, and the registry of known ones.

pub mod bayes;
pub mod command;
pub mod cost;
mod decision;
mod frame;
pub mod insight;
pub mod knn;
pub mod median;
mod neighbour;
mod parameter;
pub mod relational;
pub mod svm;
mod trace;
pub mod unsupervised;
pub mod vector;

use std::{borrow::Cow, sync::Arc};

use insight::Insight;
pub use parameter::{
    ALL, APPROXIMATE, AUTO, Domain, LANDMARKS, MIXTURE, POSITIVE, Parameter, Setting, UNSET, Value,
};
use serde::de::DeserializeOwned;
use serde_json::Value as Json;
pub use trace::Trace;

pub use crate::metrics::Prediction;
use crate::proximity::{Matrix, blocks::Blocks, mixture::Mixture};

/// What a learner takes. The data are converted to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
}

impl Input {
    /// Equal for those that get the same matrix.
    pub(crate) fn family(self) -> u8 {
        (if self == Self::SymmetricDissimilarities { Self::Dissimilarities } else { self }) as u8
    }
}

/// How a learner does on [`Blocks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Streaming {
    Never,
    Exactly,
    InPatches,
}

impl Streaming {
    /// Those that a model takes besides, once it sets the first.
    pub fn parameters(self) -> Vec<Parameter> {
        let count = |name, min, max, default, help| Parameter {
            name,
            domain: Domain::Count { min, max },
            default: Value::Count(default),
            help,
        };
        let all = [
            Parameter {
                name: APPROXIMATE,
                domain: Domain::Flag,
                default: Value::Flag(false),
                help: "holds no whole matrix",
            },
            count(LANDMARKS, 2, 10_000, 500, "the objects from which a correction is approximated"),
            count("patch", 2, 50_000, 1000, "the objects whose matrix proposes swaps"),
            count("rounds", 0, 10_000, 20, "the patches after the first"),
        ];
        match self {
            Self::Never => Vec::new(),
            Self::Exactly => all[..2].into(),
            Self::InPatches => all.into(),
        }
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

/// The training objects as a view of a matrix over all objects. It holds no other object's label.
#[derive(Clone, Copy)]
pub struct Training<'a> {
    matrix: &'a Matrix,
    /// By object: its column, where the matrix has only some.
    places: &'a [usize],
    /// In place of the matrix.
    blocks: Option<&'a dyn Blocks>,
    /// In rising order.
    pub objects: &'a [usize],
    /// The class of each of `objects`.
    pub labels: &'a [usize],
    /// The objects that the model will be asked about, for a program that can't keep one.
    pub(crate) test: &'a [usize],
    /// The class that a learner's parameter `positive` names.
    pub positive: Option<usize>,
    /// Each proximity's matrix, for a learner with a [`MIXTURE`].
    #[doc(hidden)]
    pub components: &'a [&'a Matrix],
}

impl<'a> Training<'a> {
    /// `objects` are rows of the `matrix` in rising order, and `labels` their classes.
    pub fn new(matrix: &'a Matrix, objects: &'a [usize], labels: &'a [usize]) -> Self {
        assert_eq!(objects.len(), labels.len(), "one label per training object");
        Self {
            matrix,
            places: &[],
            blocks: None,
            objects,
            labels,
            test: &[],
            positive: None,
            components: &[],
        }
    }

    /// For a learner that streams.
    #[doc(hidden)]
    pub fn on_blocks(blocks: &'a dyn Blocks, objects: &'a [usize], labels: &'a [usize]) -> Self {
        Self { blocks: Some(blocks), ..Self::new(Matrix::EMPTY, objects, labels) }
    }

    pub(crate) fn with_test(self, test: &'a [usize]) -> Self {
        Self { test, ..self }
    }

    #[doc(hidden)]
    pub fn with_positive(self, positive: Option<usize>) -> Self {
        Self { positive, ..self }
    }

    #[doc(hidden)]
    pub fn with_components(self, components: &'a [&'a Matrix]) -> Self {
        Self { components, ..self }
    }

    /// The length of a column, which has rows for test objects too. Learners must ignore those.
    pub fn rows(&self) -> usize {
        self.matrix.size()
    }

    /// The proximity of every object to the training object `prototype`.
    pub fn column(&self, prototype: usize) -> &'a [f32] {
        self.matrix.column(self.places.get(prototype).copied().unwrap_or(prototype))
    }

    /// The class of a training object.
    pub fn label(&self, object: usize) -> usize {
        self.labels[self.objects.binary_search(&object).expect("a training object")]
    }

    /// The objects by class, in the order of each class's first object. There must be two classes.
    pub fn members(&self) -> Result<Vec<Vec<usize>>, String> {
        let members = members_by_class(self.objects.iter().copied(), self.labels);
        if members.len() < 2 {
            return Err("the training objects are all of one class".into());
        }
        Ok(members)
    }
}

/// Groups `objects` by their `labels`. Classes come in the order of their first object, so that
/// nothing depends on what they are called.
pub fn members_by_class(
    objects: impl IntoIterator<Item = usize>,
    labels: &[usize],
) -> Vec<Vec<usize>> {
    let mut places = vec![None; class_count(labels)];
    let mut members: Vec<Vec<usize>> = Vec::new();
    for (object, &label) in objects.into_iter().zip(labels) {
        let place = *places[label].get_or_insert_with(|| {
            members.push(Vec::new());
            members.len() - 1
        });
        members[place].push(object);
    }
    members
}

/// The length of a table that `labels` can index.
pub fn class_count(labels: &[usize]) -> usize {
    labels.iter().max().map_or(0, |last| last + 1)
}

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
        registry.with(knn::Knn).with(svm::Svm).with(bayes::Bayes)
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
