//! The k-nearest-neighbour classifier.

use std::collections::BinaryHeap;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{
    Domain, Input, Learner, Model, Parameter, Prediction, Setting, Streaming, Sweep, Training,
    Value, class_count, decision::first_best, neighbour::Neighbour,
};
use crate::{
    dag::FINGERPRINT,
    proximity::{MAX_OBJECTS, Matrix},
};

pub struct Knn;

impl Learner for Knn {
    fn name(&self) -> &'static str {
        "knn"
    }

    fn title(&self) -> &'static str {
        "the k-nearest-neighbour rule"
    }

    fn parameters(&self) -> Vec<Parameter> {
        vec![Parameter {
            name: "k",
            domain: Domain::Count { min: 1, max: MAX_OBJECTS },
            default: Value::Count(1),
            help: "the neighbours that vote; all training objects do if they are fewer",
        }]
    }

    fn input(&self) -> Input {
        Input::Dissimilarities
    }

    fn streaming(&self) -> Streaming {
        Streaming::Exactly
    }

    /// The neighbours for the largest `k` serve every other.
    fn sweep(&self) -> Option<Sweep> {
        Some(|training, settings, objects, pass_on| {
            let ks = || settings.iter().map(|setting| setting.count("k"));
            let nearest = nearest_labels(training, objects, ks().max().unwrap_or(1));
            ks().for_each(|k| pass_on(vote(&nearest, k, class_count(training.labels))));
        })
    }

    fn restore(&self, saved: &Json) -> Option<Box<dyn Model>> {
        super::restored::<KnnModel>(saved)
    }

    fn fingerprint(&self) -> String {
        FINGERPRINT.into()
    }

    fn fit(
        &self,
        training: &Training,
        setting: &Setting,
        _: u64,
    ) -> Result<Box<dyn Model>, String> {
        let (objects, labels) = (training.objects.to_vec(), training.labels.to_vec());
        Ok(Box::new(KnnModel { k: setting.count("k"), objects, labels }))
    }
}

#[derive(Serialize, Deserialize)]
struct KnnModel {
    k: usize,
    objects: Vec<usize>,
    labels: Vec<usize>,
}

impl Model for KnnModel {
    fn save(&self) -> Option<Json> {
        serde_json::to_value(self).ok()
    }

    fn references(&self) -> Vec<usize> {
        self.objects.clone()
    }

    fn condensed(&self) -> Option<Box<dyn Model>> {
        Some(Box::new(Self {
            k: self.k,
            objects: (0..self.objects.len()).collect(),
            labels: self.labels.clone(),
        }))
    }

    fn predict(&self, matrix: &Matrix, objects: &[usize]) -> Vec<Prediction> {
        let training = Training::new(matrix, &self.objects, &self.labels);
        vote(&nearest_labels(&training, objects, self.k), self.k, class_count(&self.labels))
    }
}

/// The labels of each object's `k` nearest training objects, the nearest first.
fn nearest_labels(training: &Training, objects: &[usize], k: usize) -> Vec<Vec<usize>> {
    let k = k.min(training.objects.len());
    let start = |&object: &usize| {
        let first = training.objects[..k].iter().enumerate();
        BinaryHeap::from_iter(
            first.map(|(place, &j)| Neighbour::new(training.column(j)[object], place)),
        )
    };
    let mut nearest: Vec<_> = objects.iter().map(start).collect();
    // Most training objects are beyond an object's k-th so far, and cost one comparison.
    let kth = |nearest: &BinaryHeap<Neighbour>| nearest.peek().expect("k ≥ 1").dissimilarity();
    let mut reach: Vec<_> = nearest.iter().map(kth).collect();
    for (place, &neighbour) in training.objects.iter().enumerate().skip(k) {
        let column = training.column(neighbour);
        for ((&object, reach), nearest) in objects.iter().zip(&mut reach).zip(&mut nearest) {
            if column[object] < *reach {
                *nearest.peek_mut().expect("k ≥ 1") = Neighbour::new(column[object], place);
                *reach = kth(nearest);
            }
        }
    }
    let labels = |nearest: BinaryHeap<Neighbour>| {
        nearest.into_sorted_vec().iter().map(|found| training.labels[found.object()]).collect()
    };
    nearest.into_iter().map(labels).collect()
}

/// A class's score is its share of the votes. Of tied classes, that of the nearest voter wins.
fn vote(nearest: &[Vec<usize>], k: usize, classes: usize) -> Vec<Prediction> {
    let predict = |labels: &Vec<usize>| {
        let voters = &labels[..k.min(labels.len())];
        let mut scores = vec![0.0; classes];
        voters.iter().for_each(|&label| scores[label] += 1.0);
        scores.iter_mut().for_each(|votes| *votes /= voters.len() as f64);
        Prediction::new(first_best(voters.iter().copied(), &scores), scores)
    };
    nearest.iter().map(predict).collect()
}
