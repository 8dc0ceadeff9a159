//! The mean of a pair's two directions.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Basis, Data, Declaration, Fitted, FittedOn, Form, Registration, Rows, Step, Symmetry};
use crate::{parameter::Parameter, proximity::blocks::source};

const KEY: &str = "symmetrize";

pub(super) const REGISTRATION: Registration = Registration {
    parameters: || vec![Parameter::flag(KEY, "takes the mean of `(i, j)` and `(j, i)`")],
    plan: |setting, route| {
        if setting.flag(KEY) {
            route.push_when(Form::is_proximities, Symmetrize, KEY);
        }
        Ok(())
    },
};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Symmetrize;

impl Step for Symmetrize {
    fn declaration(&self) -> Declaration {
        Declaration { symmetry: Symmetry::Makes, ..Declaration::new(KEY, FittedOn::Nothing) }
    }

    fn fit(&self, _: &Data, _: Basis) -> Result<Arc<dyn Fitted>, String> {
        Ok(Arc::new(*self))
    }
}

#[typetag::serde]
impl Fitted for Symmetrize {
    fn transform(self: Arc<Self>, data: &Data, Rows { are_new, .. }: Rows) -> Result<Data, String> {
        let (input, same) = (data.blocks(), data.blocks());
        let mean = move |rows: &[usize], columns: &[usize]| {
            let mut block = input.block(rows, columns)?;
            if rows == columns && !are_new {
                block.for_mirrored_pairs(|a, b| [*a, *b] = [a.midpoint(*b); 2]);
            } else {
                let back = input.reversed(rows, columns)?;
                block
                    .values_mut()
                    .iter_mut()
                    .zip(back.values())
                    .for_each(|(a, b)| *a = a.midpoint(*b));
            }
            Ok(block)
        };
        Ok(Data::Blocks(source(mean, move |rows| same.own(rows))))
    }
}
