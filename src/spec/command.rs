//! A `[[model]]` of the type `command`. Each key that it does not know is the program's parameter.

use std::{
    path::{self, Path},
    time::Duration,
};

use itertools::Itertools;

use super::{TRAIN_SIZE, section::FOR, tree::Item};
use crate::{
    command::{COMMAND, Command, Invocation},
    learn::{APPROXIMATE, Domain, Input, MIXTURE, POSITIVE, Parameter, UNSET},
    problem::{Problem, Result},
    steps,
};

pub const KEYS: [&str; 5] = [COMMAND, "takes", "files", "timeout", "reuse"];
const INPUTS: [(&str, Input); 3] = [
    ("dissimilarities", Input::Dissimilarities),
    ("kernel", Input::Kernel),
    ("features", Input::Features),
];
const TIMEOUT: f64 = 3600.0;

/// Reads a `[[model]]`. `known` are all keys that are not the program's, and `folder` is the
/// spec's.
pub fn read(item: &Item, known: &[&str], folder: &Path) -> Result<Command> {
    let (table, line) = (item.table()?, item.required(COMMAND, r#"["python3", "method.py"]"#)?);
    let folder =
        path::absolute(folder.join(".")).map_err(|error| Problem::io("find", folder, error))?;
    let mut arguments: Vec<_> = line
        .some_items()?
        .iter()
        .map(|word| word.text().or(word.label()).map(String::from))
        .try_collect()?;
    let name = arguments.remove(0);
    let program = which::which_in(&name, std::env::var_os("PATH"), &folder).map_err(|_| {
        let remedy = match name.contains(' ') {
            true => r#"no shell reads this, so write a list, as in `["python3", "method.py"]`"#,
            false => "name an executable on the PATH, or one beside the spec as `./NAME`",
        };
        line.items()[0].place.problem(format!("there is no program `{name}`"), remedy)
    })?;

    let mut files = Vec::new();
    for file in table.get("files").map_or(&[][..], Item::items) {
        let path = Some(folder.join(file.text()?)).filter(|path| path.exists());
        files.push(
            path.ok_or_else(|| file.invalid("name a file or a folder, relative to the spec"))?,
        );
    }
    let timeout = table.read("timeout", |limit| {
        limit.number("seconds, up to 1e7", |seconds| 0.0 < seconds && seconds <= 1e7)
    })?;
    let invocation = Invocation {
        program,
        arguments,
        folder,
        timeout: Duration::from_secs_f64(timeout.unwrap_or(TIMEOUT)),
        reuse: table.read("reuse", Item::flag)?.unwrap_or(false),
    };
    let (_, input) = item.required("takes", "\"dissimilarities\"")?.choice(&INPUTS)?;
    Command::new(invocation, input, parameters(item, known)?, &files).map_err(|error| {
        line.place.problem(
            format!("cannot read the program or one of its files: {error}"),
            "check their permissions",
        )
    })
}

fn parameters(item: &Item, known: &[&str]) -> Result<Vec<Parameter>> {
    let table = item.table()?;
    let by_dataset = table
        .read(FOR, Item::table)?
        .into_iter()
        .flat_map(|all| &all.0)
        .filter_map(|one| one.table().ok());
    let items = table.0.iter().chain(by_dataset.flat_map(|one| &one.0));
    let own = items.filter(|item| !known.contains(&&*item.key) && item.key != FOR);
    let parameter = |Item { key, key_place, .. }: &Item| {
        if steps::parameters().iter().any(|step| step.name == key) {
            let remedy = format!("write `preprocess.{key}`, or rename the program's parameter");
            return Err(
                key_place.problem(format!("`{key}` is a step of the preprocessing"), remedy)
            );
        }
        let is_plain = key.starts_with(char::is_alphabetic)
            && key.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
        if !is_plain || [APPROXIMATE, MIXTURE, POSITIVE, TRAIN_SIZE].contains(&&**key) {
            return Err(key_place.problem(
                format!("a program's parameter can't be named `{key}`"),
                "choose another name, of letters, digits and `_`",
            ));
        }
        // All other parameters' names are constants, and these few live about as long.
        Ok(Parameter {
            name: key.clone().leak(),
            domain: Domain::Any,
            default: UNSET.into(),
            help: "",
        })
    };
    own.unique_by(|item| &item.key).map(parameter).collect()
}
