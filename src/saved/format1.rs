//! Opens what format 1 stored.
//!
//! Its models hold no fitted steps, but the objects that those were fitted on, numbered from 0. So the
//! steps are fitted again when the file is opened, as that version fitted them.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use itertools::{Itertools, izip};
use ndarray::Array2;
use ndarray_npy::ReadNpyExt;
use rand::{SeedableRng, rngs::ChaCha8Rng};
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::{Map, Value as Json, json};

use super::{GivenMatrix, Header, SavedModel};
use crate::{
    data::{Kind, Measurement},
    estimator::{Estimator, Sides, route_to},
    learn::{Input, Model, Setting, Value},
    proximity::{Categories, Collection, Files, Matrix, Strings, vectors::Vectors},
    steps::{Correction, Data, EMBEDDING, FromLargest, Noise, PSEUDO_EUCLIDEAN, Rescaling, Route},
};

pub(super) const MATRIX: &str = "matrix.npy";

/// `json` is the whole of `model.json`, and `matrix` the bytes of `matrix.npy`.
pub(super) fn model(
    mut header: Header,
    json: &Json,
    matrix: Option<Vec<u8>>,
    input: Input,
    model: Box<dyn Model>,
) -> Option<SavedModel> {
    let (kind, count) = (header.kind, header.kept.len());
    let data = kept_objects(kind, &json["objects"], &json["measure"], matrix, count)?;
    let objects = if let Data::Objects(objects) = &data { Some(&**objects) } else { None };
    header.layout = header.layout.of(objects);
    if let Data::Matrix(matrix) = &data {
        let is_non_negative =
            kind == Kind::Dissimilarity && matrix.position(|value| value < 0.0).is_none();
        header.matrices = vec![GivenMatrix { name: None, is_non_negative }];
    }
    let setting = with_embedding(header.setting.clone(), kind, input);
    let noise = if let Some(&Value::Count(features @ 1..)) = setting.get(Noise::KEY) {
        Some(Noise { features })
    } else {
        None
    };
    let sides = Sides {
        training: (0..count).collect(),
        labels: header.kept.iter().map(|object| object.class).collect(),
        test: Vec::new(),
    };

    let (mut routes, mut applied) = (Vec::new(), Vec::new());
    for measure in [&json["measure"]].into_iter().chain(json["further_measures"].as_array()?) {
        let start = Route::start(kind, measurement(measure).ok()?);
        let mut route = route_to(input, "", || start.preprocessed(&setting)).ok()??;
        route.links.retain(|link| link.step.declaration().name != Rescaling::NAME);
        for link in
            route.links.iter_mut().filter(|link| link.step.declaration().name == FromLargest::NAME)
        {
            link.step =
                Arc::new(FromLargest(json["largest"].as_f64().map(|largest| largest as f32)));
        }
        // A training object's noise followed from its number.
        let (mut rest, mut noisy) = (route.clone(), data.clone());
        if let Some(noise) = noise {
            noisy = Data::of_vectors(
                noise.added_to(data.vectors(), |object| ChaCha8Rng::seed_from_u64(object as u64)),
            );
            rest.links.remove(0);
        }
        let mut fitted = rest
            .fit(noisy, count, &|on| sides.basis(on, &header.classes), route.landmarks.is_none())
            .ok()?;
        fitted.steps.splice(..0, noise.map(|noise| Arc::new(noise) as _));
        fitted.input = data.clone();
        routes.push(route);
        applied.push(fitted);
    }
    let mut estimator = Estimator::new(&routes, applied, input, model, count).ok()?;
    // The kept objects may agree on their diagonal where all training objects did not.
    if let Some(chain) = estimator.pipeline.chains.first_mut().filter(|chain| chain.reads.uses_own)
    {
        chain.reads.diagonal = json["diagonal"].as_f64().map(|value| value as f32);
    }
    Some(SavedModel { header, estimator, columns: sides.training })
}

/// A model on features got the pseudo-Euclidean embedding of all data but vectors.
pub fn with_embedding(setting: Setting, kind: Kind, input: Input) -> Setting {
    let is_plain = [EMBEDDING, Correction::KEY]
        .iter()
        .all(|key| setting.get(key).is_none_or(|value| *value == "none".into()));
    match input == Input::Features && kind != Kind::Vectors && is_plain {
        true => setting.with(EMBEDDING, PSEUDO_EUCLIDEAN.into()),
        false => setting,
    }
}

fn kept_objects(
    kind: Kind,
    json: &Json,
    measure: &Json,
    matrix: Option<Vec<u8>>,
    count: usize,
) -> Option<Data> {
    let decoded = || {
        json.as_array()?
            .iter()
            .map(|text| BASE64_STANDARD.decode(text.as_str()?).ok())
            .collect::<Option<Vec<_>>>()
    };
    let objects: Arc<dyn Collection> = match kind {
        Kind::Vectors => Arc::new(Vectors::deserialize(json).ok()?),
        Kind::Categories => Arc::new(Categories::of_features(
            &Vec::<Vec<usize>>::deserialize(&json["features"])
                .ok()
                .filter(|all| !all.is_empty())?,
        )),
        Kind::Strings if measure == "compression" => {
            Arc::new(Strings(decoded()?.into_iter().map(String::from_utf8).try_collect().ok()?))
        }
        Kind::Strings => Arc::new(Strings::deserialize(json).ok()?),
        Kind::Files => Arc::new(Files(decoded()?)),
        _ => {
            let array = Array2::<f32>::read_npy(&matrix?[..])
                .ok()
                .filter(|array| array.dim() == (count, count))?;
            return Some(Data::Matrix(Arc::new(Matrix::from_fn(count, |i, j| array[(i, j)]))));
        }
    };
    (objects.count() == count).then_some(Data::Objects(objects))
}

/// Reads a measure in the form of any format. A matrix has none.
pub fn measurement<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Measurement>, D::Error> {
    let json = Json::deserialize(from)?;
    let table = match &json {
        _ if json.is_null() || json == "given" => return Ok(None),
        _ if json == "value-differences" => json!({ "type": "vdm" }),
        _ if json == "compression" => json!({ "type": "ncd" }),
        _ if let Some(costs) = json.get("edit") => edit_costs(costs),
        _ if let Some(measure) = json.get("vectors") => on_vectors(measure),
        _ => json,
    };
    Measurement::deserialize(table).map(Some).map_err(D::Error::custom)
}

/// Costs were in thousandths, and substitutions by their first symbol and then their second.
fn edit_costs(costs: &Json) -> Json {
    let cost = |steps: &Json| json!(steps.as_f64().map(|steps| steps / 1000.0));
    let entries = |table: &Json| table.as_object().cloned().unwrap_or_default().into_iter();
    let levels = entries(&costs["levels"]).map(|(symbol, level)| (symbol, cost(&level)));
    let pairs = entries(&costs["substitutions"]).flat_map(|(a, all)| {
        entries(&all).map(move |(b, steps)| (format!("{a}{b}"), cost(&steps)))
    });
    let mut table = json!({ "type": "edit", "indel": cost(&costs["indel"]) });
    for (key, entries) in
        izip!(["levels", "substitutions"], [Map::from_iter(levels), Map::from_iter(pairs)])
    {
        if !entries.is_empty() {
            table[key] = entries.into();
        }
    }
    table
}

/// A measure was its name, or its options under its name.
fn on_vectors(measure: &Json) -> Json {
    let Some((name, options)) = measure.as_object().and_then(|table| table.iter().next()) else {
        return json!({ "type": measure });
    };
    let mut table = match options.get("given") {
        Some(rows) => json!({ "covariance": rows }),
        None if options["gamma"] == 1.0 => return json!({ "type": "cauchy-schwarz" }),
        None => options.as_object().cloned().unwrap_or_default().into(),
    };
    table["type"] = name.as_str().into();
    table
}
