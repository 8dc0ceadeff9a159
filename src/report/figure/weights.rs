//! The mean weights of learned mixtures, as mixing matrices.

use itertools::Itertools;

use super::cell_title;
use crate::{
    learn::MIXTURE,
    problem::counted,
    report::{
        Captioned, OrOmitted, caption,
        chart::{Axis, Chart, Form, Heat, Palette, Panel},
        mixtures::{Learned, learned, meaning},
        selection::Selection,
    },
};

pub fn chart(selection: &Selection) -> OrOmitted<Captioned<Chart>> {
    let all = learned(selection)?;
    let cells = all.iter().map(|learned| learned.cell).collect_vec();
    let title = cell_title(selection, &cells, &[]);
    let means = all.iter().flat_map(|learned| &learned.weights).map(|(mean, _)| *mean);
    let (low, high) = means.chain([0.0]).minmax().into_option().unwrap_or_default();
    let panel = |learned @ Learned { cell, names, weights, splits }: &Learned| {
        let (count, mut values) = (names.len(), vec![f32::NAN; names.len().pow(2)]);
        let places = values.iter_mut().step_by(if learned.is_bilinear() { 1 } else { count + 1 });
        places.zip(weights).for_each(|(value, (mean, _))| *value = *mean as f32);
        let scale = Axis::between("Weight", [low, high]);
        let heat =
            Heat { columns: count, values, palette: Palette::Viridis, scale, decimals: Some(2) };
        let axis = Axis::names("", names.iter().map(ToString::to_string));
        let mut title = title(cell);
        if !cell.design.candidates.iter().map(|c| c.setting.get(MIXTURE)).all_equal() {
            let kind = if learned.is_bilinear() { "bilinear" } else { "linear" };
            let share = format!("{kind} on {}", counted(*splits, "split"));
            title = [title, share].iter().filter(|part| !part.is_empty()).join(", ");
        }
        Panel { heat: Some(heat), ..Panel::new(title, [axis.clone(), axis], Form::Square) }
    };
    let chart = Chart {
        panels: all.iter().map(panel).collect(),
        panel_width: Some(80.0),
        footnotes: caption::footnotes(&cells),
        ..Chart::default()
    };
    let first = "The learned weights of the proximities, as means over the splits.".to_owned();
    Ok(Captioned { content: chart, caption: [vec![first], meaning(&all)].concat() })
}
