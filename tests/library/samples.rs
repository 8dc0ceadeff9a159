//! Seeded random problems.

use proptest::test_runner::{Config, RngSeed};
use proxlab::internals::{
    learn::{Input, Training, Value},
    proximity::{Kind, Matrix},
    steps::Form,
};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

use crate::routes::through;

pub fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// Distances between points around a centre per class.
    Clustered,
    /// Independent values, the diagonal too.
    Asymmetric,
    /// Asymmetric, with only four distinct values.
    Ties,
    /// Points on a small grid, so that many coincide, within a class and across classes.
    Duplicates,
    Zeros,
}

pub const SHAPES: [Shape; 5] =
    [Shape::Clustered, Shape::Asymmetric, Shape::Ties, Shape::Duplicates, Shape::Zeros];

#[derive(Clone, Debug)]
pub struct Sample {
    pub matrix: Matrix,
    /// The training objects and their labels.
    pub objects: Vec<usize>,
    pub labels: Vec<usize>,
    pub test: Vec<usize>,
}

impl Sample {
    /// Every fifth object is a test object. Small classes, with one member too, are common.
    pub fn new(shape: Shape, size: usize, classes: usize, seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let class = |object| if object < 2 { object } else { random.random_range(0..classes) };
        let labels: Vec<usize> = (0..size).map(class).collect();
        let coordinate = |centre: usize| match shape {
            Shape::Duplicates => random.random_range(0..3u8).into(),
            _ => centre as f32 * 0.3 + random.random::<f32>(),
        };
        let points: Vec<f32> =
            labels.iter().flat_map(|&c| [c % 2, c / 2]).map(coordinate).collect();
        let matrix = Matrix::from_fn(size, |i, j| match shape {
            Shape::Clustered | Shape::Duplicates => {
                (points[2 * i] - points[2 * j]).hypot(points[2 * i + 1] - points[2 * j + 1])
            }
            Shape::Asymmetric => random.random(),
            Shape::Ties => f32::from(random.random_range(0..4u8)) / 4.0,
            Shape::Zeros => 0.0,
        });
        let (test, objects): (Vec<_>, Vec<_>) = (0..size).partition(|object| object % 5 == 4);
        let labels = objects.iter().map(|&object| labels[object]).collect();
        Self { matrix, objects, labels, test }
    }

    /// The same sample with the matrix that a learner of this `input` gets.
    pub fn converted(&self, input: Input) -> Self {
        let symmetric = |form| {
            let matrix = through(
                Kind::Dissimilarity,
                &self.matrix,
                &[("symmetrize", Value::Flag(true))],
                form,
                &self.objects,
            )
            .unwrap();
            let entry =
                |i, j| if i == j || self.objects.contains(&j) { matrix.get(i, j) } else { 0.0 };
            Matrix::from_fn(matrix.size(), entry)
        };
        let matrix = match input {
            Input::Dissimilarities | Input::Posteriors | Input::Labels => self.matrix.clone(),
            Input::SymmetricDissimilarities => symmetric(Form::Dissimilarities),
            Input::Features => {
                Matrix::of_objects(self.matrix.size(), 4, |i, f| self.matrix.get(i, f))
            }
            Input::Kernel => symmetric(Form::Kernel),
            Input::KernelDistances => symmetric(Form::KernelDistances),
        };
        Self { matrix, ..self.clone() }
    }

    /// The first object's class is the positive one.
    pub fn training(&self) -> Training<'_> {
        Training::new(&self.matrix, &self.objects, &self.labels).with_positive(Some(self.labels[0]))
    }

    pub fn label(&self, object: usize) -> usize {
        self.labels[self.objects.binary_search(&object).unwrap()]
    }

    pub fn d(&self, object: usize, prototype: usize) -> f64 {
        self.matrix.get(object, prototype).into()
    }

    /// The training objects of each class, in order of the classes' first objects.
    pub fn classes(&self) -> Vec<Vec<usize>> {
        let mut classes: Vec<Vec<usize>> = Vec::new();
        for &object in &self.objects {
            match classes.iter_mut().find(|class| self.label(class[0]) == self.label(object)) {
                Some(class) => class.push(object),
                None => classes.push(vec![object]),
            }
        }
        classes
    }

    /// The same sample with each dissimilarity replaced by `change(row, column, value)`.
    pub fn changed(&self, change: impl Fn(usize, usize, f32) -> f32) -> Self {
        let entry = |i, j| change(i, j, self.matrix.get(i, j));
        let matrix = Matrix::of_objects(self.matrix.size(), self.matrix.columns(), entry);
        Self { matrix, ..self.clone() }
    }
}
