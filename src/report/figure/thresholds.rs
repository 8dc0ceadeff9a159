//! ROC and precision–recall curves.

use itertools::{Itertools, iproduct, izip};

use super::legend;
use crate::{
    metrics::Thresholds,
    problem::Place,
    report::{
        Captioned, OrOmitted, caption,
        chart::{Axis, Chart, Form, Layer, Panel, Style},
        objects::Objects,
        selection::{Cell, Selection, distinguishing_axes, label, some},
        wording,
    },
    results::ResultTable,
};

/// Curves are averaged at this many steps, and marked at every so many of them.
const STEPS: usize = 400;
const MARKED: usize = 100;

/// A rate against another, as the threshold on a class's score falls.
pub struct Curve {
    name: &'static str,
    axes: [&'static str; 2],
    height: fn(&Thresholds, f64) -> f64,
    area: (&'static str, fn(&Thresholds) -> f64),
    /// What guessing gives, from the share of the positive objects.
    chance: fn(f64) -> [f64; 2],
}

pub const ROC: Curve = Curve {
    name: "ROC",
    axes: ["False positive rate", "True positive rate"],
    height: Thresholds::tpr_at,
    area: ("AUROC", Thresholds::auroc),
    chance: |_| [0.0, 1.0],
};

pub const PRECISION_RECALL: Curve = Curve {
    name: "Precision–recall",
    axes: ["Recall", "Precision"],
    height: Thresholds::precision_at,
    area: ("AP", Thresholds::average_precision),
    chance: |share| [share; 2],
};

impl Curve {
    pub fn chart(
        &self,
        selection: &Selection,
        positive: Option<&(String, Place)>,
    ) -> OrOmitted<Captioned<Chart>> {
        let positive = positive.map(|(label, _)| label.as_str());
        let cells = selection.finished()?;
        if selection.is_default && cells.iter().any(|cell| cell.data.classes != Some(2)) {
            return Err("there are more than two classes".into());
        }
        let axes = distinguishing_axes(&cells, &selection.method_axes());
        let name = |cell: Cell| label(cell, &axes) + &caption::marks(cell);
        let names = cells.iter().map(|cell| name(cell)).unique().collect_vec();
        let mut legend = legend(names.clone(), Style::series)?;
        let datasets = cells.chunk_by(|a, b| a.dataset == b.dataset).collect_vec();

        let mut panels = Vec::new();
        for cells in &datasets {
            let objects = Objects::of(selection.results, cells[0].dataset);
            let (classes, subject) = positives(cells[0], &objects, positive)?;
            let positives = objects.labels.iter().filter(|label| classes.contains(label)).count();
            let chance =
                (self.chance)(positives as f64 / (objects.labels.len() * classes.len()) as f64);
            let mut layers =
                vec![Layer::Line(vec![(0.0, chance[0]), (1.0, chance[1])], Style::GUIDE)];
            for &cell in *cells {
                let curves = thresholds(selection, cell, &objects, &classes)?;
                let mean = |value: &dyn Fn(&Thresholds) -> f64| {
                    curves.iter().map(value).sum::<f64>() / curves.len() as f64
                };
                let rates = (0..=STEPS).map(|step| step as f64 / STEPS as f64);
                let points =
                    rates.map(|x| (x, mean(&|curve| (self.height)(curve, x)))).collect_vec();
                let number =
                    names.iter().position(|other| *other == name(cell)).expect("a series' name");
                // Staggered, so that curves on top of each other show their markers.
                let first = MARKED * (2 * number + 1) / (2 * names.len());
                let marked = points.iter().copied().skip(first).step_by(MARKED).collect();
                let origin = (chance[0] == 0.0).then_some((0.0, 0.0));
                let (style, line) = (legend[number].0, origin.into_iter().chain(points).collect());
                layers.extend([Layer::Line(line, style), Layer::Markers(marked, style)]);
                if datasets.len() == 1 {
                    legend[number].1 += &format!(" ({} {:.3})", self.area.0, mean(&self.area.1));
                }
            }
            let axes = self.axes.map(|title| Axis::between(title, [-0.02, 1.02]));
            let title = format!("{}: {subject}", cells[0].dataset);
            panels.push(Panel { layers, ..Panel::new(title, axes, Form::Square) });
        }
        let protocol = caption::by_dataset(&cells, |cell| {
            let how =
                if cell.data.leaves_one_out { "of all predictions from" } else { "averaged over" };
            Some(format!("{how} {}", cell.protocol))
        });
        let footnotes = caption::footnotes(&cells);
        let first =
            format!("{} curves on the test objects, {}.", self.name, protocol.unwrap_or_default());
        let caption = vec![first, "The dashed grey line is chance.".into()];
        Ok(Captioned { content: Chart { panels, legend, footnotes, ..Chart::default() }, caption })
    }
}

/// The classes that are each set against the rest, and that in words: the named one, the smaller of
/// two, or all.
fn positives(
    cell: Cell,
    objects: &Objects,
    named: Option<&str>,
) -> OrOmitted<(Vec<usize>, String)> {
    let class = match (named.or(cell.data.design.positive.as_deref()), &objects.class_sizes()[..]) {
        (Some(label), _) => {
            objects.class(label).ok_or(format!("`{}` has no class `{label}`", cell.dataset))?
        }
        (None, [first, second]) => usize::from(second <= first),
        (None, all) => return Ok(((0..all.len()).collect(), "mean over the classes".into())),
    };
    Ok((vec![class], format!("class {}", objects.classes[class])))
}

/// For each split and class that has objects of both sorts. As in the tables, splits that leave one
/// out count as one.
fn thresholds(
    selection: &Selection,
    cell: Cell,
    objects: &Objects,
    classes: &[usize],
) -> OrOmitted<Vec<Thresholds>> {
    let rows = selection.results.rows(ResultTable::Predictions, cell);
    let predictions = izip!(
        rows.splits(),
        rows.counts("object"),
        rows.lists::<f64>("class_scores")
    )
    .map(|(split, object, scores)| {
        (Some(split).filter(|_| !cell.data.leaves_one_out), (objects.labels[object], scores))
    });
    let splits = wording::grouped(predictions);
    if splits.iter().flat_map(|(_, given)| given).any(|(_, scores)| scores.is_empty()) {
        return Err(
            "the results lack each class's score; `runner run` adds them, from the cache".into()
        );
    }
    let curves = iproduct!(&splits, classes).filter_map(|((_, given), &class)| {
        Thresholds::new(
            given
                .iter()
                .map(|(truth, scores)| (scores[objects.places[class]], *truth == class))
                .collect(),
        )
    });
    some(curves.collect(), "no split tests both a class and the rest")
}
