//! The support vector machine: C-SVC on a given kernel, one class against one, as in LIBSVM.

mod cache;
mod smo;

use std::ops::Range;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use self::cache::ColumnCache;
use super::{
    AUTO, Domain, Input, Learner, Model, Needs, Parameter, Prediction, Refusal, Setting, Size,
    Summary, Training, Value, class_count, decision::first_best,
};
use crate::{lanes::add_scaled, learn::FINGERPRINT, proximity::Matrix};

/// Their pairs are over twelve million machines.
const MAX_CLASSES: usize = 5000;

pub struct Svm;

impl Learner for Svm {
    fn name(&self) -> &'static str {
        "svm"
    }

    fn title(&self) -> &'static str {
        "a one-against-one support vector machine"
    }

    fn parameters(&self) -> Vec<Parameter> {
        let help = "the price of falling short of the margin";
        vec![Parameter { name: "c", domain: Domain::Above(0.0), default: AUTO.into(), help }]
    }

    fn input(&self) -> Input {
        Input::Kernel
    }

    fn needs(&self, _: &Setting, Size { training, classes, .. }: Size) -> Result<Needs, Refusal> {
        if classes > MAX_CLASSES {
            return Err([
                format!("an SVM takes at most {MAX_CLASSES} classes, not {classes}"),
                "use k-NN or a median model".into(),
            ]);
        }
        // With two classes, and every object a support vector, half of them unsettled.
        Ok(Needs {
            memory: Matrix::memory(training) + Matrix::memory(training / 2),
            ..Needs::default()
        })
    }

    fn restore(&self, saved: &Json) -> Option<Box<dyn Model>> {
        super::restored::<SvmModel>(saved)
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
        let members = training.members()?;

        let c = setting.number("c").unwrap_or_else(|| default_c(training));
        let labels: Vec<_> = members.iter().map(|class| training.label(class[0])).collect();
        let mut model =
            SvmModel { c, labels, machines: Vec::new(), terms: Vec::new(), converged: true };
        for [first, second] in (0..members.len()).array_combinations() {
            let objects = [&members[first][..], &members[second]].concat();
            let columns = ColumnCache::new(&objects, objects.len());
            let column = |place: usize| columns.get(place, || training.column(objects[place]));
            let diagonal = objects.iter().map(|&i| training.column(i)[i].into()).collect_vec();
            let solution = smo::solve(column, diagonal, members[first].len(), c)?;

            let start = model.terms.len();
            let terms = objects.iter().copied().zip(solution.weights);
            model.terms.extend(terms.filter(|&(_, weight)| weight != 0.0));
            model.converged &= solution.converged;
            model.machines.push(Machine {
                classes: [first, second].map(|class| model.labels[class]),
                terms: start..model.terms.len(),
                bias: solution.bias,
            });
        }
        Ok(Box::new(model))
    }
}

/// 1 over the training objects' variance in the kernel's space, which is half of their mean
/// squared distance. So it follows the kernel's scale.
fn default_c(training: &Training) -> f64 {
    let objects = training.objects;
    let diagonal = objects.iter().map(|&i| f64::from(training.column(i)[i])).collect_vec();
    let distances_to = |(&j, own): (&usize, &f64)| {
        let (column, others) = (training.column(j), objects.iter().zip(&diagonal));
        others.map(|(&i, other)| (own + other - 2.0 * f64::from(column[i])).abs()).sum::<f64>()
    };
    let sum: f64 = objects.iter().zip(&diagonal).map(distances_to).sum();
    if sum > 0.0 { 2.0 * objects.len().pow(2) as f64 / sum } else { 1.0 }
}

/// Votes for the first of its classes where `bias + Σ weight · K(x, object)` is positive.
#[derive(Serialize, Deserialize)]
struct Machine {
    classes: [usize; 2],
    terms: Range<usize>,
    bias: f64,
}

#[derive(Serialize, Deserialize)]
struct SvmModel {
    c: f64,
    /// In the order of their first training objects, which decides between equal scores.
    labels: Vec<usize>,
    machines: Vec<Machine>,
    /// Support vectors and their weights.
    terms: Vec<(usize, f64)>,
    converged: bool,
}

impl Model for SvmModel {
    fn predict(&self, matrix: &Matrix, objects: &[usize]) -> Vec<Prediction> {
        let columns = ColumnCache::new(objects, matrix.size());
        let mut votes = vec![vec![0.0; class_count(&self.labels)]; objects.len()];
        let mut leads = votes.clone();
        for Machine { classes: [first, second], terms, bias } in &self.machines {
            let mut decisions = vec![*bias; objects.len()];
            for &(support, weight) in &self.terms[terms.clone()] {
                add_scaled(&mut decisions, weight, columns.get(support, || matrix.column(support)));
            }
            for ((decision, votes), leads) in decisions.iter().zip(&mut votes).zip(&mut leads) {
                votes[if *decision > 0.0 { *first } else { *second }] += 1.0;
                leads[*first] += decision;
                leads[*second] -= decision;
            }
        }
        let predict = |(mut scores, leads): (Vec<f64>, Vec<f64>)| {
            // The summed decisions order equal votes, and never outweigh one.
            for &label in &self.labels {
                let fraction = (1.0 + leads[label] / (1.0 + leads[label].abs())) / 2.0;
                scores[label] = (scores[label] + fraction) / self.labels.len() as f64;
            }
            Prediction::new(first_best(self.labels.iter().copied(), &scores), scores)
        };
        votes.into_iter().zip(leads).map(predict).collect()
    }

    fn save(&self) -> Option<Json> {
        serde_json::to_value(self).ok()
    }

    fn columns(&self) -> Option<Vec<usize>> {
        Some(self.terms.iter().map(|&(support, _)| support).sorted().dedup().collect())
    }

    fn summary(&self) -> Summary {
        let derived = Setting::default().with("c", Value::Number(self.c));
        Summary { converged: self.converged, derived, ..Summary::default() }
    }
}
