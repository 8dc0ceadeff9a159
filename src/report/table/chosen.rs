//! The table of what each cell that had a choice chose most often.

use itertools::Itertools;

use super::{Content, Sheet};
use crate::{
    report::{
        Captioned, Made,
        pivot::point,
        selection::{Cell, Selection, some},
    },
    results::{Status, column_of},
    spec::shortened,
};

pub fn table<'a>(selection: &Selection<'a>) -> Made<Captioned<Sheet>> {
    let published = |cell: Cell<'a>| cell.publication?.chosen.as_deref();
    let is_shown = |cell: &Cell<'a>| {
        cell.chosen.is_some() || cell.status != Status::Ok && published(cell).is_some()
    };
    let cells = selection.cells.iter().copied().filter(is_shown).collect();
    let (cells, axes) = (some(cells, "no model had a choice")?, selection.cell_axes());

    let mut sheet = Sheet::default();
    let points = cells.iter().map(|cell| point(cell, &axes)).collect_vec();
    let footnotes = sheet.show_cells(&axes, &cells);
    let splits = |cell: &Cell| Some(format!("{} of {}", cell.chosen?.1, cell.planned));
    sheet.show("Splits", Content::Numbers, cells.iter().map(|c| splits(c).unwrap_or_default()));
    let chosen =
        |cell: &Cell| cell.chosen.map_or(cell.status.name().into(), |(name, _)| shortened(name));
    sheet.show("Chosen", Content::Prose, cells.iter().map(chosen));
    sheet.store_axes(&axes, &points);
    sheet.data.extend([
        column_of!("chosen", cells, |cell| Some(cell.chosen?.0)),
        column_of!("count", cells, |cell| Some(cell.chosen?.1 as u64)),
        column_of!("splits", cells, |cell| cell.planned as u64),
        column_of!("optimistic", cells, |cell| cell.optimistic),
    ]);
    if cells.iter().any(|cell| published(cell).is_some()) {
        sheet.show(
            "published",
            Content::Names,
            cells.iter().map(|c| published(c).unwrap_or_default()),
        );
        sheet.data.push(column_of!("published", cells, |cell| published(cell)));
    }
    let caption = [vec!["The setting that most splits chose.".into()], footnotes];
    Ok(Captioned { content: sheet, caption: caption.concat() })
}
