//! `preprocess`: what is done to the data before a model gets them.

use super::{proximities::PROXIMITY, section::Section, tree::Item, values::parameter_section};
use crate::{
    dag::Key,
    data::{Description, Measurement},
    estimator::route_to,
    learn::{Input, MIXTURE, Refusal, Setting},
    problem::Result,
    proximity::measure::MEASURE,
    steps::{self, Route},
};

pub const PREPROCESS: &str = "preprocess";

pub fn section<'a>(item: Option<&'a Item>, datasets: &[&str]) -> Result<Section<'a>> {
    parameter_section(item, "`preprocess`", (&steps::parameters(), &[]), datasets)
}

/// The steps from a data set to one learner, under one setting.
pub struct Preprocess {
    /// One, but one for each proximity of a mixture, and none for a learner that ignores the objects.
    pub routes: Vec<Route>,
    /// Equal for those that give the same.
    pub key: Key,
}

impl Preprocess {
    /// `model` is the name of the one that takes this `input`.
    pub fn new(
        data: &Description,
        setting: &Setting,
        input: Input,
        model: &str,
    ) -> Result<Self, Refusal> {
        let is_named =
            |(name, _): &(String, _)| setting.get(PROXIMITY) == Some(&name.as_str().into());
        let numbers = match setting.get(MIXTURE) {
            Some(_) => (0..data.proximities.len()).collect(),
            None => vec![data.proximities.iter().position(is_named).unwrap_or(0)],
        };
        let mut routes = Vec::new();
        for number in numbers {
            routes.extend(route_to(input, &format!("model `{model}`"), || {
                route(data, number, setting)
            })?);
        }
        let texts = routes.iter().map(|route| {
            format!("{:?}", (route.proximity, &route.links, route.fits_on_all, route.landmarks))
        });
        Ok(Self {
            key: Key::of("routes", (Vec::from_iter(texts), input == Input::Posteriors)),
            routes,
        })
    }

    pub fn is_mixture(&self) -> bool {
        self.routes.len() > 1
    }

    pub fn is_approximate(&self) -> bool {
        self.routes.iter().any(|route| route.landmarks.is_some())
    }

    /// False if the learner gets the objects' own features, or nothing of them.
    pub fn has_proximities(&self) -> bool {
        self.routes
            .iter()
            .any(|route| route.measurement.is_none() || route.measure_place().is_some())
    }
}

/// The steps that `setting` asks for, from the data set's proximity of this `number` or from a measure
/// that the setting names.
pub fn route(data: &Description, number: usize, setting: &Setting) -> Result<Route, Refusal> {
    let mut start = match setting.get(MEASURE) {
        Some(_) => Route::start(data.kind, Some(Measurement::new(setting)?)),
        None => data.part(number).route(),
    };
    start.proximity = number;
    start.preprocessed(setting)
}
