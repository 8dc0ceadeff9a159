//! The table of the margin bound's terms.

use itertools::Itertools;

use super::{Content, Sheet};
use crate::{
    eval::bound::Bound,
    report::{
        Captioned, Made,
        margins::{FIRST_TERM, QUANTITIES, bounds, is_vacuous, sentences},
        pivot::point,
        selection::Selection,
    },
    results::column_of,
};

pub fn table(selection: &Selection, bound: Bound) -> Made<Captioned<Sheet>> {
    let (rows, axes, mut sheet) =
        (bounds(selection, bound)?, selection.cell_axes(), Sheet::default());
    let points = rows.iter().map(|row| point(row.0, &axes)).collect_vec();
    let footnotes = sheet.show_cells(&axes, &rows.iter().map(|row| row.0).collect_vec());
    sheet.store_axes(&axes, &points);
    for (place, title) in QUANTITIES.into_iter().enumerate() {
        let text = |value: f64| {
            format!("{value:.*}", if place < FIRST_TERM || value < 1.0 { 3 } else { 1 })
                .replace('-', "−")
        };
        sheet.show(title, Content::Numbers, rows.iter().map(|row| text(row.1[place])));
        sheet
            .data
            .push(column_of!(title.to_lowercase().replace(' ', "_"), rows, |row| row.1[place]));
    }
    sheet.show(
        "Vacuous",
        Content::Names,
        rows.iter().map(|row| if is_vacuous(&row.1) { "yes" } else { "no" }),
    );
    Ok(Captioned { content: sheet, caption: [sentences(bound, &rows), footnotes].concat() })
}
