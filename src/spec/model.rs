//! `[[model]]`, and the layers from which each of its parameters gets its values.

use std::sync::Arc;

use itertools::Itertools;

use super::{
    Published,
    datasets::Entry,
    section::{Section, per_dataset},
    tree::Item,
    validation::without_repeats,
};
use crate::{
    eval::Grid,
    learn::{AUTO, Domain, Learner, Parameter, Registry, Value},
    problem::Result,
    proximity::correction::Correction,
};

pub const PREPROCESS: &str = "preprocess";
pub const CORRECTION: &str = "correction";

pub fn preprocess_parameters() -> Vec<Parameter> {
    vec![Parameter::choice(CORRECTION, &Correction::NAMED, "fitted on the training objects")]
}

pub fn names(parameters: &[Parameter]) -> Vec<&'static str> {
    parameters.iter().map(|parameter| parameter.name).unique().collect()
}

/// A table of `parameters` and `other_keys`. Its values are checked even where others override them.
pub fn parameter_section<'a>(
    item: Option<&'a Item>,
    owner: &str,
    (parameters, other_keys): (&[Parameter], &[&str]),
    datasets: &[&str],
) -> Result<Section<'a>> {
    let section = Section::read(item, owner, (&names(parameters), other_keys), datasets)?;
    for item in section.items().flat_map(Item::items) {
        // Learners may give one name different domains.
        let namesakes = parameters.iter().filter(|parameter| parameter.name == item.key);
        namesakes.map(|parameter| value(parameter, item)).reduce(Result::or).transpose()?;
    }
    Ok(section)
}

pub fn preprocess_section<'a>(item: Option<&'a Item>, datasets: &[&str]) -> Result<Section<'a>> {
    parameter_section(item, "`preprocess`", (&preprocess_parameters(), &[]), datasets)
}

/// What all models of a spec draw on.
pub struct Shared<'a> {
    pub defaults: Section<'a>,
    pub preprocess: Section<'a>,
    pub compare: &'a [&'static str],
}

pub struct Model<'a> {
    pub name: &'a str,
    pub learner: Arc<dyn Learner>,
    pub item: &'a Item,
    parameters: Section<'a>,
    preprocess: Section<'a>,
    published: &'a [Item],
}

impl<'a> Model<'a> {
    pub fn read(item: &'a Item, registry: &Registry, datasets: &[&str]) -> Result<Self> {
        let table = item.table()?;
        let learners: Vec<_> = registry.learners().iter().map(|l| (l.name(), l.clone())).collect();
        let kind = item.required("type", "\"mglvq1\"")?;
        let (type_name, learner) = kind.choice(&learners)?;
        let keys = (&learner.parameters()[..], &["type", "name", PREPROCESS, "published"][..]);
        Ok(Self {
            name: table.get("name").unwrap_or(kind).name()?,
            parameters: parameter_section(
                Some(item),
                &format!("model type {type_name}"),
                keys,
                datasets,
            )?,
            preprocess: preprocess_section(table.get(PREPROCESS), datasets)?,
            published: per_dataset(table.get("published"), datasets)?,
            learner,
            item,
        })
    }

    /// The grid over preprocessing and the learner's parameters, on one data set.
    pub fn grid(&self, dataset: &Entry, shared: &Shared) -> Result<Grid> {
        let mut grid = Vec::new();
        for (parameter, item) in self.sources(dataset, shared)? {
            grid.push((parameter.name, values(&parameter, item, shared.compare)?));
        }
        // Rows follow the order of `compare`.
        grid.sort_by_key(|(name, _)| shared.compare.iter().position(|axis| axis == name));
        Ok(Grid(grid))
    }

    /// Each parameter with the line that sets it on one data set, if any does.
    pub fn sources<'s>(
        &'s self,
        dataset: &'s Entry,
        shared: &'s Shared,
    ) -> Result<Vec<(Parameter, Option<&'s Item>)>> {
        let lineage = &dataset.lineage;
        let mut sources = Vec::new();
        for parameter in preprocess_parameters() {
            let name = parameter.name;
            let mut of_dataset = None;
            for item in &dataset.preprocess {
                of_dataset = of_dataset.or(item.table()?.get(name));
            }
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
        for parameter in self.learner.parameters() {
            let name = parameter.name;
            let item = self.parameters.get(name, lineage).or(shared.defaults.get(name, lineage));
            sources.push((parameter, item));
        }
        Ok(sources)
    }

    /// A published value is about one data set, so no other row inherits it.
    pub fn published(&self, dataset: &str) -> Result<Option<Published>> {
        let Some(item) = self.published.iter().find(|item| item.key == dataset) else {
            return Ok(None);
        };
        let Ok(table) = item.table() else {
            return Err(item.invalid("write it like `{ mean = 95.6, std = 1.7 }`"));
        };
        table.allow_only(&["mean", "std"], "a published value")?;
        let wanted = "the accuracy in percent, as in `95.6`";
        let mean = item.required("mean", "95.6")?.number(wanted, |m| 1.0 < m && m <= 100.0)?;
        let std =
            table.read("std", |s| s.number("percentage points", |s| (0.0..=100.0).contains(&s)))?;
        // Rounded, so that 95.6 becomes 0.956 and not 0.9559999999999999.
        let fraction = |percent: f64| (percent * 1e8).round() / 1e10;
        Ok(Some(Published { mean: fraction(mean), std: std.map(fraction) }))
    }
}

fn values(parameter: &Parameter, item: Option<&Item>, compare: &[&str]) -> Result<Vec<Value>> {
    let Some(item) = item else { return Ok(vec![parameter.default.clone()]) };
    let values = without_repeats(item.items(), |item| value(parameter, item))?;
    let name = parameter.name;
    match values.len() {
        0 => Err(item.invalid(format!("write {}", parameter.domain))),
        2.. if !compare.contains(&name) => Err(item.place.problem(
            format!("`{name}` has several values, but is not compared"),
            format!("give one value, or add \"{name}\" to `compare` under [validation]"),
        )),
        _ => Ok(values),
    }
}

fn value(parameter: &Parameter, item: &Item) -> Result<Value> {
    let auto = Value::from(AUTO);
    Ok(match &parameter.domain {
        Domain::Count { min, max } => Value::Count(item.count(*min..=*max)?),
        Domain::Above(_) if parameter.default == auto && item.choice(&[(AUTO, ())]).is_ok() => auto,
        Domain::Above(limit) => {
            Value::Number(item.number(&parameter.domain.to_string(), |number| number > *limit)?)
        }
        Domain::Choice(words) => {
            item.choice(&Vec::from_iter(words.iter().map(|&word| (word, ()))))?.0.into()
        }
    })
}
