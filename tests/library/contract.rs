//! What every registered learner promises, under each value of each of its choices.

use ndarray::Array2;
use proxlab::Classifier;
use proxlab::internals::learn::{
    Domain, Input, Learner, Prediction, Registry, Setting, Size, Value,
};

use crate::samples::{SHAPES, Sample, Shape};

/// Checks that `change` makes no difference, apart from renaming the classes as `rename` does.
fn check_indifferent(change: impl Fn(&Sample) -> Sample, rename: impl Fn(usize) -> usize) {
    for_each_case(|learner, setting, sample| {
        let (expected, found) =
            (outcome(learner, setting, sample), outcome(learner, setting, &change(sample)));
        let case = format!("{} with {setting}", learner.name());
        assert_eq!(found.1, expected.1, "{case}");
        for (found, expected) in found.0.iter().zip(&expected.0) {
            assert_eq!(found.class, rename(expected.class), "{case}");
            for &class in &sample.labels {
                assert_eq!(found.score(rename(class)), expected.score(class), "{case}");
            }
        }
    });
}

fn for_each_case(check: impl Fn(&dyn Learner, &Setting, &Sample)) {
    // The Bayes classifier learns nothing.
    for learner in Registry::default().learners().iter().filter(|l| l.input() != Input::Posteriors)
    {
        let parameters = learner.parameters();
        let mut base = Setting::defaults(&parameters);
        let mut settings = vec![base.clone()];
        for name in ["prototypes_per_class", "k", "coefficients", "clusters", "rank"] {
            if base.get(name).is_some() {
                base = base.with(name, Value::Count(3));
                settings.push(base.clone());
            }
        }
        for parameter in &parameters {
            let values = match &parameter.domain {
                Domain::Choice(words) => words.iter().map(|&word| word.into()).collect(),
                Domain::Flag => vec![Value::Flag(true)],
                _ => Vec::new(),
            };
            settings
                .extend(values.into_iter().map(|value| base.clone().with(parameter.name, value)));
        }
        settings.retain(|setting| learner.needs(setting, Size::default()).is_ok());
        // With 9 classes among 15 objects, several have one member.
        for (shape, (size, classes)) in
            SHAPES.into_iter().flat_map(|s| [(s, (60, 3)), (s, (15, 9))])
        {
            let sample = Sample::new(shape, size, classes, 3).converted(learner.input());
            settings.iter().for_each(|setting| check(&**learner, setting, &sample));
        }
    }
}

fn outcome(
    learner: &dyn Learner,
    setting: &Setting,
    sample: &Sample,
) -> (Vec<Prediction>, Vec<usize>) {
    let model = learner.fit(&sample.training(), setting, 11);
    let model = model.unwrap_or_else(|why| panic!("{} with {setting}: {why}", learner.name()));
    assert!(model.summary().objective.is_none_or(f64::is_finite));
    assert_eq!(
        model.summary().trace.0.last().map(|&(_, objective)| objective),
        model.summary().objective
    );
    (model.predict(&sample.matrix, &sample.test), model.summary().prototypes)
}

#[test]
fn ties_duplicates_zeros_and_lone_members_give_sound_models() {
    for_each_case(|learner, setting, sample| {
        let (predictions, prototypes) = outcome(learner, setting, sample);
        assert_eq!(predictions.len(), sample.test.len());
        for Prediction { class, scores, .. } in predictions {
            assert!(sample.labels.contains(&class) && scores[class] > 0.0);
            assert!(scores.iter().all(|score| (0.0..=1.0).contains(score)), "{scores:?}");
        }
        assert!(prototypes.is_sorted_by(|a, b| a < b), "prototypes are distinct");
        assert!(prototypes.iter().all(|object| sample.objects.contains(object)));
    });
}

#[test]
fn the_same_seed_gives_the_same_model() {
    check_indifferent(Sample::clone, |class| class);
}

#[test]
fn renaming_the_classes_changes_nothing() {
    let rename = |class| 20 - class;
    let renamed =
        |s: &Sample| Sample { labels: s.labels.iter().map(|&c| rename(c)).collect(), ..s.clone() };
    check_indifferent(renamed, rename);
}

#[test]
fn the_defaults_do_not_depend_on_the_scale() {
    check_indifferent(|sample| sample.changed(|_, _, value| 1024.0 * value), |class| class);
}

/// A learner gets its objects shuffled. So if nothing but that order decides its ties, its expected
/// result is the same for every order of a file. Here two files are shuffled into the same order.
#[test]
fn the_order_of_the_file_decides_nothing() {
    for_each_case(|learner, setting, sample| {
        let [first, second] = [1, 2]
            .map(|seed| sample.training().shuffled(seed, |shuffled| shuffled.objects.to_vec()));
        let mut original = Vec::from_iter(0..sample.matrix.size());
        second.iter().zip(&first).for_each(|(&moved, &object)| original[moved] = object);
        let column = |j: usize| if learner.input() == Input::Features { j } else { original[j] };
        let moved = Sample {
            labels: sample.objects.iter().map(|&object| sample.label(original[object])).collect(),
            ..sample.changed(|i, j, _| sample.matrix.get(original[i], column(j)))
        };
        let [expected, found] = [(sample, 1), (&moved, 2)].map(|(file, seed)| {
            let training = file.training().with_positive(Some(sample.labels[0]));
            let model =
                training.shuffled(seed, |shuffled| learner.fit(shuffled, setting, 11)).unwrap();
            model.predict(&file.matrix, &file.test)
        });
        assert_eq!(found, expected, "{} with {setting}", learner.name());
    });
}

/// The values are multiples of 1/64 and the factors powers of two, so the files differ by no rounding.
#[test]
fn the_defaults_do_not_depend_on_the_offset_or_the_unit_of_vectors() {
    let Sample { matrix, objects, labels, test } = Sample::new(Shape::Clustered, 60, 3, 3);
    let [training, new] = [&objects, &test].map(|side| {
        Array2::from_shape_fn((side.len(), 3), |(i, f)| {
            f64::from(64.0 * matrix.get(side[i], f)).round() / 64.0
        })
    });
    let registry = Registry::default();
    let learners = registry
        .learners()
        .iter()
        .filter(|learner| learner.input() != Input::Posteriors)
        .map(|learner| {
            let positive = if learner.name() == "median-measure" { ", positive = '1'" } else { "" };
            format!("type = '{}'{positive}", learner.name())
        });
    let with_measures = ["linear", "gaussian", "manhattan", "mahalanobis"]
        .map(|name| format!("type = 'svm', measure = '{name}'"));
    for model in learners.chain(with_measures) {
        let [expected, changed @ ..] =
            [(0.0, 1.0), (1e8, 1.0), (0.0, 2f64.powi(-84)), (-1e8, 2f64.powi(84))].map(
                |(offset, unit)| {
                    let [training, new] =
                        [&training, &new].map(|vectors| (vectors + offset) * unit);
                    Classifier::fit_as("vectors", &model, &training, &labels, 1)
                        .unwrap()
                        .predict(&new)
                        .unwrap()
                },
            );
        assert!(
            changed.iter().all(|found| *found == expected),
            "{model}: {changed:?}, not {expected:?}"
        );
    }
}

#[test]
fn test_objects_have_no_part_in_training() {
    for_each_case(|learner, setting, sample| {
        let is_test = |object| sample.test.contains(&object);
        let changed = sample
            .changed(|i, j, d| if is_test(i) || is_test(j) { (i % 3) as f32 * 1e6 } else { d });
        // The fitted model must not tell the two apart, on any object of the unchanged matrix.
        let [found, expected] = [&changed, sample].map(|fitted_on| {
            let model = learner.fit(&fitted_on.training(), setting, 11).unwrap();
            (
                model.predict(&sample.matrix, &sample.test),
                model.summary().prototypes,
                model.summary().objective,
            )
        });
        assert_eq!(found, expected, "{} with {setting}", learner.name());
    });
}

#[test]
fn a_sweep_predicts_what_each_fit_does() {
    for_each_case(|learner, setting, sample| {
        let Some(sweep) = learner.abilities().sweep else { return };
        let settings = [setting, &Setting::defaults(&learner.parameters())];
        let mut swept = Vec::new();
        sweep(&sample.training(), &settings, &sample.test, &mut |predictions| {
            swept.push(predictions)
        });
        assert_eq!(swept, settings.map(|setting| outcome(learner, setting, sample).0));
    });
}

#[test]
fn a_model_predicts_the_same_once_saved_and_from_the_columns_that_it_names() {
    for_each_case(|learner, setting, sample| {
        let model = learner.fit(&sample.training(), setting, 11).unwrap();
        let expected = model.predict(&sample.matrix, &sample.test);
        let saved = serde_json::from_str(&model.save().unwrap().to_string()).unwrap();
        assert_eq!(
            learner.restore(&saved).unwrap().predict(&sample.matrix, &sample.test),
            expected
        );

        let Some(columns) = model.columns() else { return };
        let blanked =
            sample.changed(|_, j, value| if columns.contains(&j) { value } else { f32::NAN });
        assert_eq!(model.predict(&blanked.matrix, &sample.test), expected);
    });
}
