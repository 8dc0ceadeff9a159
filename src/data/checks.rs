//! Faults of a matrix that would otherwise give plausible but wrong scores.

use super::{File, Kind};
use crate::{
    problem::{Result, counted},
    proximity::{MAX_OBJECTS, Matrix, ROUNDING},
};

pub const FILL_IN: &str = "fill it in, or leave out one of the two objects";

/// Rounds to single precision. A value too small for that stays above 0, so it can be told from 0.
pub fn single(value: f64) -> f32 {
    let rounded = value as f32;
    if rounded == 0.0 && value > 0.0 { f32::from_bits(1) } else { rounded }
}

pub fn count(file: &File, objects: usize) -> Result<()> {
    if objects < 2 {
        return Err(file.problem("there are fewer than two objects", "check that it is whole"));
    }
    at_most(file, objects)
}

pub fn at_most(file: &File, objects: usize) -> Result<()> {
    if objects > MAX_OBJECTS {
        let cause = format!("{objects} objects are more than the limit of {MAX_OBJECTS}");
        return Err(file.problem(cause, "use a sample of them"));
    }
    Ok(())
}

/// Refuses a matrix of this `size` that `memory` can't hold, before it is allocated.
pub fn room(file: &File, size: usize, memory: usize) -> Result<()> {
    count(file, size)?;
    file.afford(Matrix::memory(size), memory)
}

pub fn square(file: &File, rows: usize, columns: usize) -> Result<()> {
    if rows != columns {
        let cause = format!("the matrix has {rows} rows and {columns} columns");
        let remedy = "give one row and one column per object, or set `kind = \"vectors\"` if these are features";
        return Err(file.problem(cause, remedy));
    }
    count(file, rows)
}

/// Tells whether the blank triangle is the upper one, if just one is all 0 or all missing.
pub fn blank_triangle(size: usize, entry: impl Fn(usize, usize) -> f32) -> Option<bool> {
    let is_blank = |value: f32| value == 0.0 || value.is_nan();
    let upper_is_blank = (0..size).all(|j| (0..j).all(|i| is_blank(entry(i, j))));
    let lower_is_blank = (0..size).all(|j| (j + 1..size).all(|i| is_blank(entry(i, j))));
    (upper_is_blank != lower_is_blank).then_some(upper_is_blank)
}

/// Mirrors one triangle if the other is blank, and says so. Left as it is, the order of the file
/// would give the classes away.
pub fn complete(file: &File, matrix: &mut Matrix) -> Option<String> {
    blank_triangle(matrix.size(), |i, j| matrix.get(i, j)).map(|upper_is_blank| {
        matrix.for_mirrored_pairs(|upper, lower| {
            [*upper, *lower] = [if upper_is_blank { *lower } else { *upper }; 2]
        });
        let side = if upper_is_blank { "above" } else { "below" };
        format!(
            "{}: there is nothing {side} the diagonal, so the other triangle is mirrored",
            file.name
        )
    })
}

pub fn values(file: &File, matrix: &Matrix, names: Option<&[String]>) -> Result<()> {
    matrix.position(|value| !value.is_finite()).map_or(Ok(()), |(i, j)| {
        let name = |object: usize| names.and_then(|names| names.get(object).cloned());
        let [a, b] =
            [i.min(j), i.max(j)].map(|object| name(object).unwrap_or(format!("object {object}")));
        let why = if matrix.get(i, j).is_nan() { "" } else { ": it is not finite" };
        Err(file.problem(format!("no value for {a} and {b}{why}"), FILL_IN))
    })
}

/// Refuses a matrix that can't be of this `kind`, mends what is only rounding, and gives notices.
pub fn of_kind(file: &File, matrix: &mut Matrix, kind: Kind) -> Result<Vec<String>> {
    let subnormal = (kind == Kind::Dissimilarity).then(|| matrix.position(f32::is_subnormal));
    plausible(file, kind, matrix.size(), |i, j| matrix.get(i, j), subnormal.flatten())?;
    let has_negatives = kind == Kind::Dissimilarity && matrix.position(|v| v < 0.0).is_some();
    let largest = has_negatives.then(|| matrix.values().iter().copied().fold(0.0, f32::max));
    let mut asymmetry = Asymmetry::default();
    matrix.for_mirrored_pairs(|a, b| asymmetry.add(*a, *b));
    let mut notices = Vec::from_iter(asymmetry.evening_out(file, matrix.size()));
    if !notices.is_empty() {
        matrix.for_mirrored_pairs(|a, b| [*a, *b] = [a.midpoint(*b); 2]);
    }
    if let Some(largest) = largest {
        round_up_to_zero(matrix, largest);
    }
    if kind == Kind::Kernel {
        notices.extend(negative_distance(file, matrix));
    }
    Ok(notices)
}

/// How a matrix's values differ from their mirror images. Two that were equal before rounding can
/// differ in the last of the decimals that a file has.
#[derive(Default)]
pub struct Asymmetry {
    differing: usize,
    pub is_beyond_rounding: bool,
}

impl Asymmetry {
    #[inline]
    pub fn add(&mut self, a: f32, b: f32) {
        let (gap, size) = ((a - b).abs(), a.abs().max(b.abs()));
        if gap > ROUNDING * size && !self.is_beyond_rounding {
            let is_last_decimal =
                [1e-3, 1e-4, 1e-5, 1e-6].iter().any(|unit| (gap - unit).abs() <= ROUNDING * size);
            self.is_beyond_rounding = gap > 1e-5 * size && !(is_last_decimal && gap < 0.05 * size);
            self.differing += 1;
        }
    }

    /// A notice if each pair is to get its mean: few pairs differ, and all only by rounding.
    pub fn evening_out(&self, file: &File, size: usize) -> Option<String> {
        let is_few = (1..=size.pow(2) / 20).contains(&self.differing);
        (is_few && !self.is_beyond_rounding).then(|| {
            let values = counted(self.differing, "value");
            format!(
                "{}: {values} differ from their mirror images by rounding, and get the mean",
                file.name
            )
        })
    }
}

/// The factor that makes larger values mean farther apart.
fn farness(kind: Kind) -> f32 {
    if kind == Kind::Dissimilarity { 1.0 } else { -1.0 }
}

/// Refuses a matrix with these entries that is of the other kind, or too fine for single precision.
/// `subnormal` is the place of such a value, if it has one.
pub fn plausible(
    file: &File,
    kind: Kind,
    size: usize,
    entry: impl Fn(usize, usize) -> f32,
    subnormal: Option<(usize, usize)>,
) -> Result<()> {
    // A matrix in which every object is farthest from itself is of the other kind.
    let is_farthest = |i| {
        let lead = |j| farness(kind) * (entry(i, i) - entry(i, j));
        let leads = || (0..size).map(lead);
        leads().all(|lead| lead >= 0.0) && leads().any(|lead| lead > 0.0)
    };
    if (0..size).all(is_farthest) {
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

    // Values that span very many orders of magnitude, such as E-values, would turn into ties.
    let remedy = "take their logarithms, or rescale them";
    if kind == Kind::Dissimilarity {
        return subnormal.map_or(Ok(()), |(i, j)| {
            let cause = format!("values such as that of objects {i} and {j} are below 1e-38");
            Err(file.problem(cause, remedy))
        });
    }
    // `max − value` keeps nothing of values that are far smaller than the diagonal.
    let is_lost = |&j: &usize| {
        let others = || (0..size).filter(|&i| i != j).map(|i| entry(i, j));
        let least = (f32::EPSILON * entry(j, j)).max(f32::MIN_POSITIVE);
        others().all(|value| value.abs() < least) && others().any(|value| value != 0.0)
    };
    if 2 * (0..size).filter(is_lost).count() > size {
        let cause = "most objects' similarities to all others vanish in single precision";
        return Err(file.problem(cause, remedy));
    }
    Ok(())
}

/// Values that are negative only by rounding, as `1 − cos` often is, become 0.
pub fn round_up_to_zero(matrix: &mut Matrix, largest: f32) {
    let rounding = -ROUNDING * largest..0.0;
    matrix
        .values_mut()
        .iter_mut()
        .filter(|value| rounding.contains(*value))
        .for_each(|value| *value = 0.0);
}

/// A notice if two objects are at a negative squared distance, as no true kernel has them.
fn negative_distance(file: &File, kernel: &Matrix) -> Option<String> {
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
