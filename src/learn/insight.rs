//! What a model on vectors shows of itself, besides its predictions.

use faer::Mat;
use itertools::{Itertools, iproduct};
use serde::{Deserialize, Serialize};

use crate::proximity::Matrix;

/// The points along each side of the grid on which borders are looked for.
const GRID: usize = 240;

/// A relevance matrix is kept for at most this many features.
pub const MAX_MATRIX_FEATURES: usize = 64;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Insight {
    /// Of each feature. They sum to 1, and local ones are averaged over the prototypes.
    pub relevances: Vec<f64>,
    /// The matrix whose diagonal they are, row after row.
    pub matrix: Vec<f64>,
    /// Each training object's `d⁺` and `d⁻`, under relevances that sum to 1.
    pub distances: Vec<[f32; 2]>,
    /// The longest training vector or prototype, if the margin bound holds for the model.
    pub radius: Option<f64>,
    pub plane: Vec<Mark>,
}

/// A point in the plane of two features, or of a learned projection.
#[derive(Debug, Serialize, Deserialize)]
pub struct Mark {
    pub part: Part,
    pub at: [f32; 2],
    /// From 0 to 1: how much an object counts for the centre that it counts most for.
    pub weight: Option<f32>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Part {
    /// With its number.
    Object(usize),
    /// With its class.
    Prototype(usize),
    /// Where a prototype began.
    Start,
    /// Between two regions.
    Border,
    /// Two standard deviations from a Gaussian's mean.
    Contour,
}

/// All objects and then the `others`, on these two `axes`. With two features, it adds the borders
/// between the `regions` that the objects of a grid fall into.
pub(super) fn plane(
    features: &Matrix,
    axes: &Mat<f64>,
    others: impl Iterator<Item = (Part, Vec<f64>)>,
    regions: impl Fn(&Matrix, &[usize]) -> Vec<usize>,
) -> Vec<Mark> {
    let mark = |(part, point): (Part, Vec<f64>)| {
        let along =
            |axis: usize| axes.row(axis).iter().zip(&point).map(|(a, b)| a * b).sum::<f64>();
        Mark { part, at: [0, 1].map(|axis| along(axis) as f32), weight: None }
    };
    let object =
        |i| (Part::Object(i), (0..features.columns()).map(|f| features.get(i, f).into()).collect());
    let mut marks = (0..features.size()).map(object).chain(others).map(mark).collect_vec();
    if features.columns() == 2 {
        let ends = [0, 1].map(|axis| {
            marks.iter().map(|mark| mark.at[axis]).minmax().into_option().unwrap_or_default()
        });
        let at = |k: usize, axis: usize| {
            let (low, high) = ends[axis];
            low + (high - low) * [k % GRID, k / GRID][axis] as f32 / (GRID - 1) as f32
        };
        let regions =
            regions(&Matrix::of_objects(GRID * GRID, 2, at), &(0..GRID * GRID).collect_vec());
        let neighbours = iproduct!(0..GRID - 1, 0..GRID - 1, [1, GRID])
            .map(|(y, x, step)| (y * GRID + x, y * GRID + x + step));
        let crossings = neighbours.filter(|&(a, b)| regions[a] != regions[b]);
        marks.extend(crossings.map(|(a, b)| Mark {
            part: Part::Border,
            at: [0, 1].map(|axis| at(a, axis).midpoint(at(b, axis))),
            weight: None,
        }));
    }
    marks
}
