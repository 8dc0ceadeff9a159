//! What the figures of the data show: an aspect of a data set after some preprocessing.

use itertools::iproduct;
use serde::{Deserialize, Serialize};

use super::{Context, Only};
use crate::{
    eval::Grid,
    learn::{Parameter, Setting},
    problem::{Place, Result},
    spec::{
        cells::values_or_default,
        preprocess::{self, PREPROCESS},
        proximities::{self, PROXIMITY},
        tree::Item,
        values::{lacks_steps, without_repeats},
    },
    steps::{self, Route},
};

const MAX_VIEWS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Aspect {
    Matrix,
    Ranks,
    /// The changes of rank from a figure's first subject.
    RankChanges,
    /// The rank error between each two subjects.
    RankErrors,
    KernelDistances,
    Spectrum,
    Embedding,
    Features,
}

impl Aspect {
    pub const NAMED: [(&str, Self); 8] = [
        ("matrix", Self::Matrix),
        ("ranks", Self::Ranks),
        ("rank-changes", Self::RankChanges),
        ("rank-errors", Self::RankErrors),
        ("kernel-distances", Self::KernelDistances),
        ("spectrum", Self::Spectrum),
        ("embedding", Self::Embedding),
        ("features", Self::Features),
    ];

    pub fn compares_ranks(self) -> bool {
        matches!(self, Self::RankChanges | Self::RankErrors)
    }
}

/// All objects of a data set, preprocessed together.
pub struct Subject {
    pub dataset: String,
    /// The proximity's name, if the data set has several.
    pub proximity: Option<String>,
    pub route: Route,
    /// The steps that are not at their defaults.
    pub steps: Setting,
    pub place: Place,
}

impl Context<'_> {
    /// Each data set under each setting of its preprocessing, in which the figure's own comes first.
    pub(super) fn subjects(
        &self,
        item: &Item,
        only: &Only,
        aspects: &[Aspect],
    ) -> Result<Vec<Subject>> {
        let datasets = self.entries.iter().map(|entry| entry.lineage[0].as_str());
        let own = preprocess::section(item.table()?.get(PREPROCESS), &Vec::from_iter(datasets))?;
        let defaults = Setting::defaults(&steps::parameters());
        let mut subjects = Vec::new();
        for entry in self.entries {
            let lineage = &entry.lineage;
            if !only.admits_dataset(&lineage[0]) {
                continue;
            }
            let axis = |parameter: &Parameter| {
                let name = parameter.name;
                let source = (own.get(name, lineage).or(entry.preprocessing(name)))
                    .or(self.preprocess.get(name, lineage));
                // All objects are shown, so all are in scope; a random search has no one value.
                let source = source.filter(|&item| name != "scope" && !lacks_steps(item));
                Ok((name, values_or_default(parameter, source)?))
            };
            let mut grid = Grid(steps::parameters().iter().map(axis).collect::<Result<_>>()?);
            let description = &entry.description;
            let has_list = description.measure_grid.iter().any(|(_, values)| values.len() > 1);
            if has_list && description.proximities.is_empty() && aspects != [Aspect::Features] {
                grid.0.splice(..0, description.measure_grid.clone());
            }
            let numbers: Vec<_> = match item.table()?.get(PROXIMITY) {
                Some(names) => without_repeats(names.some_items()?, |name| {
                    proximities::number(&lineage[0], description, name)
                })?,
                None if aspects == [Aspect::Features] => vec![0],
                None => (0..description.proximities.len().max(1)).collect(),
            };
            if grid.size().saturating_mul(numbers.len()).saturating_add(subjects.len())
                > MAX_VIEWS / aspects.len()
            {
                let cause = format!("this figure would have more than {MAX_VIEWS} panels");
                let remedy = "narrow it with `only.dataset` or a `preprocess` of its own";
                return Err(item.place.problem(cause, remedy));
            }
            for (number, setting) in iproduct!(numbers, &grid.settings()) {
                subjects.push(Subject {
                    proximity: description
                        .proximities
                        .get(number)
                        .filter(|_| aspects != [Aspect::Features])
                        .map(|(name, _)| name.clone()),
                    dataset: lineage[0].clone(),
                    route: preprocess::route(description, number, setting)
                        .map_err(|refusal| item.place.refuse(refusal))?,
                    steps: setting.only(|name| setting.get(name) != defaults.get(name)),
                    place: item.place.clone(),
                });
            }
        }
        if aspects.len() > 1 && aspects.contains(&Aspect::RankErrors) {
            return Err(item
                .required("type", "")?
                .invalid("give `rank-errors` a figure of its own"));
        }
        if subjects.len() == 1 && aspects.iter().any(|aspect| aspect.compares_ranks()) {
            let remedy = "add `preprocess.correction = [\"none\", \"clip\"]`, or a data set";
            return Err(item.place.problem("changes of rank take two matrices", remedy));
        }
        Ok(subjects)
    }
}
