//! Plotters' SVG surface, in millimetres.

use std::{cell::RefCell, collections::BTreeSet};

use itertools::Itertools;
use plotters::{
    coord::Shift,
    element::{DashedPathElement, Drawable, PointCollection},
    prelude::*,
    style::text_anchor::{Pos, VPos},
};

pub use plotters::style::text_anchor::HPos as Align;

use super::{
    Drawing, Frame, LINE, Point, Style, data_url,
    font::{self, FAMILY, SIZE},
    theme::{INK, MARGIN, PAPER},
    wrap,
};

/// Plotters rounds to whole units, so they are small.
const UNITS_PER_MM: f64 = 100.0;
/// Plotters divides a font's size by this.
const FONT_DIVISOR: f64 = 1.24;
/// Below the middle of a line.
const BASELINE: f64 = 0.35 * SIZE;
const MARKER_OUTLINE: f64 = 0.2;

pub struct Canvas<'a> {
    area: DrawingArea<SVGBackend<'a>, Shift>,
    pub width: f64,
    symbols: RefCell<BTreeSet<char>>,
    /// Plotters' SVG has no elements for these. They lie under all else.
    images: RefCell<String>,
}

fn units(mm: f64) -> i32 {
    (mm * UNITS_PER_MM).round() as i32
}

fn place((x, y): Point) -> (i32, i32) {
    (units(x), units(y))
}

fn stroke(style: Style, width: f64) -> ShapeStyle {
    style.colour.stroke_width(units(width) as u32)
}

impl Canvas<'_> {
    /// The drawing that `paint` makes. `paint` returns the height that it took.
    pub fn draw(width: f64, paint: impl FnOnce(&Canvas) -> f64) -> Drawing {
        let mut svg = String::new();
        let area = SVGBackend::with_string(&mut svg, (1 << 30, 1 << 30)).into_drawing_area();
        let canvas =
            Canvas { area, width, symbols: RefCell::default(), images: RefCell::default() };
        let height = f64::from(units(paint(&canvas))) / UNITS_PER_MM;
        let (symbols, images) = (canvas.symbols.take(), canvas.images.take());
        drop(canvas);

        let absent = symbols.iter().filter(|&&symbol| !font::has(symbol)).collect_vec();
        let font = data_url("font/ttf", &font::subset(&symbols));
        let ((across, down), body) =
            (place((width, height)), svg.split_once('\n').expect("a root").1);
        // Viewers disagree on the size of an ex, so text is placed by its baseline.
        let body = body.replace(" dy=\"0.5ex\"", "");
        let svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" \
             width=\"{width}mm\" height=\"{height}mm\" viewBox=\"0 0 {across} {down}\" stroke-linejoin=\"round\">\n\
             <style>@font-face {{ font-family: \"{FAMILY}\"; src: url({font}) }} \
             rect {{ shape-rendering: crispEdges }} text {{ text-rendering: geometricPrecision }}</style>\n\
             <rect width=\"{across}\" height=\"{down}\" fill=\"#FFFFFF\"/>\n{images}{body}"
        );
        let flaw =
            || format!("has characters that its font lacks: {}", absent.iter().take(20).join(" "));
        Drawing { svg, width, height, flaws: Vec::from_iter((!absent.is_empty()).then(flaw)) }
    }

    pub fn line(&self, points: impl IntoIterator<Item = Point>, style: Style) {
        let points = points.into_iter().map(place).dedup().collect_vec();
        match (style.dash, stroke(style, style.stroke)) {
            (None, stroke) => self.put(PathElement::new(points, stroke)),
            (Some([dash, gap]), stroke) => {
                self.put(DashedPathElement::new(points, units(dash), units(gap), stroke));
            }
        }
    }

    pub fn marker(&self, centre: Point, style: Style) {
        if style.radius == 0.0 {
            return;
        }
        let corners =
            |radius| Style { radius, ..style }.outline(centre).into_iter().map(place).collect_vec();
        let edge = MARKER_OUTLINE.min(style.radius / 3.0);
        if !style.is_hollow {
            return self.put(Polygon::new(corners(style.radius + edge / 2.0), style.colour));
        }
        let mut outline = corners(style.radius);
        self.put(Polygon::new(outline.clone(), PAPER));
        outline.extend_from_within(..2);
        self.put(PathElement::new(outline, stroke(style, edge)));
    }

    pub(super) fn fill(&self, corners: [Point; 2], colour: impl Color) {
        self.put(Rectangle::new(corners.map(place), colour.filled()));
    }

    pub(super) fn image(&self, Frame { left, top, width, height }: Frame, png: &[u8]) {
        let [x, y, width, height] = [left, top, width, height].map(units);
        *self.images.borrow_mut() += &format!(
            "<image x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" preserveAspectRatio=\"none\" \
             image-rendering=\"optimizeSpeed\" xlink:href=\"{}\"/>\n",
            data_url("image/png", png)
        );
    }

    /// The lines as a block whose middle is at the height of `at`.
    pub fn text(&self, lines: &[String], (x, y): Point, align: Align) {
        for (line, offset) in lines.iter().zip(offsets(lines.len())) {
            self.write(line, (x, y + offset), align, INK, false);
        }
    }

    /// Draws text that is turned to read upwards.
    pub(super) fn upright_text(&self, lines: &[String], (x, y): Point, align: Align) {
        for (line, offset) in lines.iter().zip(offsets(lines.len())) {
            self.write(line, (x + offset, y), align, INK, true);
        }
    }

    /// The lines from the height of `at` down. Returns where they end.
    pub fn block(&self, lines: &[String], (x, top): Point, align: Align) -> f64 {
        let height = lines.len() as f64 * LINE;
        self.text(lines, (x, top + height / 2.0), align);
        top + height
    }

    /// Draws each note across the whole width, from `top` down. Returns where the figure ends.
    pub fn footnotes(&self, notes: &[String], top: f64) -> f64 {
        let lines = notes.iter().flat_map(|note| wrap(note, self.width - 2.0 * MARGIN, 4));
        let gap = if notes.is_empty() { 0.0 } else { 1.0 };
        self.block(&lines.collect_vec(), (MARGIN, top + gap), Align::Left) + MARGIN
    }

    pub(super) fn write(
        &self,
        text: &str,
        at: Point,
        align: Align,
        colour: RGBColor,
        is_upright: bool,
    ) {
        self.symbols.borrow_mut().extend(text.chars());
        let turn = if is_upright { FontTransform::Rotate270 } else { FontTransform::None };
        let family = format!("{FAMILY}, Verdana, sans-serif");
        let font =
            (family.as_str(), SIZE * UNITS_PER_MM * FONT_DIVISOR).into_font().transform(turn);
        let style = font.color(&colour).pos(Pos::new(align, VPos::Center));
        let (x, y) = at;
        let baseline = if is_upright { (x + BASELINE, y) } else { (x, y + BASELINE) };
        self.area.draw_text(text, &style, place(baseline)).expect("drawing into memory");
    }

    fn put<E>(&self, element: E)
    where
        E: for<'b> Drawable<SVGBackend<'b>>,
        for<'e> &'e E: PointCollection<'e, (i32, i32)>,
    {
        self.area.draw(&element).expect("drawing into memory");
    }
}

/// The offset of each line from the middle of their block.
fn offsets(lines: usize) -> impl Iterator<Item = f64> {
    (0..lines).map(move |line| (line as f64 - (lines - 1) as f64 / 2.0) * LINE)
}
