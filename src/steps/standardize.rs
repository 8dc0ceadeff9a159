//! Gives each feature the mean 0 and the deviation 1. One that is constant is only centred.

use std::sync::Arc;

use itertools::izip;
use serde::{Deserialize, Serialize};

use super::{
    Basis, Data, Declaration, Fitted, FittedOn, Footprint, Registration, Rows, Size, Step,
};
use crate::parameter::Parameter;

const KEY: &str = "standardize";

pub(super) const REGISTRATION: Registration = Registration {
    parameters: || {
        vec![Parameter::flag(KEY, "gives each feature of vectors the mean 0 and the deviation 1")]
    },
    plan: |setting, route| {
        if setting.flag(KEY) {
            route.expect_vectors(KEY)?;
            route.push(Standardize, KEY);
            route.is_standardized = true;
        }
        Ok(())
    },
};

#[derive(Debug)]
struct Standardize;

impl Step for Standardize {
    fn declaration(&self) -> Declaration {
        Declaration::new(KEY, FittedOn::Objects)
    }

    fn footprint(&self, size: Size) -> Footprint {
        Footprint::of_vectors(size, size.features)
    }

    fn fit(&self, data: &Data, basis: Basis) -> Result<Arc<dyn Fitted>, String> {
        let [means, variances] = data.vectors().moments(basis.objects);
        let deviations =
            variances.iter().map(|&variance| if variance > 0.0 { variance.sqrt() } else { 1.0 });
        Ok(Arc::new(Standardization { means, deviations: deviations.collect() }))
    }
}

#[derive(Serialize, Deserialize)]
struct Standardization {
    means: Vec<f64>,
    deviations: Vec<f64>,
}

#[typetag::serde]
impl Fitted for Standardization {
    fn transform(self: Arc<Self>, data: &Data, _: Rows) -> Result<Data, String> {
        Ok(Data::of_vectors(data.vectors().changed(|row| {
            izip!(row, &self.means, &self.deviations)
                .for_each(|(value, mean, deviation)| *value = (*value - mean) / deviation)
        })))
    }
}
