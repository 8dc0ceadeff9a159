//! Whether a learner can do without the whole matrix.

use super::{APPROXIMATE, Domain, LANDMARKS, Parameter, Value};

/// How a learner does on blocks of proximities.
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
