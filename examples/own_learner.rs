// cargo run --release --example own_learner -- run examples/own_learner.toml

use std::process::ExitCode;

use proxlab::{
    Domain, Input, Learner, Matrix, Model, Parameter, Prediction, Registry, Setting, Training,
    Value,
};

/// Predicts the class whose `k` nearest members are nearest on average.
struct LocalMeans;

impl Learner for LocalMeans {
    fn name(&self) -> &'static str {
        "local-means"
    }

    fn parameters(&self) -> Vec<Parameter> {
        let (domain, help) = (Domain::Count { min: 1, max: 1000 }, "the members that count");
        vec![Parameter { name: "k", domain, default: Value::Count(3), help }]
    }

    fn input(&self) -> Input {
        Input::Dissimilarities
    }

    /// With this file's text in it, no edit can meet a stale result in the cache.
    fn fingerprint(&self) -> String {
        include_str!("../examples/own_learner.rs").into()
    }

    fn fit(
        &self,
        training: &Training,
        setting: &Setting,
        _seed: u64,
    ) -> Result<Box<dyn Model>, String> {
        let classes = training.members()?.into_iter().map(|all| (training.label(all[0]), all));
        Ok(Box::new(Members { k: setting.count("k"), classes: classes.collect() }))
    }
}

struct Members {
    k: usize,
    /// Each class with its training objects.
    classes: Vec<(usize, Vec<usize>)>,
}

impl Model for Members {
    fn predict(&self, matrix: &Matrix, objects: &[usize]) -> Vec<Prediction> {
        let predict = |&object: &usize| {
            let (mut scores, mut best) = (Vec::new(), self.classes[0].0);
            for (class, members) in &self.classes {
                let mut nearest: Vec<f32> =
                    members.iter().map(|&j| matrix.get(object, j)).collect();
                nearest.sort_by(f32::total_cmp);
                nearest.truncate(self.k);
                let mean = nearest.iter().sum::<f32>() / nearest.len() as f32;
                scores.resize(scores.len().max(class + 1), 0.0);
                scores[*class] = 1.0 / (1.0 + f64::from(mean));
                if scores[*class] > scores[best] {
                    best = *class;
                }
            }
            Prediction::new(best, scores)
        };
        objects.iter().map(predict).collect()
    }
}

fn main() -> ExitCode {
    proxlab::main(&Registry::default().with(LocalMeans))
}
