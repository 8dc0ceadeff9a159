//! What a file probably holds, for a draft that the user then sees.

use std::{
    fs,
    path::{Path, PathBuf},
};

use itertools::Itertools;

use super::{
    Column, File, Kind, Reading, Within,
    columns::{ColumnRoles, has_shared_ids},
    format::{
        TextTable, Variable, Variables,
        delimited::{is_missing, number},
        fasta, libsvm, xlsx,
    },
    labels::{GROUP_HEADINGS, LABEL_HEADINGS},
    mapped::Mapped,
    matrix,
};
use crate::{
    problem::{Problem, Result, listed},
    proximity::Matrix,
};

/// How to read a file: what the user has said, completed by guesses.
#[derive(Default)]
pub struct Guess {
    pub kind: Option<Kind>,
    pub labels: Option<PathBuf>,
    pub within: Within,
    /// Why the `kind` was guessed, unless the user has given it.
    pub reason: Option<&'static str>,
}

impl Guess {
    pub fn complete(mut self, path: &Path, memory: usize) -> Result<Self> {
        if path.is_dir() {
            self.found(Kind::Files, "it is a folder");
            return Ok(self);
        }
        if let Some(sample) = Mapped::sample(path, memory).filter(|_| self.may_be_matrix()) {
            by_diagonal(&sample).into_iter().for_each(|(kind, reason)| self.found(kind, reason));
            self.labels = self.labels.or_else(|| labels_beside(path));
            let file = File::new(&path.display().to_string(), Vec::new());
            return if self.kind.is_some() { Ok(self) } else { Err(unknown_kind(&file)) };
        }
        let file = File::read(path)?.unpacked(memory)?;
        self.of_sheets(xlsx::sheets(&file, memory));
        let (within, notices) = (self.within.clone(), &mut Vec::new());
        let reading = &mut Reading::new(&within, memory, notices);
        let beside = labels_beside(path);
        match reading.variables(&file)? {
            Some(variables) => self.of_arrays(&variables, reading)?,
            None => self.of_text(&file, beside.is_some(), reading)?,
        }
        if !self.has_labels() && !file.text().is_ok_and(|text| libsvm::is_libsvm(&text)) {
            self.labels = beside;
        }
        Ok(self)
    }

    fn found(&mut self, kind: Kind, reason: &'static str) {
        if self.kind.is_none() {
            (self.kind, self.reason) = (Some(kind), Some(reason));
        }
    }

    /// A sheet that is called so holds the labels, and the only other one the data.
    fn of_sheets(&mut self, mut sheets: Vec<String>) {
        if sheets.len() > 1 && !self.has_labels() {
            self.within.label_sheet = sheets.iter().find(|name| is_called_labels(name)).cloned();
        }
        if let Some(labels) = self.within.label_sheet.as_ref().filter(|_| self.labels.is_none()) {
            sheets.retain(|name| name != labels);
            self.within.sheet = self.within.sheet.take().or(sheets.into_iter().exactly_one().ok());
        }
    }

    fn has_labels_apart(&self) -> bool {
        self.labels.is_some() || self.within.label_sheet.is_some()
    }

    fn has_labels(&self) -> bool {
        self.has_labels_apart()
            || self.within.label_column.is_some()
            || self.within.label_variable.is_some()
    }

    fn may_be_matrix(&self) -> bool {
        self.kind.is_none_or(|kind| {
            [Kind::Dissimilarity, Kind::Similarity, Kind::Kernel].contains(&kind)
        })
    }

    /// The number of objects, if the file holds a matrix of proximities.
    fn of_matrix(&mut self, file: &File, reading: &Reading) -> Result<usize> {
        let mut within = self.within.clone();
        if self.has_labels_apart() {
            (within.label_column, within.label_variable) = (None, None);
        }
        // A triangle's edge is its diagonal if it is a similarity, and may be missing if it is not.
        let read = |kind| {
            matrix::read(file, kind, &mut Reading::new(&within, reading.memory, &mut Vec::new()))
        };
        let (mut size, mut failure) = (None, None);
        for kind in self.kind.map_or(vec![Kind::Similarity, Kind::Dissimilarity], |kind| vec![kind])
        {
            match read(kind).map(|(matrix, _)| (matrix.size(), by_diagonal(&matrix))) {
                Ok((objects, Some((kind, reason)))) => {
                    let lacks_diagonal = failure.is_some() && kind == Kind::Dissimilarity;
                    self.found(kind, if lacks_diagonal { "it has no diagonal" } else { reason });
                    return Ok(objects);
                }
                Ok((objects, None)) => size = Some(objects),
                Err(problem) => failure = Some(problem),
            }
        }
        size.filter(|_| self.kind.is_some())
            .ok_or_else(|| failure.unwrap_or_else(|| unknown_kind(file)))
    }

    fn of_arrays(&mut self, variables: &Variables, reading: &mut Reading) -> Result<()> {
        let named = self.within.variable.clone();
        let candidates =
            || variables.list.iter().filter(|v| named.as_ref().is_none_or(|name| v.name == *name));
        let is_oblong =
            |variable: &Variable| variable.sides().is_some_and(|(rows, columns)| rows != columns);
        let has_square =
            candidates().any(|variable| variable.sides().is_some() && !is_oblong(variable));
        let objects = if self.may_be_matrix()
            && (has_square || self.kind.is_some() || !candidates().any(is_oblong))
        {
            self.of_matrix(variables.file, reading)?
        } else {
            self.found(Kind::Vectors, "its matrix is not square");
            let variable = variables.choose(
                reading,
                ("variable", named.as_deref()),
                "matrix",
                &[&|v| v.sides().is_some()],
            )?;
            let has_list =
                |&&side: &&usize| variables.list.iter().any(|v| v.length() == Some(side));
            let objects = variable.shape.iter().find(has_list);
            self.within.objects_in_columns |= objects.is_some_and(|&n| n != variable.shape[0]);
            objects.copied().unwrap_or(0)
        };
        let lists =
            variables.list.iter().filter(|v| v.length() == Some(objects) && !v.name.is_empty());
        let lists = lists
            .filter_map(|variable| Some((variable, variables.texts(variable).ok()?)))
            .collect_vec();
        if let Ok((names, _)) =
            lists.iter().filter(|(v, texts)| v.is_text && texts.iter().all_unique()).exactly_one()
        {
            self.within.name_variable.get_or_insert(names.name.clone());
        }
        if !self.has_labels() {
            let recurring = lists.iter().filter(|(_, texts)| could_be_labels(texts.iter()));
            let names = recurring.map(|(variable, _)| variable.name.clone()).collect_vec();
            self.within.label_variable = the_labels(variables.file, names, "--label-variable")?;
        }
        Ok(())
    }

    fn of_text(
        &mut self,
        file: &File,
        has_labels_beside: bool,
        reading: &mut Reading,
    ) -> Result<()> {
        let text = reading.text(file)?;
        if libsvm::is_libsvm(&text) {
            self.found(Kind::Vectors, "it is in LIBSVM's format");
            return Ok(());
        }
        let has_classes = |table: &TextTable| {
            (0..table.width())
                .any(|place| table.is_text(place) && could_be_labels(table.column(place)))
        };
        let as_matrix = self.may_be_matrix().then(|| self.of_matrix(file, reading));
        let table = match (as_matrix, TextTable::read(file, &text, &[], reading.memory)) {
            (Some(Ok(objects)), Ok(table))
                if table.rows.len() == objects && has_classes(&table) =>
            {
                table
            }
            (Some(Ok(_)), _) => return Ok(()),
            (_, Ok(table)) if table.width() > 1 => table,
            (Some(Err(problem)), _)
                if text.chars().take(9999).filter(char::is_ascii_digit).count() * 3
                    > text.len().min(9999) =>
            {
                return Err(problem);
            }
            (_, Err(problem))
                if self.kind.is_some_and(|kind| kind != Kind::Strings)
                    || text.contains(['\t', ';']) =>
            {
                return Err(problem);
            }
            _ => {
                self.found(Kind::Strings, "it has a string on each line");
                return Ok(());
            }
        };
        let column = |place: usize| match table.header.as_ref().map(|header| &header[place]) {
            Some(heading) if !heading.is_empty() => Column::Named(heading.clone()),
            _ => Column::Number(place + 1),
        };
        let headings =
            (0..table.width()).map(|p| column(p).to_string().to_lowercase()).collect_vec();
        let headed = |words: &'static [&'static str]| {
            words.iter().flat_map(|word| headings.iter().positions(move |heading| heading == word))
        };
        let ids = (0..table.width()).filter(|&place| has_shared_ids(&table, place)).collect_vec();
        let speaks_of = |place: usize, words: &[&str]| {
            words.iter().any(|word| headings[place].starts_with(word))
        };
        let groups = headed(&GROUP_HEADINGS)
            .next()
            .or(ids.iter().copied().find(|&place| speaks_of(place, &GROUP_HEADINGS)));
        if !self.has_labels() {
            let recurs = |&place: &usize| could_be_labels(table.column(place));
            let mut places = (0..table.width())
                .filter(recurs)
                .filter(|&p| !is_numeric(&table, p) && Some(p) != groups)
                .collect_vec();
            if let Some(place) = headed(&LABEL_HEADINGS).find(recurs) {
                places = vec![place];
            } else if has_labels_beside {
                places.clear();
            } else if places.is_empty() {
                let are_whole = |&place: &usize| {
                    table.column(place).all(|f| number(f).is_some_and(|n| n.fract() == 0.0))
                };
                places.extend([0, table.width() - 1].into_iter().filter(recurs).filter(are_whole));
            }
            self.within.label_column =
                the_labels(file, places.into_iter().map(column).collect(), "--label-column")?;
        }
        // Any other shared ID would only be left out, and its objects would meet across a split.
        let others = ids.into_iter().filter(|&place| !speaks_of(place, &LABEL_HEADINGS));
        let groups = (groups.into_iter().chain(others).map(column))
            .find(|c| Some(c) != self.within.label_column.as_ref());
        self.within.group_column = self.within.group_column.take().or(groups);
        if fasta::is_fasta(&text) {
            self.found(Kind::Strings, "it is in FASTA's format");
            return Ok(());
        }
        if self.within.label_column.is_some()
            && self.may_be_matrix()
            && self.of_matrix(file, reading).is_ok()
        {
            return Ok(());
        }

        let mut within = self.within.clone();
        within.label_column.take_if(|_| self.has_labels_apart());
        let ColumnRoles { features, .. } = ColumnRoles::read(
            file,
            &text,
            None,
            &mut Reading::new(&within, reading.memory, &mut Vec::new()),
        )?;
        let (numeric, wordy): (Vec<_>, Vec<_>) =
            features.iter().partition(|&&place| is_numeric(&table, place));
        let length = |&place: &usize| table.column(place).map(str::len).sum::<usize>();
        let varied = (0..table.width())
            .filter(|&p| !is_numeric(&table, p) && !could_be_labels(table.column(p)));
        let longest = varied.max_by_key(length).filter(|place| {
            features.is_empty()
                || features.contains(place)
                || length(place) >= 20 * table.rows.len()
        });
        match longest {
            Some(_) if numeric.len() <= 1 || self.within.string_column.is_some() => {
                self.found(Kind::Strings, "a column has long texts")
            }
            _ if numeric.len() >= wordy.len() => {
                self.found(Kind::Vectors, "it is a table of numbers, and no matrix of proximities")
            }
            _ => self.found(Kind::Categories, "it is a table of recurring words"),
        }
        match self.kind {
            Some(Kind::Vectors) => self.within.ignore_columns.extend(wordy.into_iter().map(column)),
            Some(Kind::Strings) => {
                self.within.string_column = self.within.string_column.take().or(longest.map(column))
            }
            _ => {}
        }
        Ok(())
    }
}

fn unknown_kind(file: &File) -> Problem {
    file.problem("its diagonal does not tell what kind of data this is", "say it with `--kind`")
}

fn by_diagonal(matrix: &Matrix) -> Option<(Kind, &'static str)> {
    let (n, own) = (matrix.size(), |i| matrix.get(i, i));
    let most = |test: &dyn Fn(usize, usize, f32) -> bool| {
        2 * (0..n)
            .filter(|&j| matrix.column(j).iter().enumerate().all(|(i, &value)| test(i, j, value)))
            .count()
            > n
    };
    let is_bounded =
        || most(&|i, j, value| own(j) > 0.0 && value * value <= 1.001 * own(i) * own(j));
    if most(&|_, j, value| own(j) <= value) {
        Some((Kind::Dissimilarity, "its rows are smallest on the diagonal"))
    } else if most(&|_, j, value| own(j) >= value) {
        Some((Kind::Similarity, "its rows are largest on the diagonal"))
    } else if is_bounded() && matrix.asymmetry(&Vec::from_iter(0..n)).is_none() {
        Some((Kind::Kernel, "it is symmetric, and bounded by its diagonal as inner products are"))
    } else {
        None
    }
}

fn is_numeric(table: &TextTable, place: usize) -> bool {
    let known = table.column(place).filter(|field| !is_missing(field));
    2 * known.clone().filter_map(number).count() > known.count()
}

/// True if the values could be labels, for which each class needs two objects on average.
fn could_be_labels<T: Eq + std::hash::Hash + Clone>(
    texts: impl Iterator<Item = T> + Clone,
) -> bool {
    (2..=texts.clone().count() / 2).contains(&texts.unique().count())
}

fn is_called_labels(name: &str) -> bool {
    LABEL_HEADINGS.contains(&&*name.to_lowercase())
}

/// The only candidate, or the one that is called so.
fn the_labels<T: ToString>(
    file: &File,
    mut candidates: Vec<T>,
    option: &str,
) -> Result<Option<T>, Problem> {
    let names = candidates.iter().map(T::to_string).collect_vec();
    let called =
        names.iter().position(|name| is_called_labels(name.rsplit('.').next().unwrap_or(name)));
    match called {
        None if names.len() > 1 => Err(file.problem(
            format!("each of {} could hold the labels", listed(&names)),
            format!("name one with `{option}`"),
        )),
        _ => Ok((!names.is_empty()).then(|| candidates.swap_remove(called.unwrap_or(0)))),
    }
}

/// The one file in the same folder whose name speaks of labels, or the one of those that also has
/// the data file's name.
fn labels_beside(path: &Path) -> Option<PathBuf> {
    let folder = path.parent()?;
    let stem = path.file_name()?.to_str()?.split('.').next()?.to_lowercase();
    let names = fs::read_dir(Path::new(".").join(folder))
        .ok()?
        .flatten()
        .filter(|entry| entry.path().is_file());
    let names = names.filter_map(|entry| entry.file_name().into_string().ok()).filter(|name| {
        let lower = name.to_lowercase();
        Some(name.as_ref()) != path.file_name()
            && !lower.ends_with(".toml")
            && !lower.starts_with(['.', '~'])
            && (lower.contains("label") || lower.contains("classes"))
    });
    let (own, others): (Vec<_>, Vec<_>) =
        names.partition(|name| name.to_lowercase().contains(&stem));
    let is_plain = |name: &&String| {
        ["label", "labels", "classes"]
            .contains(&name.to_lowercase().split('.').next().unwrap_or_default())
    };
    let name = if own.is_empty() {
        others.iter().filter(is_plain).exactly_one().ok()
    } else {
        own.iter().exactly_one().ok()
    };
    Some(folder.join(name?))
}
