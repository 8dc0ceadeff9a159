//! The unsupervised models as a spec names them, with their parameters.

use std::cmp::Reverse;

use itertools::Itertools;
use rand::{SeedableRng, rngs::ChaCha8Rng};
use serde_json::Value as Json;

use super::{EPOCHS, Quantizer, Schedule, median, model::Clusters, spread_out};
use crate::{
    learn::FINGERPRINT,
    learn::{
        AUTO, Domain, Input, Learner, Model, Needs, Parameter, Refusal, Setting, Size, Training,
        Value, frame::Frame, members_by_class,
    },
    proximity::{MAX_OBJECTS, Matrix, vectors::Vectors},
};

const STARTS: [(&str, bool); 2] = [("spread", false), ("means", true)];

/// Without a quantizer of vectors, it is median neural gas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Method(Option<Quantizer>);

impl Method {
    pub const ALL: [Self; 5] = {
        use Quantizer::*;
        [Self(Some(Kmeans)), Self(Some(Gmm)), Self(Some(Gas)), Self(Some(GemGas)), Self(None)]
    };

    fn names(self) -> [&'static str; 2] {
        match self.0 {
            Some(Quantizer::Kmeans) => ["kmeans", "k-means"],
            Some(Quantizer::Gmm) => ["gmm", "a Gaussian mixture fitted by EM"],
            Some(Quantizer::Gas) => ["neural-gas", "batch neural gas"],
            Some(Quantizer::GemGas) => ["gem-neural-gas", "neural gas by generalized EM"],
            None => ["median-neural-gas", "median neural gas"],
        }
    }

    fn attempt(
        self,
        training: &Training,
        setting: &Setting,
        sigma: Option<f64>,
        random: &mut ChaCha8Rng,
    ) -> Result<Clusters, String> {
        let classes = members_by_class(0.., training.labels);
        let count = if setting.get("clusters") == Some(&AUTO.into()) {
            classes.len()
        } else {
            setting.count("clusters")
        };
        let (count, range) = (
            count.min(training.objects.len()),
            setting.get("range").and_then(|_| setting.number("range")),
        );
        let schedule = Schedule { epochs: setting.count("epochs"), range, sigma: None };
        let Some(quantizer) = self.0 else {
            let (objects, trace) =
                median::train(training, training.objects, count, schedule, random);
            return Ok(Clusters::of_objects(training, objects, trace));
        };
        let frame = Frame::of(training);
        let points = frame.points(training.matrix, training.objects);
        let start = match setting.choice("start", &STARTS) {
            false => spread_out(&points, count, random),
            true if count > classes.len() => {
                return Err(format!(
                    "the means of {} classes can't start {count} clusters",
                    classes.len()
                ));
            }
            true => {
                let largest =
                    classes.iter().sorted_by_key(|class| Reverse(class.len())).take(count);
                Vectors::new(
                    points.features(),
                    largest.flat_map(|class| points.means(class)).collect(),
                )
            }
        };
        let schedule = Schedule { sigma: sigma.map(|sigma| sigma / frame.unit), ..schedule };
        let outcome = quantizer.train(&points, start.clone(), schedule)?;
        Ok(Clusters::of_points(training, frame, start, outcome))
    }
}

impl Learner for Method {
    fn name(&self) -> &'static str {
        self.names()[0]
    }

    fn title(&self) -> &'static str {
        self.names()[1]
    }

    fn parameters(&self) -> Vec<Parameter> {
        let (clusters, epochs) =
            (Domain::Count { min: 1, max: MAX_OBJECTS }, Domain::Count { min: 0, max: 100_000 });
        let has_range = !matches!(self.0, Some(Quantizer::Kmeans | Quantizer::Gmm));
        let range = "the neighbourhood's λ; by default it falls from half the clusters to 0.01";
        let all = [
            (
                true,
                Parameter {
                    name: "clusters",
                    domain: clusters,
                    default: AUTO.into(),
                    help: "by default as many as there are classes",
                },
            ),
            (
                true,
                Parameter {
                    name: "epochs",
                    domain: epochs,
                    default: Value::Count(EPOCHS),
                    help: "the most steps",
                },
            ),
            (
                self.0.is_some(),
                Parameter::choice(
                    "start",
                    &STARTS,
                    "k-means++, or the means of the largest classes",
                ),
            ),
            (true, Parameter::restarts()),
            (
                has_range,
                Parameter {
                    name: "range",
                    domain: Domain::Above(0.0),
                    default: AUTO.into(),
                    help: range,
                },
            ),
            (self.0 == Some(Quantizer::GemGas), Parameter::gaussian_width()),
        ];
        all.into_iter().filter(|(has_it, _)| *has_it).map(|(_, parameter)| parameter).collect()
    }

    fn input(&self) -> Input {
        self.0.map_or(Input::Dissimilarities, |_| Input::Features)
    }

    fn needs(&self, setting: &Setting, size: Size) -> Result<Needs, Refusal> {
        // Median neural gas copies the training block.
        let memory = self.0.map_or(Ok(Matrix::memory(size.training)), |quantizer| {
            quantizer.check(size.features).map(|()| 0)
        })?;
        Ok(Needs { labels: setting.get("clusters") == Some(&AUTO.into()), memory })
    }

    fn restore(&self, saved: &Json) -> Option<Box<dyn Model>> {
        crate::learn::restored::<Clusters>(saved)
    }

    fn fingerprint(&self) -> String {
        FINGERPRINT.into()
    }

    fn fit(
        &self,
        training: &Training,
        setting: &Setting,
        seed: u64,
    ) -> Result<Box<dyn Model>, String> {
        let (random, sigma) = (&mut ChaCha8Rng::seed_from_u64(seed), |setting: &Setting| {
            setting.get("sigma").and_then(|_| setting.number("sigma"))
        });
        let mut best = self.attempt(training, setting, sigma(setting), random)?;
        for _ in 0..setting.count("restarts") {
            // Restarts share the first one's σ, or their objectives could not be compared.
            let setting = &setting.clone().with("start", STARTS[0].0.into());
            let other = self.attempt(training, setting, sigma(&best.summary().derived), random)?;
            if other.summary().objective > best.summary().objective {
                best = other;
            }
        }
        match best.summary().objective.is_some_and(f64::is_finite) {
            true => Ok(Box::new(best)),
            false => {
                Err("the objective is not finite, so `sigma` is too small for this data".into())
            }
        }
    }
}
