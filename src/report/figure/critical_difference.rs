//! Demšar's diagram of mean ranks, in which a bar joins the methods that no test tells apart.

use itertools::Itertools;

use crate::report::{
    Captioned, OrOmitted, caption,
    chart::{
        Align, Canvas, Drawing, LINE, Style,
        theme::{COLUMN, MARGIN, PAGE},
        widest, wrap,
    },
    mean_ranks::MeanRanks,
    selection::Selection,
    wording,
};

/// More methods than this take a page's width.
const FEW_METHODS: usize = 8;
/// The distance from a name to the end of the axis.
const LEAD: f64 = 3.0;
const BAR_SPACING: f64 = 1.3;

pub fn drawing(
    selection: &Selection,
    width: Option<f64>,
    height: Option<f64>,
) -> OrOmitted<Captioned<Drawing>> {
    let mean_ranks = MeanRanks::new(selection)?;
    let width = width.unwrap_or(if mean_ranks.methods.len() > FEW_METHODS { PAGE } else { COLUMN });
    let drawing =
        Canvas::draw(width, |canvas| paint(canvas, &mean_ranks).max(height.unwrap_or(0.0)));
    let caption =
        mean_ranks.sentences(Some("A bar joins methods that do not differ significantly."));
    Ok(Captioned { content: drawing, caption })
}

fn paint(canvas: &Canvas, mean_ranks: &MeanRanks) -> f64 {
    let MeanRanks { methods, critical_difference, ranking, .. } = mean_ranks;
    let names = methods
        .iter()
        .map(|(name, rank)| wrap(&format!("{name} ({rank:.2})"), 0.27 * canvas.width, 5));
    let (names, on_left) = (names.collect_vec(), methods.len().div_ceil(2));
    let room = |names: &[Vec<String>]| MARGIN + widest(names.concat()) + LEAD;
    let (left, right) = (room(&names[..on_left]), canvas.width - room(&names[on_left..]));
    let per_rank = (right - left) / critical_difference.max(methods.len() as f64 - 1.0);
    let x = |rank: f64| left + (rank - 1.0) * per_rank;
    let tick =
        |x: f64, y: f64, reach: [f64; 2]| canvas.line(reach.map(|dy| (x, y + dy)), Style::AXIS);

    let label = vec![format!("CD = {critical_difference:.2}")];
    let y = canvas.block(&label, (left, MARGIN), Align::Left) + 0.8;
    let ends = [left, x(1.0 + critical_difference)];
    canvas.line(ends.map(|x| (x, y)), Style::AXIS.solid(0.3));
    ends.iter().for_each(|&x| tick(x, y, [-0.6, 0.6]));

    let axis = y + 2.0 * LINE;
    canvas.line([(left, axis), (x(methods.len() as f64), axis)], Style::AXIS);
    let stride = ((widest([methods.len().to_string()]) + 1.0) / per_rank).ceil() as usize;
    for rank in 1..=methods.len() {
        tick(x(rank as f64), axis, [-0.8, 0.0]);
        if (rank - 1) % stride == 0 {
            canvas.text(&[rank.to_string()], (x(rank as f64), axis - 2.5), Align::Center);
        }
    }

    let bars = bars(mean_ranks);
    let first = axis + 1.0 + BAR_SPACING * (bars.len() + 1) as f64;
    let mut bottom = first;
    // The best go to the left from the top down, and the worst to the right, so no lines cross.
    let sides = [
        ((0..on_left).collect_vec(), left - LEAD, Align::Right),
        ((on_left..methods.len()).rev().collect(), right + LEAD, Align::Left),
    ];
    for (side, edge, align) in sides {
        let mut top = first - LINE / 2.0;
        for method in side {
            let (x, y) = (x(methods[method].1), top + names[method].len() as f64 * LINE / 2.0);
            canvas.line([(x, axis), (x, y), (edge + 0.8 * (x - edge).signum(), y)], Style::AXIS);
            top = canvas.block(&names[method], (edge, top), align) + 0.9;
        }
        bottom = top.max(bottom);
    }
    for (level, [best, worst]) in (1..).zip(bars) {
        let y = axis + 0.3 + BAR_SPACING * f64::from(level);
        canvas.line([(x(best) - 0.5, y), (x(worst) + 0.5, y)], Style::series(0).solid(0.7));
    }

    let (datasets, p) = (mean_ranks.datasets().len(), wording::p_equals(ranking.p_value));
    let test = format!("Mean ranks on {datasets} data sets; Friedman's {p}.");
    canvas.footnotes(&[vec![test], caption::footnotes(&mean_ranks.cells)].concat(), bottom - 0.9)
}

/// The ends of each longest run of methods that don't differ.
fn bars(mean_ranks: &MeanRanks) -> Vec<[f64; 2]> {
    let ranks = mean_ranks.methods.iter().map(|(_, rank)| *rank).collect_vec();
    let reach =
        |first: usize| ranks.iter().rposition(|&rank| !mean_ranks.differ(ranks[first], rank));
    let runs = (0..ranks.len()).filter_map(|first| Some((first, reach(first)?)));
    let longest = runs.dedup_by(|a, b| a.1 == b.1).filter(|(first, last)| first < last);
    longest.map(|(first, last)| [ranks[first], ranks[last]]).collect()
}
