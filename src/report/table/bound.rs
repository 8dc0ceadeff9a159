//! The table of the margin bound's terms.

use itertools::Itertools;

use super::{Content, Sheet};
use crate::{
    eval::bound::Bound,
    report::{
        Captioned, Made,
        margins::{QUANTITIES, bounds, sentences},
        pivot::point,
        selection::Selection,
    },
    results::column_of,
};

pub fn table(selection: &Selection, bound: Bound) -> Made<Captioned<Sheet>> {
    let (rows, axes, mut sheet) =
        (bounds(selection, bound)?, selection.cell_axes(), Sheet::default());
    let points = rows.iter().map(|row| point(row.0, &axes)).collect_vec();
    sheet.show_axes(&axes, &points);
    sheet.store_axes(&axes, &points);
    for (place, title) in QUANTITIES.into_iter().enumerate() {
        let text = |value: f64| {
            format!("{value:.*}", if place < 3 || value < 1.0 { 3 } else { 1 }).replace('-', "−")
        };
        sheet.show(title, Content::Numbers, rows.iter().map(|row| text(row.1[place])));
        sheet
            .data
            .push(column_of!(title.to_lowercase().replace(' ', "_"), rows, |row| row.1[place]));
    }
    sheet.show(
        "Vacuous",
        Content::Names,
        rows.iter().map(|row| if row.1[5] >= 1.0 { "yes" } else { "no" }),
    );
    Ok(Captioned { content: sheet, caption: sentences(bound, &rows) })
}
