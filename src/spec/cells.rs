//! The cells of the table: a model on a data set at one point of the compared axes, with the
//! candidates among which it chooses.

use std::{
    collections::{
        HashMap,
        hash_map::Entry::{Occupied, Vacant},
    },
    sync::Arc,
};

use itertools::Itertools;

use super::{
    Preprocess, Published,
    datasets::Entry,
    measure,
    model::{Method, Model, Shared},
    proximities::PROXIMITY,
    tree::Item,
    validation::{BUDGET, SELECT, TRAIN_SIZE, train_size_parameter},
    values::{lacks_steps, names, values, without_repeats},
};
use crate::{
    dag::Key,
    eval::{Grid, selection::Select},
    learn::{ALL, Domain, Input, Learner, Needs, POSITIVE, Parameter, Setting, Size, Value},
    metrics::Metric,
    problem::{Place, Result, suggest},
    proximity::measure::MEASURE,
    steps::{self, Link, PSEUDO_EUCLIDEAN, Route},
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
    pub preprocess: Arc<Preprocess>,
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
    pub fn space(&self) -> Key {
        // Clusters of features have their errors in squared Euclidean distances.
        let is_plain = |link: &&Link| {
            !["features", "squared-euclidean"].contains(&link.step.declaration().name)
        };
        let steps = |route: &Route| {
            format!(
                "{:?}",
                (
                    route.proximity * usize::from(route.measurement.is_none()),
                    route.links.iter().filter(is_plain).collect_vec()
                )
            )
        };
        Key::of("space", self.preprocess.routes.iter().map(steps).collect_vec())
    }

    /// The label of the class that its learner sets against the rest, if it does so.
    pub fn positive(&self) -> Option<String> {
        self.learner_setting.get(POSITIVE).map(Value::to_string)
    }

    /// The number of that class among these `classes`.
    pub fn positive_class(&self, classes: &[String]) -> Option<usize> {
        let label = self.positive()?;
        classes.iter().position(|class| *class == label)
    }

    /// What its learner needs, on what its steps make of a data set of this `size`.
    pub fn needs(&self, size: Size) -> Result<Needs> {
        let size = self.preprocess.routes.first().map_or(size, |route| route.size(size));
        self.learner.needs(&self.learner_setting, size).map_err(|[cause, remedy]| {
            self.place.problem(format!("model `{}`: {cause}", self.model), remedy)
        })
    }
}

impl Cell {
    /// How many of each split's training objects it trains on, if not all.
    pub fn train_size(&self) -> Option<usize> {
        self.coordinates.get(TRAIN_SIZE).and_then(|_| self.coordinates.limit(TRAIN_SIZE))
    }

    /// Whether test objects have a part in some candidate's preprocessing.
    pub fn has_scope_all(&self) -> bool {
        self.candidates
            .iter()
            .flat_map(|candidate| &candidate.preprocess.routes)
            .any(|route| route.fits_on_all)
    }

    /// Refuses a choice that the `criterion` would make for a reason other than merit.
    pub(super) fn check_choice(&self, criterion: Metric) -> Result<()> {
        let all = || self.candidates.iter();
        let cause = match criterion {
            _ if criterion.needs_labels() => return Ok(()),
            _ if !all().map(Candidate::space).all_equal() => {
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
        let (compared, others) = self.grids(model, learner.input(), budget.is_some())?;
        let budget = budget.unwrap_or(usize::MAX);
        self.take(compared.size().saturating_mul(others.size().min(budget)), model)?;

        let (of_learner, abilities) = (names(&learner.parameters()), learner.abilities());
        let own = [
            names(&abilities.mixture_parameters()),
            names(&abilities.streaming.parameters()),
            of_learner.clone(),
        ]
        .concat();
        let is_tuned = |name: &str| others.0.iter().any(|(n, all)| *n == name && all.len() > 1);
        let (settings, place) = (others.sample(budget, self.shared.seed), &model.item.place);
        // Most settings differ only in the learner's own parameters, and share their routes.
        let mut routes = HashMap::new();
        let mut candidate = |setting: Setting| {
            let of_steps = setting.only(|name| !of_learner.contains(&name));
            let preprocess = match routes.entry(of_steps.to_string()) {
                Occupied(known) => known.into_mut(),
                Vacant(new) => {
                    new.insert(Arc::new(self.preprocess(model, learner.input(), &of_steps)?))
                }
            };
            let candidate = Candidate {
                model: model.name.into(),
                place: place.clone(),
                learner: learner.clone(),
                preprocess: preprocess.clone(),
                learner_setting: setting.only(|name| own.contains(&name)),
                tuned: setting.only(is_tuned),
                is_drawn: budget < others.size(),
                setting,
            };
            candidate.needs(Size::default()).map(|_| candidate)
        };
        let point = |coordinates: Setting| {
            let whole = |setting| coordinates.only(|name| name != TRAIN_SIZE).merged(setting);
            Ok((
                coordinates.clone(),
                settings.iter().map(whole).map(&mut candidate).collect::<Result<_>>()?,
            ))
        };
        compared.settings().into_iter().map(point).collect()
    }

    fn preprocess(&self, model: &Model, input: Input, setting: &Setting) -> Result<Preprocess> {
        Preprocess::new(&self.dataset.description, setting, input, model.name)
            .map_err(|refusal| model.item.place.refuse(refusal))
    }

    /// The axes of the model's own measure, or of the data set's if that has several values or is compared.
    /// A model that never gets proximities has none. `axes` are its others.
    fn measure_axes(&self, model: &Model, input: Input, axes: &Grid) -> Result<Grid> {
        let (data, own) = (&self.dataset.description, model.measure(self.dataset));
        let grid = own.map_or(Ok(Grid(data.measure_grid.clone())), |item| {
            measure::read(Some(item), data.kind)
        })?;
        let keys = names(&steps::parameters());
        let of_steps =
            Grid(axes.0.iter().filter(|(name, _)| keys.contains(name)).cloned().collect());
        let has_proximities = |setting: &Setting| {
            self.preprocess(model, input, setting).is_ok_and(|all| all.has_proximities())
        };
        if of_steps.sample(MAX_CANDIDATES, 0).iter().any(has_proximities) {
            let compare = self.shared.compare;
            let grid = measure::with_defaults(grid, compare);
            let is_compared = data.proximities.is_empty()
                && grid.0.iter().any(|(name, _)| compare.contains(name));
            return Ok(if own.is_some() || grid.size() > 1 || is_compared {
                grid
            } else {
                Grid(Vec::new())
            });
        }
        let named = own.map(|_| MEASURE).or(axes
            .0
            .iter()
            .map(|(name, _)| *name)
            .find(|&name| name == PROXIMITY));
        named.filter(|_| input == Input::Features).map_or(Ok(Grid(Vec::new())), |key| {
            let cause = format!(
                "model `{}` takes the features, so `{key}` would have no effect",
                model.name
            );
            Err(model
                .item
                .place
                .problem(cause, "remove it, or embed that proximity with `preprocess.embedding`"))
        })
    }

    /// The compared axes in the order of `compare`, and the other parameters.
    fn grids(&self, model: &Model, input: Input, has_budget: bool) -> Result<(Grid, Grid)> {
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
        for (name, mut values) in
            self.measure_axes(model, input, &Grid([&compared[..], &others].concat()))?.0
        {
            if shared.compare.contains(&name) {
                compared.push((name, values));
            } else {
                sort(&mut values, &Domain::Any);
                others.push((name, values));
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
    let needed = PSEUDO_EUCLIDEAN;
    if values_or_default(embedding, *item)?.contains(&needed.into()) {
        return Ok(());
    }
    let remedy = format!("set `embedding = \"{needed}\"` beside it");
    Err(dimensions.key_place.problem("`dimensions` would have no effect", remedy))
}
