//! Raises the first dissimilarities on a route to an exponent.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Basis, Data, Declaration, Fitted, FittedOn, Form, Registration, Rows, Step};
use crate::{
    parameter::{Domain, Parameter, Value},
    proximity::{ROUNDING, blocks::source},
};

const KEY: &str = "power";

pub(super) const REGISTRATION: Registration = Registration {
    parameters: || {
        let help =
            "raises the dissimilarities to this exponent; 2 turns distances into squared distances";
        vec![Parameter { name: KEY, domain: Domain::Above(0.0), default: Value::Number(1.0), help }]
    },
    plan: |setting, route| {
        if let Some(exponent) = setting.number(KEY).filter(|&exponent| exponent != 1.0) {
            route.push_when(|form| form == Form::Dissimilarities, Power { exponent }, KEY);
        }
        Ok(())
    },
};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Power {
    exponent: f64,
}

impl Power {
    /// An indefinite kernel can give a new object negative values, which keep their order.
    fn of(self, value: f32) -> f32 {
        (f64::from(value.abs()).powf(self.exponent) as f32).copysign(value)
    }
}

impl Step for Power {
    fn declaration(&self) -> Declaration {
        Declaration { needs_non_negative: true, ..Declaration::new(KEY, FittedOn::Nothing) }
    }

    fn fit(&self, _: &Data, _: Basis) -> Result<Arc<dyn Fitted>, String> {
        Ok(Arc::new(*self))
    }
}

#[typetag::serde]
impl Fitted for Power {
    fn transform(self: Arc<Self>, data: &Data, _: Rows) -> Result<Data, String> {
        let (power, input, same) = (*self, data.blocks(), data.blocks());
        let least = f64::from(f32::MIN_POSITIVE).powf(power.exponent.recip()) as f32;
        let raised = move |rows: &[usize], columns: &[usize]| {
            let mut block = input.block(rows, columns)?;
            let rounding = ROUNDING * block.values().iter().copied().fold(0.0, f32::max);
            if let Some((i, j)) = block.position(|value| rounding < value && value < least) {
                let [i, j] = [rows[i], columns[j]];
                return Err(format!(
                    "the dissimilarity of objects {i} and {j} is too small for single precision"
                ));
            }
            block.values_mut().iter_mut().for_each(|value| *value = power.of(*value));
            block.finite("dissimilarity", rows, columns)
        };
        Ok(Data::Blocks(source(raised, move |rows| {
            Ok(same.own(rows)?.into_iter().map(|value| power.of(value)).collect())
        })))
    }
}
