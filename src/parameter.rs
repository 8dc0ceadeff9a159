//! Parameters as a measure, a step or a learner declares them, and settings that give each a value.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value as Json, json};

use crate::problem::listed;

/// The value of a parameter that is to follow from the training data.
pub const AUTO: &str = "auto";
/// The value of a count that sets no limit.
pub const ALL: &str = "all";
/// The value of a program's parameter that is not passed on.
pub const UNSET: &str = "unset";

/// Something that a spec may set, to one value or to a list that is tuned.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// Its key in a spec.
    pub name: &'static str,
    /// What a spec is checked against.
    pub domain: Domain,
    /// If this is a word, such as `auto`, a parameter that takes numbers takes that word too.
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

    /// `true` or `false`, by default `false`.
    pub fn flag(name: &'static str, help: &'static str) -> Self {
        Self { name, domain: Domain::Flag, default: Value::Flag(false), help }
    }

    /// A count up to `max`, or by default `all`.
    pub fn limit(name: &'static str, max: usize, help: &'static str) -> Self {
        Self { name, domain: Domain::Count { min: 1, max }, default: ALL.into(), help }
    }
}

/// The values that a parameter takes.
#[derive(Clone, Debug)]
pub enum Domain {
    /// A whole number.
    Count {
        /// The least.
        min: usize,
        /// The most.
        max: usize,
    },
    /// A number above this one.
    Above(f64),
    /// A number from the first to the second.
    Between(f64, f64),
    /// A table of numbers, or numbers in lists that are nested this deep. Its value is a word of JSON.
    Nested(usize),
    /// One of these words.
    Choice(Vec<&'static str>),
    /// True or false.
    Flag,
    /// Of a class or of a proximity.
    Name,
    /// Any one value, as it is written.
    Any,
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Count { min, max } => write!(f, "a whole number from {min} to {max}"),
            Self::Above(limit) => write!(f, "a number above {limit}"),
            Self::Between(least, most) => {
                let [least, most] = [least, most].map(|&end| Value::Number(end));
                write!(f, "a number from {least} to {most}")
            }
            Self::Nested(0) => write!(f, "a table of numbers"),
            Self::Nested(_) => write!(f, "lists of numbers"),
            Self::Choice(words) => write!(f, "one of {}", listed(words)),
            Self::Flag => write!(f, "`true` or `false`"),
            Self::Name => write!(f, "a name"),
            Self::Any => write!(f, "a number, text in quotes, `true` or `false`"),
        }
    }
}

/// A parameter's value.
#[derive(Clone, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
pub enum Value {
    /// Of [`Domain::Count`].
    Count(usize),
    /// Of [`Domain::Above`].
    Number(f64),
    /// A choice, a name, or a word such as `auto`.
    Word(String),
    /// Of [`Domain::Flag`].
    Flag(bool),
    /// A whole number of [`Domain::Any`].
    Integer(i64),
}

impl Value {
    /// In plain JSON.
    pub(crate) fn json(&self) -> Json {
        match self {
            Self::Count(count) => json!(count),
            Self::Number(number) => json!(number),
            Self::Word(word) => json!(word),
            Self::Flag(flag) => json!(flag),
            Self::Integer(integer) => json!(integer),
        }
    }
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
            Self::Flag(flag) => flag.fmt(f),
            Self::Integer(integer) => integer.fmt(f),
        }
    }
}

/// One point of a grid. The typed getters panic on a parameter that was not declared so.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setting(BTreeMap<String, Value>);

impl Setting {
    /// Each parameter with its default.
    pub fn defaults(parameters: &[Parameter]) -> Self {
        Self(parameters.iter().map(|p| (p.name.into(), p.default.clone())).collect())
    }

    /// This setting with one value added or replaced.
    pub fn with(mut self, name: &str, value: Value) -> Self {
        self.0.insert(name.into(), value);
        self
    }

    /// This setting with `other`'s values added, or put in place of its own.
    pub fn merged(mut self, other: &Self) -> Self {
        self.0.extend(other.0.clone());
        self
    }

    /// This setting's values for the parameters that pass `test`.
    pub fn only(&self, test: impl Fn(&str) -> bool) -> Self {
        let kept = self.0.iter().filter(|(name, _)| test(name));
        Self(kept.map(|(name, value)| (name.clone(), value.clone())).collect())
    }

    /// Whatever its type.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name)
    }

    /// In the order of the names.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// A whole number.
    pub fn count(&self, name: &str) -> usize {
        match self.get(name) {
            Some(Value::Count(count)) => *count,
            other => panic!("`{name}` is no count but {other:?}"),
        }
    }

    /// A count, or `None` for `all`.
    pub fn limit(&self, name: &str) -> Option<usize> {
        (self.get(name) != Some(&ALL.into())).then(|| self.count(name))
    }

    /// True or false.
    pub fn flag(&self, name: &str) -> bool {
        match self.get(name) {
            Some(Value::Flag(flag)) => *flag,
            other => panic!("`{name}` is no flag but {other:?}"),
        }
    }

    /// A number, or `None` for `auto`.
    pub fn number(&self, name: &str) -> Option<f64> {
        match self.get(name) {
            Some(Value::Number(number)) => Some(*number),
            Some(Value::Word(word)) if word == AUTO => None,
            other => panic!("`{name}` is no number but {other:?}"),
        }
    }

    /// The value of a [`Domain::Nested`], unless it is the default word.
    pub(crate) fn nested<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_str(&self.get(name)?.to_string()).ok()
    }

    /// The one of the `named` options that was chosen.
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
