//! Shorthands for taking data through measures and steps.

use std::sync::Arc;

use proxlab::internals::{
    learn::{Setting, Value},
    proximity::{
        Collection, Kind, Matrix,
        measure::{Basis, Measurement},
    },
    steps::{Data, FittedOn, Form, Route},
};

/// What a route with the steps of a `setting` makes of `data`, when it is fitted on the objects `training`.
pub fn applied(
    start: Route,
    setting: &[(&str, Value)],
    form: Form,
    (data, count): (Data, usize),
    training: &[usize],
) -> Result<Data, String> {
    let setting =
        setting.iter().fold(Setting::default(), |all, (name, value)| all.with(name, value.clone()));
    let mut route = start.preprocessed(&setting).unwrap();
    route.convert(form, "");
    let basis = |on: &FittedOn| {
        [if *on == FittedOn::Nothing { Vec::new() } else { training.to_vec() }, Vec::new()]
    };
    Ok(route.fit(data, count, &basis, true)?.output)
}

/// The same from a matrix of this `kind` to another.
pub fn through(
    kind: Kind,
    matrix: &Matrix,
    setting: &[(&str, Value)],
    form: Form,
    training: &[usize],
) -> Result<Matrix, String> {
    let data = (Data::Matrix(Arc::new(matrix.clone())), matrix.size());
    Ok(Matrix::clone(applied(Route::start(kind, None), setting, form, data, training)?.matrix()))
}

/// The measure of these keys, as in `type = 'gaussian', sigma = 2`.
pub fn measure(keys: &str) -> Measurement {
    let table: toml::Table = format!("measure = {{ {keys} }}").parse().unwrap();
    table["measure"].clone().try_into().unwrap()
}

pub fn measured(keys: &str, objects: &dyn Collection, basis: &[usize]) -> Matrix {
    measure(keys).matrix(objects, Basis::unlabelled(basis)).unwrap()
}
