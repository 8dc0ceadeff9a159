//! An object takes one way to its class, whether it is a run's test object, a new object for a saved
//! model, or a row given to the library.

use std::ops::Range;

use itertools::{Itertools, iproduct, izip};
use ndarray::Array2;
use proxlab::{Classifier, Input, Registry, Run, internals::data::Kind};
use rand::{SeedableRng, rngs::ChaCha8Rng, seq::SliceRandom};

use crate::workspace::{Workspace, points};

const TRAINING: Range<usize> = 0..24;
const NEW: Range<usize> = 24..30;
const ALL: Range<usize> = 0..30;
const SEED: u64 = 4;

const STEPS: [&str; 12] = [
    "",
    "power = 0.5",
    "correction = 'clip'",
    "correction = 'flip', power = 2",
    "correction = 'shift'",
    "correction = 'square'",
    "embedding = 'rows'",
    "embedding = 'pseudo-euclidean', dimensions = 3",
    "embedding = 'pseudo-euclidean', dimensions = 4, correction = 'shift'",
    "symmetrize = true",
    "standardize = true",
    "noise_features = 2, standardize = true, correction = 'clip'",
];
/// Those before are for every kind.
const FOR_VECTORS: usize = 10;
const VECTOR_MEASURES: [&str; 7] = [
    "'euclidean'",
    "'gaussian'",
    "'manhattan'",
    "{ type = 'mahalanobis', class = 'c1' }",
    "'cosine'",
    "'polynomial'",
    "'linear'",
];

fn label(object: usize) -> String {
    format!("c{}", object % 3)
}

/// Thirty objects of one kind. The matrices are indefinite, and their diagonals not all constant.
struct Objects {
    kind: Kind,
    points: Vec<[f64; 2]>,
}

impl Objects {
    fn name(&self) -> &'static str {
        Kind::NAMED.iter().find(|(_, kind)| *kind == self.kind).unwrap().0
    }

    /// An object's features, or its proximities to the `others`.
    fn row(&self, i: usize, others: impl Iterator<Item = usize>) -> Vec<f64> {
        let entry = |j: usize| {
            let [[a, b], [c, d]] = [self.points[i], self.points[j]];
            let distance = (a - c).abs().max((b - d).abs()).powi(3);
            match self.kind {
                Kind::Dissimilarity => distance,
                Kind::Similarity => 5.0 + (a * c).abs() - distance,
                _ => a * c + b * d + 2.0 - (4.0 * distance).powi(2).min(2.0),
            }
        };
        match (self.kind, self.points[i]) {
            (Kind::Vectors, [x, y]) => vec![x + 2.0, 3.0 * y + 5.0, x * y],
            (Kind::Categories, [x, y]) => {
                [x, y, x + y, x - y].map(|value| (2.0 * value + 8.0).floor()).into()
            }
            _ => others.map(entry).collect(),
        }
    }

    fn string(&self, i: usize) -> String {
        self.points[i].map(|value| "abd".repeat((6.0 * value + 7.0) as usize)).join("c")
    }

    /// Writes these `objects` to the file or folder `name`. `own` adds each one's proximity to itself.
    fn write(
        &self,
        workspace: &Workspace,
        name: &str,
        objects: Range<usize>,
        others: Range<usize>,
        own: bool,
    ) {
        let line = |i: usize| match self.kind {
            Kind::Strings => self.string(i),
            Kind::Categories => self.row(i, ALL).iter().map(|code| format!("v{code}")).join(","),
            _ => self.row(i, others.clone().chain(own.then_some(i))).iter().join(","),
        };
        let header = match self.kind {
            Kind::Vectors => "a,b,c\n",
            Kind::Categories => "a,b,c,d\n",
            Kind::Files => {
                return objects
                    .for_each(|i| workspace.write(&format!("{name}/{i:02}"), self.string(i)));
            }
            _ => "",
        };
        workspace.write(name, header.to_owned() + &objects.map(line).join("\n"));
    }

    fn array(&self, objects: Range<usize>, own: bool) -> Array2<f64> {
        let rows = objects.map(|i| self.row(i, TRAINING.chain(own.then_some(i)))).collect_vec();
        Array2::from_shape_fn((rows.len(), rows[0].len()), |(i, j)| rows[i][j])
    }

    fn spec(&self, name: &str, models: &[String]) -> String {
        let models = models
            .iter()
            .enumerate()
            .map(|(number, model)| format!("{{ name = 'm{number}', {model} }}"))
            .join(",\n");
        format!(
            "seed = {SEED}\ndataset = [{{ name = 'x', kind = '{}', path = '{name}', labels = '{name}.labels', copies = 'independent' }}]\nmodel = [{models}]",
            self.name()
        )
    }

    /// With the files `all` and `training`.
    fn workspace(&self) -> Workspace {
        let workspace = Workspace::new("");
        for (name, objects) in [("all", ALL), ("training", TRAINING)] {
            self.write(&workspace, name, objects.clone(), objects.clone(), false);
            workspace.write(&format!("{name}.labels"), objects.map(label).join("\n"));
        }
        workspace.write(
            "splits.csv",
            format!("repeat,fold,object\n{}", NEW.map(|k| format!("0,0,{k}")).join("\n")),
        );
        workspace
    }

    /// For each model, the class and its score for each test object.
    fn run(&self, workspace: &Workspace, models: &[String]) -> Vec<Vec<(String, f64)>> {
        let results = Run::of_text(workspace.path("run.toml"), self.spec("all", models))
            .set("validation.splits=splits.csv")
            .execute()
            .unwrap();
        assert_eq!(results.counts().failed, 0, "{}", results.table());
        let column = |name| results.predictions().column(name).unwrap();
        let (classes, scores) =
            (column("predicted").str().unwrap(), column("score").f64().unwrap());
        let all = (0..classes.len())
            .map(|row| (classes.get(row).unwrap().to_owned(), scores.get(row).unwrap()))
            .collect_vec();
        all.chunks(NEW.len()).map(<[_]>::to_vec).collect()
    }

    /// Every learner with some steps, so that each kind meets every step, and with each measure.
    fn models(&self) -> Vec<String> {
        let registry = Registry::default();
        let mut learners = registry
            .learners()
            .iter()
            .filter(|learner| learner.input() != Input::Posteriors)
            .collect_vec();
        learners.shuffle(&mut ChaCha8Rng::seed_from_u64(self.kind as u64));
        let steps = if self.kind == Kind::Vectors { &STEPS[..] } else { &STEPS[..FOR_VECTORS] };
        let model =
            |(learner, steps, measure): (&std::sync::Arc<dyn proxlab::Learner>, &&str, &&str)| {
                let mut keys = vec![format!("type = '{}'", learner.name())];
                keys.extend((learner.name() == "median-measure").then(|| "positive = 'c1'".into()));
                let has_measure = self.kind == Kind::Vectors && learner.input() != Input::Features;
                keys.extend(has_measure.then(|| format!("measure = {measure}")));
                let is_asymmetric = self.kind == Kind::Files && !steps.contains("symmetrize");
                let steps = [*steps, if is_asymmetric { "symmetrize = true" } else { "" }];
                keys.push(format!(
                    "preprocess = {{ {} }}",
                    steps.iter().filter(|step| !step.is_empty()).join(", ")
                ));
                keys.join(", ")
            };
        izip!(learners, steps.iter().cycle(), VECTOR_MEASURES.iter().cycle()).map(model).collect()
    }

    /// The library's classes for all new objects at once, and for each alone.
    fn of_library(&self, model: &str, own: bool) -> [Vec<String>; 2] {
        let labels = TRAINING.map(label).collect_vec();
        let strings = |objects: Range<usize>| objects.map(|i| self.string(i)).collect_vec();
        let is_text = matches!(self.kind, Kind::Strings | Kind::Files);
        let classifier = match self.kind {
            Kind::Strings => Classifier::fit_strings(model, &strings(TRAINING), &labels, SEED),
            Kind::Files => Classifier::fit_strings(
                &format!("{model}, measure = 'ncd'"),
                &strings(TRAINING),
                &labels,
                SEED,
            ),
            _ => {
                Classifier::fit_as(self.name(), model, &self.array(TRAINING, false), &labels, SEED)
            }
        };
        let classifier = classifier.unwrap();
        let predict = |objects| {
            if is_text {
                classifier.predict_strings(&strings(objects))
            } else {
                classifier.predict(&self.array(objects, own))
            }
            .unwrap()
        };
        [predict(NEW), NEW.flat_map(|i| predict(i..i + 1)).collect()]
    }
}

#[track_caller]
fn assert_same(found: &[(String, f64)], expected: &[(String, f64)], case: &str) {
    let is_same =
        |((a, x), (b, y)): (&(String, f64), &(String, f64))| a == b && (x - y).abs() < 1e-4;
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(is_same),
        "{case}: {found:?}, not {expected:?}"
    );
}

fn check(kind: Kind) {
    let objects = Objects { kind, points: points(ALL.len(), 3) };
    let (workspace, models) = (objects.workspace(), objects.models());
    workspace.write("spec.toml", objects.spec("training", &models));
    for (number, model, expected) in izip!(0.., &models, objects.run(&workspace, &models)) {
        let hint = workspace
            .runner(&["fit", "spec.toml", &format!("--model=m{number}"), "--out=my.model"])
            .ok()
            .stderr;
        let own = hint.contains("`self`");
        for (name, new, expected) in
            [("batch", NEW, &expected[..]), ("one", NEW.start..NEW.start + 1, &expected[..1])]
        {
            objects.write(&workspace, name, new, TRAINING, own);
            let printed = workspace.runner(&["predict", "my.model", name]).ok().stdout;
            let rows = printed.lines().skip(1).map(|line| line.split(',').collect_vec());
            assert_same(
                &rows.map(|row| (row[2].into(), row[3].parse().unwrap())).collect_vec(),
                expected,
                &format!("{kind:?}, {model}"),
            );
        }
        let classes = expected.into_iter().map(|(class, _)| class).collect_vec();
        assert_eq!(objects.of_library(model, own), [classes.clone(), classes], "{kind:?}, {model}");
    }
}

#[test]
fn a_run_a_saved_model_and_the_library_agree_on_matrices() {
    Kind::NAMED.iter().map(|&(_, kind)| kind).filter(|kind| kind.is_matrix()).for_each(check);
}

#[test]
fn a_run_a_saved_model_and_the_library_agree_on_objects() {
    Kind::NAMED.iter().map(|&(_, kind)| kind).filter(|kind| !kind.is_matrix()).for_each(check);
}

/// The patch and the landmarks are all training objects.
#[test]
fn the_approximate_mode_gives_the_same_where_it_approximates_nothing() {
    for (_, kind) in Kind::NAMED {
        let objects = Objects { kind, points: points(ALL.len(), 3) };
        let models = iproduct!(["knn", "mglvq1", "mglvq2", "mnpc", "mrslvq"], ["none", "clip", "flip", "shift", "square"], [false, true]).map(|(learner, correction, approximate)| {
            format!("type = '{learner}', approximate = {approximate}, preprocess = {{ symmetrize = true, correction = '{correction}' }}")
        });
        let models = models.collect_vec();
        for (model, pair) in
            izip!(models.iter().step_by(2), objects.run(&objects.workspace(), &models).chunks(2))
        {
            // Where many distances are equal, a correction's rounding errors decide the ties.
            let has_ties = matches!(kind, Kind::Strings | Kind::Categories | Kind::Files);
            if !has_ties || model.contains("none") {
                assert_same(&pair[1], &pair[0], &format!("{kind:?}, {model}"));
            }
        }
    }
}
