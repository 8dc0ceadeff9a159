//! New objects for a saved model: read as its training objects were, and joined to those it keeps.

use std::{collections::HashSet, ops::Range, path::Path, slice};

use itertools::Itertools;

use super::{
    Column, File, Kind, Metadata, Objects, Reading, StringFormat, categories, checks, folder,
    format::{TextTable, counts},
    strings, vectors,
};
use crate::{
    problem::{Result, counted, listed},
    proximity::{
        Matrix, ROUNDING,
        vdm::Categories,
        vectors::{Measure, Vectors},
    },
};

/// The heading of the column with each new object's proximity to itself.
const OWN: &str = "self";

/// What a model knows of its objects.
pub struct Known<'a> {
    pub objects: &'a Objects,
    pub kind: Kind,
    /// A table's columns: its features, or for a matrix the names of the kept objects.
    pub columns: Option<Vec<String>>,
    pub levels: &'a [Vec<String>],
    /// The numbers that the kept objects had, and how many objects there were.
    pub numbers: (Vec<usize>, usize),
    /// Each object's proximity to itself, or `None` if new objects have to bring theirs.
    pub diagonal: Option<f32>,
}

pub struct Newcomers {
    pub names: Option<Vec<String>>,
    /// Proximities are vectors of those to the kept objects, and last to the object itself.
    objects: Objects,
}

impl Known<'_> {
    pub fn read(&self, path: &Path, reading: &mut Reading) -> Result<Newcomers> {
        let (objects, Metadata { names, .. }) = match self.kind {
            Kind::Files => folder::read(path, reading.memory)
                .map(|(all, content)| (Objects::Bytes(all), content))?,
            _ => self.of_file(File::read(path)?.unpacked(reading.memory)?, reading)?,
        };
        Ok(Newcomers { names: names.filter(|names| names.len() == objects.count()), objects })
    }

    fn of_file(&self, file: File, reading: &mut Reading) -> Result<(Objects, Metadata)> {
        let (wanted, is_turned) = (self.columns.as_deref(), reading.within.objects_in_columns);
        let check_width = |found: usize, expected: usize| match found == expected {
            true => Ok(()),
            false => {
                let cause = format!(
                    "each object has {}, and the model takes {expected}",
                    counted(found, "feature")
                );
                let side = if is_turned { "column" } else { "row" };
                let remedy = format!(
                    "give each object a {side} as in training; `--ignore-columns` leaves out others"
                );
                Err(file.problem(cause, remedy))
            }
        };
        // Strings that came from a table may come in one again, or as plain lines.
        if self.kind == Kind::Strings
            && reading.within.string_column.is_none()
            && let Some([heading]) = wanted
        {
            let column =
                heading.parse().map_or_else(|_| Column::Named(heading.clone()), Column::Number);
            let is_there =
                TextTable::read(&file, &reading.text(&file)?, &[&column], reading.memory).is_ok();
            reading.within.to_mut().string_column = is_there.then_some(column);
        }
        Ok(match self.objects {
            Objects::Vectors(known, measure) => {
                let (vectors, content) = vectors::read(&file, wanted, reading)?;
                let vectors = of_one_object(vectors, &[known.features()]);
                check_width(vectors.features(), known.features())?;
                checks::measurable(&file, &vectors, measure, |object| object.to_string())?;
                (Objects::Vectors(vectors, measure.clone()), content)
            }
            Objects::Categories(_) => {
                let (columns, content) = categories::texts(&file, wanted, reading)?;
                check_width(columns.len(), self.levels.len())?;
                let mut unseen = Vec::new();
                let mut code = |value: &String, levels: &[String]| {
                    let place = levels.iter().position(|level| level == value);
                    place.unwrap_or_else(|| (unseen.push(value.clone()), levels.len()).1)
                };
                let coded = columns
                    .iter()
                    .zip(self.levels)
                    .map(|(column, all)| column.iter().map(|v| code(v, all)).collect());
                let categories = Categories { features: coded.collect() };
                if !unseen.is_empty() {
                    let values = listed(&unseen.into_iter().unique().collect_vec());
                    reading.note(&file, format!("no training object had {values} there, so those say nothing of the class"));
                }
                (Objects::Categories(categories), content)
            }
            Objects::Strings(known, costs) => {
                let (strings, content) = strings::read(
                    slice::from_ref(&file),
                    StringFormat::Lines,
                    Some(costs),
                    reading,
                )?;
                check_symbols(&file, &strings, known)?;
                (Objects::Strings(strings, costs.clone()), content)
            }
            Objects::Bytes(_) => {
                let (strings, content) =
                    strings::read(&[file], StringFormat::Lines, None, reading)?;
                (Objects::Bytes(strings.into_iter().map(String::into_bytes).collect()), content)
            }
            _ => self.proximities(&file, reading)?,
        })
    }

    /// By name, or else by position among the kept objects or among all training objects.
    fn proximities(&self, file: &File, reading: &mut Reading) -> Result<(Objects, Metadata)> {
        let ((numbers, trained), own) = (&self.numbers, usize::from(self.diagonal.is_none()));
        let wanted = self.columns.as_ref().map(|names| [&names[..], &[OWN.into()][..own]].concat());
        let (rows, content) = vectors::read(file, wanted.as_deref(), reading)?;
        let rows = of_one_object(rows, &[numbers.len() + own, trained + own]);
        // Any column too many could pass for that one.
        let lacks_own = own == 1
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
            width if width == *trained => numbers.clone(),
            _ => {
                let cause = format!("each row has {}", counted(rows.features(), "value"));
                let which = self
                    .columns
                    .clone()
                    .unwrap_or_else(|| numbers.iter().map(|n| format!("#{n}")).collect());
                let last = if own == 1 { ", and last to itself" } else { "" };
                return Err(file.problem(
                    cause,
                    format!(
                        "give each object's proximities to the {} objects {}, or to all {trained}{last}",
                        numbers.len(),
                        listed(&which)
                    ),
                ));
            }
        };
        let row = |row: &[f64]| {
            let own = self.diagonal.map_or(row[row.len() - 1], f64::from);
            places.iter().map(|&place| row[place]).chain([own]).collect_vec()
        };
        let mut values = rows.rows().flat_map(row).collect_vec();
        if matches!(self.objects, Objects::Dissimilarities(known) if known.position(|value| value < 0.0).is_none())
        {
            let rounding = f64::from(ROUNDING) * values.iter().copied().fold(0.0, f64::max);
            if let Some(place) = values.iter().position(|&value| value < -rounding) {
                let cause = format!(
                    "new object {} has a negative dissimilarity",
                    place / (places.len() + 1)
                );
                return Err(file.problem(cause, "measure it as the training objects were"));
            }
            values.iter_mut().for_each(|value| *value = value.max(0.0));
        }
        let rows = Vectors::new(places.len() + 1, values);
        Ok((Objects::Vectors(rows, Measure::Linear), content))
    }

    /// The kept objects, and after them this `part` of the new ones.
    pub fn joined(&self, new: &Newcomers, part: Range<usize>) -> Objects {
        match (self.objects.clone(), new.objects.select(&part.collect_vec())) {
            (Objects::Vectors(kept, measure), Objects::Vectors(new, _)) => Objects::Vectors(
                Vectors::new(kept.features(), [kept.values(), new.values()].concat()),
                measure,
            ),
            (Objects::Categories(mut kept), Objects::Categories(new)) => {
                kept.features.iter_mut().zip(new.features).for_each(|(all, more)| all.extend(more));
                Objects::Categories(kept)
            }
            (Objects::Strings(kept, costs), Objects::Strings(new, _)) => {
                Objects::Strings([kept, new].concat(), costs)
            }
            (Objects::Bytes(kept), Objects::Bytes(new)) => Objects::Bytes([kept, new].concat()),
            (ref kept, Objects::Vectors(rows, _)) if let Some(block) = kept.matrix() => {
                let size = block.size();
                let entry = |i: usize, j: usize| match (i.min(j), i.max(j).checked_sub(size)) {
                    (_, None) => block.get(i, j),
                    (kept, Some(new)) if kept < size || i == j => {
                        rows.row(new)[kept.min(size)] as f32
                    }
                    _ => 0.0,
                };
                Objects::of_matrix(self.kind, Matrix::from_fn(size + rows.objects(), entry))
            }
            _ => unreachable!("they were read for this model"),
        }
    }
}

/// `numpy.savetxt` writes one object's values as a column. The model takes one of these `widths`.
fn of_one_object(vectors: Vectors, widths: &[usize]) -> Vectors {
    match vectors.features() == 1 && widths.contains(&vectors.objects()) {
        true => Vectors::new(vectors.objects(), vectors.values().into()),
        false => vectors,
    }
}

/// Refuses strings that would be far from all `known` ones only because of how they were saved.
fn check_symbols(file: &File, strings: &[String], known: &[String]) -> Result<()> {
    let known: HashSet<char> = known.iter().flat_map(|string| string.chars()).collect();
    let is_foreign =
        |sign: &char| !known.contains(sign) && strings.iter().all(|s| s.contains(*sign));
    if strings.len() > 1 && [',', ';', '\t'].iter().any(is_foreign) {
        return Err(
            file.problem("this looks like a table", "name its strings with `--string-column`")
        );
    }
    let symbols = strings.iter().flat_map(|string| string.chars());
    let is_in_other_case = |symbol: &char| {
        !known.contains(symbol)
            && symbol
                .to_uppercase()
                .chain(symbol.to_lowercase())
                .any(|other| known.contains(&other))
    };
    if 2 * symbols.clone().filter(is_in_other_case).count() > symbols.count() {
        let remedy = "write them as those are; FASTA is read in upper case";
        return Err(file.problem("most letters are in another case than the model's", remedy));
    }
    Ok(())
}

impl Newcomers {
    pub fn count(&self) -> usize {
        self.objects.count()
    }
}
