//! Measures on feature vectors. `docs/methods.md` has the formulas.
//!
//! All but Manhattan are a function of inner products after some change of the features, so they
//! share one threaded matrix product.

mod features;
mod pairs;

use serde::{Deserialize, Serialize};

pub use self::features::{Vectors, normal};
use self::pairs::{Sides, by_products, manhattan, squared_distances};
use super::{Matrix, blocks::Blocks};
use crate::lanes::{exp, ln};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Measure {
    SquaredEuclidean,
    Euclidean,
    Manhattan,
    Cosine,
    Mahalanobis(Covariance),
    GaussianDissimilarity { sigma: f64 },
    Sobolev { alpha: f64 },
    Gamma { gamma: f64 },
    Linear,
    Polynomial { degree: usize, offset: f64 },
    Gaussian { sigma: f64 },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Covariance {
    Given(Vec<Vec<f64>>),
    /// That of the training objects.
    Training,
    /// That of the training objects with this label.
    Class(String),
}

impl Measure {
    pub fn is_kernel(&self) -> bool {
        matches!(self, Self::Linear | Self::Polynomial { .. } | Self::Gaussian { .. })
    }

    pub fn is_symmetric(&self) -> bool {
        !matches!(self, Self::Gamma { gamma } if *gamma != 1.0)
    }

    /// In a paper's words.
    pub fn describe(&self) -> String {
        match self {
            Self::SquaredEuclidean => "the squared Euclidean distance".into(),
            Self::Euclidean => "the Euclidean distance".into(),
            Self::Manhattan => "the Manhattan distance".into(),
            Self::Cosine => "the cosine dissimilarity".into(),
            Self::Mahalanobis(Covariance::Given(_)) => {
                "the Mahalanobis distance of a given covariance".into()
            }
            Self::Mahalanobis(Covariance::Training) => "the Mahalanobis distance".into(),
            Self::Mahalanobis(Covariance::Class(label)) => {
                format!("the Mahalanobis distance of class {label}")
            }
            Self::GaussianDissimilarity { sigma } => {
                format!("the Gaussian dissimilarity with σ = {sigma}")
            }
            Self::Sobolev { alpha } => format!("the squared Sobolev distance with α = {alpha}"),
            Self::Gamma { gamma } => format!("the γ-divergence with γ = {gamma}"),
            Self::Linear => "the linear kernel".into(),
            Self::Polynomial { degree, offset } => {
                format!("the polynomial kernel of degree {degree} and offset {offset}")
            }
            Self::Gaussian { sigma } => format!("the Gaussian kernel with σ = {sigma}"),
        }
    }

    /// Why it has no value for some of the `vectors`: the object, and what is wrong with it.
    pub fn objection(&self, vectors: &Vectors) -> Option<(usize, &'static str)> {
        let is_gamma = matches!(self, Self::Gamma { .. });
        vectors.rows().enumerate().find_map(|(object, row)| {
            if is_gamma && row.iter().any(|&value| value < 0.0) {
                return Some((object, "has a negative value"));
            }
            let needs_length = is_gamma || *self == Self::Cosine;
            (needs_length && row.iter().all(|&value| value == 0.0)).then_some((object, "is all 0"))
        })
    }

    /// Of all pairs. A covariance that is not given is that of the objects `basis`.
    pub fn matrix(&self, vectors: &Vectors, basis: &[usize]) -> Result<Matrix, String> {
        let Prepared { rows, columns, .. } = &self.prepared(vectors, basis)?;
        self.between(Sides {
            rows,
            columns: columns.as_ref().unwrap_or(rows),
            is_symmetric: self.is_symmetric(),
        })
        .measured(self.entry())
    }

    pub fn prepared(&self, vectors: &Vectors, basis: &[usize]) -> Result<Prepared, String> {
        let (rows, columns) = match *self {
            Self::Manhattan | Self::Linear | Self::Polynomial { .. } => (vectors.clone(), None),
            Self::Cosine => (vectors.of_unit_length().centred(), None),
            Self::Mahalanobis(Covariance::Given(ref given)) => {
                let covariance = faer::Mat::from_fn(given.len(), given.len(), |i, j| given[i][j]);
                (vectors.whitened(covariance)?.centred(), None)
            }
            Self::Mahalanobis(_) => (vectors.whitened(vectors.covariance(basis)?)?.centred(), None),
            Self::Sobolev { alpha } => (vectors.with_slopes(alpha).centred(), None),
            Self::Gamma { gamma } => {
                // At length 1 in the norm of order γ + 1, only the last term is left.
                let [rows, columns] = vectors.with_powers(gamma);
                (rows, Some(columns))
            }
            _ => (vectors.centred(), None),
        };
        Ok(Prepared { measure: self.clone(), rows, columns })
    }

    fn between(&self, sides: Sides) -> Matrix {
        let gaussian = |sigma: f64| {
            let factor = -0.5 / (sigma * sigma);
            #[inline(always)]
            move |distance: f64| exp(factor * distance)
        };
        match *self {
            Self::SquaredEuclidean | Self::Sobolev { .. } => {
                squared_distances(sides, |distance| distance)
            }
            Self::Euclidean | Self::Mahalanobis(_) => squared_distances(sides, f64::sqrt),
            Self::Manhattan => manhattan(sides),
            Self::Cosine => squared_distances(sides, |distance| distance / 2.0),
            Self::GaussianDissimilarity { sigma } => {
                let kernel = gaussian(sigma);
                squared_distances(
                    sides,
                    #[inline(always)]
                    move |distance| (2.0 - 2.0 * kernel(distance)).sqrt(),
                )
            }
            Self::Gamma { gamma } => {
                let factor = -gamma.recip();
                let rounding =
                    1.0 - 4.0 * (sides.rows.features() as f64 + gamma + 2.0) * f64::EPSILON;
                by_products(
                    sides,
                    #[inline(always)]
                    move |product| {
                        let value = factor * ln(product);
                        let value = if product > rounding { 0.0 } else { value };
                        if product < f64::MIN_POSITIVE { f64::INFINITY } else { value }
                    },
                )
            }
            Self::Linear => by_products(sides, |product| product),
            Self::Polynomial { degree, offset } => by_products(
                sides,
                #[inline(always)]
                move |product| power(product + offset, degree),
            ),
            Self::Gaussian { sigma } => squared_distances(sides, gaussian(sigma)),
        }
    }

    fn entry(&self) -> &'static str {
        if self.is_kernel() { "kernel value" } else { "dissimilarity" }
    }
}

/// Vectors after the change of features that their measure makes.
pub struct Prepared {
    measure: Measure,
    rows: Vectors,
    /// Where they differ from the rows.
    columns: Option<Vectors>,
}

impl Blocks for Prepared {
    fn block(&self, rows: &[usize], columns: &[usize]) -> Result<Matrix, String> {
        let objects = |i: usize, j: usize| [rows[i], columns[j]];
        let (rows, columns) =
            (&self.rows.select(rows), &self.columns.as_ref().unwrap_or(&self.rows).select(columns));
        self.measure
            .between(Sides { rows, columns, is_symmetric: false })
            .finite_among(self.measure.entry(), objects)
    }
}

/// The highest degree of a polynomial kernel.
pub const MAX_DEGREE: usize = 15;

/// By squaring, without a loop of unknown length, so that it is vectorised.
#[inline(always)]
fn power(mut base: f64, degree: usize) -> f64 {
    let mut result = 1.0;
    for bit in 0..=MAX_DEGREE.ilog2() {
        result *= if degree >> bit & 1 == 1 { base } else { 1.0 };
        base *= base;
    }
    result
}
