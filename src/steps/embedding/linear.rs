//! An embedding and the inner products in it as one matrix.
//!
//! A new object's corrected kernel values are linear in its uncorrected ones. So a saved model that
//! reads only those to some objects, such as an SVM's support vectors, needs no points.

use std::sync::Arc;

use faer::Mat;
use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use super::{Axes, Embedding, in_double, transposed};
use crate::{
    proximity::{Matrix, blocks::source, vectors::Vectors},
    steps::{Data, Fitted, Renumbered, Rows},
};

#[derive(Serialize, Deserialize)]
pub(super) struct LinearMap {
    /// The training objects of its input's columns, and those of its output's.
    anchors: Vec<usize>,
    objects: Vec<usize>,
    /// For each of the `objects`: a weight for each anchor, and what is added.
    weights: Vectors,
    offsets: Vec<f64>,
}

impl LinearMap {
    /// Gives the products with these `objects` along the `axes` of a spectral `embedding`.
    pub(super) fn of(
        embedding: &Embedding,
        axes: Axes,
        is_centred: bool,
        objects: &[usize],
    ) -> Self {
        let Embedding { points, centre, eigenvalues, anchors, .. } = embedding;
        let chosen = axes.chosen(eigenvalues, centre.len()).into_iter().flatten();
        let chosen = chosen.filter(|&axis| eigenvalues[axis] != 0.0).collect_vec();
        let origin = |axis: usize| if is_centred { centre[axis] } else { 0.0 };
        let places = embedding.places(objects);
        let targets = Mat::from_fn(chosen.len(), objects.len(), |place, j| {
            let axis = chosen[place];
            axes.weight(eigenvalues[axis]) * (points.row(places[j])[axis] - origin(axis))
        });
        let projection = Mat::from_fn(chosen.len(), anchors.len(), |place, i| {
            points.row(i)[chosen[place]] / eigenvalues[chosen[place]]
        });
        let weights = targets.transpose() * projection;
        let offset = |j| {
            -izip!(&chosen, targets.col_as_slice(j)).map(|(&axis, x)| origin(axis) * x).sum::<f64>()
        };
        Self {
            anchors: anchors.clone(),
            objects: objects.into(),
            weights: transposed(objects.len(), anchors.len(), |j, i| weights[(j, i)]),
            offsets: (0..objects.len()).map(offset).collect(),
        }
    }
}

#[typetag::serde]
impl Fitted for LinearMap {
    fn transform(self: Arc<Self>, data: &Data, _: Rows) -> Result<Data, String> {
        let (input, columns) = (data.blocks(), Some(self.objects[..].into()));
        let block = move |rows: &[usize], places: &[usize]| {
            let products = in_double(&input.block(rows, &self.anchors)?) * self.weights.view();
            let value = |i, j: usize| (products[(i, places[j])] + self.offsets[places[j]]) as f32;
            Matrix::of_objects(rows.len(), places.len(), value).finite("kernel value", rows, places)
        };
        let source = source(block, |_| Err("this model kept no object's own kernel value".into()));
        Ok(Data::Blocks(Arc::new(Renumbered { source, first_row: 0, columns })))
    }
}
