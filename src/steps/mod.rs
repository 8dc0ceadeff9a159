//! The steps between a data set and a learner: scalings, the measure, conversions, embeddings and
//! corrections.
//!
//! A [`Step`] is fitted on training objects, and gives a [`Fitted`] step. That is a value which can be
//! saved, and which transforms the [`Data`] of any objects. A [`Route`] lists the steps for one setting.

mod conversion;
mod correction;
mod data;
mod embedding;
mod features;
mod measured;
mod noise;
mod power;
mod rescale;
mod route;
mod standardize;
mod symmetrize;

use std::{fmt::Debug, sync::Arc};

pub use self::{
    conversion::{FromLargest, Maxima},
    correction::Correction,
    data::{Data, Form, Renumbered, shared},
    embedding::{Axes, EMBEDDING, PSEUDO_EUCLIDEAN},
    noise::Noise,
    rescale::Rescaling,
    route::{Applied, Link, Route, apply},
};
pub use crate::proximity::measure::{Basis, FittedOn};
use crate::{
    parameter::{Parameter, Setting},
    problem::Refusal,
};

/// The parameters that ask for no whole matrix, and for corrections from so many columns.
pub const APPROXIMATE: &str = "approximate";
pub const LANDMARKS: &str = "landmarks";
pub const SCOPE: &str = "scope";
/// True where the steps are fitted on the test objects too.
const SCOPES: [(&str, bool); 2] = [("training", false), ("all", true)];

/// The registry: what `preprocess` in a spec can ask for, in the order in which it is done.
const REGISTRY: &[Registration] = &[
    noise::REGISTRATION,
    standardize::REGISTRATION,
    symmetrize::REGISTRATION,
    power::REGISTRATION,
    embedding::REGISTRATION,
    correction::REGISTRATION,
];

struct Registration {
    parameters: fn() -> Vec<Parameter>,
    /// Adds to the route what the setting asks for, if anything.
    plan: fn(&Setting, &mut Route) -> Result<(), Refusal>,
}

/// The keys of `preprocess`.
pub fn parameters() -> Vec<Parameter> {
    let scope = Parameter::choice(SCOPE, &SCOPES, "the objects that these steps are fitted on");
    REGISTRY.iter().flat_map(|step| (step.parameters)()).chain([scope]).collect()
}

/// A step before it has seen any data. Its `Debug` text is its cache key, so that shows every field.
pub trait Step: Debug + Send + Sync {
    fn declaration(&self) -> Declaration;

    /// What it takes on data of this size, besides a matrix of its output.
    fn footprint(&self, size: Size) -> Footprint {
        Footprint::none(size)
    }

    /// `data` covers all objects, of which it may learn only from the `basis`.
    fn fit(&self, data: &Data, basis: Basis) -> Result<Arc<dyn Fitted>, String>;
}

/// A step with all that it has learned. A saved model stores it under its type's name, by its fields'.
#[typetag::serde]
pub trait Fitted: Send + Sync {
    /// Proximities should come out as blocks on demand, so that only what a model reads is computed.
    fn transform(self: Arc<Self>, data: &Data, rows: Rows) -> Result<Data, String>;

    /// A smaller step that does the same for new objects, if only their proximities to these training
    /// `objects` are asked of it.
    fn keeping(&self, _objects: &[usize]) -> Option<Arc<dyn Fitted>> {
        None
    }

    /// One step that does the work of this one and of the one before, which gave this `input`. Only new
    /// objects' proximities to these training `objects` will be asked of it, and not their own.
    fn merged(&self, _input: &Data, _objects: &[usize]) -> Option<Arc<dyn Fitted>> {
        None
    }
}

/// The objects that some data describe.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub count: usize,
    /// True unless these are the very objects that the step had when it was fitted.
    pub are_new: bool,
    /// The rows of the step's basis. New objects have none.
    pub training: &'a [usize],
}

impl Rows<'_> {
    fn all(self) -> Vec<usize> {
        (0..self.count).collect()
    }

    /// By row: true for a training object.
    fn mask(self) -> Vec<bool> {
        let mut mask = vec![false; self.count];
        self.training.iter().for_each(|&row| mask[row] = true);
        mask
    }
}

/// What a step needs and gives. Checks, keys and scheduling all follow from this.
pub struct Declaration {
    /// For logs.
    pub name: &'static str,
    pub fitted_on: FittedOn,
    /// The form of its output, if that is not the form of its input.
    pub gives: Option<Form>,
    pub symmetry: Symmetry,
    pub needs_non_negative: bool,
    /// True if it holds all proximities among the training objects, so that it can't be approximate.
    pub needs_matrix: bool,
    /// True if it can give a new object negative dissimilarities.
    pub can_be_negative: bool,
    /// True if its output is worth its room in the cache.
    pub is_costly: bool,
}

impl Declaration {
    /// Of a step that needs nothing, and keeps the form.
    fn new(name: &'static str, fitted_on: FittedOn) -> Self {
        Self {
            name,
            fitted_on,
            gives: None,
            symmetry: Symmetry::Keeps,
            needs_non_negative: false,
            needs_matrix: false,
            can_be_negative: false,
            is_costly: false,
        }
    }

    fn giving(self, form: Form) -> Self {
        Self { gives: Some(form), ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Symmetry {
    /// The output is symmetric if the input is.
    Keeps,
    Needs,
    Makes,
}

/// How large some data are.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Size {
    /// All objects, the test objects too.
    pub objects: usize,
    /// The most training objects in a fit.
    pub training: usize,
    /// The classes.
    pub classes: usize,
    /// The most features that an object has, or 0 for proximities.
    pub features: usize,
    /// The bytes that the objects themselves take.
    pub(crate) bytes: usize,
}

pub struct Footprint {
    /// The size of the step's output.
    pub size: Size,
    /// The bytes that the fitted step and its output hold, and those that it takes for a while.
    pub kept: usize,
    pub working: usize,
}

impl Footprint {
    fn none(size: Size) -> Self {
        Self { size, kept: 0, working: 0 }
    }

    /// Of a step that gives each object so many features.
    fn of_vectors(size: Size, features: usize) -> Self {
        let bytes = size.objects * features * size_of::<f64>();
        Self { size: Size { features, bytes, ..size }, kept: bytes, working: 0 }
    }

    /// The same for [`Data::Features`], which are in single precision.
    fn of_features(size: Size, features: usize) -> Self {
        Self {
            kept: size.objects * features * size_of::<f32>(),
            ..Self::of_vectors(size, features)
        }
    }
}
