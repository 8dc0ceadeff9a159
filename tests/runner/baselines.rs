//! k-NN, the SVM, the corrections, nested selection and the metrics against scikit-learn.

use itertools::Itertools;
use serde_json::json;

use crate::{
    scikit_learn::{Grid, ask},
    workspace::Workspace,
};

#[test]
#[ignore = "needs the benchmark data, and scikit-learn in python3"]
fn the_svm_agrees_after_each_correction() {
    for dataset in ["aural", "protein", "voting_chen"] {
        for correction in ["clip", "flip", "shift", "square"] {
            let (values, corrections) = (&[0.01, 1.0, 10.0], &[correction]);
            let found =
                Grid { dataset, model: "svm", values, corrections, splits: 10, jobs: 1 }.compare();
            println!("{dataset} after {correction}: {found:?}");
            assert!(100 * found.different <= found.compared && found.inner_gap < 0.012);
        }
    }
}

#[test]
#[ignore = "needs the benchmark data, and scikit-learn in python3"]
fn knn_agrees_wherever_nothing_is_tied() {
    for (dataset, splits) in
        [("aural", 100), ("protein", 10), ("voting_chen", 10), ("chromosomes", 2)]
    {
        let (values, corrections) = (&[1.0, 3.0, 5.0], &["none"]);
        let found = Grid { dataset, model: "knn", values, corrections, splits, jobs: 1 }.compare();
        println!("{dataset}: {found:?}");
        assert!(found.different == 0 && found.compared > 20);
    }
}

#[test]
#[ignore = "needs scikit-learn in python3"]
fn the_metrics_agree() {
    let names = "accuracy balanced-accuracy tpr tnr ppv npv f2 jaccard g-measure mcc auroc";
    let names = names.split(' ').collect_vec();
    for model in ["type = 'knn', k = 5", "type = 'svm'", "type = 'mglvq1'", "type = 'kernel-rslvq'"]
    {
        let workspace = Workspace::with_points(
            &format!(
                "model = [{{ {model} }}]\nvalidation = {{ test_fraction = 0.5, metrics = {names:?} }}"
            ),
            200,
            4,
        );
        workspace.run(&[]).ok();
        let [truth, predicted] =
            ["truth", "predicted"].map(|c| workspace.numbers("predictions.csv", c));
        let parse = |text: String| text.split(' ').map(|s| s.parse::<f64>().unwrap()).collect_vec();
        let scores = workspace.column("predictions.csv", "class_scores").into_iter().map(parse);
        let job =
            json!({ "truth": truth, "predicted": predicted, "class_scores": scores.collect_vec() });
        let answer = ask(&workspace.path(""), &job);
        for (name, ours) in names.iter().zip_eq(workspace.numbers("scores.csv", "value")) {
            let theirs = answer[name].as_f64().unwrap();
            assert!((ours - theirs).abs() < 1e-12 && ours < 1.0, "{name}: {ours}, not {theirs}");
        }
    }
}
