//! `runner init`.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use clap::{Args, builder::PossibleValuesParser};
use itertools::Itertools;

use super::{
    examples::EXAMPLES,
    file_options::{Hints, stem},
    machine::Machine,
    print, say,
};
use crate::{
    dag::Store,
    data::{Dataset, Description, Kind},
    eval::Population,
    learn::{Registry, Setting, Value},
    pipeline::{Experiment, Inspected, MATRICES},
    problem::{Problem, Result, Source},
    proximity::{taxonomy::Property, vectors::Vectors},
    spec::Spec,
    steps::Correction,
};

/// The objects on which the matrix's nature is judged.
const SAMPLE: usize = 400;
/// With more objects than this, the draft has no step that takes cubic time.
const MANY_OBJECTS: usize = 2000;

/// A tuned SVM would take a day on more.
const TOO_MANY_OBJECTS: usize = 30_000;
const STANDARDIZE: &str =
    "preprocess.standardize = true  # remove this if the features share a unit\n";
const APPROXIMATE_MODELS: &str = r#"
[[model]]
type = "mglvq1"  # its prototypes are objects of the data
name = "median GLVQ"
prototypes_per_class = 4
approximate = true  # the objects are too many for their whole matrix

[[model]]
type = "knn"
name = "k-NN"
k = 5
approximate = true  # only a kernel needs this

[validation]
test_fraction = 0.1
repeats = 3
metrics = ["accuracy", "balanced-accuracy"]
"#;

#[derive(Args)]
pub struct Init {
    /// A matrix, a table, strings, or a folder with a folder of files for each class
    #[arg(required_unless_present = "example", conflicts_with = "example")]
    file: Option<PathBuf>,
    /// Write one of the project's own specs instead
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(EXAMPLES.iter().map(|(name, _)| name)))]
    example: Option<String>,
    /// The spec to write [default: the file's name with .toml]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    machine: Machine,
    #[command(flatten)]
    hints: Hints,
}

impl Init {
    pub fn execute(&self, registry: &Registry) -> Result<()> {
        let out = |name: &str| self.out.clone().unwrap_or_else(|| format!("{name}.toml").into());
        let Some(file) = &self.file else {
            let (name, text) = EXAMPLES
                .iter()
                .find(|(name, _)| self.example.as_deref() == Some(name))
                .expect("clap has checked it");
            return write(&out(name), text, "Wrote");
        };
        let out = out(&stem(file));
        let runtime = self.machine.runtime(None)?;
        let (pool, memory) = (&runtime.pool, runtime.memory);
        let folder = out.parent().unwrap_or(Path::new(""));
        // A spec's paths are relative to its own folder.
        let written = |path: &Path| match path.strip_prefix(folder) {
            Ok(within) => within.into(),
            Err(_) => std::path::absolute(path).unwrap_or(path.into()),
        };
        let dataset = pool.install(|| self.hints.dataset(file, memory, written))?;
        let parse = |text: String| {
            Spec::parse(
                Source { name: format!("the draft of {}", out.display()), text },
                &out,
                &[],
                registry,
            )
        };

        let bare = parse(format!("{dataset}[[figure]]\ntype = \"matrix\""))?;
        let experiment = runtime.load(&bare)?;
        let data = experiment.data_of(&bare.datasets[0].name).expect("a spec's own files");
        if data.classes.len() < 2 {
            let remedy = "name them with `--labels FILE`, `--label-column` or `--label-variable`";
            return Err(Problem::new(
                format!("{}: no labels were found in it or beside it", file.display()),
                remedy,
            ));
        }
        // A measure that takes no negative value can't take standardized features.
        let description = &bare.datasets[0].description;
        let negative =
            Vectors::new(data.size(0).features.max(1), vec![-1.0; data.size(0).features]);
        let standardize = description.kind == Kind::Vectors
            && description
                .measurement
                .iter()
                .all(|measure| measure.check(&negative, &|_| String::new()).is_ok());
        let is_large = data.labels.len() > TOO_MANY_OBJECTS || data.exceeds(memory / MATRICES);
        let models = if is_large {
            format!("{}{APPROXIMATE_MODELS}", if standardize { STANDARDIZE } else { "" })
        } else {
            let part =
                data.select(&Population { labels: &data.labels, groups: None }.sample(SAMPLE, 0))?;
            let (store, setting) = (
                Store::nowhere(),
                Setting::default().with("standardize", Value::Flag(standardize)),
            );
            let route =
                description.route().preprocessed(&setting).expect("only vectors are standardized");
            let resources = runtime.resources(&store);
            draft(
                data,
                description,
                &Inspected::new(&part, route, SAMPLE, resources)?,
                standardize,
            )?
        };
        let text = format!(
            "# A draft by `runner init`. Check the data set's lines, then give this file to `runner run`.\n\
             # `runner inspect` says more about the data.\n\nseed = 1\n\n{dataset}{models}"
        );
        let spec = parse(text.clone())?;
        Experiment::load(&spec, memory).map(drop)?;

        let (objects, classes) = (data.labels.len(), data.classes.len());
        write(&out, &text, &format!("Read {objects} objects in {classes} classes, and wrote"))
    }
}

/// Never over another file.
fn write(out: &Path, text: &str, done: &str) -> Result<()> {
    fs::File::create_new(out).and_then(|mut file| file.write_all(text.as_bytes())).map_err(
        |error| match error.kind() {
            std::io::ErrorKind::AlreadyExists => Problem::new(
                format!("{} exists already", out.display()),
                "name another file with `--out`",
            ),
            _ => Problem::io("write to", out, error),
        },
    )?;
    print(text);
    say(&format!("\n{done} {0}. Next: runner run {0}", out.display()));
    Ok(())
}

/// The draft's models and validation, which follow the data set's own lines.
fn draft(
    data: &Dataset,
    description: &Description,
    inspected: &Inspected,
    standardize: bool,
) -> Result<String> {
    let objects = data.labels.len();
    let units = data.groups.as_ref().map_or(objects, |groups| groups.iter().unique().count());
    // A class that one object or group holds is never both tested and trained on, so it sets no limit.
    let unit = |object: usize| data.groups.as_ref().map_or(object, |groups| groups[object]);
    let members = data.labels.iter().enumerate().map(|(object, class)| (class, unit(object)));
    let class_units = members.unique().counts_by(|(class, _)| class).into_values();
    let smallest = class_units.filter(|&size| size > 1).min().unwrap_or(2);
    let folds = smallest.clamp(2, if objects > MANY_OBJECTS { 5 } else { 10 });
    let sizes = data.labels.iter().counts().into_values().sorted().collect_vec();
    let typical = sizes[sizes.len() / 2] * (folds - 1) / folds;
    let inner_folds = (smallest - smallest.div_ceil(folds)).min(5);
    // With fewer than two objects or groups to a fold, repeats would mostly test the same sets again.
    let repeats = if objects > MANY_OBJECTS / 2 || units < 2 * folds { 1 } else { 5 };
    // Without inner folds, nothing can be tuned.
    let grid = |values: &[&str], fits: &dyn Fn(usize) -> bool| {
        let values = values.iter().enumerate().filter(|&(place, value)| {
            place == 0 || inner_folds > 1 && value.parse().map_or(true, fits)
        });
        match values.map(|(_, value)| *value).collect_vec()[..] {
            [only] => only.to_owned(),
            ref several => format!("[{}]", several.join(", ")),
        }
    };

    let (spectrum, verdicts) = (inspected.spectrum(None)?, inspected.verdicts());
    let is_asymmetric =
        description.measurement.iter().any(|measure| !measure.properties().is_symmetric)
            || data
                .objects
                .matrix()
                .is_some_and(|matrix| matrix.asymmetry(&Vec::from_iter(0..objects)).is_some());
    let is_negative = description.kind == Kind::Dissimilarity
        && data
            .objects
            .matrix()
            .is_some_and(|matrix| matrix.position(|value| value < 0.0).is_some());
    let is_indefinite = spectrum.negative_share > 1e-3;
    let names = |corrections: &[Correction]| {
        corrections
            .iter()
            .map(|&c| format!("\"{}\"", crate::problem::name_of(&Correction::NAMED, c)))
            .collect_vec()
    };
    let corrections = |corrections: &[Correction]| {
        grid(&names(corrections).iter().map(String::as_str).collect_vec(), &|_| true)
    };
    let symmetrize = if is_asymmetric {
        "preprocess.symmetrize = true  # the matrix is asymmetric\n"
    } else {
        ""
    };
    let is_odd =
        verdicts[Property::Principle as usize].violations > 0 && inspected.kind != Kind::Kernel;
    let of_nearest = match () {
        _ if is_negative || is_indefinite && inspected.kind == Kind::Kernel => {
            format!(
                "preprocess.correction = \"flip\"  # some dissimilarities would be negative\n{symmetrize}"
            )
        }
        _ if is_odd && !is_asymmetric && objects <= MANY_OBJECTS => {
            format!(
                "preprocess.correction = {}  # some objects are nearer to others than to themselves\n",
                corrections(&[Correction::None, Correction::Flip])
            )
        }
        _ => String::new(),
    };
    let of_svm = match objects {
        ..=MANY_OBJECTS if is_indefinite => format!(
            "preprocess.correction = {}  # {:.1}% of the spectrum is negative\n",
            corrections(&[Correction::Clip, Correction::Flip]),
            100.0 * spectrum.negative_share
        ),
        _ if is_indefinite => "# preprocess.correction = \"clip\"  # the kernel is indefinite, but this is slow on so many objects\n".into(),
        _ => String::new(),
    };
    let scale = Some(spectrum.variance)
        .filter(|variance| variance.is_normal() && *variance > 0.0)
        .map_or(0, |v| -v.log10().round() as i32);
    let c = [0, -1, 1, 2].map(|step| format!("1e{}", scale + step));
    let c = if inner_folds > 1 {
        format!("{{ log = [{}, {}], steps = 4 }}  # around 1 over the data's variance", c[1], c[3])
    } else {
        "\"auto\"".into()
    };
    let standardize = if standardize { STANDARDIZE } else { "" };
    let prototypes = grid(&["1", "2", "4"], &|count| 3 * count <= typical);
    let k = grid(&["1", "3", "5", "9", "15"], &|k| k < typical);
    Ok(format!(
        r#"{standardize}
# A list is tuned by cross-validation within each training set.

[[model]]
type = "mglvq1"  # its prototypes are objects of the data
name = "median GLVQ"
prototypes_per_class = {prototypes}
{of_nearest}
[[model]]
type = "mrslvq"
name = "median RSLVQ"
prototypes_per_class = {prototypes}
{of_nearest}
[[model]]
type = "knn"
name = "k-NN"
k = {k}
{of_nearest}
[[model]]
type = "svm"
name = "SVM"
c = {c}
{of_svm}{symmetrize}
[validation]
folds = {folds}
repeats = {repeats}
inner_folds = {}
metrics = ["accuracy", "balanced-accuracy"]
# Related objects, such as several of one person, must share a split: name their `groups` above.
"#,
        inner_folds.max(2)
    ))
}
