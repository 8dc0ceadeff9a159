//! The spec as it was run, with every default filled in and with what the data turned out to be.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};

use super::DatasetOutcome;
use crate::{
    data::{Description, Generator, Kind, Measurement, Within},
    eval::Scheme,
    learn::{Setting, Value},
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
    pub metrics: Vec<String>,
    pub datasets: Vec<ResolvedDataset>,
}

#[derive(Serialize, Deserialize)]
pub struct ResolvedDataset {
    pub summary: Option<String>,
    pub credit: Option<String>,
    pub licence: Option<String>,
    /// This and the counts are absent where the data were.
    pub hash: Option<String>,
    pub objects: Option<usize>,
    pub classes: Option<usize>,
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
    pub measure: Measurement,
    /// If it has several. Its own kind and measure are then the first one's.
    pub proximities: Vec<ResolvedProximity>,
    pub has_groups: bool,
    validation: Json,
    inner_folds: usize,
    pub positive: Option<String>,
    pub cells: Vec<ResolvedCell>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct ResolvedProximity {
    pub name: String,
    pub kind: Kind,
    within: Within,
    pub measure: Measurement,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct ResolvedCell {
    pub model: String,
    pub coordinates: Values,
    select: Option<String>,
    pub candidates: Vec<ResolvedCandidate>,
}

#[derive(Serialize, Deserialize)]
pub struct ResolvedCandidate {
    /// As `tuning.csv` has it.
    pub name: String,
    pub model: String,
    r#type: String,
    pub title: String,
    pub setting: Values,
    /// The data set's candidates with the same number have the same unit of errors and likelihoods.
    pub space: usize,
}

/// A title is only wording, which a later version may change.
impl PartialEq for ResolvedCandidate {
    fn eq(&self, other: &Self) -> bool {
        (&self.model, &self.r#type, &self.setting) == (&other.model, &other.r#type, &other.setting)
    }
}

/// A setting in plain JSON.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Values(Map<String, Json>);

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
            metrics: spec.metrics.iter().map(ToString::to_string).collect(),
            datasets: datasets.iter().map(ResolvedDataset::new).collect(),
        }
    }

    /// Whether `spec` asks for the same experiment, whatever it wants shown of it.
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
            hash: data.map(|(data, _)| data.named_key().to_string()),
            objects: data.map(|(data, _)| data.labels.len()),
            classes: data.map(|(data, _)| data.classes.len()),
            features: data.and_then(|(data, _)| data.features.clone()),
            leaves_one_out: data.is_some_and(|(_, scorer)| scorer.leaves_one_out),
            pilot: *is_pilot,
            design: Design::new(spec),
        }
    }
}

impl Design {
    pub fn is_stratified(&self) -> bool {
        self.validation["repeats"].is_number()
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
            *spaces.entry(candidate.space(description)).or_insert(next)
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
            validation: match &protocol.scheme {
                Scheme::Folds { folds, repeats } => json!({ "folds": folds, "repeats": repeats }),
                Scheme::Holdout { test_fraction, repeats } => {
                    json!({ "test_fraction": test_fraction, "repeats": repeats })
                }
                Scheme::LeaveOneOut => json!({ "folds": "leave-one-out" }),
                Scheme::File(path) => {
                    json!({ "splits": path.file_name().and_then(|n| n.to_str()) })
                }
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
            setting: Values::new(&candidate.setting),
            space: space(candidate),
        };
        Self {
            model: cell.model.clone(),
            coordinates: Values::new(&cell.coordinates),
            select: cell.select.map(|select| select.name().into()),
            candidates: cell.candidates.iter().enumerate().map(candidate).collect(),
        }
    }
}

impl Values {
    fn new(setting: &Setting) -> Self {
        Self(setting.iter().map(|(name, value)| (name.into(), value.json())).collect())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// As the tables spell it.
    pub fn get(&self, name: &str) -> Option<String> {
        Some(match self.0.get(name)? {
            Json::String(word) => word.clone(),
            number if number.is_f64() => Value::Number(number.as_f64()?).to_string(),
            other => other.to_string(),
        })
    }
}
