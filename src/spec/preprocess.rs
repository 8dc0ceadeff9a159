//! `preprocess`: what is done to the proximities before a model gets them.

use super::{section::Section, tree::Item, values::parameter_section};
use crate::{
    learn::{APPROXIMATE, Domain, LANDMARKS, Parameter, Setting, Value},
    problem::Result,
    proximity::{MAX_OBJECTS, correction::Correction},
};

pub const PREPROCESS: &str = "preprocess";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Preprocess {
    /// The number of the data set's proximity that it starts from, or `None` for each of them.
    pub proximity: Option<usize>,
    pub noise_features: usize,
    pub standardize: bool,
    pub symmetrize: bool,
    pub power: f64,
    pub embedding: Embed,
    pub dimensions: Option<usize>,
    pub correction: Correction,
    pub scope: Scope,
    /// If the model is approximate: the objects from which a correction is.
    pub landmarks: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Embed {
    None,
    PseudoEuclidean,
    Rows,
}

impl Embed {
    pub(super) const NAMED: [(&str, Self); 3] =
        [("none", Self::None), ("pseudo-euclidean", Self::PseudoEuclidean), ("rows", Self::Rows)];
}

/// The objects on which the steps that read no labels are fitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Training,
    All,
}

impl Scope {
    const NAMED: [(&str, Self); 2] = [("training", Self::Training), ("all", Self::All)];
}

impl Default for Preprocess {
    /// It changes nothing.
    fn default() -> Self {
        Self::new(&Setting::defaults(&Self::parameters()))
    }
}

impl Preprocess {
    /// In the order of the steps.
    pub fn parameters() -> Vec<Parameter> {
        vec![
            Parameter {
                name: "noise_features",
                domain: Domain::Count { min: 0, max: 10_000 },
                default: Value::Count(0),
                help: "adds so many features of standard normal noise to vectors",
            },
            Parameter {
                name: "standardize",
                domain: Domain::Flag,
                default: Value::Flag(false),
                help: "gives each feature of vectors the mean 0 and the deviation 1",
            },
            Parameter {
                name: "symmetrize",
                domain: Domain::Flag,
                default: Value::Flag(false),
                help: "takes the mean of `(i, j)` and `(j, i)`",
            },
            Parameter {
                name: "power",
                domain: Domain::Above(0.0),
                default: Value::Number(1.0),
                help: "exponent for the first dissimilarities on the way to the model",
            },
            Parameter::choice("embedding", &Embed::NAMED, "turns the objects into vectors"),
            Parameter::limit(
                "dimensions",
                MAX_OBJECTS,
                "the axes of the pseudo-Euclidean embedding to keep, largest first",
            ),
            Parameter::choice(
                "correction",
                &Correction::NAMED,
                "makes the kernel positive semi-definite",
            ),
            Parameter::choice("scope", &Scope::NAMED, "the objects that these steps are fitted on"),
        ]
    }

    pub fn new(setting: &Setting) -> Self {
        Self {
            proximity: Some(0),
            noise_features: setting.count("noise_features"),
            standardize: setting.flag("standardize"),
            symmetrize: setting.flag("symmetrize"),
            power: setting.number("power").expect("`power` takes no word"),
            embedding: setting.choice("embedding", &Embed::NAMED),
            dimensions: setting.limit("dimensions"),
            correction: setting.choice("correction", &Correction::NAMED),
            scope: setting.choice("scope", &Scope::NAMED),
            landmarks: (setting.get(APPROXIMATE) == Some(&Value::Flag(true)))
                .then(|| setting.count(LANDMARKS)),
        }
    }

    /// Whether it has no embedding and no correction, so that each value is changed on its own.
    pub fn is_direct(self) -> bool {
        (self.embedding, self.correction) == (Embed::None, Correction::None)
    }

    pub(super) fn section<'a>(item: Option<&'a Item>, datasets: &[&str]) -> Result<Section<'a>> {
        parameter_section(item, "`preprocess`", (&Self::parameters(), &[]), datasets)
    }
}
