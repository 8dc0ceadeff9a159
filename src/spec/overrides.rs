//! `--set KEY=VALUE`: changes a spec from the command line.

use super::{
    datasets::Entry,
    model::{Model, Shared},
    section::FOR,
    tree::{Content, Item, Table},
    validation::RIVALS,
};
use crate::{
    problem::{Problem, Result, Source, suggest},
    proximity::measure::{MEASURE, option},
};

const SOURCE: &str = "--set";

/// Refuses a shared value from the command line that reaches no model: the user would believe that
/// the variant had run.
pub fn check_effect(datasets: &[Entry], models: &[Model], shared: &Shared) -> Result<()> {
    let shared_items = shared.defaults.items().chain(shared.preprocess.items());
    let mut unused: Vec<_> =
        shared_items.filter(|item| item.place.source.name == SOURCE && item.key != FOR).collect();
    for dataset in datasets {
        for model in models {
            for (_, used) in model.sources(dataset, shared)? {
                unused.retain(|&item| !used.is_some_and(|used| std::ptr::eq(used, item)));
            }
        }
    }
    unused.first().map_or(Ok(()), |item| {
        let remedy = "each model or data set has its own, or takes none; set it there";
        Err(item.key_place.problem(format!("this `{}` would have no effect", item.key), remedy))
    })
}

pub fn apply(spec: &mut Item, assignment: &str) -> Result<()> {
    let parse = |text: String| Item::parse(Source { name: SOURCE.into(), text });
    let Some((key, value)) = assignment.split_once('=') else {
        let cause = format!("`--set {assignment}` has no value");
        return Err(Problem::new(cause, "write it like `--set model.mRSLVQ.sigma=0.5`"));
    };
    // A shell strips quotes, so whatever is no TOML value is text.
    let quoted = || parse(format!("{key}={}", toml::Value::from(value)));
    merge(spec, parse(assignment.into()).or_else(|_| quoted())?)
}

fn merge(target: &mut Item, change: Item) -> Result<()> {
    match (&mut target.content, change.content) {
        (Content::Table(table), Content::Table(changes)) => {
            changes.0.into_iter().try_for_each(|change| set(table, change))
        }
        (Content::List(items), Content::Table(changes))
            if items.iter().all(|i| i.table().is_ok()) =>
        {
            for change in changes.0 {
                let Some(place) = items.iter().position(|item| name(item) == change.key) else {
                    let cause = format!("there is no {} named `{}`", target.key, change.key);
                    let remedy = suggest(&change.key, items.iter().map(name));
                    return Err(change.key_place.problem(cause, remedy));
                };
                merge(&mut items[place], change)?;
            }
            Ok(())
        }
        // A measure's name is short for a table with that `type`.
        (_, Content::Table(changes)) if target.key == MEASURE => {
            let name = Item { key: option(MEASURE).into(), ..target.clone() };
            target.content = Content::Table(Table(vec![name]));
            merge(target, Item { content: Content::Table(changes), ..change })
        }
        (_, content) => {
            *target = Item { content, ..change };
            Ok(())
        }
    }
}

/// The new value holds for every data set, so the table's own `for` values give way.
fn set(table: &mut Table, change: Item) -> Result<()> {
    let displaced = |item: &Item| {
        let has_both = |rivals: &&[&str]| {
            [&item.key, &change.key].iter().all(|k| rivals.contains(&k.as_str()))
        };
        // More repeats can't take the place of a file of splits.
        item.key != change.key && change.key != "repeats" && RIVALS.iter().any(has_both)
    };
    table.0.retain(|item| !displaced(item));
    if let Some(Item { content: Content::Table(datasets), .. }) = table.get_mut(FOR) {
        for dataset in &mut datasets.0 {
            if let Content::Table(values) = &mut dataset.content {
                values.0.retain(|item| item.key != change.key && !displaced(item));
            }
        }
    }
    match table.get_mut(&change.key) {
        Some(item) => merge(item, change),
        None => {
            table.0.push(change);
            Ok(())
        }
    }
}

/// What a `[[model]]` or a `[[dataset]]` is called.
fn name(item: &Item) -> &str {
    let name = item.table().ok().and_then(|table| table.get("name").or(table.get("type")));
    name.and_then(|name| name.text().ok()).unwrap_or_default()
}
