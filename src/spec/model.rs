//! `[[model]]`, and the layers from which each of its parameters gets its values.

use std::{path::Path, sync::Arc};

use super::{
    Preprocess, Published, command,
    datasets::Entry,
    measure,
    preprocess::{self, PREPROCESS},
    proximities::{self, PROXIMITY},
    section::{Section, per_dataset},
    tree::Item,
    validation::{Validation, budget_parameter, select_parameter},
    values::{names, parameter_section, value},
};
use crate::{
    command::COMMAND,
    learn::{APPROXIMATE, Learner, MIXTURE, POSITIVE, Parameter, Registry, Setting},
    problem::{Result, listed},
    proximity::measure::MEASURE,
    steps,
};

pub const BEST_OF: &str = "best_of";
/// Those that every model has.
pub const KEYS: [&str; 3] = ["name", "show", "published"];

/// What all models of a spec draw on.
pub struct Shared<'a> {
    pub defaults: Section<'a>,
    pub preprocess: Section<'a>,
    pub validation: &'a Validation<'a>,
    pub compare: &'a [&'static str],
    pub seed: u64,
}

pub enum Method<'a> {
    Learner(Arc<dyn Learner>),
    /// The names of the models to pick among.
    BestOf(&'a [Item]),
}

pub struct Model<'a> {
    pub name: &'a str,
    pub method: Method<'a>,
    /// Whether it has results of its own.
    pub show: bool,
    pub item: &'a Item,
    parameters: Section<'a>,
    preprocess: Section<'a>,
    published: &'a [Item],
}

/// On any data set.
pub fn parameters_of(learner: &dyn Learner) -> Vec<Parameter> {
    [
        learner.parameters(),
        vec![proximities::parameter(), measure::parameter()],
        learner.abilities().mixture_parameters(),
        learner.abilities().streaming.parameters(),
    ]
    .concat()
}

impl<'a> Model<'a> {
    pub fn read(
        item: &'a Item,
        registry: &Registry,
        datasets: &[&str],
        folder: &Path,
    ) -> Result<Self> {
        let table = item.table()?;
        let mut parameters = vec![select_parameter()];
        let mut keys = KEYS.to_vec();
        let (name, method, owner) = match table.one_of(&["type", BEST_OF])? {
            Some(members) if members.key == BEST_OF => {
                if members.items().is_empty() {
                    return Err(members.invalid("name the models to pick among"));
                }
                keys.push(BEST_OF);
                let name = item.required("name", "\"best\"")?;
                (name, Method::BestOf(members.items()), "a model with `best_of`".into())
            }
            _ => {
                let known = registry
                    .learners()
                    .iter()
                    .map(|learner| (learner.name(), Some(learner.clone())));
                let kind = item.required("type", "\"mglvq1\"")?;
                let (type_name, learner) =
                    kind.choice(&Vec::from_iter(known.chain([(COMMAND, None)])))?;
                parameters.push(budget_parameter());
                keys.extend(["type", PREPROCESS]);
                let learner = match learner {
                    Some(learner) => learner,
                    None => {
                        keys.extend(command::KEYS);
                        let known =
                            [&keys[..], &names(&parameters), &[PROXIMITY, MEASURE]].concat();
                        Arc::new(command::read(item, &known, folder)?)
                    }
                };
                parameters.splice(..0, parameters_of(&*learner));
                let name = table.get("name").unwrap_or(kind);
                (name, Method::Learner(learner), format!("model type {type_name}"))
            }
        };
        Ok(Self {
            name: name.name()?,
            parameters: parameter_section(Some(item), &owner, (&parameters, &keys), datasets)?,
            show: table.read("show", Item::flag)?.unwrap_or(true),
            preprocess: preprocess::section(table.get(PREPROCESS), datasets)?,
            published: per_dataset(table.get("published"), datasets)?,
            method,
            item,
        })
    }

    /// The learner's parameters, if it has a learner.
    pub fn parameters(&self) -> Vec<Parameter> {
        match &self.method {
            Method::Learner(learner) => parameters_of(&**learner),
            Method::BestOf(_) => Vec::new(),
        }
    }

    /// Each parameter of the preprocessing and of the learner, with the line that sets it on one
    /// data set, if any does.
    pub fn sources<'s>(
        &'s self,
        dataset: &'s Entry,
        shared: &'s Shared,
    ) -> Result<Vec<(Parameter, Option<&'s Item>)>> {
        let lineage = &dataset.lineage;
        let mut sources = Vec::new();
        let Method::Learner(learner) = &self.method else { return Ok(sources) };
        for parameter in steps::parameters() {
            let name = parameter.name;
            let of_dataset = dataset.preprocessing(name);
            let of_model = self.preprocess.get(name, lineage);
            if let (Some(_), Some(item)) = (of_dataset, of_model) {
                let cause = format!(
                    "data set `{}` and model `{}` both set `{name}`",
                    lineage[0], self.name
                );
                return Err(item.key_place.problem(cause, "set it in one of them"));
            }
            let item = of_dataset.or(of_model).or(shared.preprocess.get(name, lineage));
            sources.push((parameter, item));
        }
        for parameter in learner.parameters() {
            let name = parameter.name;
            let mut item =
                self.parameters.get(name, lineage).or(shared.defaults.get(name, lineage));
            if name == POSITIVE {
                item = Some(item.or(shared.validation.get(name, lineage)).ok_or_else(|| {
                    let cause =
                        format!("model `{}` needs a positive class on `{}`", self.name, lineage[0]);
                    self.item
                        .place
                        .problem(cause, "add `positive = \"LABEL\"` here or under [validation]")
                })?);
            }
            sources.push((parameter, item));
        }
        let streaming = learner.abilities().streaming.parameters();
        let get = |name| self.parameters.get(name, lineage).or(shared.defaults.get(name, lineage));
        if get(APPROXIMATE).is_some() {
            sources.extend(
                streaming.into_iter().map(|parameter| (parameter.clone(), get(parameter.name))),
            );
        } else if let Some(item) =
            streaming.iter().find_map(|parameter| self.parameters.get(parameter.name, lineage))
        {
            return Err(item.key_place.problem(
                format!("`{}` would have no effect", item.key),
                "set `approximate = true` beside it",
            ));
        }
        let of_proximities = self.of_proximities(&**learner, dataset)?.into_iter();
        sources
            .extend(of_proximities.map(|parameter| {
                (parameter.clone(), self.parameters.get(parameter.name, lineage))
            }));
        Ok(sources)
    }

    /// The parameters that say what it does with a data set's several proximities.
    fn of_proximities(&self, learner: &dyn Learner, dataset: &Entry) -> Result<Vec<Parameter>> {
        let Entry { lineage, description, .. } = dataset;
        let (name, names) =
            (&lineage[0], Vec::from_iter(description.proximities.iter().map(|(name, _)| name)));
        let needs_none =
            !Preprocess::new(description, &Setting::default(), learner.input(), self.name)
                .is_ok_and(|plain| plain.has_proximities());
        let mixing = learner.abilities().mixture_parameters();
        let get = |key| self.parameters.get(key, lineage);
        let of_mixture = mixing.iter().find_map(|parameter| get(parameter.name));
        match (get(PROXIMITY), of_mixture) {
            (None, None) if names.is_empty() || needs_none || get(MEASURE).is_some() => {
                Ok(Vec::new())
            }
            (Some(item), _) | (_, Some(item)) if get(MEASURE).is_some() => {
                Err(item.key_place.problem(
                    format!("model `{}` has a `measure` of its own", self.name),
                    "remove one of the two",
                ))
            }
            (Some(item), _) | (_, Some(item)) if names.is_empty() => Err(item.key_place.problem(
                format!("data set `{name}` has one proximity"),
                "give it `proximities`, or set this only `for` the data sets that have them",
            )),
            (Some(_), Some(item)) => Err(item.key_place.problem(
                format!("model `{}` has both a `proximity` and a mixture", self.name),
                "give each its own model",
            )),
            (Some(item), None) => {
                item.items()
                    .iter()
                    .try_for_each(|item| proximities::number(name, description, item).map(drop))?;
                Ok(vec![proximities::parameter()])
            }
            _ if get(MIXTURE).is_some() => Ok(mixing),
            _ => Err(self.item.place.problem(
                format!("data set `{name}` has the proximities {}", listed(&names)),
                format!(
                    "name one with `proximity`{}",
                    if mixing.is_empty() { "" } else { ", or set a `mixture`" }
                ),
            )),
        }
    }

    /// The line that gives it a measure of its own on one data set.
    pub fn measure(&self, dataset: &Entry) -> Option<&Item> {
        self.parameters.get(MEASURE, &dataset.lineage)
    }

    /// How its grid is searched on one data set: `select` and `budget`, its own or the validation's.
    pub fn search(&self, lineage: &[String], shared: &Shared) -> Result<Setting> {
        let mut search = Setting::default();
        for parameter in [select_parameter(), budget_parameter()] {
            let own = self.parameters.get(parameter.name, lineage);
            let item = own.or(shared.validation.get(parameter.name, lineage));
            let given = item.map(|item| value(&parameter, item)).transpose()?;
            search = search.with(parameter.name, given.unwrap_or(parameter.default));
        }
        Ok(search)
    }

    /// A published value is about one data set, so no other row inherits it.
    pub fn published(&self, dataset: &str) -> Result<Option<Published>> {
        let Some(item) = self.published.iter().find(|item| item.key == dataset) else {
            return Ok(None);
        };
        let Ok(table) = item.table() else {
            return Err(item.invalid("write it like `{ mean = 95.6, std = 1.7 }`"));
        };
        table.allow_only(&["mean", "std", "chosen"], "a published value")?;
        let wanted = "the accuracy in percent, as in `95.6`";
        let mean = item.required("mean", "95.6")?.number(wanted, |m| 1.0 < m && m <= 100.0)?;
        let std =
            table.read("std", |s| s.number("percentage points", |s| (0.0..=100.0).contains(&s)))?;
        let chosen = table.read("chosen", Item::name)?.map(str::to_owned);
        // Rounded, so that 95.6 becomes 0.956 and not 0.9559999999999999.
        let fraction = |percent: f64| (percent * 1e8).round() / 1e10;
        Ok(Some(Published { mean: fraction(mean), std: std.map(fraction), chosen }))
    }
}
