//! Nothing that is fitted learns from test objects.

use itertools::Itertools;
use proxlab::internals::learn::Registry;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng, seq::SliceRandom};

use crate::workspace::{Workspace, points};

const MODELS: &str = r#"
model = [{ type = "mrslvq" }, { type = "mglvq1" }]
preprocess.correction = ["none", "square"]
validation = { splits = "splits.csv", compare = ["correction"] }
"#;

/// All that is known of the models: their fits, and their verdicts on the first test object.
fn models(workspace: &Workspace) -> [Vec<String>; 2] {
    workspace.run(&[]).ok();
    let verdicts = workspace.column("predictions.csv", "score").into_iter().step_by(3);
    [workspace.read("results/spec/fits.csv").lines().map(Into::into).collect(), verdicts.collect()]
}

fn with_fixed_split(dataset: &str) -> Workspace {
    let workspace = Workspace::new(&format!("dataset = [{{ name = 'x', {dataset} }}]{MODELS}"));
    workspace.write("splits.csv", "repeat,fold,object\n0,0,0\n0,0,5\n0,0,11");
    workspace
}

#[test]
fn the_value_difference_metric_does_not_see_test_labels() {
    let workspace =
        with_fixed_split("kind = 'categories', path = 'votes.csv', label_column = 'party'");
    let votes = include_str!("../../datasets/voting/votes.csv");
    workspace.write("votes.csv", votes);
    let before = models(&workspace);
    workspace.edit("votes.csv", "republican", "democrat");
    assert_eq!(models(&workspace), before);
    assert_eq!(workspace.record("results/spec")["fits"]["cached"], 0);
}

#[test]
fn conversions_and_corrections_do_not_see_test_proximities() {
    for (kind, sign) in [("dissimilarity", 1.0), ("similarity", -1.0)] {
        let workspace = with_fixed_split(&format!(
            "kind = '{kind}', path = 'songs.csv', labels = 'labels.txt'"
        ));
        let clean = workspace.read("songs.csv");
        // Object 0 keeps its row against the training objects; all else about test objects changes.
        let [before, after] = [0.0, 500.0].map(|change| {
            let row = |(i, line): (usize, &str)| {
                let value = |(j, field): (usize, &str)| {
                    let changes = [5, 11].contains(&i) || [0, 5, 11].contains(&j);
                    (sign * field.parse::<f64>().unwrap() + f64::from(changes) * change).to_string()
                };
                Vec::from_iter(line.split(',').enumerate().map(value)).join(",") + "\n"
            };
            workspace.write("songs.csv", String::from_iter(clean.lines().enumerate().map(row)));
            models(&workspace)
        });
        assert_eq!(after, before, "{kind}");
    }
}

/// Every learner that learns, each under whichever correction it scores best with, and the best of them.
fn all_models() -> String {
    let registry = Registry::default();
    let names = registry
        .learners()
        .iter()
        .map(|learner| learner.name())
        .filter(|&name| name != "bayes")
        .collect_vec();
    let models = names.iter().map(|name| format!("{{ type = '{name}' }},")).join("\n");
    format!(
        "model = [{models} {{ name = 'best', best_of = {names:?} }}]
         defaults = {{ k = [1, 3], c = ['auto', 1], epochs = 10, positive = '1' }}
         preprocess.correction = ['none', 'clip', 'flip', 'shift', 'square']"
    )
}

#[test]
fn under_nested_selection_no_prediction_depends_on_test_labels_or_proximities_among_test_objects() {
    let (points, is_test) = (points(48, 3), |object: usize| object.is_multiple_of(4));
    let spec =
        format!("{}\nvalidation = {{ splits = 'splits.csv', inner_folds = 3 }}", all_models());
    for kind in ["dissimilarity", "similarity", "kernel"] {
        let workspace = Workspace::with_points(&spec, 48, 3);
        let tests = (0..48).step_by(4).map(|object| format!("0,0,{object}")).join("\n");
        workspace.write("splits.csv", format!("repeat,fold,object\n{tests}"));
        let [before, after] = [false, true].map(|changed| {
            workspace.write_matrix("points.csv", 48, |i, j| {
                // Not Euclidean, so that each correction does something.
                let distance =
                    (points[i][0] - points[j][0]).abs().max((points[i][1] - points[j][1]).abs());
                match kind {
                    _ if changed && is_test(i) && is_test(j) => ((7 * i + j) % 11) as f64,
                    "dissimilarity" => distance.powi(3),
                    _ => 1.0 - distance.powi(3) / 9.0,
                }
            });
            // The first object's new label changes how the classes are numbered, too.
            let label = |i| if changed && is_test(i) { 2 - i % 3 } else { i % 3 };
            workspace.write("classes.txt", (0..48).map(label).join("\n"));
            assert_eq!(workspace.fits(&[&format!("--set=dataset.points.kind={kind}")]).1, 0);
            let [fits, tuning] =
                ["fits", "tuning"].map(|f| workspace.read(&format!("results/spec/{f}.csv")));
            (workspace.column("predictions.csv", "predicted"), fits, tuning)
        });
        assert_eq!(after, before, "{kind}");
    }
}

/// The features have many values, so a metric that had read a test or an inner test label would
/// give it away.
#[test]
fn with_shuffled_labels_every_model_scores_at_chance() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut labels = (0..100).map(|object| object % 2).collect_vec();
    let validation = "validation = { folds = 2, inner_folds = 2, repeats = 1 }";
    let workspace = Workspace::with_points(&format!("{}\n{validation}", all_models()), 100, 2);
    let table = "{ name = 'table', kind = 'categories', path = 'table.csv', label_column = 'y' }";
    workspace.edit("spec.toml", "}]", &format!("}}, {table}]"));
    let (mut outer, mut inner) = (Vec::new(), Vec::new());
    for _ in 0..4 {
        labels.shuffle(&mut random);
        workspace.write("classes.txt", labels.iter().join("\n"));
        let row = |y| format!("{y},{}", (0..12).map(|_| random.random_range(0..25)).join(","));
        let rows = labels.iter().map(row).join("\n");
        workspace.write(
            "table.csv",
            format!("y,{}\n{rows}", (0..12).map(|f| format!("f{f}")).join(",")),
        );
        workspace.run(&[]).ok();
        outer.push(workspace.numbers("summary.csv", "mean"));
        inner.extend(workspace.numbers("tuning.csv", "value"));
    }
    // 400 fair guesses scatter by 2.5 points.
    for cell in 0..outer[0].len() {
        let mean = outer.iter().map(|means| means[cell]).sum::<f64>() / 4.0;
        assert!((mean - 0.5).abs() < 0.08, "cell {cell} scores {mean}");
    }
    assert!((inner.iter().sum::<f64>() / inner.len() as f64 - 0.5).abs() < 0.04);
}

#[test]
fn standardizing_and_covariances_do_not_see_test_vectors_or_labels() {
    for keys in [
        "preprocess.standardize = true",
        "measure = 'mahalanobis'",
        "measure = { type = 'mahalanobis', class = 'odd' }",
    ] {
        let workspace = with_fixed_split(&format!(
            "kind = 'vectors', path = 'x.csv', label_column = 3, {keys}"
        ));
        let [before, after] = [false, true].map(|changed| {
            let row =
                |(object, [x, y]): (usize, &[f64; 2])| match changed && [5, 11].contains(&object) {
                    true => format!("{x},{},even", y + 64.0),
                    false => format!("{x},{y},{}", ["even", "odd"][object % 2]),
                };
            workspace.write("x.csv", points(30, 2).iter().enumerate().map(row).join("\n"));
            models(&workspace)
        });
        assert_eq!(after, before, "{keys}");
    }
}
