//! One cell's results on one metric, as a report reads them.

use std::{cell::OnceCell, ops::Deref, rc::Rc};

use itertools::{Itertools, izip};

use super::{
    Approximation, ResolvedCandidate, ResolvedCell, ResolvedDataset, ResultTable, Results, Status,
    SummaryRow,
};
use crate::{
    eval::{Sample, TestSets},
    learn::ALL,
    metrics::{Cluster, Metric, Prediction},
    spec::{
        Published, TRAIN_SIZE,
        exhibits::{DATASET, METRIC, MODEL},
    },
};

/// A row of the summary, with what the other tables say of it.
pub struct ScoredCell<'a> {
    row: SummaryRow,
    pub dataset: &'a str,
    pub model: &'a str,
    /// The compared axes, and the cell's value on each that its model has.
    pub axes: &'a [String],
    pub(super) coordinates: Vec<Option<String>>,
    metric_name: String,
    pub data: &'a ResolvedDataset,
    pub design: &'a ResolvedCell,
    /// The cell's published values, whatever the metric.
    pub publication: Option<&'a Published>,
    /// The score of always answering the most frequent class.
    pub chance: Option<f64>,
    results: &'a Results,
    /// The data set's splits, unless no model has finished on it.
    pub(super) evaluation: Option<Rc<Evaluation>>,
    sample: OnceCell<Option<Sample>>,
}

/// A data set's splits, with the labels of its classes.
pub(super) struct Evaluation {
    pub sets: TestSets,
    classes: Vec<String>,
    most_frequent: Vec<usize>,
}

impl Deref for ScoredCell<'_> {
    type Target = SummaryRow;

    fn deref(&self) -> &SummaryRow {
        &self.row
    }
}

impl<'a> ScoredCell<'a> {
    pub fn value_on(&self, axis: &str) -> Option<&str> {
        match axis {
            DATASET => Some(self.dataset),
            MODEL => Some(self.model),
            METRIC => Some(&self.metric_name),
            _ => (self.coordinates[self.axes.iter().position(|other| other == axis)?].as_deref())
                .or((axis == TRAIN_SIZE).then_some(ALL)),
        }
    }

    /// Published values are accuracies.
    pub fn published(&self) -> Option<&'a Published> {
        self.publication.filter(|_| self.metric == Metric::Accuracy)
    }

    /// The class that [`chance`](Self::chance) answers, unless several are equally frequent.
    pub fn most_frequent_class(&self) -> Option<&str> {
        let Evaluation { classes, most_frequent, .. } = self.evaluation.as_deref()?;
        Some(&classes[*most_frequent.iter().exactly_one().ok()?])
    }

    /// The sample for intervals and tests. A pooled score has none, since it comes from many fits.
    pub fn sample(&self) -> Option<&Sample> {
        let sample = || {
            self.mean.filter(|_| !self.pooled)?;
            let rows = self.results.rows(ResultTable::Scores, self);
            let scores = rows.numbers_where("value", (METRIC, &self.metric_name));
            let scores = scores.iter().collect_vec();
            self.evaluation.as_ref()?.sets.sample(self.metric, &scores, || self.predictions())
        };
        self.sample.get_or_init(sample).as_ref()
    }

    /// The confidence interval of the mean.
    pub fn interval(&self, alpha: f64) -> Option<[f64; 2]> {
        self.sample()?.interval(alpha)
    }

    /// What one of the cell's candidates approximates.
    pub fn approximation(&self, candidate: &ResolvedCandidate) -> Approximation {
        let size = self.value_on(TRAIN_SIZE).and_then(|size| size.parse().ok());
        let smallest_test = || self.evaluation.as_ref()?.sets.splits.iter().map(Vec::len).min();
        let size = size.or_else(|| Some(self.data.objects? - smallest_test()?));
        Approximation::of(&candidate.setting, size)
    }

    /// The predictions of each finished split. Of a cluster, the results hold only the number.
    pub(super) fn predictions(&self) -> Vec<Vec<Prediction>> {
        let Some(evaluation) = &self.evaluation else { return Vec::new() };
        let classes = evaluation.classes.iter().map(String::as_str).zip(0..).into_group_map();
        let rows = self.results.rows(ResultTable::Predictions, self);
        let given = izip!(
            rows.texts("predicted"),
            rows.lists("class_scores"),
            rows.optional_counts("cluster")
        );
        rows.by_split(given.map(|(label, scores, cluster)| Prediction {
            class: classes[label][0],
            scores,
            cluster: cluster.map(|number| Cluster {
                number,
                error: f64::NAN,
                log_likelihood: None,
            }),
        }))
    }
}

impl Results {
    /// All cells, in the order of the summary. Published values are left for a spec to give.
    pub fn cells(&self) -> Vec<ScoredCell<'_>> {
        let (summary, spec) = (self.frame(ResultTable::Summary), &self.record.spec);
        let mut cells = Vec::new();
        for data in &spec.datasets {
            let first = cells.len();
            for (design, metric) in data.design.cells.iter().cartesian_product(&spec.metrics) {
                let coordinate = |axis: &String| Some(design.coordinates.get(axis)?.to_string());
                cells.push(ScoredCell {
                    row: SummaryRow::read(summary, cells.len()).expect("a row that a run wrote"),
                    dataset: &data.design.name,
                    model: &design.model,
                    axes: &spec.compare,
                    coordinates: spec.compare.iter().map(coordinate).collect(),
                    metric_name: metric.to_string(),
                    data,
                    design,
                    publication: None,
                    chance: None,
                    results: self,
                    evaluation: None,
                    sample: OnceCell::new(),
                });
            }
            let own = &mut cells[first..];
            let Some(finished) = own.iter().find(|cell| cell.status == Status::Ok) else {
                continue;
            };
            let evaluation = Rc::new(self.evaluation(finished));
            let chance = |cell: &ScoredCell| {
                evaluation
                    .sets
                    .chance(cell.metric, cell.pooled)
                    .filter(|_| evaluation.classes.len() > 1)
            };
            let levels = own[..spec.metrics.len()].iter().map(chance).collect_vec();
            for (cell, &level) in own.iter_mut().zip(levels.iter().cycle()) {
                (cell.evaluation, cell.chance) = (Some(evaluation.clone()), level);
            }
        }
        cells
    }

    /// Reads a data set's splits from a `cell` on which they have all finished.
    fn evaluation(&self, cell: &ScoredCell) -> Evaluation {
        let (objects, design) =
            (self.rows_of(ResultTable::Objects, cell.dataset), &cell.data.design);
        let (labels, classes) = crate::data::encode(objects.texts("label"));
        let predictions = self.rows(ResultTable::Predictions, cell);
        let splits = predictions.by_split(predictions.counts("object"));
        let groups =
            match self.rows_of(ResultTable::Groups, cell.dataset).counts("group").collect_vec() {
                stored if !stored.is_empty() => stored,
                _ if design.has_groups => never_divided(&splits, labels.len()),
                _ => (0..labels.len()).collect(),
            };
        let positive = classes.iter().position(|class| Some(class) == design.positive.as_ref());
        let sets = TestSets { labels, groups, positive, splits, seed: self.record.spec.seed };
        Evaluation { most_frequent: sets.most_frequent(), sets, classes }
    }
}

/// Format 1 did not store the groups. The objects that no split divides stand in for them: those
/// sets are no more than the groups, so they overstate no evidence.
fn never_divided(splits: &[Vec<usize>], objects: usize) -> Vec<usize> {
    let mut tested_in = vec![Vec::new(); objects];
    for (split, test) in splits.iter().enumerate() {
        test.iter().for_each(|&object| tested_in[object].push(split));
    }
    let numbers = tested_in.iter().unique().zip(0..).into_group_map();
    tested_in.iter().map(|splits| numbers[splits][0]).collect()
}
