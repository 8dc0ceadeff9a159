//! A grid: every combination of its parameters' values.

use crate::learn::{Setting, Value};

/// Each parameter with its values; one with several is an axis.
#[derive(Clone, Debug, Default)]
pub struct Grid(pub Vec<(&'static str, Vec<Value>)>);

impl Grid {
    /// The number of settings, or `usize::MAX` if there are more.
    pub fn size(&self) -> usize {
        self.0.iter().fold(1, |size, (_, values)| size.saturating_mul(values.len()))
    }

    /// The first parameter varies slowest.
    pub fn settings(&self) -> Vec<Setting> {
        self.0.iter().fold(vec![Setting::default()], |settings, (name, values)| {
            let extend = |setting: Setting| {
                values.iter().map(move |value| setting.clone().with(name, value.clone()))
            };
            settings.into_iter().flat_map(extend).collect()
        })
    }
}
