//! The table of what each cell that had a choice chose most often.

use itertools::Itertools;

use super::{ColumnKind, ReportTable};
use crate::{
    learn::{ALL, Value},
    report::{
        Captioned, OrOmitted,
        selection::{Cell, Selection, some},
    },
    results::{ResolvedCandidate, ResultTable, Status, column_of},
    spec::shortened,
};

pub fn table<'a>(selection: &Selection<'a>) -> OrOmitted<Captioned<ReportTable>> {
    let published = |cell: Cell<'a>| cell.publication?.chosen.as_deref();
    let is_shown = |cell: &Cell<'a>| {
        cell.chosen.is_some() || cell.status != Status::Ok && published(cell).is_some()
    };
    let cells = selection.cells.iter().copied().filter(is_shown).collect();
    let (cells, axes) = (some(cells, "no model had a choice")?, selection.cell_axes());

    let mut sheet = ReportTable::default();
    let footnotes = sheet.show_cells(&axes, &cells);
    let splits = |cell: &Cell| Some(format!("{} of {}", cell.chosen_count?, cell.planned));
    sheet.show("Splits", ColumnKind::Numbers, cells.iter().map(|c| splits(c).unwrap_or_default()));
    let chosen = |cell: &Cell| cell.chosen.as_deref().map_or(cell.status.name().into(), shortened);
    sheet.show("Chosen", ColumnKind::Prose, cells.iter().map(chosen));
    sheet.store_cells(&axes, cells.iter().copied());
    sheet.data.extend([
        column_of!("chosen", cells, |cell| cell.chosen.as_deref()),
        column_of!("count", cells, |cell| Some(cell.chosen_count? as u64)),
        column_of!("splits", cells, |cell| cell.planned as u64),
        column_of!("optimistic", cells, |cell| cell.optimistic),
    ]);
    if cells.iter().any(|cell| published(cell).is_some()) {
        sheet.show(
            "published",
            ColumnKind::Names,
            cells.iter().map(|c| published(c).unwrap_or_default()),
        );
        sheet.data.push(column_of!("published", cells, |cell| published(cell)));
    }
    let mut caption = vec!["The setting that most splits chose.".into()];
    let edges = cells.iter().map(|cell| edges(selection, cell).join("; ")).collect_vec();
    if edges.iter().any(|edges| !edges.is_empty()) {
        sheet.show("At the grid's edge", ColumnKind::Prose, &edges);
        sheet.data.push(column_of!("edge", edges, |e| Some(e.as_str()).filter(|e| !e.is_empty())));
        caption.push(
            "Where most splits chose a value at the grid's edge, a wider grid may score higher."
                .into(),
        );
    }
    Ok(Captioned { content: sheet, caption: [caption, footnotes].concat() })
}

/// The ends of the cell's grid that more than half of its splits chose, as in "largest c (100) in 7".
fn edges(selection: &Selection, cell: Cell) -> Vec<String> {
    let fits = selection.results.rows(ResultTable::Fits, cell);
    let (choices, mut edges) = (fits.texts("chosen").counts(), Vec::new());
    // Under `best_of`, each member has its own grid.
    for grid in cell.design.candidates.chunk_by(|a, b| a.model == b.model) {
        for (name, _) in grid[0].setting.iter() {
            let number =
                |candidate: &ResolvedCandidate| candidate.setting.get(name)?.json().as_f64();
            let Some((low, high)) = grid.iter().filter_map(number).minmax().into_option() else {
                continue;
            };
            let has = |value: Value| grid.iter().any(|c| c.setting.get(name) == Some(&value));
            // No grid goes on below a count of 1 or a value of 0, or above `all`.
            let ends = [
                ("smallest", low, low == 0.0 || has(Value::Count(1))),
                ("largest", high, has(ALL.into())),
            ];
            for (end, value, is_final) in ends {
                let there = grid.iter().filter(|candidate| number(candidate) == Some(value));
                let splits: usize =
                    there.filter_map(|candidate| choices.get(&*candidate.name)).sum();
                if low < high && !is_final && 2 * splits > cell.planned {
                    let value = shortened(&Value::Number(value).to_string());
                    edges.push(format!("{end} {name} ({value}) in {splits} of {}", cell.planned));
                }
            }
        }
    }
    edges
}
