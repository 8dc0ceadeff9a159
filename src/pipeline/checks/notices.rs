//! What the user should know of a data set, though the run can go on.

use std::collections::HashSet;

use super::{candidates, class_sizes, one_for_each_route};
use crate::{
    eval::Scheme,
    learn::{Input, Value},
    metrics::Metric,
    pipeline::Loaded,
    problem::{counted, listed},
    spec::{Candidate, DatasetSpec, Spec},
    steps::Rescaling,
};

impl Loaded {
    /// `smallest` is from [`check_folds`](Self::check_folds).
    pub(in crate::pipeline) fn notices(
        &self,
        spec: &Spec,
        dataset: &DatasetSpec,
        smallest: &[usize],
    ) -> Vec<String> {
        let notices = [
            self.small_classes(dataset, smallest),
            self.no_positive(&spec.metrics),
            idle_power(dataset),
            self.rescaled(dataset),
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

    /// Says where a parameter or a figure is not in the units of the user's file.
    fn rescaled(&self, dataset: &DatasetSpec) -> Option<String> {
        let is_rescaled = |candidate: &&Candidate| {
            candidate
                .preprocess
                .routes
                .iter()
                .flat_map(|route| route.declarations())
                .any(|step| step.name == Rescaling::NAME)
        };
        let users = Vec::from_iter(one_for_each_route(dataset).filter(is_rescaled));
        let rescaling =
            Rescaling::of(users.first().and(self.data.objects.collection())?.downcast()?);
        let is_moved = rescaling.moves()
            && users.iter().any(|candidate| candidate.learner.input() == Input::Features);
        match rescaling.unit {
            1.0 => is_moved.then(|| "features that lie far from 0 are moved next to it, so that single precision keeps their differences".into()),
            unit => Some(format!("the vectors are divided by {unit:.3e} to suit single precision; a model's own `sigma`, `c` and errors are in that unit, and a measure's options in the file's")),
        }
    }
}

fn idle_power(dataset: &DatasetSpec) -> Option<String> {
    let raised = one_for_each_route(dataset)
        .filter(|candidate| candidate.setting.number("power") != Some(1.0));
    let (idle, others): (Vec<_>, Vec<_>) = raised.partition(|candidate| {
        candidate.preprocess.routes.iter().any(|route| route.is_idle("power"))
    });
    let affected: HashSet<_> = others.iter().map(|candidate| &candidate.model).collect();
    let model = idle.iter().map(|idle| &idle.model).find(|model| !affected.contains(model))?;
    Some(format!("`power` is for dissimilarities, so it changes nothing for `{model}`"))
}
