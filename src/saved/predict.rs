//! A saved model on new objects in files.

use std::path::PathBuf;

use itertools::{Itertools, izip};

use super::{KeptObject, SavedModel};
use crate::{
    data::{Expected, Reading, reader},
    estimator::{Classified, NewRows, Reads},
    problem::{Problem, Result, counted, listed},
    steps::Data,
};

pub struct Predictions {
    pub names: Option<Vec<String>>,
    /// Or why a step has failed.
    pub objects: Result<Vec<Classified>, String>,
}

impl SavedModel {
    /// `paths` has the new objects, or their proximities for each matrix of a mixture. `reverse` has the
    /// other direction for each of those that needs it.
    pub fn predict(
        &self,
        paths: &[PathBuf],
        reverse: &[PathBuf],
        reading: &mut Reading,
    ) -> Result<Predictions> {
        let needs_reverse = self.reads().filter(|reads| reads.needs_reverse).count();
        if (paths.len(), reverse.len()) != (self.header.matrices.len().max(1), needs_reverse) {
            let matrices = self.header.matrices.len().max(1);
            let cause = match reverse.len() {
                _ if paths.len() != matrices => {
                    format!("this model takes {}, not {}", counted(matrices, "file"), paths.len())
                }
                given if given < needs_reverse => {
                    "this model symmetrizes an asymmetric matrix, so it needs both directions"
                        .into()
                }
                _ if needs_reverse == 0 => "this model takes no `--reverse`".into(),
                _ => {
                    format!("this model takes {} with `--reverse`", counted(needs_reverse, "file"))
                }
            };
            return Err(Problem::new(cause, format!("give {}", self.takes())));
        }
        let (data, count, names) = match reader(self.header.kind) {
            Some(reader) => {
                let (objects, content) =
                    reader.read_new(&paths[0], &self.header.layout, reading)?;
                let names = content.names.filter(|names| names.len() == objects.count());
                let name = |object: usize| {
                    names.as_ref().map_or(object.to_string(), |names| names[object].clone())
                };
                self.estimator.check(&objects, &name).map_err(|[cause, remedy]| {
                    Problem::new(format!("{}: {cause}", paths[0].display()), remedy)
                })?;
                (
                    self.reads().map(|_| Data::Objects(objects.clone())).collect(),
                    objects.count(),
                    names,
                )
            }
            None => self.proximities(paths, reverse, reading)?,
        };
        Ok(Predictions { names, objects: self.estimator.predict(&data, count) })
    }

    /// With the number of new objects, and their names.
    fn proximities(
        &self,
        paths: &[PathBuf],
        reverse: &[PathBuf],
        reading: &mut Reading,
    ) -> Result<(Vec<Data>, usize, Option<Vec<String>>)> {
        let (mut data, mut first, mut reverse) = (Vec::new(), None, reverse.iter());
        // A model that ignores the objects still has to count them.
        let nothing = Reads { diagonal: Some(0.0), ..Reads::default() };
        for (path, matrix, reads) in
            izip!(paths, &self.header.matrices, self.reads().chain([&nothing]))
        {
            let mut read = |path: &PathBuf, needs_own| {
                let expected = Expected {
                    names: self.header.kept.iter().map(|object| object.name.clone()).collect(),
                    numbers: self.header.kept.iter().map(|object| object.number).collect(),
                    columns: &self.columns,
                    trained: self.header.trained,
                    needs_own,
                    is_non_negative: matrix.is_non_negative,
                };
                let (table, content) = expected.read(path, reading)?;
                let own = (
                    table.rows.objects(),
                    content.names.filter(|names| names.len() == table.rows.objects()),
                );
                let (count, names) = first.get_or_insert_with(|| own.clone());
                if own.0 != *count || names.is_some() && own.1.is_some() && own.1 != *names {
                    let cause =
                        format!("{} has other rows than {}", path.display(), paths[0].display());
                    return Err(Problem::new(
                        cause,
                        "give each file the same objects in the same order",
                    ));
                }
                Ok(table)
            };
            let forward = read(path, reads.diagonal.is_none())?;
            let backward = reads
                .needs_reverse
                .then(|| reverse.next())
                .flatten()
                .map(|path| read(path, false))
                .transpose()?;
            data.push(NewRows::data(forward, backward, reads));
        }
        let (count, names) = first.unwrap_or_default();
        Ok((data, count, names))
    }

    fn reads(&self) -> impl Iterator<Item = &Reads> + Clone {
        self.estimator.pipeline.chains.iter().map(|chain| &chain.reads)
    }

    /// The kept object that the estimator knows by this number.
    pub fn kept(&self, column: usize) -> Option<&KeptObject> {
        self.columns.binary_search(&column).ok().map(|place| &self.header.kept[place])
    }

    /// What [`predict`](Self::predict) takes, in words.
    pub fn takes(&self) -> String {
        let header = &self.header;
        if let Some(reader) = reader(header.kind) {
            return reader.takes().into();
        }
        let objects = match header.kept.len() {
            kept if kept == header.trained || kept == 0 => {
                format!("all {} training objects", header.trained)
            }
            kept if header.kept.iter().all(|object| object.is_prototype) => {
                format!("its {}", counted(kept, "prototype"))
            }
            kept => {
                format!("all {} training objects, or just the {kept} that it keeps", header.trained)
            }
        };
        let mut text = format!("a row for each new object, with its proximities to {objects}");
        let names = |test: fn(&Reads) -> bool| {
            izip!(&header.matrices, self.reads())
                .filter(|(_, reads)| test(reads))
                .map(|(matrix, _)| matrix.name.clone().unwrap_or_default())
                .collect_vec()
        };
        let is_mixture = header.matrices.len() > 1;
        let which = |names: &[String]| {
            if is_mixture { format!(" for {}", listed(names)) } else { String::new() }
        };
        if let own @ [_, ..] = &names(|reads| reads.diagonal.is_none())[..] {
            text += &format!(", and{} to itself in a last column `self`", which(own));
        }
        if is_mixture {
            text += &format!("; one such file each{}", which(&names(|_| true)));
        }
        if let both @ [_, ..] = &names(|reads| reads.needs_reverse)[..] {
            text += &format!(
                "; and{} as `--reverse FILE` the same rows with the proximities from those objects",
                which(both)
            );
        }
        text
    }
}
