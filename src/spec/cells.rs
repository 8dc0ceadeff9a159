//! The cells of the table: a model on a data set at one point of the compared axes, with the
//! candidates among which it chooses.

use std::sync::Arc;

use itertools::Itertools;

use super::{
    Preprocess, Published, Scope,
    datasets::Entry,
    model::{Method, Model, Shared},
    preprocess::Embed,
    proximities::PROXIMITY,
    tree::Item,
    validation::{BUDGET, SELECT, TRAIN_SIZE, train_size_parameter},
    values::{lacks_steps, names, values, without_repeats},
};
use crate::{
    dag::Key,
    data::{Description, Kind, Measurement},
    eval::{Grid, selection::Select},
    learn::{ALL, Domain, Input, Learner, MIXTURE, POSITIVE, Parameter, Setting, Value},
    metrics::Metric,
    problem::{Place, Result, name_of, suggest},
    proximity::vectors::Measure,
};

/// The most candidates, over all data sets, models and compared values.
pub const MAX_CANDIDATES: usize = 100_000;

pub struct Cell {
    pub model: String,
    /// Its value on each compared axis that the model has.
    pub coordinates: Setting,
    /// The earliest wins a tie.
    pub candidates: Vec<Candidate>,
    /// `None` if there is only one candidate.
    pub select: Option<Select>,
    pub published: Option<Published>,
}

/// One learner with one setting.
#[derive(Clone)]
pub struct Candidate {
    /// The model that it comes from, which under `best_of` is not the cell's.
    pub model: String,
    pub place: Place,
    pub learner: Arc<dyn Learner>,
    pub preprocess: Preprocess,
    /// A value for each parameter of the preprocessing and of the learner.
    pub setting: Setting,
    /// Those of the learner.
    pub learner_setting: Setting,
    /// Those that are tuned.
    pub tuned: Setting,
    /// Whether a random search drew it from a larger grid.
    pub is_drawn: bool,
}

impl Candidate {
    /// A quantization error or a likelihood has a unit, and compares only with those in the same space.
    pub fn space(&self, data: &Description) -> Key {
        let Self { preprocess, ref learner, .. } = *self;
        let is_squared = preprocess.is_direct()
            && preprocess.power == 1.0
            && data.part(preprocess.proximity.unwrap_or(0)).measurement
                == Measurement::Vectors(Measure::SquaredEuclidean);
        let has_own_measure = learner.input() != Input::Features && !is_squared;
        Key::of("space", (format!("{preprocess:?}"), has_own_measure))
    }

    /// The label of the class that its learner sets against the rest, if it does so.
    pub fn positive(&self) -> Option<String> {
        self.learner_setting.get(POSITIVE).map(Value::to_string)
    }
}

impl Cell {
    /// How many of each split's training objects it trains on, if not all.
    pub fn train_size(&self) -> Option<usize> {
        self.coordinates.get(TRAIN_SIZE).and_then(|_| self.coordinates.limit(TRAIN_SIZE))
    }

    /// Whether test objects have a part in some candidate's preprocessing.
    pub fn has_scope_all(&self) -> bool {
        self.candidates.iter().any(|candidate| candidate.preprocess.scope == Scope::All)
    }

    /// Refuses a choice that the `criterion` would make for a reason other than merit.
    pub(super) fn check_choice(&self, criterion: Metric, data: &Description) -> Result<()> {
        let all = || self.candidates.iter();
        let cause = match criterion {
            _ if criterion.needs_labels() => return Ok(()),
            _ if !all().map(|candidate| candidate.space(data)).all_equal() => {
                "among settings in which it has different units"
            }
            Metric::QuantizationError if !all().map(|c| c.setting.get("clusters")).all_equal() => {
                "`clusters`, since it falls with their number"
            }
            _ => return Ok(()),
        };
        Err(self.candidates[0].place.problem(
            format!("model `{}`: {criterion} can't choose {cause}", self.model),
            "show each value with `compare` under [validation], or put another metric first",
        ))
    }

    /// What tells a candidate from the cell's others.
    pub fn describe(&self, candidate: usize) -> String {
        let Candidate { model, tuned, .. } = &self.candidates[candidate];
        let model = Some(model.clone()).filter(|model| *model != self.model);
        let tuned = Some(tuned.to_string()).filter(|tuned| !tuned.is_empty());
        Vec::from_iter(model.into_iter().chain(tuned)).join(": ")
    }
}

/// A cell's coordinates and candidates.
type Point = (Setting, Vec<Candidate>);

/// Makes one data set's cells.
pub struct Builder<'a> {
    pub dataset: &'a Entry,
    pub models: &'a [Model<'a>],
    pub shared: &'a Shared<'a>,
    /// How many more candidates the spec may have.
    pub room: &'a mut usize,
}

impl Builder<'_> {
    pub fn cells(&mut self) -> Result<Vec<Cell>> {
        let mut cells = Vec::new();
        for model in self.models.iter().filter(|model| model.show) {
            let points = match &model.method {
                Method::Learner(learner) => self.points(model, learner)?,
                Method::BestOf(members) => self.best_of(model, members)?,
            };
            let lineage = &self.dataset.lineage;
            let select = model.search(lineage, self.shared)?.choice(SELECT, &Select::NAMED);
            let published = model.published(&lineage[0])?;
            let is_whole = |at: &Setting| at.get(TRAIN_SIZE).is_none_or(|size| *size == ALL.into());
            cells.extend(points.into_iter().map(|(coordinates, candidates)| Cell {
                model: model.name.into(),
                select: (candidates.len() > 1).then_some(select),
                published: published.clone().filter(|_| is_whole(&coordinates)),
                coordinates,
                candidates,
            }));
        }
        Ok(cells)
    }

    fn points(&mut self, model: &Model, learner: &Arc<dyn Learner>) -> Result<Vec<Point>> {
        let budget = model.search(&self.dataset.lineage, self.shared)?.limit(BUDGET);
        let (compared, others) = self.grids(model, budget.is_some())?;
        let budget = budget.unwrap_or(usize::MAX);
        self.take(compared.size().saturating_mul(others.size().min(budget)), model)?;

        let own = names(
            &[learner.parameters(), learner.mixture_parameters(), learner.streaming().parameters()]
                .concat(),
        );
        let proximities = &self.dataset.description.proximities;
        let is_tuned = |name: &str| others.0.iter().any(|(n, all)| *n == name && all.len() > 1);
        let settings = others.sample(budget, self.shared.seed);
        let point = |coordinates: Setting| {
            let candidate = |setting: &Setting| {
                let setting = coordinates.only(|name| name != TRAIN_SIZE).merged(setting);
                let is_named =
                    |(name, _): &(String, _)| setting.get(PROXIMITY) == Some(&name.as_str().into());
                let proximity = setting
                    .get(MIXTURE)
                    .is_none()
                    .then(|| proximities.iter().position(is_named).unwrap_or(0));
                Candidate {
                    model: model.name.into(),
                    place: model.item.place.clone(),
                    learner: learner.clone(),
                    preprocess: Preprocess { proximity, ..Preprocess::new(&setting) },
                    learner_setting: setting.only(|name| own.contains(&name)),
                    tuned: setting.only(is_tuned),
                    is_drawn: budget < others.size(),
                    setting,
                }
            };
            let candidates = settings.iter().map(candidate).collect();
            (coordinates, candidates)
        };
        let points: Vec<Point> = compared.settings().into_iter().map(point).collect();
        let mut candidates = points.iter().flat_map(|(_, candidates)| candidates);
        let is_idle =
            |c: &Candidate| c.setting.get(PROXIMITY).is_some() && c.preprocess.is_direct();
        if learner.input() == Input::Features
            && self.dataset.description.kind == Kind::Vectors
            && candidates.clone().all(is_idle)
        {
            return Err(model.item.place.problem(
                format!(
                    "model `{}` takes the features, so `proximity` would have no effect",
                    model.name
                ),
                "remove it, or embed that proximity with `preprocess.embedding`",
            ));
        }
        match candidates.find_map(|candidate| learner.objection(&candidate.learner_setting)) {
            Some([cause, remedy]) => {
                Err(model.item.place.problem(format!("model `{}`: {cause}", model.name), remedy))
            }
            None => Ok(points),
        }
    }

    /// The compared axes in the order of `compare`, and the other parameters.
    fn grids(&self, model: &Model, has_budget: bool) -> Result<(Grid, Grid)> {
        let Self { dataset, shared, .. } = self;
        let mut sources = model.sources(dataset, shared)?;
        check_dimensions(&sources)?;
        let sizes = shared.validation.get(TRAIN_SIZE, &dataset.lineage);
        sources.extend(sizes.map(|sizes| (train_size_parameter(), Some(sizes))));

        let (mut compared, mut others) = (Vec::new(), Vec::new());
        for (parameter, item) in &sources {
            let is_compared = shared.compare.contains(&parameter.name);
            if let Some(item) = item.filter(|&i| lacks_steps(i) && (is_compared || !has_budget)) {
                let remedy = "add `steps = 5`, or tune it by a random search with `budget = 20`";
                return Err(item.place.problem("this range has no `steps`", remedy));
            }
            let mut values = values_or_default(parameter, *item)?;
            if is_compared {
                compared.push((parameter.name, values));
            } else {
                sort(&mut values, &parameter.domain);
                others.push((parameter.name, values));
            }
        }
        compared.sort_by_key(|(name, _)| shared.compare.iter().position(|axis| axis == name));
        Ok((Grid(compared), Grid(others)))
    }

    /// Joins the members' points wherever they agree on the axes that they share.
    fn best_of(&mut self, model: &Model, members: &[Item]) -> Result<Vec<Point>> {
        let models = self.models;
        without_repeats(members, |member| member.name().map(str::to_owned))?;
        let mut points: Vec<Point> = Vec::new();
        for item in members {
            let name = item.name()?;
            let Some(member) = models.iter().find(|model| model.name == name) else {
                let others = models.iter().map(|other| other.name).filter(|&n| n != model.name);
                let cause = format!("the spec has no model `{name}`");
                return Err(item.place.problem(cause, suggest(name, others)));
            };
            let Method::Learner(learner) = &member.method else {
                return Err(item.invalid("name models that have a `type`"));
            };
            let own = self.points(member, learner)?;
            let agree = |a: &Point, b: &Point| {
                a.0.iter().all(|(axis, value)| b.0.get(axis).is_none_or(|other| other == value))
            };
            let mut joined = Vec::new();
            for point in &points {
                let before = joined.len();
                for other in own.iter().filter(|other| agree(point, other)) {
                    self.take(point.1.len(), model)?;
                    joined.push((
                        point.0.clone().merged(&other.0),
                        [&point.1[..], &other.1].concat(),
                    ));
                }
                if joined.len() == before {
                    joined.push(point.clone());
                }
            }
            joined.extend(own.into_iter().filter(|new| !points.iter().any(|old| agree(old, new))));
            points = joined;
        }
        Ok(points)
    }

    fn take(&mut self, candidates: usize, model: &Model) -> Result<()> {
        *self.room = self.room.checked_sub(candidates).ok_or_else(|| {
            let cause = format!("the grids have more than {MAX_CANDIDATES} settings in all");
            model.item.place.problem(cause, "use fewer values or a `budget`, or divide the spec")
        })?;
        Ok(())
    }
}

pub fn values_or_default(parameter: &Parameter, item: Option<&Item>) -> Result<Vec<Value>> {
    item.map_or_else(|| Ok(vec![parameter.default.clone()]), |item| values(parameter, item))
}

/// Into the order that breaks ties, so that the order in which they were written decides nothing.
fn sort(values: &mut [Value], domain: &Domain) {
    match domain {
        Domain::Choice(words) => {
            values.sort_by_key(|value| words.iter().position(|&word| *value == word.into()));
        }
        _ => {
            let rank =
                |value: &Value| (value.json().as_f64().unwrap_or(f64::INFINITY), value.clone());
            values.sort_by(|a, b| rank(a).partial_cmp(&rank(b)).expect("numbers are finite"));
        }
    }
}

/// `dimensions` without its embedding would quietly do nothing.
fn check_dimensions(sources: &[(Parameter, Option<&Item>)]) -> Result<()> {
    let source = |name| sources.iter().find(|(parameter, _)| parameter.name == name);
    let (Some((_, Some(dimensions))), Some((embedding, item))) =
        (source("dimensions"), source("embedding"))
    else {
        return Ok(());
    };
    let needed = name_of(&Embed::NAMED, Embed::PseudoEuclidean);
    if values_or_default(embedding, *item)?.contains(&needed.into()) {
        return Ok(());
    }
    let remedy = format!("set `embedding = \"{needed}\"` beside it");
    Err(dimensions.key_place.problem("`dimensions` would have no effect", remedy))
}
