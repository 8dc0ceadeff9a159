//! Moves and scales vectors whose differences single precision would lose, and leaves all others.
//!
//! This only chooses how the numbers are held. The origin and the unit are round numbers, and no
//! default of any model depends on them, so one choice serves all splits.

use std::sync::Arc;

use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use super::{Basis, Data, Declaration, Fitted, FittedOn, Rows, Step};
use crate::proximity::vectors::Vectors;

/// A feature is moved if it lies this many times its spread from 0, which would cost 10 of 24 bits.
const FAR: f64 = 1024.0;
/// Vectors are scaled if their spread is beyond 2^±48, where squared distances near the limits.
const WIDEST: f64 = 48.0;
const SAMPLE: usize = 63;

#[derive(Debug)]
pub(super) struct Rescale;

impl Step for Rescale {
    fn declaration(&self) -> Declaration {
        Declaration::new(Rescaling::NAME, FittedOn::Nothing)
    }

    fn fit(&self, data: &Data, _: Basis) -> Result<Arc<dyn Fitted>, String> {
        Ok(Arc::new(Rescaling::of(data.vectors())))
    }
}

/// Each value becomes `(value − origin) / unit`.
#[derive(Serialize, Deserialize)]
pub struct Rescaling {
    origin: Vec<f64>,
    pub unit: f64,
}

impl Rescaling {
    pub const NAME: &str = "rescale";

    pub fn of(vectors: &Vectors) -> Self {
        let median = |mut values: Vec<f64>| {
            let middle = values.len() / 2;
            (!values.is_empty()).then(|| *values.select_nth_unstable_by(middle, f64::total_cmp).1)
        };
        let sample = vectors.rows().step_by(vectors.objects().div_ceil(SAMPLE)).collect_vec();
        let of_feature = |feature: usize| {
            let values = || sample.iter().map(|row| row[feature]);
            let centre = median(values().collect()).unwrap_or(0.0);
            (
                centre,
                median(
                    values().map(|value| (value - centre).abs()).filter(|&gap| gap > 0.0).collect(),
                ),
            )
        };
        let (centres, spreads): (Vec<_>, Vec<_>) = (0..vectors.features()).map(of_feature).unzip();
        // Sparse vectors can be all alike in the sample.
        let of_all = || {
            vectors
                .rows()
                .flat_map(|row| izip!(row, &centres))
                .fold(0.0, |most, (value, centre)| f64::max(most, (value - centre).abs()))
        };
        let widest = spreads.iter().flatten().copied().reduce(f64::max).unwrap_or_else(of_all);
        let widest = if widest.is_normal() { widest } else { 1.0 };
        let round = |spread: f64| spread.log2().round().exp2();
        let origin = |(centre, spread): (f64, Option<f64>)| match spread.unwrap_or(widest) {
            spread if centre.abs() > FAR * spread => {
                (centre / round(spread)).round() * round(spread)
            }
            _ => 0.0,
        };
        Self {
            origin: izip!(centres.clone(), spreads).map(origin).collect(),
            unit: if widest.log2().abs() > WIDEST { round(widest) } else { 1.0 },
        }
    }

    pub fn moves(&self) -> bool {
        self.origin.iter().any(|&origin| origin != 0.0)
    }
}

#[typetag::serde]
impl Fitted for Rescaling {
    fn transform(self: Arc<Self>, data: &Data, _: Rows) -> Result<Data, String> {
        if !self.moves() && self.unit == 1.0 {
            return Ok(data.clone());
        }
        Ok(Data::of_vectors(data.vectors().changed(|row| {
            izip!(row, &self.origin)
                .for_each(|(value, origin)| *value = (*value - origin) / self.unit)
        })))
    }
}
