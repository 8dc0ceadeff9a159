//! The steps from an embedding to what a learner takes: coordinates, inner products or distances.

use std::{ops::Range, sync::Arc};

use faer::{Accum, Mat, Par, linalg::matmul::matmul};
use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use super::{Axes, Embedded, Projection, TILE, linear::LinearMap};
use crate::{
    lanes::dot,
    proximity::{Matrix, blocks::Blocks, pick},
    steps::{
        Basis, Data, Declaration, Fitted, FittedOn, Footprint, Form, Rows, Size, Step,
        features::features,
    },
};

/// The columns and rows of one matrix product, which bound the memory taken in double precision.
const COLUMNS: usize = 384;
const ROWS: usize = 768;

/// The coordinates on the chosen axes, whatever their signs, about the training objects' median.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Coordinates(pub Axes);

impl Step for Coordinates {
    fn declaration(&self) -> Declaration {
        Declaration::new("coordinates", FittedOn::Nothing).giving(Form::Features)
    }

    fn footprint(&self, size: Size) -> Footprint {
        Footprint::of_features(size, size.features.min(self.0.largest.unwrap_or(usize::MAX)))
    }

    fn fit(&self, _: &Data, _: Basis) -> Result<Arc<dyn Fitted>, String> {
        Ok(Arc::new(*self))
    }
}

#[typetag::serde]
impl Fitted for Coordinates {
    fn transform(self: Arc<Self>, data: &Data, rows: Rows) -> Result<Data, String> {
        let embedded @ Embedded { embedding, places, .. } = data.embedded();
        let [positive, negative] = self.0.chosen(&embedding.eigenvalues, embedding.centre.len());
        // The largest positive eigenvalue first, and the most negative one after the positive ones.
        let axes = if embedding.eigenvalues.is_empty() {
            positive.collect_vec()
        } else {
            positive.rev().chain(negative).collect()
        };
        let entry = |row: usize, f: usize| {
            axes.get(f).map_or(0.0, |&axis| {
                (embedded.point(places[row])[axis] - embedding.centre[axis]) as f32
            })
        };
        features(Matrix::of_objects(rows.count, axes.len().max(1), entry))
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Pairs {
    Products(Axes),
    /// About the training objects' median. They give the same distances, and lose less of them in
    /// single precision.
    CentredProducts(Axes),
    /// For Euclidean axes.
    SquaredDistances(Axes),
}

impl Step for Pairs {
    fn declaration(&self) -> Declaration {
        match self {
            Self::SquaredDistances(_) => Declaration::new("squared distances", FittedOn::Nothing)
                .giving(Form::Dissimilarities),
            _ => Declaration::new("inner products", FittedOn::Nothing).giving(Form::Kernel),
        }
    }

    fn footprint(&self, size: Size) -> Footprint {
        let working = size.objects.min(ROWS + COLUMNS) * size.features * size_of::<f64>();
        Footprint { working, ..Footprint::none(Size { features: 0, ..size }) }
    }

    fn fit(&self, _: &Data, _: Basis) -> Result<Arc<dyn Fitted>, String> {
        Ok(Arc::new(*self))
    }
}

#[typetag::serde]
impl Fitted for Pairs {
    fn transform(self: Arc<Self>, data: &Data, _: Rows) -> Result<Data, String> {
        let (Self::Products(axes) | Self::CentredProducts(axes) | Self::SquaredDistances(axes)) =
            *self;
        let embedded @ Embedded { embedding, others, .. } = data.embedded();
        let (chosen, known) =
            (axes.chosen(&embedding.eigenvalues, embedding.centre.len()), embedding.objects.len());
        let each = || chosen.iter().cloned().flatten();
        let weights = each()
            .map(|axis| axes.weight(embedding.eigenvalues.get(axis).copied().unwrap_or(1.0)))
            .collect_vec();
        let centre = each().map(|axis| embedding.centre[axis]).collect_vec();
        let mut pairs = Products {
            embedded: embedded.clone(),
            pairs: *self,
            chosen,
            weights,
            lengths: Vec::new(),
            terms: Vec::new(),
            typical: 0.0,
            rounding: 2.0 * embedding.anchors.len() as f64 * f64::EPSILON,
        };

        let (mut point, mut weighted) = (vec![0.0; centre.len()], vec![0.0; centre.len()]);
        let of_centre =
            izip!(&centre, &pairs.weights).map(|(x, weight)| weight * x * x / 2.0).sum::<f64>();
        for place in 0..known + others.objects() {
            pairs.load(place, &mut point);
            izip!(&mut weighted, &point, &pairs.weights)
                .for_each(|(weighted, x, weight)| *weighted = weight * x);
            pairs.lengths.push(dot(&weighted, &point));
            pairs.terms.push(match *self {
                Self::Products(_) => dot(&weighted, &centre) + of_centre,
                Self::CentredProducts(_) => 0.0,
                Self::SquaredDistances(_) => pairs.lengths[place],
            });
        }
        let extent = pairs.lengths[..known].iter().fold(0.0, |most, length| length.abs().max(most));
        if embedded.has_training
            && extent > 0.0
            && extent < f64::from(f32::MIN_POSITIVE / f32::EPSILON)
        {
            return Err(format!("each {} is too small for single precision", pairs.noun()));
        }
        pairs.typical = pairs.lengths[..known].iter().sum::<f64>() / known as f64;
        Ok(Data::Blocks(Arc::new(pairs)))
    }

    fn merged(&self, input: &Data, objects: &[usize]) -> Option<Arc<dyn Fitted>> {
        let (Self::Products(axes) | Self::CentredProducts(axes)) = *self else { return None };
        let (embedding, is_centred) =
            (&input.embedded().embedding, matches!(self, Self::CentredProducts(_)));
        matches!(embedding.projection, Projection::Spectral)
            .then(|| Arc::new(LinearMap::of(embedding, axes, is_centred, objects)) as _)
    }
}

struct Products {
    embedded: Embedded,
    pairs: Pairs,
    chosen: [Range<usize>; 2],
    /// By chosen axis.
    weights: Vec<f64>,
    /// By point: its product with itself, and what it adds to the value of a pair.
    lengths: Vec<f64>,
    terms: Vec<f64>,
    /// The training objects' mean squared length.
    typical: f64,
    /// The relative error of a product.
    rounding: f64,
}

impl Products {
    fn noun(&self) -> &'static str {
        if let Pairs::SquaredDistances(_) = self.pairs { "dissimilarity" } else { "kernel value" }
    }

    /// Sets `target` to a point's chosen coordinates about the centre.
    fn load(&self, place: usize, target: &mut [f64]) {
        let (point, centre) = (self.embedded.point(place), &self.embedded.embedding.centre);
        let parts = <[_; 2]>::from(target.split_at_mut(self.chosen[0].len()));
        for (target, axes) in izip!(parts, self.chosen.clone()) {
            izip!(target, &point[axes.clone()], &centre[axes])
                .for_each(|(target, x, centre)| *target = x - centre);
        }
    }

    /// `terms` is the sum of the two points'.
    fn value(&self, product: f64, terms: f64) -> f32 {
        let Pairs::SquaredDistances(_) = self.pairs else { return (product + terms) as f32 };
        // Identical objects must be at exactly 0, or κ would be a ratio of rounding errors.
        let (distance, least) = (terms - 2.0 * product, self.rounding * self.typical);
        if distance <= self.rounding * terms.max(least) { 0.0 } else { distance as f32 }
    }
}

impl Blocks for Products {
    /// Where the columns' objects are among the rows, their square is computed by halves.
    fn block(&self, rows: &[usize], columns: &[usize]) -> Result<Matrix, String> {
        let Embedded { embedding, places, has_training, .. } = &self.embedded;
        let place = |object| {
            embedding
                .objects
                .binary_search(object)
                .map_err(|_| format!("object {object} is not embedded"))
        };
        let (down, across): (_, Vec<_>) =
            (pick(places, rows), columns.iter().map(place).try_collect()?);
        let mirrored: Option<Vec<_>> =
            columns.iter().map(|object| rows.binary_search(object).ok()).collect();
        let mirrored = mirrored
            .filter(|_| *has_training && rows.is_sorted() && columns.is_sorted())
            .unwrap_or_default();
        let order = mirrored
            .iter()
            .copied()
            .chain((0..rows.len()).filter(|row| mirrored.binary_search(row).is_err()))
            .collect_vec();

        let (axes, mut block) = (self.weights.len(), Matrix::blank(rows.len(), columns.len()));
        let (height, width) = (ROWS.min(rows.len()), COLUMNS.min(columns.len()));
        let (mut left, mut right, mut products) =
            (Mat::zeros(axes, height), Mat::zeros(axes, width), Mat::zeros(height, width));
        for (first, strip) in izip!((0..).step_by(COLUMNS), across.chunks(COLUMNS)) {
            for (j, &place) in strip.iter().enumerate() {
                self.load(place, right.col_as_slice_mut(j));
                izip!(right.col_as_slice_mut(j), &self.weights)
                    .for_each(|(x, weight)| *x *= weight);
            }
            for tile in order[first.min(mirrored.len())..].chunks(ROWS) {
                tile.iter()
                    .enumerate()
                    .for_each(|(i, &row)| self.load(down[row], left.col_as_slice_mut(i)));
                let (left, right) = (left.get(.., ..tile.len()), right.get(.., ..strip.len()));
                matmul(
                    products.get_mut(..tile.len(), ..strip.len()),
                    Accum::Replace,
                    left.transpose(),
                    right,
                    1.0,
                    Par::Seq,
                );
                let terms = tile.iter().map(|&row| self.terms[down[row]]).collect_vec();
                let mut values = vec![0.0; tile.len()];
                for (j, &place) in strip.iter().enumerate() {
                    // The values are computed apart from their scattering, so that it is done in lanes.
                    let (own, column) = (self.terms[place], block.column_mut(first + j));
                    izip!(&mut values, products.col_as_slice(j), &terms).for_each(
                        |(value, &product, term)| *value = self.value(product, term + own),
                    );
                    izip!(tile, &values).for_each(|(&row, &value)| column[row] = value);
                }
            }
        }
        for top in (0..mirrored.len()).step_by(TILE) {
            for j in top..mirrored.len() {
                for i in top..j.min(top + TILE) {
                    block.column_mut(j)[mirrored[i]] = block.get(mirrored[j], i);
                }
            }
        }
        block.finite(self.noun(), rows, columns)
    }

    fn own(&self, rows: &[usize]) -> Result<Vec<f32>, String> {
        Ok(pick(&self.embedded.places, rows)
            .into_iter()
            .map(|place| self.value(self.lengths[place], 2.0 * self.terms[place]))
            .collect())
    }
}
