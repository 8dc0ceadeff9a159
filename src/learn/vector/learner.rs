//! The vector classifiers as a spec names them, with their parameters.

use serde_json::Value as Json;

use super::{Cost, Lvq, Solver, VectorModel, Weighting};
use crate::{
    learn::FINGERPRINT,
    learn::{
        Domain, Input, Learner, Model, Needs, Parameter, Refusal, Setting, Size, Training, Value,
        unsupervised::Quantizer,
    },
    proximity::MAX_OBJECTS,
};

/// The most parameters in a model. L-BFGS keeps some thirty copies.
const MAX_PARAMETERS: usize = 5_000_000;
const SOLVERS: [(&str, bool); 2] = [("stochastic", false), ("lbfgs", true)];
const STARTS: [(&str, Option<Quantizer>); 5] = [
    ("means", None),
    ("kmeans", Some(Quantizer::Kmeans)),
    ("gmm", Some(Quantizer::Gmm)),
    ("neural-gas", Some(Quantizer::Gas)),
    ("gem-neural-gas", Some(Quantizer::GemGas)),
];
const ACTIVATIONS: [(&str, bool); 2] = [("sigmoid", true), ("identity", false)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Lvq1,
    Lvq21,
    Glvq,
    Rslvq,
    Snpc,
    Rlvq,
    Grlvq,
    Gmlvq,
}

use Method::*;

impl Method {
    pub const ALL: [Self; 8] = [Lvq1, Lvq21, Glvq, Rslvq, Snpc, Rlvq, Grlvq, Gmlvq];

    /// The classifier that a full `setting` describes.
    pub fn configure(self, setting: &Setting) -> Lvq {
        let number = |name| setting.number(name).unwrap_or(0.0);
        let has = |name| setting.get(name).is_some();
        Lvq {
            cost: match self {
                Lvq1 | Rlvq => Cost::Lvq1,
                Lvq21 => Cost::Lvq21 { window: number("window").min(1.0) },
                Glvq | Grlvq | Gmlvq => Cost::Glvq {
                    sigma: setting.choice("activation", &ACTIVATIONS).then(|| number("sigma")),
                },
                Rslvq => Cost::Rslvq { sigma: number("sigma") },
                Snpc => Cost::Snpc { sigma: number("sigma") },
            },
            weighting: match self {
                Rlvq | Grlvq => Weighting::Diagonal,
                Gmlvq => Weighting::Matrix(setting.limit("rank").unwrap_or(usize::MAX)),
                _ => Weighting::None,
            },
            is_local: has("local") && setting.flag("local"),
            solver: match has("solver") && setting.choice("solver", &SOLVERS) {
                true => Solver::Lbfgs,
                false => Solver::Stochastic {
                    rate: number("rate"),
                    relevance_rate: if has("relevance_rate") {
                        number("relevance_rate")
                    } else {
                        0.0
                    },
                },
            },
            start: setting.choice("start", &STARTS),
            prototypes_per_class: setting.count("prototypes_per_class"),
            epochs: setting.count("epochs"),
        }
    }

    fn names(self) -> [&'static str; 2] {
        match self {
            Lvq1 => ["lvq1", "LVQ1"],
            Lvq21 => ["lvq21", "LVQ2.1"],
            Glvq => ["glvq", "generalized LVQ"],
            Rslvq => ["rslvq", "robust soft LVQ"],
            Snpc => ["snpc", "the soft nearest-prototype classifier"],
            Rlvq => ["rlvq", "relevance LVQ"],
            Grlvq => ["grlvq", "generalized relevance LVQ"],
            Gmlvq => ["gmlvq", "generalized matrix LVQ"],
        }
    }
}

impl Learner for Method {
    fn name(&self) -> &'static str {
        self.names()[0]
    }

    fn title(&self) -> &'static str {
        self.names()[1]
    }

    fn parameters(&self) -> Vec<Parameter> {
        let number = |name, default, help| Parameter {
            name,
            domain: Domain::Above(0.0),
            default: Value::Number(default),
            help,
        };
        let (epochs, local) =
            (Domain::Count { min: 0, max: 100_000 }, "gives each prototype its own relevances");
        let relevance_rate = match self {
            Rlvq => 0.001,
            Grlvq => 0.2,
            _ => 0.02,
        };
        let (of_kappa, soft) = (&[Glvq, Grlvq, Gmlvq][..], &[Rslvq, Snpc][..]);
        let all: [(&[Self], _); 13] = [
            (&Self::ALL, Parameter::prototypes_per_class()),
            (
                &Self::ALL,
                Parameter {
                    name: "epochs",
                    domain: epochs,
                    default: Value::Count(50),
                    help: "looks at each training object",
                },
            ),
            (&Self::ALL, Parameter::choice("start", &STARTS, "the first prototypes of each class")),
            (&Self::ALL, number("rate", 0.02, "the first learning rate of the stochastic solver")),
            (&[Rlvq, Grlvq, Gmlvq], number("relevance_rate", relevance_rate, "the same for `Ω`")),
            (
                &[Glvq, Grlvq, Gmlvq, Rslvq, Snpc],
                Parameter::choice("solver", &SOLVERS, "how the cost is lowered"),
            ),
            (
                of_kappa,
                Parameter::choice("activation", &ACTIVATIONS, "the function of `κ` that is summed"),
            ),
            (&[Glvq, Grlvq], Parameter::sigmoid_width()),
            // A matrix soon clears a narrow sigmoid's slope of all objects, and then stops learning.
            (&[Gmlvq], Parameter { default: Value::Number(0.25), ..Parameter::sigmoid_width() }),
            (soft, Parameter::gaussian_width()),
            (
                &[Lvq21],
                number("window", 0.3, "how near a border an object must be; from 1 up, all are"),
            ),
            (&[Grlvq, Gmlvq], Parameter::flag("local", local)),
            (&[Gmlvq], Parameter::limit("rank", MAX_OBJECTS, "the rows of `Ω`")),
        ];
        all.into_iter()
            .filter(|(users, _)| users.contains(self))
            .map(|(_, parameter)| parameter)
            .collect()
    }

    fn input(&self) -> Input {
        Input::Features
    }

    fn needs(
        &self,
        setting: &Setting,
        size @ Size { features, .. }: Size,
    ) -> Result<Needs, Refusal> {
        let Lvq { weighting, is_local, prototypes_per_class, start, .. } = self.configure(setting);
        let matrices =
            if is_local { size.training.min(size.classes * prototypes_per_class) } else { 1 };
        if let Weighting::Matrix(rank) = weighting
            && rank.min(features) * features * matrices > MAX_PARAMETERS
        {
            return Err([
                format!("{features} features would take over {MAX_PARAMETERS} weights"),
                "limit `rank`".into(),
            ]);
        }
        start.map_or(Ok(()), |quantizer| quantizer.check(features)).map(|()| Needs::default())
    }

    fn restore(&self, saved: &Json) -> Option<Box<dyn Model>> {
        crate::learn::restored::<VectorModel>(saved)
    }

    fn fingerprint(&self) -> String {
        FINGERPRINT.into()
    }

    fn fit(
        &self,
        training: &Training,
        setting: &Setting,
        seed: u64,
    ) -> Result<Box<dyn Model>, String> {
        Ok(Box::new(self.configure(setting).fit(training, seed)?))
    }
}
