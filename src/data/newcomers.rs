//! New objects for a saved model, read as its training objects were.

use std::{collections::BTreeSet, path::Path};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{
    File, Metadata, Reading,
    format::counts,
    vectors::{self, of_one_object},
};
use crate::{
    estimator::ProximityTable,
    problem::{Result, counted, listed},
    proximity::{Collection, ROUNDING, Strings, vectors::Vectors},
};

/// The heading of the column with each new object's proximity to itself.
const OWN: &str = "self";

/// How a model's training objects were given, and so how new ones have to be.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Layout {
    /// The headings of a table's features, or of its column of strings.
    pub features: Option<Vec<String>>,
    /// The number of features, and what the codes of categorical ones stand for.
    pub width: usize,
    pub levels: Vec<Vec<String>>,
    pub objects_in_columns: bool,
    /// The symbols of strings.
    pub symbols: BTreeSet<char>,
}

impl Layout {
    /// With what the `objects` themselves show.
    pub fn of(self, objects: Option<&dyn Collection>) -> Self {
        let strings =
            objects.and_then(|objects| objects.downcast()).map_or(&[][..], |Strings(all)| all);
        let mut symbols = BTreeSet::new();
        symbols.extend(strings.iter().flat_map(|string| string.chars()));
        Self { width: objects.map_or(0, Collection::features), symbols, ..self }
    }

    pub(super) fn check_width(&self, file: &File, found: usize) -> Result<()> {
        if found == self.width {
            return Ok(());
        }
        let cause = format!(
            "each object has {}, and the model takes {}",
            counted(found, "feature"),
            self.width
        );
        let side = if self.objects_in_columns { "column" } else { "row" };
        Err(file.problem(
            cause,
            format!(
                "give each object a {side} as in training; `--ignore-columns` leaves out others"
            ),
        ))
    }
}

/// The given proximities that a model expects of a new object.
pub struct Expected<'a> {
    /// The kept objects: their names, their numbers in the training data, and the model's for them.
    pub names: Option<Vec<String>>,
    pub numbers: Vec<usize>,
    pub columns: &'a [usize],
    /// How many training objects there were.
    pub trained: usize,
    /// True if a last column has to give each object's proximity to itself.
    pub needs_own: bool,
    pub is_non_negative: bool,
}

impl Expected<'_> {
    /// Finds the columns by name, or else by position among the kept objects or among all training
    /// objects.
    pub fn read(&self, path: &Path, reading: &mut Reading) -> Result<(ProximityTable, Metadata)> {
        let (Self { numbers, trained, .. }, own, file) =
            (self, usize::from(self.needs_own), reading.open(path)?);
        let wanted = self.names.as_ref().map(|names| [&names[..], &[OWN.into()][..own]].concat());
        let (rows, content) =
            vectors::read(&file, wanted.as_deref().filter(|names| !names.is_empty()), reading)?;
        let rows = of_one_object(rows, &[numbers.len() + own, trained + own]);
        // Any column too many could pass for that one.
        let lacks_own = self.needs_own
            && match &content.features {
                Some(headings) => {
                    !counts(headings.iter()) && headings.last().is_some_and(|last| last != OWN)
                }
                None => rows.objects() > 1 && counts(rows.rows().map(|row| row[0].to_string())),
            };
        if lacks_own {
            let remedy = format!(
                "add a last column `{OWN}`; `--name-column` and `--ignore-columns` set others apart"
            );
            return Err(file.problem("it lacks each object's proximity to itself", remedy));
        }
        let places = match rows.features() - own {
            width if width == numbers.len() => (0..width).collect(),
            width if width == *trained || numbers.is_empty() => numbers.clone(),
            _ => {
                let cause = format!("each row has {}", counted(rows.features(), "value"));
                let which = self
                    .names
                    .clone()
                    .unwrap_or_else(|| numbers.iter().map(|n| format!("#{n}")).collect());
                let last = if self.needs_own { ", and last to itself" } else { "" };
                let remedy = format!(
                    "give each object's proximities to the {} objects {}, or to all {trained}{last}",
                    numbers.len(),
                    listed(&which)
                );
                return Err(file.problem(cause, remedy));
            }
        };
        let rows = if self.is_non_negative { non_negative(&file, rows, &places)? } else { rows };
        Ok((
            ProximityTable { rows, columns: self.columns.iter().copied().zip(places).collect() },
            content,
        ))
    }
}

/// Rounds up to 0 what is negative only by rounding, and refuses more in the columns at these `places`.
fn non_negative(file: &File, rows: Vectors, places: &[usize]) -> Result<Vectors> {
    if !rows.values().iter().fold(false, |any, &value| any | (value < 0.0)) {
        return Ok(rows);
    }
    let values = || {
        rows.rows()
            .enumerate()
            .cartesian_product(places)
            .map(|((object, row), &place)| (object, row[place]))
    };
    let rounding = f64::from(ROUNDING) * values().map(|(_, value)| value).fold(0.0, f64::max);
    if let Some((object, _)) = values().find(|&(_, value)| value < -rounding) {
        return Err(file.problem(
            format!("new object {object} has a negative dissimilarity"),
            "measure it as the training objects were",
        ));
    }
    Ok(rows.changed(|row| row.iter_mut().for_each(|value| *value = value.max(0.0))))
}
