//! The manual says what the program does.

use std::{fs, path::PathBuf};

use proxlab::internals::{
    data::Kind,
    learn::{Parameter, Registry},
    proximity::measure::{measures, option},
    steps,
};

use crate::workspace::{SONGS, Workspace, finish, repository};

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
    let table: String = steps::parameters().into_iter().map(row).collect();
    assert!(page("docs/spec.md").contains(&table), "docs/spec.md should have:\n{table}");
}

#[test]
fn the_table_of_the_measures_options_is_what_is_declared() {
    let options = measures()
        .flat_map(|measure| measure.parameters().into_iter().map(move |own| (measure.name(), own)));
    let row = |(measure, Parameter { name, domain, default, help })| {
        let default = if default == "".into() { "none".into() } else { format!("`{default}`") };
        format!("| `{measure}` | `{}` | {domain} | {default} | {help} |\n", option(name))
    };
    let table: String = options.map(row).collect();
    assert!(page("docs/methods.md").contains(&table), "docs/methods.md should have:\n{table}");
}

/// The blocks of one language in a page.
fn blocks<'a>(text: &'a str, language: &str) -> Vec<&'a str> {
    text.split(&format!("```{language}\n"))
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap())
        .collect()
}

fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(repository(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|own| own == extension)).collect()
}

fn pages() -> Vec<(PathBuf, String)> {
    let paths = files("docs", "md").into_iter().chain([repository("README.md")]);
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn the_example_specs_run_and_the_other_toml_is_toml() {
    for (path, text) in pages() {
        for block in blocks(&text, "toml") {
            let keys: toml::Table = block.parse().unwrap();
            let spec = match ["dataset", "model", "slurm"].map(|key| keys.contains_key(key)) {
                [true, true, _] => block.into(),
                [false, true, _] if !block.contains("python3") => SONGS.replace(
                    "[validation]",
                    &format!(
                        "{}\n[validation]",
                        block.replace("type =", "name = 'example'\ntype =")
                    ),
                ),
                [false, false, true] => format!("{SONGS}{block}"),
                _ if keys.contains_key("generate") => {
                    let kind = if block.contains("templates") { "strings" } else { "vectors" };
                    format!(
                        "model = [{{ type = 'knn' }}]\n[[dataset]]\nname = 'x'\nkind = '{kind}'\n{block}"
                    )
                }
                _ => continue,
            };
            assert!(Workspace::new(&spec).fits(&[]).0 > 0, "{}", path.display());
        }
    }
}

#[test]
#[cfg(unix)]
fn the_tutorial_works_as_it_is_written() {
    let (workspace, text) = (Workspace::new(""), page("docs/tutorial.md"));
    for name in ["wine_canberra.phy", "wine_labels.csv"] {
        workspace
            .write(name, fs::read(repository("experiments/examples/data").join(name)).unwrap());
    }
    let script = format!("runner() {{ \"$RUNNER\" \"$@\"; }}\n{}", blocks(&text, "sh").concat());
    let mut shell = std::process::Command::new("sh");
    finish(
        shell
            .args(["-ec", &script])
            .env("RUNNER", env!("CARGO_BIN_EXE_runner"))
            .current_dir(workspace.path("")),
    )
    .ok();
    assert!(
        workspace.read("results/wine/tables/main.tex").contains("\\toprule")
            && workspace.path("results/wine/figures/map.pdf").exists()
    );
}

#[test]
fn each_link_within_the_manual_leads_somewhere() {
    let anchor = |heading: &str| {
        heading
            .trim_start_matches('#')
            .trim()
            .to_lowercase()
            .replace(' ', "-")
            .replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    for (path, text) in pages() {
        for link in text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next())
            .filter(|link| !link.starts_with("http"))
        {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_anchor = || {
                fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line) == wanted)
            };
            assert!(
                target.exists() && (wanted.is_empty() || has_anchor()),
                "{}: {link}",
                path.display()
            );
        }
    }
}

#[test]
#[ignore = "needs the benchmark data, and takes long without optimisation"]
fn a_pilot_of_each_experiment_runs() {
    let workspace = Workspace::new("");
    for spec in [files("experiments", "toml"), files("experiments/examples", "toml")].concat() {
        let mut command = workspace.command(&["run", spec.to_str().unwrap(), "--pilot"]);
        let stderr = finish(command.env("RUNNER_DATA", std::env::var_os("RUNNER_DATA").unwrap()))
            .ok()
            .stderr;
        assert!(!stderr.contains("--fetch"), "{stderr}");
    }
}

#[test]
fn each_kind_of_data_has_an_example_that_runs_without_a_notice() {
    for (kind, _) in Kind::NAMED {
        let spec = repository(&format!("experiments/examples/{kind}.toml"));
        let stderr = Workspace::new("").runner(&["run", spec.to_str().unwrap()]).ok().stderr;
        // The splice junctions really list one sequence twice.
        assert!(
            stderr
                .lines()
                .all(|line| !line.starts_with("note:") || line.contains("1 object again")),
            "{stderr}"
        );
    }
}

#[test]
fn the_readme_shows_the_reference_table() {
    let reference = page("results/reference/table_5_3/table.md");
    let rows: Vec<_> = reference.lines().filter(|line| line.starts_with('|')).collect();
    assert!(page("README.md").contains(&rows.join("\n")));
}
