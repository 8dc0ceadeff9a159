//! A grid: every combination of its parameters' values.

use std::collections::BTreeSet;

use crate::{
    dag::Key,
    learn::{Setting, Value},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spacing {
    Linear,
    Log,
}

impl Spacing {
    /// `steps` numbers from `first` to `last`.
    pub fn range(self, first: f64, last: f64, steps: usize) -> impl Iterator<Item = f64> {
        // Rounded to twelve digits, so that a step meant to be 0.1 is the 0.1 of a list.
        let rounded = |number: f64| format!("{number:.11e}").parse().expect("a number");
        (0..steps).map(move |step| {
            let share = step as f64 / (steps - 1) as f64;
            let between = |a: f64, b: f64| (1.0 - share) * a + share * b;
            rounded(match self {
                Self::Linear => between(first, last),
                Self::Log => between(first.ln(), last.ln()).exp(),
            })
        })
    }
}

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

    /// `budget` distinct settings drawn at random, in the order of [`settings`](Self::settings),
    /// or all if they are no more. A larger budget draws the same ones first.
    pub fn sample(&self, budget: usize, seed: u64) -> Vec<Setting> {
        if self.size() <= budget {
            return self.settings();
        }
        let mut drawn = BTreeSet::new();
        let mut draws = 0u64..;
        while drawn.len() < budget {
            let draw = draws.next();
            let place = |(name, values): &(&str, Vec<Value>)| {
                (Key::of("draw", (seed, draw, name)).seed() % values.len() as u64) as usize
            };
            drawn.insert(Vec::from_iter(self.0.iter().map(place)));
        }
        let setting = |places: Vec<usize>| {
            let chosen = self.0.iter().zip(places);
            chosen.fold(Setting::default(), |s, ((name, all), place)| {
                s.with(name, all[place].clone())
            })
        };
        drawn.into_iter().map(setting).collect()
    }
}
