//! `runner report`.

use clap::Args;
use itertools::Itertools;

use super::{
    SpecArgs,
    machine::Machine,
    output::{self, Out},
    print, say,
};
use crate::{
    learn::Registry,
    metrics::Metric,
    problem::{Problem, Result, listed},
    results::{Resolved, Results, View, Wanted},
    run::{RunResults, Runtime, prepare_folder},
    spec::Spec,
};

#[derive(Args)]
pub struct Redraw {
    #[command(flatten)]
    spec: SpecArgs,
    #[command(flatten)]
    out: Out,
    #[command(flatten)]
    machine: Machine,
}

impl Redraw {
    pub fn execute(&self, registry: &Registry) -> Result<()> {
        let (spec, runtime) = self.spec.open(registry, &self.machine)?;
        let out = self.out.folder(&spec.name);
        let mut results = Results::read(&out)?;
        check(&spec, &results.record.spec)?;
        prepare_folder(&spec, &out)?;
        if results.is_rescored {
            say(
                "note: an older version left out or averaged some scores by other rules, so they were computed again from the predictions. Settings that it chose by them stay until `runner run`",
            );
        }

        let mut views = self.missing_views(&spec, &results, &runtime)?;
        views.append(&mut results.views);
        // In the order of a run, so that both write the same bytes.
        for wanted in Wanted::by(&spec) {
            results.views.extend(views.extract_if(.., |view| view.name == wanted.name()));
        }
        output::publish(&RunResults::new(&spec.into(), results, &runtime), &out, print, || ())?;
        say(&format!("The report is in {}.", out.display()));
        Ok(())
    }

    /// The views that the spec has gained since the run. Only they need the data.
    fn missing_views(
        &self,
        spec: &Spec,
        results: &Results,
        runtime: &Runtime,
    ) -> Result<Vec<View>> {
        let hash = |name: &str| results.record.spec.dataset(name)?.hash.clone();
        let is_stored =
            |wanted: &Wanted| results.views.iter().any(|view| view.name == wanted.name());
        let missing =
            Wanted::by(spec).filter(|w| hash(&w.subject.dataset).is_some() && !is_stored(w));
        let mut missing = missing.collect_vec();
        if missing.is_empty() {
            return Ok(Vec::new());
        }
        let experiment = runtime.load(spec)?;
        let has_changed = |name: &str| {
            let described = spec.datasets.iter().find(|dataset| dataset.name == name);
            let data = experiment.data_of(name).zip(described);
            hash(name) != data.map(|(data, dataset)| data.hash(&dataset.description))
        };
        let changed = missing.iter().map(|wanted| &wanted.subject.dataset).unique();
        for name in changed.filter(|name| has_changed(name)) {
            say(&format!(
                "note: the data of `{name}` are not those of the run, or another version made it, so no new figure shows them until `runner run`"
            ));
        }
        missing.retain(|w| !has_changed(&w.subject.dataset) && !has_changed(&w.first.dataset));
        runtime.views(&experiment, missing)
    }
}

/// The spec's tables and figures are laid out by its metrics and compared axes, so the results must
/// have the same.
fn check(spec: &Spec, run: &Resolved) -> Result<()> {
    let names = |metrics: &[Metric]| metrics.iter().map(ToString::to_string).collect_vec();
    let compare = spec.compare.iter().map(ToString::to_string).collect_vec();
    for (key, now, then) in [
        ("metrics", names(&spec.metrics), &names(&run.metrics)),
        ("compare", compare, &run.compare),
    ] {
        if now != *then {
            let (now, then) = (listed(&now), listed(then));
            let cause = format!("the spec has `{key}` [{now}], but the results have [{then}]");
            return Err(Problem::new(cause, "use `runner run`, or repeat the run's `--set`"));
        }
    }
    if !run.is_of(spec) {
        say(
            "note: the spec has changed since the run; this report describes the run, under the names that it had. `runner run` updates it",
        );
    }
    Ok(())
}
