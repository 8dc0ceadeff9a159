//! The parameters that several learners share.

use super::cost::SIGMOID_WIDTH;
use crate::{
    parameter::{AUTO, Domain, Parameter, Value},
    proximity::MAX_OBJECTS,
};

/// The parameter with the label of [`Training::positive`](super::Training::positive).
pub const POSITIVE: &str = "positive";

impl Parameter {
    pub(super) fn prototypes_per_class() -> Self {
        Self {
            name: "prototypes_per_class",
            domain: Domain::Count { min: 1, max: MAX_OBJECTS },
            default: Value::Count(1),
            help: "a class with fewer training objects gets one for each",
        }
    }

    pub(super) fn restarts() -> Self {
        Self {
            name: "restarts",
            domain: Domain::Count { min: 0, max: 10_000 },
            default: Value::Count(0),
            help: "further fits from random starts; the highest training objective wins",
        }
    }

    pub(super) fn gaussian_width() -> Self {
        let help = "width of the Gaussians, `exp(−d/2σ²)`";
        Self { name: "sigma", domain: Domain::Above(0.0), default: AUTO.into(), help }
    }

    pub(super) fn sigmoid_width() -> Self {
        let help = "width of the sigmoid of `κ`";
        Self {
            name: "sigma",
            domain: Domain::Above(0.0),
            default: Value::Number(SIGMOID_WIDTH),
            help,
        }
    }
}
