//! `only`: the part of the results that a table or a figure shows.

use itertools::Itertools;

use super::{Context, DATASET, MODEL};
use crate::{
    learn::Value,
    problem::{Result, suggest},
    spec::{shortened, tree::Item, values::without_repeats},
};

/// Some axes, each with the values that pass.
#[derive(Default)]
pub struct Only(Vec<(&'static str, Vec<String>)>);

impl Only {
    pub fn parameters(&self) -> impl Iterator<Item = &(&'static str, Vec<String>)> {
        self.0.iter().filter(|(axis, _)| ![DATASET, MODEL].contains(axis))
    }

    pub fn admits_dataset(&self, name: &str) -> bool {
        self.admits(|axis| (axis == DATASET).then_some(name))
    }

    /// Whatever lacks an axis passes on it, as a baseline does.
    pub fn admits<T: AsRef<str>>(&self, value_on: impl Fn(&str) -> Option<T>) -> bool {
        self.0.iter().all(|(axis, passing)| {
            value_on(axis).is_none_or(|value| passing.iter().any(|other| other == value.as_ref()))
        })
    }
}

impl Context<'_> {
    /// Reads `only`, which may name data sets, models, the compared axes and the `tuned` ones.
    pub(super) fn only(&self, item: &Item, tuned: &[&'static str]) -> Result<Only> {
        let Some(only) = item.table()?.read("only", Item::table)? else {
            return Ok(Only::default());
        };
        let axes = [&[DATASET, MODEL], &self.spec.compare[..], tuned].concat();
        only.allow_only(&axes, "`only`")?;
        let passing = |axis| {
            let known = self.values_on(axis);
            let values = |list: &Item| without_repeats(list.some_items()?, |i| one_of(&known, i));
            only.read(axis, values).map(|values| Some((axis, values?))).transpose()
        };
        axes.into_iter().filter_map(passing).collect::<Result<_>>().map(Only)
    }

    /// The values on an axis, as the results spell them.
    pub(super) fn values_on(&self, axis: &str) -> Vec<String> {
        let spec = self.spec;
        match axis {
            DATASET => spec.datasets.iter().map(|dataset| dataset.name.clone()).collect(),
            MODEL => spec.cells().map(|cell| cell.model.clone()).unique().collect(),
            _ => {
                let settings = spec.cells().flat_map(|cell| {
                    cell.candidates.iter().map(|c| &c.setting).chain([&cell.coordinates])
                });
                settings.filter_map(|s| Some(s.get(axis)?.to_string())).unique().collect()
            }
        }
    }
}

/// A range's value may be written as tables show it.
fn one_of(known: &[String], item: &Item) -> Result<String> {
    let written = match item.scalar() {
        Some(toml::Value::String(text)) => text.clone(),
        Some(toml::Value::Float(number)) => Value::Number(*number).to_string(),
        _ => item.place.text().into(),
    };
    let shown = known.iter().map(|value| shortened(value)).collect_vec();
    let place = [known, &shown].iter().find_map(|all| all.iter().position(|v| *v == written));
    place.map(|place| known[place].clone()).ok_or_else(|| item.invalid(suggest(&written, shown)))
}
