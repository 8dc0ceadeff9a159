//! The summary in the shape of a paper's table: data sets down, models across.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use crate::{metrics::Metric, results::SummaryRow, spec::Spec};

type Coordinates<'a> = Vec<Option<&'a str>>;

pub struct Pivot<'a> {
    pub metric: Metric,
    /// The metric that settings were chosen by.
    pub criterion: Metric,
    pub published_in: Option<&'a str>,
    pub axes: &'a [&'a str],
    pub models: Vec<&'a str>,
    pub rows: Vec<Row<'a>>,
}

/// A data set with a value on each compared axis.
pub struct Row<'a> {
    pub dataset: &'a str,
    pub coordinates: Coordinates<'a>,
    /// By model. A model that lacks an axis stands in the row of each of its values.
    pub cells: Vec<Option<SummaryRow<'a>>>,
}

impl<'a> Pivot<'a> {
    pub fn new(spec: &'a Spec, metric: Metric, cells: Vec<SummaryRow<'a>>) -> Self {
        let models = cells.iter().map(|cell| cell.model).unique().collect_vec();
        let mut rows = Vec::new();
        for cells in cells.chunk_by(|a, b| a.dataset == b.dataset) {
            let points = cells.iter().map(|cell| &cell.coordinates).unique().collect_vec();
            // The sets of axes that the models have.
            let shapes = points
                .iter()
                .map(|p| Vec::from_iter(p.iter().map(Option::is_some)))
                .unique()
                .collect_vec();
            let projections = |point: &Coordinates<'a>| -> Vec<Coordinates<'a>> {
                let onto = |shape: &Vec<bool>| {
                    point.iter().zip(shape).map(|(value, &has)| value.filter(|_| has)).collect()
                };
                shapes.iter().map(onto).collect()
            };
            let covered: HashSet<_> = (points.iter())
                .flat_map(|&point| projections(point).into_iter().filter(move |p| p != point))
                .collect();
            let by_place: HashMap<_, _> =
                cells.iter().map(|c| ((c.model, &c.coordinates), c)).collect();
            for &point in points.iter().filter(|&&point| !covered.contains(point)) {
                let places = projections(point);
                let cell = |&model| places.iter().find_map(|p| by_place.get(&(model, p)).copied());
                rows.push(Row {
                    dataset: cells[0].dataset,
                    coordinates: point.clone(),
                    cells: models.iter().map(|model| cell(model).cloned()).collect(),
                });
            }
        }
        let (criterion, published_in) = (spec.metrics[0], spec.published_in.as_deref());
        Self { metric, criterion, published_in, axes: &spec.compare, models, rows }
    }

    pub fn cells(&self) -> impl Iterator<Item = &SummaryRow<'a>> + Clone {
        self.rows.iter().flat_map(|row| row.cells.iter().flatten())
    }
}
