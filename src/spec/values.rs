//! The values that a line gives a parameter: one, a list, or a range.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::{
    section::Section,
    tree::{Content, Item},
};
use crate::{
    eval::Spacing,
    learn::{Domain, Parameter, Value},
    problem::Result,
    proximity::measure::MEASURE,
};

const MAX_VALUES: usize = 10_000;
/// The steps of a range that gives none, from which a random search draws.
const FINE_STEPS: usize = 1000;
pub const STEPS: &str = "steps";
pub const SPACINGS: [&str; 2] = ["linear", "log"];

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
    // A measure is checked once the kind of data is known.
    for item in section.items().filter(|item| item.key != MEASURE) {
        // Learners may give one name different domains.
        let namesakes = parameters.iter().filter(|parameter| parameter.name == item.key);
        namesakes.map(|parameter| values(parameter, item)).reduce(Result::or).transpose()?;
    }
    Ok(section)
}

pub fn values(parameter: &Parameter, item: &Item) -> Result<Vec<Value>> {
    match (&item.content, &parameter.domain) {
        (
            Content::Table(_),
            Domain::Count { .. } | Domain::Above(_) | Domain::Between(..) | Domain::Any,
        ) => range(parameter, item),
        (_, &Domain::Nested(depth)) if list_depth(item) <= depth => {
            Ok(vec![value(parameter, item)?])
        }
        _ if item.items().is_empty() => Err(item.invalid(format!("write {}", parameter.domain))),
        // 1 and 1.0 would share a name in the results.
        _ => without_repeats(item.items(), |item| Ok(value(parameter, item)?.to_string()))
            .and_then(|_| item.items().iter().map(|item| value(parameter, item)).collect()),
    }
}

pub fn value(parameter: &Parameter, item: &Item) -> Result<Value> {
    if let Value::Word(word) = &parameter.default
        && !matches!(parameter.domain, Domain::Name)
        && item.choice(&[(word, ())]).is_ok()
    {
        return Ok(parameter.default.clone());
    }
    Ok(match &parameter.domain {
        Domain::Count { min, max } => Value::Count(item.count(*min..=*max)?),
        Domain::Above(limit) => {
            Value::Number(item.number(&parameter.domain.to_string(), |number| number > *limit)?)
        }
        Domain::Between(least, most) => {
            Value::Number(item.number(&parameter.domain.to_string(), |number| {
                (*least..=*most).contains(&number)
            })?)
        }
        Domain::Nested(depth) => Value::Word(nested(item, *depth)?.to_string()),
        Domain::Choice(words) => {
            item.choice(&Vec::from_iter(words.iter().map(|&word| (word, ()))))?.0.into()
        }
        Domain::Flag => Value::Flag(item.flag()?),
        Domain::Name => item.label()?.into(),
        Domain::Any => match item.scalar() {
            Some(&toml::Value::Integer(integer)) => Value::Integer(integer),
            Some(&toml::Value::Boolean(flag)) => Value::Flag(flag),
            Some(toml::Value::String(_)) => item.name()?.into(),
            _ => Value::Number(item.number(&parameter.domain.to_string(), |_| true)?),
        },
    })
}

fn list_depth(item: &Item) -> usize {
    match &item.content {
        Content::List(items) => 1 + items.first().map_or(0, list_depth),
        _ => 0,
    }
}

/// The value of a [`Domain::Nested`].
pub fn nested(item: &Item, depth: usize) -> Result<Json> {
    let number = |item: &Item| item.number("a number", |_| true);
    match depth {
        0 => Ok(json!(
            item.table()?
                .0
                .iter()
                .map(|item| Ok((&item.key, number(item)?)))
                .collect::<Result<BTreeMap<_, _>>>()?
        )),
        1 => item.some_items()?.iter().map(number).collect(),
        _ => item.some_items()?.iter().map(|row| nested(row, depth - 1)).collect(),
    }
}

/// Whether this is a range that only a random search can use.
pub fn lacks_steps(item: &Item) -> bool {
    item.table().is_ok_and(|range| range.get(STEPS).is_none())
}

fn range(parameter: &Parameter, item: &Item) -> Result<Vec<Value>> {
    let table = item.table()?;
    table.allow_only(&[&SPACINGS[..], &[STEPS]].concat(), "a range")?;
    let example = "write a range like `{ log = [1, 100], steps = 5 }`, or with `linear`";
    let ends = table.one_of(&SPACINGS)?.ok_or_else(|| item.invalid(example))?;
    let spacing = if ends.key == "log" { Spacing::Log } else { Spacing::Linear };
    let number = |end: &Item| {
        let number = value(parameter, end)?
            .json()
            .as_f64()
            .filter(|&number| number > 0.0 || spacing == Spacing::Linear);
        number.ok_or_else(|| end.invalid("write a number above 0"))
    };
    let (first, last) = match ends.items() {
        [first, last] => (number(first)?, number(last)?),
        _ => return Err(ends.invalid("write the two ends, as in `[1, 100]`")),
    };
    let steps = table.read(STEPS, |steps| steps.count(2..=MAX_VALUES))?.unwrap_or(FINE_STEPS);
    let value = |number: f64| match parameter.domain {
        Domain::Count { .. } => Value::Count(number.round() as usize),
        Domain::Any
            if ends.items().iter().all(|end| end.scalar().is_some_and(toml::Value::is_integer)) =>
        {
            Value::Integer(number.round() as i64)
        }
        _ => Value::Number(number.clamp(first.min(last), first.max(last))),
    };
    Ok(spacing.range(first, last, steps).map(value).dedup().collect())
}

/// The values of a list in which none may occur twice.
pub fn without_repeats<T: PartialEq>(
    items: &[Item],
    read: impl Fn(&Item) -> Result<T>,
) -> Result<Vec<T>> {
    if let Some(item) = items.get(MAX_VALUES) {
        let cause = format!("`{}` lists more than {MAX_VALUES} values", item.key);
        return Err(item.key_place.problem(cause, "use a coarser grid"));
    }
    let mut values = Vec::new();
    for item in items {
        let value = read(item)?;
        if values.contains(&value) {
            let cause = format!("`{}` lists {} twice", item.key, item.place.text());
            return Err(item.place.problem(cause, "remove one"));
        }
        values.push(value);
    }
    Ok(values)
}

/// The text with any number that a range has made cut to four digits, for people to read.
pub fn shortened(text: &str) -> String {
    let shorten = |word: &str| {
        let digits = word.split('e').next()?.trim_start_matches(['0', '.']).len();
        let number: f64 = word.parse().ok().filter(|_| digits > 10)?;
        Some(Value::Number(format!("{number:.3e}").parse().ok()?).to_string())
    };
    let part = |part: &str| {
        let word = part.trim_end_matches([' ', '=']);
        shorten(word).map_or_else(|| part.into(), |short| short + &part[word.len()..])
    };
    text.split_inclusive([' ', '=']).map(part).collect()
}
