//! Charts as plain descriptions, and how they become pictures. It knows nothing of results.
//!
//! Lengths are in millimetres on paper. Plotters draws the shapes; the layout is done here, since
//! it has to follow from the size of every label.

mod axis;
mod canvas;
mod export;
mod font;
mod heat;
mod labels;
mod layout;
mod legend;
mod plot;
pub mod theme;

pub use self::{
    axis::Axis,
    canvas::{Align, Canvas},
    export::{Drawing, data_url},
    font::{LINE, widest, width, wrap},
    heat::{Heat, Palette},
    theme::Style,
};

pub type Point = (f64, f64);

/// A grid of panels.
#[derive(Default)]
pub struct Chart {
    pub panels: Vec<Panel>,
    /// The number of panels side by side, if they fit; else as many as do.
    pub columns: Option<usize>,
    /// The narrowest that a panel with its labels can be read, if that is not the usual.
    pub panel_width: Option<f64>,
    /// True if all panels have one x axis, which is then labelled only at the bottom.
    pub shares_x: bool,
    pub legend: Vec<(Style, String)>,
    pub footnotes: Vec<String>,
}

pub struct Panel {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    pub form: Form,
    /// A heat map that fills the panel, under the layers.
    pub heat: Option<Heat>,
    pub layers: Vec<Layer>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Wide,
    Square,
    /// The panel is as high as the labels of its y axis need, with this much between them.
    Rows {
        spacing: f64,
    },
    /// Left empty, so that the other panels keep their places.
    Gap,
}

/// Points are in the units of the panel's axes.
pub enum Layer {
    Line(Vec<Point>, Style),
    Markers(Vec<Point>, Style),
    /// A line from side to side, with its marker at this share of the way.
    Level {
        y: f64,
        marker: f64,
        style: Style,
    },
    /// A line with caps.
    Interval([Point; 2], Style),
    /// Names beside their points, as far as there is room.
    Names(Vec<(Point, String)>),
}

impl Panel {
    pub fn new(title: String, [x, y]: [Axis; 2], form: Form) -> Self {
        Self { title, x, y, form, heat: None, layers: Vec::new() }
    }
}

/// The rectangle within a panel's axes.
#[derive(Clone, Copy)]
struct Frame {
    left: f64,
    top: f64,
    width: f64,
    height: f64,
}

impl Frame {
    fn right(self) -> f64 {
        self.left + self.width
    }

    fn bottom(self) -> f64 {
        self.top + self.height
    }

    /// The point at these shares of the width and of the height, as axes give them.
    fn at(self, x: f64, y: f64) -> Point {
        (self.left + x * self.width, self.bottom() - y * self.height)
    }
}
