//! The manual says what the program does.

use std::fs;

use proxlab::internals::{
    data::Kind,
    learn::{Parameter, Registry},
    spec::Preprocess,
};

use crate::workspace::{Workspace, repository};

fn page(name: &str) -> String {
    fs::read_to_string(repository(name)).unwrap()
}

#[test]
fn the_table_of_parameters_is_what_the_learners_declare() {
    let registry = Registry::default();
    let mut rows: Vec<(String, Vec<&str>)> = Vec::new();
    for learner in registry.learners() {
        for Parameter { name, domain, default, help } in learner.parameters() {
            let row = format!("| `{name}` | TYPES | {domain} | `{default}` | {help} |\n");
            match rows.iter_mut().find(|(other, _)| *other == row) {
                Some((_, types)) => types.push(learner.name()),
                None => rows.push((row, vec![learner.name()])),
            }
        }
    }
    let types = |types: &[&str]| match types.len() == registry.learners().len() {
        true => "all".into(),
        false => types.join(", "),
    };
    let table: String = rows.iter().map(|(row, own)| row.replace("TYPES", &types(own))).collect();
    assert!(page("docs/spec.md").contains(&table), "docs/spec.md should have:\n{table}");
}

#[test]
fn the_table_of_preprocessing_is_what_is_declared() {
    let row = |Parameter { name, domain, default, help }| {
        format!("| `{name}` | {domain} | `{default}` | {help} |\n")
    };
    let table: String = Preprocess::parameters().into_iter().map(row).collect();
    assert!(page("docs/spec.md").contains(&table), "docs/spec.md should have:\n{table}");
}

#[test]
fn the_example_specs_run() {
    for name in ["README.md", "docs/spec.md", "docs/tuning.md", "docs/reports.md"] {
        let text = page(name);
        let spec = text.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
        assert!(Workspace::new(spec).fits(&[]).0 > 0, "{name}");
    }
}

#[test]
fn each_kind_of_data_has_an_example_that_runs_without_a_notice() {
    for (kind, _) in Kind::NAMED {
        let spec = repository(&format!("experiments/examples/{kind}.toml"));
        let stderr = Workspace::new("").runner(&["run", spec.to_str().unwrap()]).ok().stderr;
        assert!(!stderr.contains("note:"), "{stderr}");
    }
}

#[test]
fn the_readme_shows_the_reference_table() {
    let reference = page("results/reference/table_5_3/table.md");
    let rows: Vec<_> = reference.lines().filter(|line| line.starts_with('|')).collect();
    assert!(page("README.md").contains(&rows.join("\n")));
}
