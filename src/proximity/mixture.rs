//! Several dissimilarities on the same objects, mixed into one.

use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use super::Matrix;
use crate::lanes::{add_scaled, dot, vectorised};

/// The most components.
pub const MAX_COMPONENTS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mixing {
    Equal,
    /// `Σ λ d`, with `λ = ω²`.
    Linear,
    /// `‖Ω d‖²`.
    Bilinear,
}

impl Mixing {
    pub const NAMED: [(&str, Self); 3] =
        [("equal", Self::Equal), ("linear", Self::Linear), ("bilinear", Self::Bilinear)];
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mixture {
    pub mixing: Mixing,
    /// What each component is multiplied by first.
    scales: Vec<f64>,
    /// `ω`, or `Ω` row after row. Their squares sum to 1.
    roots: Vec<f64>,
}

impl Mixture {
    /// With equal weights. Each component gets the mean 1 among the objects of `basis`, if any.
    pub fn new(mixing: Mixing, components: &[&Matrix], basis: &[usize]) -> Self {
        let scale = |matrix: &&Matrix| {
            let mut rows = vec![0.0; matrix.size()];
            basis.iter().for_each(|&j| add_scaled(&mut rows, 1.0, matrix.column(j)));
            let sum: f64 = basis.iter().map(|&i| rows[i]).sum();
            if sum > 0.0 { basis.len().pow(2) as f64 / sum } else { 1.0 }
        };
        let count = components.len();
        let roots = match mixing {
            Mixing::Bilinear => {
                (0..count * count).map(|k| f64::from(k % (count + 1) == 0)).collect()
            }
            _ => vec![1.0; count],
        };
        Self {
            mixing,
            scales: components.iter().map(scale).collect(),
            roots: of_unit_length(roots),
        }
    }

    /// `λ`, which sums to 1; or `ΩᵀΩ` row after row, whose trace is 1.
    pub fn weights(&self) -> Vec<f64> {
        let count = self.scales.len();
        let entry =
            |(k, l): (usize, usize)| self.roots.chunks(count).map(|row| row[k] * row[l]).sum();
        match self.mixing {
            Mixing::Bilinear => (0..count).cartesian_product(0..count).map(entry).collect(),
            _ => (0..count).map(|k| entry((k, k))).collect(),
        }
    }

    /// Fills only these `columns` of `mixed`, which has the shape of the `components`.
    pub fn fill(
        &self,
        mixed: &mut Matrix,
        components: &[&Matrix],
        columns: &[usize],
    ) -> Result<(), String> {
        let (mut sums, mut parts) = (vec![0.0; mixed.size()], vec![0.0; mixed.size()]);
        for &j in columns {
            self.mix(
                &components.iter().map(|matrix| matrix.column(j)).collect_vec(),
                &mut sums,
                &mut parts,
            );
            let is_finite = vectorised(
                #[inline(always)]
                || {
                    let mut is_finite = true;
                    for (entry, &sum) in izip!(mixed.column_mut(j), &sums) {
                        *entry = sum as f32;
                        is_finite &= entry.is_finite();
                    }
                    is_finite
                },
            );
            if !is_finite {
                return Err(format!("the mixture for object {j} is beyond single precision"));
            }
        }
        Ok(())
    }

    /// Sets `sums` to the mixture of the `components`' values. `parts` is room for as many.
    pub fn mix(&self, components: &[&[f32]], sums: &mut [f64], parts: &mut [f64]) {
        sums.fill(0.0);
        if self.mixing != Mixing::Bilinear {
            for (values, root, scale) in izip!(components, &self.roots, &self.scales) {
                add_scaled(sums, root * root * scale, values);
            }
            return;
        }
        for row in self.roots.chunks(self.scales.len()) {
            self.project(row, components, parts);
            vectorised(
                #[inline(always)]
                || {
                    for (sum, part) in izip!(&mut *sums, &*parts) {
                        *sum += part * part;
                    }
                },
            );
        }
    }

    /// The direction in which the roots raise `Σ slope · mixture` fastest, if there is any.
    pub fn ascent(&self, components: &[&[f32]], slopes: &[f64]) -> Option<Vec<f64>> {
        let by_component = |factors: &[f64]| {
            izip!(components, &self.scales)
                .map(|(values, scale)| scale * dot(factors, values))
                .collect_vec()
        };
        let of_row = |row: &[f64]| {
            let mut parts = vec![0.0; slopes.len()];
            self.project(row, components, &mut parts);
            izip!(&mut parts, slopes).for_each(|(part, slope)| *part *= slope);
            by_component(&parts)
        };
        let mut gradient = match self.mixing {
            Mixing::Equal => return None,
            Mixing::Linear => {
                izip!(by_component(slopes), &self.roots).map(|(sum, root)| sum * root).collect_vec()
            }
            Mixing::Bilinear => self.roots.chunks(self.scales.len()).flat_map(of_row).collect(),
        };
        // The roots keep their length, so only what turns them counts.
        let outward = dot(&gradient, &self.roots);
        izip!(&mut gradient, &self.roots).for_each(|(part, root)| *part -= outward * root);
        dot(&gradient, &gradient).is_normal().then(|| of_unit_length(gradient))
    }

    /// With the roots moved this far in a `direction`.
    pub fn moved(&self, direction: &[f64], step: f64) -> Self {
        let roots = izip!(&self.roots, direction).map(|(root, part)| root + step * part).collect();
        Self { roots: of_unit_length(roots), ..self.clone() }
    }

    fn project(&self, row: &[f64], components: &[&[f32]], parts: &mut [f64]) {
        parts.fill(0.0);
        for (values, root, scale) in izip!(components, row, &self.scales) {
            add_scaled(parts, root * scale, values);
        }
    }
}

fn of_unit_length(values: Vec<f64>) -> Vec<f64> {
    let length = dot(&values, &values).sqrt();
    values.into_iter().map(|value| value / length).collect()
}
