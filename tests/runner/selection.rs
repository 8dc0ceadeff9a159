//! How a setting is chosen: grids, ranges, random search, nested selection, `best-mean`, `best_of`.

use itertools::Itertools;

use crate::workspace::Workspace;

const KNN: &str =
    "model = [{ type = 'knn', k = [1, 5, 15] }]\nvalidation = { folds = 4, inner_folds = 3 }";

fn workspace(spec: &str) -> Workspace {
    Workspace::with_points(spec, 80, 3)
}

fn candidates(workspace: &Workspace) -> Vec<String> {
    workspace.column("tuning.csv", "candidate").into_iter().unique().collect()
}

#[test]
fn each_split_refits_the_setting_with_the_best_inner_mean() {
    let workspace = workspace(&format!("{KNN}\npreprocess.correction = ['square', 'none']"));
    let stdout = workspace.run(&[]).ok().stdout;
    assert!(
        stdout.contains("chosen by accuracy on 3 inner folds") && !stdout.contains("ptimistic")
    );
    let (names, chosen) = (candidates(&workspace), workspace.column("fits.csv", "chosen"));
    assert_eq!(names[..2], ["correction=none k=1", "correction=none k=5"]);
    for (scores, chosen) in workspace.numbers("tuning.csv", "value").chunks(18).zip_eq(&chosen) {
        let sums = scores.chunks(3).map(|folds| (-1e9 * folds.iter().sum::<f64>()).round() as i64);
        assert_eq!(&names[sums.into_iter().position_min().unwrap()], chosen);
    }
    assert!(!chosen.iter().all_equal());

    let nested = workspace.numbers("scores.csv", "value");
    workspace.run(&["--set", "validation.compare=['correction', 'k']"]).ok();
    let [correction, k, value] =
        ["correction", "k", "value"].map(|c| workspace.column("scores.csv", c));
    for (fold, chosen) in chosen.iter().enumerate() {
        let is_chosen =
            |&row: &usize| *chosen == format!("correction={} k={}", correction[row], k[row]);
        let row = (fold..24).step_by(4).find(is_chosen).unwrap();
        assert_eq!(value[row].parse::<f64>().unwrap(), nested[fold]);
    }
}

#[test]
fn best_mean_takes_the_best_row_and_is_marked_everywhere() {
    let workspace = workspace(KNN);
    workspace.run(&["--set", "validation.compare=k"]).ok();
    let best = workspace.numbers("summary.csv", "mean").into_iter().fold(0.0, f64::max);
    assert_eq!(workspace.fits(&["--set", "validation.select=best-mean"]), (0, 12));
    assert_eq!(workspace.numbers("summary.csv", "mean"), [best]);
    assert_eq!(workspace.column("summary.csv", "optimistic"), ["true"]);
    for file in ["table.md", "figures/accuracy.svg"] {
        let text = workspace.read(&format!("results/spec/{file}"));
        assert!(text.contains("knn†") && text.contains("† Optimistic"), "{text}");
    }
    assert!(workspace.read("results/spec/table.md").contains(")† |"));
}

#[test]
fn a_larger_grid_computes_only_its_new_fits_and_order_decides_nothing() {
    for (model, old, reordered, larger) in [
        ("knn", "k = [1, 5]", "k = [5, 1]", "k = [1, 5, 80]"),
        ("svm", "c = [1, 10]", "c = [10, 1]", "c = [1e-9, 1, 10]"),
    ] {
        let workspace =
            workspace(&KNN.replace("'knn', k = [1, 5, 15]", &format!("'{model}', {old}")));
        assert_eq!(workspace.fits(&[]), (28, 0));
        let before = workspace.results_but_page("results/spec");
        workspace.edit("spec.toml", old, reordered);
        assert_eq!(workspace.fits(&[]), (0, 28));
        assert_eq!(workspace.results_but_page("results/spec"), before);
        // The new value is useless, so every refit is an old one.
        workspace.edit("spec.toml", reordered, larger);
        assert_eq!(workspace.fits(&[]), (12, 28));
        assert_eq!(workspace.results("results/spec")["predictions.csv"], before["predictions.csv"]);
    }
}

#[test]
fn ranges_are_linear_or_logarithmic() {
    let workspace = workspace("model = [{ type = 'svm' }]\nvalidation.folds = 2");
    for (model, range, expected) in [
        ("svm", "c={ log = [0.01, 100], steps = 5 }", "c=0.01 c=0.1 c=1 c=10 c=100"),
        ("svm", "c={ linear = [0.4, 0.1], steps = 4 }", "c=0.1 c=0.2 c=0.3 c=0.4"),
        ("knn", "k={ log = [1, 4], steps = 9 }", "k=1 k=2 k=3 k=4"),
    ] {
        let options = [format!("--set=model.svm.{range}"), format!("--set=model.svm.type={model}")];
        workspace.run(&[&options[0], &options[1]]).ok();
        assert_eq!(candidates(&workspace).join(" "), expected);
    }
}

#[test]
fn a_random_search_draws_its_budget_from_a_grid_too_large_to_list() {
    let workspace = workspace(
        "model = [{ type = 'svm', c = { log = [0.01, 100] }, budget = 6 }]
         preprocess = { power = { linear = [0.5, 2] }, correction = ['clip', 'flip'] }
         validation = { test_fraction = 0.2, inner_folds = 2 }",
    );
    let drawn = |options: &[&str]| {
        workspace.run(options).ok();
        candidates(&workspace)
    };
    let (few, more) = (drawn(&[]), drawn(&["--set", "model.svm.budget=20"]));
    assert!(few.len() == 6 && more.len() == 20 && few.iter().all(|setting| more.contains(setting)));
    assert!(
        workspace.read("results/spec/table.md").contains("random search drew 20 settings for svm")
    );
    let below_1 = more.iter().filter(|setting| setting.starts_with("c=0.")).count();
    assert!((4..=16).contains(&below_1), "half of the logarithmic range is below 1: {more:?}");
    assert!(drawn(&["--set", "seed=1"]).iter().all(|setting| !few.contains(setting)));
}

#[test]
fn best_of_picks_among_its_members_settings_and_shares_their_fits() {
    let workspace = workspace(
        "model = [
            { type = 'knn', k = [1, 80] },
            { type = 'svm', c = 1e-9, show = false },
            { name = 'best', best_of = ['svm', 'knn'] },
         ]
         validation = { folds = 4, inner_folds = 3 }",
    );
    assert_eq!(workspace.fits(&[]), (4 * (7 + 4), 0));
    assert_eq!(workspace.column("summary.csv", "model"), ["knn", "best"]);
    assert_eq!(candidates(&workspace), ["k=1", "k=80", "svm", "knn: k=1", "knn: k=80"]);
    assert_eq!(workspace.column("summary.csv", "chosen"), ["k=1", "knn: k=1"]);
    assert!(workspace.numbers("summary.csv", "mean").iter().all_equal());

    workspace.run(&["--set", "validation.compare=k"]).ok();
    assert_eq!(workspace.column("summary.csv", "k"), ["1", "80", "1", "80"]);
    assert_eq!(candidates(&workspace), ["svm", "knn"]);
}

#[test]
fn one_failed_inner_fit_fails_the_split_and_is_named() {
    let workspace = workspace(&format!("{KNN}\npreprocess.power = [1, 500]"));
    let finished = workspace.run(&[]);
    assert!(finished.status == 1 && finished.stdout.contains("4 of 4 failed"), "{finished:?}");
    assert!(workspace.column("summary.csv", "reason")[0].ends_with("(with k=1 power=500)"));
}

#[test]
fn jobs_and_memory_change_no_byte_and_too_little_memory_is_refused() {
    let workspace = workspace(
        "model = [{ type = 'svm', c = [0.1, 1] }, { type = 'relational-rslvq', epochs = 5 }]
         preprocess.correction = ['clip', 'flip', 'shift', 'square']
         validation = { folds = 3, inner_folds = 2 }",
    );
    let plan = workspace.runner(&["plan", "spec.toml"]).ok().stdout;
    let least = plan.split("at least ").nth(1).unwrap().split(" for").next().unwrap();
    workspace.run(&["--memory", "100kB"]).refused(&[&format!("needs {least}"), "--memory"]);
    for (name, jobs, memory) in [("a", "1", "1GB"), ("b", "3", least), ("c", "3", "1GB")] {
        let cache = format!("cache_{name}");
        workspace.run(&["--out", name, "--cache", &cache, "--jobs", jobs, "--memory", memory]).ok();
        assert_eq!(workspace.results(name), workspace.results("a"));
    }
}
