//! The table of scores, with any axes down and across.

use itertools::Itertools;

use super::{
    Column, ColumnKind, Entry, ReportTable, bracketed, score,
    winners::{Emphasis, Winners},
};
use crate::{
    report::{
        Captioned, OrOmitted, caption,
        chance::Shortfall,
        comparison::family,
        one_line,
        pivot::{Pivot, Point},
        selection::{Cell, Selection, label, phrase},
        wording,
    },
    results::{Status, column_of},
    spec::exhibits::{DATASET, Layout, METRIC, Spread},
};

const MAX_ENTRIES: usize = 1_000_000;
/// A caption gives this many reasons for failures, each cut to this length. `summary.csv` has all.
const MAX_REASONS: usize = 5;
const MAX_REASON: usize = 120;

/// A cell at its place in the table.
#[derive(Clone, Copy)]
struct Placed<'a> {
    cell: Cell<'a>,
    emphasis: Emphasis,
    /// Only a cell that no rival beats is marked for falling short of chance.
    shortfall: Option<Shortfall>,
}

pub fn table<'a>(
    selection: &'a Selection<'a>,
    layout: &Layout,
) -> OrOmitted<Captioned<ReportTable>> {
    let (cells, across) = (&selection.cells, &layout.columns);
    let metric = (selection.metrics.len() > 1).then_some(METRIC);
    let down = layout.rows.iter().copied().chain(selection.cell_axes()).chain(metric).unique();
    let down = down.filter(|axis| !across.contains(axis)).collect_vec();
    let pivot = Pivot::new(cells, &down, across);
    if pivot.rows.len() * pivot.columns.len() > MAX_ENTRIES {
        return Err(format!("it would have more than {MAX_ENTRIES} entries"));
    }

    let mut sheet = ReportTable::default();
    sheet.show_axes(&down, &pivot.rows);
    sheet.store_axes(&down, &pivot.rows);
    let (winners, mut highest, mut shortfalls) =
        (Winners::new(selection, layout), Emphasis::Other, Vec::new());
    let axes = [&down[..], across].concat();
    for column in &pivot.columns {
        let placed = |row: &Point<'a>| {
            let cell = pivot.get(row, column)?;
            let emphasis = winners.emphasis(cell, &axes, &[row.as_slice(), column].concat());
            let shortfall = (emphasis != Some(Emphasis::Other)).then(|| selection.shortfall(cell));
            Some(Placed {
                cell,
                emphasis: emphasis.unwrap_or(Emphasis::Other),
                shortfall: shortfall.flatten(),
            })
        };
        let placed = pivot.rows.iter().map(placed).collect_vec();
        highest = placed.iter().flatten().map(|placed| placed.emphasis).fold(highest, Ord::max);
        shortfalls.extend(placed.iter().flatten().filter_map(|placed| placed.shortfall));
        let path =
            across.iter().zip(column).filter_map(|(axis, &value)| Some(phrase(axis, value?)));
        let path = Some(path.collect_vec()).filter(|path| !path.is_empty());
        let scores = Scores { selection, layout, placed };
        scores.add_to(&mut sheet, path.unwrap_or_else(|| vec!["Score".into()]));
    }
    let rows = pivot.rows.iter().map(|row| pivot.across(row)).collect_vec();
    let has_chance_column = add_chance(&mut sheet, selection, &rows, layout.digits);
    if layout.counts && down.contains(&DATASET) {
        add_counts(&mut sheet, &rows, across);
    }

    let mut sentences = caption::scores(selection, cells, layout.spread);
    sentences.extend(selection.chance_meaning(cells));
    sentences.extend(selection.chance_levels(cells, layout.digits).filter(|_| !has_chance_column));
    sentences.extend(selection.shortfall_notes(shortfalls.into_iter()));
    sentences.extend(failures(selection));
    if layout.published {
        sentences.extend(caption::published(selection, cells));
        let is_compared = |cell: &Cell| cell.published().is_some() && cell.mean.is_some();
        let meaning = "Δ is ours minus the published value.";
        sentences.extend(cells.iter().any(is_compared).then(|| meaning.into()));
    }
    if highest == Emphasis::Significant {
        sentences.push(winners.star(&layout.among, selection.alpha));
    }
    let (rivals, family) = (wording::and(&layout.among), family(cells[0].axes, &layout.among));
    sheet.bold = (highest > Emphasis::Other)
        .then(|| format!("The best {rivals} for each {family} is in bold."));
    Ok(Captioned { content: sheet, caption: sentences })
}

/// One column of cells.
struct Scores<'a> {
    selection: &'a Selection<'a>,
    layout: &'a Layout,
    placed: Vec<Option<Placed<'a>>>,
}

impl Scores<'_> {
    fn add_to(&self, sheet: &mut ReportTable, path: Vec<String>) {
        let (title, digits) = (path.join(", "), self.layout.digits);
        let has_published = self.layout.published
            && self.placed.iter().flatten().any(|placed| placed.cell.published().is_some());
        let any_published = self.layout.published
            && self.selection.cells.iter().any(|cell| cell.published().is_some());
        let mut show = |title: &str, last: &str, entry: &dyn Fn(Placed) -> Option<Entry>| {
            let entries = self.placed.iter().map(|&p| p.and_then(entry).unwrap_or_default());
            let path = path.iter().cloned().chain(any_published.then(|| last.into())).collect();
            let (title, kind) = (title.into(), ColumnKind::Numbers);
            sheet.columns.push(Column { title, path, kind, entries: entries.collect() });
        };
        show(&title, "ours", &|placed| Some(self.ours(placed)));
        if has_published {
            show("published", "published", &|Placed { cell, .. }| {
                let (mean, std) = cell.published().map(|p| (p.mean, p.std))?;
                Some(Entry {
                    spread: self.deviation(cell, std),
                    ..score(cell.metric, mean, digits).into()
                })
            });
            // Δ is taken of the rounded values, so that a reader's subtraction gives the same.
            show("Δ", "Δ", &|Placed { cell, .. }| {
                let [ours, theirs] = [cell.mean?, cell.published()?.mean]
                    .map(|value| format!("{:.digits$}", 100.0 * value).parse::<f64>().ok());
                let lead = (ours? - theirs?) / 100.0;
                Some(
                    format!(
                        "{}{}",
                        if lead > 0.0 { "+" } else { "" },
                        score(cell.metric, lead, digits)
                    )
                    .into(),
                )
            });
        }
        self.store(sheet, &title, has_published);
    }

    fn store(&self, sheet: &mut ReportTable, title: &str, has_published: bool) {
        let (placed, name) = (&self.placed, |suffix: &str| format!("{title} {suffix}"));
        let mut store = |suffix, value: &dyn Fn(Cell) -> Option<f64>| {
            sheet.data.push(column_of!(name(suffix), placed, |&p| value(p?.cell)));
        };
        let interval = |cell: Cell| cell.interval(self.selection.alpha);
        store("mean", &|cell| cell.mean);
        match self.layout.spread {
            Spread::Std => store("std", &|cell| cell.std),
            Spread::Interval => {
                store("low", &|cell| Some(interval(cell)?[0]));
                store("high", &|cell| Some(interval(cell)?[1]));
            }
            Spread::None => {}
        }
        if has_published {
            store("published", &|cell| Some(cell.published()?.mean));
            store("difference", &|cell| Some(cell.mean? - cell.published()?.mean));
        }
        sheet.data.push(column_of!(name("notes"), placed, |&placed| notes(placed?)));
    }

    /// A mean that lacks failed splits is not shown, and one that lacks undefined scores says so.
    fn ours(&self, Placed { cell, emphasis, shortfall }: Placed) -> Entry {
        let digits = self.layout.digits;
        match (cell.status, cell.mean) {
            (Status::Ok, Some(mean)) => Entry {
                text: score(cell.metric, mean, digits),
                spread: match self.layout.spread {
                    Spread::Interval if let Some(ends) = cell.interval(self.selection.alpha) => {
                        bracketed(cell.metric, ends, digits)
                    }
                    _ => self.deviation(cell, cell.std),
                },
                marks: "*".repeat((emphasis == Emphasis::Significant).into())
                    + &caption::marks(cell)
                    + shortfall.map_or("", Shortfall::sign),
                remarks: caption::remarks(cell),
                is_bold: emphasis > Emphasis::Other,
            },
            (Status::Ok, None) => "undefined".into(),
            (Status::Failed, _) => {
                format!("{} of {} failed", cell.planned - cell.n - cell.undefined, cell.planned)
                    .into()
            }
            (status, _) => status.name().into(),
        }
    }

    fn deviation(&self, cell: Cell, std: Option<f64>) -> String {
        let std = std.filter(|_| self.layout.spread == Spread::Std);
        std.map(|std| format!("({})", score(cell.metric, std, self.layout.digits)))
            .unwrap_or_default()
    }
}

/// In words, what bold type and the signs say of a cell.
fn notes(Placed { cell, emphasis, shortfall }: Placed) -> Option<String> {
    let notes = [
        (cell.status != Status::Ok, cell.status.name()),
        (emphasis >= Emphasis::Best, "best"),
        (emphasis == Emphasis::Significant, "significant"),
        (cell.status == Status::Ok && cell.optimistic, "optimistic"),
        (cell.status == Status::Ok && cell.approximate, "approximate"),
        (shortfall.is_some(), shortfall.map_or("", Shortfall::note)),
        (cell.undefined > 0, "undefined splits"),
        (cell.unconverged > 0, "unconverged splits"),
    ];
    let notes = notes.iter().filter(|(applies, _)| *applies).map(|(_, note)| note).join("; ");
    (!notes.is_empty()).then_some(notes)
}

/// The column of chance levels, if each row has one data set and one metric. True if it was added.
fn add_chance(
    sheet: &mut ReportTable,
    selection: &Selection,
    rows: &[Vec<Cell>],
    digits: usize,
) -> bool {
    let level = |cells: &Vec<Cell>| selection.chance(cells.first()?);
    let has_one = |cells: &Vec<Cell>| cells.iter().map(|c| (c.dataset, c.metric)).all_equal();
    let suits = rows.iter().all(has_one) && rows.iter().any(|cells| level(cells).is_some());
    if suits {
        let shown =
            |cells: &Vec<Cell>| level(cells).map(|level| score(cells[0].metric, level, digits));
        sheet.show(
            "Chance",
            ColumnKind::Numbers,
            rows.iter().map(|row| shown(row).unwrap_or_default()),
        );
        sheet.data.push(column_of!("chance", rows, level));
    }
    suits
}

/// The numbers of prototypes, and those of splits where the rows differ in them.
fn add_counts(sheet: &mut ReportTable, rows: &[Vec<Cell>], across: &[&str]) {
    let prototypes = rows.iter().map(|cells| prototypes(cells, across)).collect_vec();
    if prototypes.iter().any(|counts| !counts.is_empty()) {
        let has_names = prototypes.iter().any(|counts| counts.contains('('));
        sheet.show(
            "Prototypes",
            if has_names { ColumnKind::Prose } else { ColumnKind::Numbers },
            prototypes,
        );
    }
    let splits = rows.iter().map(|cells| Some(cells.first()?.planned).filter(|&count| count > 0));
    if !splits.clone().flatten().all_equal() {
        sheet.show("Splits", ColumnKind::Numbers, splits.map(|count| count.iter().join("")));
    }
}

/// One count if it holds for the whole row. Otherwise each count names the columns `across` that it
/// holds for, as in "4 (mglvq1, mrslvq)".
fn prototypes(cells: &[Cell], across: &[&str]) -> String {
    let count = |cell: &Cell| Some(((cell.prototypes? * 10.0).round() / 10.0).to_string());
    if let Ok(count) = cells.iter().map(count).all_equal_value() {
        return count.unwrap_or_default();
    }
    // An axis that settles the count is enough to name the columns.
    let settle = |axes: &[&str]| {
        let pairs = cells.iter().map(|cell| (label(cell, axes), count(cell))).unique();
        pairs.map(|(name, _)| name).all_unique()
    };
    let axes = across.chunks(1).find(|axis| settle(axis)).unwrap_or(across);
    let named = cells.iter().filter_map(|cell| Some((count(cell)?, label(cell, axes))));
    let counts = wording::grouped(named.unique()).into_iter();
    counts.map(|(count, names)| format!("{count} ({})", names.join(", "))).join("; ")
}

fn failures(selection: &Selection) -> Vec<String> {
    let failed = selection.cells.iter().filter_map(|&cell| Some((cell.reason.as_deref()?, cell)));
    let sentence = |(reason, cells): (&str, Vec<Cell>)| {
        let reason = one_line(reason).replace('`', "");
        // A program's last words say the most.
        let mut symbols = reason.chars().collect_vec();
        if symbols.len() > MAX_REASON {
            symbols.splice(MAX_REASON / 2..symbols.len() - MAX_REASON / 2, " … ".chars());
        }
        let short = String::from_iter(symbols);
        let others = (cells.len() > 1).then(|| format!(" and {} more", cells.len() - 1));
        format!(
            "{}{} failed: {short}.",
            label(cells[0], &selection.cell_axes()),
            others.unwrap_or_default()
        )
    };
    wording::grouped(failed).into_iter().take(MAX_REASONS).map(sentence).collect()
}
