//! What the test objects of each class were taken for.

use super::{MAX_PANELS, NARROW_IT, cell_title};
use crate::{
    report::{
        Captioned, OrOmitted, caption,
        chart::{Axis, Chart, Form, Heat, LINE, Palette, Panel},
        objects::Objects,
        selection::{Cell, Selection},
    },
    results::ResultTable,
};

const MAX_CLASSES: usize = 600;

pub fn chart(selection: &Selection) -> OrOmitted<Captioned<Chart>> {
    let cells = selection.finished()?;
    let classes = cells.iter().filter_map(|cell| cell.data.classes).fold(0, Ord::max);
    if classes > MAX_CLASSES || cells.len() > MAX_PANELS {
        return Err(format!(
            "it takes up to {MAX_PANELS} cells and {MAX_CLASSES} classes; {NARROW_IT}"
        ));
    }
    let title = cell_title(selection, &cells, &[]);
    let panel = |&cell: &Cell| {
        let objects = Objects::of(selection.results, cell.dataset);
        let (rows, columns) =
            (selection.results.rows(ResultTable::Predictions, cell), objects.classes.len());
        let mut counts = vec![0usize; columns * columns];
        for (object, predicted) in rows.counts("object").zip(rows.texts("predicted")) {
            counts
                [objects.labels[object] * columns + objects.class(predicted).expect("a class")] +=
                1;
        }
        let shares = counts.chunks(columns).flat_map(|row| {
            let all = row.iter().sum::<usize>() as f32;
            row.iter().map(move |&count| 100.0 * count as f32 / all)
        });
        let scale = Axis::between("% of the true class", [0.0, 100.0]);
        let heat = Heat {
            columns,
            values: shares.collect(),
            palette: Palette::Blues,
            scale,
            decimals: Some(0),
        };
        let axes = ["Predicted class", "True class"]
            .map(|title| Axis::names(title, objects.classes.clone()));
        Panel { heat: Some(heat), ..Panel::new(title(cell), axes, Form::Square) }
    };
    let chart = Chart {
        panels: cells.iter().map(panel).collect(),
        panel_width: Some((36.0 + 1.8 * LINE * classes as f64).max(54.0)),
        footnotes: caption::footnotes(&cells),
        ..Chart::default()
    };
    let first = format!(
        "What the test objects of each class were taken for, in %, over {}.",
        caption::protocol(&cells)
    );
    Ok(Captioned { content: chart, caption: vec![first] })
}
