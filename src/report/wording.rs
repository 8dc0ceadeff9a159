//! Metrics, lists and p-values in words.

use std::fmt::Display;

use itertools::Itertools;

use crate::metrics::{Metric, Rate};

pub fn metric_name(metric: Metric) -> String {
    match metric {
        Metric::Accuracy => "accuracy".into(),
        Metric::BalancedAccuracy => "balanced accuracy".into(),
        Metric::Rate(Rate::Jaccard) => "Jaccard index".into(),
        Metric::Rate(Rate::GMeasure) => "G-measure".into(),
        Metric::Rate(Rate::Matthews) => "Matthews correlation".into(),
        Metric::AdjustedRand => "adjusted Rand index".into(),
        Metric::QuantizationError => "quantization error".into(),
        Metric::LogLikelihood => "log-likelihood".into(),
        _ => metric.to_string().to_uppercase(),
    }
}

pub fn quantity(metrics: &[Metric]) -> String {
    match metrics.iter().all(|metric| metric.is_percentage()) {
        true => format!("Test {} in %", and(metrics.iter().copied().map(metric_name))),
        false => format!("Test {}", and(metrics.iter().copied().map(with_unit))),
    }
}

pub fn with_unit(metric: Metric) -> String {
    metric_name(metric) + if metric.is_percentage() { " in %" } else { "" }
}

/// "a, b and c".
pub fn and(items: impl IntoIterator<Item: Display>) -> String {
    match items.into_iter().collect_vec().split_last() {
        None => String::new(),
        Some((only, [])) => only.to_string(),
        Some((last, others)) => format!("{} and {last}", others.iter().format(", ")),
    }
}

pub fn p_value(p: f64) -> String {
    if p < 0.001 { "< 0.001".into() } else { format!("{p:.3}") }
}

pub fn p_equals(p: f64) -> String {
    format!("p = {}", p_value(p)).replace("= <", "<")
}

/// The one phrase that all data sets have, or else each with its data sets.
pub fn with_datasets<'a>(
    phrases: impl Iterator<Item = (String, &'a str)>,
    separator: &str,
) -> Option<String> {
    match &grouped(phrases.unique())[..] {
        [] => None,
        [(only, _)] => Some(only.clone()),
        several => {
            Some(several.iter().map(|(p, d)| format!("{p} ({})", d.join(", "))).join(separator))
        }
    }
}

/// The values of each key, with both in the order in which they come.
pub fn grouped<K: Clone + Eq + std::hash::Hash, V>(
    pairs: impl Iterator<Item = (K, V)>,
) -> Vec<(K, Vec<V>)> {
    let pairs = pairs.collect_vec();
    let keys = pairs.iter().map(|(key, _)| key.clone()).unique().collect_vec();
    let mut groups = pairs.into_iter().into_group_map();
    keys.into_iter().filter_map(|key| groups.remove_entry(&key)).collect()
}
