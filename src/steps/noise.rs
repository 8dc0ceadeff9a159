//! Further features of standard normal noise, which show whether a model ignores what is irrelevant.

use std::sync::Arc;

use rand::{SeedableRng, rngs::ChaCha8Rng};
use serde::{Deserialize, Serialize};

use super::{
    Basis, Data, Declaration, Fitted, FittedOn, Footprint, Registration, Rows, Size, Step,
};
use crate::{
    parameter::{Domain, Parameter, Value},
    proximity::vectors::{Vectors, normal},
};

pub(super) const REGISTRATION: Registration = Registration {
    parameters: || {
        let help = "adds so many features of standard normal noise to vectors";
        vec![Parameter {
            name: Noise::KEY,
            domain: Domain::Count { min: 0, max: 10_000 },
            default: Value::Count(0),
            help,
        }]
    },
    plan: |setting, route| match setting.count(Noise::KEY) {
        0 => Ok(()),
        features => {
            route.expect_vectors(Noise::KEY).map(|()| route.push(Noise { features }, Noise::KEY))
        }
    },
};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Noise {
    pub features: usize,
}

impl Noise {
    pub const KEY: &str = "noise_features";

    /// `random` gives the source of an object's noise from its number.
    pub fn added_to(self, vectors: &Vectors, random: impl Fn(usize) -> ChaCha8Rng) -> Vectors {
        let mut values = Vec::new();
        for (object, row) in vectors.rows().enumerate() {
            let mut random = random(object);
            values
                .extend(row.iter().copied().chain((0..self.features).map(|_| normal(&mut random))));
        }
        Vectors::new(vectors.features() + self.features, values)
    }
}

impl Step for Noise {
    fn declaration(&self) -> Declaration {
        Declaration::new("noise", FittedOn::Nothing)
    }

    fn footprint(&self, size: Size) -> Footprint {
        Footprint::of_vectors(size, size.features + self.features)
    }

    fn fit(&self, _: &Data, _: Basis) -> Result<Arc<dyn Fitted>, String> {
        Ok(Arc::new(*self))
    }
}

#[typetag::serde]
impl Fitted for Noise {
    /// An object's noise follows from its own values, so it is the same wherever the object stands.
    fn transform(self: Arc<Self>, data: &Data, _: Rows) -> Result<Data, String> {
        let vectors = data.vectors();
        let seed = |object| blake3::hash(bytemuck::cast_slice(vectors.row(object))).into();
        Ok(Data::of_vectors(self.added_to(vectors, |object| ChaCha8Rng::from_seed(seed(object)))))
    }
}
