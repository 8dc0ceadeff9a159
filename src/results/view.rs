//! `views.json`: the data, reduced to what the figures of them show.

use itertools::{Itertools, iproduct};
use serde::{Deserialize, Serialize};

use crate::spec::{
    Spec,
    exhibits::{Aspect, Plot, Subject},
};

/// The most values along a side of a matrix's picture.
pub const PICTURE_SIDE: usize = 600;
/// The most objects on which a plane is fitted. The others are projected onto it.
pub const LANDMARKS: usize = 1000;

/// The classes in the order in which reports show them: numbers by value, then the others by text,
/// with `c2` before `c10`.
pub fn class_order(labels: &[String]) -> Vec<usize> {
    let number = |class: usize| labels[class].parse().unwrap_or(f64::INFINITY);
    let text = |class: usize| {
        let label = &labels[class];
        (label.trim_end_matches(|symbol: char| symbol.is_ascii_digit()), label.len(), label)
    };
    let order =
        |&a: &usize, &b: &usize| number(a).total_cmp(&number(b)).then(text(a).cmp(&text(b)));
    (0..labels.len()).sorted_by(order).collect()
}

#[derive(Serialize, Deserialize)]
pub struct View {
    pub name: ViewName,
    pub content: ViewData,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ViewName {
    pub dataset: String,
    preprocess: String,
    aspect: Aspect,
    /// The data set and the preprocessing that ranks have changed from.
    against: Option<[String; 2]>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ViewData {
    /// A matrix with its objects sorted by class, row after row, as means over blocks if it is large.
    Picture {
        values: Vec<f32>,
        rank_error: Option<f64>,
    },
    RankError(f64),
    Eigenvalues(Vec<f64>),
    /// Each object's place in a plane.
    Points(Vec<[f64; 2]>),
}

/// A view that a figure needs.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub subject: &'a Subject,
    pub aspect: Aspect,
    /// The subject that ranks are compared with.
    pub first: &'a Subject,
}

impl<'a> Wanted<'a> {
    pub fn by(spec: &'a Spec) -> impl Iterator<Item = Self> {
        spec.figures.iter().flat_map(|figure| match &figure.kind.plot {
            Plot::Data { aspects, subjects, .. } => Self::all(subjects, aspects),
            _ => Vec::new(),
        })
    }

    /// Subject by subject.
    pub fn all(subjects: &'a [Subject], aspects: &[Aspect]) -> Vec<Self> {
        if let [aspect @ Aspect::RankErrors] = *aspects {
            return subjects
                .iter()
                .array_combinations()
                .map(|[first, subject]| Self { subject, aspect, first })
                .collect();
        }
        let wanted = |(subject, &aspect)| Self { subject, aspect, first: &subjects[0] };
        iproduct!(subjects, aspects).map(wanted).collect()
    }

    pub fn name(self) -> ViewName {
        let parts = |subject: &Subject| {
            let proximity = subject.proximity.as_ref().map(|name| format!("proximity={name} "));
            [subject.dataset.clone(), format!("{}{}", proximity.unwrap_or_default(), subject.steps)]
        };
        let against = self.aspect.compares_ranks().then(|| parts(self.first));
        let [dataset, preprocess] = parts(self.subject);
        ViewName { dataset, preprocess, aspect: self.aspect, against }
    }
}
