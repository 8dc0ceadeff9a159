//! Fits for a measure against the plain version.

use itertools::iproduct;
use proptest::prelude::*;
use proxlab::internals::{
    learn::{
        Model,
        median::{Form, Goal, Median, Objective, Optimizer},
    },
    metrics::Rate,
};

use crate::{
    median::{check_fit, medians, plain, samples},
    samples::{SHAPES, config},
};

fn measures(sigmas: [f64; 2]) -> impl Strategy<Value = Median> {
    use Rate::*;
    let rates = [Tpr, Tnr, Ppv, Npv, F { beta: 2.0 }, Jaccard, GMeasure, Matthews].map(Goal::Rate);
    let goals = rates.into_iter().chain([Goal::Auroc; 3]);
    let forms = [(Form::Glvq, sigmas[0]), (Form::Rslvq, sigmas[1])];
    let measure = |(goal, (form, sigma))| Objective::Metric { goal, form, sigma: Some(sigma) };
    medians(iproduct!(goals, forms).map(measure).collect()).prop_map(|median| {
        match median.objective.has_bound() {
            true => median,
            false => Median { optimizer: Optimizer::Direct, ..median },
        }
    })
}

proptest! {
    #![proptest_config(config(600))]

    #[test]
    fn each_measure_is_its_formula_and_no_swap_improves_the_end(sample in samples(&SHAPES), median in measures([0.2, 0.3]), seed: u64) {
        check_fit(&plain(&sample, &median), &median.fit(&sample.training(), seed).unwrap());
    }

    /// Here the counts in some denominators vanish.
    #[test]
    fn the_search_ends_at_any_width(sample in samples(&SHAPES), median in measures([1e-4, 1e-3]), seed: u64) {
        let model = median.fit(&sample.training(), seed).unwrap();
        prop_assert!(model.swaps.len() < 500 && (-1.0..=1.0).contains(&model.value));
    }

    #[test]
    fn an_object_is_called_positive_if_its_odds_are_above_even(sample in samples(&SHAPES), median in measures([0.1, 0.3])) {
        let (model, positive) = (median.fit(&sample.training(), 0).unwrap(), sample.labels[0]);
        let Objective::Metric { form, sigma: Some(sigma), .. } = median.objective else { unreachable!() };
        for (prediction, &object) in model.predict(&sample.matrix, &sample.test).iter().zip(&sample.test) {
            let odds = plain(&sample, &median).log_odds(object, &model.summary().prototypes, form, sigma);
            prop_assert!((prediction.score(positive) - 1.0 / (1.0 + (-odds).exp())).abs() < 1e-9);
            prop_assert!(odds.abs() < 1e-9 || (prediction.class == positive) == (odds > 0.0));
        }
    }
}
