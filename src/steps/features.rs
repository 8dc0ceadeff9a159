//! What a model that takes features gets of data that no spec has asked to embed.

use std::sync::Arc;

use itertools::izip;
use serde::{Deserialize, Serialize};

use super::{
    Basis, Data, Declaration, Fitted, FittedOn, Footprint, Form, Rows, Size, Step, Symmetry,
};
use crate::proximity::Matrix;

/// The features of vectors, as they are.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct VectorFeatures;

impl Step for VectorFeatures {
    fn declaration(&self) -> Declaration {
        Declaration::new("features", FittedOn::Nothing).giving(Form::Features)
    }

    fn footprint(&self, size: Size) -> Footprint {
        Footprint::of_features(size, size.features)
    }

    fn fit(&self, _: &Data, _: Basis) -> Result<Arc<dyn Fitted>, String> {
        Ok(Arc::new(*self))
    }
}

#[typetag::serde]
impl Fitted for VectorFeatures {
    fn transform(self: Arc<Self>, data: &Data, rows: Rows) -> Result<Data, String> {
        let vectors = data.vectors();
        features(Matrix::of_objects(rows.count, vectors.features(), |i, f| {
            vectors.row(i)[f] as f32
        }))
    }
}

/// An object's proximities to the training objects.
#[derive(Debug)]
pub(super) struct ProximityFeatures {
    pub larger_is_closer: bool,
}

impl Step for ProximityFeatures {
    fn declaration(&self) -> Declaration {
        let plain =
            Declaration::new("proximities as features", FittedOn::Objects).giving(Form::Features);
        Declaration { symmetry: Symmetry::Makes, needs_matrix: true, ..plain }
    }

    fn footprint(&self, size: Size) -> Footprint {
        Footprint::of_features(size, size.training)
    }

    fn fit(&self, _: &Data, basis: Basis) -> Result<Arc<dyn Fitted>, String> {
        Ok(Arc::new(ProximitiesTo {
            objects: basis.objects.into(),
            larger_is_closer: self.larger_is_closer,
        }))
    }
}

#[derive(Serialize, Deserialize)]
struct ProximitiesTo {
    objects: Vec<usize>,
    larger_is_closer: bool,
}

#[typetag::serde]
impl Fitted for ProximitiesTo {
    /// Only a training object has a proximity to itself among its features, which can dwarf the others.
    /// So it gets that of its nearest neighbour instead, as a new object next to it would.
    fn transform(self: Arc<Self>, data: &Data, rows: Rows) -> Result<Data, String> {
        let mut block = data.blocks().block(&rows.all(), &self.objects)?;
        let nearer = if self.larger_is_closer { f32::max } else { f32::min };
        for (column, &own) in izip!(block.values_mut().chunks_mut(rows.count), rows.training) {
            let others =
                rows.training.iter().filter(|&&other| other != own).map(|&other| column[other]);
            column[own] = others.reduce(nearer).unwrap_or(column[own]);
        }
        features(block)
    }
}

/// The features, unless single precision can't hold them.
pub(super) fn features(matrix: Matrix) -> Result<Data, String> {
    match matrix.position(|value| !value.is_finite()) {
        Some((object, feature)) => {
            Err(format!("feature {feature} of object {object} is beyond single precision"))
        }
        None => Ok(Data::Features(Arc::new(matrix.resolved("feature")?))),
    }
}
