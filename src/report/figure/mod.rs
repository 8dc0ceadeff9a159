//! The figures: one file for each type, which says what a chart is to show.

mod confusion;
mod critical_difference;
mod curve;
mod data;
mod heat_map;
mod margins;
mod observations;
mod plane;
mod relevances;
mod scatter;
mod scores;
mod thresholds;
mod training;
mod weights;

use itertools::Itertools;

use super::{
    Captioned, OrOmitted, caption,
    chart::{Chart, Drawing, Style, theme::DISTINCT},
    selection::{Cell, Selection, distinguishing_axes, label},
};
use crate::{
    results::Status,
    spec::exhibits::{Figure, MODEL, Plot, Spread},
};

const MAX_PANELS: usize = 64;
/// A figure's greatest height, in millimetres.
const MAX_HEIGHT: f64 = 1000.0;
const NARROW_IT: &str = "narrow it with `only`";

pub fn make(selection: &Selection, figure: &Figure) -> OrOmitted<Captioned<Drawing>> {
    let &Figure { width, height, .. } = figure;
    let draw = |Captioned { content: mut chart, mut caption }: Captioned<Chart>| {
        if chart.panels.len() > MAX_PANELS {
            return Err(format!(
                "{} panels are more than {MAX_PANELS}; {NARROW_IT}",
                chart.panels.len()
            ));
        }
        for panel in &mut chart.panels {
            let titles = [&mut panel.title, &mut panel.x.title, &mut panel.y.title];
            for (title, own) in titles.into_iter().zip(&figure.titles) {
                own.iter().for_each(|own| title.clone_from(own));
            }
        }
        caption.extend(chart.footnotes.clone());
        let caption = caption.into_iter().unique().collect();
        Ok(Captioned { content: chart.draw(width, height), caption })
    };
    let mut made = match figure.plot {
        Plot::Scores { spread, published } => draw(scores::chart(selection, spread, published)?),
        Plot::Curve { x, log, spread } => draw(curve::chart(selection, x, log, spread)?),
        Plot::HeatMap { x, y } => draw(heat_map::chart(selection, [x, y])?),
        Plot::Training => draw(training::chart(selection)?),
        Plot::Weights => draw(weights::chart(selection)?),
        Plot::Relevances => draw(relevances::profiles(selection)?),
        Plot::RelevanceMatrix => draw(relevances::matrices(selection)?),
        Plot::Plane => draw(plane::chart(selection)?),
        Plot::Margins { is_hypothesis } => draw(margins::distributions(selection, is_hypothesis)?),
        Plot::Bound(bound) => draw(margins::terms(selection, bound)?),
        Plot::Confusion => draw(confusion::chart(selection)?),
        Plot::Roc { ref positive } => draw(thresholds::ROC.chart(selection, positive.as_ref())?),
        Plot::PrecisionRecall { ref positive } => {
            draw(thresholds::PRECISION_RECALL.chart(selection, positive.as_ref())?)
        }
        Plot::CriticalDifference => critical_difference::drawing(selection, width, height),
        Plot::Data { ref aspects, ref subjects, log } => {
            draw(data::chart(selection, subjects, aspects, log)?)
        }
    }?;
    made.caption.extend(caption::restriction(selection));
    made.caption.extend(match figure.plot {
        Plot::Scores { .. } | Plot::Data { .. } => None,
        Plot::Curve { .. } | Plot::HeatMap { .. } | Plot::CriticalDifference => {
            caption::left_out(selection, caption::lacks_score)
        }
        _ => caption::left_out(selection, |cell| cell.status == Status::Failed),
    });
    let needed = made.content.height;
    if needed > MAX_HEIGHT {
        return Err(format!("it would be {needed:.0} mm high; {NARROW_IT}"));
    }
    if let Some(height) = height.filter(|height| needed > height + 0.01) {
        made.content
            .flaws
            .push(format!("is {} mm high, since its labels don't fit in {height}", needed.ceil()));
    }
    Ok(made)
}

/// A style for each of the series' `names`.
fn legend(names: Vec<String>, style: impl Fn(usize) -> Style) -> OrOmitted<Vec<(Style, String)>> {
    match names.len() {
        ..=DISTINCT => Ok((0..).map(style).zip(names).collect()),
        count => Err(format!("{count} series are more than {DISTINCT}; {NARROW_IT}")),
    }
}

/// Titles panels that each show one of `cells` along the axes `within`, by its data set and model,
/// and whatever else tells it from the others.
fn cell_title<'a>(
    selection: &Selection<'a>,
    cells: &[Cell],
    within: &[&str],
) -> impl Fn(Cell) -> String + use<'a> {
    let mut axes = distinguishing_axes(cells, &selection.cell_axes());
    axes.retain(|axis| !within.contains(axis));
    let has_model = axes.contains(&MODEL);
    move |cell| label(cell, &axes) + &if has_model { caption::marks(cell) } else { String::new() }
}

/// The ends of the bar around a cell's mean, as they are shown.
fn bar(selection: &Selection, cell: Cell, spread: Spread) -> Option<[f64; 2]> {
    let ends = match spread {
        Spread::Interval => cell.interval(selection.alpha)?,
        Spread::Std => [cell.mean? - cell.std?, cell.mean? + cell.std?],
        Spread::None => return None,
    };
    Some(ends.map(|end| cell.metric.shown(end)))
}

fn bar_meaning(selection: &Selection, spread: Spread) -> String {
    match spread {
        Spread::Interval => format!("{} interval", selection.confidence()),
        _ => "± standard deviation".into(),
    }
}
