//! Data from a caller's memory. They are read as the arrays of a file, so they pass its checks.

use ndarray::{AsArray, Dimension};

use super::{
    Metadata,
    format::{Values, Variable},
};

/// A data set's objects in memory, with their labels, for `Run::data`. The
/// data set's `kind` in the spec says what they are.
#[derive(Clone, Debug)]
pub struct Arrays {
    shape: Vec<usize>,
    values: Values,
    labels: Option<Vec<String>>,
    names: Option<Vec<String>>,
    groups: Option<Vec<String>>,
}

impl Arrays {
    /// Copies a matrix of proximities, square or condensed, or features with a row for each object.
    pub fn numbers<'a, T: Copy + Into<f64> + 'a, D: Dimension>(
        array: impl AsArray<'a, T, D>,
    ) -> Self {
        let array = array.into();
        let values = || array.iter().map(|&value| value.into());
        let values = match values().all(|value: f64| f64::from(value as f32) == value) {
            true => Values::Single(values().map(|value| value as f32).collect()),
            false => Values::Double(values().collect()),
        };
        Self::new(array.shape().into(), values)
    }

    /// Copies a string for each object.
    pub fn strings(strings: impl IntoIterator<Item: Into<String>>) -> Self {
        let strings: Vec<_> = strings.into_iter().map(Into::into).collect();
        Self::new(vec![strings.len()], Values::Texts(strings))
    }

    fn new(shape: Vec<usize>, values: Values) -> Self {
        Self { shape, values, labels: None, names: None, groups: None }
    }

    /// Gives each object its label.
    pub fn labels(self, labels: impl IntoIterator<Item: ToString>) -> Self {
        Self { labels: Some(texts(labels)), ..self }
    }

    /// Gives each object its name.
    pub fn names(self, names: impl IntoIterator<Item: ToString>) -> Self {
        Self { names: Some(texts(names)), ..self }
    }

    /// Gives each object its group. No split divides a group.
    pub fn groups(self, groups: impl IntoIterator<Item: ToString>) -> Self {
        Self { groups: Some(texts(groups)), ..self }
    }

    pub(super) fn has_groups(&self) -> bool {
        self.groups.is_some()
    }

    pub(super) fn as_strings(&self) -> Option<&[String]> {
        if let Values::Texts(strings) = &self.values { Some(strings) } else { None }
    }

    pub(super) fn as_variable(&self) -> Variable<'_> {
        Variable {
            name: String::new(),
            shape: self.shape.clone(),
            is_text: self.as_strings().is_some(),
            is_column_major: false,
            load: Box::new(|| Ok(self.values.clone())),
        }
    }

    /// Appends the labels, names and groups to those in `metadata`.
    pub(super) fn annotate(&self, metadata: &mut Metadata) {
        let Metadata { labels, names, groups, .. } = metadata;
        for (all, own) in [(labels, &self.labels), (names, &self.names), (groups, &self.groups)] {
            own.iter().for_each(|own| all.get_or_insert_default().extend_from_slice(own));
        }
    }
}

/// Spaces around a text are dropped, as they are in a file.
fn texts(items: impl IntoIterator<Item: ToString>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string().trim().into()).collect()
}
