//! Times fits for a metric beside mglvq2's on the same data, each with its default settings.

#[allow(dead_code)]
mod timing;

use proxlab::internals::{
    learn::{Learner, Setting, Training, Value, median::Method},
    proximity::{
        measure::{Basis, Measurement},
        vectors::Vectors,
    },
};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use timing::{Outcome, in_bench_folder, timed};

const FEATURES: usize = 5;
/// Objects, of which one in so many is positive, and prototypes per class.
const CASES: [(usize, usize, usize); 6] =
    [(220, 11, 1), (2200, 11, 1), (2200, 2, 1), (2200, 11, 5), (2200, 2, 5), (2200, 11, 20)];
const METRICS: [[&str; 2]; 4] =
    [["fbeta", "glvq"], ["auroc", "glvq"], ["fbeta", "rslvq"], ["auroc", "rslvq"]];

fn main() -> Outcome {
    in_bench_folder(|_| {
        let titles = METRICS.map(|metric| metric.join(", ")).join(" | ");
        println!("| objects | positive | prototypes | mglvq2 | {titles} |\n|{}", "--:|".repeat(8));
        CASES.into_iter().try_for_each(time_case)
    })
}

fn time_case((count, one_in, per_class): (usize, usize, usize)) -> Outcome {
    let (mut random, objects) = (ChaCha8Rng::seed_from_u64(1), Vec::from_iter(0..count));
    let labels = Vec::from_iter(objects.iter().map(|object| usize::from(object % one_in == 0)));
    let centres = labels.iter().flat_map(|&class| [0.25 * class as f64; FEATURES]);
    let values = centres.map(|centre| centre + random.random::<f64>()).collect();
    let euclidean: Measurement = serde_json::from_str(r#"{ "type": "euclidean" }"#)?;
    let matrix = euclidean.matrix(&Vectors::new(FEATURES, values), Basis::unlabelled(&[]))?;
    let training = Training::new(&matrix, &objects, &labels).with_positive(Some(1));
    let seconds = |learner: Method, own: &[(&str, &str)]| {
        let setting = Setting::defaults(&learner.parameters())
            .with("prototypes_per_class", Value::Count(per_class));
        let setting = own.iter().fold(setting, |all, &(name, value)| all.with(name, value.into()));
        let (model, seconds) = timed(|| learner.fit(&training, &setting, 0));
        model.map(|_| seconds)
    };
    let base = seconds(Method::Glvq2, &[])?;
    print!("| {count} | 1 in {one_in} | {} | {:.2} ms |", 2 * per_class, 1e3 * base);
    for [objective, form] in METRICS {
        print!(
            " {:.1}x |",
            seconds(Method::Metric, &[("objective", objective), ("form", form)])? / base
        );
    }
    println!();
    Ok(())
}
