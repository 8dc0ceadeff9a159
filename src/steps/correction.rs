//! Corrections that make an indefinite kernel positive semi-definite.
//!
//! Clip and flip choose among the axes of the pseudo-Euclidean embedding, and square is the kernel of
//! the rows. So only shift is a step of its own.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Axes, Basis, Data, Declaration, Fitted, FittedOn, Form, Registration, Route, Rows, Step,
    embedding::{Negative, RowEmbedding},
};
use crate::{parameter::Parameter, problem::name_of, proximity::blocks::source};

pub(super) const REGISTRATION: Registration = Registration {
    parameters: || {
        vec![Parameter::choice(
            Correction::KEY,
            &Correction::NAMED,
            "makes the kernel positive semi-definite",
        )]
    },
    plan: |setting, route| {
        setting.choice(Correction::KEY, &Correction::NAMED).plan(route);
        Ok(())
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Correction {
    None,
    Clip,
    Flip,
    Shift,
    Square,
}

impl Correction {
    pub const KEY: &str = "correction";
    pub const NAMED: [(&str, Self); 5] = [
        ("none", Self::None),
        ("clip", Self::Clip),
        ("flip", Self::Flip),
        ("shift", Self::Shift),
        ("square", Self::Square),
    ];

    fn plan(self, route: &mut Route) {
        let user = &format!("the correction `{}`", name_of(&Self::NAMED, self));
        match (self, route.form) {
            (Self::None, _) => {}
            (Self::Square, _) if route.landmarks.is_some() => {
                route.embed(user, |axes| Axes {
                    negative: Negative::Add,
                    is_squared: true,
                    ..axes
                });
            }
            (Self::Square, _) => {
                route.convert(Form::Kernel, user);
                route.push(RowEmbedding, user);
            }
            (_, Form::Embedded(axes)) if axes.is_euclidean() => {}
            (Self::Clip, _) => route.embed(user, |axes| Axes { negative: Negative::Drop, ..axes }),
            (Self::Flip, _) => route.embed(user, |axes| Axes { negative: Negative::Add, ..axes }),
            (Self::Shift, _) => {
                route.convert(Form::Kernel, user);
                route.push_fitted_on(Form::Embedded(Axes::ALL), Shift, user);
            }
        }
    }
}

/// `P − λ·I` on the training block, for its most negative eigenvalue. New rows stay as they are.
#[derive(Debug)]
struct Shift;

impl Step for Shift {
    fn declaration(&self) -> Declaration {
        Declaration::new("shift", FittedOn::Objects).giving(Form::Kernel)
    }

    fn fit(&self, embedded: &Data, _: Basis) -> Result<Arc<dyn Fitted>, String> {
        Ok(Arc::new(Shifted { rise: -embedded.embedded().most_negative() }))
    }
}

#[derive(Serialize, Deserialize)]
struct Shifted {
    rise: f64,
}

#[typetag::serde]
impl Fitted for Shifted {
    fn transform(self: Arc<Self>, data: &Data, rows: Rows) -> Result<Data, String> {
        let (input, same, is_training) = (data.blocks(), data.blocks(), Arc::new(rows.mask()));
        let shifted = move |row: usize, value: f32| {
            if is_training[row] { (f64::from(value) + self.rise) as f32 } else { value }
        };
        let on_diagonal = shifted.clone();
        Ok(Data::Blocks(source(
            move |rows, columns| {
                let mut block = input.block(rows, columns)?;
                for (column, j) in block.values_mut().chunks_mut(rows.len()).zip(columns) {
                    if let Some(own) = rows.iter().position(|i| i == j) {
                        column[own] = on_diagonal(*j, column[own]);
                    }
                }
                block.finite("kernel value", rows, columns)
            },
            move |rows| {
                Ok(rows
                    .iter()
                    .zip(same.own(rows)?)
                    .map(|(&row, value)| shifted(row, value))
                    .collect())
            },
        )))
    }
}
