//! The value difference metric (Stanfill and Waltz, 1986) on categorical features:
//! `Σ_feature Σ_class (P(class | x_f) − P(class | y_f))²`.

use std::{collections::HashMap, sync::Arc};

use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use super::{
    Categories, Collection, Kind, Matrix,
    blocks::{Blocks, Source},
    measure::{Basis, FittedMeasure, FittedOn, Measure, Properties},
};
use crate::{parameter::Setting, problem::Refusal};

pub struct Vdm;

impl Measure for Vdm {
    fn name(&self) -> &'static str {
        "vdm"
    }

    fn kinds(&self) -> &'static [Kind] {
        &[Kind::Categories]
    }

    fn properties(&self, _: &Setting) -> Result<Properties, Refusal> {
        Ok(Properties {
            fitted_on: FittedOn::Labels,
            ..Properties::titled("the value difference metric")
        })
    }

    fn fit(
        &self,
        _: &Setting,
        objects: &dyn Collection,
        basis: Basis,
    ) -> Result<Box<dyn FittedMeasure>, String> {
        let Categories(rows) = objects.of_type();
        // In order of appearance, so that no sum depends on the classes' names.
        let classes = basis.labels.iter().unique().collect_vec();
        let places = izip!(&classes, 0..).collect::<HashMap<_, usize>>();
        let places = basis.labels.iter().map(|label| places[&label]).collect_vec();
        let of_feature = |feature: usize| {
            let values = basis.objects.iter().map(|&object| rows[object][feature]);
            let unseen = values.clone().max().map_or(0, |last| last + 1);
            let mut counts = vec![vec![0.0; classes.len()]; unseen + 1];
            for (value, &class) in izip!(values, &places) {
                counts[value][class] += 1.0;
                counts[unseen][class] += 1.0;
            }
            let shares = |own: &Vec<f64>| {
                let known =
                    if own.iter().any(|&count| count > 0.0) { own } else { &counts[unseen] };
                let total: f64 = known.iter().sum();
                known.iter().map(|count| count / total).collect()
            };
            counts.iter().map(shares).collect()
        };
        Ok(Box::new(ClassShares((0..objects.features()).map(of_feature).collect())))
    }
}

/// `P(class | value)` by feature, value and class. A value that no training object has gets the class
/// priors, as the last of each feature does.
#[derive(Clone, Serialize, Deserialize)]
struct ClassShares(Vec<Vec<Vec<f64>>>);

#[typetag::serde]
impl FittedMeasure for ClassShares {
    fn among(&self, objects: &dyn Collection) -> Result<Source, String> {
        let Categories(rows) = objects.of_type();
        let column = |(feature, shares): (usize, &Vec<_>)| {
            rows.iter().map(|row| row[feature].min(shares.len() - 1)).collect()
        };
        Ok(Arc::new(Coded {
            values: self.0.iter().enumerate().map(column).collect(),
            shares: self.clone(),
        }))
    }
}

struct Coded {
    shares: ClassShares,
    /// By feature, then by object.
    values: Vec<Vec<usize>>,
}

impl Blocks for Coded {
    fn block(&self, rows: &[usize], columns: &[usize]) -> Result<Matrix, String> {
        let of_rows = self.values.iter().map(|values| super::pick(values, rows)).collect_vec();
        let mut block = Matrix::blank(rows.len(), columns.len());
        let (mut sums, mut by_value) = (vec![0.0; rows.len()], Vec::new());
        for (place, &j) in columns.iter().enumerate() {
            sums.fill(0.0);
            for (values, of_rows, shares) in izip!(&self.values, &of_rows, &self.shares.0) {
                let own = &shares[values[j]];
                by_value.clear();
                by_value.extend(
                    shares.iter().map(|other| {
                        izip!(own, other).map(|(p, q)| (p - q) * (p - q)).sum::<f64>()
                    }),
                );
                izip!(&mut sums, of_rows).for_each(|(sum, &value)| *sum += by_value[value]);
            }
            izip!(block.column_mut(place), &sums).for_each(|(entry, &sum)| *entry = sum as f32);
        }
        Ok(block)
    }
}
