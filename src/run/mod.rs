//! A run as a library call. It neither prints nor exits. `docs/library.md` is the manual.

mod results;
mod runtime;

use std::{path::PathBuf, sync::Arc};

pub use self::{
    results::{RunResults, prepare_folder},
    runtime::{Event, Options, Runtime, for_matrices},
};
use crate::{
    dag::Cancel,
    data::{Arrays, File, NamedArrays},
    learn::Registry,
    pipeline::Extent,
    problem::{Problem, Result, Source},
    spec::Spec,
};

/// An experiment to run, as `runner run` does. [`execute`](Self::execute) starts it.
///
/// ```
#[doc = include_str!("../../examples/run.rs")]
/// ```
#[must_use = "nothing runs until `execute` is called"]
pub struct Run<'a> {
    path: PathBuf,
    text: Option<String>,
    overrides: Vec<String>,
    arrays: NamedArrays,
    registry: Option<&'a Registry>,
    fetch: bool,
    options: Options<'a>,
}

impl<'a> Run<'a> {
    /// A run of the spec in this file.
    pub fn of_file(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            text: None,
            overrides: Vec::new(),
            arrays: NamedArrays::new(),
            registry: None,
            fetch: false,
            options: Options::default(),
        }
    }

    /// A run of the spec with this TOML `text`, as if it were in the file at `path`. That gives the
    /// spec its name, and the folder to which its own paths are relative.
    pub fn of_text(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self { text: Some(text.into()), ..Self::of_file(path) }
    }

    /// Changes a value of the spec, as `--set` does: `"validation.repeats=1"`, for example.
    pub fn set(mut self, assignment: impl Into<String>) -> Self {
        self.overrides.push(assignment.into());
        self
    }

    /// Gives the objects of the data set `name`, which then needs no `path`. The `arrays` also stand
    /// in wherever the spec has `name` as a file's name, as for each of several `proximities`.
    pub fn data(mut self, name: impl Into<String>, arrays: Arrays) -> Self {
        self.arrays.insert(name.into(), arrays.into());
        self
    }

    /// Keeps finished fits in this folder, and reuses those that it has. By default none are kept.
    pub fn cache(mut self, folder: impl Into<PathBuf>) -> Self {
        self.options.cache = Some(folder.into());
        self
    }

    /// Computes on this many threads. The default, and 0, is one for each core.
    pub fn jobs(mut self, threads: usize) -> Self {
        self.options.jobs = Some(threads).filter(|&threads| threads > 0);
        self
    }

    /// Limits the bytes for matrices. The default is four fifths of what the process may use.
    pub fn memory(mut self, bytes: usize) -> Self {
        self.options.memory = Some(bytes);
        self
    }

    /// Takes the spec's models from this registry, which may have learners of your own.
    pub fn registry(self, registry: &'a Registry) -> Self {
        Self { registry: Some(registry), ..self }
    }

    /// First downloads the data sets that are missing. Nothing else uses the network.
    pub fn fetch(self) -> Self {
        Self { fetch: true, ..self }
    }

    /// Calls `listener` with each [`Event`], on the thread that calls [`execute`](Self::execute).
    pub fn on_event(mut self, listener: impl FnMut(Event) + 'a) -> Self {
        self.options.listener = Some(Box::new(listener));
        self
    }

    /// Lets this switch stop the run.
    pub fn cancel_with(mut self, cancel: &Cancel) -> Self {
        self.options.cancel = cancel.clone();
        self
    }

    /// Reads the spec and its data, and computes the fits that the cache lacks.
    ///
    /// # Errors
    /// A bad spec, bad data, too little memory, a cache that can't be written, or a cancellation.
    /// A fit that fails is no error: the results count it, and give the reason.
    pub fn execute(self) -> Result<RunResults> {
        let (spec, runtime) = (Arc::new(self.read_spec()?), Runtime::new(self.options)?);
        if self.fetch {
            spec.datasets.iter().try_for_each(|dataset| runtime.fetch(&dataset.description))?;
        }
        let experiment = runtime.load(&spec)?;
        for dataset in experiment.absent() {
            runtime
                .note(&format!("the files of `{}` are absent, so it has no scores", dataset.name));
        }
        runtime.run(&spec, &experiment, Extent::Whole)
    }

    fn read_spec(&self) -> Result<Spec> {
        let source = match self.text.clone() {
            Some(text) => Source { name: self.path.display().to_string(), text },
            None => File::read(&self.path)?.source()?,
        };
        let built_in = Registry::default();
        let registry = self.registry.unwrap_or(&built_in);
        let spec = Spec::with_arrays(source, &self.path, &self.overrides, registry, &self.arrays)?;
        let is_read = |name: &&String| spec.datasets.iter().any(|d| d.description.reads(name));
        match self.arrays.keys().find(|name| !is_read(name)) {
            None => Ok(spec),
            Some(name) => Err(Problem::new(
                format!("no data set reads the arrays `{name}`"),
                "give the spec a `[[dataset]]` of that `name`, with a `kind` and no `path`",
            )),
        }
    }
}
