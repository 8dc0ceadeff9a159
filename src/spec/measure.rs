//! A `measure`: its name alone, or a table with `type` and options. Lists make a grid of measures.

use itertools::Itertools;

use super::{
    tree::{Item, Table},
    values::{lacks_steps, values, without_repeats},
};
use crate::{
    data::{Kind, Measurement},
    eval::Grid,
    learn::{Domain, Parameter, Setting},
    problem::Result,
    proximity::measure::{MEASURE, Measure, measures, option},
};

/// The settings of a grid that are checked here. The others are when they are used.
const CHECKED: usize = 1000;

/// The key with which a model names a measure of its own.
pub fn parameter() -> Parameter {
    Parameter {
        name: MEASURE,
        domain: Domain::Name,
        default: "".into(),
        help: "in place of the data set's",
    }
}

/// The options of all measures.
pub fn parameters() -> Vec<Parameter> {
    measures().flat_map(Measure::parameters).collect()
}

/// The measure's name and the options that are set, each with its values. Without an `item`, it is the
/// default for this `kind`. A matrix has none.
pub fn read(item: Option<&Item>, kind: Kind) -> Result<Grid> {
    let known = measures()
        .filter(|measure| measure.kinds().contains(&kind))
        .map(|m| (m.name(), m))
        .collect_vec();
    let (item, default) = match (item, known.first()) {
        (Some(item), Some((default, _))) => (item, default),
        (None, default) => {
            return Ok(Grid(Vec::from_iter(
                default.map(|&(name, _)| (MEASURE, vec![name.into()])),
            )));
        }
        (Some(item), None) => {
            return Err(item.key_place.problem(
                "a matrix has no `measure`",
                "set it only `for` the data sets that hold objects",
            ));
        }
    };
    let none = Table::default();
    let (types, options) = match item.table() {
        Ok(options) => {
            let is_set = |parameter: &Parameter| options.get(option(parameter.name)).is_some();
            let fitting =
                known.iter().rfind(|(_, measure)| measure.parameters().iter().any(is_set));
            let example = fitting.map_or(default, |(name, _)| name);
            (item.required("type", &format!("\"{example}\""))?, options)
        }
        Err(_) => (item, &none),
    };
    let names = without_repeats(types.some_items()?, |name| Ok(name.choice(&known)?.0))?;
    let mut grid = Grid(vec![(MEASURE, names.iter().map(|&name| name.into()).collect())]);
    for (name, measure) in known.iter().filter(|(name, _)| names.contains(name)) {
        let parameters = measure.parameters();
        let keys = parameters.iter().map(|parameter| option(parameter.name));
        options
            .allow_only(&keys.chain(["type"]).collect_vec(), &format!("the measure \"{name}\""))?;
        for parameter in &parameters {
            let Some(item) = options.get(option(parameter.name)) else { continue };
            if !matches!(parameter.domain, Domain::Nested(_)) && lacks_steps(item) {
                return Err(item.place.problem("this range has no `steps`", "add `steps = 5`"));
            }
            grid.0.retain(|(axis, _)| *axis != parameter.name);
            grid.0.push((parameter.name, values(parameter, item)?));
        }
    }
    grid.sample(CHECKED, 0)
        .iter()
        .try_for_each(|setting| Measurement::new(setting).map(drop))
        .map_err(|refusal| item.place.refuse(refusal))?;
    Ok(grid)
}

/// A grid from [`read`], in which those of its measures' `options` that are not set have their defaults.
pub fn with_defaults(Grid(mut axes): Grid, options: &[&str]) -> Grid {
    let types = axes.first().map(|(_, types)| types.clone()).unwrap_or_default();
    for parameter in measures()
        .filter(|measure| types.contains(&measure.name().into()))
        .flat_map(Measure::parameters)
    {
        if options.contains(&parameter.name) && axes.iter().all(|(name, _)| *name != parameter.name)
        {
            axes.push((parameter.name, vec![parameter.default]));
        }
    }
    Grid(axes)
}

/// The measure with the first value on each axis of a grid from [`read`].
pub fn first(Grid(axes): &Grid) -> Option<Measurement> {
    Measurement::new(
        &axes.iter().fold(Setting::default(), |setting, (name, values)| {
            setting.with(name, values[0].clone())
        }),
    )
    .ok()
}
