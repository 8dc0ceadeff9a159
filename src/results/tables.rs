//! The tables of a results folder, in the order of the spec, then of splits, then of objects.

use itertools::Itertools;
use polars::prelude::*;

use super::{CellOutcome, Choice, DatasetOutcome, SummaryRow};
use crate::{
    data::Dataset,
    eval::{Scorer, Split, selection::Select},
    learn::insight::{Mark, Part},
    metrics::{Metric, Prediction},
    spec::{
        Cell, Spec,
        exhibits::{self, Plot},
    },
};

/// With more classes than this, their scores can be most of the folder's size. Then only a spec
/// that uses them gets them.
const FEW_CLASSES: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResultTable {
    Summary,
    Scores,
    Predictions,
    Fits,
    Tuning,
    Traces,
    Margins,
    Planes,
    Objects,
    Groups,
}

impl ResultTable {
    pub const ALL: [Self; 10] = [
        Self::Summary,
        Self::Scores,
        Self::Predictions,
        Self::Fits,
        Self::Tuning,
        Self::Traces,
        Self::Margins,
        Self::Planes,
        Self::Objects,
        Self::Groups,
    ];

    pub fn file(self) -> &'static str {
        match self {
            Self::Summary => "summary.csv",
            Self::Scores => "scores.csv",
            Self::Predictions => "predictions.csv",
            Self::Fits => "fits.csv",
            Self::Tuning => "tuning.csv",
            Self::Traces => "traces.csv",
            Self::Margins => "margins.csv",
            Self::Planes => "planes.csv",
            Self::Objects => "objects.csv",
            Self::Groups => "groups.csv",
        }
    }
}

/// A split on which a cell's fits finished.
#[derive(Clone, Copy)]
struct Finished<'a> {
    /// The cell's number.
    number: usize,
    cell: &'a Cell,
    data: &'a Dataset,
    scorer: Scorer<'a>,
    split: &'a Split,
    choice: &'a Choice<'a>,
}

/// A column with one `value` for each of `rows`.
macro_rules! column_of {
    ($name:expr, $rows:expr, $value:expr) => {
        polars::prelude::Column::new($name.into(), $rows.iter().map($value).collect::<Vec<_>>())
    };
}
pub(crate) use column_of;

#[derive(Default)]
pub(super) struct Builder<'a> {
    axes: &'a [&'a str],
    metrics: &'a [Metric],
    uses_class_scores: bool,
    uses_margins: bool,
    datasets: &'a [DatasetOutcome<'a>],
    cells: Vec<(&'a DatasetOutcome<'a>, &'a CellOutcome<'a>)>,
    finished: Vec<Finished<'a>>,
}

impl<'a> Builder<'a> {
    pub fn new(spec: &'a Spec, datasets: &'a [DatasetOutcome]) -> Self {
        let cells: Vec<_> = datasets
            .iter()
            .flat_map(|dataset| dataset.cells.iter().map(move |c| (dataset, c)))
            .collect();
        let finished = cells.iter().enumerate().flat_map(|(number, &(dataset, outcome))| {
            outcome.finished().filter_map(move |(split, choice)| {
                let (data, scorer) = dataset.data?;
                Some(Finished { number, cell: outcome.cell, data, scorer, split, choice })
            })
        });
        let has_curves = spec.figures.iter().any(|figure| {
            !figure.is_default
                && matches!(figure.kind.plot, Plot::Roc { .. } | Plot::PrecisionRecall { .. })
        });
        Self {
            axes: &spec.compare,
            metrics: &spec.metrics,
            uses_class_scores: has_curves || spec.metrics.contains(&Metric::Auroc),
            uses_margins: spec
                .figures
                .iter()
                .any(|figure| matches!(figure.kind.plot, Plot::Margins { .. } | Plot::Bound(_)))
                || spec
                    .tables
                    .iter()
                    .any(|table| matches!(table.kind, exhibits::TableKind::Bound(_))),
            datasets,
            finished: finished.collect(),
            cells,
        }
    }

    /// A builder whose tables have the columns and no rows.
    pub fn empty(axes: &'a [&'a str]) -> Self {
        Self { axes, ..Self::default() }
    }

    pub fn table(&self, table: ResultTable) -> DataFrame {
        match table {
            ResultTable::Summary => self.summary(),
            ResultTable::Scores => self.scores(),
            ResultTable::Predictions => self.predictions(),
            ResultTable::Fits => self.fits(),
            ResultTable::Tuning => self.tuning(),
            ResultTable::Traces => self.traces(),
            ResultTable::Margins => self.margins(),
            ResultTable::Planes => self.planes(),
            ResultTable::Objects => self.objects(),
            ResultTable::Groups => self.groups(),
        }
    }

    fn summary(&self) -> DataFrame {
        let metrics = self.metrics;
        let rows = self.cells.iter().cartesian_product(metrics);
        let rows = rows.map(|(&(dataset, cell), &metric)| SummaryRow::new(dataset, cell, metric));
        let rows = rows.collect_vec();
        self.of_cells((0..rows.len()).map(|row| row / metrics.len()), SummaryRow::columns(&rows))
    }

    fn scores(&self) -> DataFrame {
        let rows = self.finished.iter().cartesian_product(self.metrics).collect_vec();
        let score = |&(f, &metric): &(&Finished, &Metric)| {
            f.scorer.score(metric, &f.split.test, &f.choice.fit.predictions)
        };
        let columns =
            [column_of!("metric", rows, |(_, m)| m.to_string()), column_of!("value", rows, score)];
        self.of_fits(rows.iter().map(|row| row.0), columns)
    }

    fn predictions(&self) -> DataFrame {
        let rows = self.finished.iter().flat_map(|f| {
            f.split.test.iter().zip(&f.choice.fit.predictions).map(move |(&i, p)| (f, i, p))
        });
        let rows = rows.collect_vec();
        let class_scores = |(f, _, given): &(&Finished, usize, &Prediction)| {
            let scores = (0..f.data.classes.len()).map(|class| given.score(class));
            (self.uses_class_scores || scores.len() <= FEW_CLASSES)
                .then(|| format!("{:?}", scores.format(" ")))
        };
        let columns = || {
            [
                column_of!("object", rows, |&(_, object, _)| object as u64),
                column_of!("truth", rows, |&(f, i, _)| f.data.classes[f.data.labels[i]].as_str()),
                column_of!("predicted", rows, |(f, _, given)| f.data.classes[given.class].as_str()),
                column_of!("cluster", rows, |(_, _, given)| given
                    .cluster
                    .map(|cluster| cluster.number as u64)),
                column_of!("score", rows, |(_, _, given)| given.score(given.class)),
            ]
        };
        // The last column takes as long as all others.
        let (columns, last) =
            rayon::join(columns, || column_of!("class_scores", rows, class_scores));
        self.of_fits(rows.iter().map(|row| row.0), columns.into_iter().chain([last]))
    }

    fn fits(&self) -> DataFrame {
        let rows = &self.finished;
        let setting = |Finished { cell, choice, .. }: &Finished| {
            cell.candidates[choice.candidate].setting.clone().merged(&choice.fit.derived)
        };
        let single =
            |values: &[f64]| values.iter().map(|&value| format!("{:?}", value as f32)).join(" ");
        let columns = [
            column_of!("parameters", rows, |f| setting(f).to_string()),
            column_of!("objective", rows, |f| f.choice.fit.objective),
            column_of!("size", rows, |f| f.choice.fit.size as u64),
            column_of!("prototypes", rows, |f| f.choice.fit.prototypes.iter().join(" ")),
            column_of!("weights", rows, |f| f.choice.fit.weights.iter().join(" ")),
            column_of!("relevances", rows, |f| single(&f.choice.fit.insight.relevances)),
            column_of!("relevance_matrix", rows, |f| single(&f.choice.fit.insight.matrix)),
            column_of!("radius", rows, |f| f.choice.fit.insight.radius),
            column_of!("converged", rows, |f| f.choice.fit.converged),
            column_of!("chosen", rows, |f| f
                .cell
                .select
                .map(|_| f.cell.describe(f.choice.candidate))),
        ];
        self.of_fits(rows.iter(), columns)
    }

    fn tuning(&self) -> DataFrame {
        let describe = |cell: &Cell| (0..cell.candidates.len()).map(|c| cell.describe(c)).collect();
        let names: Vec<Vec<String>> = self.cells.iter().map(|(_, o)| describe(o.cell)).collect();
        let rows = self.finished.iter().flat_map(|f| {
            f.choice.scores.iter().enumerate().flat_map(move |(candidate, scores)| {
                scores.iter().enumerate().map(move |(fold, &score)| (f, candidate, fold, score))
            })
        });
        let (rows, metric) = (rows.collect_vec(), self.metrics.first().map(Metric::to_string));
        let is_nested = |f: &Finished| f.cell.select == Some(Select::Nested);
        let columns = [
            column_of!("candidate", rows, |&(f, candidate, ..)| names[f.number][candidate]
                .as_str()),
            column_of!("inner_fold", rows, |&(f, _, fold, _)| is_nested(f).then_some(fold as u64)),
            column_of!("metric", rows, |_| metric.as_deref()),
            column_of!("value", rows, |&(.., score)| score),
            column_of!("chosen", rows, |&(f, candidate, ..)| candidate == f.choice.candidate),
        ];
        self.of_fits(rows.iter().map(|row| row.0), columns)
    }

    fn margins(&self) -> DataFrame {
        let fits = self.finished.iter().filter(|_| self.uses_margins);
        let rows = fits
            .flat_map(|f| f.choice.fit.insight.distances.iter().map(move |pair| (f, pair)))
            .collect_vec();
        let columns = [
            column_of!("own", rows, |row| f64::from(row.1[0])),
            column_of!("other", rows, |row| f64::from(row.1[1])),
        ];
        self.of_fits(rows.iter().map(|row| row.0), columns)
    }

    fn planes(&self) -> DataFrame {
        let rows = self
            .finished
            .iter()
            .flat_map(|f| f.choice.fit.insight.plane.iter().map(move |mark| (f, mark)));
        let describe = |(f, mark): (&Finished<'a>, &Mark)| match mark.part {
            Part::Object(object) => ("object", Some(&*f.data.classes[f.data.labels[object]])),
            Part::Prototype(class) => ("prototype", Some(&*f.data.classes[class])),
            Part::Start => ("start", None),
            Part::Border => ("border", None),
            Part::Contour => ("contour", None),
        };
        let rows = rows
            .map(|row| (row.0, describe(row), row.1.at.map(f64::from), row.1.weight.map(f64::from)))
            .collect_vec();
        let columns = [
            column_of!("part", rows, |row| row.1.0),
            column_of!("label", rows, |row| row.1.1),
            column_of!("x", rows, |row| row.2[0]),
            column_of!("y", rows, |row| row.2[1]),
            column_of!("weight", rows, |row| row.3),
        ];
        self.of_fits(rows.iter().map(|row| row.0), columns)
    }

    fn traces(&self) -> DataFrame {
        let steps =
            self.finished.iter().flat_map(|f| f.choice.fit.trace.0.iter().map(move |s| (f, s)));
        let rows = steps.collect_vec();
        let columns = [
            column_of!("step", rows, |&(_, &(step, _))| step as u64),
            column_of!("objective", rows, |&(_, &(_, objective))| objective),
        ];
        self.of_fits(rows.iter().map(|row| row.0), columns)
    }

    fn objects(&self) -> DataFrame {
        self.of_objects(
            |_| true,
            |rows| {
                vec![
                    column_of!("name", rows, |&(data, i)| Some(data.names.as_ref()?[i].as_str())),
                    column_of!("label", rows, |&(data, i)| data.classes[data.labels[i]].as_str()),
                ]
            },
        )
    }

    fn groups(&self) -> DataFrame {
        self.of_objects(
            |data| data.groups.is_some(),
            |rows| {
                vec![column_of!("group", rows, |&(data, i)| Some(data.groups.as_ref()?[i] as u64))]
            },
        )
    }

    /// A table with a row for each object of the data sets that pass the `test`.
    fn of_objects(
        &self,
        test: fn(&Dataset) -> bool,
        columns: fn(&[(&Dataset, usize)]) -> Vec<Column>,
    ) -> DataFrame {
        let (names, rows): (Vec<_>, Vec<_>) = (self.datasets.iter())
            .filter_map(|dataset| Some((dataset.spec.name.as_str(), dataset.data?.0)))
            .filter(|(_, data)| test(data))
            .flat_map(|(name, data)| (0..data.labels.len()).map(move |i| (name, (data, i))))
            .unzip();
        let keys =
            [Column::new("dataset".into(), names), column_of!("object", rows, |row| row.1 as u64)];
        frame(keys.into_iter().chain(columns(&rows)).collect())
    }

    /// A table whose rows belong to these fits.
    fn of_fits<'f>(
        &self,
        fits: impl Iterator<Item = &'f Finished<'f>>,
        columns: impl IntoIterator<Item = Column>,
    ) -> DataFrame {
        let fits: Vec<_> = fits.collect();
        let split = [
            column_of!("repeat", fits, |fit| fit.split.repeat as u64),
            column_of!("fold", fits, |fit| fit.split.fold as u64),
        ];
        self.of_cells(fits.iter().map(|fit| fit.number), split.into_iter().chain(columns))
    }

    /// A table whose rows belong to these cells: data set, model and compared axes, then `columns`.
    fn of_cells(
        &self,
        numbers: impl Iterator<Item = usize>,
        columns: impl IntoIterator<Item = Column>,
    ) -> DataFrame {
        let cells = &self.cells;
        let mut keys = vec![
            column_of!("dataset", cells, |(dataset, _)| dataset.spec.name.as_str()),
            column_of!("model", cells, |(_, outcome)| outcome.cell.model.as_str()),
        ];
        let columns = Vec::from_iter(columns);
        for &axis in self.axes {
            let mut name = axis.to_owned();
            while keys.iter().chain(&columns).any(|column| *column.name() == name) {
                name.push('_');
            }
            let value = |cell: &Cell| cell.coordinates.get(axis).map(ToString::to_string);
            keys.push(column_of!(name, cells, |(_, outcome)| value(outcome.cell)));
        }
        let numbers = IdxCa::from_vec("".into(), numbers.map(|number| number as IdxSize).collect());
        let keys = keys.iter().map(|key| key.take(&numbers).expect("numbers of cells"));
        frame(keys.chain(columns).collect())
    }
}

fn frame(columns: Vec<Column>) -> DataFrame {
    DataFrame::new_infer_height(columns).expect("equal lengths and distinct names")
}
