//! A JSON Schema of the spec for editors, from the same keys and parameters that the parser checks.
//! It knows the usual spellings, and nothing that depends on other lines or on the data.

use std::collections::BTreeSet;

use serde_json::{Map, Value as Json, json};

use super::{
    KEYS, command, datasets, description, exhibits,
    model::{self, BEST_OF, parameters_of},
    preprocess::PREPROCESS,
    section::FOR,
    slurm,
    validation::{self, budget_parameter, select_parameter, train_size_parameter},
    values::{SPACINGS, STEPS, names},
};
use crate::{
    command::COMMAND,
    data::Kind,
    learn::{Domain, Parameter, Registry, Value},
    metrics::Metric,
    proximity::measure::{MEASURE, Measure, NEEDED, measures, option},
    steps,
};

pub fn schema(registry: &Registry) -> Json {
    let preprocess = section(&steps::parameters(), &[], &[]);
    let of_learners = Vec::from_iter(
        registry
            .learners()
            .iter()
            .flat_map(|learner| parameters_of(&**learner))
            .filter(|parameter| parameter.name != MEASURE),
    );
    let kinds = Kind::NAMED.map(|(name, _)| name);

    let dataset = [
        ("kind", json!({ "enum": kinds })),
        (MEASURE, reference(MEASURE)),
        (PREPROCESS, reference(PREPROCESS)),
    ];
    let metrics = json!({ "anyOf": [{ "enum": Metric::NAMED.map(|(name, _)| name) }, { "type": "string", "pattern": "^f[0-9.]+$" }] });
    let [tables, figures] = exhibits::keys()
        .map(|(types, keys)| list(table(&keys, [("type", one_or_more(json!({ "enum": types })))])));
    let parts = [
        ("seed", json!({ "type": "integer", "minimum": 0 })),
        (
            "dataset",
            list(table(&[description::all_keys(), datasets::KEYS.into()].concat(), dataset)),
        ),
        (PREPROCESS, reference(PREPROCESS)),
        ("defaults", section(&of_learners, &[], &[])),
        ("model", list(models(registry))),
        (
            "validation",
            section(
                &[select_parameter(), budget_parameter(), train_size_parameter()],
                &validation::keys(),
                &[("compare", json!({})), ("metrics", one_or_more(metrics))],
            ),
        ),
        ("table", tables),
        ("figure", figures),
        ("slurm", table(&slurm::KEYS, [])),
    ];
    let mut root = table(&KEYS, parts);
    // It has a program's parameters too.
    root["properties"]["defaults"]["additionalProperties"] = true.into();
    root["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    root["definitions"] = json!({ PREPROCESS: preprocess, MEASURE: measure() });
    root
}

fn measure() -> Json {
    let names = one_or_more(json!({ "enum": Vec::from_iter(measures().map(Measure::name)) }));
    let options = measures()
        .flat_map(Measure::parameters)
        .map(|parameter| (option(parameter.name), values(&parameter)));
    let mut with_options = table(&[], options.chain([(option(MEASURE), names.clone())]));
    with_options["required"] = json!([option(MEASURE)]);
    json!({ "anyOf": [names, with_options] })
}

fn models(registry: &Registry) -> Json {
    let fixed = Vec::from_iter(
        model::KEYS
            .into_iter()
            .chain(["type"])
            .map(|key| (key, json!({})))
            .chain([PREPROCESS, MEASURE].map(|key| (key, reference(key)))),
    );
    let with = |own: Vec<Parameter>, keys: &[&str]| {
        section(&[own, vec![select_parameter(), budget_parameter()]].concat(), keys, &fixed)
    };
    let mut of_command = with(Vec::new(), &command::KEYS);
    of_command["additionalProperties"] = true.into();
    of_command["properties"][FOR] = json!({ "type": "object" });
    let learners = registry
        .learners()
        .iter()
        .map(|learner| (learner.name(), with(parameters_of(&**learner), &[])));
    let (types, schemas): (Vec<_>, Vec<_>) = learners.chain([(COMMAND, of_command)]).unzip();
    let case = |(name, schema)| json!({ "if": { "properties": { "type": { "const": name } }, "required": ["type"] }, "then": schema });
    json!({
        "properties": { "type": { "enum": types }, BEST_OF: { "type": "array" } },
        "oneOf": [{ "required": ["type"] }, { "required": [BEST_OF, "name"] }],
        "allOf": Vec::from_iter(types.iter().zip(schemas).map(case)),
    })
}

/// The `parameters` and other `keys` may differ by data set, and the `fixed` ones may not.
fn section(parameters: &[Parameter], keys: &[&str], fixed: &[(&str, Json)]) -> Json {
    // Learners may give one name different domains.
    let values =
        |name| match &Vec::from_iter(parameters.iter().filter(|other| other.name == name))[..] {
            [only] => values(only),
            [first, ..] => json!({ "description": first.help }),
            [] => unreachable!("it is among them"),
        };
    let own =
        Vec::from_iter(parameters.iter().map(|parameter| (parameter.name, values(parameter.name))));
    let known = [keys, &names(parameters)].concat();
    let by_dataset = json!({ "additionalProperties": { "propertyNames": { "enum": BTreeSet::from_iter(known) } } });
    table(keys, own.into_iter().chain(fixed.to_vec()).chain([(FOR, by_dataset)]))
}

fn values(Parameter { domain, default, help, .. }: &Parameter) -> Json {
    let mut ways = vec![match domain {
        Domain::Count { min, max } => json!({ "type": "integer", "minimum": min, "maximum": max }),
        Domain::Above(limit) => json!({ "type": "number", "exclusiveMinimum": limit }),
        Domain::Between(least, most) => {
            json!({ "type": "number", "minimum": least, "maximum": most })
        }
        Domain::Nested(_) => json!({ "type": ["object", "array"] }),
        Domain::Choice(words) => json!({ "enum": words }),
        Domain::Flag => json!({ "type": "boolean" }),
        Domain::Name | Domain::Any => json!({ "type": ["string", "number", "boolean"] }),
    }];
    let is_number = matches!(domain, Domain::Count { .. } | Domain::Above(_) | Domain::Between(..));
    let is_needed = *default == NEEDED.into();
    ways.extend(
        (is_number && !is_needed && matches!(default, Value::Word(_)))
            .then(|| json!({ "const": default.json() })),
    );
    ways.push(list(json!({ "anyOf": ways })));
    ways.extend(is_number.then(|| table(&[&SPACINGS[..], &[STEPS]].concat(), [])));
    let mut schema = json!({ "description": help, "anyOf": ways });
    if !is_needed {
        schema["default"] = default.json();
    }
    schema
}

/// With these `keys` of any value, those that are `described`, and no others.
fn table<'a>(keys: &[&'a str], described: impl IntoIterator<Item = (&'a str, Json)>) -> Json {
    let all = keys.iter().map(|&key| (key, json!({}))).chain(described);
    json!({ "type": "object", "properties": Map::from_iter(all.map(|(key, schema)| (key.into(), schema))), "additionalProperties": false })
}

fn list(item: Json) -> Json {
    json!({ "type": "array", "items": item })
}

fn one_or_more(item: Json) -> Json {
    json!({ "anyOf": [item, list(item.clone())] })
}

fn reference(name: &str) -> Json {
    json!({ "$ref": format!("#/definitions/{name}") })
}
