//! Intervals, tests and the chance level, on the designs that could flatter a model.

use itertools::Itertools;

use crate::workspace::{Workspace, input, points};

fn reported(case: &str) -> Workspace {
    let workspace = Workspace::new("");
    for file in ["spec.toml", "v.csv"] {
        workspace.write(file, input(&format!("reports/{case}/{file}")));
    }
    workspace
}

fn words(text: &str) -> String {
    text.split_whitespace().join(" ")
}

#[test]
fn repeats_of_one_partition_are_no_new_evidence() {
    let workspace = reported("identical-repeats");
    workspace.write("spec.toml", workspace.read("spec.toml") + "[[table]]\nspread = 'interval'");
    let [once, often] = [1, 10].map(|repeats| {
        let stdout = workspace.run(&[&format!("--set=validation.repeats={repeats}")]).ok().stdout;
        assert!(!stdout.contains('*'), "{stdout}");
        [("tests", "p"), ("tests", "strict_p"), ("tests", "low"), ("accuracy", "svm low")]
            .map(|(table, column)| workspace.numbers(&format!("tables/{table}.csv"), column)[0])
    });
    assert!((once[0] - 0.095).abs() < 5e-4, "{once:?}");
    assert!(once.iter().zip(often).all(|(a, b)| (a - b).abs() < 1e-12), "{once:?} {often:?}");
    let groups = "No split of d divided any of the 4 groups that the column subject gives.";
    assert!(workspace.read("results/spec/report.html").contains(groups));

    let draft = workspace.runner(&["init", "v.csv"]).ok().stdout;
    assert!(draft.contains("folds = 4\nrepeats = 1\n"), "{draft}");
}

#[test]
fn a_model_that_never_predicts_a_class_scores_0_there() {
    let workspace = reported("mcc-undefined");
    let stdout = workspace.run(&[]).ok().stdout;
    assert!(stdout.contains("37.0 (") && stdout.contains("13.3 ("), "{stdout}");
    assert_eq!(workspace.column("summary.csv", "n"), ["10", "10"]);
    assert_eq!(workspace.column("tables/tests.csv", "better"), ["k3"]);
}

#[test]
fn one_test_set_has_intervals_and_tests_whatever_its_repeats() {
    let spec = "model = [{ type = 'knn', k = 5 }, { type = 'majority' }]
        validation = { splits = 'splits.csv', metrics = ['accuracy', 'auroc'] }
        table = [{ spread = 'interval' }, { type = 'tests', name = 'areas', metric = 'auroc' }]";
    let workspace = Workspace::with_points(spec, 121, 2);
    let [once, often] = [1, 4].map(|repeats| {
        let mut rows = (0..repeats).cartesian_product(1..61).map(|(r, i)| format!("{r},0,{i}"));
        workspace.write("splits.csv", format!("repeat,fold,object\n{}", rows.join("\n")));
        let stdout = words(&workspace.run(&[]).ok().stdout);
        for part in
            ["Wilson's", "* Better than majority for the same data set, by McNemar's", "bootstrap"]
        {
            assert!(stdout.contains(part), "{part}: {stdout}");
        }
        [
            ("accuracy", "majority low"),
            ("accuracy", "majority high"),
            ("tests", "p"),
            ("areas", "p"),
        ]
        .map(|(table, column)| workspace.numbers(&format!("tables/{table}.csv"), column)[0])
    });
    // Wilson's interval for 30 of 60.
    assert!((once[0] - 0.37735).abs() < 1e-5 && (once[1] - 0.62265).abs() < 1e-5, "{once:?}");
    assert!(once.iter().zip(often).all(|(a, b)| (a / b - 1.0).abs() < 1e-6), "{once:?} {often:?}");
}

#[test]
fn the_chance_level_is_the_majoritys_score_and_a_best_model_below_it_is_marked() {
    let spec = "model = [{ type = 'knn' }, { type = 'mglvq1' }]
        validation = { folds = 4, metrics = ['accuracy', 'balanced-accuracy', 'f1', 'mcc', 'auroc'] }";
    let workspace = Workspace::with_points(spec, 100, 2);
    workspace
        .write("classes.txt", (0..100).map(|i| ["rare", "usual"][usize::from(i >= 20)]).join("\n"));
    let stdout = words(&workspace.run(&[]).ok().stdout);
    for part in ["most frequent class: usual.", "↓ The best model does not beat chance."] {
        assert!(stdout.contains(part), "{stdout}");
    }
    let notes =
        ["knn", "mglvq1"].map(|m| workspace.column("tables/accuracy.csv", &format!("{m} notes")));
    assert_eq!(notes.concat().into_iter().sorted().collect_vec(), ["", "best; not above chance"]);
    let figure = workspace.read("results/spec/figures/accuracy.svg");
    assert!(figure.contains("chance") && figure.contains('↓'));

    workspace.edit("spec.toml", "model = [", "model = [{ type = 'majority' },");
    workspace.run(&[]).ok();
    let f1 = 0.8 / 1.8;
    for (metric, level) in
        [("accuracy", 0.8), ("balanced-accuracy", 0.5), ("f1", f1), ("mcc", 0.0), ("auroc", 0.5)]
    {
        for column in ["chance", "majority mean"] {
            let found = workspace.numbers(&format!("tables/{metric}.csv"), column)[0];
            assert!((found - level).abs() < 1e-12, "{metric}, {column}: {found}");
        }
    }
    workspace.runner(&["fit", "spec.toml", "--model=majority", "--out=m.model"]).ok();
    let predicted = workspace.runner(&["predict", "m.model", "points.csv"]).ok().stdout;
    assert_eq!(predicted.matches("usual").count(), 100, "{predicted}");

    workspace.write("spec.toml", workspace.read("spec.toml") + "\ntable = [{ chance = false }]");
    workspace.run(&[]).ok();
    assert!(!workspace.read("results/spec/tables/accuracy.md").contains("hance"));
}

/// Leaving one out makes the other class the training majority, which then scores 0.
#[test]
fn equally_frequent_classes_share_the_chance_level() {
    let spec = "model = [{ type = 'mglvq1' }]\nvalidation.folds = 'leave-one-out'";
    let workspace = Workspace::with_points(spec, 60, 2);
    assert!(!workspace.run(&[]).ok().stdout.contains("beat chance"));
    assert_eq!(workspace.numbers("tables/accuracy.csv", "chance"), [0.5]);
}

#[test]
fn a_choice_at_the_edge_of_a_grid_that_could_go_on_is_pointed_out() {
    let spec = "model = [
            { type = 'knn', name = 'narrow', k = [7, 1000] },
            { type = 'knn', name = 'at 1', k = [1, 1000] },
        ]
        validation.folds = 4";
    let workspace = Workspace::with_points(spec, 80, 2);
    assert!(workspace.run(&[]).ok().stdout.contains("a wider grid may score higher"));
    assert_eq!(workspace.column("tables/chosen.csv", "edge"), ["smallest k (7) in 4 of 4", ""]);
}

#[test]
fn the_methods_paragraph_names_only_what_was_used() {
    let paragraph = |measure: &str, models: &str| {
        let workspace = Workspace::new(&format!(
            "dataset = [{{ name = 'v', kind = 'vectors', path = 'v.csv', label_column = 'class', {measure} }}]
             model = [{models}]\nvalidation.folds = 2"
        ));
        let rows =
            points(20, 2).into_iter().enumerate().map(|(i, [x, y])| format!("{x},{y},c{}", i % 2));
        workspace.write("v.csv", format!("x,y,class\n{}", rows.format("\n")));
        let stdout = workspace.run(&[]).ok().stdout;
        assert!(!stdout.contains('≈'), "{stdout}");
        let page = workspace.read("results/spec/report.html");
        page[page.find("We used").unwrap()..page.find("All was computed").unwrap()].to_owned()
    };
    let text = paragraph("measure = 'manhattan'", "{ type = 'glvq' }, { type = 'majority' }");
    assert!(!text.contains("Manhattan") && text.contains("glvq used the features"), "{text}");
    let text = paragraph(
        "proximities = { a = 'manhattan', b = 'cosine' }",
        "{ type = 'knn', proximity = 'a', approximate = true }, { type = 'svm', proximity = 'a' }",
    );
    assert!(text.contains("Manhattan") && text.contains("svm used the double-centred"), "{text}");
    assert!(
        !["cosine", "approximate", "landmarks"].iter().any(|word| text.contains(word)),
        "{text}"
    );
    assert!(paragraph("", "{ type = 'svm' }").contains("svm used a linear kernel."));
}

#[test]
fn copies_are_no_new_observations_and_the_methods_paragraph_names_them() {
    let workspace = Workspace::new(
        "dataset = [{ name = 'v', kind = 'vectors', path = 'v.csv', label_column = 'class' }]
         model = [{ type = 'knn' }]\nvalidation.folds = 5\ntable = [{ spread = 'interval' }]",
    );
    let rows = points(50, 2).into_iter().enumerate();
    let rows =
        rows.map(|(i, [x, y])| format!("{x},{},c{}\n", y + 9.0 * (i % 2) as f64, i % 2)).join("");
    workspace.write("v.csv", format!("x,y,class\n{rows}{rows}"));
    workspace.run(&[]).ok();
    // Wilson's interval for 50 of 50.
    assert!((workspace.numbers("tables/accuracy.csv", "knn low")[0] - 0.92865).abs() < 1e-5);
    let page = workspace.read("results/spec/report.html");
    assert!(page.contains("In v, 50 objects repeated an earlier one") && !page.contains("groups"));
    let report = workspace.runner(&["report", "spec.toml", "--set=dataset.v.copies=independent"]);
    assert!(report.ok().stderr.contains("the spec has changed"));
}
