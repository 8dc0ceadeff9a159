//! A built-in model with its preprocessing, on arrays or strings and without a spec.

use std::{path::Path, sync::Arc};

use itertools::Itertools;
use ndarray::{ArrayView2, AsArray, Ix2};

use crate::{
    command::COMMAND,
    data::{Dataset, Kind, Objects},
    estimator::{Estimator, NewRows, ProximityTable},
    learn::{Input, Registry},
    pipeline::fit_in_place,
    problem::{Problem, Result, Source, name_of, suggest},
    proximity::{Categories, Collection, Matrix, Strings, vectors::Vectors},
    spec::Spec,
    steps::Data,
};

/// A fitted model with its measure and its preprocessing. New objects take the same way as a run's test
/// objects, so with the same seed it predicts what `runner run` and `runner predict` do.
pub struct Classifier<L> {
    estimator: Estimator,
    classes: Vec<L>,
    kind: Kind,
    /// The values in a row of the training data.
    columns: usize,
    is_non_negative: bool,
}

impl<L: Clone + PartialEq + ToString> Classifier<L> {
    /// `model` is what a spec's `[[model]]` has, in one line and without lists, as in
    /// `type = 'svm', preprocess.correction = 'clip'`. `data` has a row for each of the `labels`: its
    /// features if the model takes those or names a `measure`, and else its dissimilarities to all
    /// objects.
    pub fn fit<'a, T: Copy + Into<f64> + 'a>(
        model: &str,
        data: impl AsArray<'a, T, Ix2>,
        labels: &[L],
        seed: u64,
    ) -> Result<Self> {
        let takes_vectors = |spec: Spec| {
            spec.cells()
                .flat_map(|cell| &cell.candidates)
                .any(|c| c.learner.input() == Input::Features)
        };
        let is_vectors = spec(Kind::Dissimilarity, model).map_or(true, takes_vectors);
        Self::fit_as(
            if is_vectors { "vectors" } else { "dissimilarity" },
            model,
            data,
            labels,
            seed,
        )
    }

    /// As [`fit`](Self::fit), for data of a spec's `kind`: `dissimilarity`, `similarity`, `kernel`,
    /// `vectors`, or `categories` with whole numbers from 0 as their values.
    pub fn fit_as<'a, T: Copy + Into<f64> + 'a>(
        kind: &str,
        model: &str,
        data: impl AsArray<'a, T, Ix2>,
        labels: &[L],
        seed: u64,
    ) -> Result<Self> {
        let (data, kinds) = (
            data.into(),
            Kind::NAMED.iter().filter(|(_, kind)| ![Kind::Strings, Kind::Files].contains(kind)),
        );
        let Some(&(_, kind)) = kinds.clone().find(|(name, _)| *name == kind) else {
            return Err(Problem::new(
                format!("no array is of the kind `{kind}`"),
                suggest(kind, kinds.map(|(name, _)| name)),
            ));
        };
        let columns = if kind.is_matrix() { data.nrows() } else { data.ncols() };
        let rows = vectors(data, columns, false)?;
        let objects = match kind.is_matrix() {
            true => Objects::of_matrix(
                kind,
                Matrix::from_rows(
                    columns,
                    rows.values().iter().map(|&value| value as f32).collect(),
                ),
            ),
            false => Objects::new(kind, collection(kind, rows)?),
        };
        Self::fit_objects(objects, columns, model, labels, seed)
    }

    /// As [`fit`](Self::fit), for strings.
    pub fn fit_strings(
        model: &str,
        strings: &[impl AsRef<str>],
        labels: &[L],
        seed: u64,
    ) -> Result<Self> {
        Self::fit_objects(
            Objects::new(Kind::Strings, self::strings(strings)),
            0,
            model,
            labels,
            seed,
        )
    }

    fn fit_objects(
        objects: Objects,
        columns: usize,
        model: &str,
        labels: &[L],
        seed: u64,
    ) -> Result<Self> {
        let (kind, spec) = (objects.kind, spec(objects.kind, model)?);
        let candidates = spec.cells().flat_map(|cell| &cell.candidates).collect_vec();
        if candidates.len() > 1 || candidates[0].learner.name() == COMMAND {
            return Err(candidates[0]
                .place
                .problem("this is a grid or a program", "run it from a spec"));
        }
        if labels.is_empty() || labels.len() != objects.count {
            return Err(Problem::new(
                format!("there are {} labels for {} objects", labels.len(), objects.count),
                "give each row one",
            ));
        }
        let mut classes = Vec::new();
        let number = |label: &L| {
            classes.iter().position(|class| class == label).unwrap_or_else(|| {
                classes.push(label.clone());
                classes.len() - 1
            })
        };
        let labels = labels.iter().map(number).collect();
        let is_non_negative = objects.is_non_negative();
        let data = Dataset::new(objects, labels, classes.iter().map(L::to_string).collect(), None);
        Ok(Self {
            estimator: fit_in_place(&spec.datasets[0], &data, seed)?,
            classes,
            kind,
            columns,
            is_non_negative,
        })
    }

    /// The label of each row, which has the columns of the training data. Where a model needs an
    /// object's proximity to itself, and that was not the same for all training objects, a last column
    /// gives it.
    pub fn predict<'a, T: Copy + Into<f64> + 'a>(
        &self,
        rows: impl AsArray<'a, T, Ix2>,
    ) -> Result<Vec<L>> {
        let reads = self
            .estimator
            .pipeline
            .chains
            .first()
            .map(|chain| chain.reads.clone())
            .filter(|_| self.kind.is_matrix());
        let needs_own = reads.as_ref().is_some_and(|reads| reads.diagonal.is_none());
        let rows =
            vectors(rows.into(), self.columns + usize::from(needs_own), self.is_non_negative)?;
        match reads {
            Some(reads) if reads.needs_reverse => Err(Problem::new(
                "this model symmetrizes an asymmetric matrix, so it needs both directions",
                "take their mean yourself, for the training data and for new rows",
            )),
            Some(reads) => {
                let (count, columns) =
                    (rows.objects(), (0..self.columns).map(|column| (column, column)).collect());
                self.labels(NewRows::data(ProximityTable { rows, columns }, None, &reads), count)
            }
            None => self.predict_objects(collection(self.kind, rows)?),
        }
    }

    /// The label of each string.
    pub fn predict_strings(&self, strings: &[impl AsRef<str>]) -> Result<Vec<L>> {
        if self.kind != Kind::Strings {
            return Err(Problem::new("this model was not fitted on strings", "call `predict`"));
        }
        self.predict_objects(self::strings(strings))
    }

    fn predict_objects(&self, objects: Arc<dyn Collection>) -> Result<Vec<L>> {
        self.estimator
            .check(&objects, &|object| object.to_string())
            .map_err(|[cause, remedy]| Problem::new(cause, remedy))?;
        self.labels(Data::Objects(objects.clone()), objects.count())
    }

    fn labels(&self, data: Data, count: usize) -> Result<Vec<L>> {
        let objects = self
            .estimator
            .predict(&[data], count)
            .map_err(|why| Problem::new("the prediction failed", why))?;
        Ok(objects.iter().map(|object| self.classes[object.prediction.class].clone()).collect())
    }

    /// The training rows that have become prototypes, if the model is a median one.
    pub fn prototypes(&self) -> Vec<usize> {
        self.estimator.model.summary().prototypes
    }
}

fn spec(kind: Kind, model: &str) -> Result<Spec> {
    let kind = name_of(&Kind::NAMED, kind);
    let text = format!(
        "dataset = [{{ name = 'data', kind = '{kind}', path = 'data' }}]\nmodel = [{{ {model} }}]"
    );
    Spec::parse(
        Source { name: "the model".into(), text },
        Path::new("model"),
        &[],
        &Registry::default(),
    )
}

fn vectors<T: Copy + Into<f64>>(
    rows: ArrayView2<T>,
    columns: usize,
    is_non_negative: bool,
) -> Result<Vectors> {
    if rows.ncols() != columns || rows.is_empty() {
        return Err(Problem::new(
            format!("the array is {} x {}", rows.nrows(), rows.ncols()),
            format!("give rows of {columns} values"),
        ));
    }
    let values = rows
        .as_standard_layout()
        .as_slice()
        .unwrap_or_default()
        .iter()
        .map(|&value| value.into())
        .collect_vec();
    match values
        .iter()
        .position(|value: &f64| !value.is_finite() || is_non_negative && *value < 0.0)
    {
        Some(place) => Err(Problem::new(
            format!("the value at ({}, {}) is {}", place / columns, place % columns, values[place]),
            "values must be finite, and dissimilarities not negative",
        )),
        None => Ok(Vectors::new(columns, values)),
    }
}

fn collection(kind: Kind, rows: Vectors) -> Result<Arc<dyn Collection>> {
    if kind != Kind::Categories {
        return Ok(Arc::new(rows));
    }
    if let Some(value) = rows.values().iter().find(|&&value| value != f64::from(value as u16)) {
        return Err(Problem::new(
            format!("{value} is no code of a category"),
            "give whole numbers from 0 to 65535",
        ));
    }
    Ok(Arc::new(Categories(
        rows.rows().map(|row| row.iter().map(|&value| value as usize).collect()).collect(),
    )))
}

fn strings(strings: &[impl AsRef<str>]) -> Arc<dyn Collection> {
    Arc::new(Strings(strings.iter().map(|string| string.as_ref().into()).collect()))
}
