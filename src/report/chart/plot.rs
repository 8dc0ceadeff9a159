//! What is within a panel's frame.

use itertools::iproduct;
use plotters::style::Color;

use super::{
    Align, Axis, Canvas, Frame, LINE, Layer, Panel, Point, Style, heat, labels::Labels,
    theme::PAPER, widest, wrap,
};

/// Half the length of an interval's caps.
const CAP: f64 = 0.5;
const MAX_NAME: f64 = 20.0;

impl Panel {
    pub(super) fn plot(&self, canvas: &Canvas, frame: Frame, y_axis: &Axis, [x, y]: [&Labels; 2]) {
        if let Some(heat) = &self.heat {
            heat.draw(canvas, frame);
            return heat::outline(canvas, frame);
        }
        for &share in x.ticks.iter().filter(|_| self.x.bands.is_empty()) {
            canvas.line([frame.at(share, 0.0), frame.at(share, 1.0)], Style::GRID);
        }
        for &share in y.ticks.iter().filter(|_| y_axis.bands.is_empty()) {
            canvas.line([frame.at(0.0, share), frame.at(1.0, share)], Style::GRID);
        }
        canvas.line([frame.at(0.0, 1.0), frame.at(0.0, 0.0), frame.at(1.0, 0.0)], Style::AXIS);

        let place = |(x, y): Point, Style { shift, .. }: Style| {
            let (x, y) = frame.at(self.x.share(x, false), y_axis.share(y, true));
            (x + shift.0, y + shift.1)
        };
        let mut marked = Vec::new();
        for layer in &self.layers {
            match *layer {
                Layer::Line(ref points, style) => {
                    canvas.line(points.iter().map(|&p| place(p, style)), style)
                }
                Layer::Markers(ref points, style) => {
                    for centre in points.iter().map(|&point| place(point, style)) {
                        canvas.marker(centre, style);
                        marked.push(centre);
                    }
                }
                Layer::Level { y, marker, style } => {
                    let at = |x| frame.at(x, y_axis.share(y, true));
                    canvas.line([0.0, 1.0].map(at), style);
                    canvas.marker(at(marker), style);
                }
                Layer::Interval(ends, style) => {
                    let (dx, dy) = if ends[0].1 == ends[1].1 { (0.0, CAP) } else { (CAP, 0.0) };
                    let (ends, style) = (ends.map(|end| place(end, style)), style.solid(0.22));
                    canvas.line(ends, style);
                    ends.iter().for_each(|(x, y)| {
                        canvas.line([(x - dx, y - dy), (x + dx, y + dy)], style)
                    });
                }
                Layer::Names(ref names) => {
                    let placed =
                        names.iter().map(|(point, name)| (place(*point, Style::AXIS), &**name));
                    name_points(canvas, frame, &Vec::from_iter(placed), &marked);
                }
            }
        }
    }
}

/// Each name takes a place around its point that covers no named point and no other name, and the
/// fewest of the `others`.
fn name_points(canvas: &Canvas, frame: Frame, names: &[(Point, &str)], others: &[Point]) {
    let reach = Style::RING.radius + 0.2;
    let mut taken: Vec<[f64; 4]> =
        names.iter().map(|&((x, y), _)| [x - reach, y - reach, x + reach, y + reach]).collect();
    for &((x, y), name) in names {
        let lines = wrap(name, MAX_NAME, 1);
        let width = widest(&lines) + 0.6;
        let lefts = [x + reach, x - reach - width, x - width / 2.0];
        let tops = [y - LINE / 2.0, y - reach - LINE, y + reach];
        let places =
            iproduct!(tops, lefts).map(|(top, left)| [left, top, left + width, top + LINE]);
        let is_free = |&[left, top, right, bottom]: &[f64; 4]| {
            let overlap = |other: &[f64; 4]| {
                (right.min(other[2]) - left.max(other[0]))
                    .min(bottom.min(other[3]) - top.max(other[1]))
            };
            left >= frame.left
                && right <= frame.right()
                && top >= frame.top
                && bottom <= frame.bottom()
                && taken.iter().all(|other| overlap(other) < 0.01)
        };
        let covered = |&[left, top, right, bottom]: &[f64; 4]| {
            others
                .iter()
                .filter(|(x, y)| (left..right).contains(x) && (top..bottom).contains(y))
                .count()
        };
        if let Some(place @ [left, top, right, bottom]) = places.filter(is_free).min_by_key(covered)
        {
            canvas.fill([(left, top + 0.2), (right, bottom - 0.1)], PAPER.mix(0.7));
            canvas.block(&lines, (left + 0.3, top), Align::Left);
            taken.push(place);
        }
    }
}
