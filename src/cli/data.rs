//! `runner data`, and what the other commands say and do about absent data.

use std::{collections::BTreeSet, path::Path};

use clap::{Args, Subcommand};

use super::{print, progress, say};
use crate::{
    data::{Description, Home},
    pipeline::Experiment,
    problem::{Problem, Result},
    report::plain_table,
    run::Event,
    spec::Catalog,
};

#[derive(Args)]
pub struct Data {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// Download data sets and verify their checksums
    Fetch {
        /// The data sets [default: all that have an address]
        names: Vec<String>,
    },
}

impl Data {
    pub fn execute(&self) -> Result<()> {
        let catalog = Catalog::default();
        let names = match &self.action {
            Some(Action::Fetch { names }) if !names.is_empty() => names.clone(),
            _ => Vec::from_iter(catalog.names()),
        };
        let descriptions = names.iter().map(|name| catalog.description(name));
        let descriptions = descriptions.collect::<Result<Vec<_>>>()?;
        if let Some(Action::Fetch { names }) = &self.action {
            let announce = |path: &Path| progress::listener()(Event::Download(path));
            descriptions.iter().try_for_each(|description| description.fetch(announce))?;
            let mut asked_for = names.iter().zip(&descriptions);
            if let Some((name, absent)) = asked_for.find(|(_, d)| !d.missing_files().is_empty()) {
                return Err(Problem::new(
                    format!("`{name}` has no address"),
                    how_to_get(name, absent),
                ));
            }
        }

        let row = |(name, description): (&String, &Description)| {
            let status = match description.missing_files().len() {
                0 => "ready".into(),
                _ => format!("no data: {}", how_to_get(name, description)),
            };
            let about = &description.about;
            let licence = about.licence.as_ref().map(|licence| format!("Licence: {licence}"));
            let lines = [Some(status), about.summary.clone(), about.credit.clone(), licence];
            vec![name.clone(), Vec::from_iter(lines.into_iter().flatten()).join("\n") + "\n"]
        };
        let header = vec!["Data set".into(), "Status, content and credit".into()];
        print(&plain_table(header, names.iter().zip(&descriptions).map(row).collect(), 0..0));
        Ok(())
    }
}

fn how_to_get(name: &str, description: &Description) -> String {
    if description.download.is_some() {
        return format!("run `runner data fetch {name}`");
    }
    let files = Vec::from_iter(description.missing_files().iter().map(|file| file.name.as_str()));
    format!("put {} into {}", files.join(" and "), description.home.own_folder().display())
}

/// Says in one line how to get the data sets that are absent.
pub fn explain_absent(experiment: &Experiment) {
    let mut ways = Vec::new();
    for (has_address, way) in [
        (true, "add `--fetch` to the run to download"),
        (false, "`runner data` says how to supply"),
    ] {
        let absent = experiment.absent().map(|dataset| &dataset.description);
        let names =
            absent.filter(|d| d.download.is_some() == has_address).filter_map(|d| match &d.home {
                Home::Descriptor { name, .. } => Some(name.as_str()),
                Home::Spec(..) => None,
            });
        let names = Vec::from_iter(BTreeSet::from_iter(names));
        ways.extend((!names.is_empty()).then(|| format!("{way} {}", names.join(", "))));
    }
    if !ways.is_empty() {
        say(&format!("For the rows with no data: {}.", ways.join("; ")));
    }
}
