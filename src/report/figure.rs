//! A metric by data set and model with error bars, ours beside the published.

use std::{error::Error, ops::Range};

use plotters::{
    coord::Shift,
    prelude::*,
    style::{
        register_font,
        text_anchor::{HPos, Pos, VPos},
    },
};

use super::{
    caption,
    pivot::{Pivot, Row},
};
use crate::{
    metrics::{Metric, Rate},
    results::{Status, SummaryRow},
};

type Drawn<T = ()> = Result<T, Box<dyn Error>>;

const FONT: &str = "DejaVu Sans, Verdana, sans-serif";
/// Plotters rounds to whole units, so lengths are in tenths of a millimetre.
const UNITS_PER_MM: i32 = 10;
const TEXT_SIZE: f64 = 34.0;
const PLOT_WIDTH: i32 = 800;
const LINE_HEIGHT: i32 = 56;
const GAP: i32 = 28;
const MARKER: i32 = 8;
/// Blue from Okabe and Ito's palette. Shape and fill tell the series apart in grey, too.
const OURS: RGBColor = RGBColor(0, 114, 178);
const PUBLISHED: RGBColor = RGBColor(100, 100, 100);
const RULE: RGBColor = RGBColor(222, 222, 222);

/// A row of the table, with a line for each model that has something to show.
struct Group<'a> {
    label: String,
    lines: Vec<&'a SummaryRow<'a>>,
}

/// A mean and its standard deviation, in percent.
#[derive(Clone, Copy)]
struct Mark {
    mean: f64,
    std: f64,
    is_ours: bool,
}

fn marks(cell: &SummaryRow) -> Vec<Mark> {
    let mark = |mean: f64, std: Option<f64>, is_ours| Mark {
        mean: 100.0 * mean,
        std: 100.0 * std.unwrap_or(0.0),
        is_ours,
    };
    let ours =
        cell.mean.filter(|_| cell.status == Status::Ok).map(|mean| mark(mean, cell.std, true));
    ours.into_iter().chain(cell.published.as_ref().map(|p| mark(p.mean, p.std, false))).collect()
}

fn model(cell: &SummaryRow) -> String {
    let failed = if cell.status == Status::Failed { " [failed]" } else { "" };
    format!("{}{}{failed}", cell.model, caption::remarks(cell))
}

fn group<'a>(pivot: &Pivot, row: &'a Row) -> Group<'a> {
    let coordinates = pivot.axes.iter().zip(&row.coordinates);
    let coordinates =
        coordinates.filter_map(|(axis, &value)| Some(format!(", {axis} = {}", value?)));
    let lines: Vec<_> = row.cells.iter().flatten().collect();
    let no_data = lines.iter().all(|cell| cell.status == Status::NoData).then_some(" (no data)");
    let label =
        format!("{}{}{}", row.dataset, String::from_iter(coordinates), no_data.unwrap_or(""));
    Group { label, lines }
}

pub fn scores(pivot: &Pivot) -> Drawn<String> {
    register_font(FONT, FontStyle::Normal, dejavu::sans::regular()).map_err(|_| "a broken font")?;
    let groups: Vec<_> = pivot.rows.iter().map(|row| group(pivot, row)).collect();
    let models_left = 2 * GAP + widest(groups.iter().map(|group| group.label.as_str()))?;
    let left = models_left + GAP + widest(pivot.cells().map(model))?;
    let footnotes = caption::footnotes(pivot);
    let spread = pivot.cells().flat_map(marks).any(|mark| mark.std > 0.0);
    let spread = if spread { ", mean ± standard deviation" } else { "" };
    let title = format!("{}{spread}", caption::quantity(pivot.metric));
    let top = 3 * GAP;
    let heights = groups.iter().map(|group| group.lines.len() as i32 * LINE_HEIGHT + GAP);
    let bottom = top + heights.sum::<i32>();
    let below_axis = bottom + 4 * GAP + GAP / 2;
    let right = (left + PLOT_WIDTH).max(left + (PLOT_WIDTH + widest([&title])?) / 2 - GAP);
    let width = right.max(widest(&footnotes)?) + 2 * GAP;
    let height = below_axis + footnotes.len() as i32 * LINE_HEIGHT;

    let mut svg = String::new();
    {
        let area =
            SVGBackend::with_string(&mut svg, (width as u32, height as u32)).into_drawing_area();
        area.fill(&WHITE)?;
        let all: Vec<_> =
            groups.iter().flat_map(|g| &g.lines).flat_map(|cell| marks(cell)).collect();
        let canvas = Canvas { area, left, range: range(&all, pivot.metric) };
        canvas.axis(top..bottom, &title)?;
        for (line, footnote) in (0..).zip(&footnotes) {
            canvas.text(footnote, (GAP, below_axis + line * LINE_HEIGHT + GAP / 2), HPos::Left)?;
        }
        canvas.legend(&all, top / 2)?;
        let mut y = top;
        for Group { label, lines } in &groups {
            canvas.line((GAP, y), (left + PLOT_WIDTH, y), RULE.stroke_width(2))?;
            canvas.text(label, (GAP, y + (GAP + LINE_HEIGHT) / 2), HPos::Left)?;
            for cell in lines {
                let middle = y + (GAP + LINE_HEIGHT) / 2;
                canvas.text(&model(cell), (models_left, middle), HPos::Left)?;
                let marks = marks(cell);
                for (place, &mark) in marks.iter().enumerate() {
                    let offset = (2 * place as i32 + 1 - marks.len() as i32) * (MARKER + 3);
                    canvas.mark(mark, middle + offset)?;
                }
                y += LINE_HEIGHT;
            }
            y += GAP;
        }
        canvas.area.present()?;
    }
    let in_mm = |units: i32| f64::from(units) / f64::from(UNITS_PER_MM);
    let size = format!("width=\"{}mm\" height=\"{}mm\"", in_mm(width), in_mm(height));
    Ok(svg.replacen(&format!("width=\"{width}\" height=\"{height}\""), &size, 1))
}

fn widest(texts: impl IntoIterator<Item: AsRef<str>>) -> Drawn<i32> {
    let font = (FONT, TEXT_SIZE).into_font();
    texts.into_iter().try_fold(0, |most, text| Ok(most.max(font.box_size(text.as_ref())?.0 as i32)))
}

/// Multiples of 5 around all error bars, within what a score can be.
fn range(marks: &[Mark], metric: Metric) -> Range<f64> {
    let least = if metric == Metric::Rate(Rate::Matthews) { -20.0 } else { 0.0 };
    let low = marks.iter().map(|mark| mark.mean - mark.std).reduce(f64::min).unwrap_or(0.0);
    let high = marks.iter().map(|mark| mark.mean + mark.std).reduce(f64::max).unwrap_or(100.0);
    ((low - 0.5) / 5.0).floor().max(least) * 5.0..((high + 0.5) / 5.0).ceil().min(20.0) * 5.0
}

struct Canvas<'a> {
    area: DrawingArea<SVGBackend<'a>, Shift>,
    left: i32,
    range: Range<f64>,
}

impl Canvas<'_> {
    fn x(&self, percent: f64) -> i32 {
        let share = (percent - self.range.start) / (self.range.end - self.range.start);
        self.left + (share.clamp(0.0, 1.0) * f64::from(PLOT_WIDTH)).round() as i32
    }

    fn axis(&self, Range { start: top, end: bottom }: Range<i32>, title: &str) -> Drawn {
        let span = self.range.end - self.range.start;
        let step =
            [1, 2, 5, 10].into_iter().find(|&step| span <= f64::from(10 * step)).unwrap_or(25);
        for tick in (-100..=100).step_by(step as usize) {
            if (self.range.start..=self.range.end).contains(&f64::from(tick)) {
                let x = self.x(tick.into());
                self.line((x, top), (x, bottom), RULE.stroke_width(2))?;
                self.line((x, bottom), (x, bottom + MARKER), BLACK.stroke_width(2))?;
                self.text(&tick.to_string(), (x, bottom + GAP + 4), HPos::Center)?;
            }
        }
        self.line((self.left, bottom), (self.left + PLOT_WIDTH, bottom), BLACK.stroke_width(2))?;
        let below = (self.left + PLOT_WIDTH / 2, bottom + 3 * GAP);
        self.text(title, below, HPos::Center)
    }

    /// Only a figure with published values needs one.
    fn legend(&self, marks: &[Mark], y: i32) -> Drawn {
        if marks.iter().any(|mark| !mark.is_ours) {
            for (is_ours, label, x) in [(true, "this run", 0), (false, "published", 9 * GAP)] {
                self.marker(is_ours, (self.left + x + MARKER, y))?;
                self.text(label, (self.left + x + GAP, y), HPos::Left)?;
            }
        }
        Ok(())
    }

    fn mark(&self, Mark { mean, std, is_ours }: Mark, y: i32) -> Drawn {
        let stroke = if is_ours { OURS } else { PUBLISHED }.stroke_width(3);
        self.line((self.x(mean - std), y), (self.x(mean + std), y), stroke)?;
        // A bar that the axis cuts off gets no cap.
        for end in [mean - std, mean + std]
            .into_iter()
            .filter(|end| (self.range.start..=self.range.end).contains(end))
        {
            self.line((self.x(end), y - MARKER + 2), (self.x(end), y + MARKER - 2), stroke)?;
        }
        self.marker(is_ours, (self.x(mean), y))
    }

    fn marker(&self, is_ours: bool, (x, y): (i32, i32)) -> Drawn {
        if is_ours {
            return Ok(self.area.draw(&Circle::new((x, y), MARKER, OURS.filled()))?);
        }
        // An outline would ignore its stroke's width, so one square covers another.
        for (half, colour) in [(MARKER, PUBLISHED), (MARKER - 3, WHITE)] {
            let corners = [(x - half, y - half), (x + half, y + half)];
            self.area.draw(&Rectangle::new(corners, colour.filled()))?;
        }
        Ok(())
    }

    fn line(&self, from: (i32, i32), to: (i32, i32), style: ShapeStyle) -> Drawn {
        Ok(self.area.draw(&PathElement::new([from, to], style))?)
    }

    fn text(&self, text: &str, at: (i32, i32), align: HPos) -> Drawn {
        let style =
            TextStyle::from((FONT, TEXT_SIZE).into_font()).pos(Pos::new(align, VPos::Center));
        Ok(self.area.draw_text(text, &style, at)?)
    }
}
