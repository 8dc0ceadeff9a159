//! The baseline that ignores the objects, and always answers the most frequent training class.

use itertools::Itertools;
use rand::{SeedableRng, rngs::ChaCha8Rng, seq::IndexedRandom};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::{
    Input, Learner, Model, Parameter, Prediction, Setting, Training, class_count, restored,
};
use crate::{learn::FINGERPRINT, proximity::Matrix};

pub struct Majority;

/// The prediction for every object. Its scores are the classes' shares of the training objects.
#[derive(Serialize, Deserialize)]
struct Constant(Prediction);

impl Learner for Majority {
    fn name(&self) -> &'static str {
        "majority"
    }

    fn title(&self) -> &'static str {
        "the most frequent training class"
    }

    fn parameters(&self) -> Vec<Parameter> {
        Vec::new()
    }

    fn input(&self) -> Input {
        Input::Labels
    }

    fn fingerprint(&self) -> String {
        FINGERPRINT.into()
    }

    fn fit(&self, training: &Training, _: &Setting, seed: u64) -> Result<Box<dyn Model>, String> {
        let (labels, sizes) = (training.labels, training.labels.iter().counts());
        let largest = labels.iter().unique().max_set_by_key(|class| sizes[class]);
        let drawn = largest.choose(&mut ChaCha8Rng::seed_from_u64(seed));
        let share = |class| *sizes.get(&class).unwrap_or(&0) as f64 / labels.len() as f64;
        let shares = (0..class_count(labels)).map(share).collect();
        Ok(Box::new(Constant(Prediction::new(**drawn.ok_or("no object trains")?, shares))))
    }

    fn restore(&self, saved: &Json) -> Option<Box<dyn Model>> {
        restored::<Constant>(saved)
    }
}

impl Model for Constant {
    fn predict(&self, _: &Matrix, objects: &[usize]) -> Vec<Prediction> {
        vec![self.0.clone(); objects.len()]
    }

    fn save(&self) -> Option<Json> {
        Some(json!(self))
    }
}
