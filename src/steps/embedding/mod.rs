//! Objects as points, in a space whose axes add to an inner product or subtract from it.

mod axes;
mod linear;
mod nystroem;
mod pairs;

use std::sync::Arc;

use faer::{Accum, Mat, MatMut, Par, linalg::matmul::matmul};
use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use self::nystroem::Landmarks;
pub use self::{
    axes::{Axes, Negative},
    nystroem::{Nystroem, landmarks_of},
    pairs::{Coordinates, Pairs},
};
use super::{
    Basis, Data, Declaration, Fitted, FittedOn, Footprint, Form, Registration, Route, Rows, Size,
    Step, Symmetry,
};
use crate::{
    parameter::Parameter,
    proximity::{
        MAX_OBJECTS, Matrix,
        blocks::{Blocks, stream},
        eigen::Eigen,
        vectors::Vectors,
    },
};

pub const EMBEDDING: &str = "embedding";
pub const PSEUDO_EUCLIDEAN: &str = "pseudo-euclidean";
const DIMENSIONS: &str = "dimensions";

type Plan = fn(&mut Route, Option<usize>);

const EMBEDDINGS: [(&str, Plan); 3] = [
    ("none", |_, _| ()),
    (PSEUDO_EUCLIDEAN, |route, largest| {
        route.embed("the pseudo-Euclidean embedding", |axes| Axes { largest, ..axes })
    }),
    ("rows", |route, _| {
        route.measure();
        route.push(RowEmbedding, "the embedding by rows");
    }),
];

pub(super) const REGISTRATION: Registration = Registration {
    parameters: || {
        vec![
            Parameter::choice(EMBEDDING, &EMBEDDINGS, "turns the objects into vectors"),
            Parameter::limit(
                DIMENSIONS,
                MAX_OBJECTS,
                "the axes of the pseudo-Euclidean embedding to keep, largest first",
            ),
        ]
    },
    plan: |setting, route| {
        setting.choice(EMBEDDING, &EMBEDDINGS)(route, setting.limit(DIMENSIONS));
        Ok(())
    },
};

impl Route {
    /// Embeds the data unless they are embedded, and then `chooses` among the axes. That choice is no
    /// step, so one embedding serves every choice.
    pub(super) fn embed(&mut self, user: &str, choose: impl FnOnce(Axes) -> Axes) {
        self.convert(Form::Embedded(Axes::ALL), user);
        if let Form::Embedded(axes) = &mut self.form {
            *axes = choose(*axes);
        }
    }
}

/// `U |Λ|^½` of the symmetric training block `U Λ Uᵀ`.
#[derive(Debug)]
pub struct Eigendecomposition;

impl Step for Eigendecomposition {
    fn declaration(&self) -> Declaration {
        let plain = Declaration::new("eigendecomposition", FittedOn::Objects)
            .giving(Form::Embedded(Axes::ALL));
        Declaration { symmetry: Symmetry::Needs, needs_matrix: true, ..plain }
    }

    /// The embedding is made from as much again, once the solver's workspace is gone.
    fn footprint(&self, size: Size) -> Footprint {
        let points @ Footprint { kept, .. } = Footprint::of_vectors(size, size.training);
        Footprint { working: Eigen::memory(size.training).saturating_sub(kept).max(kept), ..points }
    }

    fn fit(&self, data: &Data, Basis { objects, .. }: Basis) -> Result<Arc<dyn Fitted>, String> {
        let (count, block) = (objects.len(), in_double(&data.blocks().block(objects, objects)?));
        // Rounding each entry to single precision moves no eigenvalue further than this.
        let tolerance = f64::from(f32::EPSILON) * block.norm_l2();
        let eigen = Eigen::of(block)?;
        let signature = eigen.signature(tolerance);
        let kept = (0..signature.negative).chain(count - signature.positive..count).collect_vec();
        let eigenvalues = kept.iter().map(|&axis| eigen.values[axis]).collect_vec();
        let roots = eigenvalues.iter().map(|value| value.abs().sqrt()).collect_vec();
        let points = transposed(count, kept.len(), |i, place| {
            eigen.vectors[(i, kept[place])] * roots[place]
        });
        Ok(Embedding::fitted(objects, objects, points, eigenvalues, Projection::Spectral))
    }
}

/// Each object's proximities to the training objects as its coordinates.
#[derive(Debug)]
pub struct RowEmbedding;

impl Step for RowEmbedding {
    fn declaration(&self) -> Declaration {
        let form = Form::Embedded(Axes { negative: Negative::Add, ..Axes::ALL });
        Declaration {
            symmetry: Symmetry::Makes,
            needs_matrix: true,
            ..Declaration::new("rows", FittedOn::Objects).giving(form)
        }
    }

    fn footprint(&self, size: Size) -> Footprint {
        Footprint {
            working: Matrix::memory(size.training),
            ..Footprint::of_vectors(size, size.training)
        }
    }

    fn fit(&self, data: &Data, Basis { objects, .. }: Basis) -> Result<Arc<dyn Fitted>, String> {
        let block = data.blocks().block(objects, objects)?;
        let points = transposed(objects.len(), objects.len(), |i, j| block.get(i, j).into());
        Ok(Embedding::fitted(objects, objects, points, Vec::new(), Projection::Rows))
    }
}

#[derive(Serialize, Deserialize)]
struct Embedding {
    /// The training objects that have `points`, in rising order.
    objects: Vec<usize>,
    points: Vectors,
    /// The points' median. Products are taken about it, so that no common offset drowns the
    /// differences. Unlike the mean it is subtracted without rounding, so equal distances stay equal.
    centre: Vec<f64>,
    /// One for each axis in rising order, unless the axes are rows.
    eigenvalues: Vec<f64>,
    /// The training objects whose proximities give a new object its point, and how they do.
    anchors: Vec<usize>,
    projection: Projection,
}

#[derive(Clone, Serialize, Deserialize)]
enum Projection {
    Rows,
    /// `T U |Λ|^−½ sign(Λ)` for the rows `T`, which takes all training objects' points.
    Spectral,
    Landmarks(Landmarks),
}

impl Embedding {
    fn fitted(
        objects: &[usize],
        anchors: &[usize],
        points: Vectors,
        mut eigenvalues: Vec<f64>,
        projection: Projection,
    ) -> Arc<dyn Fitted> {
        if !matches!(projection, Projection::Rows) {
            eigenvalues.resize(points.features(), 0.0);
        }
        let medians = |axes: &[usize]| {
            let some =
                transposed(axes.len(), points.objects(), |place, i| points.row(i)[axes[place]]);
            some.rows()
                .map(|axis| *axis.to_vec().select_nth_unstable_by(axis.len() / 2, f64::total_cmp).1)
                .collect_vec()
        };
        let centre = (0..points.features()).collect_vec().chunks(TILE).flat_map(medians).collect();
        Arc::new(Self {
            objects: objects.into(),
            points,
            centre,
            eigenvalues,
            anchors: anchors.into(),
            projection,
        })
    }

    /// Where some of its training `objects` have their points.
    fn places(&self, objects: &[usize]) -> Vec<usize> {
        objects
            .iter()
            .map(|&object| self.objects.partition_point(|&other| other < object))
            .collect()
    }

    /// The points of the objects in these `rows`.
    fn project(&self, source: &dyn Blocks, rows: &[usize]) -> Result<Vectors, String> {
        let (axes, mut values) = (self.points.features(), Vec::new());
        for block in stream(source, rows, &self.anchors) {
            let (block, start) = (block?, values.len());
            values.resize(start + axes * block.size(), 0.0);
            let mut points =
                MatMut::from_column_major_slice_mut(&mut values[start..], axes, block.size());
            match &self.projection {
                Projection::Rows => points.copy_from(in_double(&block).transpose()),
                Projection::Landmarks(landmarks) => landmarks.project(&block, points),
                Projection::Spectral => {
                    matmul(
                        points,
                        Accum::Replace,
                        self.points.view(),
                        in_double(&block).transpose(),
                        1.0,
                        Par::Seq,
                    );
                    for (coordinate, &value) in
                        izip!(&mut values[start..], self.eigenvalues.iter().cycle())
                    {
                        *coordinate = if value == 0.0 { 0.0 } else { *coordinate / value };
                    }
                }
            }
        }
        Ok(Vectors::new(axes, values))
    }
}

#[typetag::serde]
impl Fitted for Embedding {
    fn transform(self: Arc<Self>, data: &Data, rows: Rows) -> Result<Data, String> {
        let others = rows.mask().iter().positions(|&is_training| !is_training).collect_vec();
        let mut places = vec![0; rows.count];
        izip!(rows.training, 0..)
            .chain(izip!(&others, self.objects.len()..))
            .for_each(|(&row, place)| places[row] = place);
        let others = Arc::new(self.project(&*data.blocks(), &others)?);
        Ok(Data::Embedded(Embedded {
            embedding: self,
            others,
            places: places.into(),
            has_training: !rows.are_new,
        }))
    }

    fn keeping(&self, objects: &[usize]) -> Option<Arc<dyn Fitted>> {
        let Self { centre, eigenvalues, anchors, projection, .. } = self;
        if let Projection::Spectral = projection {
            return None;
        }
        let points = self.points.select(&self.places(objects));
        let (centre, eigenvalues, anchors, projection) =
            (centre.clone(), eigenvalues.clone(), anchors.clone(), projection.clone());
        Some(Arc::new(Self {
            objects: objects.into(),
            points,
            centre,
            eigenvalues,
            anchors,
            projection,
        }))
    }
}

/// Some objects' points.
#[derive(Clone)]
pub struct Embedded {
    embedding: Arc<Embedding>,
    /// The points of those that are no training objects.
    others: Arc<Vectors>,
    /// By row: its place among the embedding's own points, followed by the `others`.
    places: Arc<[usize]>,
    /// True if the training objects are among the rows.
    has_training: bool,
}

impl Embedded {
    fn point(&self, place: usize) -> &[f64] {
        let own = &self.embedding.points;
        place
            .checked_sub(own.objects())
            .map_or_else(|| own.row(place), |place| self.others.row(place))
    }

    pub(super) fn training(&self) -> &[usize] {
        &self.embedding.objects
    }

    /// The smallest eigenvalue, or 0 if none is negative.
    pub fn most_negative(&self) -> f64 {
        self.embedding.eigenvalues.first().map_or(0.0, |smallest| smallest.min(0.0))
    }

    /// All eigenvalues of the training block in falling order, with those within rounding as 0.
    pub fn spectrum(&self) -> Vec<f64> {
        let values = &self.embedding.eigenvalues;
        let (negative, positive) = values.split_at(values.partition_point(|&value| value < 0.0));
        [negative, &vec![0.0; self.training().len() - values.len()], positive]
            .concat()
            .into_iter()
            .rev()
            .collect()
    }

    /// Each object's place on the two axes with the largest positive eigenvalues, or 0 on one that
    /// there is not.
    pub fn plane(&self) -> Vec<[f64; 2]> {
        let mut positive = self.embedding.eigenvalues.iter().positions(|&value| value > 0.0).rev();
        let axes = [positive.next(), positive.next()];
        self.places
            .iter()
            .map(|&place| axes.map(|axis| axis.map_or(0.0, |axis| self.point(place)[axis])))
            .collect()
    }
}

/// The side of the squares in which a matrix is transposed, which fit the processor's cache.
const TILE: usize = 32;

/// Vectors from `entry(object, feature)`, which is fast along the objects. With no feature, each is 0.
fn transposed(objects: usize, features: usize, entry: impl Fn(usize, usize) -> f64) -> Vectors {
    let mut values = vec![0.0; objects * features.max(1)];
    for first in (0..objects).step_by(TILE) {
        for feature in 0..features {
            (first..objects.min(first + TILE))
                .for_each(|i| values[i * features + feature] = entry(i, feature));
        }
    }
    Vectors::new(features.max(1), values)
}

fn in_double(block: &Matrix) -> Mat<f64> {
    let mut double = Mat::zeros(block.size(), block.columns());
    for j in 0..block.columns() {
        izip!(double.col_as_slice_mut(j), block.column(j))
            .for_each(|(entry, &value)| *entry = value.into());
    }
    double
}
