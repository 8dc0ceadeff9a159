//! A data set's `measure`: its name alone, or a table with `type` and options.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::tree::{Item, Table};
use crate::{
    data::{Kind, Measurement},
    problem::Result,
    proximity::{
        edit::{COST_STEPS, EditCosts},
        vectors::{Covariance, MAX_DEGREE, Measure},
    },
};

/// Each measure's name and options, the default first.
pub fn measures_of(kind: Kind) -> &'static [(&'static str, &'static [&'static str])] {
    match kind {
        Kind::Vectors => &[
            ("squared-euclidean", &[]),
            ("euclidean", &[]),
            ("manhattan", &[]),
            ("cosine", &[]),
            ("mahalanobis", &["covariance", "class"]),
            ("gaussian-dissimilarity", &["sigma"]),
            ("sobolev", &["alpha"]),
            ("gamma", &["gamma"]),
            ("cauchy-schwarz", &[]),
            ("linear", &[]),
            ("polynomial", &["degree", "offset"]),
            ("gaussian", &["sigma"]),
        ],
        Kind::Categories => &[("vdm", &[])],
        Kind::Strings => &[("edit", &["indel", "levels", "substitutions"]), ("ncd", &[])],
        Kind::Files => &[("ncd", &[])],
        Kind::Dissimilarity | Kind::Similarity | Kind::Kernel => &[("", &[])],
    }
}

pub fn read(item: Option<&Item>, kind: Kind) -> Result<Measurement> {
    let (measures, none) = (measures_of(kind), Table::default());
    let options = item.and_then(|item| item.table().ok());
    let (name, keys) = match (item, options) {
        (None, _) => measures[0],
        (Some(item), None) => item.choice(measures)?,
        (Some(item), Some(_)) => {
            item.required("type", &format!("\"{}\"", measures[0].0))?.choice(measures)?
        }
    };
    let options = options.unwrap_or(&none);
    options.allow_only(&[&["type"], keys].concat(), &format!("the measure \"{name}\""))?;
    // These follow the data's scale or purpose, so no default would be right.
    let required = |key: &str, wanted: &str, test: fn(f64) -> bool| match (options.get(key), item) {
        (Some(option), _) => option.number(wanted, test),
        (None, item) => {
            let remedy = format!("write `measure = {{ type = \"{name}\", {key} = 0.5 }}`");
            Err(item
                .expect("no default has such an option")
                .place
                .problem(format!("this measure needs `{key}`"), remedy))
        }
    };
    let sigma = || required("sigma", "a number above 0", |sigma| (1e-150..1e150).contains(&sigma));
    Ok(Measurement::Vectors(match name {
        "" => return Ok(Measurement::Given),
        "vdm" => return Ok(Measurement::ValueDifferences),
        "ncd" => return Ok(Measurement::Compression),
        "edit" => return edit_costs(options).map(Measurement::Edit),
        "squared-euclidean" => Measure::SquaredEuclidean,
        "euclidean" => Measure::Euclidean,
        "manhattan" => Measure::Manhattan,
        "cosine" => Measure::Cosine,
        "mahalanobis" => Measure::Mahalanobis(match options.one_of(keys)? {
            None => Covariance::Training,
            Some(class) if class.key == "class" => Covariance::Class(class.label()?.into()),
            Some(rows) => Covariance::Given(covariance(rows)?),
        }),
        "gaussian-dissimilarity" => Measure::GaussianDissimilarity { sigma: sigma()? },
        "sobolev" => Measure::Sobolev {
            alpha: required("alpha", "a number from 0 to 1", |a| (0.0..=1.0).contains(&a))?,
        },
        "gamma" => Measure::Gamma {
            gamma: required("gamma", "a number from 0.001 to 100", |g| {
                (1e-3..=100.0).contains(&g)
            })?,
        },
        "cauchy-schwarz" => Measure::Gamma { gamma: 1.0 },
        "linear" => Measure::Linear,
        "polynomial" => Measure::Polynomial {
            degree: options.read("degree", |degree| degree.count(1..=MAX_DEGREE))?.unwrap_or(2),
            offset: options
                .read("offset", |offset| offset.number("a number", |_| true))?
                .unwrap_or(1.0),
        },
        _ => Measure::Gaussian { sigma: sigma()? },
    }))
}

pub fn covariance(item: &Item) -> Result<Vec<Vec<f64>>> {
    let row =
        |row: &Item| row.items().iter().map(|value| value.number("a number", |_| true)).collect();
    let rows: Vec<Vec<f64>> = item.some_items()?.iter().map(row).collect::<Result<_>>()?;
    let is_square = rows.iter().all(|row| row.len() == rows.len());
    if !is_square || (0..rows.len()).array_combinations().any(|[i, j]| rows[i][j] != rows[j][i]) {
        return Err(item.place.problem(
            "this covariance is not square and symmetric",
            "write it like `[[2, 1], [1, 3]]`",
        ));
    }
    Ok(rows)
}

fn edit_costs(options: &Table) -> Result<EditCosts> {
    let mut costs = EditCosts::default();
    if let Some(indel) = options.get("indel") {
        costs.indel = Some(cost(indel)?)
            .filter(|&cost| cost > 0)
            .ok_or_else(|| indel.invalid("write a number above 0"))?;
    }
    costs.levels = options.read("levels", |levels| self::levels(levels.table()?))?;
    for item in options.read("substitutions", Item::table)?.iter().flat_map(|table| &table.0) {
        let pair = item.key.chars().sorted().collect_array().filter(|[a, b]| a != b);
        let cause = || format!("`{}` is not two different symbols", item.key);
        let [a, b] =
            pair.ok_or_else(|| item.key_place.problem(cause(), "write it like `AG = 0.5`"))?;
        let own = Some(cost(item)?)
            .filter(|&cost| cost >= 0)
            .ok_or_else(|| item.invalid("write a number from 0 up"))?;
        if costs
            .substitutions
            .entry(a)
            .or_default()
            .insert(b, own)
            .is_some_and(|other| other != own)
        {
            return Err(item.invalid("a substitution costs the same both ways"));
        }
    }
    Ok(costs)
}

fn levels(table: &Table) -> Result<BTreeMap<char, i64>> {
    let level = |item: &Item| match item.key.parse() {
        Ok(symbol) => Ok((symbol, cost(item)?)),
        Err(_) => {
            let cause = format!("`{}` is not one symbol", item.key);
            Err(item.key_place.problem(cause, "give each character its own level"))
        }
    };
    table.0.iter().map(level).collect()
}

fn cost(item: &Item) -> Result<i64> {
    let is_whole = |steps: f64| (steps - steps.round()).abs() < 1e-6;
    let wanted = "a number within ±1000000 with at most three decimals";
    let cost = item.number(wanted, |cost| cost.abs() <= 1e6 && is_whole(cost * COST_STEPS))?;
    Ok((cost * COST_STEPS).round() as i64)
}
