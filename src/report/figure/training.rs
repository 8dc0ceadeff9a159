//! The objective in the course of training.

use itertools::{Itertools, izip};
use statrs::statistics::{Data, Median};

use super::cell_title;
use crate::{
    report::{
        Captioned, OrOmitted, caption,
        chart::{Axis, Chart, Form, Layer, Panel, Point, Style},
        selection::{Cell, Selection, some},
        wording,
    },
    results::ResultTable,
};

/// The most fits that a panel draws one by one.
const MAX_LINES: usize = 100;

pub fn chart(selection: &Selection) -> OrOmitted<Captioned<Chart>> {
    let traces = |cell: Cell| {
        let rows = selection.results.rows(ResultTable::Traces, cell);
        let steps = izip!(rows.splits(), rows.counts("step"), rows.numbers("objective").iter());
        let points = steps.filter_map(|(split, step, value)| Some((split, (step as f64, value?))));
        wording::grouped(points).into_iter().map(|(_, trace)| trace).collect_vec()
    };
    let traced = selection.finished()?.into_iter().map(|cell| (cell, traces(cell)));
    let traced = some(
        traced.filter(|(_, traces)| !traces.is_empty()).collect(),
        "no model trains in steps",
    )?;
    let cells = traced.iter().map(|(cell, _)| *cell).collect_vec();
    let title = cell_title(selection, &cells, &[]);

    let single = Style::FAINT;
    let (end, typical) = (Style { radius: 0.3, ..single }, Style::AXIS.solid(0.5));
    let panel = |(cell, mut traces): (Cell, Vec<Vec<Point>>)| {
        let steps = traces.iter().flatten().map(|point| point.0).sorted_by(f64::total_cmp).dedup();
        let median = steps.map(|step| (step, median_at(&traces, step))).collect_vec();
        traces.truncate(MAX_LINES);
        let points = || traces.iter().flatten().chain(&median);
        let x = Axis::around("Step", points().map(|point| point.0).chain([1.0])).whole();
        let y = Axis::around("Objective", points().map(|point| point.1));
        let ends =
            Layer::Markers(traces.iter().filter_map(|trace| trace.last().copied()).collect(), end);
        let lines = traces.into_iter().map(|trace| Layer::Line(trace, single));
        let last =
            Layer::Markers(median[median.len() - 1..].into(), Style { radius: 0.45, ..typical });
        let layers = lines.chain([ends, Layer::Line(median, typical), last]).collect();
        Panel { layers, ..Panel::new(title(cell), [x, y], Form::Wide) }
    };
    let chart = Chart {
        panels: traced.into_iter().map(panel).collect(),
        legend: vec![(single, "one split".into()), (typical, "median".into())],
        footnotes: caption::footnotes(&cells),
        ..Chart::default()
    };
    let mut caption = vec![
        format!("The objective on the training objects, over {}.", caption::protocol(&cells)),
        "A step is a swap of a median model, or an epoch.".into(),
        "A fit that has ended counts in the median with its last value.".into(),
    ];
    if cells.iter().any(|cell| cell.inner_folds.is_some()) {
        caption.push("Each split has the setting that it chose, and with it its own scale.".into());
    }
    if cells.iter().any(|cell| cell.planned > MAX_LINES) {
        caption.push(format!("The thin lines are those of the first {MAX_LINES} splits."));
    }
    Ok(Captioned { content: chart, caption })
}

fn median_at(traces: &[Vec<Point>], step: f64) -> f64 {
    let value = |trace: &Vec<Point>| {
        let next = trace.partition_point(|point| point.0 <= step).max(1);
        let (before, Some(after)) = (trace[next - 1], trace.get(next)) else {
            return trace[next - 1].1;
        };
        before.1 + (after.1 - before.1) * (step - before.0) / (after.0 - before.0)
    };
    Data::new(traces.iter().map(value).collect_vec()).median()
}
