//! An axis: where values lie on it, and which of them are round.

use itertools::Itertools;

use crate::metrics::Metric;
use plotters::coord::{ranged1d::Ranged, types::RangedCoordf64};

use super::{widest, width};

#[derive(Clone)]
pub struct Axis {
    pub title: String,
    pub(super) scale: Scale,
    /// Named stretches of these sizes, from the left or from the top. An axis of numbers has none.
    pub(super) bands: Vec<(String, f64)>,
    ends: [f64; 2],
    /// Which numbers a tick can have.
    is_possible: fn(f64) -> bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scale {
    Linear,
    Log,
    /// Band number `i` is from `i` to `i + 1`, whatever its size.
    Names,
    /// Named bands too, but with the ticks between them.
    Blocks,
}

impl Axis {
    pub fn between(title: impl Into<String>, [low, high]: [f64; 2]) -> Self {
        let reach = match high - low > 1e-9 * high.abs().max(low.abs()) {
            true => 0.0,
            false if high == 0.0 => 1.0,
            false => 0.01 * high.abs(),
        };
        let ends = [low - reach, high + reach];
        Self {
            title: title.into(),
            scale: Scale::Linear,
            bands: Vec::new(),
            ends,
            is_possible: |_| true,
        }
    }

    /// An axis with some room around the `values`.
    pub fn around(title: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite());
        let (low, high) = finite.minmax().into_option().unwrap_or((0.0, 1.0));
        let room = 0.05 * (high - low);
        Self::between(title, [low - room, high + room])
    }

    /// The `values` must be above 0.
    pub fn logarithmic(title: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        Self { scale: Scale::Log, ..Self::around(title, values.into_iter().map(f64::log10)) }
    }

    pub fn whole(self) -> Self {
        Self { is_possible: |value| (value - value.round()).abs() < 1e-6, ..self }
    }

    pub fn of_scores(self, metric: Metric) -> Self {
        if metric.is_percentage() {
            Self { is_possible: |value| value < 100.0 + 1e-6, ..self }
        } else {
            self
        }
    }

    pub fn names(title: impl Into<String>, names: impl IntoIterator<Item = String>) -> Self {
        let bands = names.into_iter().map(|name| (name, 1.0)).collect();
        Self { scale: Scale::Names, bands, ..Self::between(title, [0.0, 1.0]) }
    }

    /// Named groups of these sizes.
    pub fn blocks(bands: Vec<(String, f64)>) -> Self {
        Self { scale: Scale::Blocks, bands, ..Self::between("", [0.0, 1.0]) }
    }

    /// The value's place as a share of the axis, from its left or lower end.
    pub(super) fn share(&self, value: f64, is_vertical: bool) -> f64 {
        if !self.bands.is_empty() {
            let passed = |(band, (_, size)): (usize, &(_, f64))| {
                size * (value - band as f64).clamp(0.0, 1.0)
            };
            let share = self.bands.iter().enumerate().map(passed).sum::<f64>() / self.size();
            return if is_vertical { 1.0 - share } else { share };
        }
        let value = if self.scale == Scale::Log { value.log10() } else { value };
        ((value - self.ends[0]) / (self.ends[1] - self.ends[0])).clamp(0.0, 1.0)
    }

    /// The size of all bands together.
    pub(super) fn size(&self) -> f64 {
        self.bands.iter().map(|(_, size)| size).sum()
    }

    /// About `most` round values or fewer, each with its text.
    pub(super) fn round_values(&self, most: usize) -> Vec<(f64, String)> {
        let [low, high] = self.ends;
        let linear = |low: f64, high: f64| RangedCoordf64::from(low..high).key_points(most);
        let mut values = match self.scale {
            Scale::Log if high - low < 0.7 => linear(10f64.powf(low), 10f64.powf(high)),
            Scale::Log => {
                let within = |factors: &[f64], stride: i32| {
                    let powers =
                        (low.floor() as i32..=high.floor() as i32).filter(|p| p % stride == 0);
                    let values = powers.cartesian_product(factors).map(|(p, f)| f * 10f64.powi(p));
                    values.filter(|value| (low..=high).contains(&value.log10())).collect_vec()
                };
                let finer = [within(&[1.0, 2.0, 5.0], 1), within(&[1.0, 3.0], 1)];
                let mut choices =
                    finer.into_iter().chain((1..).map(|stride| within(&[1.0], stride)));
                choices.find(|values| values.len() <= most).unwrap_or_default()
            }
            _ => linear(low, high),
        };
        values.retain(|&value| (self.is_possible)(value));
        let texts = spelt(&values, self.scale == Scale::Log);
        values.into_iter().zip(texts).collect()
    }
}

/// The ticks' labels: powers of ten if some would be long, and on a linear axis with equal decimals.
fn spelt(values: &[f64], is_log: bool) -> Vec<String> {
    let largest = values.iter().fold(0.0, |most, value| value.abs().max(most));
    let rounded = |&value: &f64| match value.abs() <= 1e-9 * largest && !is_log {
        true => 0.0,
        false => format!("{value:.10e}").parse().unwrap_or(value),
    };
    let values = values.iter().map(rounded).collect_vec();
    let plain = values.iter().map(f64::to_string).collect_vec();
    let powers = values.iter().map(|&value| with_power(value)).collect_vec();
    let decimals = plain.iter().filter_map(|text| Some(text.split_once('.')?.1.len())).max();
    let texts = match decimals {
        _ if widest(&plain) > widest(&powers).max(width("−0.000")) => powers,
        Some(decimals) if !is_log => {
            values.iter().map(|value| format!("{value:.decimals$}")).collect()
        }
        _ => plain,
    };
    texts.iter().map(|text| text.replace('-', "−")).collect()
}

fn with_power(value: f64) -> String {
    let text = format!("{value:e}");
    let (factor, exponent) = text.split_once('e').unwrap_or_default();
    let raise = |symbol| "-0123456789".find(symbol).and_then(|at| "⁻⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(at));
    let exponent: String = exponent.chars().filter_map(raise).collect();
    match factor {
        "0" => factor.into(),
        "1" => format!("10{exponent}"),
        _ => format!("{factor}·10{exponent}"),
    }
}
