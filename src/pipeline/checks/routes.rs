//! Whether the data have what a route's steps declare that they need.

use itertools::Itertools;

use crate::{
    data::{Dataset, Description, FileName, Kind},
    eval::Split,
    pipeline::fold::Fold,
    problem::{Place, Problem, Result, suggest},
    spec::DatasetSpec,
    steps::{FittedOn, Route},
};

const SYMMETRIZE: &str = "set `preprocess.symmetrize = true` to take their mean";

/// Checks each route, which has the place of what wants it. Without `splits`, all objects train.
pub fn check(
    dataset: &DatasetSpec,
    data: &Dataset,
    splits: &[Split],
    routes: &[(&Route, &Place)],
) -> Result<()> {
    let up_to_measure = |(route, _): &&(&Route, _)| {
        route.measure_place().map(|place| format!("{:?}", &route.links[..=place]))
    };
    for (route, place) in routes.iter().unique_by(up_to_measure) {
        measurable(&dataset.description, data, route, place)?;
    }
    let choosy = routes
        .iter()
        .filter_map(|&(route, place)| Some((route, place, route.needs_symmetry.as_ref()?)));
    for (route, place, user) in choosy.unique_by(|(route, ..)| {
        (route.proximity, route.fits_on_all, format!("{:?}", route.measurement))
    }) {
        symmetric(&dataset.name, data.part(route.proximity), route, splits, user)
            .map_err(|problem| problem.at(place))?;
    }
    let choosy = routes
        .iter()
        .filter_map(|(route, _)| Some((route.proximity, route.needs_non_negative.as_ref()?)));
    for (proximity, user) in choosy.unique_by(|(proximity, ..)| *proximity) {
        let objects = &data.part(proximity).objects;
        if let Some((i, j)) = objects
            .matrix()
            .filter(|_| objects.kind == Kind::Dissimilarity)
            .and_then(|matrix| matrix.position(|value| value < 0.0))
            && let [FileName { name, place }, ..] = &dataset.description.part(proximity).paths[..]
        {
            let [a, b] = [i.min(j), i.max(j)].map(|object| data.name(object));
            let cause = format!(
                "{name}: the dissimilarity of {a} and {b} is negative, which {user} can't take"
            );
            return Err(place.problem(cause, "add a constant to all values, or set a `correction`"));
        }
    }
    Ok(())
}

/// Refuses objects for which the route's measure has no value, after the steps before it.
pub fn measurable(
    description: &Description,
    data: &Dataset,
    route: &Route,
    place: &Place,
) -> Result<()> {
    let Some((steps, measurement)) = route.measure_place().zip(route.measurement.as_ref()) else {
        return Ok(());
    };
    let file = description.paths.first();
    let refuse = |cause: String, remedy| {
        file.map_or(place, |file| &file.place).problem(
            format!("{}: {cause}", file.map_or("the generated data", |file| &file.name)),
            remedy,
        )
    };
    if let FittedOn::Class(label) = measurement.properties().fitted_on
        && !data.classes.contains(&label)
    {
        return Err(refuse(
            format!("there is no class `{label}` for the measure"),
            suggest(&label, &data.classes),
        ));
    }
    let (mut before, sides) = (route.clone(), Fold::whole("", data, 0).sides());
    before.links.truncate(steps);
    // A step that fails says so in its fits.
    let Ok(applied) = before.fit(
        data.objects.data.clone(),
        data.labels.len(),
        &|on| sides.basis(on, &data.classes),
        false,
    ) else {
        return Ok(());
    };
    measurement.check(&**applied.output.objects(), &|object| data.name(object)).map_err(
        |[cause, remedy]| match measurement
            .check(&**data.objects.data.objects(), &|_| String::new())
        {
            Ok(()) => place.problem(
                format!("after the preprocessing, {cause}"),
                "set it only in the `preprocess` of the data sets that it suits",
            ),
            Err(_) => refuse(cause, remedy),
        },
    )
}

/// Refuses proximities that are asymmetric among the objects that the `route` is fitted on.
fn symmetric(
    name: &str,
    data: &Dataset,
    route: &Route,
    splits: &[Split],
    user: &str,
) -> Result<()> {
    let refuse = |fact: String| {
        Err(Problem::new(format!("{user} needs a symmetric matrix, but {fact}"), SYMMETRIZE))
    };
    if let Some(measure) = route
        .measurement
        .as_ref()
        .map(|measure| measure.properties())
        .filter(|measure| !measure.is_symmetric)
    {
        return refuse(format!("{} differs between a pair's two orders", measure.title));
    }
    let Some(matrix) = data.objects.matrix() else { return Ok(()) };
    let mut pair = matrix.asymmetry(&Vec::from_iter(0..matrix.size()));
    if pair.is_some() && !route.fits_on_all && !splits.is_empty() {
        pair = splits.iter().find_map(|split| matrix.asymmetry(&split.training(matrix.size())));
    }
    pair.map_or(Ok(()), |(i, j)| {
        refuse(format!(
            "`{name}` has {} from object {i} to {j} and {} back",
            matrix.get(i, j),
            matrix.get(j, i)
        ))
    })
}
