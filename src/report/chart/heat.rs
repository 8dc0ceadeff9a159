//! A grid of values as colours, and the bar that explains them.

use itertools::{Itertools, iproduct};
use plotters::{
    prelude::*,
    style::colors::colormaps::{ColorMap, DerivedColorMap, ViridisRGB},
};

use super::{
    Align, Axis, Canvas, Frame, LINE, Style,
    export::encode,
    theme::{INK, PAPER},
    width,
};

/// More cells than this become an image, to keep the files small.
const MAX_SHAPES: usize = 2500;
/// Each cell reaches this far under its later neighbours, or viewers would show seams.
const OVERLAP: f64 = 0.08;
/// The colours of an image, and one more for a missing value.
const LEVELS: u8 = 255;

pub struct Heat {
    pub columns: usize,
    /// Row after row from the top. One that is missing is NaN.
    pub values: Vec<f32>,
    pub palette: Palette,
    /// The axis of the colour bar.
    pub scale: Axis,
    /// The decimals of the values that are written into the cells, if they all fit.
    pub decimals: Option<usize>,
}

/// Both rise or fall steadily in brightness, so they read in grey.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Palette {
    Viridis,
    /// Starts at white, for values that are mostly 0.
    Blues,
}

impl Palette {
    fn colours(self) -> Vec<RGBColor> {
        let blues = DerivedColorMap::new(&[PAPER, RGBColor(86, 180, 233), RGBColor(0, 40, 95)]);
        let colour = |level| match (self, f32::from(level) / f32::from(LEVELS - 1)) {
            (Self::Viridis, share) => ViridisRGB.get_color(share),
            (Self::Blues, share) => blues.get_color(share),
        };
        (0..LEVELS).map(colour).chain([PAPER]).collect()
    }
}

impl Heat {
    pub(super) fn draw(&self, canvas: &Canvas, frame: Frame) {
        let level = |&value: &f32| match self.scale.share(value.into(), false) {
            share if share.is_nan() => LEVELS,
            share => (share * f64::from(LEVELS - 1)).round() as u8,
        };
        let (levels, colours) =
            (self.values.iter().map(level).collect_vec(), self.palette.colours());
        paint(canvas, frame, self.columns, &levels, &colours);

        let rows = self.values.len() / self.columns;
        let (across, down) = (frame.width / self.columns as f64, frame.height / rows as f64);
        let Some(decimals) = self.decimals.filter(|_| down >= LINE) else { return };
        let is_blank =
            |value: f32| value.is_nan() || value == 0.0 && self.palette == Palette::Blues;
        let shown = self.values.iter().enumerate().filter(|(_, value)| !is_blank(**value));
        let text = |value: f32| match format!("{value:.decimals$}") {
            text if text == "0" => "<1".into(),
            text => text.replace('-', "−"),
        };
        let texts = shown.map(|(cell, &value)| (cell, text(value))).collect_vec();
        if texts.iter().any(|(_, text)| width(text) + 0.4 > across) {
            return;
        }
        for (cell, text) in texts {
            let (row, column) = ((cell / self.columns) as f64, (cell % self.columns) as f64);
            let at = (frame.left + (column + 0.5) * across, frame.top + (row + 0.5) * down);
            let RGBColor(red, green, blue) = colours[usize::from(levels[cell])];
            let is_dark = 3 * u32::from(red) + 6 * u32::from(green) + u32::from(blue) < 1280;
            canvas.write(&text, at, Align::Center, if is_dark { PAPER } else { INK }, false);
        }
    }

    pub(super) fn draw_bar(&self, canvas: &Canvas, frame: Frame) {
        let levels = (0..LEVELS).rev().step_by(4).collect_vec();
        paint(canvas, frame, 1, &levels, &self.palette.colours());
        outline(canvas, frame);
    }
}

pub(super) fn outline(canvas: &Canvas, frame: Frame) {
    let corners = [(0.0, 0.0), (0.0, 1.0), (1.0, 1.0), (1.0, 0.0)].map(|(x, y)| frame.at(x, y));
    canvas.line(corners.into_iter().cycle().take(6), Style::AXIS);
}

fn paint(canvas: &Canvas, frame: Frame, columns: usize, levels: &[u8], colours: &[RGBColor]) {
    let rows = levels.len() / columns;
    if levels.len() > MAX_SHAPES {
        let png = encode(levels, [columns as u32, rows as u32], |encoder| {
            encoder.set_color(png::ColorType::Indexed);
            encoder.set_palette(colours.iter().flat_map(|c| [c.0, c.1, c.2]).collect_vec());
        });
        return canvas.image(frame, &png);
    }
    let corner = |row: usize, column: usize| {
        frame.at(column as f64 / columns as f64, 1.0 - row as f64 / rows as f64)
    };
    for ((row, column), &level) in iproduct!(0..rows, 0..columns).zip(levels) {
        let (right, bottom) = corner(row + 1, column + 1);
        let corners = [corner(row, column), (right + OVERLAP, bottom + OVERLAP)];
        canvas.fill(corners, colours[usize::from(level)]);
    }
}
