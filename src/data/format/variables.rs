//! The named arrays of a NumPy or MATLAB file, and the choice among them.

use itertools::Itertools;

use crate::{
    data::{File, Reading},
    problem::{Problem, Result, listed},
};

pub struct Variables<'a> {
    pub file: &'a File,
    pub list: Vec<Variable<'a>>,
    pub(super) memory: usize,
}

/// An array, whose values come on demand.
pub struct Variable<'a> {
    /// The array's name, which is empty in a file that holds only one.
    pub name: String,
    /// The length of each dimension. A text counts as one element.
    pub shape: Vec<usize>,
    pub is_text: bool,
    pub is_column_major: bool,
    /// Reads the values. An error says why they can't be read, and how to save them.
    pub load: Box<dyn Fn() -> Result<Values, [&'static str; 2]> + 'a>,
}

#[derive(Clone, Debug)]
pub enum Values {
    Single(Vec<f32>),
    Double(Vec<f64>),
    Texts(Vec<String>),
}

impl Variable<'_> {
    /// The array's rows and columns, if it is a matrix of numbers with several of both.
    pub fn sides(&self) -> Option<(usize, usize)> {
        match self.shape[..] {
            [rows, columns] if rows.min(columns) > 1 && !self.is_text => Some((rows, columns)),
            _ => None,
        }
    }

    /// The array's length, if it is a list, a row or a column.
    pub fn length(&self) -> Option<usize> {
        match self.shape[..] {
            [length] | [1, length] | [length, 1] => Some(length),
            _ => None,
        }
    }

    fn describe(&self) -> String {
        let shape = if self.shape.is_empty() { "1".into() } else { self.shape.iter().join(" x ") };
        format!("{} {shape}", self.name).trim().into()
    }
}

/// The number of values in a shape. It saturates, since a damaged header can promise any.
pub(super) fn value_count(shape: &[usize]) -> usize {
    shape.iter().fold(1, |count, &side| count.saturating_mul(side))
}

impl<'a> Variables<'a> {
    /// The array with this `name`, or else the only one that passes the first of `tests` that any
    /// does.
    pub fn choose(
        &self,
        reading: &mut Reading,
        (key, name): (&str, Option<&str>),
        what: &str,
        tests: &[&dyn Fn(&Variable) -> bool],
    ) -> Result<&Variable<'a>> {
        if let Some(name) = name {
            return self.named(name);
        }
        let passing = tests.iter().map(|test| self.list.iter().filter(|v| test(v)).collect_vec());
        match (
            &passing.into_iter().find(|all| !all.is_empty()).unwrap_or_default()[..],
            &self.list[..],
        ) {
            ([only], [_]) => Ok(only),
            // The data may be in an array that can't be read, and must not be replaced by their labels.
            ([], [only]) if !reading.within.annotates(&only.name) => {
                if !only.name.is_empty() {
                    reading.note(
                        self.file,
                        format!("reading `{}`, its only array that can be read", only.name),
                    );
                }
                Ok(only)
            }
            ([only], _) => {
                reading.note(
                    self.file,
                    format!("reading `{}`, its only {what}; `{key}` names one", only.name),
                );
                Ok(only)
            }
            ([], _) => Err(self.absent(what)),
            (several, _) => {
                let names = listed(&several.iter().map(|variable| &variable.name).collect_vec());
                Err(self.file.problem(
                    format!("each of {names} could be the {what}"),
                    format!("name one with `{key}`"),
                ))
            }
        }
    }

    pub fn named(&self, name: &str) -> Result<&Variable<'a>> {
        let found = self.list.iter().find(|variable| variable.name == name);
        found.ok_or_else(|| self.absent(&format!("variable `{name}`")))
    }

    fn absent(&self, what: &str) -> Problem {
        let all = listed(&self.list.iter().map(Variable::describe).collect_vec());
        let remedy = "tables, struct arrays, and sparse, categorical and string arrays are skipped: in MATLAB, \
                      save numbers with `full` and labels with `cellstr`";
        let all = if all.is_empty() { "none can be read".into() } else { all };
        self.file.problem(format!("there is no {what} among its arrays ({all})"), remedy)
    }

    pub fn values(&self, variable: &Variable) -> Result<Values> {
        let count = value_count(&variable.shape);
        self.file.afford(count.saturating_mul(size_of::<f32>()), self.memory)?;
        let values =
            (variable.load)().map_err(|[cause, remedy]| self.problem(variable, cause, remedy))?;
        let found = match &values {
            Values::Single(values) => values.len(),
            Values::Double(values) => values.len(),
            Values::Texts(values) => values.len(),
        };
        if found != count {
            return Err(self.problem(
                variable,
                "has fewer values than its header says",
                "save it again",
            ));
        }
        Ok(values)
    }

    /// A list of labels or names.
    pub fn texts(&self, variable: &Variable) -> Result<Vec<String>> {
        if variable.length().is_none() {
            return Err(self.problem(
                variable,
                "is no list",
                "save one label or name for each object",
            ));
        }
        Ok(match self.values(variable)? {
            Values::Single(values) => values.iter().map(f32::to_string).collect(),
            Values::Double(values) => values.iter().map(f64::to_string).collect(),
            Values::Texts(texts) => texts.iter().map(|text| text.trim().into()).collect(),
        })
    }

    /// The list that a key names, if it names one.
    pub fn texts_named(&self, name: Option<&str>) -> Result<Option<Vec<String>>> {
        name.map(|name| self.texts(self.named(name)?)).transpose()
    }

    pub fn problem(&self, variable: &Variable, cause: &str, remedy: &str) -> Problem {
        self.file.problem(format!("the array `{}` {cause}", variable.describe()), remedy)
    }
}
