//! The table of the features' relevances.

use itertools::Itertools;

use super::{ColumnKind, Entry, ReportTable};
use crate::{
    report::{
        Captioned, OrOmitted,
        relevances::{MEANING, learned, name},
        selection::Selection,
    },
    results::column_of,
};

/// The features that are shown for each cell.
const TOP: usize = 20;

pub fn table(selection: &Selection) -> OrOmitted<Captioned<ReportTable>> {
    let (all, axes) = (learned(selection, "relevances")?, selection.cell_axes());
    let rows = all.iter().flat_map(|(cell, spread)| {
        let ranked = spread.entries.iter().enumerate().sorted_by(|a, b| b.1.0.total_cmp(&a.1.0));
        ranked
            .enumerate()
            .map(|(rank, (feature, &entry))| (*cell, name(cell, feature), entry, rank))
    });
    let (rows, mut sheet) = (rows.collect_vec(), ReportTable::default());
    let shown = rows.iter().filter(|row| row.3 < TOP).collect_vec();
    let footnotes = sheet.show_cells(&axes, &shown.iter().map(|row| row.0).collect_vec());
    sheet.show("Feature", ColumnKind::Names, shown.iter().map(|row| &row.1));
    sheet.show("Relevance", ColumnKind::Numbers, shown.iter().map(|row| Entry::of_weight(row.2)));
    sheet.store_cells(&axes, rows.iter().map(|row| row.0));
    sheet.data.extend([
        column_of!("feature", rows, |row| row.1.as_str()),
        column_of!("mean", rows, |row| row.2.0),
        column_of!("std", rows, |row| row.2.1),
    ]);
    let which = if shown.len() < rows.len() {
        format!("The {TOP} most relevant features")
    } else {
        "The features by relevance".into()
    };
    Ok(Captioned {
        content: sheet,
        caption: [vec![format!("{which}: mean (std) over the splits."), MEANING.into()], footnotes]
            .concat(),
    })
}
