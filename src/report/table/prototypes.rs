//! The table of the objects that became prototypes, and how often.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{ColumnKind, ReportTable};
use crate::{
    report::{
        Captioned, OrOmitted, caption,
        objects::{Objects, prototypes},
        pivot::point,
        selection::{Cell, Selection, some},
    },
    results::column_of,
};

struct Tally<'a> {
    cell: Cell<'a>,
    class: String,
    object: usize,
    name: String,
    count: usize,
}

pub fn table(selection: &Selection, top: usize) -> OrOmitted<Captioned<ReportTable>> {
    let mut tallies = Vec::new();
    for cells in selection.finished()?.chunk_by(|a, b| a.dataset == b.dataset) {
        let objects = Objects::of(selection.results, cells[0].dataset);
        for &cell in cells {
            let counts = prototypes(selection.results, cell).into_iter().flatten().counts();
            let order =
                |&(object, count): &(usize, _)| (objects.labels[object], Reverse(count), object);
            tallies.extend(counts.into_iter().sorted_by_key(order).map(|(object, count)| Tally {
                class: objects.classes[objects.labels[object]].clone(),
                name: objects.name(object),
                cell,
                object,
                count,
            }));
        }
    }
    let tallies = some(tallies, "no model has objects as its prototypes")?;
    let same_row = |a: &Tally, b: &Tally| std::ptr::eq(a.cell, b.cell) && a.class == b.class;
    let (rows, axes) = (tallies.chunk_by(same_row).collect_vec(), selection.cell_axes());

    let mut sheet = ReportTable::default();
    sheet.show_axes(&axes, &rows.iter().map(|row| point(row[0].cell, &axes)).collect_vec());
    sheet.show("Class", ColumnKind::Names, rows.iter().map(|row| &row[0].class));
    let listed = |row: &&[Tally]| {
        let more = (row.len() > top).then(|| format!("and {} more", row.len() - top));
        row.iter().take(top).map(|t| format!("{} ({})", t.name, t.count)).chain(more).join(", ")
    };
    sheet.show("Prototypes", ColumnKind::Prose, rows.iter().map(listed));
    sheet.store_cells(&axes, tallies.iter().map(|tally| tally.cell));
    sheet.data.extend([
        column_of!("class", tallies, |tally| tally.class.as_str()),
        column_of!("object", tallies, |tally| tally.object as u64),
        column_of!("name", tallies, |tally| tally.name.as_str()),
        column_of!("count", tallies, |tally| tally.count as u64),
        column_of!("splits", tallies, |tally| tally.cell.planned as u64),
    ]);
    let cells = rows.iter().map(|row| row[0].cell).collect_vec();
    let splits = caption::by_dataset(&cells, |cell| Some(cell.planned.to_string()));
    let caption = vec![
        format!(
            "The objects that became prototypes most often, with the number of splits out of {}.",
            splits.unwrap_or_default()
        ),
        "A split can't choose an object that it tests.".into(),
    ];
    Ok(Captioned { content: sheet, caption })
}
