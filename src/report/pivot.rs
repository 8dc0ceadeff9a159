//! Cells arranged with some axes down the rows and the others across.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::selection::Cell;

/// A value on each of some axes, unless the model lacks that axis.
pub type Point<'a> = Vec<Option<&'a str>>;

pub struct Pivot<'a> {
    pub rows: Vec<Point<'a>>,
    pub columns: Vec<Point<'a>>,
    cells: HashMap<Point<'a>, Cell<'a>>,
    shapes: Vec<Vec<bool>>,
}

impl<'a> Pivot<'a> {
    /// Together the axes must tell all `cells` apart.
    pub fn new(cells: &[Cell<'a>], rows: &[&str], columns: &[&str]) -> Self {
        let axes = [rows, columns].concat();
        let placed = cells.iter().map(|&cell| (point(cell, &axes), cell)).collect_vec();
        Self {
            rows: points(cells, rows),
            columns: points(cells, columns),
            shapes: shapes(placed.iter().map(|(point, _)| point)),
            cells: placed.into_iter().collect(),
        }
    }

    /// A model that lacks an axis stands at each of its values.
    pub fn get(&self, row: &Point<'a>, column: &Point<'a>) -> Option<Cell<'a>> {
        let place = [&row[..], column].concat();
        self.shapes.iter().find_map(|shape| self.cells.get(&projected(&place, shape)).copied())
    }

    /// The distinct cells of a row.
    pub fn across(&self, row: &Point<'a>) -> Vec<Cell<'a>> {
        let cells = self.columns.iter().filter_map(|column| self.get(row, column));
        cells.unique_by(|&cell| std::ptr::from_ref(cell)).collect()
    }
}

pub fn point<'a>(cell: Cell<'a>, axes: &[&str]) -> Point<'a> {
    axes.iter().map(|axis| cell.value_on(axis)).collect()
}

/// The points that the cells have, but for those that only lack what another has. Each axis keeps
/// its order within the ones before it.
fn points<'a>(cells: &[Cell<'a>], axes: &[&str]) -> Vec<Point<'a>> {
    let all = cells.iter().map(|cell| point(cell, axes)).unique().collect_vec();
    let shapes = shapes(&all);
    let coarser =
        |point| shapes.iter().map(move |s| projected(point, s)).filter(move |p| p != point);
    let covered: HashSet<_> = all.iter().flat_map(coarser).collect();
    let kept = all.iter().filter(|&point| !covered.contains(point));
    let mut first_seen = HashMap::new();
    let keyed = kept.enumerate().map(|(place, point)| {
        let key = (1..=axes.len()).map(|end| *first_seen.entry(&point[..end]).or_insert(place));
        (key.collect_vec(), point.clone())
    });
    keyed.sorted().map(|(_, point)| point).collect()
}

/// The sets of axes that the points have.
fn shapes<'p>(points: impl IntoIterator<Item = &'p Point<'p>>) -> Vec<Vec<bool>> {
    points.into_iter().map(|point| point.iter().map(Option::is_some).collect()).unique().collect()
}

fn projected<'a>(point: &Point<'a>, shape: &[bool]) -> Point<'a> {
    point.iter().zip(shape).map(|(value, &has)| value.filter(|_| has)).collect()
}
