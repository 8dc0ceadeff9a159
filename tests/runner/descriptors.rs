//! Data sets that a spec names, and descriptors describe.

use crate::workspace::{Workspace, finish, input};

const SPEC: &str =
    "dataset = [{ name = 'birds' }]\nmodel = [{ type = 'mnpc' }]\nvalidation.folds = 3";
const DESCRIPTOR: &str = "kind = 'dissimilarity'\npath = 'songs.csv'\nlabels = 'labels.txt'";

#[test]
fn a_descriptor_beside_the_spec_is_found() {
    let workspace = Workspace::new(SPEC);
    workspace.write("birds.toml", DESCRIPTOR);
    assert_eq!(workspace.fits(&[]), (3, 0));
}

#[test]
fn the_projects_descriptors_are_found_from_the_specs_folder() {
    let workspace = Workspace::new("");
    workspace.write("experiments/birds.toml", SPEC);
    workspace.write(
        "datasets/birds.toml",
        DESCRIPTOR.replace("= 's", "= '../s").replace("= 'l", "= '../l"),
    );
    let mut command = workspace.command(&["run", "birds.toml"]);
    let finished = finish(command.current_dir(workspace.path("experiments"))).ok();
    assert!(finished.stderr.contains("3 fits computed"));
}

#[test]
fn a_spec_may_be_named_after_its_data_set() {
    let workspace = Workspace::new("");
    workspace.write("voting.toml", SPEC.replace("birds", "voting"));
    assert!(workspace.runner(&["run", "voting.toml"]).ok().stderr.contains("3 fits computed"));
}

#[test]
fn a_row_has_no_data_until_its_files_are_supplied() {
    let workspace = Workspace::new(&SPEC.replace("birds", "sonatas"));
    assert!(workspace.run(&[]).ok().stdout.contains("no data"));
    assert_eq!(workspace.column("summary.csv", "status"), ["no data"]);
    let listing = workspace.runner(&["data"]).ok().stdout;
    assert!(listing.contains("put dissimilarities.csv and labels.txt into datasets"), "{listing}");
    workspace.runner(&["data", "fetch", "sonatas"]).refused(&["`sonatas` has no address"]);

    workspace.write("elsewhere/sonatas/dissimilarities.csv", input("clean.csv"));
    workspace.write("elsewhere/sonatas/labels.txt", input("labels.txt"));
    finish(workspace.command(&["run", "spec.toml"]).env("RUNNER_DATA", "elsewhere")).ok();
    assert_eq!(workspace.column("summary.csv", "status"), ["ok"]);
}

#[test]
fn the_listing_has_the_built_in_data_sets_and_the_users() {
    let workspace = Workspace::new("");
    workspace.write("datasets/birds.toml", DESCRIPTOR);
    let listing = workspace.runner(&["data"]).ok().stdout;
    let names = listing.lines().skip(2).filter_map(|line| line.split(' ').next());
    let names = Vec::from_iter(names.filter(|name| !name.is_empty())).join(" ");
    assert_eq!(
        names,
        "aural birds chromosomes coffee facerec protein sonatas spectra triangle voting voting_chen"
    );
    assert!(listing.contains("CC BY 4.0") && listing.contains("runner data fetch protein"));
}
