//! Tables and figures for people, drawn from the results each time. `docs/reports.md` is the manual.

mod caption;
mod chance;
pub mod chart;
mod comparison;
mod figure;
mod inspection;
mod latex;
mod lists;
mod margins;
mod mean_ranks;
mod methods;
mod mixtures;
mod objects;
mod page;
mod pivot;
mod relevances;
mod selection;
mod table;
mod wording;

pub use inspection::Inspection;
use itertools::Itertools;
use rayon::prelude::*;
pub use table::plain_table;

use self::{chart::Drawing, selection::Selection, table::ReportTable};
use crate::{
    results::{Output, Results},
    spec::{
        Spec,
        exhibits::{Exhibit, slug},
    },
};

const PAGE: &str = "report.html";
const MAIN_TABLES: [&str; 2] = ["table.md", "table.tex"];

/// A table or a figure, or why the results don't give one.
type OrOmitted<T> = Result<T, String>;

pub struct Report {
    pub for_terminal: String,
    pub files: Vec<Output>,
    /// Notices of what the user asked for and does not get.
    pub notices: Vec<String>,
}

/// A table or a figure with its sentences.
struct Captioned<T> {
    content: T,
    caption: Vec<String>,
}

impl Report {
    /// `spec` says what to show, and gives the published values. The figures are converted on
    /// `pool`, while this thread makes the tables.
    pub fn new(spec: &Spec, results: &Results, pool: &rayon::ThreadPool) -> Self {
        let (cells, mut notices) = (selection::cells(spec, results), Vec::new());
        let figures = make_all("figure", &spec.figures, &mut notices, |exhibit| {
            figure::make(&Selection::new(spec, results, &cells, exhibit), &exhibit.kind)
        });
        for (exhibit, figure) in &figures {
            let flaws = figure.content.flaws.iter();
            notices.extend(flaws.map(|flaw| format!("figure `{}` {flaw}", exhibit.name)));
        }
        let label = |kind: &str, name: &str| format!("{kind}:{}:{name}", slug(&spec.name));
        let mut of_figures = Vec::new();
        let (tables, mut files) = pool.in_place_scope(|scope| {
            scope.spawn(|_| {
                of_figures.par_extend(figures.par_iter().flat_map_iter(|(exhibit, figure)| {
                    let caption =
                        latex::caption(&label("fig", &exhibit.name), &figure.caption.join(" "));
                    figure_paths(&exhibit.name)
                        .zip(figure.content.files().into_iter().chain([caption.into()]))
                }));
            });
            let tables = make_all("table", &spec.tables, &mut notices, |exhibit| {
                table::make(&Selection::new(spec, results, &cells, exhibit), &exhibit.kind)
            });
            let page = page::html(spec, results, &cells, &tables, &figures, &notices);
            let of_tables = tables.iter().flat_map(|(Exhibit { name, .. }, sheet)| {
                paths("tables", name, ReportTable::FORMATS)
                    .zip(table::files(&label("tab", name), sheet))
            });
            let files = [(PAGE.into(), page.into())].into_iter().chain(of_tables).collect_vec();
            (tables, files)
        });
        files.extend(of_figures);

        let main = || tables.iter().filter(|(exhibit, _)| exhibit.is_main());
        let heading = spec.title.as_deref().map(table::heading);
        let markdown =
            heading.into_iter().chain(main().map(|(_, s)| table::markdown(s))).join("\n");
        let latex = main()
            .map(|(exhibit, sheet)| table::latex(&label("tab", &exhibit.name), sheet))
            .join("\n");
        files
            .extend(MAIN_TABLES.map(String::from).into_iter().zip([markdown.into(), latex.into()]));

        let mut parts = Vec::from_iter(spec.title.iter().map(|title| format!("{title}\n")));
        parts.extend(main().map(|(_, sheet)| table::for_terminal(sheet)));
        if tables.is_empty() {
            parts.extend(figures.iter().map(|(_, figure)| figure.caption.join("\n") + "\n"));
        }
        Self { for_terminal: parts.join("\n"), files, notices }
    }

    /// The files that a report on `spec` can have.
    pub fn file_names(spec: &Spec) -> Vec<String> {
        let tables =
            spec.tables.iter().flat_map(|t| paths("tables", &t.name, ReportTable::FORMATS));
        let figures = spec.figures.iter().flat_map(|f| figure_paths(&f.name));
        MAIN_TABLES
            .into_iter()
            .chain([PAGE])
            .map(String::from)
            .chain(tables)
            .chain(figures)
            .collect()
    }
}

fn paths(folder: &str, name: &str, formats: &[&str]) -> impl Iterator<Item = String> {
    formats.iter().map(move |format| format!("{folder}/{name}.{format}"))
}

/// The pictures, then the caption.
fn figure_paths(name: &str) -> impl Iterator<Item = String> {
    paths("figures", name, Drawing::FORMATS).chain(paths("figures", name, &["tex"]))
}

/// The tables or figures that could be made. A default that can't be gets no notice.
fn make_all<'a, Kind, T>(
    noun: &str,
    exhibits: &'a [Exhibit<Kind>],
    notices: &mut Vec<String>,
    make: impl Fn(&'a Exhibit<Kind>) -> OrOmitted<Captioned<T>>,
) -> Vec<(&'a Exhibit<Kind>, Captioned<T>)> {
    let mut kept = Vec::new();
    for exhibit in exhibits {
        match make(exhibit) {
            Ok(mut made) => {
                let stop = |text: &str| if text.ends_with(['.', '!', '?']) { "" } else { "." };
                let own = exhibit.caption.iter().filter(|text| !text.is_empty());
                made.caption.splice(..0, own.map(|text| format!("{text}{}", stop(text))));
                kept.push((exhibit, made));
            }
            Err(_) if exhibit.is_default => {}
            Err(why) => notices.push(format!("{noun} `{}` is left out: {why}", exhibit.name)),
        }
    }
    kept
}

/// Text on one line. Labels can hold any character, and no format takes them all.
fn one_line(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}
