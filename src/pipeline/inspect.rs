//! What kind of proximity a data set has, and what each correction would do to it.

use std::sync::Arc;

use faer::Mat;
use itertools::Itertools;

use super::{Resources, fold::Fold};
use crate::{
    data::{Dataset, Kind, Objects},
    eval::Population,
    learn::{Setting, Value},
    problem::{Problem, Result},
    proximity::{
        Matrix,
        eigen::{Eigen, Signature},
        ranks::{near_rank_error, rank_changes, rank_error, ranks},
        taxonomy::{Verdict, verdicts},
    },
    steps::{Correction, Form, Route},
};

/// A data set's proximities, with a stratified sample for whatever takes cubic time.
pub struct Inspected<'a> {
    pub data: &'a Dataset,
    pub matrix: Arc<Matrix>,
    /// Dissimilarities, similarities or a kernel.
    pub kind: Kind,
    pub sample: Vec<usize>,
    resources: Resources<'a>,
}

pub struct Spectrum {
    pub signature: Signature,
    pub tolerance: f64,
    /// `Σ|λ|` of the negative eigenvalues over that of all.
    pub negative_share: f64,
    pub extremes: [f64; 2],
    /// The objects' mean squared distance from their centre, were all eigenvalues positive.
    pub variance: f64,
}

#[derive(Clone, Copy)]
pub struct RankErrors {
    pub all: f64,
    /// Within each object's `k` nearest.
    pub near: f64,
}

impl<'a> Inspected<'a> {
    /// After the `route`, which sees all objects. The sample has at most `size` objects.
    pub fn new(
        data: &'a Dataset,
        mut route: Route,
        size: usize,
        resources: Resources<'a>,
    ) -> Result<Self> {
        route.convert_to_proximities("");
        let kind = route.sense;
        let sample = Population { labels: &data.labels, groups: None }.sample(size, 0);
        let matrix = matrix(resources, data, &route)?;
        Ok(Self { data, matrix, kind, sample, resources })
    }

    pub fn larger_is_closer(&self) -> bool {
        self.kind != Kind::Dissimilarity
    }

    pub fn verdicts(&self) -> Vec<Verdict> {
        self.resources
            .pool
            .install(|| verdicts(&self.matrix, self.larger_is_closer(), &self.sample))
    }

    /// The proximities of these objects, as a data set of their own.
    pub fn part(&self, objects: &[usize]) -> Dataset {
        let block = Matrix::from_fn(objects.len(), |i, j| self.matrix.get(objects[i], objects[j]));
        self.data.of_some(Objects::of_matrix(self.kind, block), objects)
    }

    /// Of the sample's symmetric part, double-centred if it is a dissimilarity. Without a
    /// `tolerance`, only rounding counts as zero.
    pub fn spectrum(&self, tolerance: Option<f64>) -> Result<Spectrum> {
        let mut route = self.symmetric("none");
        route.convert(Form::Kernel, "");
        let kernel = matrix(self.resources, &self.part(&self.sample), &route)?;
        let size = kernel.size();
        let block = Mat::from_fn(size, size, |i, j| f64::from(kernel.get(i, j)));
        let (tolerance, mean) = (
            tolerance.unwrap_or(f64::from(f32::EPSILON) * block.norm_l2()),
            block.sum() / (size * size) as f64,
        );
        let eigen = Eigen::of(block).map_err(failed)?;
        let (signature, values) = (eigen.signature(tolerance), &eigen.values);
        let sum = |values: &[f64]| values.iter().fold(0.0, |sum, value| sum + value.abs());
        Ok(Spectrum {
            negative_share: sum(&values[..signature.negative]) / sum(values).max(f64::MIN_POSITIVE),
            extremes: [values[0], values[size - 1]],
            variance: sum(values) / size as f64 - mean,
            signature,
            tolerance,
        })
    }

    /// What each correction does to the ranks of the sample's symmetric part.
    pub fn corrections(&self, k: usize) -> Result<Vec<(&'static str, RankErrors)>> {
        let sample = self.part(&self.sample);
        let after = |correction| {
            let mut route = self.symmetric(correction);
            route.convert_to_proximities("");
            matrix(self.resources, &sample, &route)
        };
        let reference = ranks(&*after("none")?, self.larger_is_closer());
        let errors = |&(name, _): &(_, _)| {
            Ok((
                name,
                RankErrors::of(&reference, &ranks(&*after(name)?, self.larger_is_closer()), k),
            ))
        };
        Correction::NAMED[1..].iter().map(errors).try_collect()
    }

    /// The route to the symmetric part of its matrix, after the correction of this name.
    fn symmetric(&self, correction: &str) -> Route {
        let setting = Setting::default()
            .with("symmetrize", Value::Flag(true))
            .with(Correction::KEY, correction.into());
        Route::start(self.kind, None).preprocessed(&setting).expect("steps for any matrix")
    }

    /// How the ranks of `other` differ, on all objects. `places` are those of ours among its own.
    pub fn against(&self, other: &Inspected, places: &[usize], k: usize) -> RankErrors {
        let theirs = Matrix::from_fn(places.len(), |i, j| other.matrix.get(places[i], places[j]));
        RankErrors::of(
            &ranks(&self.matrix, self.larger_is_closer()),
            &ranks(&theirs, other.larger_is_closer()),
            k,
        )
    }
}

impl RankErrors {
    fn of(reference: &Matrix, ranks: &Matrix, k: usize) -> Self {
        let changes = rank_changes(reference, ranks);
        Self { all: rank_error(&changes), near: near_rank_error(reference, &changes, k) }
    }
}

/// What a route makes of all objects.
fn matrix(resources: Resources, data: &Dataset, route: &Route) -> Result<Arc<Matrix>> {
    let sides = Fold::whole("", data, 0).sides();
    let applied = resources.pool.install(|| {
        route.fit(
            data.objects.data.clone(),
            data.labels.len(),
            &|on| sides.basis(on, &data.classes),
            true,
        )
    });
    Ok(applied.map_err(failed)?.output.matrix().clone())
}

fn failed(failure: String) -> Problem {
    Problem::new(failure, "rescale the data, or choose another `measure`")
}
