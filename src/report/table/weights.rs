//! The table of the weights that mixtures learned.

use itertools::Itertools;

use super::{ColumnKind, Entry, ReportTable};
use crate::{
    report::{
        Captioned, OrOmitted,
        mixtures::{Learned, learned, meaning},
        selection::Selection,
    },
    results::column_of,
};

/// A linear mixture's weights, or one row of a bilinear one's.
struct Row<'a> {
    of: &'a Learned<'a>,
    times: Option<&'a str>,
    weights: &'a [(f64, Option<f64>)],
}

pub fn table(selection: &Selection) -> OrOmitted<Captioned<ReportTable>> {
    let (all, axes) = (learned(selection)?, selection.cell_axes());
    let rows = all.iter().flat_map(|of| {
        let rows = of.weights.chunks(of.names.len()).zip(&of.names);
        rows.map(move |(weights, &name)| Row {
            of,
            times: of.is_bilinear().then_some(name),
            weights,
        })
    });
    let (rows, mut sheet) = (rows.collect_vec(), ReportTable::default());
    let footnotes = sheet.show_cells(&axes, &rows.iter().map(|row| row.of.cell).collect_vec());
    if all.iter().any(Learned::is_bilinear) {
        sheet.show(
            "Times",
            ColumnKind::Names,
            rows.iter().map(|row| row.times.unwrap_or_default()),
        );
    }
    for name in all.iter().flat_map(|learned| &learned.names).unique() {
        let entry = |row: &Row| {
            Some(Entry::of_weight(
                row.weights[row.of.names.iter().position(|other| other == name)?],
            ))
        };
        sheet.show(
            name,
            ColumnKind::Numbers,
            rows.iter().map(|row| entry(row).unwrap_or_default()),
        );
    }
    sheet.show("Splits", ColumnKind::Numbers, rows.iter().map(|row| row.of.splits.to_string()));

    let entries = rows
        .iter()
        .flat_map(|row| {
            row.of.names.iter().zip(row.weights).map(move |(&name, &weight)| (row, name, weight))
        })
        .collect_vec();
    sheet.store_cells(&axes, entries.iter().map(|(row, ..)| row.of.cell));
    sheet.data.extend([
        column_of!("component", entries, |&(_, name, _)| name),
        column_of!("times", entries, |(row, ..)| row.times),
        column_of!("mean", entries, |(.., weight)| weight.0),
        column_of!("std", entries, |(.., weight)| weight.1),
        column_of!("splits", entries, |(row, ..)| row.of.splits as u64),
    ]);
    let first = "The learned weights of the proximities: mean (std) over the splits.".to_owned();
    Ok(Captioned { content: sheet, caption: [vec![first], meaning(&all), footnotes].concat() })
}
