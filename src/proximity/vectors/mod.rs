//! Measures on feature vectors. `docs/methods.md` has the formulas.
//!
//! All but Manhattan are a function of inner products after some change of the features, so they
//! share one threaded matrix product.

mod features;
mod measures;
mod pairs;

use std::{borrow::Cow, sync::Arc};

use serde::{Deserialize, Serialize};

use self::pairs::{Sides, by_products, manhattan, squared_distances};
pub use self::{
    features::{Vectors, normal},
    measures::{MEASURES, is_covariance},
};
use super::{
    Collection, Matrix,
    blocks::{Blocks, Source},
    measure::FittedMeasure,
};
use crate::lanes::{exp, ln};

/// A fitted measure on vectors.
#[derive(Clone, Serialize, Deserialize)]
enum Formula {
    SquaredEuclidean,
    Euclidean,
    Manhattan,
    Cosine,
    /// With the axes along which the covariance is the identity.
    Mahalanobis(Vectors),
    GaussianDissimilarity {
        sigma: f64,
    },
    Sobolev {
        alpha: f64,
    },
    Gamma {
        gamma: f64,
    },
    Linear,
    Polynomial {
        degree: usize,
        offset: f64,
    },
    Gaussian {
        sigma: f64,
    },
}

#[typetag::serde]
impl FittedMeasure for Formula {
    fn among(&self, objects: &dyn Collection) -> Result<Source, String> {
        let vectors: &Vectors = objects.of_type();
        let (rows, columns) = match *self {
            Self::Manhattan | Self::Linear | Self::Polynomial { .. } => (vectors.clone(), None),
            Self::Cosine => (vectors.of_unit_length().centred(), None),
            Self::Mahalanobis(ref axes) => (vectors.centred().along(axes).centred(), None),
            Self::Sobolev { alpha } => (vectors.centred().with_slopes(alpha), None),
            Self::Gamma { gamma } => {
                // At length 1 in the norm of order γ + 1, only the last term is left.
                let [rows, columns] = vectors.with_powers(gamma);
                (rows, Some(columns))
            }
            _ => (vectors.centred(), None),
        };
        Ok(Arc::new(Prepared { formula: self.clone(), rows, columns }))
    }
}

impl Formula {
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

    fn is_kernel(&self) -> bool {
        matches!(self, Self::Linear | Self::Polynomial { .. } | Self::Gaussian { .. })
    }

    fn is_symmetric(&self) -> bool {
        !matches!(self, Self::Gamma { gamma } if *gamma != 1.0)
    }
}

/// Vectors after the change of features that their measure makes.
struct Prepared {
    formula: Formula,
    rows: Vectors,
    /// Where they differ from the rows.
    columns: Option<Vectors>,
}

impl Blocks for Prepared {
    fn block(&self, rows: &[usize], columns: &[usize]) -> Result<Matrix, String> {
        let Self { formula, rows: down, columns: across } = self;
        let [down, across] =
            [(down, rows), (across.as_ref().unwrap_or(down), columns)].map(|(all, some)| {
                if some.iter().copied().eq(0..all.objects()) {
                    Cow::Borrowed(all)
                } else {
                    Cow::Owned(all.select(some))
                }
            });
        let is_symmetric = rows == columns && formula.is_symmetric();
        let noun = if formula.is_kernel() { "kernel value" } else { "dissimilarity" };
        formula
            .between(Sides { rows: &down, columns: &across, is_symmetric })
            .finite(noun, rows, columns)
    }

    fn own(&self, rows: &[usize]) -> Result<Vec<f32>, String> {
        let mut own = Vec::with_capacity(rows.len());
        for some in rows.chunks(16) {
            let block = self.block(some, some)?;
            own.extend((0..some.len()).map(|i| block.get(i, i)));
        }
        Ok(own)
    }
}

/// The highest degree of a polynomial kernel.
const MAX_DEGREE: usize = 15;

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
