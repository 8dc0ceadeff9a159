//! Parameters as a learner declares them, and settings that give each a value.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};

use crate::problem::listed;

/// The value of a parameter that is to follow from the training data.
pub const AUTO: &str = "auto";

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: &'static str,
    pub domain: Domain,
    pub default: Value,
    /// One phrase for the manual.
    pub help: &'static str,
}

impl Parameter {
    /// One of the `named` options, the first by default.
    pub fn choice<T>(name: &'static str, named: &[(&'static str, T)], help: &'static str) -> Self {
        let words: Vec<_> = named.iter().map(|(word, _)| *word).collect();
        Self { name, default: words[0].into(), domain: Domain::Choice(words), help }
    }
}

/// The values that a parameter takes.
#[derive(Clone, Debug)]
pub enum Domain {
    Count {
        min: usize,
        max: usize,
    },
    /// A number above this one, and also [`AUTO`] where that is the default.
    Above(f64),
    Choice(Vec<&'static str>),
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Count { min, max } => write!(f, "a whole number from {min} to {max}"),
            Self::Above(limit) => write!(f, "a number above {limit}"),
            Self::Choice(words) => write!(f, "one of {}", listed(words)),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    Count(usize),
    Number(f64),
    Word(String),
}

impl From<&str> for Value {
    fn from(word: &str) -> Self {
        Self::Word(word.into())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Count(count) => count.fmt(f),
            // Unlike `Display`, `Debug` gives very large and very small numbers an exponent.
            Self::Number(number) => format!("{number:?}").trim_end_matches(".0").fmt(f),
            Self::Word(word) => word.fmt(f),
        }
    }
}

/// One point of a grid. The typed getters panic on a parameter that was not declared so.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setting(BTreeMap<String, Value>);

impl Setting {
    pub fn defaults(parameters: &[Parameter]) -> Self {
        Self(parameters.iter().map(|p| (p.name.into(), p.default.clone())).collect())
    }

    pub fn with(mut self, name: &str, value: Value) -> Self {
        self.0.insert(name.into(), value);
        self
    }

    /// This setting with `other`'s values added, or put in place of its own.
    pub fn merged(mut self, other: &Self) -> Self {
        self.0.extend(other.0.clone());
        self
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }

    pub fn count(&self, name: &str) -> usize {
        match self.get(name) {
            Some(Value::Count(count)) => *count,
            other => panic!("`{name}` is no count but {other:?}"),
        }
    }

    /// `None` for [`AUTO`].
    pub fn number(&self, name: &str) -> Option<f64> {
        match self.get(name) {
            Some(Value::Number(number)) => Some(*number),
            Some(Value::Word(word)) if word == AUTO => None,
            other => panic!("`{name}` is no number but {other:?}"),
        }
    }

    pub fn choice<T: Copy>(&self, name: &str, named: &[(&str, T)]) -> T {
        let chosen = named.iter().find(|(word, _)| self.get(name) == Some(&Value::from(*word)));
        chosen.unwrap_or_else(|| panic!("`{name}` is none of its options")).1
    }
}

/// `name=value`, with spaces between.
impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let pairs: Vec<_> = self.iter().map(|(name, value)| format!("{name}={value}")).collect();
        f.write_str(&pairs.join(" "))
    }
}
