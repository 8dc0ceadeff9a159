//! Loads a described data set, and checks that it is what the description says.

use std::sync::Arc;

use super::{Description, File, Kind, categories, checks, labels, mat, npy, strings, text_matrix};
use crate::{
    dag::Key,
    problem::{Problem, Result},
    proximity::{Matrix, edit::EditCosts, vdm::Categories},
};

pub enum Objects {
    Dissimilarities(Arc<Matrix>),
    Similarities(Arc<Matrix>),
    Kernel(Arc<Matrix>),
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
    /// Each object's group, numbered in order of appearance. No split divides a group.
    pub groups: Option<Vec<usize>>,
    /// Of the values, not of their spelling in the file.
    pub objects_key: Key,
    /// Of the objects, their classes and their groups.
    pub key: Key,
}

impl Dataset {
    fn new(
        objects: Objects,
        (labels, classes): (Vec<usize>, Vec<String>),
        names: Option<Vec<String>>,
        groups: Option<Vec<usize>>,
    ) -> Self {
        let objects_key = objects.key();
        let key = Key::of("data", (objects_key, &labels, &groups));
        Self { objects, labels, classes, names, groups, objects_key, key }
    }

    /// Its key with what the classes are called, on which no fit depends.
    pub fn named_key(&self) -> Key {
        Key::of("named data", (self.key, &self.classes))
    }
}

/// What a data file holds besides the objects.
#[derive(Default)]
pub(super) struct Content {
    pub names: Option<Vec<String>>,
    pub labels: Option<Vec<String>>,
    pub groups: Option<Vec<String>>,
}

impl Description {
    /// Reads the files. Whatever the user should know besides goes into `notices`.
    pub fn load(&self, notices: &mut Vec<String>) -> Result<Dataset> {
        if let Some(generator) = &self.generator {
            let objects = Objects::of_matrix(self.kind, generator.matrix());
            let (labels, classes) = (vec![0; generator.objects], vec!["all".into()]);
            return Ok(Dataset::new(objects, (labels, classes), None, None));
        }
        let mut files = Vec::new();
        for name in self.files() {
            let file = self.home.open(name)?;
            if self.download.as_ref().is_some_and(|download| !download.accepts(name, &file.bytes)) {
                notices
                    .push(format!("{} is not the published file: its checksum differs", file.name));
            }
            files.push(file);
        }
        let (data_files, others) = files.split_at(self.paths.len());
        let (labels_file, groups_file) = others.split_at(self.labels.iter().len());
        let data_place = &self.paths[0].place;
        let (objects, content) =
            self.read(data_files, notices).map_err(|problem| problem.at(data_place))?;

        let count = objects.count();
        let classes = match (labels_file, content.labels) {
            ([file], _) => labels::read(file, count, notices)
                .and_then(|labels| labels::classes(file, labels, count, self.exact_spelling)),
            (_, Some(labels)) => labels::classes(&files[0], labels, count, self.exact_spelling),
            _ => Err(Problem::new(
                "the data set has no labels",
                "add `labels = \"FILE\"`, or `label_variable` for a .mat file",
            )),
        };
        let labels_place = self.labels.as_ref().map_or(data_place, |labels| &labels.place);
        let (labels, classes) = classes.map_err(|problem| problem.at(labels_place))?;

        let number = |file, groups| labels::groups(file, groups, count, self.exact_spelling);
        let groups = match groups_file {
            [file] => Some(labels::read(file, count, notices).and_then(|g| number(file, g))),
            _ => content.groups.map(|groups| number(&files[0], groups)),
        };
        let groups_place = self.groups.as_ref().map_or(data_place, |groups| &groups.place);
        let groups = groups.transpose().map_err(|problem| problem.at(groups_place))?;

        if objects.matrix().is_some_and(|matrix| checks::seems_reversed(matrix, self.kind, &labels))
        {
            let cause = "objects are farther from their own class than from the others";
            notices.push(format!("{}: {cause}; is `kind` right?", files[0].name));
        }

        Ok(Dataset::new(objects, (labels, classes), content.names, groups))
    }

    fn read(&self, files: &[File], notices: &mut Vec<String>) -> Result<(Objects, Content)> {
        let file = &files[0];
        Ok(match self.kind {
            Kind::Dissimilarity | Kind::Similarity | Kind::Kernel => {
                let (mut matrix, content) = self.read_matrix(file, notices)?;
                match self.kind {
                    Kind::Dissimilarity => matrix = checks::not_negative(file, matrix)?,
                    Kind::Kernel => notices.extend(checks::negative_distance(file, &matrix)),
                    _ => {}
                }
                (Objects::of_matrix(self.kind, matrix), content)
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

    fn read_matrix(&self, file: &File, notices: &mut Vec<String>) -> Result<(Matrix, Content)> {
        let is = |extension: &str, magic| {
            file.name.to_lowercase().ends_with(extension) || file.bytes.starts_with(magic)
        };
        let (matrix, content) = if is(".npy", npy::MAGIC) {
            (npy::read(file)?, Content::default())
        } else if is(".mat", mat::MAGIC) {
            mat::read(file, self, notices)?
        } else {
            text_matrix::read(file)?
        };
        checks::values(file, &matrix, self.kind)?;
        Ok((matrix, content))
    }
}

impl Objects {
    fn of_matrix(kind: Kind, matrix: Matrix) -> Self {
        match kind {
            Kind::Similarity => Self::Similarities(matrix.into()),
            Kind::Kernel => Self::Kernel(matrix.into()),
            _ => Self::Dissimilarities(matrix.into()),
        }
    }

    /// Whether a larger proximity means more alike.
    pub fn larger_is_closer(&self) -> bool {
        matches!(self, Self::Similarities(_) | Self::Kernel(_))
    }

    /// The proximities, if they are given and not measured.
    pub fn matrix(&self) -> Option<&Matrix> {
        match self {
            Self::Dissimilarities(matrix) | Self::Similarities(matrix) | Self::Kernel(matrix) => {
                Some(matrix)
            }
            Self::Categories(_) | Self::Strings(..) => None,
        }
    }

    fn count(&self) -> usize {
        match self {
            Self::Dissimilarities(matrix) | Self::Similarities(matrix) | Self::Kernel(matrix) => {
                matrix.size()
            }
            Self::Categories(categories) => categories.features[0].len(),
            Self::Strings(strings, _) => strings.len(),
        }
    }

    fn key(&self) -> Key {
        let values = |matrix: &Matrix| Key::of_bytes(bytemuck::cast_slice(matrix.values()));
        match self {
            Self::Dissimilarities(matrix) => Key::of("dissimilarities", values(matrix)),
            Self::Similarities(matrix) => Key::of("similarities", values(matrix)),
            Self::Kernel(matrix) => Key::of("kernel", values(matrix)),
            Self::Categories(categories) => Key::of("categories", categories),
            Self::Strings(strings, costs) => Key::of("strings", (strings, costs)),
        }
    }
}
