//! Data sets with several proximities, and their mixtures.

use itertools::Itertools;

use crate::workspace::{Workspace, input, points};

const MATRICES: &str = r#"
[[dataset]]
name = "songs"
kind = "dissimilarity"
labels = "labels.txt"
proximities = { pitch = "songs.csv", "a & b" = { path = "other.csv", kind = "similarity" } }

[[model]]
type = "mglvq2"
mixture = ["linear", "bilinear"]

[[model]]
type = "knn"
proximity = ["pitch", "a & b"]

[validation]
folds = 3
compare = ["mixture", "proximity"]
"#;

/// The second matrix has its objects in this `order`.
fn with_matrices(order: impl Iterator<Item = usize> + Clone) -> Workspace {
    let workspace = Workspace::new(MATRICES);
    workspace.write("songs.csv", input("same/pandas.csv"));
    let similarity = |i: usize, j: usize| if i == j { 9 } else { (i * j + i + j) % 7 };
    let mut rows = order
        .clone()
        .map(|i| format!("song{i:02},{}", order.clone().map(|j| similarity(i, j)).join(",")));
    let rows = rows.join("\n");
    workspace
        .write("other.csv", format!(",{}\n{rows}", order.map(|j| format!("song{j:02}")).join(",")));
    workspace
}

#[test]
fn matrices_are_matched_by_name_and_one_alone_is_its_own_data_set() {
    let [straight, reversed] = [with_matrices(1..13), with_matrices((1..13).rev())];
    assert_eq!(straight.read_as(&[]), reversed.read_as(&[]));
    let means = straight.numbers("summary.csv", "mean");
    for (path, kind, mean) in
        [("songs.csv", "dissimilarity", means[2]), ("other.csv", "similarity", means[3])]
    {
        let dataset =
            format!("name = 'x', kind = '{kind}', path = '{path}', labels = 'labels.txt'");
        straight.write(
            "spec.toml",
            format!(
                "dataset = [{{ {dataset} }}]\nmodel = [{{ type = 'knn' }}]\nvalidation.folds = 3"
            ),
        );
        straight.run(&[]).ok();
        assert_eq!(straight.numbers("summary.csv", "mean"), [mean]);
    }
    reversed.edit("other.csv", "\nsong07", "\nsong70");
    reversed.run(&[]).refused(&["other.csv", "`song07`"]);
}

#[test]
fn the_report_has_the_weights_mean_and_spread() {
    let workspace = with_matrices(1..13);
    workspace.run(&[]).ok();
    let first = |list: &String| list.split(' ').next().unwrap().parse::<f64>().unwrap();
    let weights = workspace.column("fits.csv", "weights")[..3].iter().map(first).collect_vec();
    let mean = weights.iter().sum::<f64>() / 3.0;
    let std = (weights.iter().map(|weight| (weight - mean).powi(2)).sum::<f64>() / 2.0).sqrt();
    let [means, stds] =
        ["mean", "std"].map(|column| workspace.numbers("tables/weights.csv", column));
    assert!(
        means.len() == 2 + 4 && (means[0] - mean).abs() < 1e-12 && (stds[0] - std).abs() < 1e-9
    );
    assert!(workspace.read("results/spec/tables/weights.tex").contains(r"a \& b"));
    assert!(workspace.read("results/spec/figures/weights.svg").contains("a &amp; b"));
}

#[test]
fn a_model_has_to_say_what_it_does_with_them() {
    for (old, new, parts) in [
        (
            "mixture = [\"linear\", \"bilinear\"]",
            "",
            &["`pitch`, `a & b`", "or set a `mixture`"][..],
        ),
        ("[\"pitch\", ", "[\"pich\", ", &["no proximity `pich`", "did you mean `pitch`?"]),
        ("\"mglvq2\"", "'mglvq2'\nproximity = 'pitch'", &["both a `proximity` and a mixture"]),
        ("mglvq2", "mnpc", &["no gradient", "equal"]),
        ("mglvq2", "svm", &["`mixture`"]),
        ("proximities =", "path = 'songs.csv' #", &["has one proximity"]),
        ("other.csv", "labels.txt", &["labels.txt", "no matrix"]),
    ] {
        let workspace = with_matrices(1..13);
        workspace.edit("spec.toml", old, new);
        workspace.run(&[]).refused(parts);
    }
}

#[test]
fn a_model_on_features_takes_a_proximity_only_through_an_embedding() {
    let workspace = Workspace::new(
        "model = [{ type = 'glvq', proximity = 'l1', preprocess.power = 2 }]
        validation = { folds = 2, repeats = 1 }
        [[dataset]]
        name = 'x'
        kind = 'vectors'
        path = 'x.csv'
        label_column = 3
        proximities = { l1 = 'manhattan', l2 = 'euclidean' }",
    );
    workspace.write("x.csv", (0..12).map(|k| format!("{},{},c{}", k * k, k % 5, k / 6)).join("\n"));
    workspace.run(&[]).refused(&["`proximity` would have no effect"]);
    workspace.edit("spec.toml", "power = 2", "power = 2, preprocess.correction = ['none', 'clip']");
    assert!(!workspace.run(&[]).ok().stderr.contains("changes nothing"));
}

#[test]
fn figures_show_a_tuned_mixture_with_its_kind_and_its_prototypes() {
    let workspace = with_matrices(1..13);
    workspace.edit("spec.toml", r#"compare = ["mixture", "#, "inner_folds = 2\ncompare = [");
    let figures = "\n[[figure]]\ntype = 'weights'\n[[figure]]\ntype = 'embedding'";
    workspace.write("spec.toml", workspace.read("spec.toml") + figures);
    workspace.run(&[]).ok();
    assert!(workspace.read("results/spec/figures/weights.svg").contains("linear on "));
    assert!(workspace.read("results/spec/figures/embedding.svg").contains("prototype"));
}

#[test]
fn a_mixture_learns_nothing_from_test_objects() {
    let workspace = Workspace::new(
        "model = [{ type = 'mglvq2', mixture = 'bilinear' }, { type = 'mrslvq', mixture = 'linear' }]
         validation.splits = 'splits.csv'
         [[dataset]]
         name = 'x'
         kind = 'vectors'
         path = 'x.csv'
         label_column = 3
         proximities = { l1 = 'manhattan', angle = 'cosine', white = 'mahalanobis' }",
    );
    workspace.write("splits.csv", "repeat,fold,object\n0,0,28\n0,0,29");
    let [before, after] = [1.0, 64.0].map(|factor| {
        let row = |(k, [x, y]): (usize, &[f64; 2])| {
            format!("{x},{},{}", if k > 27 { factor * y } else { *y }, k % 2)
        };
        workspace.write("x.csv", points(30, 2).iter().enumerate().map(row).join("\n"));
        workspace.run(&[]).ok();
        workspace.read("results/spec/fits.csv")
    });
    assert_eq!(after, before);
}

/// With unit variances and means 2 apart, it is Φ(1).
#[test]
fn the_bayes_classifier_has_the_accuracy_of_the_theory_on_each_draw() {
    let workspace = Workspace::new(
        "model = [{ type = 'bayes' }]
         validation.folds = 2
         [[dataset]]
         name = 'x'
         kind = 'vectors'
         generate.type = 'gaussians'
         generate.classes = [
           { objects = 2000, mean = [0, 5], covariance = [[2, 1], [1, 1]] },
           { objects = 2000, mean = [2, 5], covariance = [[2, 1], [1, 1]] },
         ]
         [[dataset]]
         name = 'y'
         from = 'x'
         draw = 2",
    );
    workspace.run(&[]).ok();
    let means = workspace.numbers("summary.csv", "mean");
    assert!(
        means[0] != means[1] && means.iter().all(|mean| (mean - 0.8413).abs() < 0.018),
        "{means:?}"
    );
    workspace.edit("spec.toml", "[[2, 1], [1, 1]]", "[[1, 2], [2, 1]]");
    workspace.run(&[]).refused(&["not positive definite"]);
    Workspace::new("dataset = [{ name = 'voting' }]\nmodel = [{ type = 'bayes' }]")
        .run(&[])
        .refused(&["true distribution"]);
}

#[test]
#[ignore = "takes minutes without optimisation: run it with --release"]
fn on_triangle_the_learned_mixtures_beat_each_distance_and_come_near_bayes() {
    let all = Workspace::experiment("triangle").numbers("summary.csv", "mean");
    let [a, b, c, _, linear, bilinear, bayes] =
        std::array::from_fn(|model| all[model..].iter().step_by(7).sum::<f64>() / 5.0);
    assert!((bayes - 0.965).abs() < 0.005, "{bayes}");
    for learned in [linear, bilinear] {
        assert!(learned > a.max(b).max(c) && (bayes - 0.02..bayes).contains(&learned), "{all:?}");
    }
}

#[test]
#[ignore = "takes minutes without optimisation: run it with --release"]
fn table_5_6_never_sets_the_stand_in_against_coffee() {
    let workspace = Workspace::experiment("table_5_6");
    let [status, published] =
        ["status", "published_mean"].map(|column| workspace.column("summary.csv", column));
    assert_eq!(status, [["no data"; 9], ["ok"; 9]].concat());
    assert!(published.iter().map(String::is_empty).eq([[false; 9], [true; 9]].concat()));
    // The Gaussian dissimilarity rises with the Euclidean distance.
    let views: serde_json::Value =
        serde_json::from_str(&workspace.read("results/spec/views.json")).unwrap();
    let errors =
        views.as_array().unwrap().iter().filter_map(|view| view["content"]["rank_error"].as_f64());
    assert_eq!(errors.positions(|error| error < 1e-4).collect_vec(), [1]);
}
