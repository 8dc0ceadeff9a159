//! A data set's objects as the results know them.

use std::collections::HashMap;

use itertools::Itertools;

use super::selection::Cell;
use crate::results::{ResultTable, Results, class_order};

pub struct Objects {
    /// The labels in the order in which they are shown.
    pub classes: Vec<String>,
    /// Each class's place among a prediction's scores.
    pub places: Vec<usize>,
    /// Each object's class.
    pub labels: Vec<usize>,
    numbers: HashMap<String, usize>,
    names: Vec<String>,
}

impl Objects {
    pub fn of(results: &Results, dataset: &str) -> Self {
        let rows = results.rows_of(ResultTable::Objects, dataset);
        let as_met = rows.texts("label").unique().map(String::from).collect_vec();
        let places = class_order(&as_met);
        let classes = places.iter().map(|&place| as_met[place].clone()).collect_vec();
        let numbers: HashMap<_, _> = classes.iter().cloned().zip(0..).collect();
        let labels = rows.texts("label").map(|label| numbers[label]).collect();
        Self {
            classes,
            places,
            labels,
            numbers,
            names: rows.texts("name").map(String::from).collect(),
        }
    }

    pub fn class(&self, label: &str) -> Option<usize> {
        self.numbers.get(label).copied()
    }

    pub fn class_sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.classes.len()];
        self.labels.iter().for_each(|&class| sizes[class] += 1);
        sizes
    }

    /// The object's name, or its number where the data have no names.
    pub fn name(&self, object: usize) -> String {
        if self.names[object].is_empty() {
            format!("#{object}")
        } else {
            self.names[object].clone()
        }
    }
}

/// The objects that are prototypes, on each of the cell's splits.
pub fn prototypes(results: &Results, cell: Cell) -> Vec<Vec<usize>> {
    results.rows(ResultTable::Fits, cell).lists("prototypes").collect()
}
