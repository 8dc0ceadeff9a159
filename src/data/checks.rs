//! Faults of a matrix that would otherwise give plausible but wrong scores.

use super::{File, Kind};
use crate::{
    problem::Result,
    proximity::{MAX_OBJECTS, Matrix, ROUNDING},
};

pub const FILL_IN: &str = "fill it in, or leave out one of the two objects";

/// To single precision. What is too small for it stays above 0, so that [`values`] can tell.
pub fn single(value: f64) -> f32 {
    let rounded = value as f32;
    if rounded == 0.0 && value > 0.0 { f32::from_bits(1) } else { rounded }
}

pub fn count(file: &File, objects: usize) -> Result<()> {
    match objects {
        0..=1 => Err(file.problem("there are fewer than two objects", "check that it is whole")),
        2..=MAX_OBJECTS => Ok(()),
        _ => {
            let cause = format!("{objects} objects are more than the limit of {MAX_OBJECTS}");
            Err(file.problem(cause, "use a sample of them"))
        }
    }
}

pub fn square(file: &File, rows: usize, columns: usize) -> Result<()> {
    if rows != columns {
        let cause = format!("the matrix has {rows} rows and {columns} columns");
        let remedy =
            "give one row and one column per object; from features, compute proximities first";
        return Err(file.problem(cause, remedy));
    }
    count(file, rows)
}

pub fn values(file: &File, matrix: &Matrix, kind: Kind) -> Result<()> {
    if let Some((i, j)) = matrix.position(|value| !value.is_finite()) {
        let cause = format!("no value for objects {i} and {j}: it is {}", matrix.get(i, j));
        return Err(file.problem(cause, FILL_IN));
    }
    both_triangles(file, matrix)?;
    diagonal(file, matrix, kind)?;
    resolution(file, matrix, kind)
}

/// With one triangle left at 0, the order of the file would give the classes away.
fn both_triangles(file: &File, matrix: &Matrix) -> Result<()> {
    let is_zero = |part: &[f32]| part.iter().all(|&value| value == 0.0);
    let upper_is_zero = (0..matrix.size()).all(|j| is_zero(&matrix.column(j)[..j]));
    let lower_is_zero = (0..matrix.size()).all(|j| is_zero(&matrix.column(j)[j + 1..]));
    if upper_is_zero != lower_is_zero {
        let side = if upper_is_zero { "above" } else { "below" };
        let cause = format!("every value {side} the diagonal is 0");
        return Err(file.problem(cause, "mirror the other triangle into it"));
    }
    Ok(())
}

/// The factor that makes larger values mean farther apart.
fn farness(kind: Kind) -> f32 {
    if kind == Kind::Dissimilarity { 1.0 } else { -1.0 }
}

/// A matrix in which every object is farthest from itself is of the other kind.
fn diagonal(file: &File, matrix: &Matrix, kind: Kind) -> Result<()> {
    let is_farthest = |i| {
        let lead = |j| farness(kind) * (matrix.get(i, i) - matrix.get(i, j));
        let leads = || (0..matrix.size()).map(lead);
        leads().all(|lead| lead >= 0.0) && leads().any(|lead| lead > 0.0)
    };
    if (0..matrix.size()).all(is_farthest) {
        let (extreme, other, meaning) = match kind {
            Kind::Dissimilarity => ("largest", "similarity", "more"),
            _ => ("smallest", "dissimilarity", "less"),
        };
        let cause = format!("each row is {extreme} on the diagonal");
        let remedy = format!(
            "if larger means {meaning} alike, set `kind = \"{other}\"`; if not, mend the diagonal"
        );
        return Err(file.problem(cause, remedy));
    }
    Ok(())
}

/// Values that span very many orders of magnitude, such as E-values, would turn into ties.
fn resolution(file: &File, matrix: &Matrix, kind: Kind) -> Result<()> {
    let remedy = "take their logarithms, or rescale them";
    if kind == Kind::Dissimilarity {
        return matrix.position(f32::is_subnormal).map_or(Ok(()), |(i, j)| {
            let cause = format!("values such as that of objects {i} and {j} are below 1e-38");
            Err(file.problem(cause, remedy))
        });
    }
    // `max − value` keeps nothing of values that are far smaller than the diagonal.
    let is_lost = |&j: &usize| {
        let others = || matrix.column(j).iter().enumerate().filter(|&(i, _)| i != j);
        let least = (f32::EPSILON * matrix.get(j, j)).max(f32::MIN_POSITIVE);
        others().all(|(_, value)| value.abs() < least) && others().any(|(_, &value)| value != 0.0)
    };
    if 2 * (0..matrix.size()).filter(is_lost).count() > matrix.size() {
        let cause = "most objects' similarities to all others vanish in single precision";
        return Err(file.problem(cause, remedy));
    }
    Ok(())
}

/// Values that are negative only by rounding, as `1 − cos` often is, become 0.
pub fn not_negative(file: &File, mut matrix: Matrix) -> Result<Matrix> {
    if matrix.position(|value| value < 0.0).is_none() {
        return Ok(matrix);
    }
    let rounding = ROUNDING * matrix.values().iter().copied().fold(0.0, f32::max);
    if let Some((i, j)) = matrix.position(|value| value < -rounding) {
        let cause = format!("the dissimilarity of objects {i} and {j} is negative");
        return Err(file.problem(cause, "the models need values from 0 up; add a constant to all"));
    }
    matrix.values_mut().iter_mut().for_each(|value| *value = value.max(0.0));
    Ok(matrix)
}

/// A notice if two objects are at a negative squared distance, as no true kernel has them.
pub fn negative_distance(file: &File, kernel: &Matrix) -> Option<String> {
    let diagonal: Vec<f32> = (0..kernel.size()).map(|i| kernel.get(i, i)).collect();
    let (i, j) = (0..kernel.size()).find_map(|j| {
        let is_negative = |(own, value): (&f32, &f32)| {
            let mean = own.midpoint(diagonal[j]);
            value - mean > ROUNDING * mean.abs()
        };
        Some((diagonal.iter().zip(kernel.column(j)).position(is_negative)?, j))
    })?;
    let cause =
        format!("objects {j} and {i} are at a negative squared distance, which counts as 0");
    Some(format!("{}: {cause}; set a `correction`, or `kind = \"similarity\"`", file.name))
}

/// Whether nearly all objects are on average farther from their own class than from the rest, which
/// suggests the wrong `kind`. A sample of the objects tells.
pub fn seems_reversed(matrix: &Matrix, kind: Kind, labels: &[usize]) -> bool {
    let is_reversed = |j: usize| {
        let (mut sums, mut counts) = ([0.0; 2], [0.0; 2]);
        for (i, &value) in matrix.column(j).iter().enumerate().filter(|&(i, _)| i != j) {
            let side = usize::from(labels[i] != labels[j]);
            sums[side] += f64::from(farness(kind) * value);
            counts[side] += 1.0;
        }
        sums[0] / counts[0] > sums[1] / counts[1]
    };
    let sample = (0..matrix.size()).step_by(matrix.size().div_ceil(200));
    5 * sample.clone().filter(|&j| is_reversed(j)).count() > 4 * sample.len()
}
