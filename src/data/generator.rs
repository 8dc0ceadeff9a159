//! Data drawn at random: matrices for illustrations, Gaussian classes, and noisy strings.

use std::sync::Arc;

use itertools::Itertools;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

use super::{Dataset, Kind, Objects};
use crate::{
    dag::Key,
    proximity::{Matrix, vectors::normal},
};
use crate::{
    learn::gaussians::{self, Gaussian},
    proximity::Strings,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// Uniform between 0 and 1, with a diagonal of 1.
    Similarities,
    /// Euclidean, between points that are uniform in the unit square.
    Distances,
}

impl Source {
    pub const NAMED: [(&str, Self); 2] =
        [("similarities", Self::Similarities), ("distances", Self::Distances)];
}

#[derive(Clone, Debug)]
pub struct Generator {
    pub recipe: Recipe,
    /// The spec's, and which of its draws this is, from 1.
    pub seed: u64,
    pub draw: u64,
}

#[derive(Clone, Debug)]
pub enum Recipe {
    Matrix(RandomMatrix),
    /// They are labelled from 1.
    Gaussians(Vec<Gaussian>),
    Strings(RandomStrings),
}

/// Noisy copies of random templates, which the classes take turns to have.
#[derive(Clone, Debug)]
pub struct RandomStrings {
    pub objects: usize,
    pub classes: usize,
    /// Of each class.
    pub templates: usize,
    pub length: usize,
    /// The chance that a symbol is deleted, drawn anew, or followed by another.
    pub noise: f64,
}

/// A symmetric matrix of objects that are all of one class.
#[derive(Clone, Debug)]
pub struct RandomMatrix {
    pub source: Source,
    pub objects: usize,
    /// The standard deviation of what is added to each pair's value. All else is drawn the same.
    pub noise: f64,
}

impl Generator {
    pub(super) fn dataset(&self, kind: Kind) -> Dataset {
        let [mut values, noise] = ["generated values", "generated noise"].map(|name| {
            let mut stream = ChaCha8Rng::seed_from_u64(Key::of(name, self.seed).seed());
            stream.set_stream(self.draw - 1);
            stream
        });
        match &self.recipe {
            Recipe::Gaussians(classes) => {
                let vectors = gaussians::draw(classes, || normal(&mut values));
                let (posteriors, _) = gaussians::posteriors(classes, &vectors.by_feature());
                let labels = classes
                    .iter()
                    .zip(0..)
                    .flat_map(|(class, number)| vec![number; class.objects()]);
                let names = (1..=classes.len()).map(|number| number.to_string()).collect();
                let objects = Objects::new(kind, Arc::new(vectors));
                Dataset { posteriors, ..Dataset::new(objects, labels.collect(), names, None) }
            }
            Recipe::Matrix(matrix) => {
                Dataset::unlabelled(Objects::of_matrix(kind, matrix.draw(values, noise)), None)
            }
            Recipe::Strings(recipe) => {
                let objects = Objects::new(kind, Arc::new(Strings(recipe.draw(values))));
                let (labels, names) = (
                    (0..recipe.objects).map(|i| i % recipe.classes),
                    (1..=recipe.classes).map(|number| number.to_string()),
                );
                Dataset::new(objects, labels.collect(), names.collect(), None)
            }
        }
    }

    /// In words, to follow "generated".
    pub fn describe(&self) -> String {
        let recipe = match &self.recipe {
            Recipe::Matrix(matrix) => matrix.describe(),
            Recipe::Strings(RandomStrings { templates, length, noise, .. }) => {
                format!(
                    "copies of random strings of {length} symbols, {templates} for each class, with a share of {noise} edited"
                )
            }
            Recipe::Gaussians(classes) => {
                format!(
                    "Gaussian classes of {} objects",
                    classes.iter().map(Gaussian::objects).join(" + ")
                )
            }
        };
        if self.draw > 1 { format!("{recipe}, draw {}", self.draw) } else { recipe }
    }
}

impl RandomStrings {
    fn draw(&self, mut random: ChaCha8Rng) -> Vec<String> {
        let symbol = |random: &mut ChaCha8Rng| ['A', 'C', 'G', 'T'][random.random_range(0..4)];
        let template = |_| (0..self.length).map(|_| symbol(&mut random)).collect_vec();
        let templates =
            (0..self.objects.min(self.classes * self.templates)).map(template).collect_vec();
        let copy = |template: &Vec<char>| {
            let mut copy = String::new();
            for &own in template {
                match random.random_bool(self.noise).then(|| random.random_range(0..3)) {
                    None => copy.push(own),
                    Some(0) => {}
                    Some(1) => copy.push(symbol(&mut random)),
                    _ => copy.extend([own, symbol(&mut random)]),
                }
            }
            copy
        };
        templates.iter().cycle().take(self.objects).map(copy).collect()
    }
}

impl RandomMatrix {
    fn draw(&self, mut values: ChaCha8Rng, mut noise: ChaCha8Rng) -> Matrix {
        let mut points: Vec<[f64; 2]> = Vec::new();
        let mut columns: Vec<Vec<f32>> = Vec::new();
        for j in 0..self.objects {
            points.push(values.random());
            let entry = |i: usize| {
                let error = self.noise * normal(&mut noise);
                match self.source {
                    Source::Similarities if i == j => 1.0,
                    Source::Similarities => values.random::<f64>() + error,
                    Source::Distances if i == j => 0.0,
                    Source::Distances => {
                        let [x, y] = [0, 1].map(|axis| points[i][axis] - points[j][axis]);
                        ((x * x + y * y).sqrt() + error).abs()
                    }
                }
            };
            columns.push((0..=j).map(entry).map(|value| value as f32).collect());
        }
        Matrix::from_fn(self.objects, |i, j| columns[i.max(j)][i.min(j)])
    }

    fn describe(&self) -> String {
        let source = match self.source {
            Source::Similarities => "similarities, uniform between 0 and 1",
            Source::Distances => "distances between random points of the unit square",
        };
        let noise = format!(", with Gaussian noise of standard deviation {}", self.noise);
        format!("{source}{}", if self.noise > 0.0 { &noise } else { "" })
    }
}
