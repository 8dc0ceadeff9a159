//! `[[figure]]`, and the figures that a report has unasked.

use itertools::Itertools;

use super::{Aspect, BOUND_KEYS, Context, Exhibit, METRIC, Spread, Subject, allow_keys, bound};
use crate::{
    eval::bound::Bound,
    problem::{Place, Result, name_of, suggest},
    spec::{
        TRAIN_SIZE, preprocess::PREPROCESS, proximities::PROXIMITY, tree::Item,
        values::without_repeats,
    },
};

/// A spec on one data set with at most this many cells gets a closer look at each.
const FEW_CELLS: usize = 6;

pub struct Figure {
    /// The figure's size in millimetres.
    pub width: Option<f64>,
    pub height: Option<f64>,
    /// The titles that replace each panel's own, and those of its x and y axes.
    pub titles: [Option<String>; 3],
    pub plot: Plot,
}

pub enum Plot {
    Scores {
        spread: Spread,
        published: bool,
    },
    /// What is not given follows from the values and from the number of curves.
    Curve {
        x: &'static str,
        log: Option<bool>,
        spread: Option<Spread>,
    },
    HeatMap {
        x: &'static str,
        y: &'static str,
    },
    Training,
    Confusion,
    Roc {
        positive: Option<(String, Place)>,
    },
    PrecisionRecall {
        positive: Option<(String, Place)>,
    },
    CriticalDifference,
    Weights,
    Relevances,
    RelevanceMatrix,
    Plane,
    Margins {
        is_hypothesis: bool,
    },
    Bound(Bound),
    /// A figure of the data: each aspect of each subject. `log` is for spectra.
    Data {
        aspects: Vec<Aspect>,
        subjects: Vec<Subject>,
        log: bool,
    },
}

pub(super) const SIZES: [&str; 2] = ["width", "height"];
pub(super) const TITLES: [&str; 3] = ["title", "x_title", "y_title"];
const TYPES: [(&str, &[&str]); 14] = [
    ("scores", &[METRIC, "spread", "alpha", "published", "chance"]),
    ("curve", &[METRIC, "x", "log", "spread", "alpha", "chance"]),
    ("heat-map", &[METRIC, "x", "y", "chance"]),
    ("training", &[]),
    ("weights", &[]),
    ("relevances", &[]),
    ("relevance-matrix", &[]),
    ("plane", &[]),
    ("margins", &["hypothesis"]),
    ("bound", BOUND_KEYS),
    ("confusion", &[]),
    ("roc", &["positive"]),
    ("precision-recall", &["positive"]),
    ("critical-difference", &[METRIC, "alpha"]),
];

/// All types of figure with their keys, the figures of the data included.
pub(super) fn types() -> Vec<(&'static str, &'static [&'static str])> {
    let of_data = Aspect::NAMED.map(|(name, _)| (name, &[PREPROCESS, PROXIMITY, "log"][..]));
    [&TYPES[..], &of_data].concat()
}

impl Context<'_> {
    pub(super) fn default_figures(&self) -> Vec<Exhibit<Figure>> {
        let (spec, spread) = (self.spec, Spread::Interval);
        let figure = |name: &str, metric, plot| {
            self.default(
                name,
                metric,
                Figure { width: None, height: None, titles: Default::default(), plot },
            )
        };
        let scores = spec.metrics.iter().map(|&metric| {
            figure(&metric.to_string(), metric, Plot::Scores { spread, published: true })
        });
        let (mut figures, metric) = (scores.collect_vec(), spec.metrics[0]);
        for x in spec.compare.iter().copied().chain(self.tuned_axes()) {
            let is_number = |value: &String| x == TRAIN_SIZE || value.parse::<f64>().is_ok();
            let least = if spec.compare.contains(&x) { 2 } else { 3 };
            if self.values_on(x).into_iter().filter(is_number).count() >= least {
                let name = format!("{metric}-by-{x}");
                figures.push(figure(&name, metric, Plot::Curve { x, log: None, spread: None }));
            }
        }
        figures.extend(self.has_mixtures().then(|| figure("weights", metric, Plot::Weights)));
        if self.has_vector_models() && spec.cells().count() <= 2 * FEW_CELLS {
            let plots = [
                ("relevances", Plot::Relevances),
                ("relevance-matrix", Plot::RelevanceMatrix),
                ("plane", Plot::Plane),
            ];
            figures.extend(plots.map(|(name, plot)| figure(name, metric, plot)));
        }
        if spec.datasets.len() > 1 {
            figures.push(figure("critical-difference", metric, Plot::CriticalDifference));
        } else if spec.cells().count() <= FEW_CELLS && metric.needs_labels() {
            figures.push(figure("confusion", metric, Plot::Confusion));
            figures.push(figure("roc", metric, Plot::Roc { positive: None }));
        }
        figures
    }

    pub(super) fn figure(&self, item: &Item) -> Result<Exhibit<Figure>> {
        let (table, types) = (item.table()?, item.required("type", "\"scores\"")?);
        let all = self::types();
        let chosen = without_repeats(types.some_items()?, |item| item.choice(&all))?;
        let (type_name, keys) = chosen[0];
        let titles = if type_name == "critical-difference" { &[][..] } else { &TITLES };
        allow_keys(item, type_name, &[keys, &SIZES, titles].concat())?;
        let takes_tuned = keys.contains(&"x");
        let only = self.only(item, &if takes_tuned { self.tuned_axes() } else { Vec::new() })?;

        let (name, plot) = if chosen.len() > 1 || !TYPES.contains(&chosen[0]) {
            let aspect = |item: &Item| {
                let remedy = "only the figures of the data can stand side by side";
                Ok(item.choice(&Aspect::NAMED).map_err(|_| item.invalid(remedy))?.1)
            };
            let aspects = without_repeats(types.items(), aspect)?;
            let subjects = self.subjects(item, &only, &aspects)?;
            let log = table.read("log", Item::flag)?.unwrap_or(false);
            let name = aspects.iter().map(|&aspect| name_of(&Aspect::NAMED, aspect)).join("-");
            (name, Plot::Data { aspects, subjects, log })
        } else {
            self.needs_models(item)?;
            self.plot(item, type_name)?
        };
        let millimetres = |key, least: f64| {
            let wanted = format!("millimetres, from {least} to 500");
            table.read(key, |size| size.number(&wanted, |size| (least..=500.0).contains(&size)))
        };
        let (width, height) = (millimetres("width", 50.0)?, millimetres("height", 20.0)?);
        let [title, x, y] = TITLES.map(|key| table.owned_text(key));
        self.exhibit(item, &name, only, Figure { width, height, titles: [title?, x?, y?], plot })
    }

    /// A figure of results, with its name.
    fn plot(&self, item: &Item, type_name: &str) -> Result<(String, Plot)> {
        let (table, metric) = (item.table()?, self.metric(item)?);
        let spread = Spread::read(item)?;
        let positive =
            table.read("positive", |item| Ok((item.label()?.into(), item.place.clone())))?;
        let plot = match type_name {
            "scores" => {
                let published = table.read("published", Item::flag)?.unwrap_or(true);
                let spread = spread.unwrap_or(Spread::Interval);
                return Ok((metric.to_string(), Plot::Scores { spread, published }));
            }
            "curve" => {
                let (x, log) = (self.axis(item, "x")?, table.read("log", Item::flag)?);
                return Ok((format!("{metric}-by-{x}"), Plot::Curve { x, log, spread }));
            }
            "heat-map" => {
                let (x, y) = (self.axis(item, "x")?, self.axis(item, "y")?);
                if x == y {
                    return Err(item.required("y", "")?.invalid("name another parameter than `x`"));
                }
                return Ok((format!("{metric}-by-{x}-and-{y}"), Plot::HeatMap { x, y }));
            }
            "training" => Plot::Training,
            "weights" => Plot::Weights,
            "relevances" => Plot::Relevances,
            "relevance-matrix" => Plot::RelevanceMatrix,
            "plane" => Plot::Plane,
            "margins" => Plot::Margins {
                is_hypothesis: table.read("hypothesis", Item::flag)?.unwrap_or(false),
            },
            "bound" => Plot::Bound(bound(item)?),
            "confusion" => Plot::Confusion,
            "roc" => Plot::Roc { positive },
            "precision-recall" => Plot::PrecisionRecall { positive },
            _ => Plot::CriticalDifference,
        };
        Ok((type_name.into(), plot))
    }

    /// The parameter under `key`, which must have several values.
    fn axis(&self, item: &Item, key: &str) -> Result<&'static str> {
        let (name, tuned) = (item.required(key, "\"sigma\"")?, self.tuned_axes());
        let axes = self.spec.compare.iter().chain(&tuned).map(|&axis| (axis, ())).collect_vec();
        let (axis, ()) = name.choice(&axes).map_err(|_| {
            let known = suggest(name.text().unwrap_or_default(), axes.iter().map(|axis| axis.0));
            name.invalid(format!("name a parameter with several values; {known}"))
        })?;
        if tuned.contains(&axis) && self.metric(item)? != self.spec.metrics[0] {
            let remedy = format!(
                "`{axis}` is tuned by the first metric alone; add it to `compare` to see others"
            );
            return Err(item.required(METRIC, "")?.invalid(remedy));
        }
        Ok(axis)
    }

    fn tuned_axes(&self) -> Vec<&'static str> {
        let candidates = self.spec.cells().flat_map(|cell| &cell.candidates);
        let tuned = candidates.flat_map(|c| c.tuned.iter().map(|(name, _)| name));
        let tuned = tuned.unique().collect_vec();
        self.spec.parameters.iter().copied().filter(|name| tuned.contains(name)).collect()
    }
}
