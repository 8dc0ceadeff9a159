//! A user's program as a learner. `docs/own-methods.md` has what it gets and what it answers.

mod process;
mod sources;

use std::{
    collections::HashMap,
    env,
    hash::{BuildHasher, RandomState},
    io,
    path::{Path, PathBuf},
    sync::{
        LazyLock, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use itertools::Itertools;
use ndarray::{Array1, Array2};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Map, Value as Json, json};

pub use self::process::end_all;
use self::{
    process::{Process, reported_error},
    sources::Sources,
};
use crate::{
    dag::{FINGERPRINT, Key},
    data::Stamp,
    learn::{
        Input, Learner, Model, Needs, Parameter, Prediction, Refusal, Setting, Size, Training,
        UNSET, class_count,
    },
    problem::counted,
    proximity::Matrix,
};

pub const COMMAND: &str = "command";

/// The name that the processes of one run share, or else one that no other process has.
pub static RUN: LazyLock<String> = LazyLock::new(|| {
    let given = env::var("RUNNER_RUN").ok().filter(|name| !name.is_empty());
    given.unwrap_or_else(|| format!("{:x}", RandomState::new().hash_one(std::process::id())))
});
/// Starts the fingerprint of a command whose code was not found.
const FOR_ONE_RUN: &str = "for one run";

/// True for a command whose code was not found, so that no later run may reuse its fits.
pub fn is_for_one_run(learner: &dyn Learner) -> bool {
    learner.name() == COMMAND && learner.fingerprint().starts_with(FOR_ONE_RUN)
}

/// How the program is run.
pub struct Invocation {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub folder: PathBuf,
    /// The time limit of one fit.
    pub timeout: Duration,
    /// Whether one process serves many fits.
    pub reuse: bool,
}

pub struct Command {
    invocation: Invocation,
    input: Input,
    parameters: Vec<Parameter>,
    fingerprint: String,
    /// The files that the fingerprint covers.
    files: Vec<Stamp>,
    idle: Mutex<Vec<Process>>,
}

/// The program's answer. Unknown keys are refused, since a misspelt `scores` would change the
/// AUROC.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Answer {
    #[serde(default, rename = "id")]
    _id: IgnoredAny,
    #[serde(default, rename = "error")]
    _error: IgnoredAny,
    /// The classes' numbers, as floats, since many languages would write class 1 as 1.0.
    predictions: Vec<f64>,
    scores: Option<Vec<Vec<f64>>>,
}

impl Command {
    /// What the program answers may depend on its code, and on the `files` and folders.
    pub fn new(
        invocation: Invocation,
        input: Input,
        parameters: Vec<Parameter>,
        files: &[PathBuf],
    ) -> io::Result<Self> {
        let Invocation { program, arguments, folder, .. } = &invocation;
        let Sources { hashes, stamps: files, has_code } = Sources::find(&invocation, files)?;
        // Two environments of Python differ only in where the same interpreter is found.
        let place = program.strip_prefix(folder).unwrap_or(program).as_os_str().as_encoded_bytes();
        let key = Key::of(COMMAND, (FINGERPRINT, place, arguments, hashes, input as u8));
        // One process may read a spec again, for another run.
        static READ: AtomicUsize = AtomicUsize::new(0);
        let fingerprint = match has_code {
            true => key.to_string(),
            false => {
                format!("{FOR_ONE_RUN} {} {} {key}", *RUN, READ.fetch_add(1, Ordering::Relaxed))
            }
        };
        Ok(Self { invocation, input, parameters, fingerprint, files, idle: Mutex::default() })
    }

    /// Writes a fit's arrays into `folder`. `classes` has our number of each of the program's
    /// classes.
    fn write(
        &self,
        folder: &Path,
        training: &Training,
        classes: &[usize],
    ) -> Result<(), ndarray_npy::WriteNpyError> {
        let columns = match self.input {
            Input::Features => (0..training.matrix.columns()).collect(),
            _ => training.objects.to_vec(),
        };
        for (name, rows) in [("training.npy", training.objects), ("test.npy", training.test)] {
            let mut block = Matrix::of_objects(rows.len(), columns.len(), |i, j| {
                training.matrix.get(rows[i], columns[j])
            });
            if self.input == Input::Dissimilarities {
                block.raise_rows();
            }
            let block =
                Array2::from_shape_fn((rows.len(), columns.len()), |(i, j)| block.get(i, j));
            ndarray_npy::write_npy(folder.join(name), &block)?;
        }
        let theirs = classes.iter().copied().zip(0i32..).collect::<HashMap<_, _>>();
        ndarray_npy::write_npy(
            folder.join("labels.npy"),
            &Array1::from_iter(training.labels.iter().map(|label| theirs[label])),
        )
    }

    fn ask(
        &self,
        training: &Training,
        classes: &[usize],
        setting: &Setting,
        seed: u64,
    ) -> Result<Json, String> {
        let idle = self.idle.lock().expect("no panic under the lock").pop();
        let mut process = idle.map_or_else(|| Process::start(&self.invocation), Ok)?;
        let folder = process.folder();
        self.write(folder, training, classes)
            .map_err(|error| format!("cannot write to {}: {error}", folder.display()))?;
        let given = setting.iter().filter(|(_, value)| **value != UNSET.into());
        let request = json!({
            "training": folder.join("training.npy"),
            "labels": folder.join("labels.npy"),
            "test": folder.join("test.npy"),
            "setting": Map::from_iter(given.map(|(name, value)| (name.into(), value.json()))),
            // What every language's generator takes.
            "seed": seed >> 33,
        });
        let answer = process.ask(request, &self.invocation)?;
        if self.invocation.reuse {
            self.idle.lock().expect("no panic under the lock").push(process);
        }
        Ok(answer)
    }
}

impl Learner for Command {
    fn name(&self) -> &'static str {
        COMMAND
    }

    fn title(&self) -> &'static str {
        "an external program"
    }

    fn parameters(&self) -> Vec<Parameter> {
        self.parameters.clone()
    }

    fn input(&self) -> Input {
        self.input
    }

    /// The block on its way to the file, and the program's copy.
    fn needs(&self, _: &Setting, size: Size) -> Result<Needs, Refusal> {
        let memory =
            if self.input == Input::Features { 0 } else { 2 * Matrix::memory(size.training) };
        Ok(Needs { memory, ..Needs::default() })
    }

    fn fingerprint(&self) -> String {
        self.fingerprint.clone()
    }

    fn fit(
        &self,
        training: &Training,
        setting: &Setting,
        seed: u64,
    ) -> Result<Box<dyn Model>, String> {
        // Our own numbers would tell something of the test objects' labels.
        let classes = training.labels.iter().copied().unique().collect_vec();
        let answer = self.ask(training, &classes, setting, seed)?;
        if let Some(file) = self.files.iter().find(|file| file.has_changed()) {
            return Err(format!(
                "{} has changed during the run",
                file.path.file_name().unwrap_or_default().display()
            ));
        }
        reported_error(&answer).map_or(Ok(()), Err)?;
        let answer = Answer::deserialize(answer)
            .map_err(|error| format!("the program's answer is not as agreed: {error}"))?;
        Ok(Box::new(TestPredictions(answer.checked(training.test.len(), &classes)?)))
    }
}

impl Answer {
    fn checked(self, objects: usize, classes: &[usize]) -> Result<Vec<Prediction>, String> {
        let (Self { predictions, scores, .. }, count) = (self, classes.len());
        if predictions.len() != objects {
            let [given, wanted] =
                [counted(predictions.len(), "prediction"), counted(objects, "test object")];
            return Err(format!("the program gave {given} for {wanted}"));
        }
        if scores
            .as_ref()
            .is_some_and(|rows| rows.len() != objects || rows.iter().any(|row| row.len() != count))
        {
            return Err(format!(
                "the program's scores are not {objects} rows of {count}, one for each test object and class"
            ));
        }
        let prediction = |(row, given): (usize, f64)| {
            let Some(class) = (0..count).find(|&class| class as f64 == given) else {
                return Err(format!(
                    "the program predicted class {given}, but the classes are 0 to {}",
                    count - 1
                ));
            };
            let mut ours = vec![0.0; class_count(classes)];
            for (other, &place) in classes.iter().enumerate() {
                ours[place] =
                    scores.as_ref().map_or(f64::from(other == class), |rows| rows[row][other]);
            }
            Ok(Prediction::new(classes[class], ours))
        };
        predictions.into_iter().enumerate().map(prediction).collect()
    }
}

/// Stands in for the model, which stayed in the program. It knows only the test objects.
struct TestPredictions(Vec<Prediction>);

impl Model for TestPredictions {
    fn predict(&self, _: &Matrix, _: &[usize]) -> Vec<Prediction> {
        self.0.clone()
    }

    fn columns(&self) -> Option<Vec<usize>> {
        Some(Vec::new())
    }
}
