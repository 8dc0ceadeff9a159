//! The table of the margin bound's terms.

use itertools::Itertools;

use super::{ColumnKind, ReportTable};
use crate::{
    eval::bound::Bound,
    report::{
        Captioned, OrOmitted,
        margins::{FIRST_TERM, QUANTITIES, bounds, is_vacuous, sentences},
        selection::Selection,
    },
    results::column_of,
};

pub fn table(selection: &Selection, bound: Bound) -> OrOmitted<Captioned<ReportTable>> {
    let (rows, axes, mut sheet) =
        (bounds(selection, bound)?, selection.cell_axes(), ReportTable::default());
    let footnotes = sheet.show_cells(&axes, &rows.iter().map(|row| row.0).collect_vec());
    sheet.store_cells(&axes, rows.iter().map(|row| row.0));
    for (place, title) in QUANTITIES.into_iter().enumerate() {
        let text = |value: f64| {
            format!("{value:.*}", if place < FIRST_TERM || value < 1.0 { 3 } else { 1 })
                .replace('-', "−")
        };
        sheet.show(title, ColumnKind::Numbers, rows.iter().map(|row| text(row.1[place])));
        sheet
            .data
            .push(column_of!(title.to_lowercase().replace(' ', "_"), rows, |row| row.1[place]));
    }
    sheet.show(
        "Vacuous",
        ColumnKind::Names,
        rows.iter().map(|row| if is_vacuous(&row.1) { "yes" } else { "no" }),
    );
    Ok(Captioned { content: sheet, caption: [sentences(bound, &rows), footnotes].concat() })
}
