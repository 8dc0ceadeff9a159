//! `run.json`: how the results came about, and which files belong to them.

use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};

use super::DatasetOutcome;
use crate::{
    dag::FINGERPRINT,
    data::Kind,
    eval::Scheme,
    learn::Value,
    spec::{Cell, Spec},
};

/// The version of the results folder's layout.
pub(super) const FORMAT: u32 = 1;

/// Fits by where they came from. Equal fits that several cells share count once.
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
                "metrics": Vec::from_iter(spec.metrics.iter().map(|(name, _)| name)),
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

fn dataset(DatasetOutcome { spec, data, .. }: &DatasetOutcome) -> Json {
    let description = &spec.description;
    let kind = Kind::NAMED.iter().find(|(_, kind)| *kind == description.kind);
    json!({
        "name": spec.name,
        "kind": kind.map(|(name, _)| name),
        "files": Vec::from_iter(description.files().map(|file| &file.name)),
        "variable": description.variable,
        "labels_within": description.labels_within,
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
        "validation": match &spec.scheme {
            Scheme::Folds { folds, repeats } => json!({ "folds": folds, "repeats": repeats }),
            Scheme::Holdout { test_fraction, repeats } => {
                json!({ "test_fraction": test_fraction, "repeats": repeats })
            }
            Scheme::File(path) => json!({ "splits": path.to_string_lossy() }),
        },
        "cells": Vec::from_iter(spec.cells.iter().map(cell)),
    })
}

fn cell(cell: &Cell) -> Json {
    let plain = |value: &Value| match value {
        Value::Count(count) => json!(count),
        Value::Number(number) => json!(number),
        Value::Word(word) => json!(word),
    };
    let setting: Map<_, _> = cell.setting.iter().map(|(name, v)| (name.into(), plain(v))).collect();
    json!({ "model": cell.model, "type": cell.learner.name(), "setting": setting })
}
