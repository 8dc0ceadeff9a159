//! Loads a described data set, and checks that it is what the description says.

use super::{
    Description, File, FileName, Metadata, Objects, Reading, Within, annotation, checks, labels,
    mapped::Mapped, matrix, reader,
};
use crate::{
    dag::Key,
    problem::{Problem, Result, counted},
    proximity::{Matrix, vectors::Vectors},
    steps::{Data, Size},
};

type Encode = fn(&File, Vec<String>, labels::CountAndNames, bool) -> Result<labels::Encoded>;

/// The class of objects that have no labels.
const UNLABELLED: &str = "all";

#[derive(Clone)]
pub struct Dataset {
    pub objects: Objects,
    /// Each object's class, numbered in order of appearance.
    pub labels: Vec<usize>,
    /// Each class's label as the user wrote it. There is only one if the objects have no labels.
    pub classes: Vec<String>,
    pub names: Option<Vec<String>>,
    /// Each object's group, numbered in order of appearance. No split divides a group.
    pub groups: Option<Vec<usize>>,
    /// How many objects repeat an earlier one, and have therefore joined its group.
    pub copies: usize,
    /// The headings of a table's features, and what the codes of categorical ones stand for.
    pub features: Option<Vec<String>>,
    pub levels: Vec<Vec<String>>,
    /// If it has several matrices, a data set for each. Its own objects are then the first one's.
    pub parts: Vec<Dataset>,
    /// By class and object: the true probabilities, if the data are generated.
    pub posteriors: Vec<Vec<f64>>,

    /// Of the objects, their classes and their groups.
    pub key: Key,
}

impl Dataset {
    pub fn new(
        objects: Objects,
        labels: Vec<usize>,
        classes: Vec<String>,
        groups: Option<Vec<usize>>,
    ) -> Self {
        let key = Key::of("data", (objects.key, &labels, &groups));
        Self {
            objects,
            labels,
            classes,
            names: None,
            groups,
            copies: 0,
            features: None,
            levels: Vec::new(),
            parts: Vec::new(),
            posteriors: Vec::new(),
            key,
        }
    }

    pub fn unlabelled(objects: Objects, groups: Option<Vec<usize>>) -> Self {
        let labels = vec![0; objects.count];
        Self::new(objects, labels, vec![UNLABELLED.into()], groups)
    }

    /// Its key with what the classes are called, on which no fit depends.
    pub fn named_key(&self) -> Key {
        Key::of("named data", (self.key, &self.classes))
    }

    /// What a results folder records of it, with the measure of its `description`.
    pub fn hash(&self, description: &Description) -> String {
        Key::of("measured data", (self.named_key(), format!("{:?}", description.measurement)))
            .to_string()
    }

    /// The bytes that its own matrices take.
    pub fn memory(&self) -> usize {
        let matrices =
            (0..self.parts.len().max(1)).filter_map(|number| self.part(number).objects.matrix());
        matrices.map(|matrix| size_of_val(matrix.values())).sum()
    }

    /// Whether it has no room for a matrix besides those that it holds.
    pub fn exceeds(&self, memory: usize) -> bool {
        let needs =
            if self.objects.matrix().is_some() { 0 } else { Matrix::memory(self.labels.len()) };
        matches!(self.objects.data, Data::Blocks(_)) || self.memory() + needs > memory
    }

    /// These of its objects, under its first proximity.
    pub fn select(&self, objects: &[usize]) -> Result<Self> {
        let some =
            self.objects.select(objects).map_err(|cause| Problem::new(cause, "run again"))?;
        Ok(self.of_some(some, objects))
    }

    /// Its size for a fit on so many of its objects.
    pub fn size(&self, training: usize) -> Size {
        let (features, bytes) = self
            .objects
            .collection()
            .map_or((0, 0), |objects| (objects.features(), objects.memory()));
        Size { objects: self.labels.len(), training, classes: self.classes.len(), features, bytes }
    }

    /// With the labels and names of some `objects`, and their `proximities`.
    pub fn of_some(&self, proximities: Objects, objects: &[usize]) -> Self {
        let (labels, classes) =
            super::encode(objects.iter().map(|&i| &self.classes[self.labels[i]]));
        let names = Some(objects.iter().map(|&object| self.name(object)).collect());
        Self { names, ..Self::new(proximities, labels, classes, None) }
    }

    /// Or its number, where the data have no names.
    pub fn name(&self, object: usize) -> String {
        self.names.as_ref().map_or_else(|| format!("#{object}"), |names| names[object].clone())
    }
}

impl Description {
    /// Reads the files, whose content may take `memory` bytes. Whatever the user should know besides
    /// goes into `notices`.
    pub fn load(&self, memory: usize, notices: &mut Vec<String>) -> Result<Dataset> {
        self.load_or_map(memory, memory, notices)
    }

    /// A matrix of more than `unmapped` bytes stays on the disk, if it can.
    pub fn load_or_map(
        &self,
        memory: usize,
        unmapped: usize,
        notices: &mut Vec<String>,
    ) -> Result<Dataset> {
        if self.kind.is_matrix() && !self.proximities.is_empty() {
            return self.load_several(memory, notices);
        }
        if let Some(generator) = &self.generator {
            let data = generator.dataset(self.kind);
            let file = File::new("the generated data", Vec::new());
            return self
                .check(&file, &data, &mut Reading::new(&self.within, memory, notices))
                .map(|()| data);
        }
        let (place, within) = (&self.paths[0].place, &self.within);
        // Where labels or groups have a file of their own, their keys are about that.
        let (mut of_data, mut of_labels, mut of_groups) =
            (within.clone(), Within::default(), Within::default());
        if self.labels.is_some() {
            of_labels.sheet = of_data.label_sheet.take();
            of_labels.label_column = of_data.label_column.take();
            of_labels.label_variable = of_data.label_variable.take();
        }
        if self.groups.is_some() {
            of_groups.label_column = of_data.group_column.take();
        }
        let reading = &mut Reading::new(&of_data, memory, notices);
        let (file, objects, mut content) =
            self.read(reading, unmapped).map_err(|problem| problem.at(place))?;

        let (count, own) = (objects.count, [content.labels.take(), content.groups.take()]);
        let mut annotated = |name: &Option<FileName>,
                             within,
                             own: Option<Vec<String>>,
                             (encode, headings): (Encode, &[&str])| {
            let reading = &mut Reading::new(within, memory, reading.notices);
            let apart = name.as_ref().map(|name| self.open(name, reading)).transpose()?;
            let mut encoded = || {
                let read = apart
                    .as_ref()
                    .map(|file| annotation::read(file, headings, count, &mut content, reading));
                let (file, texts) = (apart.as_ref().unwrap_or(&file), read.transpose()?);
                let objects = (count, content.names.as_deref());
                texts
                    .or(own.clone())
                    .map(|texts| encode(file, texts, objects, self.exact_spelling))
                    .transpose()
            };
            encoded().map_err(|problem| problem.at(name.as_ref().map_or(place, |name| &name.place)))
        };
        let [own_labels, own_groups] = own;
        let classes = annotated(
            &self.labels,
            &of_labels,
            own_labels,
            (labels::classes, &labels::LABEL_HEADINGS),
        )?;
        let groups = annotated(
            &self.groups,
            &of_groups,
            own_groups,
            (labels::groups, &labels::GROUP_HEADINGS),
        )?;
        let groups = groups.map(|(codes, _)| codes);
        let dataset = match classes {
            Some((labels, classes)) => Dataset::new(objects, labels, classes, groups),
            None => Dataset::unlabelled(objects, groups),
        };
        let Metadata { names, features, levels, .. } = content;
        let dataset = Dataset { names, features, levels, ..dataset };
        self.check(&file, &dataset, reading).map_err(|problem| problem.at(place))?;
        self.with_copies(&file, dataset, reading)
    }

    fn with_copies(&self, file: &File, data: Dataset, reading: &mut Reading) -> Result<Dataset> {
        if !self.groups_copies {
            return Ok(data);
        }
        let data = data.with_copies_grouped().map_err(|cause| file.problem(cause, "run again"))?;
        if data.copies > 0 {
            let copies = counted(data.copies, "object");
            reading.note(file, format!("it lists {copies} again, so copies stay on one side of every split; set `copies = \"independent\"` if they are separate observations"));
        }
        Ok(data)
    }

    fn open(&self, name: &FileName, reading: &mut Reading) -> Result<File> {
        let file = self.home.open(name)?;
        if self.download.as_ref().is_some_and(|download| !download.accepts(name, &file.bytes)) {
            reading
                .notices
                .push(format!("{} is not the published file: its checksum differs", file.name));
        }
        file.unpacked(reading.memory).map_err(|problem| problem.at(&name.place))
    }

    /// The files with the objects. Only strings may have several.
    pub(super) fn open_all(&self, reading: &mut Reading) -> Result<Vec<File>> {
        self.paths.iter().map(|name| self.open(name, reading)).collect()
    }

    /// With the first file, for messages.
    fn read(&self, reading: &mut Reading, unmapped: usize) -> Result<(File, Objects, Metadata)> {
        let name = &self.paths[0].name;
        let path = self.home.find(name).filter(|_| self.home.arrays(name).is_none());
        let file = File::new(
            &path.as_ref().map_or(name.clone(), |path| path.display().to_string()),
            Vec::new(),
        );
        let (objects, mut content) = if let Some(reader) = reader(self.kind) {
            reader
                .read(self, reading)
                .map(|(objects, content)| (Objects::new(self.kind, objects), content))?
        } else if let Some(path) = path
            && let Some(matrix) = Mapped::open(&path, self.kind, unmapped, reading.notices)?
        {
            reading
                .note(&file, "the matrix is too large for the memory, so it is read from the disk");
            (Objects::mapped(matrix), Metadata::default())
        } else {
            let (mut matrix, content) =
                matrix::read(&self.open(&self.paths[0], reading)?, self.kind, reading)?;
            reading.notices.extend(checks::of_kind(&file, &mut matrix, self.kind)?);
            (Objects::of_matrix(self.kind, matrix), content)
        };
        self.paths
            .iter()
            .filter_map(|path| self.home.arrays(&path.name))
            .for_each(|arrays| arrays.annotate(&mut content));
        if let Some(names) = content.names.as_ref().filter(|names| names.len() != objects.count) {
            let cause = format!("{} names for {} objects", names.len(), objects.count);
            return Err(file.problem(cause, "give each object one name"));
        }
        Ok((file, objects, content))
    }

    fn check(&self, file: &File, data: &Dataset, reading: &mut Reading) -> Result<()> {
        checks::count(file, data.labels.len())?;
        if data
            .objects
            .matrix()
            .is_some_and(|matrix| checks::seems_reversed(matrix, self.kind, &data.labels))
        {
            reading.note(
                file,
                "objects are farther from their own class than from the others; is `kind` right?",
            );
        }
        if data
            .objects
            .collection()
            .and_then(|objects| objects.downcast())
            .is_some_and(is_like_dissimilarities)
        {
            let cause = "this table is square and symmetric with a diagonal of 0";
            reading.note(
                file,
                format!("{cause}; if it holds distances, set `kind = \"dissimilarity\"`"),
            );
        }
        Ok(())
    }
}

fn is_like_dissimilarities(vectors: &Vectors) -> bool {
    let is_mirrored = |i: usize| {
        vectors.row(i)[i] == 0.0 && (0..i).all(|j| vectors.row(i)[j] == vectors.row(j)[i])
    };
    vectors.objects() == vectors.features() && (0..vectors.objects()).all(is_mirrored)
}
