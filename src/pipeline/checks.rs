//! Whether a data set suits what the spec asks of it.

use bytesize::ByteSize;
use itertools::Itertools;

use super::{
    Experiment, Loaded,
    fold::{Fold, Sides, pick},
    stream::streams,
};
use crate::{
    data::{Dataset, FileName, Objects},
    eval::{Scheme, selection::Select},
    learn::{Input, Streaming, Value},
    metrics::Metric,
    problem::{Place, Problem, Result, counted, listed, name_of, suggest},
    proximity::{
        Matrix,
        correction::Correction,
        vectors::{Covariance, Measure},
    },
    results::Wanted,
    spec::{
        Candidate, DatasetSpec, Embed, Preprocess, Scope, Spec,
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
            || learner.input() == Input::Posteriors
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
    /// Refuses folds that can't be trained on, and returns the fewest training objects that each
    /// class has in any.
    pub(super) fn check_folds(&self, dataset: &DatasetSpec, seed: u64) -> Result<Vec<usize>> {
        let (data, protocol) = (&*self.data, &dataset.protocol);
        let is_nested = |select| select == Some(Select::Nested);
        let variants = dataset.cells.iter().map(|c| (c.train_size(), is_nested(c.select))).unique();
        let variants = variants.collect_vec();
        let mut classes = Classes { smallest: class_sizes(data, &data.labels) };
        for split in &self.splits {
            let whole = Fold::new(&dataset.name, data, split, seed);
            let of_whole = classes.check_outer(&whole).map_err(|p| p.at(&protocol.scheme_place))?;
            for &(train_size, is_nested) in &variants {
                let fold = whole.with_train_size(train_size);
                let mut of_sample = None;
                if let Some(size) = train_size {
                    check_train_size(size, &whole).map_err(|p| p.at(&protocol.train_size_place))?;
                    of_sample = Some(classes.check_outer(&fold)?);
                }
                if is_nested {
                    let sides = of_sample.as_ref().unwrap_or(&of_whole);
                    (classes.check_inner(&fold, sides, protocol.inner_folds))
                        .map_err(|problem| problem.at(&protocol.inner_folds_place))?;
                }
            }
        }
        Ok(classes.smallest)
    }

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

    /// What the user should know, though the run can go on. `smallest` is from
    /// [`check_folds`](Self::check_folds).
    pub(super) fn notices(
        &self,
        spec: &Spec,
        dataset: &DatasetSpec,
        smallest: &[usize],
    ) -> Vec<String> {
        let notices = [
            self.small_classes(dataset, smallest),
            self.no_positive(&spec.metrics),
            self.idle_power(dataset),
        ];
        notices.into_iter().flatten().map(|notice| format!("{}: {notice}", dataset.name)).collect()
    }

    /// Says what is done about classes too small for the splits or for their prototypes.
    fn small_classes(&self, dataset: &DatasetSpec, smallest: &[usize]) -> Option<String> {
        let data = &*self.data;
        let per_class = candidates(dataset).filter_map(|candidate| {
            match candidate.setting.get("prototypes_per_class")? {
                Value::Count(count) => Some(*count),
                _ => None,
            }
        });
        let per_class = per_class.max().unwrap_or(0);
        let folds =
            if let Scheme::Folds { folds, .. } = dataset.protocol.scheme { folds } else { 0 };

        let mut parts = Vec::new();
        let mut mention = |sizes: &[usize], least: usize, what: String| {
            let small = data.classes.iter().zip(sizes).filter(|&(_, &size)| size < least);
            match &Vec::from_iter(small.map(|(class, _)| class))[..] {
                [] => {}
                one @ [_] => parts.push(format!("class {} has {what}", listed(one))),
                several => parts.push(format!("classes {} have {what}", listed(several))),
            }
        };
        let what = format!("fewer objects than the {folds} folds, so some folds test none");
        mention(&class_sizes(data, &data.labels), folds, what);
        let tested = self.splits.iter().flat_map(|split| &split.test).map(|&i| &data.labels[i]);
        mention(&class_sizes(data, tested), 1, "no object in any test set".into());
        mention(smallest, 1, "no training object in some split".into());
        let wanted = counted(per_class, "prototype");
        let what = format!("too few training objects for {wanted} in some split, which uses all");
        mention(smallest, if per_class > 1 { per_class } else { 0 }, what);
        (!parts.is_empty()).then(|| parts.join("; "))
    }

    fn no_positive(&self, metrics: &[Metric]) -> Option<String> {
        let metric = metrics.iter().find(|metric| !metric.is_symmetric())?;
        (self.positive.is_none() && self.data.classes.len() == 2).then(|| {
            format!(
                "{metric} is the mean over both classes; name one as `positive` under [validation]"
            )
        })
    }

    fn idle_power(&self, dataset: &DatasetSpec) -> Option<String> {
        let is_idle = |candidate: &&Candidate| {
            let Candidate { preprocess, learner, .. } = candidate;
            let data = self.data.part(preprocess.proximity.unwrap_or(0));
            let is_kernel = matches!(learner.input(), Input::Kernel | Input::Features)
                && data.objects.larger_is_closer();
            preprocess.power != 1.0 && (is_kernel || takes_features(candidate, data))
        };
        let Candidate { model, .. } = candidates(dataset).find(is_idle)?;
        Some(format!("`power` is for dissimilarities, so it changes nothing for `{model}`"))
    }
}

/// Checks that training sets have two classes, and keeps each class's fewest objects in any.
struct Classes {
    smallest: Vec<usize>,
}

impl Classes {
    fn check_outer(&mut self, fold: &Fold) -> Result<Sides> {
        let sides = fold.sides();
        self.check(&sides.labels, fold, "test fewer objects at a time, or add to the small class")?;
        Ok(sides)
    }

    /// `sides` are those of the `outer` fold.
    fn check_inner(&mut self, outer: &Fold, sides: &Sides, folds: usize) -> Result<()> {
        let splits = outer.inner_splits(&sides.training, folds).map_err(|_| {
            let units = if outer.data.groups.is_some() { "groups" } else { "objects" };
            let cause =
                format!("{} has too few training {units} for {folds} inner folds", outer.place());
            Problem::new(cause, "set fewer `inner_folds` under [validation]")
        })?;
        splits.iter().zip(outer.inner(folds)).try_for_each(|(split, inner)| {
            let labels = pick(&sides.labels, &split.training(sides.labels.len()));
            let remedy = "train on more of the small class, or give each parameter one value";
            self.check(&labels, &inner, remedy)
        })
    }

    fn check(&mut self, labels: &[usize], fold: &Fold, remedy: &str) -> Result<()> {
        let sizes = class_sizes(fold.data, labels);
        if sizes.iter().filter(|&&size| size > 0).count() < sizes.len().min(2) {
            let cause = format!("{} leaves fewer than two classes to train on", fold.place());
            return Err(Problem::new(cause, remedy));
        }
        self.smallest.iter_mut().zip(sizes).for_each(|(least, size)| *least = size.min(*least));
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
            && learner.input() != Input::Posteriors
    })
}

fn class_sizes<'l>(data: &Dataset, labels: impl IntoIterator<Item = &'l usize>) -> Vec<usize> {
    let mut sizes = vec![0; data.classes.len()];
    labels.into_iter().for_each(|&class| sizes[class] += 1);
    sizes
}

fn check_train_size(size: usize, whole: &Fold) -> Result<()> {
    let (classes, available) = (whole.data.classes.len(), whole.size());
    let cause = if size > available {
        format!("{} has {available} training objects, not {size}", whole.place())
    } else if size < classes {
        format!("{} can't hold all {classes} classes", counted(size, "training object"))
    } else {
        return Ok(());
    };
    Err(Problem::new(cause, format!("write sizes from {classes} to {available}, or \"all\"")))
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
