//! The measures on vectors as a spec names them, with their options.

use faer::Mat;
use itertools::Itertools;

use super::{Formula, MAX_DEGREE, Vectors};
use crate::{
    parameter::{AUTO, Domain, Parameter, Setting, Value},
    problem::Refusal,
    proximity::{
        Collection, Kind,
        measure::{Basis, FittedMeasure, FittedOn, Measure, NEEDED, Properties},
    },
};

const SIGMA: &str = "measure.sigma";
const ALPHA: &str = "measure.alpha";
const GAMMA: &str = "measure.gamma";
const DEGREE: &str = "measure.degree";
const OFFSET: &str = "measure.offset";
const COVARIANCE: &str = "measure.covariance";
const CLASS: &str = "measure.class";

/// A measure's name, and the names of its options.
pub struct OnVectors(&'static str, &'static [&'static str]);

pub const MEASURES: [OnVectors; 12] = [
    OnVectors("squared-euclidean", &[]),
    OnVectors("euclidean", &[]),
    OnVectors("manhattan", &[]),
    OnVectors("cosine", &[]),
    OnVectors("mahalanobis", &[COVARIANCE, CLASS]),
    OnVectors("gaussian-dissimilarity", &[SIGMA]),
    OnVectors("sobolev", &[ALPHA]),
    OnVectors("gamma", &[GAMMA]),
    OnVectors("cauchy-schwarz", &[]),
    OnVectors("linear", &[]),
    OnVectors("polynomial", &[DEGREE, OFFSET]),
    OnVectors("gaussian", &[SIGMA]),
];

impl OnVectors {
    /// With the σ for `"auto"`, and the axes for the Mahalanobis distance.
    fn formula(&self, setting: &Setting, auto_sigma: f64, axes: Vectors) -> Formula {
        let number = |name| setting.number(name).unwrap_or(auto_sigma);
        match self.0 {
            "squared-euclidean" => Formula::SquaredEuclidean,
            "euclidean" => Formula::Euclidean,
            "manhattan" => Formula::Manhattan,
            "cosine" => Formula::Cosine,
            "mahalanobis" => Formula::Mahalanobis(axes),
            "gaussian-dissimilarity" => Formula::GaussianDissimilarity { sigma: number(SIGMA) },
            "sobolev" => Formula::Sobolev { alpha: number(ALPHA) },
            "gamma" => Formula::Gamma { gamma: number(GAMMA) },
            "cauchy-schwarz" => Formula::Gamma { gamma: 1.0 },
            "linear" => Formula::Linear,
            "polynomial" => {
                Formula::Polynomial { degree: setting.count(DEGREE), offset: number(OFFSET) }
            }
            _ => Formula::Gaussian { sigma: number(SIGMA) },
        }
    }

    /// Without what is estimated from the objects.
    fn unfitted(&self, setting: &Setting) -> Formula {
        self.formula(setting, 1.0, Vectors::new(1, Vec::new()))
    }
}

impl Measure for OnVectors {
    fn name(&self) -> &'static str {
        self.0
    }

    fn kinds(&self) -> &'static [Kind] {
        &[Kind::Vectors]
    }

    fn parameters(&self) -> Vec<Parameter> {
        let between = Domain::Between;
        let all = [
            (
                SIGMA,
                between(1e-150, 1e150),
                AUTO.into(),
                "the width; by default `2σ²` is the sum of the features' variances in the training objects",
            ),
            (ALPHA, between(0.0, 1.0), NEEDED.into(), "the weight of the slopes"),
            (
                GAMMA,
                between(1e-3, 100.0),
                NEEDED.into(),
                "the order; a higher one heeds large values more",
            ),
            (DEGREE, Domain::Count { min: 1, max: MAX_DEGREE }, Value::Count(2), "the exponent"),
            (OFFSET, between(-1e150, 1e150), Value::Number(1.0), "added to the inner product"),
            (
                COVARIANCE,
                Domain::Nested(2),
                AUTO.into(),
                "a list for each row; by default that of the training objects, with n − 1",
            ),
            (
                CLASS,
                Domain::Name,
                "".into(),
                "estimates the covariance from the training objects of this class alone",
            ),
        ];
        let own = all.into_iter().filter(|(name, ..)| self.1.contains(name));
        own.map(|(name, domain, default, help)| Parameter { name, domain, default, help }).collect()
    }

    fn properties(&self, setting: &Setting) -> Result<Properties, Refusal> {
        let (formula, covariance) = (self.unfitted(setting), given_covariance(setting));
        let class = setting.get(CLASS).map(Value::to_string).filter(|label| !label.is_empty());
        if covariance.as_ref().is_some_and(|rows| !is_covariance(rows)) {
            return Err([
                "this covariance is not square and symmetric",
                "write it like `[[2, 1], [1, 3]]`",
            ]
            .map(Into::into));
        }
        if covariance.is_some() && class.is_some() {
            return Err(
                ["`covariance` and `class` exclude each other", "remove one"].map(Into::into)
            );
        }
        let is_auto = setting.iter().any(|(name, value)| name != CLASS && *value == AUTO.into());
        let width = |sigma| match is_auto {
            true => "2σ² equal to the features' summed variance".into(),
            false => format!("σ = {sigma}"),
        };
        let title = match formula {
            Formula::SquaredEuclidean => "the squared Euclidean distance".into(),
            Formula::Euclidean => "the Euclidean distance".into(),
            Formula::Manhattan => "the Manhattan distance".into(),
            Formula::Cosine => "the cosine dissimilarity".into(),
            Formula::Mahalanobis(_) => match (&class, is_auto) {
                (Some(label), _) => format!("the Mahalanobis distance of class {label}"),
                (None, true) => "the Mahalanobis distance".into(),
                (None, false) => "the Mahalanobis distance of a given covariance".into(),
            },
            Formula::GaussianDissimilarity { sigma } => {
                format!("the Gaussian dissimilarity with {}", width(sigma))
            }
            Formula::Sobolev { alpha } => format!("the squared Sobolev distance with α = {alpha}"),
            Formula::Gamma { gamma } => format!("the γ-divergence with γ = {gamma}"),
            Formula::Linear => "the linear kernel".into(),
            Formula::Polynomial { degree, offset } => {
                format!("the polynomial kernel of degree {degree} and offset {offset}")
            }
            Formula::Gaussian { sigma } => format!("the Gaussian kernel with {}", width(sigma)),
        };
        Ok(Properties {
            gives: if formula.is_kernel() { Kind::Kernel } else { Kind::Dissimilarity },
            is_symmetric: formula.is_symmetric(),
            fitted_on: class.map_or(
                if is_auto { FittedOn::Objects } else { FittedOn::Nothing },
                FittedOn::Class,
            ),
            has_unit: matches!(
                formula,
                Formula::SquaredEuclidean
                    | Formula::Euclidean
                    | Formula::Manhattan
                    | Formula::Sobolev { .. }
                    | Formula::Linear
            ),
            ..Properties::titled(title)
        })
    }

    fn check(
        &self,
        setting: &Setting,
        objects: &dyn Collection,
        name: &dyn Fn(usize) -> String,
    ) -> Result<(), Refusal> {
        let (vectors, formula): (&Vectors, _) = (objects.of_type(), self.unfitted(setting));
        if let Some(rows) =
            given_covariance(setting).filter(|rows| rows.len() != vectors.features())
        {
            let cause = format!(
                "the objects have {} features, and the covariance {}",
                vectors.features(),
                rows.len()
            );
            return Err([cause, "give the covariance a row and a column for each feature".into()]);
        }
        let is_gamma = matches!(formula, Formula::Gamma { .. });
        let needs_length = is_gamma || matches!(formula, Formula::Cosine);
        for (object, row) in vectors.rows().enumerate().take_while(|_| needs_length) {
            let fault = match is_gamma && row.iter().any(|&value| value < 0.0) {
                true => "has a negative value",
                false if row.iter().all(|&value| value == 0.0) => "is all 0",
                false => continue,
            };
            let cause = format!(
                "object {} {fault}, so {} has no value for it",
                name(object),
                self.properties(setting)?.title
            );
            return Err([cause, "mend it or leave it out, or choose another `measure`".into()]);
        }
        Ok(())
    }

    fn fit(
        &self,
        setting: &Setting,
        objects: &dyn Collection,
        basis: Basis,
    ) -> Result<Box<dyn FittedMeasure>, String> {
        let vectors: &Vectors = objects.of_type();
        let variance = match setting.get(SIGMA) == Some(&AUTO.into()) {
            true => vectors.moments(basis.objects)[1].iter().sum(),
            false => 0.0,
        };
        let axes = match given_covariance(setting) {
            Some(rows) => {
                Vectors::whitening(Mat::from_fn(rows.len(), rows.len(), |i, j| rows[i][j]))?
            }
            None if self.1.contains(&COVARIANCE) => {
                Vectors::whitening(vectors.covariance(basis.objects)?)?
            }
            None => Vectors::new(1, Vec::new()),
        };
        Ok(Box::new(self.formula(
            setting,
            if variance > 0.0 { f64::sqrt(variance / 2.0) } else { 1.0 },
            axes,
        )))
    }
}

fn given_covariance(setting: &Setting) -> Option<Vec<Vec<f64>>> {
    setting.nested(COVARIANCE)
}

/// True if these rows are square and symmetric.
pub fn is_covariance(rows: &[Vec<f64>]) -> bool {
    let is_square = rows.iter().all(|row| row.len() == rows.len());
    is_square && (0..rows.len()).array_combinations().all(|[i, j]| rows[i][j] == rows[j][i])
}
