//! Data that have passed their steps: how a learner is fitted on them, and how a model is asked.

use itertools::{Itertools, izip};

use crate::{
    learn::{Input, Learner, Model, Prediction, Refusal, Setting, Training},
    proximity::{Matrix, blocks::stream_rows, mixture::Mixture},
    steps::{Data, FittedOn, Form, Route},
};

/// The route that `start` gives, with the conversions to what a learner takes. `user` names the model,
/// for messages. A learner that ignores the objects has no route.
pub fn route_to(
    input: Input,
    user: &str,
    start: impl FnOnce() -> Result<Route, Refusal>,
) -> Result<Option<Route>, Refusal> {
    let form = match input {
        Input::Dissimilarities | Input::SymmetricDissimilarities => Form::Dissimilarities,
        Input::Kernel => Form::CentredKernel,
        Input::KernelDistances => Form::KernelDistances,
        Input::Features => Form::Features,
        Input::Posteriors | Input::Labels => return Ok(None),
    };
    let mut route = start()?;
    route.convert(form, user);
    match input {
        Input::Dissimilarities => route.expect_non_negative(user),
        Input::Features => {}
        _ => route.expect_symmetry(user),
    }
    Ok(Some(route))
}

/// The objects of a fit, in rising order.
pub struct Sides {
    pub training: Vec<usize>,
    /// Of the training objects.
    pub labels: Vec<usize>,
    pub test: Vec<usize>,
}

impl Sides {
    /// The objects and the labels for a step that is fitted `on` these training objects.
    pub fn basis(&self, on: &FittedOn, classes: &[String]) -> [Vec<usize>; 2] {
        let members = |label: &String| {
            izip!(&self.training, &self.labels)
                .filter(|&(_, &class)| classes[class] == *label)
                .map(|(&object, _)| object)
                .collect()
        };
        match on {
            FittedOn::Nothing => Default::default(),
            FittedOn::Objects => [self.training.clone(), Vec::new()],
            FittedOn::Labels => [self.training.clone(), self.labels.clone()],
            FittedOn::Class(label) => [members(label), Vec::new()],
        }
    }
}

/// What a learner takes, for all objects.
pub struct Prepared {
    /// One for each route: several for a mixture.
    pub data: Vec<Data>,
    pub input: Input,
    /// True if an object that the steps were not fitted on can have negative dissimilarities.
    pub can_be_negative: bool,
}

impl Prepared {
    pub fn can_be_negative(routes: &[Route]) -> bool {
        routes.iter().flat_map(Route::declarations).any(|step| step.can_be_negative)
    }

    /// `positive` is the class that the setting names.
    pub fn fit(
        &self,
        learner: &dyn Learner,
        setting: &Setting,
        sides: &Sides,
        positive: Option<usize>,
        seed: u64,
    ) -> Result<Box<dyn Model>, String> {
        let is_held = |data: &&Data| !matches!(data, Data::Blocks(_));
        let components =
            self.data.iter().filter(is_held).map(|data| &**data.matrix()).collect_vec();
        let training = self
            .training(sides)
            .with_test(&sides.test)
            .with_components(&components)
            .with_positive(positive);
        training.shuffled(seed, |training| learner.fit(training, setting, seed))
    }

    pub fn training<'a>(&'a self, Sides { training, labels, .. }: &'a Sides) -> Training<'a> {
        match self.data.first() {
            Some(Data::Blocks(source)) => Training::on_blocks(&**source, training, labels),
            Some(data) => Training::new(data.matrix(), training, labels),
            None => Training::new(Matrix::EMPTY, training, labels),
        }
    }

    /// One prediction for each of the `rows`, from a model that was fitted on the objects `training`.
    /// `look` sees all that the model does.
    pub fn predict(
        &self,
        model: &dyn Model,
        rows: &[usize],
        training: &[usize],
        mut look: impl FnMut(&Matrix, &[usize]),
    ) -> Result<Vec<Prediction>, String> {
        let mut predictions = Vec::with_capacity(rows.len());
        self.visit(rows, &self.reading(model, training), |matrix, rows| {
            look(matrix, rows);
            predictions.extend(model.predict(matrix, rows));
        })?;
        if predictions.len() != rows.len() {
            return Err("the model did not give one prediction per object".into());
        }
        if predictions.iter().flat_map(|prediction| &prediction.scores).any(|score| score.is_nan())
        {
            return Err("the model gave a score that is no number".into());
        }
        Ok(predictions)
    }

    /// Reads of one component what a prediction for these `rows` would.
    pub(super) fn read_for(
        &self,
        model: &dyn Model,
        rows: &[usize],
        training: &[usize],
    ) -> Result<(), String> {
        self.visit(rows, &Reading { mixture: None, ..self.reading(model, training) }, |_, _| ())
    }

    /// Calls `look` with the proximities of these `rows` to all the objects `training`.
    pub fn visit_all(
        &self,
        rows: &[usize],
        training: &[usize],
        look: impl FnMut(&Matrix, &[usize]),
    ) -> Result<(), String> {
        self.visit(
            rows,
            &Reading { columns: training.into(), has_diagonal: false, mixture: None },
            look,
        )
    }

    fn reading<'m>(&self, model: &'m dyn Model, training: &[usize]) -> Reading<'m> {
        let named = model.columns();
        let has_diagonal = named.is_none() && self.input == Input::Kernel;
        Reading {
            columns: named.unwrap_or_else(|| training.into()),
            has_diagonal,
            mixture: model.mixture(),
        }
    }

    /// Calls `look` on all `rows`, a part at a time: with a matrix, and that part's rows in it.
    fn visit(
        &self,
        rows: &[usize],
        Reading { columns, has_diagonal, mixture }: &Reading,
        mut look: impl FnMut(&Matrix, &[usize]),
    ) -> Result<(), String> {
        let is_raised = self.can_be_negative && self.input == Input::Dissimilarities;
        let whole = match &self.data[..] {
            [Data::Features(matrix)] => Some(&**matrix),
            [Data::Matrix(matrix)] if !is_raised && mixture.is_none() => Some(&**matrix),
            data if data.is_empty() || columns.is_empty() => Some(Matrix::EMPTY),
            _ => None,
        };
        if let Some(matrix) = whole {
            look(matrix, rows);
            return Ok(());
        }
        let first_row = columns.iter().max().map_or(0, |last| last + 1);
        for some in rows.chunks(stream_rows(columns.len() * self.data.len())) {
            let mut blocks: Vec<_> =
                self.data.iter().map(|data| data.blocks().block(some, columns)).try_collect()?;
            blocks.iter_mut().filter(|_| is_raised).for_each(Matrix::raise_rows);
            if let Some(mixture) = mixture {
                let mut mixed = Matrix::blank(some.len(), columns.len());
                mixture.fill(
                    &mut mixed,
                    &blocks.iter().collect_vec(),
                    &(0..columns.len()).collect_vec(),
                )?;
                blocks = vec![mixed];
            }
            let own = if *has_diagonal {
                self.data[0].blocks().own(some)?
            } else {
                vec![0.0; some.len()]
            };
            look(
                &blocks.swap_remove(0).placed(first_row, columns, own),
                &(first_row..first_row + some.len()).collect_vec(),
            );
        }
        Ok(())
    }
}

/// What a model reads of an object.
struct Reading<'m> {
    columns: Vec<usize>,
    has_diagonal: bool,
    mixture: Option<&'m Mixture>,
}
