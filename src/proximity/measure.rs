//! Measures, which compare two objects of one kind, and their registry.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use super::{Collection, Kind, blocks::Source, compression::Ncd, edit::Edit, vdm::Vdm, vectors};
use crate::{
    parameter::{Domain, Parameter, Setting, Value},
    problem::Refusal,
};

/// The parameter that names a measure. The parameter for its option `sigma` is `measure.sigma`.
pub const MEASURE: &str = "measure";
/// The default of an option that follows the data's scale or purpose, so that a spec has to set it.
pub const NEEDED: &str = "needed";

/// The registry. The first measure for a kind is that kind's default.
pub fn measures() -> impl Iterator<Item = &'static dyn Measure> + Clone {
    const OTHERS: &[&dyn Measure] = &[&Vdm, &Edit, &Ncd];
    vectors::MEASURES.iter().map(|measure| measure as _).chain(OTHERS.iter().copied())
}

pub trait Measure: Sync {
    /// Its `type` in a spec.
    fn name(&self) -> &'static str;

    /// The kinds of object that it compares.
    fn kinds(&self) -> &'static [Kind];

    /// Its options, each named like `measure.sigma`.
    fn parameters(&self) -> Vec<Parameter> {
        Vec::new()
    }

    /// What it is with these options, unless they don't go together.
    fn properties(&self, setting: &Setting) -> Result<Properties, Refusal>;

    /// Refuses objects for which it has no value. `name` gives an object's name from its number.
    fn check(
        &self,
        _setting: &Setting,
        _objects: &dyn Collection,
        _name: &dyn Fn(usize) -> String,
    ) -> Result<(), Refusal> {
        Ok(())
    }

    fn fit(
        &self,
        setting: &Setting,
        objects: &dyn Collection,
        basis: Basis,
    ) -> Result<Box<dyn FittedMeasure>, String>;
}

/// A measure with all that it has estimated. A saved model stores it under its type's name.
#[typetag::serde]
pub trait FittedMeasure: Send + Sync {
    /// The proximities among these objects.
    fn among(&self, objects: &dyn Collection) -> Result<Source, String>;
}

pub struct Properties {
    /// In a paper's words, as in "the edit distance".
    pub title: String,
    /// Dissimilarities, similarities or a kernel.
    pub gives: Kind,
    pub is_symmetric: bool,
    pub fitted_on: FittedOn,
    /// True if its values are in a power of the objects' unit, and so can leave single precision.
    pub has_unit: bool,
    /// True if a whole matrix of it is worth its room in the cache.
    pub is_costly: bool,
}

impl Properties {
    /// Of a symmetric dissimilarity that estimates nothing.
    pub fn titled(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            gives: Kind::Dissimilarity,
            is_symmetric: true,
            fitted_on: FittedOn::Nothing,
            has_unit: false,
            is_costly: false,
        }
    }
}

/// What a measure or a step learns from.
#[derive(Clone, Debug, PartialEq)]
pub enum FittedOn {
    /// It is the same for every split.
    Nothing,
    /// The training objects without their labels, so one fit serves a split's inner folds too.
    Objects,
    /// The training objects with their labels.
    Labels,
    /// The training objects of the class with this label.
    Class(String),
}

/// The objects that [`FittedOn`] asks for, in rising order. Only [`FittedOn::Labels`] gets labels.
#[derive(Clone, Copy)]
pub struct Basis<'a> {
    pub objects: &'a [usize],
    pub labels: &'a [usize],
}

#[cfg(feature = "internals")]
impl<'a> Basis<'a> {
    pub fn unlabelled(objects: &'a [usize]) -> Self {
        Self { objects, labels: &[] }
    }
}

/// A measure with a value for each of its options. It is stored as a spec writes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Map<String, Json>", try_from = "Map<String, Json>")]
pub struct Measurement(Setting);

impl Measurement {
    /// The measure that `setting` names, with the options that it sets and the defaults of the others.
    pub fn new(setting: &Setting) -> Result<Self, Refusal> {
        let unknown = || ["the measure is unknown".into(), "use a newer version".into()];
        let parameters = named(setting).ok_or_else(unknown)?.parameters();
        let is_own = |name: &str| name == MEASURE || parameters.iter().any(|own| own.name == name);
        let measurement = Self(Setting::defaults(&parameters).merged(&setting.only(is_own)));
        let name = measurement.measure().name();
        if let Some((parameter, _)) =
            measurement.0.iter().find(|(_, value)| **value == NEEDED.into())
        {
            let option = option(parameter);
            return Err([
                format!("this measure needs `{option}`"),
                format!("write `measure = {{ type = \"{name}\", {option} = 0.5 }}`"),
            ]);
        }
        measurement.measure().properties(&measurement.0)?;
        Ok(measurement)
    }

    pub fn measure(&self) -> &'static dyn Measure {
        named(&self.0).expect("checked in `new`")
    }

    pub fn setting(&self) -> &Setting {
        &self.0
    }

    pub fn properties(&self) -> Properties {
        self.measure().properties(&self.0).expect("checked in `new`")
    }

    /// The proximities of all pairs, once it is fitted on the `basis`.
    #[cfg(feature = "internals")]
    pub fn matrix(&self, objects: &dyn Collection, basis: Basis) -> Result<super::Matrix, String> {
        let all = Vec::from_iter(0..objects.count());
        self.measure().fit(&self.0, objects, basis)?.among(objects)?.block(&all, &all)
    }

    /// As [`Measure::check`].
    pub fn check(
        &self,
        objects: &dyn Collection,
        name: &dyn Fn(usize) -> String,
    ) -> Result<(), Refusal> {
        self.measure().check(&self.0, objects, name)
    }
}

fn named(setting: &Setting) -> Option<&'static dyn Measure> {
    measures().find(|measure| setting.get(MEASURE) == Some(&measure.name().into()))
}

/// A parameter's key in a measure's table: `sigma` for `measure.sigma`, and `type` for `measure`.
pub fn option(parameter: &str) -> &str {
    parameter.split_once('.').map_or("type", |(_, option)| option)
}

impl From<Measurement> for Map<String, Json> {
    fn from(Measurement(setting): Measurement) -> Self {
        setting.iter().map(|(name, value)| (option(name).into(), value.json())).collect()
    }
}

impl TryFrom<Map<String, Json>> for Measurement {
    type Error = String;

    fn try_from(table: Map<String, Json>) -> Result<Self, String> {
        let name = table.get(option(MEASURE)).and_then(Json::as_str).unwrap_or_default();
        let mut setting = Setting::default().with(MEASURE, name.into());
        for Parameter { name, domain, .. } in
            named(&setting).map(Measure::parameters).unwrap_or_default()
        {
            let Some(json) = table.get(option(name)) else { continue };
            let value = match (json.as_f64(), domain) {
                (Some(count), Domain::Count { .. }) => Value::Count(count as usize),
                (Some(number), _) => Value::Number(number),
                (None, _) => {
                    Value::Word(json.as_str().map_or_else(|| json.to_string(), Into::into))
                }
            };
            setting = setting.with(name, value);
        }
        Self::new(&setting).map_err(|[cause, _]| cause)
    }
}
