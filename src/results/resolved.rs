//! The spec as it was run, with every default filled in and with what the data turned out to be.

use std::collections::HashMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::DatasetOutcome;
use crate::{
    data::{Description, Generator, Kind, Measurement, Within},
    eval::{Scheme, selection::Select},
    learn::{APPROXIMATE, Input, Setting, Value},
    metrics::Metric,
    saved::format1,
    spec::{Candidate, Cell, DatasetSpec, Spec},
};

#[derive(Serialize, Deserialize)]
pub struct Resolved {
    name: String,
    title: Option<String>,
    published_in: Option<String>,
    pub text: String,
    pub overrides: Vec<String>,
    pub seed: u64,
    pub compare: Vec<String>,
    #[serde(with = "metric_names")]
    pub metrics: Vec<Metric>,
    pub datasets: Vec<ResolvedDataset>,
}

#[derive(Serialize, Deserialize)]
pub struct ResolvedDataset {
    pub summary: Option<String>,
    pub credit: Option<String>,
    pub licence: Option<String>,
    /// The data's hash. It and the counts are absent if the data were.
    pub hash: Option<String>,
    pub objects: Option<usize>,
    pub classes: Option<usize>,
    /// The groups that no split divides, with those that copies form.
    pub groups: Option<usize>,
    /// The objects that repeat an earlier one, and stay on its side of each split.
    #[serde(default)]
    pub copies: usize,
    /// The headings of a table's features.
    pub features: Option<Vec<String>>,
    pub leaves_one_out: bool,
    pub pilot: bool,
    #[serde(flatten)]
    pub design: Design,
}

/// Whatever a spec says about a data set that bears on its scores.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Design {
    pub name: String,
    pub kind: Kind,
    files: Vec<String>,
    pub generated: Option<String>,
    within: Within,
    #[serde(deserialize_with = "format1::measurement")]
    pub measure: Option<Measurement>,
    /// The data set's proximities, if it has several. Its kind and measure are then the first one's.
    pub proximities: Vec<ResolvedProximity>,
    /// True if the spec names groups.
    pub has_groups: bool,
    #[serde(default)]
    independent_copies: bool,
    validation: Splitting,
    inner_folds: usize,
    pub positive: Option<String>,
    pub cells: Vec<ResolvedCell>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct ResolvedProximity {
    pub name: String,
    pub kind: Kind,
    within: Within,
    #[serde(deserialize_with = "format1::measurement")]
    pub measure: Option<Measurement>,
}

/// A [`Scheme`] by the keys of a spec. A file of splits is only named, so that it can move.
#[derive(PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Splitting {
    Folds { folds: usize, repeats: usize },
    Holdout { test_fraction: f64, repeats: usize },
    LeaveOneOut { folds: String },
    File { splits: Option<String> },
}

#[derive(Serialize, Deserialize)]
pub struct ResolvedCell {
    pub model: String,
    #[serde(with = "plain_values")]
    pub coordinates: Setting,
    select: Option<Select>,
    pub candidates: Vec<ResolvedCandidate>,
}

#[derive(Serialize, Deserialize)]
pub struct ResolvedCandidate {
    /// The candidate's name in `tuning.csv`.
    pub name: String,
    pub model: String,
    pub r#type: String,
    pub title: String,
    /// Format 1 did not store it, so there only a built-in learner's is known.
    pub input: Option<Input>,
    #[serde(with = "plain_values")]
    pub setting: Setting,
    /// The data set's candidates with the same number have the same unit of errors and likelihoods.
    pub space: usize,
}

impl ResolvedCandidate {
    /// True if it has no embedding and no correction.
    pub fn is_direct(&self) -> bool {
        ["embedding", "correction"]
            .iter()
            .all(|step| self.setting.get(step) == Some(&"none".into()))
    }
}

/// Settings are compared as text, since JSON has one type of whole number. A title is only wording,
/// which a later version may change.
impl PartialEq for ResolvedCell {
    fn eq(&self, other: &Self) -> bool {
        let [own, other] = [self, other].map(|Self { model, coordinates, select, candidates }| {
            let candidates =
                candidates.iter().map(|c| (&c.model, &c.r#type, c.setting.to_string()));
            (model, coordinates.to_string(), select, candidates.collect_vec())
        });
        own == other
    }
}

/// What `approximate = true` changes for one setting. It may change nothing, as for plain k-NN.
#[derive(Clone, Copy)]
pub struct Approximation {
    /// Swaps are proposed on samples of the training objects.
    pub patches: bool,
    /// A correction comes from landmarks.
    pub landmarks: bool,
}

impl Approximation {
    pub(super) fn of(setting: &Setting, largest_training_set: Option<usize>) -> Self {
        let is_asked = setting.get(APPROXIMATE) == Some(&Value::Flag(true));
        let is_a_part = |_| largest_training_set.is_none_or(|size| size > setting.count("patch"));
        Self {
            patches: is_asked && setting.get("patch").is_some_and(is_a_part),
            landmarks: is_asked && setting.get("correction") != Some(&"none".into()),
        }
    }

    pub fn any(self) -> bool {
        self.patches || self.landmarks
    }
}

impl Resolved {
    pub(super) fn new(spec: &Spec, datasets: &[DatasetOutcome]) -> Self {
        Self {
            name: spec.name.clone(),
            title: spec.title.clone(),
            published_in: spec.published_in.clone(),
            text: spec.text.clone(),
            overrides: spec.overrides.clone(),
            seed: spec.seed,
            compare: spec.compare.iter().map(ToString::to_string).collect(),
            metrics: spec.metrics.clone(),
            datasets: datasets.iter().map(ResolvedDataset::new).collect(),
        }
    }

    /// True if `spec` asks for the same experiment, whatever it wants shown of it.
    pub fn is_of(&self, spec: &Spec) -> bool {
        let designs: Vec<_> = spec.datasets.iter().map(Design::new).collect();
        let other = Self::new(spec, &[]);
        (self.seed, &self.compare, &self.metrics) == (other.seed, &other.compare, &other.metrics)
            && self.datasets.iter().map(|dataset| &dataset.design).eq(&designs)
    }

    pub fn dataset(&self, name: &str) -> Option<&ResolvedDataset> {
        self.datasets.iter().find(|dataset| dataset.design.name == name)
    }
}

impl ResolvedDataset {
    fn new(DatasetOutcome { spec, data, is_pilot, .. }: &DatasetOutcome) -> Self {
        let about = spec.description.about.clone();
        Self {
            summary: about.summary,
            credit: about.credit,
            licence: about.licence,
            hash: data.map(|(data, _)| data.hash(&spec.description)),
            objects: data.map(|(data, _)| data.labels.len()),
            classes: data.map(|(data, _)| data.classes.len()),
            groups: data.and_then(|(data, _)| Some(data.groups.as_ref()?.iter().unique().count())),
            copies: data.map_or(0, |(data, _)| data.copies),
            features: data.and_then(|(data, _)| data.features.clone()),
            leaves_one_out: data.is_some_and(|(_, scorer)| scorer.leaves_one_out),
            pilot: *is_pilot,
            design: Design::new(spec),
        }
    }
}

impl Design {
    pub fn is_stratified(&self) -> bool {
        matches!(self.validation, Splitting::Folds { .. } | Splitting::Holdout { .. })
    }

    /// The kind and the measure of the proximity with this `name`, or else the data set's own.
    pub fn proximity(&self, name: Option<&str>) -> (Kind, Option<&Measurement>) {
        let part = self.proximities.iter().find(|part| Some(&*part.name) == name);
        part.map_or((self.kind, self.measure.as_ref()), |part| (part.kind, part.measure.as_ref()))
    }

    /// The column or the file that gives the spec's groups, in words.
    pub fn source_of_groups(&self) -> Option<String> {
        match &self.within.group_column {
            Some(column) => Some(format!("the column {column}")),
            None => {
                self.files.last().filter(|_| self.has_groups).map(|file| format!("the file {file}"))
            }
        }
    }

    fn new(DatasetSpec { name, description, protocol, cells }: &DatasetSpec) -> Self {
        let proximity = |(name, part): &(String, Description)| ResolvedProximity {
            name: name.clone(),
            kind: part.kind,
            within: part.within.clone(),
            measure: part.measurement.clone(),
        };
        let mut spaces = HashMap::new();
        let mut space = |candidate: &Candidate| {
            let next = spaces.len();
            *spaces.entry(candidate.space()).or_insert(next)
        };
        Self {
            name: name.clone(),
            kind: description.kind,
            files: description.files().map(|file| file.name.clone()).collect(),
            generated: description.generator.as_ref().map(Generator::describe),
            within: description.within.clone(),
            measure: description.measurement.clone(),
            proximities: description.proximities.iter().map(proximity).collect(),
            has_groups: description.has_groups(),
            independent_copies: !description.groups_copies,
            validation: match protocol.scheme {
                Scheme::Folds { folds, repeats } => Splitting::Folds { folds, repeats },
                Scheme::Holdout { test_fraction, repeats } => {
                    Splitting::Holdout { test_fraction, repeats }
                }
                Scheme::LeaveOneOut => Splitting::LeaveOneOut { folds: "leave-one-out".into() },
                Scheme::File(ref path) => Splitting::File {
                    splits: path.file_name().map(|name| name.display().to_string()),
                },
            },
            inner_folds: protocol.inner_folds,
            positive: protocol.positive.as_ref().map(|(label, _)| label.clone()),
            cells: cells.iter().map(|cell| ResolvedCell::new(cell, &mut space)).collect(),
        }
    }
}

impl ResolvedCell {
    fn new(cell: &Cell, mut space: impl FnMut(&Candidate) -> usize) -> Self {
        let candidate = |(number, candidate): (usize, &Candidate)| ResolvedCandidate {
            name: cell.describe(number),
            model: candidate.model.clone(),
            r#type: candidate.learner.name().into(),
            title: candidate.learner.title().into(),
            input: Some(candidate.learner.input()),
            setting: candidate.setting.clone(),
            space: space(candidate),
        };
        Self {
            model: cell.model.clone(),
            coordinates: cell.coordinates.clone(),
            select: cell.select,
            candidates: cell.candidates.iter().enumerate().map(candidate).collect(),
        }
    }
}

/// A setting as an object of plain numbers, words and flags.
mod plain_values {
    use std::collections::BTreeMap;

    use serde::{Deserialize, Deserializer, Serializer};

    use crate::learn::{Setting, Value};

    #[derive(Deserialize)]
    #[serde(remote = "Value", untagged)]
    enum Untagged {
        Count(usize),
        Integer(i64),
        Number(f64),
        Word(String),
        Flag(bool),
    }

    #[derive(Deserialize)]
    struct Plain(#[serde(with = "Untagged")] Value);

    pub fn serialize<S: Serializer>(setting: &Setting, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(setting.iter().map(|(name, value)| (name, value.json())))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Setting, D::Error> {
        let values = BTreeMap::<String, Plain>::deserialize(from)?.into_iter();
        Ok(values.fold(Setting::default(), |setting, (name, value)| setting.with(&name, value.0)))
    }
}

/// Metrics by the names that a spec has for them.
mod metric_names {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    use crate::metrics::Metric;

    pub fn serialize<S: Serializer>(metrics: &[Metric], to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(metrics.iter().map(Metric::to_string))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Metric>, D::Error> {
        let metric = |name: &String| Metric::named(name).ok_or(Error::custom("an unknown metric"));
        Vec::<String>::deserialize(from)?.iter().map(metric).collect()
    }
}
