//! Each model's score with its interval, data set by data set.

use itertools::Itertools;

use super::{NARROW_IT, bar, bar_meaning};
use crate::{
    report::{
        Captioned, OrOmitted, caption,
        chart::{Axis, Chart, Form, Layer, Panel, Style},
        selection::{Cell, Selection, distinguishing_axes, label, some},
        wording,
    },
    results::Status,
    spec::exhibits::{DATASET, MODEL, Spread},
};

const MAX_LINES: usize = 200;
/// With more lines than this, the data sets stand side by side.
const LINES_PER_COLUMN: usize = 36;
/// How far ours and a published value are from the middle of their line.
const APART: f64 = 0.75;

pub fn chart(
    selection: &Selection,
    spread: Spread,
    published: bool,
) -> OrOmitted<Captioned<Chart>> {
    let cells = selection.cells.iter().copied().filter(|cell| cell.status != Status::NoData);
    let cells = some(cells.collect(), "none of its cells has data")?;
    if cells.len() > MAX_LINES {
        return Err(format!("{} cells are more than {MAX_LINES}; {NARROW_IT}", cells.len()));
    }
    let ours = |cell: Cell| Some((cell.metric.shown(cell.mean?), bar(selection, cell, spread)));
    // A published interval can't be had from a published standard deviation.
    let theirs = |cell: Cell| {
        let (mean, std) = cell.published().filter(|_| published).map(|p| (p.mean, p.std))?;
        let ends = std.map(|std| [mean - std, mean + std].map(|end| 100.0 * end));
        Some((100.0 * mean, ends.filter(|_| spread == Spread::Std)))
    };
    let marks = cells.iter().flat_map(|cell| [ours(cell), theirs(cell)]).flatten().collect_vec();
    let mut title = wording::quantity(selection.metrics);
    if marks.iter().any(|(_, ends)| ends.is_some()) {
        title += &format!(", {}", bar_meaning(selection, spread));
    }
    let values = marks.iter().flat_map(|&(mean, ends)| ends.unwrap_or([mean; 2]));
    let chance = |cell: Cell| Some(cell.metric.shown(selection.chance(cell)?));
    let (levels, shortfalls) =
        (cells.iter().filter_map(|cell| chance(cell)), selection.shortfalls(&cells));
    let x = Axis::around(title, values.chain(levels.clone())).of_scores(selection.metrics[0]);

    let is_one_each = cells.iter().map(|cell| cell.dataset).all_unique()
        && cells.iter().map(|cell| cell.model).all_equal()
        && cells.len() > 1;
    let groups = cells.chunk_by(|a, b| is_one_each || a.dataset == b.dataset).collect_vec();
    let mut axes = distinguishing_axes(&cells, &selection.cell_axes());
    axes.retain(|&axis| axis != if is_one_each { MODEL } else { DATASET });
    let (own, has_published) = (Style::series(0), cells.iter().any(|cell| theirs(cell).is_some()));
    let form = Form::Rows { spacing: if has_published { 2.2 } else { 1.2 } };
    let panel = |cells: &&[Cell]| {
        let name = |&cell: &Cell| {
            let failed = if cell.status == Status::Failed { " [failed]" } else { "" };
            let shortfall = shortfalls.iter().find(|(best, _)| std::ptr::eq(*best, cell));
            format!(
                "{}{}{}{}{failed}",
                label(cell, &axes),
                caption::marks(cell),
                shortfall.map_or("", |(_, shortfall)| shortfall.sign()),
                caption::remarks(cell)
            )
        };
        let title = if is_one_each { cells[0].model } else { cells[0].dataset };
        let mut panel =
            Panel::new(title.into(), [x.clone(), Axis::names("", cells.iter().map(name))], form);
        let mut top = 0.0;
        for lines in cells.chunk_by(|a, b| a.dataset == b.dataset) {
            let ends = [top, top + lines.len() as f64];
            let line = |x| Layer::Line(ends.map(|y| (x, y)).into(), Style::GUIDE);
            panel.layers.extend(chance(lines[0]).map(line));
            top = ends[1];
        }
        for (line, &cell) in cells.iter().enumerate() {
            let (y, apart) = (line as f64 + 0.5, if theirs(cell).is_some() { APART } else { 0.0 });
            for (mark, style, down) in
                [(ours(cell), own, -apart), (theirs(cell), Style::PUBLISHED, apart)]
            {
                let (Some((mean, ends)), style) = (mark, style.shifted(0.0, down)) else {
                    continue;
                };
                panel.layers.extend(ends.map(|ends| Layer::Interval(ends.map(|x| (x, y)), style)));
                panel.layers.push(Layer::Markers(vec![(mean, y)], style));
            }
        }
        panel
    };

    let legend = [(own, "ours"), (Style::PUBLISHED, "published")];
    let legend = legend.map(|(style, name)| (style.solid(0.0), name.to_owned()));
    let legend = legend.into_iter().filter(|_| has_published);
    let legend = legend.chain(levels.take(1).map(|_| (Style::GUIDE, "chance".into())));
    let signs = selection.shortfall_notes(shortfalls.iter().map(|&(_, shortfall)| shortfall));
    let chart = Chart {
        panels: groups.iter().map(panel).collect(),
        columns: (cells.len() <= LINES_PER_COLUMN).then_some(1),
        panel_width: Some(80.0),
        shares_x: true,
        legend: legend.collect(),
        footnotes: [caption::footnotes(&cells), signs].concat(),
    };
    let mut sentences = caption::scores(selection, &cells, spread);
    sentences.extend(selection.chance_meaning(&cells));
    sentences.extend(selection.chance_levels(&cells, 1));
    sentences.extend(caption::published(selection, &cells).filter(|_| has_published));
    Ok(Captioned { content: chart, caption: sentences })
}
