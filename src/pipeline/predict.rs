//! A saved model on new objects. They are the test objects of a split whose training objects the
//! model has kept.

use std::{path::Path, sync::Arc};

use itertools::{Itertools, izip};

use super::{Resources, feed::Feed, fold::Fold, route::Route};
use crate::{
    data::{Dataset, Kind, Known, Objects, Reading},
    eval::Split,
    learn::{Input, Learner, Model, Prediction, Registry, Setting},
    problem::{Problem, Result},
    proximity::{Matrix, correction::Correction},
    results::{Header, SavedModel},
    spec::{Embed, Preprocess, Scope},
};

/// New objects go in parts of this many, or of as many as the model keeps. So their own pairs never
/// outweigh those that count.
const PART: usize = 256;

pub struct Predictor<'a> {
    saved: &'a SavedModel,
    learner: Arc<dyn Learner>,
    model: Box<dyn Model>,
    preprocess: Preprocess,
}

pub struct Verdict {
    pub name: Option<String>,
    pub prediction: Prediction,
    /// Among the kept objects, if they are the model's prototypes or neighbours.
    pub nearest: Option<usize>,
}

impl<'a> Predictor<'a> {
    pub fn new(saved: &'a SavedModel, registry: &Registry) -> Result<Self> {
        let Header { r#type, setting, state, .. } = &saved.header;
        let learner = registry.learners().iter().find(|learner| learner.name() == r#type);
        let restored = learner.and_then(|learner| Some((learner.clone(), learner.restore(state)?)));
        let (learner, model) = restored.ok_or_else(|| {
            Problem::new(
                format!("this program can't restore that model of type {type}"),
                "use the one that fitted it",
            )
        })?;
        let preprocess =
            Preprocess::new(&Setting::defaults(&Preprocess::parameters()).merged(setting));
        Ok(Self {
            saved,
            learner,
            model,
            preprocess: Preprocess { proximity: None, scope: Scope::Training, ..preprocess },
        })
    }

    /// Whether new objects have to bring their proximity to themselves.
    pub fn needs_own_values(&self) -> bool {
        let (Preprocess { embedding, correction, .. }, header) =
            (self.preprocess, &self.saved.header);
        let as_kernel = correction == Correction::Shift || self.learner.input() == Input::Kernel;
        self.saved.objects.matrix().is_some()
            && header.diagonal.is_none()
            && self.learner.input() != Input::Features
            && embedding == Embed::None
            && matches!(correction, Correction::None | Correction::Shift)
            && (header.kind == Kind::Kernel || as_kernel)
            && self.model.reads_diagonal()
    }

    fn known<'k>(&'k self, objects: &'k Objects) -> Known<'k> {
        let header = &self.saved.header;
        Known {
            objects,
            kind: header.kind,
            columns: match objects.matrix() {
                Some(_) => header.kept.iter().map(|object| object.name.clone()).collect(),
                None => header.features.clone(),
            },
            levels: &header.levels,
            numbers: (header.kept.iter().map(|object| object.number).collect(), header.trained),
            diagonal: (!self.needs_own_values()).then_some(header.diagonal.unwrap_or(0.0)),
        }
    }

    /// The inner result is a failed step.
    pub fn predict(
        &self,
        path: &Path,
        reading: &mut Reading,
        resources: Resources,
    ) -> Result<Result<Vec<Verdict>, String>> {
        let SavedModel { header, objects } = self.saved;
        let further = header
            .further_measures
            .iter()
            .map(|measure| objects.measured_by(measure))
            .collect_vec();
        let read = |objects| {
            let known = self.known(objects);
            known.read(path, reading).map(|new| (known, new))
        };
        let components: Vec<_> = [objects].into_iter().chain(&further).map(read).try_collect()?;
        let (new, kept) = (&components[0].1, header.kept.len());
        let references = self.model.references();
        let mut verdicts = Vec::new();
        for first in (0..new.count()).step_by(kept.max(PART)) {
            let part = first..new.count().min(first + kept.max(PART));
            let split = Split { repeat: 0, fold: 0, test: (kept..kept + part.len()).collect() };
            // No step reads the labels of test objects.
            let labels = header
                .kept
                .iter()
                .map(|object| object.class)
                .chain(part.clone().map(|_| 0))
                .collect_vec();
            let joined = components.iter().map(|(known, new)| {
                Dataset::new(
                    known.joined(new, part.clone()),
                    labels.clone(),
                    header.classes.clone(),
                    None,
                )
            });
            let data = Dataset::of_parts(joined.collect());
            let to_learner = |route: Route| {
                Feed::new(
                    Route { largest: header.largest, ..route },
                    &*self.learner,
                    resources.memory,
                )
            };
            let fed = resources.fed(
                &Fold::new(&header.dataset, &data, &split, 0),
                self.preprocess,
                to_learner,
            )?;
            let mut nearest = Vec::new();
            let look = |matrix: &Matrix, rows: &[usize], columns: &[usize]| {
                let place = |&row: &usize| {
                    columns.iter().map(|&j| matrix.get(row, j)).position_min_by(f32::total_cmp)
                };
                nearest.extend(rows.iter().map(place).map(|place| Some(references[place?])));
            };
            let predictions = match fed.and_then(|fed| fed.predict(&*self.model, &split.test, look))
            {
                Ok(predictions) => predictions,
                Err(failure) => return Ok(Err(failure)),
            };
            let names = part.map(|object| new.names.as_ref().map(|names| names[object].clone()));
            verdicts.extend(
                izip!(names, predictions, nearest).map(|(name, prediction, nearest)| Verdict {
                    name,
                    prediction,
                    nearest,
                }),
            );
        }
        Ok(Ok(verdicts))
    }
}
