//! Relevance profiles and matrices.

use itertools::Itertools;

use super::cell_title;
use crate::report::{
    Captioned, OrOmitted, caption,
    chart::{Axis, Chart, Form, Heat, Layer, Palette, Panel, Style},
    lists::Averaged,
    relevances::{MEANING, learned, name},
    selection::{Cell, Selection},
};

/// More features than this go by their numbers, along the x axis.
const MAX_NAMED: usize = 30;

pub fn profiles(selection: &Selection) -> OrOmitted<Captioned<Chart>> {
    let sentence = "Each feature's relevance: the mean over the splits, and for named features ± its standard deviation.";
    chart(selection, "relevances", sentence, |title, cell, Averaged { entries, .. }| {
        let ends = |&(mean, std): &(f64, Option<f64>)| {
            [-1.0, 1.0].map(|sign| (mean + sign * std.unwrap_or(0.0)).clamp(0.0, 1.0))
        };
        let style = Style::series(0);
        if entries.len() > MAX_NAMED {
            let points = entries
                .iter()
                .zip(1..)
                .map(|(entry, number)| (f64::from(number), entry.0))
                .collect_vec();
            let x = Axis::around("Feature", [1.0, entries.len() as f64]).whole();
            let y = Axis::around("Relevance", points.iter().map(|point| point.1).chain([0.0]));
            return Panel {
                layers: vec![Layer::Line(points, style)],
                ..Panel::new(title, [x, y], Form::Wide)
            };
        }
        let x = Axis::around("Relevance", entries.iter().flat_map(ends).chain([0.0]));
        let y = Axis::names("", (0..entries.len()).map(|feature| name(cell, feature)));
        let layers = entries.iter().zip(0..).flat_map(|(entry, line)| {
            let y = f64::from(line) + 0.5;
            [
                Layer::Interval(ends(entry).map(|x| (x, y)), style),
                Layer::Markers(vec![(entry.0, y)], style),
            ]
        });
        Panel { layers: layers.collect(), ..Panel::new(title, [x, y], Form::Rows { spacing: 1.0 }) }
    })
}

pub fn matrices(selection: &Selection) -> OrOmitted<Captioned<Chart>> {
    let sentence = "The relevance matrix, as the mean over the splits. Its diagonal has the features' relevances.";
    chart(selection, "relevance_matrix", sentence, |title, cell, Averaged { entries, .. }| {
        let (low, high) =
            entries.iter().map(|entry| entry.0).minmax().into_option().unwrap_or_default();
        let (columns, values) =
            (entries.len().isqrt(), entries.iter().map(|entry| entry.0 as f32).collect());
        let heat = Heat {
            columns,
            values,
            palette: Palette::Viridis,
            scale: Axis::between("Relevance", [low, high]),
            decimals: Some(2),
        };
        let axis = Axis::names("", (0..columns).map(|feature| name(cell, feature)));
        Panel { heat: Some(heat), ..Panel::new(title, [axis.clone(), axis], Form::Square) }
    })
}

fn chart(
    selection: &Selection,
    column: &str,
    sentence: &str,
    panel: impl Fn(String, Cell, &Averaged) -> Panel,
) -> OrOmitted<Captioned<Chart>> {
    let all = learned(selection, column)?;
    let cells = all.iter().map(|(cell, _)| *cell).collect_vec();
    let title = cell_title(selection, &cells, &[]);
    let panels = all.iter().map(|(cell, spread)| panel(title(cell), cell, spread)).collect();
    let chart = Chart {
        panels,
        panel_width: Some(80.0),
        footnotes: caption::footnotes(&cells),
        ..Chart::default()
    };
    Ok(Captioned { content: chart, caption: vec![sentence.into(), MEANING.into()] })
}
