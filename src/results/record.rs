//! `run.json`: how the results came about, and which files belong to them.

use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};

use super::DatasetOutcome;
use crate::{
    dag::FINGERPRINT,
    data::Kind,
    eval::Scheme,
    learn::{Setting, Value},
    problem::name_of,
    spec::{Candidate, Cell, Spec},
};

/// The version of the results folder's layout.
pub(super) const FORMAT: u32 = 1;

/// Fits, inner ones too, by where they came from. Equal fits that several cells share count once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub computed: usize,
    pub cached: usize,
    pub failed: usize,
}

/// The part of any `run.json` that says which files are a run's.
#[derive(Deserialize)]
pub(super) struct Listing {
    pub format: u32,
    pub files: Vec<String>,
}

pub struct Record(Json);

impl Record {
    pub fn new(
        spec: &Spec,
        datasets: &[DatasetOutcome],
        fits: Counts,
        started: SystemTime,
    ) -> Self {
        Self(json!({
            "format": FORMAT,
            "program": { "version": env!("CARGO_PKG_VERSION"), "fingerprint": FINGERPRINT },
            "fits": fits,
            "times": {
                "started": started.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs(),
                "seconds": started.elapsed().unwrap_or_default().as_secs_f64(),
            },
            "files": [],
            "spec": {
                "name": spec.name,
                "title": spec.title,
                "published_in": spec.published_in,
                "seed": spec.seed,
                "compare": spec.compare,
                "metrics": Vec::from_iter(spec.metrics.iter().map(ToString::to_string)),
                "datasets": Vec::from_iter(datasets.iter().map(dataset)),
            },
        }))
    }

    pub(super) fn to_json(&self, files: &[&str]) -> Vec<u8> {
        let mut record = self.0.clone();
        record["files"] = json!(files);
        format!("{record:#}\n").into_bytes()
    }
}

fn dataset(DatasetOutcome { spec, data, is_pilot, .. }: &DatasetOutcome) -> Json {
    let (description, data) = (&spec.description, data.map(|(data, _)| data));
    json!({
        "name": spec.name,
        "kind": name_of(&Kind::NAMED, description.kind),
        "files": Vec::from_iter(description.files().map(|file| &file.name)),
        "variable": description.variable,
        "labels_within": description.labels_within,
        "group_column": description.group_column,
        "measure": match description.kind {
            Kind::Categories => json!({ "type": "vdm" }),
            Kind::Strings => json!({ "type": "edit", "thousandths": description.costs }),
            _ => Json::Null,
        },
        "credit": description.about.credit,
        "licence": description.about.licence,
        "hash": data.map(|data| data.key.to_string()),
        "objects": data.map(|data| data.labels.len()),
        "classes": data.map(|data| data.classes.len()),
        "validation": match &spec.protocol.scheme {
            Scheme::Folds { folds, repeats } => json!({ "folds": folds, "repeats": repeats }),
            Scheme::Holdout { test_fraction, repeats } => {
                json!({ "test_fraction": test_fraction, "repeats": repeats })
            }
            Scheme::LeaveOneOut => json!({ "folds": "leave-one-out" }),
            Scheme::File(path) => json!({ "splits": path.to_string_lossy() }),
        },
        "pilot": is_pilot,
        "inner_folds": spec.protocol.inner_folds,
        "positive": spec.protocol.positive.as_ref().map(|(label, _)| label),
        "cells": Vec::from_iter(spec.cells.iter().map(cell)),
    })
}

fn cell(cell: &Cell) -> Json {
    let candidate = |Candidate { model, learner, setting: own, .. }: &Candidate| json!({ "model": model, "type": learner.name(), "setting": setting(own) });
    json!({
        "model": cell.model,
        "coordinates": setting(&cell.coordinates),
        "select": cell.select.map(|select| select.name()),
        "candidates": Vec::from_iter(cell.candidates.iter().map(candidate)),
    })
}

fn setting(setting: &Setting) -> Map<String, Json> {
    let plain = |value: &Value| match value {
        Value::Count(count) => json!(count),
        Value::Number(number) => json!(number),
        Value::Word(word) => json!(word),
        Value::Flag(flag) => json!(flag),
    };
    setting.iter().map(|(name, value)| (name.into(), plain(value))).collect()
}
