//! Nothing that is fitted learns from test objects.

use crate::workspace::Workspace;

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
