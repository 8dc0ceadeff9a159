//! The median classifiers exactly as `docs/methods.md` states them, with nothing remembered from
//! one evaluation to the next. `prototypes` lists the object in each slot.

use itertools::{Itertools, iproduct};
use proxlab::internals::{
    learn::median::{Form, Goal, Objective, Optimizer, Swap},
    metrics::Rate,
};

use crate::samples::Sample;

/// Gains smaller than this are rounding.
pub const ROUNDING: f64 = 1e-9;

pub struct Plain<'a> {
    pub sample: &'a Sample,
    pub objective: Objective,
    pub optimizer: Optimizer,
}

fn ln_sum_exp(values: &[f64]) -> f64 {
    let max = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    max + values.iter().map(|value| (value - max).exp()).sum::<f64>().ln()
}

impl Plain<'_> {
    fn is_own(&self, i: usize, j: usize) -> bool {
        match self.objective {
            Objective::Metric { .. } => self.is_positive(i) == self.is_positive(j),
            _ => self.sample.label(i) == self.sample.label(j),
        }
    }

    pub fn is_positive(&self, i: usize) -> bool {
        self.sample.label(i) == self.sample.labels[0]
    }

    /// The logarithm of a training object's odds of being positive.
    pub fn log_odds(&self, i: usize, prototypes: &[usize], form: Form, sigma: f64) -> f64 {
        let [positive, negative] = [true, false].map(|side| {
            let distances = prototypes
                .iter()
                .filter(|&&j| self.is_positive(j) == side)
                .map(|&j| self.sample.d(i, j));
            match form {
                Form::Glvq => distances.fold(f64::INFINITY, f64::min),
                Form::Rslvq => {
                    ln_sum_exp(&Vec::from_iter(distances.map(|d| -d / (2.0 * sigma * sigma))))
                }
            }
        });
        match form {
            Form::Glvq if positive == negative => 0.0,
            Form::Glvq => (negative - positive) / (positive + negative) / sigma,
            Form::Rslvq => positive - negative,
        }
    }

    /// A measure's terms: each object's share of the numerator over the whole denominator. The two
    /// without a bound are one term.
    fn shares(&self, prototypes: &[usize], goal: Goal, form: Form, sigma: f64) -> Vec<f64> {
        let [positive, negative] = [true, false].map(|side| {
            let objects = self.sample.objects.iter().filter(|&&i| self.is_positive(i) == side);
            Vec::from_iter(objects.map(|&i| self.log_odds(i, prototypes, form, sigma)))
        });
        let Goal::Rate(rate) = goal else {
            let order =
                |(a, b): (&f64, &f64)| if (a - b).abs() < 1e-11 { 0.5 } else { f64::from(a > b) };
            let ordered: f64 = iproduct!(&positive, &negative).map(order).sum();
            return vec![ordered / (positive.len() * negative.len()) as f64];
        };
        let scores = |odds: &[f64], sign: f64| {
            Vec::from_iter(odds.iter().map(|z| 1.0 / (1.0 + (-sign * z).exp())))
        };
        let (hits, rejections) = (scores(&positive, 1.0), scores(&negative, -1.0));
        let [tp, tn, fp, fn_] =
            [&hits, &rejections, &scores(&negative, 1.0), &scores(&positive, -1.0)]
                .map(|all| all.iter().sum::<f64>());
        let (terms, denominator) = match rate {
            Rate::Tpr => (hits, tp + fn_),
            Rate::Tnr => (rejections, tn + fp),
            Rate::Ppv => (hits, tp + fp),
            Rate::Npv => (rejections, tn + fn_),
            Rate::F { beta } => (hits, tp + (beta * beta * fn_ + fp) / (1.0 + beta * beta)),
            Rate::Jaccard => (hits, tp + fn_ + fp),
            Rate::GMeasure => (hits, ((tp + fp) * (tp + fn_)).sqrt()),
            Rate::Matthews => {
                (vec![tp * tn - fp * fn_], ((tp + fp) * (tp + fn_) * (tn + fp) * (tn + fn_)).sqrt())
            }
        };
        terms.iter().map(|term| term / denominator).collect()
    }

    /// Equal distances go to the earlier slot.
    fn nearest(&self, i: usize, prototypes: &[usize]) -> usize {
        let d = |j: usize| self.sample.d(i, j);
        *prototypes.iter().min_by(|&&a, &&b| d(a).total_cmp(&d(b))).unwrap()
    }

    /// `d⁺ / (d⁺ + d⁻)` and `d⁻ / (d⁺ + d⁻)`.
    fn fractions(&self, i: usize, prototypes: &[usize]) -> (f64, f64) {
        let smallest = |own| {
            let side = prototypes.iter().filter(|&&j| self.is_own(i, j) == own);
            side.map(|&j| self.sample.d(i, j)).fold(f64::INFINITY, f64::min)
        };
        let (plus, minus) = (smallest(true), smallest(false));
        if plus + minus == 0.0 {
            (0.5, 0.5)
        } else {
            (plus / (plus + minus), minus / (plus + minus))
        }
    }

    /// `ln q(j|i)` for each slot.
    fn ln_q(&self, i: usize, prototypes: &[usize], sigma: f64) -> Vec<f64> {
        let logits: Vec<_> =
            prototypes.iter().map(|&j| -self.sample.d(i, j) / (2.0 * sigma * sigma)).collect();
        logits.iter().map(|logit| logit - ln_sum_exp(&logits)).collect()
    }

    /// The logarithms of the terms `G`, in the groups within which the weights sum to 1.
    /// A `candidate` counts as the last of equally near prototypes.
    fn ln_terms(&self, prototypes: &[usize], candidate: Option<usize>) -> Vec<Vec<f64>> {
        if let Objective::Metric { goal, form, sigma } = self.objective {
            return vec![
                self.shares(prototypes, goal, form, sigma.unwrap())
                    .iter()
                    .map(|g| g.ln())
                    .collect(),
            ];
        }
        let of_object = |&i: &usize| -> Vec<f64> {
            let (plus, minus) = self.fractions(i, prototypes);
            match self.objective {
                Objective::Rslvq { sigma } => {
                    let slots = prototypes.iter().zip(self.ln_q(i, prototypes, sigma.unwrap()));
                    slots.filter(|&(&j, _)| self.is_own(i, j)).map(|(_, ln_q)| ln_q).collect()
                }
                Objective::Glvq1 { alpha } => {
                    vec![(alpha / 2.0 - plus).ln(), (alpha / 2.0 + minus).ln()]
                }
                Objective::Glvq2 { sigma } => vec![-ln_sum_exp(&[0.0, (plus - minus) / sigma])],
                _ => {
                    let mut own =
                        prototypes.iter().copied().filter(|&j| self.is_own(i, j)).collect_vec();
                    own.sort_by_key(|&j| Some(j) == candidate);
                    let standing = if plus == minus { 0.5 } else { f64::from(plus < minus) };
                    let wins = |j| f64::from(j == self.nearest(i, &own)) * (standing.exp2() - 1.0);
                    prototypes
                        .iter()
                        .map(|&j| (1.0 / prototypes.len() as f64 + wins(j)).ln())
                        .collect()
                }
            }
        };
        let groups: Vec<_> = self.sample.objects.iter().map(of_object).collect();
        if let Objective::Glvq2 { .. } = self.objective { vec![groups.concat()] } else { groups }
    }

    /// `Σ ln ΣG`, which for mNPC counts `ln 2` per correct object; or a measure.
    pub fn objective(&self, prototypes: &[usize]) -> f64 {
        if let Objective::Metric { goal, form, sigma } = self.objective {
            return self.shares(prototypes, goal, form, sigma.unwrap()).iter().sum();
        }
        let sum: f64 = self.ln_terms(prototypes, None).iter().map(|group| ln_sum_exp(group)).sum();
        match self.objective {
            Objective::Npc => sum / 2f64.ln() / self.sample.objects.len() as f64,
            _ => sum,
        }
    }

    /// What the optimizer gains by putting `candidate` into `slot`.
    pub fn gain(&self, prototypes: &[usize], slot: usize, candidate: usize) -> f64 {
        let mut swapped = prototypes.to_vec();
        swapped[slot] = candidate;
        if self.optimizer == Optimizer::Direct {
            return self.objective(&swapped) - self.objective(prototypes);
        }
        let mut gain = 0.0;
        for (old, new) in
            self.ln_terms(prototypes, None).iter().zip(self.ln_terms(&swapped, Some(candidate)))
        {
            let total = ln_sum_exp(old);
            gain += old
                .iter()
                .zip(new)
                .map(|(old, new)| (old - total).exp() * (new - old))
                .sum::<f64>();
        }
        gain
    }

    /// Every `(slot, candidate)` that is a legal swap.
    pub fn swaps(&self, prototypes: &[usize]) -> Vec<(usize, usize)> {
        let free = self.sample.objects.iter().filter(|object| !prototypes.contains(object));
        let pairs =
            free.flat_map(|&candidate| (0..prototypes.len()).map(move |slot| (slot, candidate)));
        pairs.filter(|&(slot, candidate)| self.is_own(prototypes[slot], candidate)).collect()
    }

    pub fn greedy_medoids(&self, per_class: usize) -> Vec<usize> {
        let mut prototypes = Vec::new();
        for class in self.sample.classes() {
            let mut medoids = Vec::new();
            while medoids.len() < per_class.min(class.len()) {
                let cost = |new: usize| -> f64 {
                    let with = [&medoids[..], &[new]].concat();
                    class.iter().map(|&i| self.sample.d(i, self.nearest(i, &with))).sum()
                };
                let free = class.iter().copied().filter(|object| !medoids.contains(object));
                medoids.push(free.min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap());
            }
            prototypes.extend(medoids);
        }
        prototypes
    }

    /// One round of `search = "best"`, which goes by slot, or of `"first"`, which goes by candidate.
    pub fn round(&self, prototypes: &mut [usize], by_slot: bool) -> Vec<Swap> {
        let turns = match by_slot {
            true => Vec::from_iter(0..prototypes.len()),
            false => self.sample.classes().concat(),
        };
        let mut steps = Vec::new();
        for turn in turns {
            let (mut best, mut best_gain) = (None, 0.0);
            for (slot, candidate) in self.swaps(prototypes) {
                if turn == if by_slot { slot } else { candidate }
                    && let gain = self.gain(prototypes, slot, candidate)
                    && gain > best_gain + ROUNDING
                {
                    (best, best_gain) = (Some((slot, candidate)), gain);
                }
            }
            if let Some((slot, added)) = best {
                let removed = std::mem::replace(&mut prototypes[slot], added);
                steps.push(Swap { removed, added });
            }
        }
        steps
    }

    /// The class of test object `i`.
    pub fn predict(&self, i: usize, prototypes: &[usize]) -> usize {
        let Objective::Rslvq { sigma } = self.objective else {
            let d = |j: usize| self.sample.d(i, j);
            let voters = prototypes.iter().filter(|&&j| d(j) == d(self.nearest(i, prototypes)));
            let voters = voters.map(|&j| self.sample.label(j)).collect_vec();
            let votes = voters.iter().counts();
            return *voters
                .iter()
                .find(|class| Some(&votes[class]) == votes.values().max())
                .unwrap();
        };
        let ln_q = self.ln_q(i, prototypes, sigma.unwrap());
        let summed = |j: usize| -> f64 {
            let slots = prototypes.iter().zip(&ln_q).filter(|&(&other, _)| self.is_own(j, other));
            slots.map(|(_, ln_q)| ln_q.exp()).sum()
        };
        let most = prototypes.iter().map(|&j| summed(j)).fold(0.0, f64::max);
        let leaders = prototypes.iter().copied().filter(|&j| summed(j) > most - 1e-12);
        self.sample.label(self.nearest(i, &Vec::from_iter(leaders)))
    }
}
