//! The key to a chart's series, above its panels.

use itertools::{Itertools, izip};

use super::{Align, Canvas, LINE, Style, theme::MARGIN, widest, wrap};

const GAP: f64 = 3.0;

/// Draws the legend in one line, or else in columns. Returns where it ends.
pub(super) fn draw(canvas: &Canvas, entries: &[(Style, String)], mut top: f64) -> f64 {
    let has_dashes = entries.iter().any(|(style, _)| style.stroke > 0.0 && style.dash.is_some());
    let (sample, room) = (if has_dashes { 7.5 } else { 3.4 }, canvas.width - 2.0 * MARGIN);
    let indent = sample + 1.0;
    let labels = entries.iter().map(|(_, name)| wrap(name, room - indent, 3)).collect_vec();
    let mut widths = labels.iter().map(|lines| indent + widest(lines) + GAP).collect_vec();
    if widths.iter().sum::<f64>() > room + GAP {
        // A long entry spans several columns, so that it does not widen them all.
        let narrow = widths.iter().copied().filter(|&width| width <= (room + GAP) / 2.0);
        let column = narrow.reduce(f64::max).unwrap_or(room + GAP);
        widths.iter_mut().for_each(|width| *width = (*width / column - 1e-9).ceil() * column);
    }
    let (mut left, mut bottom) = (MARGIN, top);
    for (&(style, _), lines, width) in izip!(entries, &labels, widths) {
        if left > MARGIN && left + indent + widest(lines) > MARGIN + room {
            (left, top) = (MARGIN, bottom + 0.3);
        }
        let middle = top + LINE / 2.0;
        if style.stroke > 0.0 {
            canvas.line([(left, middle), (left + sample, middle)], style);
        }
        canvas.marker((left + sample / 2.0, middle), style);
        bottom = canvas.block(lines, (left + indent, top), Align::Left).max(bottom);
        left += width;
    }
    bottom + if entries.is_empty() { 0.0 } else { 1.5 }
}
