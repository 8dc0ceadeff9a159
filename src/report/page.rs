//! `report.html`: one page that holds everything it shows, and fetches nothing.

use itertools::Itertools;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{
    Captioned, caption,
    chart::{Drawing, data_url},
    comparison::family,
    methods,
    table::{self, ReportTable},
};
use crate::{
    results::{ResolvedDataset, Results, ScoredCell, Status},
    spec::{
        Spec,
        exhibits::{Exhibit, Figure, TableKind},
    },
};

const POLICY: &str = "default-src 'none'; img-src data:; font-src data:; style-src 'unsafe-inline'";
/// A figure's text is made for print, and is enlarged by this much for a screen.
const PIXELS_PER_MM: f64 = 5.5;

pub fn html(
    spec: &Spec,
    results: &Results,
    cells: &[ScoredCell],
    tables: &[(&Exhibit<TableKind>, Captioned<ReportTable>)],
    figures: &[(&Exhibit<Figure>, Captioned<Drawing>)],
    notices: &[String],
) -> String {
    let (title, run) = (spec.title.as_ref().unwrap_or(&spec.name), &results.record.spec);
    let (text, overrides) = match run.is_of(spec) {
        true => (&spec.text, &spec.overrides),
        false => (&run.text, &run.overrides),
    };
    let cells = cells.iter().filter(|cell| cell.status != Status::NoData).collect_vec();
    let tested = tables.iter().find_map(|(exhibit, _)| match &exhibit.kind {
        TableKind::Tests { among } => Some((exhibit.metrics[0], family(&run.compare, among))),
        _ => None,
    });
    let has_ranks = tables.iter().any(|(exhibit, _)| matches!(exhibit.kind, TableKind::Ranks));
    let (first, further): (Vec<_>, Vec<_>) = tables.iter().partition(|(e, _)| e.is_main());
    let tables = |tables: &[&(&Exhibit<TableKind>, Captioned<ReportTable>)]| {
        html! { @for (exhibit, sheet) in tables {
            figure {
                (legend("Table", &exhibit.name, &sheet.caption, sheet.content.bold.as_deref()))
                div.scroll tabindex="0" { (table::html(&sheet.content)) }
            }
        } }
    };
    let protocol = |dataset: &ResolvedDataset| {
        let own = cells.iter().copied().filter(|cell| cell.dataset == dataset.design.name);
        caption::protocol(&own.collect_vec())
    };
    let sections = [
        ("Results", tables(&first)),
        ("Figures", html! { @for (exhibit, figure) in figures { (image(&exhibit.name, figure)) } }),
        ("Details", tables(&further)),
        (
            "Methods",
            html! { p { (methods::paragraph(&results.record, &cells, tested, has_ranks)) } },
        ),
        (
            "Data",
            html! { dl { @for dataset in &run.datasets { (about(dataset, &protocol(dataset))) } } },
        ),
        (
            "Spec",
            html! {
                pre.scroll tabindex="0" { (text) }
                @for assignment in overrides { p { code { "--set " (assignment) } } }
            },
        ),
    ];
    let sections = sections.iter().filter(|(_, body)| !body.0.is_empty());
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { (title) }
                nav { @for (name, _) in sections.clone() { a href={ "#" (name) } { (name) } } }
                @for notice in notices { p.notice { "The " (notice) "." } }
                @for (name, body) in sections { section id=(name) { h2 { (name) } (body) } }
            }
        }
    };
    page.into_string() + "\n"
}

fn legend(noun: &str, name: &str, sentences: &[String], last: Option<&str>) -> Markup {
    let text = sentences.iter().map(String::as_str).chain(last).join(" ");
    html! { figcaption { b { (noun) " " code { (name) } "." } " " (text) } }
}

fn image(name: &str, Captioned { content, caption }: &Captioned<Drawing>) -> Markup {
    let source = data_url("image/svg+xml", content.svg.as_bytes());
    let pixels = |mm: f64| (mm * PIXELS_PER_MM).round();
    // On a narrow screen it shrinks to its size on paper, and then scrolls.
    let least = format!("min-width: {}mm", content.width);
    html! { figure {
        div.scroll tabindex="0" {
            img src=(source) alt=(caption[0]) width=(pixels(content.width)) style=(least);
        }
        (legend("Figure", name, caption, None))
    } }
}

fn about(dataset: &ResolvedDataset, protocol: &str) -> Markup {
    let facts = [
        ("", dataset.summary.clone()),
        ("Content: ", Some(methods::dataset(&[dataset]))),
        ("Protocol: ", Some(protocol.to_owned()).filter(|protocol| !protocol.is_empty())),
        ("Credit: ", dataset.credit.clone()),
        ("Licence: ", dataset.licence.clone()),
    ];
    html! {
        dt { (dataset.design.name) }
        @for (name, fact) in facts { @if let Some(fact) = fact { dd { (name) (fact) } } }
    }
}
