//! The one look of all figures. No two series differ in colour alone.

use std::f64::consts::PI;

use plotters::style::RGBColor;

use super::Point;

/// The widths of one column of a journal, and of its page.
pub const COLUMN: f64 = 85.0;
pub const PAGE: f64 = 170.0;
/// The least width of a panel with its labels.
pub const NARROWEST: f64 = 38.0;
/// The white space around a figure.
pub const MARGIN: f64 = 0.8;

pub const INK: RGBColor = RGBColor(0, 0, 0);
pub const PAPER: RGBColor = RGBColor(255, 255, 255);
const GREY: RGBColor = RGBColor(105, 105, 105);
const RULE: RGBColor = RGBColor(226, 226, 226);

/// Okabe and Ito's colours but yellow. The darker ones come at the series with hollow markers.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(0, 0, 0),
    RGBColor(230, 159, 0),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
];
/// A dash and a gap.
const DASHES: [Option<[f64; 2]>; 5] =
    [None, Some([1.6, 0.7]), Some([0.35, 0.5]), Some([3.0, 0.9]), Some([0.8, 1.2])];
/// The corners, the first one's angle from the top in half turns, and the share of the radius that
/// is left between them.
const SHAPES: [(usize, f64, f64); 11] = [
    (8, 0.0, 1.0),
    (4, 0.25, 0.707),
    (3, 0.0, 0.5),
    (4, 0.0, 0.707),
    (3, 1.0, 0.5),
    (5, 0.0, 0.45),
    (4, 0.25, 0.35),
    (3, 0.5, 0.5),
    (4, 0.0, 0.35),
    (3, 1.5, 0.5),
    (3, 0.0, 0.25),
];

/// The series that a reader can tell apart by their markers, in grey too.
pub const DISTINCT: usize = 2 * SHAPES.len();

#[derive(Clone, Copy)]
pub struct Style {
    pub colour: RGBColor,
    /// The width of its lines, or 0 for a series that has none.
    pub stroke: f64,
    pub dash: Option<[f64; 2]>,
    /// The radius of a disc as large as its markers, or 0.
    pub radius: f64,
    pub shape: usize,
    pub is_hollow: bool,
    /// To the right and down, to keep it off its neighbours.
    pub shift: Point,
}

impl Style {
    pub const AXIS: Self = Self {
        colour: INK,
        stroke: 0.18,
        dash: None,
        radius: 0.0,
        shape: 0,
        is_hollow: false,
        shift: (0.0, 0.0),
    };
    pub const GRID: Self = Self { colour: RULE, ..Self::AXIS };
    /// The style of a reference line, such as chance.
    pub const GUIDE: Self = Self { colour: GREY, dash: Some([0.6, 0.6]), ..Self::AXIS };
    pub const PUBLISHED: Self =
        Self { colour: GREY, stroke: 0.25, radius: 0.62, shape: 1, is_hollow: true, ..Self::AXIS };
    /// The style of one of many like lines.
    pub const FAINT: Self = Self { colour: RGBColor(125, 183, 217), ..Self::AXIS };
    /// A ring around another marker.
    pub const RING: Self = Self { stroke: 0.0, radius: 1.4, is_hollow: true, ..Self::AXIS };

    pub fn series(number: usize) -> Self {
        let (colour, shape) = (COLOURS[number % COLOURS.len()], number % SHAPES.len());
        let (dash, is_hollow) = (DASHES[number % DASHES.len()], number % 2 == 1);
        Self { colour, stroke: 0.32, dash, radius: 0.62, shape, is_hollow, ..Self::AXIS }
    }

    /// This style with unbroken lines of this width.
    pub fn solid(self, stroke: f64) -> Self {
        Self { stroke, dash: None, ..self }
    }

    pub fn shifted(self, right: f64, down: f64) -> Self {
        Self { shift: (right, down), ..self }
    }

    /// A marker's outline about `centre`. All shapes have about the same area.
    pub(super) fn outline(self, (x, y): Point) -> Vec<Point> {
        let (corners, start, waist) = SHAPES[self.shape];
        let step = PI / corners as f64;
        let reach = self.radius * (step / (waist * step.sin())).powf(0.4);
        let vertex = |number: usize| {
            let radius = if number.is_multiple_of(2) { reach } else { reach * waist };
            let (sine, cosine) = (start * PI + number as f64 * step).sin_cos();
            (x + radius * sine, y - radius * cosine)
        };
        let has_straight_sides = (waist - step.cos()).abs() < 0.01;
        (0..2 * corners).step_by(1 + usize::from(has_straight_sides)).map(vertex).collect()
    }
}
