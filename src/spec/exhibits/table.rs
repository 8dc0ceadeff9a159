//! `[[table]]`, and the tables that a report has unasked.

use itertools::Itertools;

use super::{BOUND_KEYS, Context, DATASET, Exhibit, METRIC, MODEL, Spread, allow_keys, bound};
use crate::{
    eval::bound::Bound,
    problem::Result,
    spec::{tree::Item, validation::TRAIN_SIZE, values::without_repeats},
};

/// More models than this stand below each other, unless the data sets are more still.
const MODELS_ACROSS: usize = 6;
const DEFAULT_TOP: usize = 5;

pub enum TableKind {
    Scores(Layout),
    /// What each cell that had a choice chose most often.
    Chosen,
    /// Each pair of cells that differ only on the axes `among`.
    Tests {
        among: Vec<&'static str>,
    },
    /// Mean ranks across the data sets.
    Ranks,
    /// The weights of the learned mixtures.
    Weights,
    Relevances,
    Bound(Bound),
    /// The `top` objects of each class that were prototypes most often.
    Prototypes {
        top: usize,
    },
}

pub struct Layout {
    /// Any axis that neither of these names goes down the rows.
    pub rows: Vec<&'static str>,
    pub columns: Vec<&'static str>,
    pub spread: Spread,
    /// Cells that differ only on these axes compete for being the best.
    pub among: Vec<&'static str>,
    pub digits: usize,
    /// True if published values are shown.
    pub published: bool,
    /// True if the numbers of prototypes and of splits are shown.
    pub counts: bool,
}

impl Exhibit<TableKind> {
    /// True if a run prints the table.
    pub fn is_main(&self) -> bool {
        !self.is_default
            || matches!(self.kind, TableKind::Scores(_) | TableKind::Chosen | TableKind::Weights)
    }
}

pub(super) const TYPES: [(&str, &[&str]); 8] = [
    (
        "scores",
        &[
            METRIC,
            "rows",
            "columns",
            "spread",
            "among",
            "alpha",
            "digits",
            "published",
            "counts",
            "chance",
        ],
    ),
    ("chosen", &[]),
    ("weights", &[]),
    ("relevances", &[]),
    ("bound", BOUND_KEYS),
    ("tests", &[METRIC, "among", "alpha"]),
    ("ranks", &[METRIC, "alpha"]),
    ("prototypes", &["top"]),
];

impl Context<'_> {
    pub(super) fn default_tables(&self) -> Vec<Exhibit<TableKind>> {
        let metrics = &self.spec.metrics;
        let scores = metrics.iter().map(|&metric| {
            self.default(&metric.to_string(), metric, TableKind::Scores(self.default_layout()))
        });
        let others = [
            ("chosen", TableKind::Chosen),
            ("tests", TableKind::Tests { among: self.default_among() }),
            ("ranks", TableKind::Ranks),
            ("prototypes", TableKind::Prototypes { top: DEFAULT_TOP }),
        ];
        let others = others
            .into_iter()
            .chain(self.has_mixtures().then_some(("weights", TableKind::Weights)));
        let others =
            others.chain(self.has_vector_models().then_some(("relevances", TableKind::Relevances)));
        scores.chain(others.map(|(name, kind)| self.default(name, metrics[0], kind))).collect()
    }

    pub(super) fn table(&self, item: &Item) -> Result<Exhibit<TableKind>> {
        self.needs_models(item)?;
        let table = item.table()?;
        let (type_name, keys) = table.read("type", |t| t.choice(&TYPES))?.unwrap_or(TYPES[0]);
        allow_keys(item, type_name, keys)?;
        let mut name = type_name.to_owned();
        let kind = match type_name {
            "scores" => {
                if let [metric] = self.metrics(item)?[..] {
                    name = metric.to_string();
                }
                TableKind::Scores(self.layout(item)?)
            }
            "chosen" => TableKind::Chosen,
            "weights" => TableKind::Weights,
            "relevances" => TableKind::Relevances,
            "bound" => TableKind::Bound(bound(item)?),
            "tests" => {
                self.metric(item).and(self.among(item)).map(|among| TableKind::Tests { among })?
            }
            "ranks" => self.metric(item).map(|_| TableKind::Ranks)?,
            _ => {
                let top = table.read("top", |top| top.count(1..=100))?;
                TableKind::Prototypes { top: top.unwrap_or(DEFAULT_TOP) }
            }
        };
        self.exhibit(item, &name, self.only(item, &[])?, kind)
    }

    fn default_layout(&self) -> Layout {
        let [models, datasets] = [MODEL, DATASET].map(|axis| self.values_on(axis).len());
        let across = if models > MODELS_ACROSS.max(datasets) { DATASET } else { MODEL };
        Layout {
            rows: Vec::new(),
            columns: vec![across],
            spread: Spread::Std,
            among: self.default_among(),
            digits: 1,
            published: true,
            counts: true,
        }
    }

    fn layout(&self, item: &Item) -> Result<Layout> {
        let (table, default) = (item.table()?, self.default_layout());
        let all = [&[DATASET, MODEL], &self.spec.compare[..], &[METRIC]].concat();
        let rows = table.read("rows", |list| axes(list, &all))?;
        let free = all.iter().filter(|axis| !rows.iter().flatten().contains(axis));
        let free = free.copied().collect_vec();
        let several_metrics = self.metrics(item)?.len() > 1;
        let columns = match table.read("columns", |list| axes(list, &all))? {
            Some(columns) => match columns.iter().find(|axis| !free.contains(axis)) {
                Some(axis) => {
                    let cause = format!("`{axis}` is in both `rows` and `columns`");
                    return Err(item.required("columns", "")?.place.problem(cause, "remove one"));
                }
                None => columns,
            },
            None if rows.is_some() => {
                free.into_iter().filter(|&axis| axis != METRIC || several_metrics).collect()
            }
            None => default.columns,
        };
        Ok(Layout {
            rows: rows.unwrap_or_default(),
            columns,
            spread: Spread::read(item)?.unwrap_or(default.spread),
            among: self.among(item)?,
            digits: table.read("digits", |digits| digits.count(0..=6))?.unwrap_or(default.digits),
            published: table.read("published", Item::flag)?.unwrap_or(default.published),
            counts: table.read("counts", Item::flag)?.unwrap_or(default.counts),
        })
    }

    /// Models compete, or else one model's variants. More training objects are no variant.
    fn default_among(&self) -> Vec<&'static str> {
        if self.values_on(MODEL).len() > 1 {
            return vec![MODEL];
        }
        self.spec.compare.iter().copied().filter(|&axis| axis != TRAIN_SIZE).collect()
    }

    fn among(&self, item: &Item) -> Result<Vec<&'static str>> {
        let all = [&[MODEL], &self.spec.compare[..]].concat();
        let among = item.table()?.read("among", |list| axes(list, &all))?;
        Ok(among.unwrap_or_else(|| self.default_among()))
    }
}

fn axes(list: &Item, known: &[&'static str]) -> Result<Vec<&'static str>> {
    let named = known.iter().map(|&axis| (axis, ())).collect_vec();
    without_repeats(list.items(), |item| Ok(item.choice(&named)?.0))
}
