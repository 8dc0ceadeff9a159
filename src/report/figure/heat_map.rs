//! A score against two parameters.

use itertools::Itertools;

use super::{
    cell_title,
    observations::{Observation, axis_title, describe, footnotes, observe, values_on},
};
use crate::{
    report::{
        Captioned, OrOmitted,
        chart::{Axis, Chart, Form, Heat, Palette, Panel},
        selection::Selection,
        wording::grouped,
    },
    spec::{exhibits::Spread, shortened},
};

const MAX_SIDE: usize = 1000;

pub fn chart(selection: &Selection, axes: [&str; 2]) -> OrOmitted<Captioned<Chart>> {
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
        let scale = Axis::between(&quantity, [low, high]).of_scores(selection.metrics[0]);
        // Three digits of what is not in percent.
        let digits = (2.0 - high.abs().max(low.abs()).log10().floor()).clamp(0.0, 9.0) as usize;
        let heat = Heat {
            columns: columns.len(),
            values,
            palette: Palette::Viridis,
            scale,
            decimals: Some(if selection.metrics[0].is_percentage() { 1 } else { digits }),
        };
        let sides = [(axes[0], columns), (axes[1], rows)]
            .map(|(axis, values)| Axis::names(axis_title(axis), values.into_iter().map(shortened)));
        Ok(Panel { heat: Some(heat), ..Panel::new(title, sides, Form::Wide) })
    };
    let panels = grouped(named).into_iter().map(panel).try_collect()?;
    let chart = Chart {
        panels,
        panel_width: Some(80.0),
        footnotes: footnotes(selection, &cells),
        ..Chart::default()
    };
    Ok(Captioned { content: chart, caption })
}
