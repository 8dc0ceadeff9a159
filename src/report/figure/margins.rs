//! The distribution of the margins, and the terms of their bound.

use itertools::Itertools;

use super::{cell_title, legend};
use crate::{
    eval::bound::Bound,
    report::{
        Captioned, OrOmitted, caption,
        chart::{Axis, Chart, Form, Layer, Panel, Style},
        margins::{FIRST_TERM, NONE, QUANTITIES, bounds, margins, sentences},
        selection::{Cell, Selection, label, some},
        wording,
    },
    spec::{exhibits::MODEL, shortened},
};

/// The points of a distribution that are drawn.
const STEPS: usize = 200;

type Curve<'a> = (Cell<'a>, Vec<(f64, f64)>);

pub fn distributions(selection: &Selection, is_hypothesis: bool) -> OrOmitted<Captioned<Chart>> {
    let curve = |cell| {
        let all =
            margins(selection, cell, is_hypothesis).into_iter().flat_map(|(_, margins)| margins);
        let all = all.sorted_by(f64::total_cmp).collect_vec();
        let last = all.len().checked_sub(1)?;
        Some((
            cell,
            (0..=STEPS)
                .map(|step| (all[step * last / STEPS], 100.0 * step as f64 / STEPS as f64))
                .collect_vec(),
        ))
    };
    let curves = some(selection.finished()?.into_iter().filter_map(curve).collect(), NONE)?;
    let cells = curves.iter().map(|(cell, _)| *cell).collect_vec();
    let (title, models) = (cell_title(selection, &cells, &[MODEL]), models(&cells));
    let quantity = if is_hypothesis { "Hypothesis margin" } else { "Margin" };
    let panel = |(title, curves): (String, Vec<&Curve>)| {
        let x = Axis::around(
            quantity,
            curves.iter().flat_map(|(_, points)| points).map(|point| point.0).chain([0.0]),
        );
        let lines = curves.iter().flat_map(|(cell, points)| {
            let style = style(&models, cell);
            [Layer::Line(points.clone(), style), Layer::Markers(vec![points[STEPS / 2]], style)]
        });
        let layers = [Layer::Line(vec![(0.0, 0.0), (0.0, 100.0)], Style::GUIDE)]
            .into_iter()
            .chain(lines)
            .collect();
        Panel {
            layers,
            ..Panel::new(title, [x, Axis::between("% of objects below", [0.0, 100.0])], Form::Wide)
        }
    };
    let panels = wording::grouped(curves.iter().map(|curve| (title(curve.0), curve)))
        .into_iter()
        .map(panel)
        .collect();
    let formula = if is_hypothesis { "(√d⁻ − √d⁺)/2" } else { "d⁻ − d⁺" };
    let caption = vec![
        format!("The training objects' margins {formula} over all splits, with the median marked."),
        "The distances are squared, and weighted by relevances that sum to 1.".into(),
    ];
    Ok(Captioned {
        content: Chart {
            panels,
            legend: legend(models.clone(), Style::series)?,
            footnotes: caption::footnotes(&cells),
            ..Chart::default()
        },
        caption,
    })
}

pub fn terms(selection: &Selection, bound: Bound) -> OrOmitted<Captioned<Chart>> {
    let all = bounds(selection, bound)?;
    let cells = all.iter().map(|(cell, _)| *cell).collect_vec();
    let mut axes = selection.cell_axes();
    axes.retain(|&axis| axis != MODEL && !cells.iter().map(|cell| cell.value_on(axis)).all_equal());
    let case = |cell: Cell| match axes[..] {
        [axis] => shortened(cell.value_on(axis).unwrap_or_default()),
        _ => label(cell, &axes),
    };
    let (cases, models) =
        (cells.iter().map(|cell| case(cell)).unique().collect_vec(), models(&cells));
    let x = Axis::names(if let [axis] = axes[..] { axis } else { "" }, cases.clone());
    let panel = |(place, quantity): (usize, &str)| {
        let (values, is_log) = (all.iter().map(|(_, values)| values[place]), place >= FIRST_TERM);
        let y = if is_log {
            Axis::logarithmic("", values.chain([1.0]))
        } else {
            Axis::around("", values.chain([0.0]))
        };
        let layers = models.iter().flat_map(|model| {
            let own = all.iter().filter(|(cell, _)| name(cell) == *model).collect_vec();
            let x = |cell: Cell| {
                cases.iter().position(|other| *other == case(cell)).unwrap_or(0) as f64 + 0.5
            };
            let (points, style) = (
                own.iter().map(|(cell, values)| (x(cell), values[place])).collect_vec(),
                style(&models, own[0].0),
            );
            [Layer::Line(points.clone(), style), Layer::Markers(points, style)]
        });
        Panel {
            layers: layers.collect(),
            ..Panel::new(quantity.into(), [x.clone(), y], Form::Wide)
        }
    };
    let panels = QUANTITIES.into_iter().enumerate().map(panel).collect();
    Ok(Captioned {
        content: Chart {
            panels,
            legend: legend(models.clone(), Style::series)?,
            footnotes: caption::footnotes(&cells),
            ..Chart::default()
        },
        caption: sentences(bound, &all),
    })
}

fn name(cell: Cell) -> String {
    cell.model.to_owned() + &caption::marks(cell)
}

fn models(cells: &[Cell]) -> Vec<String> {
    cells.iter().map(|cell| name(cell)).unique().collect()
}

fn style(models: &[String], cell: Cell) -> Style {
    Style::series(models.iter().position(|model| *model == name(cell)).unwrap_or(0))
}
