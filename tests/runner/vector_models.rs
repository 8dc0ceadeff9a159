//! LVQ on vectors, with its relevances, margins and bound.

use itertools::{Itertools, izip};

use crate::{
    layout::flaws,
    workspace::{Workspace, points},
};

#[test]
fn grlvq_gives_the_noise_beside_iris_little_relevance() {
    let workspace = Workspace::experiment("relevances");
    let column = |name| workspace.column("tables/relevances.csv", name);
    let rows = izip!(
        column("dataset"),
        column("model"),
        column("feature"),
        workspace.numbers("tables/relevances.csv", "mean")
    );
    let own = rows.filter(|row| row.0 == "iris with noise" && row.1 == "grlvq");
    let (noise, flowers): (Vec<_>, Vec<_>) = own.partition(|row| row.2.parse::<usize>().is_ok());
    let [of_noise, of_flowers] =
        [&noise, &flowers].map(|rows| rows.iter().map(|row| row.3).sum::<f64>());
    assert!(
        noise.len() == 20 && of_noise < 0.1 && (of_noise + of_flowers - 1.0).abs() < 1e-6,
        "{of_noise}"
    );
    assert!(flowers[0].2.starts_with("petal"));
    for name in ["relevances", "relevance-matrix", "plane"] {
        assert_eq!(flaws(&workspace.read(&format!("results/spec/figures/{name}.svg"))), [""; 0]);
    }
}

/// Untrained, the prototypes are the means −2 and 2, so an object's margin is 8 times its size.
#[test]
fn the_bound_is_that_of_the_margins_and_says_what_it_is_worth() {
    let workspace = Workspace::new(
        "dataset = [{ name = 'x', kind = 'vectors', path = 'x.csv', label_column = 2 }]
         model = [{ type = 'grlvq', epochs = 0 }]
         validation.splits = 'splits.csv'
         table = [{ type = 'bound', rho = 16 }]
         figure = [{ type = 'bound', rho = 16 }, { type = 'margins', hypothesis = true }]",
    );
    workspace.write("x.csv", "-3,a\n-1,a\n1,b\n3,b\n9,a\n9,b");
    workspace.write("splits.csv", "repeat,fold,object\n0,0,4\n0,0,5");
    let stdout = workspace.run(&[]).ok().stdout;
    assert!(
        stdout.contains("K is unknown") && stdout.contains("vacuous, in each case"),
        "{stdout}"
    );
    let expected = [
        ("test_error", 0.5),
        ("median_margin", 16.0),
        ("ramp_loss", 0.25),
        ("complexity_term", 30.0),
        ("confidence_term", 2.0 * (80f64.ln() / 8.0).sqrt()),
    ];
    for (column, value) in expected {
        assert!(
            (workspace.numbers("tables/bound.csv", column)[0] - value).abs() < 1e-5,
            "{column}"
        );
    }
    for name in ["bound", "margins"] {
        assert_eq!(flaws(&workspace.read(&format!("results/spec/figures/{name}.svg"))), [""; 0]);
    }
}

#[test]
fn the_bound_takes_each_splits_own_number_of_prototypes() {
    let spec = "model = [{ type = 'grlvq', epochs = 5, prototypes_per_class = [1, 3] }]
        validation = { folds = 10, inner_folds = 2 }
        table = [{ type = 'bound', rho = 8 }]";
    let workspace = Workspace::with_points(spec, 60, 2);
    workspace
        .write("points.csv", points(60, 2).iter().map(|point| point.iter().join(",")).join("\n"));
    workspace.run(&["--set=dataset.points.kind=vectors"]).ok();
    let sizes = workspace.numbers("fits.csv", "size");
    let terms = sizes.iter().map(|p| (1.0 + p * (p - 1.0)) * (80f64.ln() / 108.0).sqrt());
    let found = workspace.numbers("tables/bound.csv", "confidence_term")[0];
    assert!(
        !sizes.iter().all_equal() && (found - terms.sum::<f64>() / 10.0).abs() < 1e-9,
        "{sizes:?}"
    );
}

#[test]
fn an_embedding_of_squared_distances_classifies_as_the_vectors_do() {
    let workspace =
        Workspace::with_points("model = [{ type = 'glvq' }]\nvalidation.folds = 3", 60, 3);
    workspace
        .run(&[
            "--set=preprocess.power=2",
            "--set=preprocess.embedding=pseudo-euclidean",
            "--set=preprocess.dimensions=2",
        ])
        .ok();
    let embedded = workspace.column("predictions.csv", "predicted");
    workspace
        .write("points.csv", points(60, 3).iter().map(|point| point.iter().join(",")).join("\n"));
    workspace.run(&["--set=dataset.points.kind=vectors"]).ok();
    assert_eq!(workspace.column("predictions.csv", "predicted"), embedded);
}

#[test]
#[ignore = "takes long without optimisation: run it with --release"]
fn with_a_thousand_features_of_noise_grlvq_keeps_its_margins_and_its_accuracy() {
    let workspace = Workspace::experiment("grlvq_bound");
    let [errors, losses] =
        ["test_error", "ramp_loss"].map(|name| workspace.numbers("tables/bound.csv", name));
    assert!(errors[13] < errors[6] - 0.05 && losses[13] < losses[6] / 2.0, "{errors:?} {losses:?}");
}
