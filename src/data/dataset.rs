//! Loads a described data set, and checks that it is what the description says.

use std::sync::Arc;

use super::{Description, File, Kind, categories, labels, mat, npy, strings, text_matrix};
use crate::{
    dag::Key,
    problem::{Problem, Result},
    proximity::{Dissimilarities, MAX_OBJECTS, Matrix, edit::EditCosts, vdm::Categories},
};

pub enum Objects {
    Dissimilarities(Arc<Dissimilarities>),
    Similarities(Matrix),
    Categories(Categories),
    Strings(Vec<String>, EditCosts),
}

pub struct Dataset {
    pub objects: Objects,
    /// Each object's class, numbered in order of appearance.
    pub labels: Vec<usize>,
    /// Each class's label as the user wrote it.
    pub classes: Vec<String>,
    pub names: Option<Vec<String>>,
    /// Of the values, not of their spelling in the file.
    pub objects_key: Key,
    /// Of the objects and their classes.
    pub key: Key,
}

/// What a data file holds besides the objects.
#[derive(Default)]
pub(super) struct Content {
    pub names: Option<Vec<String>>,
    pub labels: Option<Vec<String>>,
}

impl Description {
    /// Reads the files. Whatever the user should know besides goes into `notices`.
    pub fn load(&self, notices: &mut Vec<String>) -> Result<Dataset> {
        let mut files = Vec::new();
        for name in self.files() {
            let file = self.home.open(name)?;
            if self.download.as_ref().is_some_and(|download| !download.accepts(name, &file.bytes)) {
                notices
                    .push(format!("{} is not the published file: its checksum differs", file.name));
            }
            files.push(file);
        }
        let (data_files, labels_file) = files.split_at(self.paths.len());
        let data_place = &self.paths[0].place;
        let (objects, content) =
            self.read(data_files, notices).map_err(|problem| problem.at(data_place))?;

        let count = objects.count();
        let classes = match (labels_file, content.labels) {
            ([file], _) => labels::read(file, count, notices)
                .and_then(|labels| labels::classes(file, labels, count, self.case_sensitive)),
            (_, Some(labels)) => labels::classes(&files[0], labels, count, self.case_sensitive),
            _ => Err(Problem::new("the data set has no labels", "add `labels = \"FILE\"`")),
        };
        let labels_place = self.labels.as_ref().map_or(data_place, |labels| &labels.place);
        let (labels, classes) = classes.map_err(|problem| problem.at(labels_place))?;

        let objects_key = objects.key();
        let key = Key::of("data", (objects_key, &labels));
        Ok(Dataset { objects, labels, classes, names: content.names, objects_key, key })
    }

    fn read(&self, files: &[File], notices: &mut Vec<String>) -> Result<(Objects, Content)> {
        let file = &files[0];
        Ok(match self.kind {
            Kind::Dissimilarity => {
                let (matrix, content) = self.read_matrix(file)?;
                (Objects::Dissimilarities(Arc::new(not_negative(file, matrix)?)), content)
            }
            Kind::Similarity => {
                let (matrix, content) = self.read_matrix(file)?;
                (Objects::Similarities(matrix), content)
            }
            Kind::Categories => {
                let (categories, content) = categories::read(file, self, notices)?;
                (Objects::Categories(categories), content)
            }
            Kind::Strings => {
                let (strings, content) = strings::read(files, self.format, &self.costs)?;
                (Objects::Strings(strings, self.costs.clone()), content)
            }
        })
    }

    fn read_matrix(&self, file: &File) -> Result<(Matrix, Content)> {
        let is = |extension: &str, magic| {
            file.name.to_lowercase().ends_with(extension) || file.bytes.starts_with(magic)
        };
        let (matrix, content) = if is(".npy", npy::MAGIC) {
            (npy::read(file)?, Content::default())
        } else if is(".mat", mat::MAGIC) {
            mat::read(file, self)?
        } else {
            text_matrix::read(file)?
        };
        if let Some((i, j)) = matrix.position(|value| !value.is_finite()) {
            let cause = format!("no value for objects {i} and {j}: it is {}", matrix.get(i, j));
            return Err(file.problem(cause, "fill it in, or leave out one of the two objects"));
        }
        check_kind(file, &matrix, self.kind)?;
        Ok((matrix, content))
    }
}

impl Objects {
    fn count(&self) -> usize {
        match self {
            Self::Dissimilarities(matrix) => matrix.size(),
            Self::Similarities(matrix) => matrix.size(),
            Self::Categories(categories) => categories.features[0].len(),
            Self::Strings(strings, _) => strings.len(),
        }
    }

    fn key(&self) -> Key {
        let values = |matrix: &Matrix| Key::of_bytes(bytemuck::cast_slice(matrix.values()));
        match self {
            Self::Dissimilarities(matrix) => Key::of("dissimilarities", values(matrix)),
            Self::Similarities(matrix) => Key::of("similarities", values(matrix)),
            Self::Categories(categories) => Key::of("categories", categories),
            Self::Strings(strings, costs) => Key::of("strings", (strings, costs)),
        }
    }
}

pub(super) fn check_count(file: &File, objects: usize) -> Result<()> {
    match objects {
        0..=1 => Err(file.problem("there are fewer than two objects", "check that it is whole")),
        2..=MAX_OBJECTS => Ok(()),
        _ => {
            let cause = format!("{objects} objects are more than the limit of {MAX_OBJECTS}");
            Err(file.problem(cause, "use a sample of them"))
        }
    }
}

pub(super) fn check_square(file: &File, rows: usize, columns: usize) -> Result<()> {
    if rows != columns {
        let cause = format!("the matrix has {rows} rows and {columns} columns");
        let remedy =
            "give one row and one column per object; from features, compute proximities first";
        return Err(file.problem(cause, remedy));
    }
    check_count(file, rows)
}

/// Refuses a matrix in which every object is farthest from itself: it is of the other kind.
fn check_kind(file: &File, matrix: &Matrix, kind: Kind) -> Result<()> {
    let (sign, extreme, other) = match kind {
        Kind::Similarity => (-1.0, "smallest", "dissimilarity"),
        _ => (1.0, "largest", "similarity"),
    };
    let is_farthest = |i| {
        let row = || (0..matrix.size()).map(|j| sign * (matrix.get(i, i) - matrix.get(i, j)));
        row().all(|lead| lead >= 0.0) && row().any(|lead| lead > 0.0)
    };
    if (0..matrix.size()).all(is_farthest) {
        let cause = format!("each row is {extreme} on the diagonal");
        return Err(file.problem(cause, format!("set `kind = \"{other}\"`, or mend the diagonal")));
    }
    Ok(())
}

/// Values that are negative only by rounding, as `1 − cos` often is, become 0.
fn not_negative(file: &File, mut matrix: Matrix) -> Result<Dissimilarities> {
    if matrix.position(|value| value < 0.0).is_some() {
        let rounding = 4.0 * f32::EPSILON * matrix.values().iter().copied().fold(0.0, f32::max);
        let values = matrix.values_mut().iter_mut();
        values.filter(|value| (-rounding..0.0).contains(*value)).for_each(|value| *value = 0.0);
    }
    Dissimilarities::try_from(matrix).map_err(|cause| {
        file.problem(cause, "the median models need values from 0 up; add a constant to all")
    })
}
