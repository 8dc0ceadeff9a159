//! Whether a data set suits what the spec asks of it.

mod folds;
mod notices;

use bytesize::ByteSize;
use itertools::Itertools;

use super::{Experiment, Loaded, stream::streams};
use crate::{
    data::{Dataset, FileName, Objects},
    learn::{Input, Streaming},
    metrics::Metric,
    problem::{Place, Problem, Result, name_of, suggest},
    proximity::{
        Matrix,
        correction::Correction,
        vectors::{Covariance, Measure},
    },
    results::Wanted,
    spec::{
        Candidate, DatasetSpec, Embed, Preprocess, Scope,
        exhibits::{Aspect, Plot},
    },
};

const SYMMETRIZE: &str = "set `preprocess.symmetrize = true` to take their mean";

pub fn labelled(dataset: &DatasetSpec, data: &Dataset, metrics: &[Metric]) -> Result<()> {
    let needs_labels =
        |candidate: &Candidate| candidate.learner.needs_labels(&candidate.learner_setting);
    let remedy = match candidates(dataset).find(|candidate| needs_labels(candidate)) {
        _ if data.classes.len() > 1 => return Ok(()),
        Some(candidate) if candidate.setting.get("clusters").is_some() => {
            "give each model a number of `clusters`"
        }
        Some(_) => {
            "add `labels = \"FILE\"`, `label_column` for a table, or `label_variable` for arrays"
        }
        None if metrics.iter().any(|metric| metric.needs_labels()) => {
            "set `metrics = [\"quantization-error\"]` under [validation]"
        }
        None => return Ok(()),
    };
    let problem = Problem::new(format!("data set `{}` has no labels", dataset.name), remedy);
    Err(problem.at(dataset
        .description
        .paths
        .first()
        .map_or(&dataset.protocol.scheme_place, |p| &p.place)))
}

/// Refuses models that would need a matrix for which there is no room, and what can't be approximate.
pub fn room(dataset: &DatasetSpec, data: &Dataset, memory: usize) -> Result<()> {
    for candidate @ Candidate { model, place, learner, preprocess, .. } in candidates(dataset) {
        let part = data.part(preprocess.proximity.unwrap_or(0));
        let obstacles = [
            (preprocess.proximity.is_none(), "a mixture"),
            (preprocess.embedding != Embed::None, "an embedding"),
            (matches!(part.objects, Objects::Categories(_)), "the value difference metric"),
        ];
        if let (Some(_), Some((_, what))) =
            (preprocess.landmarks, obstacles.iter().find(|(holds, _)| *holds))
        {
            return Err(place.problem(
                format!("model `{model}` can't be approximate with {what}"),
                "remove one of the two",
            ));
        }
        let needs_none = takes_features(candidate, part)
            || !learner.input().depends_on_objects()
            || streams(&**learner, *preprocess, data, memory);
        if !needs_none && data.exceeds(memory) {
            let [needed, allowed] = [Matrix::memory(data.labels.len()), memory]
                .map(|bytes| ByteSize(bytes as u64).display().si());
            let cause = format!(
                "model `{model}` needs the whole matrix of `{}`, which takes {needed}; the run may use {allowed} of memory",
                dataset.name
            );
            return Err(place.problem(cause, match learner.streaming() {
                Streaming::Never => "allow more with `--memory`, or use a median model with `approximate = true`",
                _ => "add `approximate = true`, or allow more with `--memory`",
            }));
        }
    }
    Ok(())
}

/// The class that a line of the spec names.
pub fn class(dataset: &str, data: &Dataset, (label, place): &(String, Place)) -> Result<usize> {
    data.classes.iter().position(|class| class == label).ok_or_else(|| {
        let cause = format!("data set `{dataset}` has no class `{label}`");
        place.problem(cause, suggest(label, &data.classes))
    })
}

impl Experiment<'_> {
    /// Refuses figures that these data can't give.
    pub(super) fn check_figures(&self) -> Result<()> {
        for (figure, dataset) in self.spec.figures.iter().cartesian_product(&self.spec.datasets) {
            if let Plot::Roc { positive } | Plot::PrecisionRecall { positive } = &figure.kind.plot
                && let (Some(positive), Some(data)) = (positive, self.data_of(&dataset.name))
                && figure.only.admits_dataset(&dataset.name)
            {
                class(&dataset.name, data, positive)?;
            }
        }
        for Wanted { subject, aspect, first } in Wanted::by(self.spec) {
            let Some(data) = self.data_of(&subject.dataset) else { continue };
            let data = data.part(subject.preprocess.proximity.unwrap_or(0));
            if aspect == Aspect::Features
                && !matches!(&data.objects, Objects::Vectors(all, _) if all.features() > 1)
            {
                let cause =
                    format!("`{}` is not vectors with two features or more", subject.dataset);
                return Err(subject
                    .place
                    .problem(cause, "draw an `embedding`, or choose with `only.dataset`"));
            }
            let (name, objects) = (&subject.dataset, data.labels.len());
            if aspect.compares_ranks()
                && self.data_of(&first.dataset).is_some_and(|d| d.labels != data.labels)
            {
                let cause = format!("`{name}` has other objects than `{}`", first.dataset);
                let remedy = "ranks are compared on the same objects; choose with `only.dataset`";
                return Err(subject.place.problem(cause, remedy));
            }
            let is_choosy = matches!(aspect, Aspect::Spectrum | Aspect::Embedding);
            standardizable(subject.preprocess, data)
                .map_err(|problem| problem.at(&subject.place))?;
            let user = is_choosy.then(|| "this figure".into());
            let Some(who) = needs_symmetry(subject.preprocess, user) else { continue };
            asymmetric_measure(&who, data).map_err(|problem| problem.at(&subject.place))?;
            if let Some(matrix) = data.objects.matrix()
                && let Some(pair) = matrix.asymmetry(&Vec::from_iter(0..objects))
            {
                return Err(asymmetric(&who, name, matrix, pair).at(&subject.place));
            }
        }
        Ok(())
    }
}

impl Loaded {
    /// Refuses models that these data don't suit.
    pub(super) fn check_models(&self, dataset: &DatasetSpec) -> Result<()> {
        for candidate @ Candidate { model, place, learner, .. } in candidates(dataset) {
            if let Some(label) = candidate.positive() {
                class(&dataset.name, &self.data, &(label, place.clone()))?;
            }
            if learner.input() == Input::Posteriors && self.data.posteriors.is_empty() {
                let cause =
                    format!("model `{model}` needs the true distribution of `{}`", dataset.name);
                return Err(place.problem(cause, "use it only on generated Gaussians"));
            }
        }
        self.data.proximities(None).try_for_each(|proximity| {
            self.check_symmetry(dataset, proximity)
                .and_then(|()| self.check_values(dataset, proximity))
        })
    }

    /// Refuses an asymmetric matrix where only a symmetric one has a meaning.
    fn check_symmetry(&self, dataset: &DatasetSpec, proximity: usize) -> Result<()> {
        let data = self.data.part(proximity);
        let demanding = users(dataset, proximity).filter_map(|c| {
            let is_choosy = c.learner.input() != Input::Dissimilarities && !takes_features(c, data);
            let model = is_choosy.then(|| format!("model `{}`", c.model));
            Some((c, needs_symmetry(c.preprocess, model)?))
        });
        // A wider scope demands more.
        let Some((candidate, who)) =
            demanding.min_by_key(|(c, _)| c.preprocess.scope != Scope::All)
        else {
            return Ok(());
        };
        let Some(matrix) = data.objects.matrix() else {
            return asymmetric_measure(&who, data).map_err(|problem| problem.at(&candidate.place));
        };
        let mut pair = matrix.asymmetry(&Vec::from_iter(0..matrix.size()));
        if pair.is_some() && candidate.preprocess.scope == Scope::Training {
            pair = self.splits.iter().find_map(|s| matrix.asymmetry(&s.training(matrix.size())));
        }
        pair.map_or(Ok(()), |pair| {
            Err(asymmetric(&who, &dataset.name, matrix, pair).at(&candidate.place))
        })
    }

    /// Refuses values that a model or its preprocessing can't take.
    fn check_values(&self, dataset: &DatasetSpec, proximity: usize) -> Result<()> {
        let data = self.data.part(proximity);
        let negative = match &data.objects {
            Objects::Dissimilarities(matrix) => matrix.position(|value| value < 0.0),
            _ => None,
        };
        for Candidate { model, place, learner, preprocess, .. } in users(dataset, proximity) {
            standardizable(*preprocess, data).map_err(|problem| problem.at(place))?;
            let who = match preprocess.power {
                1.0 if preprocess.is_direct() && learner.input() == Input::Dissimilarities => {
                    format!("model `{model}`")
                }
                1.0 => continue,
                _ => "`power`".into(),
            };
            if let (Some((i, j)), [FileName { name, place }, ..]) =
                (negative, &dataset.description.part(proximity).paths[..])
            {
                let [a, b] = [i.min(j), i.max(j)].map(|object| data.name(object));
                let cause = format!(
                    "{name}: the dissimilarity of {a} and {b} is negative, which {who} can't take"
                );
                return Err(
                    place.problem(cause, "add a constant to all values, or set a `correction`")
                );
            }
        }
        Ok(())
    }
}

fn candidates(dataset: &DatasetSpec) -> impl Iterator<Item = &Candidate> {
    dataset.cells.iter().flat_map(|cell| &cell.candidates)
}

/// Whether it gets the data's own features, so that no measure or `power` bears on it.
fn takes_features(Candidate { learner, preprocess, .. }: &Candidate, data: &Dataset) -> bool {
    learner.input() == Input::Features
        && preprocess.is_direct()
        && matches!(data.objects, Objects::Vectors(..))
}

/// The candidates that take this proximity.
fn users(dataset: &DatasetSpec, proximity: usize) -> impl Iterator<Item = &Candidate> {
    candidates(dataset).filter(move |Candidate { preprocess, learner, .. }| {
        preprocess.proximity.is_none_or(|own| own == proximity)
            && learner.input().depends_on_objects()
    })
}

fn class_sizes<'l>(data: &Dataset, labels: impl IntoIterator<Item = &'l usize>) -> Vec<usize> {
    let mut sizes = vec![0; data.classes.len()];
    labels.into_iter().for_each(|&class| sizes[class] += 1);
    sizes
}

/// What, if anything, needs the data themselves to be symmetric. `user` gets the preprocessed
/// matrix, and is given if it does.
fn needs_symmetry(preprocess: Preprocess, user: Option<String>) -> Option<String> {
    let Preprocess { symmetrize, embedding, correction, .. } = preprocess;
    match (embedding, correction) {
        _ if symmetrize => None,
        (Embed::PseudoEuclidean, _) => Some("the pseudo-Euclidean embedding".into()),
        (Embed::Rows, _) | (_, Correction::Square) => None,
        (_, Correction::None) => user,
        _ => Some(format!("the correction `{}`", name_of(&Correction::NAMED, correction))),
    }
}

fn asymmetric(who: &str, name: &str, matrix: &Matrix, (i, j): (usize, usize)) -> Problem {
    let (there, back) = (matrix.get(i, j), matrix.get(j, i));
    let cause = format!(
        "{who} needs a symmetric matrix, but `{name}` has {there} from object {i} to {j} and {back} back"
    );
    Problem::new(cause, SYMMETRIZE)
}

fn asymmetric_measure(who: &str, data: &Dataset) -> Result<()> {
    data.objects.asymmetric_measure().map_or(Ok(()), |measure| {
        let cause = format!(
            "{who} needs a symmetric matrix, but {measure} differs between a pair's two orders"
        );
        Err(Problem::new(cause, SYMMETRIZE))
    })
}

fn standardizable(preprocess: Preprocess, data: &Dataset) -> Result<()> {
    let cause = match &data.objects {
        _ if !preprocess.standardize && preprocess.noise_features == 0 => return Ok(()),
        Objects::Vectors(_, Measure::Mahalanobis(Covariance::Given(_)))
            if preprocess.noise_features > 0 =>
        {
            "the given covariance does not cover `noise_features`"
        }
        Objects::Vectors(_, Measure::Gamma { .. }) => {
            "`standardize` and `noise_features` give negative values, which the γ-divergence can't take"
        }
        Objects::Vectors(..) => return Ok(()),
        _ => "`standardize` and `noise_features` are for vectors, which these data are not",
    };
    Err(Problem::new(cause, "set it only in the `preprocess` of the data sets that it suits"))
}
