//! The tables of tests: pairs of cells on the same splits, and methods across data sets.

use itertools::Itertools;

use super::{ColumnKind, Entry, ReportTable, bracketed, score};
use crate::{
    report::{
        Captioned, OrOmitted, caption,
        comparison::{MAX_RIVALS, Pair, family},
        mean_ranks::MeanRanks,
        selection::{Selection, label, some},
        wording,
    },
    results::column_of,
    spec::exhibits::METRIC,
};

/// Unasked, a report lists no more pairs.
const MANY_PAIRS: usize = 500;

pub fn pairs(selection: &Selection, among: &[&str]) -> OrOmitted<Captioned<ReportTable>> {
    let (mut shared, comparisons) = selection.comparisons(among);
    let count: usize = comparisons.iter().map(|c| c.ranked.len() * (c.ranked.len() - 1) / 2).sum();
    if selection.is_default && count > MANY_PAIRS {
        return Err("there are too many pairs".into());
    }
    let rows = comparisons.iter().flat_map(|comparison| {
        comparison.pairs().into_iter().map(|pair| (comparison.point.clone(), pair))
    });
    let (points, pairs): (Vec<_>, Vec<_>) = rows.unzip();
    let why_not = format!("it takes 2 to {MAX_RIVALS} rivals, with scores that are not pooled");
    let (pairs, alpha) = (some(pairs, &why_not)?, selection.alpha);
    shared.retain(|&axis| axis != METRIC);

    let lead = |pair: &Pair| pair.difference.mean.abs();
    let interval = |pair: &Pair| pair.difference.interval(alpha);
    let p_value = |pair: &Pair| pair.difference.p_value;
    let shown = |p: Option<f64>| p.map_or("–".into(), wording::p_value);
    let mut sheet = ReportTable::default();
    sheet.show_axes(&shared, &points);
    sheet.store_axes(&shared, &points);
    for (side, title) in ["Better", "Worse"].into_iter().enumerate() {
        let name = |pair: &Pair| label(pair.cells[side], among);
        let entry =
            |pair: &Pair| Entry { marks: caption::marks(pair.cells[side]), ..name(pair).into() };
        sheet.show(title, ColumnKind::Names, pairs.iter().map(entry));
        sheet.data.push(column_of!(title.to_lowercase(), pairs, name));
    }
    let lacks_splits = pairs.iter().any(|pair| pair.cells[0].undefined > 0);
    if lacks_splits {
        sheet.show(
            "Splits",
            ColumnKind::Numbers,
            pairs.iter().map(|pair| pair.cells[0].n.to_string()),
        );
    }
    let leads = pairs.iter().map(|pair| score(selection.metrics[0], lead(pair), 1));
    sheet.show("Difference", ColumnKind::Numbers, leads);
    let intervals = pairs
        .iter()
        .map(|pair| interval(pair).map_or("–".into(), |i| bracketed(selection.metrics[0], i, 1)));
    sheet.show(&format!("{} interval", selection.confidence()), ColumnKind::Numbers, intervals);
    sheet.show("p", ColumnKind::Numbers, pairs.iter().map(|pair| shown(p_value(pair))));
    sheet.show("Holm's p", ColumnKind::Numbers, pairs.iter().map(|pair| shown(pair.adjusted)));
    let strict = |p: &Pair| Entry { is_bold: p.is_significant(alpha), ..shown(p.strict).into() };
    sheet.show("Strict p", ColumnKind::Numbers, pairs.iter().map(strict));
    sheet.data.extend([
        column_of!("splits", pairs, |pair| pair.cells[0].n as u64),
        column_of!("difference", pairs, lead),
        column_of!("low", pairs, |pair| Some(interval(pair)?[0])),
        column_of!("high", pairs, |pair| Some(interval(pair)?[1])),
        column_of!("p", pairs, p_value),
        column_of!("adjusted_p", pairs, |pair| pair.adjusted),
        column_of!("optimistic", pairs, |pair| pair.cells.iter().any(|cell| cell.optimistic)),
        column_of!("strict_p", pairs, |pair| pair.strict),
    ]);
    let unit = if selection.metrics[0].is_percentage() { ", in percentage points" } else { "" };
    let any_significant = pairs.iter().any(|pair| pair.is_significant(alpha));
    sheet.bold = any_significant.then(|| format!("A strict p below {alpha} is in bold."));

    let (metric, family) =
        (wording::metric_name(selection.metrics[0]), family(pairs[0].cells[0].axes, among));
    let mut sentences = vec![
        format!(
            "Differences in test {metric}{unit}, with {}.",
            caption::tests(pairs.iter().map(|pair| pair.cells[0]))
        ),
        format!("Holm's adjustment is over the pairs of each {family}; the intervals have none."),
        format!("Significance goes by the strict p, which is Holm's p with {}.", caption::STRICT),
    ];
    if pairs.iter().any(|pair| p_value(pair).is_none()) {
        sentences.push("A difference that is the same on every split can't be tested.".into());
    }
    sentences.extend(caption::footnotes(&pairs.iter().flat_map(|pair| pair.cells).collect_vec()));
    Ok(Captioned { content: sheet, caption: sentences })
}

pub fn ranks(selection: &Selection) -> OrOmitted<Captioned<ReportTable>> {
    let mean_ranks = MeanRanks::new(selection)?;
    let MeanRanks { methods, ranking, critical_difference, .. } = &mean_ranks;
    let best = methods[0].1;
    let p_value = |&(_, rank): &(_, f64)| (rank > best).then(|| ranking.p_value_of(rank - best));
    let mut sheet = ReportTable::default();
    sheet.show("Method", ColumnKind::Names, methods.iter().map(|(name, _)| name));
    sheet.show(
        "Mean rank",
        ColumnKind::Numbers,
        methods.iter().map(|(_, rank)| format!("{rank:.2}")),
    );
    let against_best = |method: &(_, f64)| Entry {
        is_bold: mean_ranks.differ(method.1, best),
        ..p_value(method).map(wording::p_value).unwrap_or_default().into()
    };
    sheet.show(
        "Nemenyi's p against the best",
        ColumnKind::Numbers,
        methods.iter().map(against_best),
    );
    let any_differs = methods.iter().any(|&(_, rank)| mean_ranks.differ(rank, best));
    sheet.bold = any_differs.then(|| "Significant differences are in bold.".into());
    sheet.data.extend([
        column_of!("method", methods, |(name, _)| name.as_str()),
        column_of!("mean_rank", methods, |&(_, rank)| rank),
        column_of!("nemenyi_p", methods, p_value),
        column_of!("critical_difference", methods, |_| *critical_difference),
        column_of!("friedman_statistic", methods, |_| ranking.statistic),
        column_of!("friedman_p", methods, |_| ranking.p_value),
    ]);
    let notes =
        [caption::restriction(selection), caption::left_out(selection, caption::lacks_score)];
    let caption =
        mean_ranks.sentences(None).into_iter().chain(notes.into_iter().flatten()).collect();
    Ok(Captioned { content: sheet, caption })
}
