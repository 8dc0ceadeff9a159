//! The median classifiers as a spec names them, with their parameters.

use serde_json::Value as Json;

use super::{Median, MedianModel, Objective, Optimizer, Search, Start};
use crate::{
    dag::FINGERPRINT,
    learn::{Domain, Input, Learner, Model, Parameter, Setting, Training, Value},
};

#[derive(Clone, Copy, Debug)]
pub enum Method {
    Rslvq,
    Glvq1,
    Glvq2,
    Npc,
}

impl Method {
    pub const ALL: [Self; 4] = [Self::Rslvq, Self::Glvq1, Self::Glvq2, Self::Npc];

    fn own_parameter(self) -> Option<Parameter> {
        match self {
            Self::Rslvq => Some(Parameter::gaussian_width()),
            Self::Glvq1 => Some(Parameter {
                name: "alpha",
                domain: Domain::Above(2.0),
                default: Value::Number(4.0),
                help: "offset in `ln(α − κ)`",
            }),
            Self::Glvq2 => Some(Parameter::sigmoid_width()),
            Self::Npc => None,
        }
    }

    /// The classifier that a full `setting` describes.
    pub fn configure(self, setting: &Setting) -> Median {
        let number = |name| setting.number(name).expect("only mrslvq takes `auto`");
        Median {
            objective: match self {
                Self::Rslvq => Objective::Rslvq { sigma: setting.number("sigma") },
                Self::Glvq1 => Objective::Glvq1 { alpha: number("alpha") },
                Self::Glvq2 => Objective::Glvq2 { sigma: number("sigma") },
                Self::Npc => Objective::Npc,
            },
            optimizer: setting.choice("optimizer", &Optimizer::NAMED),
            search: setting.choice("search", &Search::NAMED),
            prototypes_per_class: setting.count("prototypes_per_class"),
            start: setting.choice("start", &Start::NAMED),
            restarts: setting.count("restarts"),
        }
    }
}

impl Learner for Method {
    fn name(&self) -> &'static str {
        match self {
            Self::Rslvq => "mrslvq",
            Self::Glvq1 => "mglvq1",
            Self::Glvq2 => "mglvq2",
            Self::Npc => "mnpc",
        }
    }

    fn title(&self) -> &'static str {
        match self {
            Self::Rslvq => "median robust soft LVQ",
            Self::Glvq1 => "median generalized LVQ with the logarithmic objective",
            Self::Glvq2 => "median generalized LVQ with the sigmoid objective",
            Self::Npc => "the median nearest-prototype classifier",
        }
    }

    fn parameters(&self) -> Vec<Parameter> {
        let shared = [
            Parameter::prototypes_per_class(),
            Parameter::choice("optimizer", &Optimizer::NAMED, "what a swap has to raise"),
            Parameter::choice("search", &Search::NAMED, "which improving swap is taken"),
            Parameter::choice("start", &Start::NAMED, "the first prototypes"),
            Parameter {
                name: "restarts",
                domain: Domain::Count { min: 0, max: 10_000 },
                default: Value::Count(0),
                help: "further fits from random starts; the highest training objective wins",
            },
        ];
        shared.into_iter().chain(self.own_parameter()).collect()
    }

    fn input(&self) -> Input {
        Input::Dissimilarities
    }

    fn restore(&self, saved: &Json) -> Option<Box<dyn Model>> {
        crate::learn::restored::<MedianModel>(saved)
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
