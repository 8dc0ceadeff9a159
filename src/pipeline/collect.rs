//! Arranges a run's outcomes by data set, cell and split, and makes each cell's choices.

use super::{Plan, fits::Nodes, plan::Row};
use crate::{
    dag::{Failure, Outcomes},
    eval::{
        Scorer, Split,
        selection::{Select, best},
    },
    metrics::Metric,
    results::{CellOutcome, Choice, DatasetOutcome, Fit, SplitOutcome},
    spec::Cell,
};

/// A candidate on one split: its inner scores, and the outer fit of the best of its batch.
type Tried<'o> = (Vec<Option<f64>>, &'o Fit);

impl Plan<'_> {
    pub fn collect<'o>(&'o self, outcomes: &'o Outcomes) -> Vec<DatasetOutcome<'o>> {
        let (spec, datasets) = (self.experiment.spec, &self.experiment.datasets);
        let rows = spec.datasets.iter().zip(datasets).zip(&self.rows);
        rows.map(|((dataset, loaded), row)| {
            let cells =
                dataset.cells.iter().zip(row.places(&dataset.cells)).map(|(cell, places)| {
                    let Some(loaded) = loaded else {
                        return CellOutcome { cell, splits: Vec::new() };
                    };
                    let tried = row.nodes.iter().map(|nodes| tried(cell, &places, nodes, outcomes));
                    let tried = loaded.splits.iter().zip(tried).collect();
                    CellOutcome {
                        cell,
                        splits: choose(cell, tried, loaded.scorer(), spec.metrics[0]),
                    }
                });
            DatasetOutcome {
                spec: dataset,
                data: loaded.as_ref().map(|loaded| (&*loaded.data, loaded.scorer())),
                is_pilot: self.is_pilot,
                cells: cells.collect(),
            }
        })
        .collect()
    }
}

impl Row<'_> {
    /// By cell and candidate: its batch, and its place in that.
    fn places(&self, cells: &[Cell]) -> Vec<Vec<(usize, usize)>> {
        let mut places: Vec<_> = cells.iter().map(|c| vec![(0, 0); c.candidates.len()]).collect();
        for (number, batch) in self.batches.iter().enumerate() {
            for (place, member) in batch.members.iter().enumerate() {
                places[batch.cell][member.place] = (number, place);
            }
        }
        places
    }
}

/// One failed fit fails the split, since a choice among fewer candidates is another method.
fn tried<'o>(
    cell: &Cell,
    places: &[(usize, usize)],
    nodes: &[Nodes],
    outcomes: &'o Outcomes,
) -> Result<Vec<Tried<'o>>, Failure> {
    let blame = |candidate: usize, failure: &Failure| match cell.select {
        Some(_) => format!("{failure} (with {})", cell.describe(candidate)),
        None => failure.clone(),
    };
    let mut inner: Vec<Vec<_>> = Vec::new();
    for (candidate, &(batch, member)) in places.iter().enumerate() {
        let scores = nodes[batch].inner[member].iter().map(|&score| Ok(outcomes.get(score)?.0));
        inner.push(scores.collect::<Result<_, _>>().map_err(|failure| blame(candidate, failure))?);
    }
    if cell.select == Some(Select::Nested) && inner.iter().flatten().all(Option::is_none) {
        return Err("the metric is undefined on every inner fold; list another first".into());
    }
    let with_fit = |(candidate, scores)| {
        let (batch, _): (usize, _) = places[candidate];
        let fit = outcomes.get(nodes[batch].fit).map_err(|failure| match cell.select {
            Some(Select::BestMean) => blame(candidate, failure),
            _ => failure.clone(),
        });
        Ok((scores, fit?))
    };
    inner.into_iter().enumerate().map(with_fit).collect()
}

fn choose<'o>(
    cell: &Cell,
    mut splits: Vec<(&'o Split, Result<Vec<Tried<'o>>, Failure>)>,
    scorer: Scorer,
    metric: Metric,
) -> Vec<SplitOutcome<'o>> {
    let mut of_all_splits = None;
    if cell.select == Some(Select::BestMean) {
        let scores = |candidate: usize| {
            let finished = splits.iter().filter_map(|(split, tried)| {
                Some((*split, &tried.as_ref().ok()?[candidate].1.predictions[..]))
            });
            scorer.scores(metric, finished)
        };
        let all = Vec::from_iter((0..cell.candidates.len()).map(scores));
        for (place, tried) in splits.iter_mut().flat_map(|(_, tried)| tried).enumerate() {
            // A pooled score stands for every split.
            let place = if scorer.pools(metric) { 0 } else { place };
            tried.iter_mut().zip(&all).for_each(|((own, _), all)| own.push(all[place]));
        }
        of_all_splits = Some(best(metric, all));
    }
    let choice = |tried: Vec<Tried<'o>>| {
        let candidate = of_all_splits
            .unwrap_or_else(|| best(metric, tried.iter().map(|(s, _)| s.iter().copied())));
        let fit = tried[candidate].1;
        Choice { candidate, fit, scores: tried.into_iter().map(|(scores, _)| scores).collect() }
    };
    splits
        .into_iter()
        .map(|(split, tried)| SplitOutcome { split, choice: tried.map(choice) })
        .collect()
}
