//! The one way from an object to its class: a measure, fitted steps and a model.
//!
//! [`Prepared`] is a data set after its steps, on which models are fitted and asked; a run needs no
//! more. An [`Estimator`] keeps the fitted steps too, and takes new objects through them to the same
//! call.

mod new_rows;
mod prepared;
mod reads;

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::{
    new_rows::{NewRows, ProximityTable},
    prepared::{Prepared, Sides, route_to},
    reads::Reads,
};
use crate::{
    learn::{Input, Model, Prediction, Refusal},
    proximity::{Collection, measure::Measurement},
    steps::{Applied, Data, Fitted, Renumbered, Route, Rows, shared},
};

/// New objects go in batches of a quarter of the training objects, but within these bounds. A batch
/// pays once for what grows with the training objects, and holds its points in an embedding.
const BATCH: [usize; 2] = [256, 16_384];

pub struct Estimator {
    pub pipeline: Pipeline,
    pub model: Box<dyn Model>,
}

/// All of an estimator but its model.
#[derive(Serialize, Deserialize)]
pub struct Pipeline {
    /// One for each proximity that the model takes.
    pub chains: Vec<Chain>,
    input: Input,
    can_be_negative: bool,
    /// The number of training objects.
    trained: usize,
}

/// Fitted steps, which hold only what the model's predictions read.
#[derive(Serialize, Deserialize)]
pub struct Chain {
    steps: Vec<Shared>,
    /// The number of steps before the measure, and the measure.
    measure: Option<(usize, Measurement)>,
    pub reads: Reads,
}

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct Shared(#[serde(with = "shared")] Arc<dyn Fitted>);

/// A new object's prediction.
pub struct Classified {
    pub prediction: Prediction,
    /// The nearest of the training objects that a model on dissimilarities reads.
    pub nearest: Option<usize>,
}

impl Estimator {
    /// From the `routes` that were `applied` to all `trained` objects, and the model that was fitted on
    /// their output.
    pub fn new(
        routes: &[Route],
        applied: Vec<Applied>,
        input: Input,
        model: Box<dyn Model>,
        trained: usize,
    ) -> Result<Self, String> {
        let can_be_negative = Prepared::can_be_negative(routes);
        let chain = |(route, Applied { input: data, steps, .. }): (&Route, _)| {
            let ask = |output| {
                let prepared = Prepared { data: vec![output], input, can_be_negative };
                prepared.read_for(&*model, &[0], &(0..trained).collect_vec())
            };
            let (steps, reads) = Reads::find(&data, trained, steps, ask)?;
            let measure = route.measure_place().zip(route.measurement.clone());
            Ok::<_, String>(Chain {
                steps: steps.into_iter().map(Shared).collect(),
                measure,
                reads,
            })
        };
        let chains = routes.iter().zip(applied).map(chain).try_collect()?;
        Ok(Self { pipeline: Pipeline { chains, input, can_be_negative, trained }, model })
    }

    /// Refuses new `objects` for which a measure has no value. `name` gives one's name from its number.
    pub fn check(
        &self,
        objects: &Arc<dyn Collection>,
        name: &dyn Fn(usize) -> String,
    ) -> Result<(), Refusal> {
        let rows = Rows { count: objects.count(), are_new: true, training: &[] };
        for Chain { steps, measure, .. } in &self.pipeline.chains {
            let Some((place, measure)) = measure else { continue };
            let transformed = steps[..*place]
                .iter()
                .try_fold(Data::Objects(objects.clone()), |data, Shared(step)| {
                    step.clone().transform(&data, rows)
                });
            // A step that fails says so in `predict`.
            transformed.map_or(Ok(()), |data| measure.check(&**data.objects(), name))?;
        }
        Ok(())
    }

    /// The predictions for `count` new objects. `data` has them, or their proximities, for each chain.
    pub fn predict(&self, data: &[Data], count: usize) -> Result<Vec<Classified>, String> {
        let Pipeline { ref chains, input, can_be_negative, trained } = self.pipeline;
        let (training, columns) = ((0..trained).collect_vec(), self.model.columns());
        let neighbours = columns.filter(|_| input == Input::Dissimilarities).unwrap_or_default();
        let of_batch = |batch: &[usize]| {
            let rows = Rows { count: batch.len(), are_new: true, training: &[] };
            let transformed = |(chain, data): (&Chain, &Data)| {
                let some = match data {
                    Data::Objects(objects) => Data::Objects(objects.subset(batch)),
                    _ => Data::Blocks(Arc::new(Renumbered {
                        source: data.blocks(),
                        first_row: batch[0],
                        columns: None,
                    })),
                };
                chain
                    .steps
                    .iter()
                    .try_fold(some, |data, Shared(step)| step.clone().transform(&data, rows))
            };
            let prepared = Prepared {
                data: chains.iter().zip(data).map(transformed).try_collect()?,
                input,
                can_be_negative,
            };
            let mut nearest = Vec::new();
            let predictions = prepared.predict(
                &*self.model,
                &(0..batch.len()).collect_vec(),
                &training,
                |matrix, rows| {
                    let mut best = vec![(f32::INFINITY, None); rows.len()];
                    for &j in &neighbours {
                        let distances = rows.iter().map(|&row| matrix.get(row, j));
                        best.iter_mut()
                            .zip(distances)
                            .filter(|(best, distance)| *distance < best.0)
                            .for_each(|(best, distance)| *best = (distance, Some(j)));
                    }
                    nearest.extend(best.into_iter().map(|(_, object)| object));
                },
            )?;
            Ok(predictions
                .into_iter()
                .zip(nearest)
                .map(|(prediction, nearest)| Classified { prediction, nearest })
                .collect_vec())
        };
        let (all, size) = ((0..count).collect_vec(), (trained / 4).clamp(BATCH[0], BATCH[1]));
        let batches: Vec<_> = all.par_chunks(size).map(of_batch).collect::<Result<_, String>>()?;
        Ok(batches.into_iter().flatten().collect())
    }
}
