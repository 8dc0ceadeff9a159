//! What some built-in learners can do beyond a fit on one whole matrix, and the parameters for that.

use super::{APPROXIMATE, Domain, LANDMARKS, Parameter, Prediction, Setting, Training, Value};
use crate::proximity::mixture::Mixing;

/// The parameter that asks for [`Training::components`].
pub const MIXTURE: &str = "mixture";

/// Passes on, for each of the settings in turn, what a fit would predict for the objects.
pub type Sweep = fn(&Training, &[&Setting], &[usize], &mut dyn FnMut(Vec<Prediction>));

#[derive(Clone, Copy, Default)]
pub struct Abilities {
    /// True if it can mix a data set's several proximities.
    pub mixes: bool,
    pub streaming: Streaming,
    /// A way to try a whole grid, where that costs little more than one setting does.
    pub sweep: Option<Sweep>,
}

impl Abilities {
    /// The parameters that a model takes on a data set with several proximities.
    pub fn mixture_parameters(self) -> Vec<Parameter> {
        let help = "gives each component the mean 1 on the training objects";
        let all = [
            Parameter::choice(MIXTURE, &Mixing::NAMED, "how all proximities are mixed"),
            Parameter { default: Value::Flag(true), ..Parameter::flag("rescale", help) },
        ];
        all.into_iter().filter(|_| self.mixes).collect()
    }
}

/// How a learner does on blocks of proximities.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Streaming {
    #[default]
    Never,
    Exactly,
    InPatches,
}

impl Streaming {
    /// The parameters that a model takes besides its own, once it sets the first of them.
    pub fn parameters(self) -> Vec<Parameter> {
        let count = |name, min, max, default, help| Parameter {
            name,
            domain: Domain::Count { min, max },
            default: Value::Count(default),
            help,
        };
        let all = [
            Parameter::flag(APPROXIMATE, "holds no whole matrix"),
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
