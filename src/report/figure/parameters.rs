//! A score against one parameter as curves, or against two as heat maps.

use itertools::Itertools;

use super::{bar, bar_meaning, cell_title, legend};
use crate::{
    eval::selection::Select,
    learn::ALL,
    report::{
        Captioned, Made,
        caption::{self, grouped},
        chart::{Axis, Chart, Form, Heat, Layer, Palette, Panel, Style},
        selection::{Cell, Selection, label, some},
    },
    results::{ResolvedCandidate, Table},
    spec::{TRAIN_SIZE, exhibits::Spread, shortened},
};

/// Curves with more points than this mark only some.
const MAX_MARKERS: usize = 16;
/// Unasked, no more curves than this get bars.
const FEW_CURVES: usize = 5;
/// Series with bars stand this far apart, within this much in all.
const DODGE: [f64; 2] = [0.7, 2.8];

/// A score in percent at one point of the figure's axes.
struct Observation<'a> {
    cell: Cell<'a>,
    /// The model that it is of, which under `best_of` is not the cell's.
    model: &'a str,
    values: Vec<String>,
    score: f64,
    is_inner: bool,
    /// Whether it is the best of several settings.
    is_best: bool,
}

/// Test scores on compared axes. On tuned ones, the mean of the scores that the choice went by.
fn observe<'a>(selection: &Selection<'a>, axes: &[&str]) -> Made<Vec<Observation<'a>>> {
    let (cells, mut observations) = (selection.finished()?, Vec::new());
    for &cell in &cells {
        let compared = axes.iter().map(|axis| cell.value_on(axis).map(String::from)).collect();
        if let (Some(values), Some(score)) = (compared, cell.score()) {
            let (model, score) = (cell.model, 100.0 * score);
            observations.push(Observation {
                cell,
                model,
                values,
                score,
                is_inner: false,
                is_best: false,
            });
        } else if cell.select.is_some()
            && !axes.iter().all(|axis| cell.axes.iter().any(|a| a == axis))
        {
            let is_shown =
                |model: &str| cells.iter().any(|c| (c.dataset, c.model) == (cell.dataset, model));
            let tuned = tuned(selection, cell, axes).into_iter();
            observations.extend(tuned.filter(|o| o.model == cell.model || !is_shown(o.model)));
        }
    }
    some(observations, &format!("no cell has scores for several values of {}", caption::and(axes)))
}

fn tuned<'a>(selection: &Selection<'a>, cell: Cell<'a>, axes: &[&str]) -> Vec<Observation<'a>> {
    let rows = selection.results.rows(Table::Tuning, cell);
    let scores = rows.texts("candidate").zip(rows.numbers("value").iter());
    let scores = scores.filter_map(|(name, score)| Some((name, score?))).into_group_map();
    let observation = |ResolvedCandidate { name, model, setting, .. }: &'a ResolvedCandidate| {
        let value = |axis: &str| cell.value_on(axis).map(String::from).or(setting.get(axis));
        let scores =
            scores.get(&**name).filter(|_| selection.only.admits(|axis| setting.get(axis)))?;
        let score = 100.0 * scores.iter().sum::<f64>() / scores.len() as f64;
        Some((&**model, (axes.iter().map(|axis| value(axis)).collect::<Option<Vec<_>>>()?, score)))
    };
    let mut observations = Vec::new();
    for (model, scores) in grouped(cell.design.candidates.iter().filter_map(observation)) {
        let own = || cell.design.candidates.iter().filter(|candidate| candidate.model == model);
        let varies = |axis: &&str| {
            cell.value_on(axis).is_some() || !own().map(|c| c.setting.get(axis)).all_equal()
        };
        let at_points =
            grouped(scores.into_iter()).into_iter().map(|(values, scores)| Observation {
                score: scores.iter().copied().fold(f64::MIN, f64::max),
                is_inner: cell.select == Some(Select::Nested),
                is_best: scores.len() > 1,
                cell,
                model,
                values,
            });
        observations.extend(at_points.filter(|_| axes.iter().all(varies)));
    }
    observations
}

/// The values of one of the figure's axes, numbers first and in their order.
fn values_on<'o>(observations: &[&'o Observation], place: usize) -> Vec<&'o str> {
    let values = observations.iter().map(|observation| &*observation.values[place]).unique();
    let number = |value: &str| value.parse().unwrap_or(f64::INFINITY);
    values.sorted_by(|a, b| number(a).total_cmp(&number(b))).collect()
}

fn axis_title(axis: &str) -> &str {
    if axis == TRAIN_SIZE { "Training objects" } else { axis }
}

/// What the scores are, for an axis and for the caption.
fn describe(
    selection: &Selection,
    observations: &[Observation],
    axes: &[&str],
    spread: Spread,
) -> (String, Vec<String>) {
    let cells = observations.iter().map(|observation| observation.cell).collect_vec();
    let (metric, against) = (caption::name(selection.metrics[0]), caption::and(axes));
    if axes.iter().all(|axis| selection.method_axes().contains(axis)) {
        let mut sentences = caption::scores(selection, &cells, spread);
        sentences.insert(0, format!("The {metric} against {against}."));
        return (caption::quantity(selection.metrics), sentences);
    }
    let (title, source) = match observations.iter().map(|o| o.is_inner).all_equal_value() {
        Ok(true) => ("Inner-fold", "the inner folds, which hold no test object, of"),
        Ok(false) => ("Test", "the test objects of"),
        Err(_) => ("Mean", "the inner folds, or with † the test objects, of"),
    };
    let mut sentences = vec![format!(
        "The {metric} by which {against} {} chosen: the mean on {source} {}.",
        if axes.len() == 1 { "was" } else { "were" },
        caption::protocol(&cells)
    )];
    if observations.iter().any(|observation| observation.is_best) {
        sentences.push("Each score is the best over the other tuned parameters.".into());
    }
    (format!("{title} {metric} in %"), [sentences, caption::footnotes(&cells)].concat())
}

pub fn curves(
    selection: &Selection,
    x: &str,
    log: Option<bool>,
    spread: Option<Spread>,
) -> Made<Captioned<Chart>> {
    let (observations, mut others) = (observe(selection, &[x])?, selection.method_axes());
    let is_compared = others.contains(&x);
    others.retain(|&axis| axis != x);
    let name = |cell: Cell, model: &str| {
        let member = if model == cell.model { String::new() } else { format!(": {model}") };
        format!("{}{member}{}", label(cell, &others), caption::marks(cell))
    };
    // A model that lacks a compared axis is a level line.
    let is_level =
        |cell: &Cell| is_compared && cell.value_on(x).is_none() && cell.score().is_some();
    let levels = selection.cells.iter().copied().filter(is_level).collect_vec();
    let names = observations.iter().map(|o| name(o.cell, o.model)).unique().collect_vec();
    let curves = names.len();
    let spread =
        spread.unwrap_or(if curves > FEW_CURVES { Spread::None } else { Spread::Interval });
    let names = names.into_iter().chain(levels.iter().map(|cell| name(cell, cell.model)).unique());
    let legend = legend(names.collect(), Style::series)?;
    let ends = |o: &Observation| bar(selection, o.cell, spread).filter(|_| is_compared);
    let has_bars = observations.iter().any(|observation| ends(observation).is_some());
    let style = |name: &str| {
        let number = legend.iter().position(|(_, other)| other == name).expect("a series' name");
        let step =
            if has_bars && number < curves { DODGE[0].min(DODGE[1] / curves as f64) } else { 0.0 };
        legend[number].0.shifted(step * (number as f64 - (curves - 1) as f64 / 2.0), 0.0)
    };
    let (mut y_title, caption) = describe(selection, &observations, &[x], spread);
    if has_bars {
        y_title += &format!(", {}", bar_meaning(selection, spread));
    }

    let panel = |observations: &[Observation]| {
        let dataset = observations[0].cell.dataset;
        let (x_axis, places) = x_axis(x, observations, log);
        let mut layers = Vec::new();
        let mut heights =
            observations.iter().flat_map(|o| ends(o).unwrap_or([o.score; 2])).collect_vec();
        for &cell in levels.iter().filter(|cell| cell.dataset == dataset) {
            let (y, style) =
                (100.0 * cell.score().unwrap_or_default(), style(&name(cell, cell.model)));
            let line = vec![(f64::MIN_POSITIVE, y), (f64::MAX, y)];
            layers.extend([
                Layer::Line(line.clone(), style),
                Layer::Markers(line[1..].into(), style),
            ]);
            heights.push(y);
        }
        let placed = observations.iter().zip(places).map(|(o, x)| (name(o.cell, o.model), (x, o)));
        for (name, mut series) in grouped(placed) {
            series.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (style, points) =
                (style(&name), series.iter().map(|(x, o)| (*x, o.score)).collect_vec());
            let bars = series.iter().filter_map(|&(x, o)| Some(ends(o)?.map(|y| (x, y))));
            layers.extend(bars.map(|ends| Layer::Interval(ends, style)));
            let marked =
                points.iter().copied().step_by(points.len().div_ceil(MAX_MARKERS)).collect();
            layers.extend([Layer::Line(points, style), Layer::Markers(marked, style)]);
        }
        Panel {
            layers,
            ..Panel::new(dataset.into(), [x_axis, Axis::around(&y_title, heights)], Form::Wide)
        }
    };
    let panels =
        observations.chunk_by(|a, b| a.cell.dataset == b.cell.dataset).map(panel).collect();
    let cells = observations.iter().map(|observation| observation.cell).chain(levels.clone());
    let footnotes = caption::footnotes(&cells.collect_vec());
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
    let axis = match Axis::around(axis_title(x), distinct.clone()) {
        _ if is_log && distinct[0] > 0.0 => Axis::logarithmic(axis_title(x), distinct),
        linear if distinct.iter().all(|number| number.fract() == 0.0) => linear.whole(),
        linear => linear,
    };
    (axis, numbers)
}

pub fn heat_maps(selection: &Selection, axes: [&str; 2]) -> Made<Captioned<Chart>> {
    const MAX_SIDE: usize = 1000;
    let observations = observe(selection, &axes)?;
    let (quantity, caption) = describe(selection, &observations, &axes, Spread::None);
    let cells = observations.iter().map(|observation| observation.cell).collect_vec();
    let title = cell_title(selection, &cells, &axes);
    let named = observations.iter().map(|o| match o.model == o.cell.model {
        true => (title(o.cell), o),
        false => (format!("{}: {}", title(o.cell), o.model), o),
    });
    let panel = |(title, observations): (String, Vec<&Observation>)| {
        let [columns, mut rows] = [0, 1].map(|place| values_on(&observations, place));
        if columns.len().max(rows.len()) > MAX_SIDE {
            return Err(format!("an axis has more than {MAX_SIDE} values"));
        }
        rows.reverse();
        let mut values = vec![f32::NAN; rows.len() * columns.len()];
        for Observation { values: at, score, .. } in &observations {
            let place = |all: &[&str], value: &str| {
                all.iter().position(|other| *other == value).unwrap_or(0)
            };
            values[place(&rows, &at[1]) * columns.len() + place(&columns, &at[0])] = *score as f32;
        }
        let (low, high) =
            observations.iter().map(|o| o.score).minmax().into_option().unwrap_or_default();
        let scale = Axis::between(&quantity, [low, high]);
        let heat = Heat {
            columns: columns.len(),
            values,
            palette: Palette::Viridis,
            scale,
            decimals: Some(1),
        };
        let sides = [(axes[0], columns), (axes[1], rows)]
            .map(|(axis, values)| Axis::names(axis_title(axis), values.into_iter().map(shortened)));
        Ok(Panel { heat: Some(heat), ..Panel::new(title, sides, Form::Wide) })
    };
    let panels = grouped(named).into_iter().map(panel).try_collect()?;
    let chart = Chart {
        panels,
        panel_width: Some(80.0),
        footnotes: caption::footnotes(&cells),
        ..Chart::default()
    };
    Ok(Captioned { content: chart, caption })
}
