//! A score against one parameter.

use itertools::Itertools;

use super::{
    bar, bar_meaning, legend,
    observations::{Observation, axis_title, describe, footnotes, observe, values_on},
};
use crate::{
    learn::ALL,
    report::{
        Captioned, OrOmitted, caption,
        chart::{Axis, Chart, Form, Layer, Panel, Style},
        selection::{Cell, Selection, label},
        wording::grouped,
    },
    spec::{TRAIN_SIZE, exhibits::Spread, shortened},
};

/// Curves with more points than this give only some a marker and a bar.
const MAX_MARKERS: usize = 16;
/// Unasked, no more curves than this get bars.
const FEW_CURVES: usize = 5;
/// The chance level is drawn unless that makes the axis of scores more than this many times as long.
const MAX_STRETCH: f64 = 4.0;
/// Series with bars stand this far apart, within this much in all.
const DODGE: [f64; 2] = [0.7, 2.8];

pub fn chart(
    selection: &Selection,
    x: &str,
    log: Option<bool>,
    spread: Option<Spread>,
) -> OrOmitted<Captioned<Chart>> {
    let (observations, mut others) = (observe(selection, &[x])?, selection.method_axes());
    let is_compared = others.contains(&x);
    others.retain(|&axis| axis != x);
    let name = |cell: Cell, model: &str| {
        let member = if model == cell.model { String::new() } else { format!(": {model}") };
        format!("{}{member}{}", label(cell, &others), caption::marks(cell))
    };
    // A model that lacks a compared axis is a level line.
    let is_level = |cell: &Cell| is_compared && cell.value_on(x).is_none() && cell.mean.is_some();
    let levels = selection.cells.iter().copied().filter(is_level).collect_vec();
    let names = observations.iter().map(|o| name(o.cell, o.model)).unique().collect_vec();
    let curves = names.len();
    let names = names.into_iter().chain(levels.iter().map(|cell| name(cell, cell.model)).unique());
    let legend = legend(names.collect(), Style::series)?;
    let spread =
        spread.unwrap_or(if legend.len() > FEW_CURVES { Spread::None } else { Spread::Interval });
    let ends = |o: &Observation| bar(selection, o.cell, spread).filter(|_| is_compared);
    let has_bars = observations.iter().any(|observation| ends(observation).is_some());
    let style = |name: &str| {
        let number = legend.iter().position(|(_, other)| other == name).expect("a series' name");
        let step =
            if has_bars && number < curves { DODGE[0].min(DODGE[1] / curves as f64) } else { 0.0 };
        legend[number].0.shifted(step * (number as f64 - (curves - 1) as f64 / 2.0), 0.0)
    };
    let (mut y_title, mut caption) = describe(selection, &observations, &[x], spread);
    if !levels.is_empty() {
        caption.push(format!("A level line is the mean of a model that has no {x}."));
    }
    if has_bars {
        y_title += &format!(", {}", bar_meaning(selection, spread));
    }

    let panel = |observations: &[Observation]| {
        let dataset = observations[0].cell.dataset;
        let (x_axis, places) = x_axis(x, observations, log);
        let mut layers = Vec::new();
        let mut heights =
            observations.iter().flat_map(|o| ends(o).unwrap_or([o.score; 2])).collect_vec();
        let levels = levels.iter().filter(|cell| cell.dataset == dataset).collect_vec();
        for (place, &&cell) in levels.iter().enumerate() {
            let (y, marker) = (
                cell.metric.shown(cell.mean.unwrap_or_default()),
                (place as f64 + 0.5) / levels.len() as f64,
            );
            layers.push(Layer::Level { y, marker, style: style(&name(cell, cell.model)) });
            heights.push(y);
        }
        let cell = observations[0].cell;
        if let Some(y) = selection.chance(cell).map(|level| cell.metric.shown(level))
            && let Some((&low, &high)) = heights.iter().minmax().into_option()
            && high - y <= MAX_STRETCH * (high - low)
        {
            layers.push(Layer::Level { y, marker: 0.0, style: Style::GUIDE });
            heights.push(y);
        }
        let placed = observations.iter().zip(places).map(|(o, x)| (name(o.cell, o.model), (x, o)));
        for (name, mut series) in grouped(placed) {
            series.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (style, points) =
                (style(&name), series.iter().map(|(x, o)| (*x, o.score)).collect_vec());
            let marked = series.iter().step_by(series.len().div_ceil(MAX_MARKERS));
            let bars = marked.clone().filter_map(|&(x, o)| Some(ends(o)?.map(|y| (x, y))));
            layers.extend(bars.map(|ends| Layer::Interval(ends, style)));
            let marked = marked.map(|(x, o)| (*x, o.score)).collect();
            layers.extend([Layer::Line(points, style), Layer::Markers(marked, style)]);
        }
        Panel {
            layers,
            ..Panel::new(
                dataset.into(),
                [x_axis, Axis::around(&y_title, heights).of_scores(selection.metrics[0])],
                Form::Wide,
            )
        }
    };
    let panels: Vec<Panel> =
        observations.chunk_by(|a, b| a.cell.dataset == b.cell.dataset).map(panel).collect();
    let cells = observations.iter().map(|observation| observation.cell).chain(levels.clone());
    let cells = cells.collect_vec();
    let is_guide =
        |layer: &Layer| matches!(layer, Layer::Level { style, .. } if style.radius == 0.0);
    let has_guide = panels.iter().flat_map(|panel| &panel.layers).any(is_guide);
    let legend =
        legend.iter().cloned().chain(has_guide.then(|| (Style::GUIDE, "chance".into()))).collect();
    let footnotes = footnotes(selection, &cells);
    Ok(Captioned { content: Chart { panels, legend, footnotes, ..Chart::default() }, caption })
}

/// With each observation's place on it. Unasked, it is logarithmic if that spaces the values more
/// evenly.
fn x_axis(x: &str, observations: &[Observation], log: Option<bool>) -> (Axis, Vec<f64>) {
    let number = |observation: &Observation| match &*observation.values[0] {
        ALL if x == TRAIN_SIZE => observation.cell.training_objects,
        value => value.parse().ok(),
    };
    let Some(numbers) = observations.iter().map(number).collect::<Option<Vec<f64>>>() else {
        let values = values_on(&observations.iter().collect_vec(), 0);
        let place = |o: &Observation| values.iter().position(|value| *value == o.values[0]);
        let places = observations.iter().filter_map(place).map(|place| place as f64 + 0.5);
        return (Axis::names(axis_title(x), values.iter().map(|v| shortened(v))), places.collect());
    };
    let distinct = numbers.iter().copied().sorted_by(f64::total_cmp).dedup().collect_vec();
    let widest_gap = |scale: fn(f64) -> f64| {
        let gaps = distinct.array_windows().map(|&[a, b]| scale(b) - scale(a)).collect_vec();
        gaps.iter().copied().fold(0.0, f64::max) / gaps.iter().sum::<f64>()
    };
    let is_log = log.unwrap_or_else(|| 1.2 * widest_gap(f64::ln) < widest_gap(|number| number));
    let are_whole = distinct.iter().all(|number| number.fract() == 0.0);
    let axis = match is_log && distinct[0] > 0.0 {
        true => Axis::logarithmic(axis_title(x), distinct),
        false => Axis::around(axis_title(x), distinct),
    };
    (if are_whole { axis.whole() } else { axis }, numbers)
}
