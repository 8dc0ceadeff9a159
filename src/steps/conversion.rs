//! Conversions between similarities, dissimilarities and kernels. A similarity serves as a kernel as
//! it is. Each conversion is `row's term + column's term + factor · value`.

use std::sync::Arc;

use itertools::izip;
use serde::{Deserialize, Serialize};

use super::{
    Basis, Data, Declaration, Fitted, FittedOn, Form, Rows, Step, embedding::landmarks_of,
};
use crate::{
    lanes::{add_scaled, vectorised},
    proximity::{
        Matrix,
        blocks::{Blocks, Source, largest, strips},
        pick,
    },
};

/// `max − similarity`, with the training block's maximum unless one is given. A new object that
/// exceeds it gets 0.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct FromLargest(pub Option<f32>);

impl FromLargest {
    pub const NAME: &str = "max − similarity";
}

impl Step for FromLargest {
    fn declaration(&self) -> Declaration {
        let fitted_on = if self.0.is_some() { FittedOn::Nothing } else { FittedOn::Objects };
        Declaration::new(Self::NAME, fitted_on).giving(Form::Dissimilarities)
    }

    fn fit(&self, data: &Data, basis: Basis) -> Result<Arc<dyn Fitted>, String> {
        Ok(Arc::new(Self(Some(
            self.0.map_or_else(|| largest(&*data.blocks(), basis.objects), Ok)?,
        ))))
    }
}

#[typetag::serde]
impl Fitted for FromLargest {
    fn transform(self: Arc<Self>, data: &Data, rows: Rows) -> Result<Data, String> {
        let half = f64::from(self.0.ok_or("the largest similarity is not known")?) / 2.0;
        let (terms, floors) = (vec![half; rows.count], vec![0.0; rows.count]);
        Ok(Affine {
            input: data.blocks(),
            noun: "dissimilarity",
            factor: -1.0,
            terms,
            floors,
            of_column: move |_| half,
        }
        .into())
    }
}

/// Finds the largest similarity within many training blocks without reading each block.
pub struct Maxima<'a> {
    similarities: &'a Matrix,
    of_column: Vec<f32>,
}

impl<'a> Maxima<'a> {
    pub fn new(similarities: &'a Matrix) -> Self {
        let largest = |j| similarities.column(j).iter().copied().fold(f32::MIN, f32::max);
        Self { similarities, of_column: (0..similarities.size()).map(largest).collect() }
    }

    pub fn within(&self, training: &[usize]) -> f32 {
        training.iter().fold(f32::MIN, |largest, &j| {
            if self.of_column[j] <= largest {
                return largest;
            }
            let column = self.similarities.column(j);
            training.iter().map(|&i| column[i]).fold(largest, f32::max)
        })
    }
}

/// Double centring, `−½ J D J`, about the mean of the training objects or of so many landmarks.
#[derive(Debug)]
pub(super) struct Centring {
    pub landmarks: Option<usize>,
}

impl Step for Centring {
    fn declaration(&self) -> Declaration {
        Declaration::new("double centring", FittedOn::Objects).giving(Form::Kernel)
    }

    fn fit(&self, data: &Data, Basis { objects, .. }: Basis) -> Result<Arc<dyn Fitted>, String> {
        let around = landmarks_of(objects, self.landmarks.unwrap_or(usize::MAX));
        let mut means = vec![0.0; objects.last().map_or(0, |last| last + 1)];
        strips(&*data.blocks(), &around, objects, |object, column| {
            means[object] =
                column.iter().copied().map(f64::from).sum::<f64>() / around.len() as f64;
        })?;
        let mean = around.iter().map(|&object| means[object]).sum::<f64>() / around.len() as f64;
        Ok(Arc::new(Centre { around, means, mean }))
    }
}

#[derive(Serialize, Deserialize)]
struct Centre {
    /// The objects whose mean is the origin.
    around: Vec<usize>,
    /// By training object: their mean dissimilarity to it.
    means: Vec<f64>,
    /// Their mean dissimilarity to each other.
    mean: f64,
}

#[typetag::serde]
impl Fitted for Centre {
    fn transform(self: Arc<Self>, data: &Data, rows: Rows) -> Result<Data, String> {
        let (input, mut sums) = (data.blocks(), vec![0.0; rows.count]);
        strips(&*input, &rows.all(), &self.around, |_, column| add_scaled(&mut sums, 1.0, column))?;
        let (count, mean) = (self.around.len() as f64, self.mean);
        let term = move |own_mean: f64| 0.5 * own_mean - 0.25 * mean;
        let (terms, floors) = (
            sums.iter().map(|sum| term(sum / count)).collect(),
            vec![f32::NEG_INFINITY; rows.count],
        );
        Ok(Affine {
            input,
            noun: "kernel value",
            factor: -0.5,
            terms,
            floors,
            of_column: move |j| term(self.means[j]),
        }
        .into())
    }
}

/// `K(i,i) − 2K(i,j) + K(j,j)`, which is negative only for an indefinite kernel.
#[derive(Debug)]
pub(super) struct Distances {
    /// True if a training object's negative values become 0. A new object's always stay, so that its
    /// row keeps its order.
    pub stops_at_zero: bool,
}

impl Step for Distances {
    fn declaration(&self) -> Declaration {
        let form = if self.stops_at_zero { Form::Dissimilarities } else { Form::KernelDistances };
        Declaration {
            can_be_negative: true,
            ..Declaration::new("kernel distances", FittedOn::Objects).giving(form)
        }
    }

    fn fit(&self, data: &Data, Basis { objects, .. }: Basis) -> Result<Arc<dyn Fitted>, String> {
        let mut diagonal = vec![0.0; objects.last().map_or(0, |last| last + 1)];
        izip!(objects, data.blocks().own(objects)?)
            .for_each(|(&object, own)| diagonal[object] = own);
        Ok(Arc::new(KernelDiagonal { diagonal, stops_at_zero: self.stops_at_zero }))
    }
}

#[derive(Serialize, Deserialize)]
struct KernelDiagonal {
    /// By training object.
    diagonal: Vec<f32>,
    stops_at_zero: bool,
}

#[typetag::serde]
impl Fitted for KernelDiagonal {
    fn transform(self: Arc<Self>, data: &Data, rows: Rows) -> Result<Data, String> {
        let input = data.blocks();
        let terms = input.own(&rows.all())?.into_iter().map(f64::from).collect();
        let floor =
            |is_training| if is_training && self.stops_at_zero { 0.0 } else { f32::NEG_INFINITY };
        let floors = rows.mask().into_iter().map(floor).collect();
        Ok(Affine {
            input,
            noun: "dissimilarity",
            factor: -2.0,
            terms,
            floors,
            of_column: move |j| f64::from(self.diagonal[j]),
        }
        .into())
    }
}

struct Affine<F> {
    input: Source,
    /// What a new value is, for messages.
    noun: &'static str,
    factor: f64,
    /// By row: its term, and the least that its values become.
    terms: Vec<f64>,
    floors: Vec<f32>,
    of_column: F,
}

impl<F: Fn(usize) -> f64 + Send + Sync + 'static> From<Affine<F>> for Data {
    fn from(affine: Affine<F>) -> Self {
        Self::Blocks(Arc::new(affine))
    }
}

impl<F: Fn(usize) -> f64 + Send + Sync> Blocks for Affine<F> {
    fn block(&self, rows: &[usize], columns: &[usize]) -> Result<Matrix, String> {
        let (mut block, factor) = (self.input.block(rows, columns)?, self.factor);
        let (terms, floors) = (&pick(&self.terms, rows), &pick(&self.floors, rows));
        for (column, &j) in izip!(block.values_mut().chunks_mut(rows.len()), columns) {
            let of_column = (self.of_column)(j);
            vectorised(
                #[inline(always)]
                move || {
                    for (value, term, &floor) in izip!(column, terms, floors) {
                        let new = (term + of_column + factor * f64::from(*value)) as f32;
                        *value = if new < floor { floor } else { new };
                    }
                },
            );
        }
        block.finite(self.noun, rows, columns)
    }

    fn own(&self, rows: &[usize]) -> Result<Vec<f32>, String> {
        let own = |(&row, value): (&usize, f32)| {
            ((2.0 * self.terms[row] + self.factor * f64::from(value)) as f32).max(self.floors[row])
        };
        Ok(izip!(rows, self.input.own(rows)?).map(own).collect())
    }
}
