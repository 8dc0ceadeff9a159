//! A measure's options are grid axes, and a model may have a measure of its own.

use itertools::Itertools;

use crate::workspace::Workspace;

/// Two rings, which no line divides. `keys` are the data set's, and `rest` follows it.
fn rings(keys: &str, rest: &str) -> Workspace {
    let workspace = Workspace::new(&format!(
        "dataset = [{{ name = 'x', kind = 'vectors', path = 'x.csv', label_column = 'ring'{keys} }}]\n{rest}"
    ));
    let row = |k: usize| {
        let ((sine, cosine), radius) = ((k as f64).sin_cos(), 100.0 + 200.0 * (k % 2) as f64);
        format!("{},{},r{}", radius * cosine, radius * sine, k % 2)
    };
    workspace.write("x.csv", format!("x,y,ring\n{}", (0..60).map(row).join("\n")));
    workspace
}

#[test]
fn an_svm_with_the_gaussian_kernel_is_one_line() {
    let workspace = rings(
        "",
        "model = [{ type = 'svm', name = 'linear' }, { type = 'svm', measure = 'gaussian' }]",
    );
    workspace.run(&[]).ok();
    let means = workspace.numbers("summary.csv", "mean");
    assert!(means[0] < 0.75 && means[1] == 1.0, "{means:?}");
    assert!(
        workspace
            .read("results/spec/report.html")
            .contains("svm used the Gaussian kernel with 2σ² equal to")
    );
}

#[test]
fn a_data_sets_measure_is_tuned_for_the_models_that_use_it() {
    let workspace = rings(
        ", measure = { type = 'gaussian', sigma = [0.1, 100, 1e5] }",
        "model = [{ type = 'svm', c = 1 }, { type = 'glvq' }]\nvalidation.folds = 3",
    );
    assert_eq!(workspace.fits(&[]), (3 * (3 * 6 + 1), 0));
    assert!(workspace.column("tuning.csv", "model").iter().all(|model| model == "svm"));
    assert!(workspace.read("results/spec/tables/chosen.csv").contains("measure.sigma=100"));
    assert_eq!(workspace.numbers("summary.csv", "mean")[0], 1.0);
}

#[test]
fn measures_and_their_options_can_be_compared() {
    let workspace = rings(
        "",
        "model = [{ type = 'svm', measure = { type = 'polynomial', degree = [1, 2] } }, { type = 'knn', measure = ['cosine', 'euclidean'] }]\n\
         validation.compare = ['measure', 'measure.degree']",
    );
    workspace.run(&[]).ok();
    assert_eq!(
        workspace.column("summary.csv", "measure"),
        ["polynomial", "polynomial", "cosine", "euclidean"]
    );
    assert_eq!(
        workspace.numbers("summary.csv", "mean").iter().map(|&mean| mean > 0.95).collect_vec(),
        [false, true, false, true]
    );
    workspace.runner(&["fit", "spec.toml", "--model=svm", "--out=my.model"]).ok();
    assert!(workspace.runner(&["predict", "my.model", "x.csv"]).ok().stdout.contains("1,,r1,"));
}

#[test]
fn a_measure_that_would_have_no_effect_or_no_value_is_refused() {
    for (model, parts) in [
        ("type = 'glvq', measure = 'cosine'", &["`measure` would have no effect"][..]),
        ("type = 'knn', measure = 'edit'", &["edit"]),
        (
            "type = 'knn', measure = { type = 'gaussian', sigam = 1 }",
            &["unknown key `sigam`", "`sigma`"],
        ),
        ("type = 'knn', measure = 'sobolev'", &["needs `alpha`"]),
        ("type = 'knn', measure = 'cauchy-schwarz'", &["x.csv", "has a negative value"]),
    ] {
        rings("", &format!("model = [{{ {model} }}]")).run(&[]).refused(parts);
    }
    Workspace::with_points("model = [{ type = 'knn', measure = 'cosine' }]", 12, 2)
        .run(&[])
        .refused(&["a matrix has no `measure`"]);
}

#[test]
fn a_model_stands_only_in_the_rows_of_the_measure_that_it_used() {
    for (models, axis, expected) in [
        (
            "{ type = 'knn' }, { type = 'svm', measure = 'gaussian' }",
            "measure",
            &["manhattan", "gaussian"][..],
        ),
        (
            "{ type = 'knn', measure = 'gaussian' }, { type = 'svm', measure = { type = 'gaussian', sigma = [1, 10] } }",
            "measure.sigma",
            &["auto", "1", "10"],
        ),
    ] {
        let workspace = rings(
            ", measure = 'manhattan'",
            &format!("model = [{models}]\nvalidation.compare = ['{axis}']"),
        );
        workspace.run(&[]).ok();
        assert_eq!(workspace.column("summary.csv", axis), expected);
    }
}

#[test]
fn a_figure_of_the_data_shows_each_value_of_a_measures_option() {
    let workspace = rings(
        ", measure = { type = 'gaussian', sigma = [50, 500] }",
        "figure = [{ type = 'matrix' }]",
    );
    workspace.run(&[]).ok();
    let figure = workspace.read("results/spec/figures/matrix.svg");
    assert!(figure.contains("500") && figure.matches("sigma").count() == 2, "{figure}");
}

#[test]
fn an_option_can_be_set_for_a_measure_that_is_only_named() {
    let workspace = rings("", "model = [{ type = 'svm', measure = 'gaussian' }]");
    workspace.run(&["--set=model.svm.measure.sigma=70"]).ok();
    assert!(workspace.column("fits.csv", "parameters")[0].contains("measure.sigma=70"));
}
