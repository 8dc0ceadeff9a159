//! The chance level beside the scores, and the sign for a best model that does not beat it.

use itertools::Itertools;

use super::{
    caption,
    selection::{Cell, Selection},
    wording::{metric_name, with_datasets},
};
use crate::eval::selection::comparable;

/// How a best model falls short of the chance level.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Shortfall {
    /// The model's mean is no higher.
    NotAbove,
    /// The model's mean is higher, but its interval includes the level.
    NotClearlyAbove,
}

impl Shortfall {
    pub fn sign(self) -> &'static str {
        match self {
            Self::NotAbove => "↓",
            Self::NotClearlyAbove => "°",
        }
    }

    /// The sign in words.
    pub fn note(self) -> &'static str {
        match self {
            Self::NotAbove => "not above chance",
            Self::NotClearlyAbove => "not clearly above chance",
        }
    }
}

impl Selection<'_> {
    /// The cell's chance level, if it is to be shown.
    pub fn chance(&self, cell: Cell) -> Option<f64> {
        cell.chance.filter(|_| self.shows_chance)
    }

    /// Nothing falls short of a perfect level, such as the TNR of never answering the positive class.
    pub fn shortfall(&self, cell: Cell) -> Option<Shortfall> {
        let level = self.chance(cell).filter(|&level| level < 1.0)?;
        if comparable(cell.mean?) <= comparable(level) {
            return Some(Shortfall::NotAbove);
        }
        (cell.interval(self.alpha)?[0] <= level).then_some(Shortfall::NotClearlyAbove)
    }

    /// Those of `cells` that are the best on their data set and fall short, for a figure.
    pub fn shortfalls<'c>(&self, cells: &[Cell<'c>]) -> Vec<(Cell<'c>, Shortfall)> {
        let best = (cells.chunk_by(|a, b| a.dataset == b.dataset))
            .flat_map(|cells| cells.iter().max_set_by_key(|cell| cell.mean.map(comparable)));
        best.filter_map(|&cell| Some((cell, self.shortfall(cell)?))).collect()
    }

    /// What the signs mean.
    pub fn shortfall_notes(&self, shortfalls: impl Iterator<Item = Shortfall>) -> Vec<String> {
        let note = |shortfall: Shortfall| match shortfall {
            Shortfall::NotAbove => {
                format!("{} The best model does not beat chance.", shortfall.sign())
            }
            Shortfall::NotClearlyAbove => format!(
                "{} The best model may not beat chance, which lies within its {} interval.",
                shortfall.sign(),
                self.confidence()
            ),
        };
        shortfalls.unique().sorted().map(note).collect()
    }

    /// What the chance level of `cells` is the score of.
    pub fn chance_meaning(&self, cells: &[Cell]) -> Option<String> {
        let class = caption::by_dataset(cells, |cell| {
            self.chance(cell)?;
            Some(cell.most_frequent_class().unwrap_or("a tie, shared equally").into())
        });
        Some(format!(
            "Chance is the score of always answering the most frequent class: {}.",
            class?
        ))
    }

    /// The chance levels of `cells` in words, for where no column or line has them.
    pub fn chance_levels(&self, cells: &[Cell], digits: usize) -> Option<String> {
        let levels = self.metrics.iter().filter_map(|&metric| {
            let levels = cells.iter().filter(|cell| cell.metric == metric).filter_map(|cell| {
                Some((format!("{:.digits$}%", metric.shown(self.chance(cell)?)), cell.dataset))
            });
            Some(format!("{} of {}", metric_name(metric), with_datasets(levels, ", ")?))
        });
        let levels = levels.collect_vec();
        (!levels.is_empty()).then(|| format!("Chance has a test {}.", levels.join("; ")))
    }
}
