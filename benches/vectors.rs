//! Sets glvq and gmlvq against what `vectors.py` has found for sklvq, on the same splits.

#[allow(dead_code)]
mod timing;

use std::{collections::BTreeMap, error::Error, fs};

use proxlab::internals::{
    learn::{Learner, Setting, Training, Value, vector::Method},
    proximity::Matrix,
};
use serde::Deserialize;
use timing::{Outcome, in_bench_folder, timed};

/// Those of sklvq's stochastic solver, which is its first.
const THEIR_EPOCHS: usize = 10;

#[derive(Deserialize)]
struct Race {
    name: String,
    points: Vec<Vec<f32>>,
    labels: Vec<usize>,
    splits: Vec<[Vec<usize>; 2]>,
    models: BTreeMap<String, Vec<Fit>>,
}

/// Means over the splits.
#[derive(Deserialize)]
struct Fit {
    solver: String,
    seconds: f64,
    accuracy: f64,
}

fn main() -> Outcome {
    in_bench_folder(|folder| {
        let races: Vec<Race> = serde_json::from_slice(&fs::read(folder.join("sklvq.json"))?)?;
        println!(
            "| data | model | ours | with L-BFGS | sklvq's best | an epoch | time to that accuracy |\n|:--|:--|{}",
            "--:|".repeat(5)
        );
        races.iter().try_for_each(|race| {
            [Method::Glvq, Method::Gmlvq].into_iter().try_for_each(|method| race.run(method))
        })
    })
}

impl Race {
    fn run(&self, method: Method) -> Outcome {
        let (theirs, defaults) =
            (&self.models[method.name()], Setting::defaults(&method.parameters()));
        let best = theirs
            .iter()
            .max_by(|a, b| a.accuracy.total_cmp(&b.accuracy).then(b.seconds.total_cmp(&a.seconds)))
            .ok_or("no solver")?;
        let with_epochs =
            |epochs| self.fit(method, &defaults.clone().with("epochs", Value::Count(epochs)));
        let (ours, lbfgs) = (
            self.fit(method, &defaults)?,
            self.fit(method, &defaults.clone().with("solver", "lbfgs".into()))?,
        );
        let epoch = theirs[0].seconds / with_epochs(THEIR_EPOCHS)?.seconds;
        let mut ever_longer = (0..9).flat_map(|doublings| with_epochs(1 << doublings));
        let to_accuracy = match ever_longer.find(|fit| fit.accuracy >= best.accuracy - 1e-9) {
            Some(fit) => format!("{:.0}x", best.seconds / fit.seconds),
            None => format!("not reached; {:.0}x to ours", best.seconds / ours.seconds),
        };
        let [a, b, c] = [&ours, &lbfgs, best].map(|fit| 100.0 * fit.accuracy);
        println!(
            "| {} | {} | {a:.1} | {b:.1} | {c:.1} ({}) | {epoch:.0}x | {to_accuracy} |",
            self.name,
            method.name(),
            best.solver
        );
        if a < c - 1.0 {
            return Err("ours is over a point behind".into());
        }
        Ok(())
    }

    fn fit(&self, method: Method, setting: &Setting) -> Result<Fit, Box<dyn Error>> {
        let features =
            Matrix::of_objects(self.points.len(), self.points[0].len(), |i, f| self.points[i][f]);
        let mut mean = Fit { solver: String::new(), seconds: 0.0, accuracy: 0.0 };
        for [objects, test] in &self.splits {
            let labels = Vec::from_iter(objects.iter().map(|&object| self.labels[object]));
            let (model, seconds) =
                timed(|| method.fit(&Training::new(&features, objects, &labels), setting, 0));
            let predictions = model?.predict(&features, test);
            let right =
                predictions.iter().zip(test).filter(|&(given, &i)| given.class == self.labels[i]);
            mean.accuracy += right.count() as f64 / (test.len() * self.splits.len()) as f64;
            mean.seconds += seconds / self.splits.len() as f64;
        }
        Ok(mean)
    }
}
