//! `[[table]]` and `[[figure]]`: what a report shows. `docs/reports.md` is their manual.

mod figure;
mod only;
mod subject;
mod table;

use itertools::Itertools;

pub use self::{
    figure::{Figure, Plot},
    only::Only,
    subject::{Aspect, Subject},
    table::{Layout, TableKind},
};
use super::{
    Spec, datasets::Entry, section::Section, tree::Item, validation, values::without_repeats,
};
use crate::{
    eval::bound::Bound,
    learn::Input,
    metrics::Metric,
    problem::{Result, listed},
};

pub const DATASET: &str = "dataset";
pub const MODEL: &str = "model";
pub const METRIC: &str = "metric";

const MAX_EXHIBITS: usize = 200;
const MAX_NAME: usize = 80;
const DEFAULT_ALPHA: f64 = 0.05;

/// A table or a figure.
pub struct Exhibit<Kind> {
    /// Safe as a file's name and as a LaTeX label.
    pub name: String,
    /// The user's own first sentence.
    pub caption: Option<String>,
    pub only: Only,
    /// Only a table of scores can have several metrics.
    pub metrics: Vec<Metric>,
    /// The level of its tests, and what its intervals lack to 1.
    pub alpha: f64,
    /// True if scores are shown with their chance level.
    pub shows_chance: bool,
    /// True if the report has it unasked, as far as it suits the results.
    pub is_default: bool,
    pub kind: Kind,
}

impl<Kind> Exhibit<Kind> {
    /// Some file systems ignore letter case.
    fn is_named(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }
}

/// What stands beside a mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spread {
    Std,
    Interval,
    None,
}

impl Spread {
    const NAMED: [(&str, Self); 3] =
        [("std", Self::Std), ("interval", Self::Interval), ("none", Self::None)];

    fn read(item: &Item) -> Result<Option<Self>> {
        item.table()?.read("spread", |spread| Ok(spread.choice(&Self::NAMED)?.1))
    }
}

/// What a spec's tables and figures can refer to.
pub(super) struct Context<'a> {
    pub spec: &'a Spec,
    pub entries: &'a [Entry],
    pub preprocess: &'a Section<'a>,
}

impl Context<'_> {
    pub fn tables(&self, items: &[Item]) -> Result<Vec<Exhibit<TableKind>>> {
        merged(self.default_tables(), items, |item| self.table(item))
    }

    pub fn figures(&self, items: &[Item]) -> Result<Vec<Exhibit<Figure>>> {
        merged(self.default_figures(), items, |item| self.figure(item))
    }

    fn default<Kind>(&self, name: &str, metric: Metric, kind: Kind) -> Exhibit<Kind> {
        Exhibit {
            name: slug(name),
            caption: None,
            only: Only::default(),
            metrics: vec![metric],
            alpha: DEFAULT_ALPHA,
            shows_chance: true,
            is_default: true,
            kind,
        }
    }

    /// Reads the keys that all types have. `name` serves if the user gives none.
    fn exhibit<Kind>(
        &self,
        item: &Item,
        name: &str,
        only: Only,
        kind: Kind,
    ) -> Result<Exhibit<Kind>> {
        let table = item.table()?;
        let own_name =
            |item: &Item| match slug(item.name()?) {
                name if name.is_empty() || name.len() > MAX_NAME => Err(item
                    .invalid(format!("it names files, so use 1 to {MAX_NAME} letters and digits"))),
                name => Ok(name),
            };
        let is_level = |alpha| (1e-6..=0.5).contains(&alpha);
        let alpha = table.read("alpha", |a| a.number("a level such as `0.05`", is_level))?;
        Ok(Exhibit {
            name: table.read("name", own_name)?.unwrap_or_else(|| slug(name)),
            caption: table.owned_text("caption")?.map(|text| text.split_whitespace().join(" ")),
            only,
            metrics: self.metrics(item)?,
            alpha: alpha.unwrap_or(DEFAULT_ALPHA),
            shows_chance: table.read("chance", Item::flag)?.unwrap_or(true),
            is_default: false,
            kind,
        })
    }

    fn metrics(&self, item: &Item) -> Result<Vec<Metric>> {
        let scored = &self.spec.metrics;
        let Some(list) = item.table()?.get(METRIC) else { return Ok(vec![scored[0]]) };
        without_repeats(list.some_items()?, |item| match validation::metric(item)? {
            metric if scored.contains(&metric) => Ok(metric),
            _ => {
                let scored = listed(&scored.iter().map(Metric::to_string).collect_vec());
                Err(item.invalid(format!("the spec scores {scored}; add it to `metrics`")))
            }
        })
    }

    /// Refuses a list of metrics.
    fn metric(&self, item: &Item) -> Result<Metric> {
        match self.metrics(item)?[..] {
            [metric] => Ok(metric),
            _ => Err(item.required(METRIC, "")?.invalid("name one metric")),
        }
    }

    fn has_vector_models(&self) -> bool {
        self.spec
            .cells()
            .flat_map(|cell| &cell.candidates)
            .any(|candidate| candidate.learner.input() == Input::Features)
    }

    fn has_mixtures(&self) -> bool {
        self.spec
            .cells()
            .flat_map(|cell| &cell.candidates)
            .any(|candidate| candidate.preprocess.is_mixture())
    }

    /// Refuses an exhibit of results in a spec that has none.
    fn needs_models(&self, item: &Item) -> Result<()> {
        if self.spec.cells().next().is_some() {
            return Ok(());
        }
        let cause = format!("this {} shows results, but the spec has no model", item.key);
        Err(item.place.problem(cause, "add the lines `[[model]]` and `type = \"mglvq1\"`"))
    }
}

const KEYS: [&str; 4] = ["type", "name", "caption", "only"];

/// For tables and for figures: the types, and the keys that any of those has.
pub(super) fn keys() -> [(Vec<&'static str>, Vec<&'static str>); 2] {
    [
        (table::TYPES.into(), &[][..]),
        (figure::types(), &[figure::SIZES.as_slice(), &figure::TITLES].concat()),
    ]
    .map(|(types, shared): (Vec<_>, &[_])| {
        let (names, own): (Vec<_>, Vec<&[_]>) = types.into_iter().unzip();
        (names, [&KEYS, shared, &own.concat()].concat())
    })
}

const BOUND_KEYS: &[&str] = &["rho", "delta", "k"];

fn bound(item: &Item) -> Result<Bound> {
    let positive = |item: &Item| item.number("a number above 0", |number| number > 0.0);
    let delta = item.table()?.read("delta", |delta| {
        delta.number("a probability such as `0.05`", |p| 0.0 < p && p < 1.0)
    })?;
    let (rho, k) = (positive(item.required("rho", "0.5")?)?, item.table()?.read("k", positive)?);
    Ok(Bound { rho, delta: delta.unwrap_or(DEFAULT_ALPHA), k: k.unwrap_or(1.0) })
}

/// Refuses any key but the common ones and the type's `own`.
fn allow_keys(item: &Item, type_name: &str, own: &[&str]) -> Result<()> {
    let owner = format!("a {} of type \"{type_name}\"", item.key);
    item.table()?.allow_only(&[&KEYS, own].concat(), &owner)
}

/// The spec's own exhibits, each in place of the default with its name or else after them.
fn merged<Kind>(
    mut exhibits: Vec<Exhibit<Kind>>,
    items: &[Item],
    read: impl Fn(&Item) -> Result<Exhibit<Kind>>,
) -> Result<Vec<Exhibit<Kind>>> {
    if let Some(item) = items.get(MAX_EXHIBITS) {
        let cause = format!("the spec has more than {MAX_EXHIBITS} {}s", item.key);
        return Err(item.place.problem(cause, "divide it"));
    }
    for place in 1..exhibits.len() {
        let (earlier, name) = (&exhibits[..place], &exhibits[place].name);
        exhibits[place].name = unused(name, |name| earlier.iter().any(|e| e.is_named(name)));
    }
    for item in items {
        let mut exhibit = read(item)?;
        let place_of = |name: &str| exhibits.iter().position(|e| e.is_named(name));
        let is_taken = |name: &str| place_of(name).is_some_and(|place| !exhibits[place].is_default);
        if is_taken(&exhibit.name) {
            if let Some(name) = item.table()?.get("name") {
                let cause = format!("two {}s would be written to `{}`", item.key, exhibit.name);
                return Err(name.place.problem(cause, "rename one"));
            }
            exhibit.name = unused(&exhibit.name, is_taken);
        }
        match place_of(&exhibit.name) {
            Some(place) => exhibits[place] = exhibit,
            None => exhibits.push(exhibit),
        }
    }
    Ok(exhibits)
}

/// The name, with a number if it needs one.
fn unused(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut names = [name.into()].into_iter().chain((2..).map(|number| format!("{name}-{number}")));
    names.find(|name| !is_taken(name)).expect("numbers don't end")
}

/// The text's runs of ASCII letters, digits and underscores, with hyphens between.
pub fn slug(text: &str) -> String {
    let parts = text.split(|symbol: char| !symbol.is_ascii_alphanumeric() && symbol != '_');
    parts.filter(|part| !part.is_empty()).join("-")
}
