//! The tables of a report: their layout, their marks and their numbers.

use std::io::Cursor;

use itertools::Itertools;
use polars::prelude::{ParquetReader, SerReader};
use proxlab::internals::eval::Estimate;

use crate::workspace::{SONGS, Workspace, input};

/// `good` beats both others by far, which are the same and see only one of two coordinates.
const RIVALS: &str = "
model = [
    { type = 'mglvq1', name = 'good', published.points = { mean = 70.04, std = 2 } },
    { type = 'knn', name = 'flat', preprocess = { embedding = 'pseudo-euclidean', dimensions = 1 } },
    { type = 'knn', name = 'line', preprocess = { embedding = 'pseudo-euclidean', dimensions = 1 } },
]
validation = { folds = 5, repeats = 2, metrics = ['accuracy', 'auroc'] }
";

/// The cells of a Markdown table, without its rule.
fn cells(workspace: &Workspace, name: &str) -> Vec<Vec<String>> {
    let text = workspace.read(&format!("results/spec/tables/{name}.md"));
    let lines = text.lines().filter_map(|line| line.strip_prefix("| ")?.strip_suffix(" |"));
    lines.map(|line| line.split(" | ").map(String::from).collect()).collect()
}

#[test]
fn the_best_is_bold_and_marked_if_it_beats_each_other_one() {
    let workspace = Workspace::with_points(RIVALS, 300, 4);
    workspace.run(&[]).ok();
    let mean = 100.0 * workspace.numbers("summary.csv", "mean")[0];
    let [header, row] = &cells(&workspace, "accuracy")[..] else { panic!("one row") };
    assert_eq!(
        header,
        &["Data set", "good", "published", "Δ", "flat", "line", "Chance", "Prototypes"]
    );
    assert_eq!(row[6..], ["25.0", "4 (good)"]);
    assert!(
        workspace
            .read("results/spec/table.md")
            .contains("Better than flat and line for the same data set")
    );
    assert!(row[1].starts_with(&format!("**{mean:.1} (")) && row[1].ends_with(r")**\*"), "{row:?}");
    assert_eq!(row[2], "70.0 (2.0)");
    assert_eq!(row[3].replace('−', "-"), format!("{:+.1}", mean - 70.0));
    assert!(!row[4..].concat().contains('*'), "{row:?}");
    assert_eq!(workspace.column("tables/accuracy.csv", "good notes"), ["best; significant"]);
    let latex = workspace.read("results/spec/table.tex");
    assert!(latex.contains(&format!(r"\textbf{{{mean:.1}")) && latex.contains(r"\rlap{$^{*}$}"));

    // Its twin is as good, so both are best and neither is significantly so.
    workspace.edit("spec.toml", "model = [", "model = [{ type = 'mglvq1', name = 'twin' },");
    workspace.run(&[]).ok();
    for (column, notes) in [("good notes", "best"), ("twin notes", "best"), ("flat notes", "")] {
        assert_eq!(workspace.column("tables/accuracy.csv", column), [notes]);
    }
}

#[test]
fn an_optimistic_winner_gets_no_star() {
    let tuned = "name = 'good', alpha = [3, 4], select = 'best-mean',";
    let workspace = Workspace::with_points(&RIVALS.replace("name = 'good',", tuned), 300, 4);
    workspace.run(&[]).ok();
    assert_eq!(workspace.column("tables/accuracy.csv", "good notes"), ["best; optimistic"]);
    assert!(workspace.read("results/spec/table.tex").contains(r"\dagger"));
}

#[test]
fn tests_and_intervals_follow_from_the_stored_scores() {
    let spec = format!("{RIVALS}\n[[table]]\nspread = 'interval'\nalpha = 0.1\ndigits = 2");
    let workspace = Workspace::with_points(&spec, 300, 4);
    assert!(workspace.run(&[]).ok().stdout.contains("mean and 90% confidence interval"));
    let scores = workspace.numbers("scores.csv", "value").into_iter().step_by(2).collect_vec();
    let estimate = |values: Vec<f64>| {
        let mean = values.iter().sum::<f64>() / 10.0;
        let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / 9.0;
        Estimate::new(mean, variance.sqrt(), 10, 60.0 / 240.0).unwrap()
    };
    let [low, high] = estimate(scores[..10].into()).interval(0.1).unwrap();
    assert!((workspace.numbers("tables/accuracy.csv", "good low")[0] - low).abs() < 1e-12);
    let shown = format!("[{:.2}, {:.2}]", 100.0 * low, 100.0 * high);
    assert!(
        cells(&workspace, "accuracy")[1][1]
            .contains(&shown.replace('[', r"\[").replace(']', r"\]"))
    );

    let p = estimate((0..10).map(|split| scores[split] - scores[10 + split]).collect()).p_value();
    assert_eq!(workspace.column("tables/tests.csv", "better"), ["good", "good", "flat"]);
    let [plain, adjusted] = ["p", "adjusted_p"].map(|c| workspace.numbers("tables/tests.csv", c));
    assert!((plain[0] / p.unwrap() - 1.0).abs() < 1e-9);
    assert_eq!(adjusted, [3.0 * plain[0], 3.0 * plain[0], 1.0]);
}

#[test]
fn rivals_are_averaged_and_compared_on_the_same_splits() {
    // Three folds test none of the small class, and among many neighbours it seldom wins.
    let spec = "model = [{ type = 'knn', k = [1, 3, 9, 15, 21] }]
        validation = { folds = 16, compare = 'k', metrics = 'ppv', positive = 0 }";
    let workspace = Workspace::with_points(spec, 100, 4);
    workspace.write("classes.txt", (0..100).map(|i| u8::from(i % 8 != 0)).join("\n"));
    workspace.run(&[]).ok();
    assert_eq!(workspace.column("summary.csv", "n"), ["13"; 5]);
    assert_eq!(workspace.column("tables/tests.csv", "splits"), ["13"; 10]);
    let (low, high) =
        workspace.numbers("summary.csv", "mean").into_iter().minmax().into_option().unwrap();
    let widest =
        workspace.numbers("tables/tests.csv", "difference").into_iter().fold(0.0, f64::max);
    assert!((widest - (high - low)).abs() < 1e-12);
}

#[test]
fn a_sample_of_the_training_objects_has_no_published_value_and_no_wider_correction() {
    let spec = "model = [{ type = 'knn', published.points = { mean = 80 } }]
        validation = { folds = 5, train_size = [4, 'all'] }
        table = [{ spread = 'interval' }]";
    let workspace = Workspace::with_points(spec, 100, 2);
    workspace.run(&[]).ok();
    assert_eq!(workspace.column("tables/accuracy.csv", "knn published"), ["", "0.8"]);
    let [mean, std] = ["mean", "std"].map(|c| workspace.numbers("summary.csv", c)[0]);
    let low = Estimate::new(mean, std, 5, 0.25).unwrap().interval(0.05).unwrap()[0];
    assert!((workspace.numbers("tables/accuracy.csv", "knn low")[0] - low).abs() < 1e-12);
}

#[test]
fn any_axis_goes_down_or_across_and_a_baseline_stands_at_each_value() {
    let spec = "
        model = [{ type = 'knn', k = [1, 9] }, { type = 'mglvq1' }]
        validation = { folds = 3, compare = ['k'], metrics = ['accuracy', 'mcc'] }
        table = [
            { name = 'across', rows = ['model'], columns = ['k'], spread = 'none', counts = false },
            { name = 'metrics', metric = ['accuracy', 'mcc'], columns = ['metric'], among = [] },
            { name = 'one', only = { k = 9, model = 'knn' } },
        ]";
    let workspace = Workspace::with_points(spec, 60, 2);
    workspace.run(&[]).ok();
    let means = workspace.numbers("summary.csv", "mean");
    let across = cells(&workspace, "across");
    assert_eq!(across[0], ["Model", "Data set", "k = 1", "k = 9", "Chance"]);
    let column = |table: &str, name: &str| workspace.numbers(&format!("tables/{table}.csv"), name);
    assert_eq!(column("across", "k = 1 mean"), [means[0], means[4]]);
    assert_eq!(column("across", "k = 9 mean"), [means[2], means[4]]);
    for (k, knn) in [(2, means[0]), (3, means[2])] {
        assert_eq!(across[1][k].starts_with("**"), knn >= means[4], "{across:?}");
        assert_eq!(across[2][k].starts_with("**"), knn <= means[4], "{across:?}");
    }
    assert_eq!(column("metrics", "Matthews correlation mean"), [means[1], means[3], means[5]]);
    assert!(!cells(&workspace, "metrics").concat().concat().contains('*'));
    assert_eq!(column("one", "knn mean"), [means[2]]);

    let parquet = Cursor::new(workspace.bytes("results/spec/tables/metrics.parquet"));
    let frame = ParquetReader::new(parquet).finish().unwrap();
    let stored = frame
        .column("Matthews correlation mean")
        .unwrap()
        .f64()
        .unwrap()
        .iter()
        .flatten()
        .collect_vec();
    assert_eq!(stored, column("metrics", "Matthews correlation mean"));
}

#[test]
fn prototypes_are_counted_by_name() {
    let workspace = Workspace::new(&format!("{SONGS}repeats = 3"));
    workspace.write("songs.csv", input("same/pandas.csv"));
    workspace.run(&[]).ok();
    let names = workspace.column("objects.csv", "name");
    let fits = workspace
        .column("fits.csv", "model")
        .into_iter()
        .zip(workspace.column("fits.csv", "prototypes"));
    let chosen = fits.flat_map(|(model, objects)| {
        objects
            .split(' ')
            .map(|o| (model.clone(), names[o.parse::<usize>().unwrap()].clone()))
            .collect_vec()
    });
    let [models, listed] = ["model", "name"].map(|c| workspace.column("tables/prototypes.csv", c));
    let counts = workspace.numbers("tables/prototypes.csv", "count");
    let found =
        models.into_iter().zip(listed.clone()).zip(counts.iter().map(|&count| count as usize));
    assert_eq!(found.collect::<std::collections::HashMap<_, _>>(), chosen.counts());
    assert!(
        cells(&workspace, "prototypes")[1][3]
            .starts_with(&format!("{} ({})", listed[0], counts[0]))
    );
}

#[test]
fn a_second_row_on_the_same_data_is_not_ranked_twice() {
    let dataset = |name: &str| {
        format!(
            "[[dataset]]\nname = '{name}'\nkind = 'dissimilarity'\npath = '{name}.csv'\nlabels = 'labels.txt'\n"
        )
    };
    let again = "[[dataset]]\nname = 'again'\nfrom = 'songs'\npreprocess.power = 2\n";
    let workspace = Workspace::new(&format!("{SONGS}{again}{}{}", dataset("b"), dataset("c")));
    for (name, step) in [("b.csv", 3), ("c.csv", 5)] {
        workspace.write_matrix(name, 12, |i, j| ((i * step) % 13).abs_diff((j * step) % 13) as f64);
    }
    workspace.run(&[]).ok();
    assert!(workspace.read("results/spec/tables/ranks.md").contains("on songs, b and c;"));
    assert_eq!(workspace.numbers("tables/ranks.csv", "mean_rank").iter().sum::<f64>(), 3.0);
    assert!(workspace.read("results/spec/figures/critical-difference.svg").contains("CD = 1.13"));
}

#[test]
fn the_methods_paragraph_says_what_was_run() {
    let spec = "dataset = [{ name = 'voting' }]
        model = [{ type = 'knn', k = [1, 3] }, { type = 'mglvq1', preprocess = { correction = 'square', scope = 'all' } }]
        validation = { folds = 2, inner_folds = 3 }";
    let workspace = Workspace::new(spec);
    workspace.run(&["--set", "seed=7"]).ok();
    let page = workspace.read("results/spec/report.html");
    for part in [
        "voting (435 objects in 2 classes, categorical features under the value difference metric)",
        "k = one of {1, 3}",
        "alpha = 4; correction = square;",
        "test accuracy on 2 folds",
        "chosen by accuracy on 3 inner folds",
        "For mglvq1, the preprocessing was fitted on the test objects too, which is optimistic.",
        "the seed 7",
        "donated by Schlimmer",
        "validation = { folds = 2, inner_folds = 3 }",
        "--set seed=7",
    ] {
        assert!(page.contains(part), "{part}");
    }
    assert!(!page.contains("saw only the training objects"));
}

#[test]
fn bad_tables_and_figures_are_refused_before_any_fit() {
    for (lines, parts) in [
        ("[[table]]\ncolumns = ['modle']", &["spec.toml:17", "did you mean `model`?"][..]),
        ("[[table]]\nrows = 'model'\ncolumns = 'model'", &["in both `rows` and `columns`"]),
        ("[[table]]\nmetric = 'auroc'", &["the spec scores `accuracy`"]),
        (
            "[[table]]\ntype = 'tests'\ndigits = 2",
            &["unknown key `digits` in a table of type \"tests\""],
        ),
        ("[[table]]\nonly.model = 'mglvq'", &["did you mean `mglvq1`?"]),
        (
            "[[table]]\nname = 'a b'\n[[table]]\nname = 'A/B'",
            &["two tables would be written to `A-B`"],
        ),
        ("[[figure]]\nname = '..'\ntype = 'roc'", &["it names files"]),
        ("[[figure]]\ntype = 'heatmap'", &["did you mean `heat-map`?"]),
        ("[[figure]]\ntype = 'curve'\nx = 'sigma'", &["name a parameter with several values"]),
        ("[[figure]]\ntype = 'scores'\nwidth = 3.5", &["millimetres"]),
        ("[[figure]]\ntype = ['matrix', 'roc']", &["only the figures of the data"]),
        ("[[figure]]\ntype = 'rank-changes'", &["take two matrices"]),
        ("[[figure]]\ntype = 'roc'\npositive = 'dodo'", &["has no class `dodo`"]),
        (
            "[[figure]]\ntype = 'matrix'\npreprocess.power = { log = [1, 2], steps = 99 }",
            &["64 panels"],
        ),
    ] {
        let workspace = Workspace::new(&format!("{SONGS}{lines}"));
        workspace.run(&[]).refused(parts);
        assert!(!workspace.path(".runner-cache").exists());
    }
}
