//! The k-nearest-neighbour classifier.

use std::{cmp::Reverse, collections::BinaryHeap, mem};

use itertools::izip;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{
    Abilities, Domain, Input, Learner, Model, Parameter, Prediction, Setting, Streaming, Sweep,
    Training, Value, class_count, neighbour::Neighbour,
};
use crate::{
    learn::FINGERPRINT,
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

    /// The neighbours for the largest `k` serve every other.
    fn abilities(&self) -> Abilities {
        let sweep: Sweep = |training, settings, objects, pass_on| {
            let ks = || settings.iter().map(|setting| setting.count("k"));
            let nearest = neighbourhoods(training, objects, ks().max().unwrap_or(1));
            ks().for_each(|k| pass_on(vote(&nearest, k, training.labels)));
        };
        Abilities { mixes: false, streaming: Streaming::Exactly, sweep: Some(sweep) }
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

    fn columns(&self) -> Option<Vec<usize>> {
        Some(self.objects.clone())
    }

    fn predict(&self, matrix: &Matrix, objects: &[usize]) -> Vec<Prediction> {
        let training = Training::new(matrix, &self.objects, &self.labels);
        vote(&neighbourhoods(&training, objects, self.k), self.k, &self.labels)
    }
}

/// An object's `k` nearest training objects, and those that are as near as the last of them.
struct Neighbourhood {
    /// The nearest first.
    nearest: Vec<Neighbour>,
    tied: Vec<Neighbour>,
}

fn neighbourhoods(training: &Training, objects: &[usize], k: usize) -> Vec<Neighbourhood> {
    let k = k.min(training.objects.len());
    let start = |&object: &usize| {
        let first = training.objects[..k].iter().enumerate();
        let first = first.map(|(place, &j)| Neighbour::new(training.column(j)[object], place));
        (BinaryHeap::from_iter(first), Vec::new())
    };
    let mut found: Vec<_> = objects.iter().map(start).collect();
    // Most training objects are beyond an object's k-th so far, and cost one comparison.
    let kth = |nearest: &BinaryHeap<Neighbour>| nearest.peek().expect("k ≥ 1").dissimilarity();
    let mut reach: Vec<_> = found.iter().map(|(nearest, _)| kth(nearest)).collect();
    for (place, &neighbour) in training.objects.iter().enumerate().skip(k) {
        let column = training.column(neighbour);
        for (&object, reach, (nearest, tied)) in izip!(objects, &mut reach, &mut found) {
            if column[object] <= *reach {
                let mut left_out = Neighbour::new(column[object], place);
                if column[object] < *reach {
                    left_out = mem::replace(&mut nearest.peek_mut().expect("k ≥ 1"), left_out);
                    *reach = kth(nearest);
                }
                if left_out.dissimilarity() == *reach { tied.push(left_out) } else { tied.clear() }
            }
        }
    }
    let sorted = |(nearest, tied): (BinaryHeap<_>, _)| Neighbourhood {
        nearest: nearest.into_sorted_vec(),
        tied,
    };
    found.into_iter().map(sorted).collect()
}

/// A class's score is its share of the `k` votes. All neighbours as near as the k-th share the votes
/// that the nearer ones leave. Of tied classes, that of the nearest voter wins.
fn vote(neighbourhoods: &[Neighbourhood], k: usize, labels: &[usize]) -> Vec<Prediction> {
    let (k, classes) = (k.min(labels.len()), class_count(labels));
    let predict = |Neighbourhood { nearest, tied }: &Neighbourhood| {
        let last = nearest[k - 1].dissimilarity();
        let voters = nearest.iter().chain(tied).take_while(|voter| voter.dissimilarity() <= last);
        let nearer = nearest.partition_point(|voter| voter.dissimilarity() < last);
        let sharing = voters.clone().count() - nearer;
        // Votes count `sharing` times here, so that they are whole numbers and tie exactly.
        let mut scores = vec![0.0; classes];
        for (rank, voter) in voters.clone().enumerate() {
            scores[labels[voter.place()]] +=
                (if rank < nearer { sharing } else { k - nearer }) as f64;
        }
        let winner =
            voters.max_by_key(|&voter| (scores[labels[voter.place()]] as u64, Reverse(voter)));
        scores.iter_mut().for_each(|votes| *votes /= (k * sharing) as f64);
        Prediction::new(labels[winner.expect("k ≥ 1").place()], scores)
    };
    neighbourhoods.iter().map(predict).collect()
}
