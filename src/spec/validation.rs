//! `[validation]`: how the objects are split, what is compared and what is scored.

use std::path::Path;

use super::{
    exhibits::{DATASET, METRIC, MODEL},
    section::Section,
    tree::Item,
    values::{SPACINGS, without_repeats},
};
use crate::{
    eval::{Scheme, selection::Select},
    learn::Parameter,
    metrics::Metric,
    problem::{Place, Result},
    proximity::MAX_OBJECTS,
};

pub const SELECT: &str = "select";
pub const BUDGET: &str = "budget";
pub const TRAIN_SIZE: &str = "train_size";
const SCHEMES: [&str; 3] = ["folds", "test_fraction", "splits"];
const OTHER_KEYS: [&str; 6] = ["repeats", "inner_folds", SELECT, BUDGET, TRAIN_SIZE, "positive"];
const LEAVE_ONE_OUT: &str = "leave-one-out";
const MAX_REPEATS: usize = 100_000;

/// The sets of keys of which a table may have only one.
pub const RIVALS: [&[&str]; 3] = [&SCHEMES, &["splits", "repeats"], &SPACINGS];

/// Those that may differ by data set.
pub fn keys() -> Vec<&'static str> {
    [&SCHEMES[..], &OTHER_KEYS].concat()
}

pub fn select_parameter() -> Parameter {
    Parameter::choice(SELECT, &Select::NAMED, "what a setting is chosen by")
}

pub fn budget_parameter() -> Parameter {
    Parameter::limit(BUDGET, super::cells::MAX_CANDIDATES, "the settings that are tried")
}

pub fn train_size_parameter() -> Parameter {
    Parameter::limit(TRAIN_SIZE, MAX_OBJECTS, "the training objects that are used")
}

/// How one data set is evaluated. The places are where to point if that does not suit the data.
pub struct Protocol {
    pub scheme: Scheme,
    pub scheme_place: Place,
    pub inner_folds: usize,
    pub inner_folds_place: Place,
    pub train_size_place: Place,
    /// The label of the class that metrics set against the rest.
    pub positive: Option<(String, Place)>,
}

pub struct Validation<'a>(Section<'a>);

impl<'a> Validation<'a> {
    pub fn read(item: Option<&'a Item>, datasets: &[&str]) -> Result<Self> {
        Section::read(item, "[validation]", (&keys(), &["compare", "metrics"]), datasets).map(Self)
    }

    pub fn get(&self, key: &str, lineage: &[String]) -> Option<&'a Item> {
        self.0.get(key, lineage)
    }

    /// `folder` is the spec's, and `fallback` the place of whatever no line sets.
    pub fn protocol(
        &self,
        lineage: &[String],
        folder: &Path,
        fallback: &Place,
    ) -> Result<Protocol> {
        let mut scheme = None;
        for table in self.0.layers(lineage) {
            RIVALS.iter().try_for_each(|rivals| table.one_of(rivals).map(drop))?;
            scheme = scheme.or(table.one_of(&SCHEMES)?);
        }
        let get = |key| self.get(key, lineage);
        let place = |item: Option<&Item>| item.map_or(fallback, |item| &item.place).clone();
        let repeats = get("repeats").map_or(Ok(1), |r| r.count(1..=MAX_REPEATS))?;
        let label = |item: &Item| Ok((item.label()?.to_owned(), item.place.clone()));
        Ok(Protocol {
            scheme: scheme.map_or(Ok(Scheme::Folds { folds: 10, repeats }), |item| {
                read_scheme(item, repeats, folder)
            })?,
            scheme_place: place(scheme),
            inner_folds: get("inner_folds").map_or(Ok(5), |folds| folds.count(2..=MAX_OBJECTS))?,
            inner_folds_place: place(get("inner_folds").or(get(TRAIN_SIZE)).or(scheme)),
            train_size_place: place(get(TRAIN_SIZE)),
            positive: get("positive").map(label).transpose()?,
        })
    }

    /// The compared axes, out of the `parameters` that the spec's models have.
    pub fn compare(&self, parameters: &[&'static str]) -> Result<Vec<&'static str>> {
        let sizes = self.0.items().any(|item| item.key == TRAIN_SIZE).then_some(TRAIN_SIZE);
        let named: Vec<_> = parameters.iter().chain(&sizes).map(|&name| (name, ())).collect();
        let items = self.0.get("compare", &[]).map_or(&[][..], Item::items);
        let mut axes =
            without_repeats(items, |item| match item.choice(&named)?.0 {
                DATASET | MODEL | METRIC => Err(item
                    .invalid("tables have such an axis already; rename the program's parameter")),
                axis => Ok(axis),
            })?;
        axes.extend(sizes.filter(|sizes| !axes.contains(sizes)));
        Ok(axes)
    }

    pub fn metrics(&self) -> Result<Vec<Metric>> {
        match self.0.get("metrics", &[]) {
            Some(list) if list.items().is_empty() => Err(list.invalid("name a metric")),
            Some(list) => without_repeats(list.items(), metric),
            None => Ok(vec![Metric::Accuracy]),
        }
    }
}

pub fn metric(item: &Item) -> Result<Metric> {
    match item.text().ok().and_then(Metric::named) {
        Some(metric) => Ok(metric),
        None if item.choice(&[("fbeta", ())]).is_ok() => {
            Err(item.invalid("write β into the name, as in `f1`, `f2` or `f0.5`"))
        }
        None => Ok(item.choice(&Metric::NAMED)?.1),
    }
}

fn read_scheme(item: &Item, repeats: usize, folder: &Path) -> Result<Scheme> {
    Ok(match item.key.as_str() {
        "folds" if item.text().is_ok() => item.choice(&[(LEAVE_ONE_OUT, Scheme::LeaveOneOut)])?.1,
        "folds" => Scheme::Folds { folds: item.count(2..=MAX_OBJECTS)?, repeats },
        "splits" => Scheme::File(folder.join(item.text()?)),
        _ => {
            let test_fraction = item.number("a share between 0 and 1", |f| 0.0 < f && f < 1.0)?;
            Scheme::Holdout { test_fraction, repeats }
        }
    })
}
