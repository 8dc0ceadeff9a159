//! The built-in models on arrays, without a spec.

use itertools::Itertools;
use ndarray::{ArrayView2, AsArray, Ix2};

use crate::{
    learn::{Input, Model, Registry, Training},
    problem::{Problem, Result},
    proximity::Matrix,
    spec::one_model,
};

/// A fitted model that takes dissimilarities or features: a median one, k-NN, or LVQ on vectors.
pub struct Classifier<L> {
    model: Box<dyn Model>,
    classes: Vec<L>,
    input: Input,
    columns: usize,
}

impl<L: Clone + PartialEq + ToString> Classifier<L> {
    /// `model` is what a spec's `[[model]]` has, in one line, as in `type = 'mglvq1', alpha = 3`.
    /// `data` has a row for each of the `labels`: its dissimilarities to all objects, or its features.
    pub fn fit<'a>(
        model: &str,
        data: impl AsArray<'a, f32, Ix2>,
        labels: &[L],
        seed: u64,
    ) -> Result<Self> {
        let ((learner, setting), data) = (one_model(model, &Registry::default())?, data.into());
        let (input, objects) = (learner.input(), (0..labels.len()).collect_vec());
        let columns = match input {
            Input::Dissimilarities => labels.len(),
            Input::Features => data.ncols(),
            _ => {
                return Err(Problem::new(
                    format!("{} takes neither dissimilarities nor features", learner.name()),
                    "run it from a spec",
                ));
            }
        };
        if labels.is_empty() || columns == 0 || data.nrows() != labels.len() {
            return Err(Problem::new(
                format!(
                    "there are {} labels for {} x {} values",
                    labels.len(),
                    data.nrows(),
                    data.ncols()
                ),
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
        let (labels, matrix) =
            (labels.iter().map(number).collect_vec(), matrix(data, input, columns)?);
        let positive = setting.get(crate::learn::POSITIVE).and_then(|name| {
            classes.iter().position(|class| class.to_string() == name.to_string())
        });
        let training = Training::new(&matrix, &objects, &labels).with_positive(positive);
        let model = training.shuffled(seed, |training| learner.fit(training, &setting, seed));
        Ok(Self {
            model: model.map_err(|why| Problem::new("the fit failed", why))?,
            classes,
            input,
            columns,
        })
    }

    /// The label of each row, which has the columns of the training data.
    pub fn predict<'a>(&self, rows: impl AsArray<'a, f32, Ix2>) -> Result<Vec<L>> {
        let matrix = matrix(rows.into(), self.input, self.columns)?;
        let predictions = self.model.predict(&matrix, &(0..matrix.size()).collect_vec());
        Ok(predictions.iter().map(|given| self.classes[given.class].clone()).collect())
    }

    /// The training rows that have become prototypes, if the model is a median one.
    pub fn prototypes(&self) -> Vec<usize> {
        self.model.prototypes()
    }
}

fn matrix(rows: ArrayView2<f32>, input: Input, columns: usize) -> Result<Matrix> {
    if rows.ncols() != columns || rows.is_empty() {
        let cause = format!("the array is {} x {}", rows.nrows(), rows.ncols());
        return Err(Problem::new(cause, format!("give rows of {columns} values")));
    }
    let matrix = Matrix::of_objects(rows.nrows(), columns, |i, j| rows[(i, j)]);
    match matrix
        .position(|value| !value.is_finite() || value < 0.0 && input == Input::Dissimilarities)
    {
        Some((i, j)) => Err(Problem::new(
            format!("the value at ({i}, {j}) is {}", rows[(i, j)]),
            "values must be finite, and dissimilarities not negative",
        )),
        None => Ok(matrix),
    }
}
