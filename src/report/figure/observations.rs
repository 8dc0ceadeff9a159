//! Scores at the values of some parameters, whether those are compared or tuned.

use itertools::Itertools;

use crate::{
    eval::selection::{Select, best},
    learn::Setting,
    report::{
        OrOmitted, caption,
        selection::{Cell, Selection, some},
        wording::{self, grouped},
    },
    results::{ResolvedCandidate, ResultTable},
    spec::{TRAIN_SIZE, exhibits::Spread},
};

/// A score as it is shown, at one point of the figure's axes.
pub struct Observation<'a> {
    pub cell: Cell<'a>,
    /// The model that it is of, which under `best_of` is not the cell's.
    pub model: &'a str,
    pub values: Vec<String>,
    pub score: f64,
    is_inner: bool,
    /// True if the score is the best of several settings.
    is_best: bool,
}

/// Test scores on compared axes. On tuned ones, the mean of the scores that the choice went by.
pub fn observe<'a>(selection: &Selection<'a>, axes: &[&str]) -> OrOmitted<Vec<Observation<'a>>> {
    let (cells, mut observations) = (selection.finished()?, Vec::new());
    for &cell in &cells {
        let compared = axes.iter().map(|axis| cell.value_on(axis).map(String::from)).collect();
        if let (Some(values), Some(score)) = (compared, cell.mean) {
            let (model, score) = (cell.model, cell.metric.shown(score));
            observations.push(Observation {
                cell,
                model,
                values,
                score,
                is_inner: false,
                is_best: false,
            });
        } else if cell.select.is_some()
            && !axes.iter().all(|axis| cell.axes.iter().any(|a| a == axis))
        {
            let is_shown =
                |model: &str| cells.iter().any(|c| (c.dataset, c.model) == (cell.dataset, model));
            let tuned = tuned(selection, cell, axes).into_iter();
            observations.extend(tuned.filter(|o| o.model == cell.model || !is_shown(o.model)));
        }
    }
    some(observations, &format!("no cell has scores for several values of {}", wording::and(axes)))
}

fn tuned<'a>(selection: &Selection<'a>, cell: Cell<'a>, axes: &[&str]) -> Vec<Observation<'a>> {
    let rows = selection.results.rows(ResultTable::Tuning, cell);
    let scores = rows.texts("candidate").zip(rows.numbers("value").iter());
    let scores = scores.filter_map(|(name, score)| Some((name, score?))).into_group_map();
    let text = |setting: &Setting, axis: &str| setting.get(axis).map(ToString::to_string);
    let observation = |ResolvedCandidate { name, model, setting, .. }: &'a ResolvedCandidate| {
        let value = |axis: &str| cell.value_on(axis).map(String::from).or(text(setting, axis));
        let scores =
            scores.get(&**name).filter(|_| selection.only.admits(|axis| text(setting, axis)))?;
        let score = cell.metric.shown(scores.iter().sum::<f64>()) / scores.len() as f64;
        Some((&**model, (axes.iter().map(|axis| value(axis)).collect::<Option<Vec<_>>>()?, score)))
    };
    let mut observations = Vec::new();
    for (model, scores) in grouped(cell.design.candidates.iter().filter_map(observation)) {
        let own = || cell.design.candidates.iter().filter(|candidate| candidate.model == model);
        let varies = |axis: &&str| {
            cell.value_on(axis).is_some() || !own().map(|c| c.setting.get(axis)).all_equal()
        };
        let at_points =
            grouped(scores.into_iter()).into_iter().map(|(values, scores)| Observation {
                score: scores[best(cell.metric, scores.iter().map(|&score| [Some(score)]))],
                is_inner: cell.select == Some(Select::Nested),
                is_best: scores.len() > 1,
                cell,
                model,
                values,
            });
        observations.extend(at_points.filter(|_| axes.iter().all(varies)));
    }
    observations
}

/// The values of one of the figure's axes, numbers first and in their order.
pub fn values_on<'o>(observations: &[&'o Observation], place: usize) -> Vec<&'o str> {
    let values = observations.iter().map(|observation| &*observation.values[place]).unique();
    let number = |value: &str| value.parse().unwrap_or(f64::INFINITY);
    values.sorted_by(|a, b| number(a).total_cmp(&number(b))).collect()
}

pub fn axis_title(axis: &str) -> &str {
    if axis == TRAIN_SIZE { "Training objects" } else { axis }
}

/// What the scores are, for an axis and for the caption.
pub fn describe(
    selection: &Selection,
    observations: &[Observation],
    axes: &[&str],
    spread: Spread,
) -> (String, Vec<String>) {
    let cells = observations.iter().map(|observation| observation.cell).collect_vec();
    let (metric, against) = (wording::metric_name(selection.metrics[0]), wording::and(axes));
    if axes.iter().all(|axis| selection.method_axes().contains(axis)) {
        let mut sentences = caption::scores(selection, &cells, spread);
        sentences.insert(0, format!("The {metric} against {against}."));
        sentences.extend(selection.chance_meaning(&cells));
        return (wording::quantity(selection.metrics), sentences);
    }
    let (title, source) = match observations.iter().map(|o| o.is_inner).all_equal_value() {
        Ok(true) => ("Inner-fold", "the inner folds, which hold no test object, of"),
        Ok(false) => ("Test", "the test objects of"),
        Err(_) => ("Mean", "the inner folds, or with † the test objects, of"),
    };
    let tuned = axes.iter().filter(|axis| !selection.method_axes().contains(axis)).collect_vec();
    let mut sentences = vec![format!(
        "The {metric} by which {} {} chosen: the mean on {source} {}.",
        wording::and(&tuned),
        if tuned.len() == 1 { "was" } else { "were" },
        caption::protocol(&cells)
    )];
    if observations.iter().any(|observation| observation.is_best) {
        sentences.push("Each score is the best over the other tuned parameters.".into());
    }
    sentences.extend(selection.chance_meaning(&cells));
    (format!("{title} {}", wording::with_unit(selection.metrics[0])), sentences)
}

/// The cells' footnotes, and the chance level, which may lie far off the figure's scale.
pub fn footnotes(selection: &Selection, cells: &[Cell]) -> Vec<String> {
    let shortfalls = selection.shortfalls(&selection.cells).into_iter();
    let datasets = grouped(shortfalls.map(|(cell, shortfall)| (shortfall, cell.dataset)).unique());
    let warnings = datasets.into_iter().map(|(shortfall, datasets)| {
        format!(
            "The best model's test score on {} is {}.",
            wording::and(datasets),
            shortfall.note()
        )
    });
    let chance = selection.chance_levels(cells, 1).into_iter().chain(warnings);
    caption::footnotes(cells).into_iter().chain(chance).collect()
}
