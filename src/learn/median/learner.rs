//! The median classifiers as a spec names them, with their parameters.

use serde_json::Value as Json;

use super::{Form, Goal, Median, MedianModel, Objective, Optimizer, Patches, Search, Start};
use crate::{
    learn::FINGERPRINT,
    learn::{
        APPROXIMATE, AUTO, Abilities, Domain, Input, Learner, MIXTURE, Model, Needs, POSITIVE,
        Parameter, Refusal, Setting, Size, Streaming, Training, Value,
    },
    metrics::Rate,
    proximity::{
        Matrix,
        mixture::{Mixing, Mixture},
    },
};

const GOALS: [(&str, Goal); 9] = [
    ("fbeta", Goal::Rate(Rate::F { beta: 1.0 })),
    ("tpr", Goal::Rate(Rate::Tpr)),
    ("tnr", Goal::Rate(Rate::Tnr)),
    ("ppv", Goal::Rate(Rate::Ppv)),
    ("npv", Goal::Rate(Rate::Npv)),
    ("jaccard", Goal::Rate(Rate::Jaccard)),
    ("g-measure", Goal::Rate(Rate::GMeasure)),
    ("mcc", Goal::Rate(Rate::Matthews)),
    ("auroc", Goal::Auroc),
];

#[derive(Clone, Copy, Debug)]
pub enum Method {
    Rslvq,
    Glvq1,
    Glvq2,
    Npc,
    Metric,
}

impl Method {
    pub const ALL: [Self; 5] = [Self::Rslvq, Self::Glvq1, Self::Glvq2, Self::Npc, Self::Metric];

    fn own_parameters(self) -> Vec<Parameter> {
        let number = |name, above, default, help| Parameter {
            name,
            domain: Domain::Above(above),
            default,
            help,
        };
        match self {
            Self::Rslvq => vec![Parameter::gaussian_width()],
            Self::Glvq1 => vec![number("alpha", 2.0, Value::Number(4.0), "offset in `ln(α − κ)`")],
            Self::Glvq2 => vec![Parameter::sigmoid_width()],
            Self::Npc => Vec::new(),
            Self::Metric => vec![
                Parameter::choice("objective", &GOALS, "the metric that training raises"),
                number(
                    "beta",
                    0.0,
                    Value::Number(1.0),
                    "how much more recall counts than precision in `fbeta`",
                ),
                Parameter::choice("form", &Form::NAMED, "how an object gets its score"),
                number("sigma", 0.0, AUTO.into(), "as for mglvq2 or mrslvq, by the `form`"),
                Parameter {
                    name: POSITIVE,
                    domain: Domain::Name,
                    default: "validation.positive".into(),
                    help: "the class that is set against the rest",
                },
            ],
        }
    }

    /// The classifier that a full `setting` describes.
    pub fn configure(self, setting: &Setting) -> Median {
        let number = |name| setting.number(name).expect("it takes no word");
        Median {
            objective: match self {
                Self::Rslvq => Objective::Rslvq { sigma: setting.number("sigma") },
                Self::Glvq1 => Objective::Glvq1 { alpha: number("alpha") },
                Self::Glvq2 => Objective::Glvq2 { sigma: number("sigma") },
                Self::Npc => Objective::Npc,
                Self::Metric => Objective::Metric {
                    goal: match setting.choice("objective", &GOALS) {
                        Goal::Rate(Rate::F { .. }) => Goal::Rate(Rate::F { beta: number("beta") }),
                        goal => goal,
                    },
                    form: setting.choice("form", &Form::NAMED),
                    sigma: setting.number("sigma"),
                },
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
            Self::Metric => "median-measure",
        }
    }

    fn title(&self) -> &'static str {
        match self {
            Self::Rslvq => "median robust soft LVQ",
            Self::Glvq1 => "median generalized LVQ with the logarithmic objective",
            Self::Glvq2 => "median generalized LVQ with the sigmoid objective",
            Self::Npc => "the median nearest-prototype classifier",
            Self::Metric => "median LVQ for a metric of one class against the rest",
        }
    }

    fn parameters(&self) -> Vec<Parameter> {
        let optimizer = "`direct` accepts any swap that improves the objective. `gem`, the thesis's method, improves a lower bound, and often stops earlier";
        let shared = [
            Parameter::prototypes_per_class(),
            Parameter::choice("optimizer", &Optimizer::NAMED, optimizer),
            Parameter::choice("search", &Search::NAMED, "which improving swap is taken"),
            Parameter::choice("start", &Start::NAMED, "the first prototypes"),
            Parameter::restarts(),
        ];
        shared.into_iter().chain(self.own_parameters()).collect()
    }

    fn needs(&self, setting: &Setting, size: Size) -> Result<Needs, Refusal> {
        let Median { objective, optimizer, prototypes_per_class, .. } = self.configure(setting);
        if optimizer == Optimizer::Gem && !objective.has_bound() {
            return Err(["gEM can't climb `mcc` or `auroc`", "set `optimizer = \"direct\"`"]
                .map(Into::into));
        }
        if mixing(setting).is_some_and(|mixing| mixing != Mixing::Equal)
            && !objective.has_gradient()
        {
            return Err([
                "this objective has no gradient from which to learn a mixture",
                "set `mixture = \"equal\"`, or use a model such as mglvq2",
            ]
            .map(Into::into));
        }
        let memory = match setting.get(APPROXIMATE) == Some(&Value::Flag(true)) {
            true => Patches::memory(
                setting.count("patch"),
                prototypes_per_class * size.classes,
                size.objects,
            ),
            false => mixing(setting).map_or(0, |_| Matrix::memory(size.objects)),
        };
        Ok(Needs { memory, ..Needs::default() })
    }

    fn abilities(&self) -> Abilities {
        Abilities { mixes: true, streaming: Streaming::InPatches, sweep: None }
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
        let median = self.configure(setting);
        if let Some(blocks) = training.blocks {
            let patches =
                Patches { median, size: setting.count("patch"), rounds: setting.count("rounds") };
            return Ok(Box::new(patches.fit(training, blocks, seed)?));
        }
        let Some(mixing) = mixing(setting) else {
            return Ok(Box::new(median.fit(training, seed)?));
        };
        let basis = if setting.flag("rescale") { training.objects } else { &[] };
        let first = Mixture::new(mixing, training.components, basis);
        Ok(Box::new(median.fit_mixture(training, &first, seed)?))
    }
}

fn mixing(setting: &Setting) -> Option<Mixing> {
    setting.get(MIXTURE).map(|_| setting.choice(MIXTURE, &Mixing::NAMED))
}
