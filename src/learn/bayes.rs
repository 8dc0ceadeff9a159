//! The Bayes classifier of generated data, which no model can beat on average.

use super::{
    Input, Learner, Model, Parameter, Prediction, Setting, Training, class_count,
    decision::first_best,
};
use crate::{learn::FINGERPRINT, proximity::Matrix};

pub struct Bayes;

struct Oracle {
    classes: usize,
}

impl Learner for Bayes {
    fn name(&self) -> &'static str {
        "bayes"
    }

    fn title(&self) -> &'static str {
        "the Bayes classifier of the true distribution"
    }

    fn parameters(&self) -> Vec<Parameter> {
        Vec::new()
    }

    fn input(&self) -> Input {
        Input::Posteriors
    }

    fn fingerprint(&self) -> String {
        FINGERPRINT.into()
    }

    fn fit(&self, training: &Training, _: &Setting, _: u64) -> Result<Box<dyn Model>, String> {
        Ok(Box::new(Oracle { classes: class_count(training.labels) }))
    }
}

impl Model for Oracle {
    fn predict(&self, posteriors: &Matrix, objects: &[usize]) -> Vec<Prediction> {
        let predict = |&object: &usize| {
            let scores =
                Vec::from_iter((0..self.classes).map(|class| posteriors.get(object, class).into()));
            Prediction::new(first_best(0..self.classes, &scores), scores)
        };
        objects.iter().map(predict).collect()
    }
}
