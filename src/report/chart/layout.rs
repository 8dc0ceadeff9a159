//! Gives each panel of a chart its place, with room for all its labels.

use std::borrow::Cow;

use itertools::{Itertools, izip};

use super::{
    Align, Axis, Canvas, Chart, Drawing, Form, Frame, LINE, Panel,
    labels::Labels,
    legend,
    theme::{COLUMN, MARGIN, NARROWEST, PAGE},
    width, wrap,
};

const PANEL_WIDTH: f64 = 52.0;
/// The least height of a frame that is not made of rows.
const LOWEST: f64 = 18.0;
/// The distance between panels, across and down.
const GAP: f64 = 3.0;
/// The least room for a name beside an axis.
const LONG_WORD: f64 = 16.0;
const BAR: f64 = 2.0;
const BAR_GAP: f64 = 1.4;

/// A chart at one width, with frames that are all equally wide.
struct Grid<'a> {
    chart: &'a Chart,
    /// Gaps have a meaning only in the chart's own columns.
    panels: Vec<&'a Panel>,
    width: f64,
    /// For each column, the room on the two sides of its frames.
    margins: Vec<[f64; 2]>,
    /// The factor on the frames' natural heights.
    stretch: f64,
}

/// A panel with its text fitted.
struct Fitted<'a> {
    panel: &'a Panel,
    width: f64,
    height: f64,
    x: Labels,
    y: Labels,
    /// The panel's, with the sizes that its rows have got.
    y_axis: Cow<'a, Axis>,
    bar: Option<Labels>,
    shows_x: bool,
}

impl Chart {
    /// By default one panel takes a column, and several a page. A `height` is met by stretching the
    /// frames, and exceeded where the labels need more.
    pub fn draw(&self, width: Option<f64>, height: Option<f64>) -> Drawing {
        let needed = self.panel_width.unwrap_or(PANEL_WIDTH);
        let count = self.panels.iter().filter(|panel| panel.form != Form::Gap).count();
        let is_one_column = self.columns.unwrap_or(count) == 1 && needed <= COLUMN;
        let width = width.unwrap_or(if is_one_column { COLUMN } else { PAGE });
        let fitting = |each: f64| (((width + GAP) / (each + GAP)) as usize).max(1);
        let columns = self.columns.filter(|&columns| columns <= fitting(NARROWEST));
        let rows = count.div_ceil(fitting(needed));
        let columns = columns.unwrap_or(count.div_ceil(rows));

        // Long labels can leave the frames too little of a column.
        let grid_with = |stretch| {
            let mut grids =
                (1..=columns).rev().map(|columns| Grid::new(self, width, columns, stretch));
            grids
                .find(|grid| grid.margins.len() == 1 || grid.frame_width() >= 0.8 * LOWEST)
                .expect("one column")
        };
        let mut grid = grid_with(1.0);
        for wanted in height.into_iter().cycle().take(6) {
            Canvas::draw(width, |canvas| {
                let (all, frames) = grid.paint(canvas, false);
                let factor = (1.0 + (wanted - 0.1 - all) / frames).clamp(0.2, 5.0);
                grid = grid_with(grid.stretch * factor);
                all
            });
        }
        Canvas::draw(width, |canvas| grid.paint(canvas, true).0.max(height.unwrap_or(0.0)))
    }
}

impl<'a> Grid<'a> {
    /// Labels depend on a frame's size and the frame on its labels, so the margins grow until the
    /// labels fit.
    fn new(chart: &'a Chart, width: f64, columns: usize, stretch: f64) -> Self {
        let is_kept = |panel: &&Panel| panel.form != Form::Gap || chart.columns == Some(columns);
        let panels = chart.panels.iter().filter(is_kept).collect();
        let mut grid = Self { chart, panels, width, margins: vec![[0.0; 2]; columns], stretch };
        loop {
            let mut margins = grid.margins.clone();
            for number in 0..grid.panels.len() {
                let Fitted { x, y, bar, width, .. } = grid.fit(number);
                let needs = [y.depth(), bar.map_or(0.0, |bar| BAR_GAP + BAR + bar.depth())];
                for (margin, need) in margins[number % columns].iter_mut().zip(needs) {
                    *margin = margin.max(need).max(x.overhang(width));
                }
            }
            let growth = izip!(margins.as_flattened(), grid.margins.as_flattened());
            if growth.into_iter().all(|(new, old)| new - old < 0.01) {
                return grid;
            }
            grid.margins = margins;
        }
    }

    fn frame_width(&self) -> f64 {
        let taken = 2.0 * MARGIN - GAP + self.margins.as_flattened().iter().sum::<f64>();
        ((self.width - taken) / self.margins.len() as f64 - GAP).max(1.0)
    }

    fn fit(&self, number: usize) -> Fitted<'a> {
        let (panels, columns) = (&self.panels, self.margins.len());
        let (panel, across) = (panels[number], self.frame_width());
        let share = if panel.heat.is_some() { 0.25 } else { 0.42 };
        let room = (share * self.width / columns as f64).max(LONG_WORD);
        let mut y_axis = Cow::Borrowed(&panel.y);
        let height = match panel.form {
            Form::Wide => ((0.62 * across).clamp(33.0, 60.0) * self.stretch).max(LOWEST),
            Form::Square | Form::Gap => (across * self.stretch).max(LOWEST).min(across),
            Form::Rows { spacing } => {
                y_axis = Cow::Owned(panel.y.in_rows(room, spacing, self.stretch));
                y_axis.size()
            }
        };
        let width = if panel.form == Form::Square { height } else { across };
        let [left, right] = self.margins[number % columns];
        Fitted {
            x: panel.x.below(width, width + 2.0 * left.min(right + across - width)),
            y: y_axis.beside(height, room),
            y_axis,
            bar: panel.heat.as_ref().map(|heat| heat.scale.beside(height, room)),
            shows_x: !self.chart.shares_x || number + columns >= panels.len(),
            panel,
            width,
            height,
        }
    }

    /// Returns the whole height, and the frames' part of it.
    fn paint(&self, canvas: &Canvas, with_data: bool) -> (f64, f64) {
        let (chart, across) = (self.chart, self.frame_width());
        // A label at a frame's upper end sticks out by half a line.
        let (headroom, gap) = if chart.shares_x { (0.3, GAP / 2.0) } else { (LINE / 2.0, GAP) };
        let (mut top, mut frames) = (legend::draw(canvas, &chart.legend, MARGIN), 0.0);
        for row in &(0..self.panels.len()).chunks(self.margins.len()) {
            let row = row.map(|number| self.fit(number)).collect_vec();
            let titles = izip!(&row, &self.margins)
                .map(|(fitted, [left, right])| wrap(&fitted.panel.title, left + across + right, 3));
            let titles = titles.collect_vec();
            let under_titles = top + titles.iter().map(Vec::len).max().unwrap_or(0) as f64 * LINE;
            let mut start = MARGIN;
            for (fitted, title, [left, right]) in izip!(&row, &titles, &self.margins) {
                let Fitted { panel, width: frame_width, height, .. } = *fitted;
                let frame = Frame {
                    left: start + left,
                    top: under_titles + headroom,
                    width: frame_width,
                    height,
                };
                let is_over_frame = !chart.shares_x && width(&panel.title) <= across + right;
                let at = (
                    if is_over_frame { frame.left } else { start },
                    under_titles - title.len() as f64 * LINE,
                );
                if with_data && panel.form != Form::Gap {
                    canvas.block(title, at, Align::Left);
                    fitted.draw(canvas, frame);
                }
                top = top.max(
                    frame.bottom() + if fitted.shows_x { fitted.x.depth() } else { 0.0 } + gap,
                );
                start += left + across + right + GAP;
            }
            frames += row.iter().map(|fitted| fitted.height).fold(0.0, f64::max);
        }
        (canvas.footnotes(&chart.footnotes, top - gap), frames)
    }
}

impl Fitted<'_> {
    fn draw(&self, canvas: &Canvas, frame: Frame) {
        self.panel.plot(canvas, frame, &self.y_axis, [&self.x, &self.y]);
        self.y.draw_beside(canvas, frame, false);
        if self.shows_x {
            self.x.draw_below(canvas, frame);
        }
        if let (Some(heat), Some(labels)) = (&self.panel.heat, &self.bar) {
            let bar = Frame { left: frame.right() + BAR_GAP, width: BAR, ..frame };
            heat.draw_bar(canvas, bar);
            labels.draw_beside(canvas, bar, true);
        }
    }
}
