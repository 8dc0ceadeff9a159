//! `generate`: data that are drawn at random instead of read.

use super::{tree::Item, values::nested};
use crate::{
    data::{Generator, Kind, RandomMatrix, RandomStrings, Recipe, Source},
    learn::gaussians::Gaussian,
    problem::Result,
    proximity::{MAX_OBJECTS, vectors::is_covariance},
};

pub const GENERATE: &str = "generate";
const MAX_GENERATED: usize = 10_000;

/// Its seed is yet to be set.
pub fn read(item: &Item, kind: Kind) -> Result<Generator> {
    let recipe = match kind {
        Kind::Vectors => Recipe::Gaussians(gaussians(item)?),
        Kind::Strings => Recipe::Strings(strings(item)?),
        _ => Recipe::Matrix(matrix(item, kind)?),
    };
    Ok(Generator { recipe, seed: 0, draw: 1 })
}

fn matrix(item: &Item, kind: Kind) -> Result<RandomMatrix> {
    item.table()?.allow_only(&["type", "objects", "noise"], "`generate`")?;
    let source_item = item.required("type", "\"similarities\"")?;
    let (_, source) = source_item.choice(&Source::NAMED)?;
    if (source, kind) == (Source::Similarities, Kind::Dissimilarity) {
        return Err(source_item.invalid("write \"distances\", or change `kind`"));
    }
    let is_noise = |noise| (0.0..=1e6).contains(&noise);
    let noise = item.table()?.read("noise", |n| n.number("a standard deviation", is_noise))?;
    let objects = item.required("objects", "10")?.count(2..=MAX_GENERATED)?;
    Ok(RandomMatrix { source, objects, noise: noise.unwrap_or(0.0) })
}

fn strings(item: &Item) -> Result<RandomStrings> {
    const MAX_LENGTH: usize = 500;
    item.required("type", "\"templates\"")?.choice(&[("templates", ())])?;
    let table = item.table()?;
    table.allow_only(
        &["type", "objects", "classes", "templates", "length", "noise"],
        "`generate`",
    )?;
    let objects = item.required("objects", "1000")?.count(2..=MAX_OBJECTS)?;
    Ok(RandomStrings {
        objects,
        classes: item.required("classes", "2")?.count(2..=objects)?,
        templates: table.read("templates", |count| count.count(1..=objects))?.unwrap_or(1),
        length: item.required("length", "50")?.count(1..=MAX_LENGTH)?,
        noise: item
            .required("noise", "0.3")?
            .number("a chance from 0 to 1", |chance| (0.0..=1.0).contains(&chance))?,
    })
}

fn gaussians(item: &Item) -> Result<Vec<Gaussian>> {
    item.required("type", "\"gaussians\"")?.choice(&[("gaussians", ())])?;
    item.table()?.allow_only(&["type", "classes"], "`generate`")?;
    let list = item.required(
        "classes",
        "[{ objects = 50, mean = [0, 0] }, { objects = 50, mean = [2, 0] }]",
    )?;
    let classes = list.some_items()?.iter().map(gaussian).collect::<Result<Vec<_>>>()?;
    if classes.iter().any(|class| class.mean.len() != classes[0].mean.len()) {
        return Err(list.invalid("give each `mean` the same length"));
    }
    if classes.iter().map(Gaussian::objects).sum::<usize>() > MAX_OBJECTS {
        return Err(list.invalid(format!("ask for at most {MAX_OBJECTS} objects in all")));
    }
    Ok(classes)
}

fn gaussian(item: &Item) -> Result<Gaussian> {
    const MAX_FEATURES: usize = 200;
    item.table()?.allow_only(&["objects", "mean", "covariance"], "a Gaussian class")?;
    let objects = item.required("objects", "50")?.count(2..=MAX_OBJECTS)?;
    let list = item.required("mean", "[0, 0]")?;
    let mean = list
        .some_items()?
        .iter()
        .map(|value| value.number("a number", |_| true))
        .collect::<Result<Vec<_>>>()?;
    if mean.len() > MAX_FEATURES {
        return Err(list.invalid(format!("give at most {MAX_FEATURES} features")));
    }
    let identity =
        || (0..mean.len()).map(|i| (0..mean.len()).map(|j| f64::from(i == j)).collect()).collect();
    let given = item.table()?.read("covariance", |rows| nested(rows, 2))?;
    let rows: Vec<Vec<f64>> =
        given.and_then(|rows| serde_json::from_value(rows).ok()).unwrap_or_else(identity);
    (rows.len() == mean.len() && is_covariance(&rows))
        .then(|| Gaussian::new(objects as f64, mean, |i, j| rows[i][j]))
        .flatten()
        .ok_or_else(|| {
            item.place.problem(
                "this covariance is not symmetric, not positive definite, or not as large as the mean",
                "write it like `[[2, 1], [1, 3]]`",
            )
        })
}
