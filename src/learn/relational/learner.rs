//! The relational and kernel classifiers as a spec names them, with their parameters.

use serde_json::Value as Json;

use super::{Family, Relational, RelationalModel};
use crate::{
    learn::FINGERPRINT,
    learn::{
        Domain, Input, Learner, Model, Needs, Parameter, Refusal, Setting, Size, Training, Value,
    },
    proximity::{MAX_OBJECTS, Matrix},
};

#[derive(Clone, Copy, Debug)]
pub enum Form {
    Relational,
    Kernel,
}

#[derive(Clone, Copy, Debug)]
pub enum Method {
    Glvq(Form),
    Rslvq(Form),
}

impl Method {
    pub const ALL: [Self; 4] = [
        Self::Glvq(Form::Relational),
        Self::Rslvq(Form::Relational),
        Self::Glvq(Form::Kernel),
        Self::Rslvq(Form::Kernel),
    ];

    /// The classifier that a full `setting` describes.
    pub fn configure(self, setting: &Setting) -> Relational {
        let sigma = setting.number("sigma");
        Relational {
            family: match self {
                Self::Glvq(_) => Family::Glvq { sigma: sigma.expect("only RSLVQ takes `auto`") },
                Self::Rslvq(_) => Family::Rslvq { sigma },
            },
            prototypes_per_class: setting.count("prototypes_per_class"),
            epochs: setting.count("epochs"),
            coefficients: setting.limit("coefficients"),
        }
    }
}

impl Learner for Method {
    fn name(&self) -> &'static str {
        match self {
            Self::Glvq(Form::Relational) => "relational-glvq",
            Self::Rslvq(Form::Relational) => "relational-rslvq",
            Self::Glvq(Form::Kernel) => "kernel-glvq",
            Self::Rslvq(Form::Kernel) => "kernel-rslvq",
        }
    }

    fn title(&self) -> &'static str {
        match self {
            Self::Glvq(Form::Relational) => "relational generalized LVQ",
            Self::Rslvq(Form::Relational) => "relational robust soft LVQ",
            Self::Glvq(Form::Kernel) => "kernel generalized LVQ",
            Self::Rslvq(Form::Kernel) => "kernel robust soft LVQ",
        }
    }

    fn parameters(&self) -> Vec<Parameter> {
        vec![
            Parameter::prototypes_per_class(),
            match self {
                Self::Glvq(_) => Parameter::sigmoid_width(),
                Self::Rslvq(_) => Parameter::gaussian_width(),
            },
            Parameter {
                name: "epochs",
                domain: Domain::Count { min: 0, max: 100_000 },
                default: Value::Count(50),
                help: "gradient steps, each on all training objects",
            },
            Parameter::limit(
                "coefficients",
                MAX_OBJECTS,
                "each trained prototype keeps this many of its largest",
            ),
        ]
    }

    fn input(&self) -> Input {
        let (Self::Glvq(form) | Self::Rslvq(form)) = self;
        match form {
            Form::Relational => Input::SymmetricDissimilarities,
            Form::Kernel => Input::KernelDistances,
        }
    }

    /// A copy of the training block.
    fn needs(&self, _: &Setting, size: Size) -> Result<Needs, Refusal> {
        Ok(Needs { memory: Matrix::memory(size.training), ..Needs::default() })
    }

    fn restore(&self, saved: &Json) -> Option<Box<dyn Model>> {
        crate::learn::restored::<RelationalModel>(saved)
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
