//! A row of `summary.csv`: one cell on one metric.

use itertools::Itertools;
use polars::prelude::*;

use super::{Approximation, CellOutcome, DatasetOutcome};
use crate::{
    eval::{Scheme, selection::Select},
    metrics::Metric,
    problem::name_of,
};

/// Declares the row, and makes each of its fields the column of that name.
macro_rules! summary_row {
    ($($name:ident: $type:ty,)*) => {
        /// `docs/results.md` describes each column.
        #[derive(Clone)]
        pub struct SummaryRow {
            $(pub $name: $type,)*
        }

        impl SummaryRow {
            pub(super) fn columns(rows: &[Self]) -> Vec<Column> {
                vec![$(column(stringify!($name), rows.iter().map(|row| &row.$name)),)*]
            }

            pub(super) fn read(summary: &DataFrame, row: usize) -> Option<Self> {
                let value = |name| summary.column(name).ok()?.get(row).ok();
                Some(Self { $($name: Field::read(value(stringify!($name))?)?,)* })
            }
        }
    };
}

summary_row! {
    metric: Metric,
    mean: Option<f64>,
    std: Option<f64>,
    n: usize,
    undefined: usize,
    unconverged: usize,
    planned: usize,
    status: Status,
    reason: Option<String>,
    prototypes: Option<f64>,
    published_mean: Option<f64>,
    published_std: Option<f64>,
    published_chosen: Option<String>,
    protocol: String,
    training_objects: Option<f64>,
    test_objects: Option<f64>,
    positive: Option<String>,
    pooled: bool,
    select: Option<Select>,
    inner_folds: Option<usize>,
    random_settings: Option<usize>,
    scope_all: bool,
    optimistic: bool,
    chosen: Option<String>,
    chosen_count: Option<usize>,
    approximate: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ok,
    /// Some fits failed, so there is no mean.
    Failed,
    NoData,
}

impl Status {
    const NAMED: [(&str, Self); 3] =
        [("ok", Self::Ok), ("failed", Self::Failed), ("no data", Self::NoData)];

    pub fn name(self) -> &'static str {
        name_of(&Self::NAMED, self)
    }
}

impl SummaryRow {
    pub(super) fn new(dataset: &DatasetOutcome, outcome: &CellOutcome, metric: Metric) -> Self {
        let (CellOutcome { cell, splits }, protocol) = (outcome, &dataset.spec.protocol);
        let choices = || outcome.finished().map(|(_, choice)| choice);
        let reason = splits.iter().find_map(|split| split.choice.as_ref().err()).cloned();
        let published = cell.published.as_ref().filter(|_| metric == Metric::Accuracy);

        let objects = dataset.data.map(|(data, _)| data.labels.len());
        let test_sizes = || splits.iter().map(|outcome| outcome.split.test.len());
        let test_objects = objects.and(mean(test_sizes()));
        let largest_training_set =
            cell.train_size().or(objects.zip(test_sizes().min()).map(|(all, test)| all - test));
        let counts =
            choices().filter(|_| cell.select.is_some()).counts_by(|choice| choice.candidate);
        let most_chosen =
            counts.into_iter().max_by_key(|&(place, count)| (count, std::cmp::Reverse(place)));
        let drawn = cell.candidates.iter().filter(|candidate| candidate.is_drawn).count();

        let row = Self {
            metric,
            mean: None,
            std: None,
            n: choices().count(),
            undefined: 0,
            unconverged: choices().filter(|choice| !choice.fit.converged).count(),
            planned: protocol.scheme.count().filter(|_| !dataset.is_pilot).unwrap_or(splits.len()),
            status: match (objects, &reason) {
                (None, _) => Status::NoData,
                (_, Some(_)) => Status::Failed,
                _ => Status::Ok,
            },
            reason,
            // A `best_of` may choose a model without prototypes on some splits.
            prototypes: mean(choices().map(|choice| choice.fit.size))
                .filter(|_| choices().all(|choice| choice.fit.size > 0)),
            published_mean: published.map(|published| published.mean),
            published_std: published.and_then(|published| published.std),
            published_chosen: published.and_then(|published| published.chosen.clone()),
            protocol: describe_protocol(dataset, test_objects),
            training_objects: objects
                .zip(test_objects)
                .map(|(all, test)| cell.train_size().map_or(all as f64 - test, |size| size as f64)),
            test_objects,
            positive: (protocol.positive.as_ref())
                .and_then(|(label, _)| metric.takes_positive().then(|| label.clone())),
            pooled: dataset.data.is_some_and(|(_, scorer)| scorer.pools(metric)),
            select: cell.select,
            inner_folds: (cell.select == Some(Select::Nested)).then_some(protocol.inner_folds),
            random_settings: (drawn > 0).then_some(drawn),
            scope_all: cell.has_scope_all(),
            optimistic: cell.select == Some(Select::BestMean) || cell.has_scope_all(),
            chosen: most_chosen.map(|(place, _)| cell.describe(place)),
            chosen_count: most_chosen.map(|(_, count)| count),
            approximate: (cell.candidates.iter())
                .any(|candidate| Approximation::of(&candidate.setting, largest_training_set).any()),
        };
        let finished =
            outcome.finished().map(|(split, choice)| (split, &choice.fit.predictions[..]));
        let scores = dataset.data.map(|(_, scorer)| scorer.scores(metric, finished));
        row.with_scores(&scores.unwrap_or_default())
    }

    /// The row for these scores of its finished splits, or for their one pooled score.
    pub(super) fn with_scores(self, scores: &[Option<f64>]) -> Self {
        let (scores, finished) =
            (Float64Chunked::from_iter(scores.iter().copied()), self.n + self.undefined);
        let undefined = scores.null_count() * if self.pooled { finished } else { 1 };
        let [mean, std] =
            [scores.mean(), scores.std(1)].map(|s| s.filter(|_| self.reason.is_none()));
        Self { mean, std, n: finished - undefined, undefined, ..self }
    }
}

fn mean(counts: impl Iterator<Item = usize>) -> Option<f64> {
    let (number, sum) = counts.fold((0, 0), |(number, sum), count| (number + 1, sum + count));
    (number > 0).then(|| sum as f64 / f64::from(number))
}

fn describe_protocol(dataset: &DatasetOutcome, test_objects: Option<f64>) -> String {
    let DatasetOutcome { spec, data, is_pilot, .. } = dataset;
    let before = if *is_pilot { "a pilot's one split out of " } else { "" };
    let after = match (&spec.protocol.scheme, data.zip(test_objects)) {
        _ if !spec.description.has_groups() => String::new(),
        // Whole groups can be far from the share that was asked for.
        (Scheme::Holdout { .. }, Some(((data, _), test))) => {
            let percent = 100.0 * test / data.labels.len() as f64;
            format!(", by groups that make {percent:.0}% on average")
        }
        _ => ", by groups".into(),
    };
    format!("{before}{}{after}", spec.protocol.scheme)
}

/// A type that a column of the summary can hold.
trait Field: Sized {
    const TYPE: DataType;
    fn write(&self) -> AnyValue<'static>;
    fn read(value: AnyValue) -> Option<Self>;
}

macro_rules! fields {
    ($($type:ty: $stored:ident, $write:expr, $read:expr;)*) => {$(
        impl Field for $type {
            const TYPE: DataType = DataType::$stored;

            fn write(&self) -> AnyValue<'static> {
                ($write as fn(&Self) -> AnyValue<'static>)(self)
            }

            fn read(value: AnyValue) -> Option<Self> {
                ($read as fn(AnyValue) -> Option<Self>)(value)
            }
        }
    )*};
}

fields! {
    f64: Float64, |&number| number.into(), |value| value.extract();
    usize: UInt64, |&count| (count as u64).into(), |value| value.extract();
    bool: Boolean, |&flag| flag.into(), |value| value.extract_bool();
    String: String, |words| text(words), |value| Some(value.get_str()?.into());
    Metric: String, |metric| text(&metric.to_string()), |value| Metric::named(value.get_str()?);
    Status: String, |status| text(status.name()), |value| named(&Status::NAMED, value);
    Select: String, |select| text(select.name()), |value| named(&Select::NAMED, value);
}

impl<T: Field> Field for Option<T> {
    const TYPE: DataType = T::TYPE;

    fn write(&self) -> AnyValue<'static> {
        self.as_ref().map_or(AnyValue::Null, T::write)
    }

    fn read(value: AnyValue) -> Option<Self> {
        Some(T::read(value))
    }
}

fn text(text: &str) -> AnyValue<'static> {
    AnyValue::StringOwned(text.into())
}

fn named<T: Copy>(options: &[(&str, T)], value: AnyValue) -> Option<T> {
    options.iter().find(|(name, _)| value.get_str() == Some(name)).map(|&(_, option)| option)
}

fn column<'a, T: Field + 'a>(name: &str, fields: impl Iterator<Item = &'a T>) -> Column {
    let values = fields.map(T::write).collect_vec();
    let series = Series::from_any_values_and_dtype(name.into(), &values, &T::TYPE, true);
    series.expect("values of the column's type").into()
}
