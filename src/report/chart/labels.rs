//! An axis's text, fitted to its length so that no label touches another.

use itertools::Itertools;

use super::{Align, Axis, Canvas, Frame, LINE, Style, axis::Scale, widest, width, wrap};

const TICK: f64 = 0.8;
/// The distance from the axis to its labels.
const CLEARANCE: f64 = 1.4;
/// The distance between labels side by side.
const GAP: f64 = 1.2;
const MAX_LINES: usize = 4;
/// The most that upright labels reach below an axis.
const UPRIGHT_REACH: f64 = 24.0;

/// A share of the axis, and the lines that stand there.
type Label = (f64, Vec<String>);

pub(super) struct Labels {
    labels: Vec<Label>,
    /// The ticks' places, as shares of the axis.
    pub ticks: Vec<f64>,
    are_upright: bool,
    title: Vec<String>,
    /// How far the labels reach from the axis.
    reach: f64,
}

impl Axis {
    /// The axis with each band as many millimetres high as its name takes within `room`, and a
    /// `stretch` of that with the `spacing`.
    pub(super) fn in_rows(&self, room: f64, spacing: f64, stretch: f64) -> Self {
        let mut axis = self.clone();
        for (name, size) in &mut axis.bands {
            let least = wrap(name, room, MAX_LINES).len().max(1) as f64 * LINE;
            *size = ((least + spacing) * stretch).max(least + 0.3);
        }
        axis
    }

    /// A vertical axis's labels, in at most `room`. Names that fit along their bands
    /// stand upright, which saves width.
    pub(super) fn beside(&self, length: f64, room: f64) -> Labels {
        let bands = self.placed_bands(length, true);
        let are_upright = bands.iter().all(|&(_, name, size)| width(name) + GAP <= size)
            && bands.iter().any(|(_, name, _)| width(name) > 3.0 * LINE);
        let labels = match bands[..] {
            [] => self.numbers(length, true, |_| 1.7 * LINE),
            _ if are_upright => {
                bands.iter().map(|&(at, name, size)| (at, wrap(name, size, 1))).collect()
            }
            _ => self.stacked(length, room, true),
        };
        Labels {
            reach: if are_upright {
                LINE
            } else {
                widest(labels.iter().flat_map(|(_, lines)| lines))
            },
            ticks: self.ticks(&labels, true),
            title: wrap(&self.title, length, ((room / LINE / 2.0) as usize).clamp(2, 4)),
            are_upright,
            labels,
        }
    }

    /// A horizontal axis's labels, with at most `room` for its title. Names that don't fit side by
    /// side stand upright, unless they are short and too many even for that.
    pub(super) fn below(&self, length: f64, room: f64) -> Labels {
        let fitted = |labels: Vec<Label>, are_upright| Labels {
            reach: match are_upright {
                true => widest(labels.iter().flat_map(|(_, lines)| lines)),
                false => {
                    labels.iter().map(|(_, lines)| lines.len()).fold(0, Ord::max) as f64 * LINE
                }
            },
            ticks: self.ticks(&labels, false),
            title: wrap(&self.title, room, 4),
            are_upright,
            labels,
        };
        if self.bands.is_empty() {
            return fitted(self.numbers(length, false, |lines| widest(lines) + 2.5 * GAP), false);
        }
        let bands = self.placed_bands(length, false);
        let in_words = |&(at, name, size): &(f64, &str, f64)| {
            let lines = wrap(name, size - GAP, 3);
            (lines.join(" ") == name && widest(&lines) <= size - GAP / 2.0).then_some((at, lines))
        };
        if let Some(labels) = bands.iter().map(in_words).collect() {
            return fitted(labels, false);
        }
        let whole = bands.iter().map(|&(at, name, _)| (at, wrap(name, UPRIGHT_REACH, 1))).collect();
        let level = thinned(whole, length, |lines| widest(lines) + GAP);
        let upright = fitted(self.stacked(length, UPRIGHT_REACH, false), true);
        let is_level = level.len() == bands.len() && upright.reach < UPRIGHT_REACH / 2.0
            || upright.labels.len() < bands.len() && upright.reach < 2.0 * LINE;
        if is_level { fitted(level, false) } else { upright }
    }

    /// Each band's middle as a share, its name, and its size on paper.
    fn placed_bands(&self, length: f64, is_vertical: bool) -> Vec<(f64, &str, f64)> {
        let bands = self.bands.iter().zip(self.edges(is_vertical).tuple_windows());
        bands.map(|((name, _), (a, b))| (a.midpoint(b), &**name, length * (a - b).abs())).collect()
    }

    fn edges(&self, is_vertical: bool) -> impl Iterator<Item = f64> {
        let all = self.size();
        let ends = self.bands.iter().scan(0.0, move |end, (_, size)| {
            *end += size;
            Some(*end / all)
        });
        [0.0].into_iter().chain(ends).map(move |edge| if is_vertical { 1.0 - edge } else { edge })
    }

    fn ticks(&self, labels: &[Label], is_vertical: bool) -> Vec<f64> {
        match labels.len() == self.bands.len() && self.scale == Scale::Blocks {
            true => self.edges(is_vertical).collect(),
            false => labels.iter().map(|(at, _)| *at).collect(),
        }
    }

    /// The bands' names across the axis, in as many lines as each has room for.
    fn stacked(&self, length: f64, room: f64, is_vertical: bool) -> Vec<Label> {
        let label = |(at, name, size): (f64, &str, f64)| {
            (at, wrap(name, room, ((size / LINE) as usize).clamp(1, MAX_LINES)))
        };
        let all = self.placed_bands(length, is_vertical).into_iter().map(label).collect();
        thinned(all, length, |lines| lines.len() as f64 * LINE - 0.1)
    }

    /// The finest round numbers that keep apart, if each takes this `extent`.
    fn numbers(&self, length: f64, is_vertical: bool, extent: fn(&[String]) -> f64) -> Vec<Label> {
        let label = |(value, text)| (self.share(value, is_vertical), vec![text]);
        let choices =
            (2..=9).rev().map(|most| self.round_values(most).into_iter().map(label).collect_vec());
        let choices = choices.filter(|labels| labels.len() > 1).collect_vec();
        match choices.iter().find(|labels| are_apart(labels, length, extent)) {
            Some(labels) => labels.clone(),
            None if choices.is_empty() => self.round_values(9).into_iter().map(label).collect(),
            None => thinned(choices[choices.len() - 1].clone(), length, extent),
        }
    }
}

impl Labels {
    /// The distance from the axis to the far side of the title.
    pub fn depth(&self) -> f64 {
        CLEARANCE + self.reach + if self.title.is_empty() { 0.0 } else { 0.9 + self.title_depth() }
    }

    fn title_depth(&self) -> f64 {
        self.title.len() as f64 * LINE
    }

    /// How far a horizontal axis's labels stick out at its ends.
    pub fn overhang(&self, length: f64) -> f64 {
        let extent = |lines: &[String]| {
            if self.are_upright { lines.len() as f64 * LINE } else { widest(lines) }
        };
        let beyond = |(at, lines): &Label| extent(lines) / 2.0 - length * at.min(1.0 - at);
        self.labels.iter().map(beyond).fold(0.0, f64::max)
    }

    pub fn draw_below(&self, canvas: &Canvas, frame: Frame) {
        for (x, y) in self.ticks.iter().map(|&at| frame.at(at, 0.0)) {
            canvas.line([(x, y), (x, y + TICK)], Style::AXIS);
        }
        for (at, lines) in &self.labels {
            let (x, y) = frame.at(*at, 0.0);
            if self.are_upright {
                canvas.upright_text(lines, (x, y + CLEARANCE), Align::Right);
            } else {
                canvas.block(lines, (x, y + TICK + 0.2), Align::Center);
            }
        }
        let (x, y) = frame.at(0.5, 0.0);
        canvas.text(&self.title, (x, y + self.depth() - self.title_depth() / 2.0), Align::Center);
    }

    /// On the frame's left side, or on its right.
    pub fn draw_beside(&self, canvas: &Canvas, frame: Frame, is_right: bool) {
        let (edge, outwards, align) =
            if is_right { (1.0, 1.0, Align::Left) } else { (0.0, -1.0, Align::Right) };
        for (x, y) in self.ticks.iter().map(|&at| frame.at(edge, at)) {
            canvas.line([(x, y), (x + outwards * TICK, y)], Style::AXIS);
        }
        for (at, lines) in &self.labels {
            let (x, y) = frame.at(edge, *at);
            if self.are_upright {
                canvas.upright_text(lines, (x + outwards * (TICK + LINE / 2.0), y), Align::Center);
            } else {
                canvas.text(lines, (x + outwards * CLEARANCE, y), align);
            }
        }
        let ((x, y), distance) = (frame.at(edge, 0.5), self.depth() - self.title_depth() / 2.0);
        canvas.upright_text(&self.title, (x + outwards * distance, y), Align::Center);
    }
}

fn are_apart(labels: &[Label], length: f64, extent: fn(&[String]) -> f64) -> bool {
    labels
        .array_windows()
        .all(|[a, b]| (a.0 - b.0).abs() * length >= extent(&a.1).midpoint(extent(&b.1)))
}

/// Without the labels that would touch the one before.
fn thinned(all: Vec<Label>, length: f64, extent: fn(&[String]) -> f64) -> Vec<Label> {
    let mut kept = Vec::new();
    for label in all {
        kept.push(label);
        if !are_apart(&kept[kept.len().saturating_sub(2)..], length, extent) {
            kept.pop();
        }
    }
    kept
}
