//! Part of `benches/run`: times nested grids in `runner` and in scikit-learn's `GridSearchCV`.

#[path = "../tests/scikit_learn/mod.rs"]
mod scikit_learn;

use std::env;

use scikit_learn::{Comparison, Grid};

const KS: [f64; 8] = [1.0, 3.0, 5.0, 7.0, 9.0, 11.0, 13.0, 15.0];
const CS: [f64; 6] = [0.001, 0.01, 0.1, 1.0, 10.0, 100.0];

fn main() {
    if env::var_os("BENCH_FOLDER").is_none() {
        return eprintln!("This needs the peers; start it with benches/run.");
    }
    println!("| grid | data | splits | jobs | ours | scikit-learn | ratio | differ | inner gap |");
    println!("|:--|:--|--:|--:|--:|--:|--:|--:|--:|");
    let grids = [("knn", &KS[..], &["none"][..]), ("svm", &CS, &["clip", "flip"])];
    for (model, values, corrections) in grids {
        for (dataset, splits) in [("protein", 50), ("voting_chen", 50), ("chromosomes", 4)] {
            for jobs in [1, 2] {
                let grid = Grid { dataset, model, values, corrections, splits, jobs };
                let Comparison { seconds: [ours, theirs], compared, different, inner_gap } =
                    grid.compare();
                println!(
                    "| {model} | {dataset} | {splits} | {jobs} | {ours:.3} s | {theirs:.2} s | {:.1}x \
                     | {different} of {compared} | {inner_gap:.4} |",
                    theirs / ours
                );
                assert!(100 * different <= compared, "the answers disagree");
            }
        }
    }
}
