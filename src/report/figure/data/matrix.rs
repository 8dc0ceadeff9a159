//! A matrix as a picture.

use itertools::Itertools;

use super::{Drawn, Shown};
use crate::{
    data::Kind,
    report::chart::{Axis, Form, Heat, Palette, Panel},
    results::PICTURE_SIDE,
    spec::exhibits::Aspect,
};

impl Shown<'_> {
    pub(super) fn picture(
        &self,
        values: &[f32],
        rank_error: Option<f64>,
        highest_change: f64,
    ) -> Drawn {
        let Self { objects, name: own, wanted, .. } = self;
        let (quantity, sentence) = match (wanted.aspect, self.kind()) {
            (Aspect::Ranks, _) => (
                "Rank",
                "A rank counts the objects that are closer to the row's than the column's is."
                    .into(),
            ),
            (Aspect::RankChanges, _) => (
                "Rank change",
                format!(
                    "Ranks change from those of {}; NRE is 0 for equal ranks and 1 for reversed ones.",
                    self.first
                ),
            ),
            (Aspect::KernelDistances, _) => (
                "Implied distance",
                "A kernel implies the squared distance K(i,i) − 2K(i,j) + K(j,j).".into(),
            ),
            (_, Kind::Similarity) => {
                ("Similarity", "The similarity of each pair of objects.".into())
            }
            (_, Kind::Kernel) => {
                ("Kernel value", "The kernel value of each pair of objects.".into())
            }
            _ => ("Dissimilarity", "The dissimilarity of each pair of objects.".into()),
        };
        let mut sentences = vec![sentence];
        let axis = if objects.classes.len() > 1 {
            sentences.push("The objects are sorted by class.".into());
            let sizes = objects.class_sizes().into_iter().map(|size| size as f64);
            Axis::blocks(objects.classes.iter().cloned().zip(sizes).collect())
        } else {
            Axis::names("", (0..objects.labels.len()).map(|object| object.to_string()))
        };
        if objects.labels.len() > PICTURE_SIDE {
            sentences.push(format!(
                "A matrix of over {PICTURE_SIDE} objects shows the means of blocks."
            ));
        }
        let (low, high) =
            values.iter().map(|&v| f64::from(v)).minmax().into_option().unwrap_or_default();
        let mut heat = Heat {
            columns: values.len().isqrt(),
            values: values.into(),
            palette: Palette::Viridis,
            scale: Axis::between(quantity, [low, high]),
            decimals: None,
        };
        let (mut title, mut form) = (own.clone(), Form::Square);
        if let Some(error) = rank_error {
            (heat.palette, heat.scale) =
                (Palette::Blues, Axis::between(quantity, [0.0, highest_change]).whole());
            title += &format!(": NRE\u{a0}{error:.3}");
            match std::ptr::eq(wanted.subject, wanted.first) {
                true => form = Form::Gap,
                false => sentences.push(format!("NRE of {own}: {error:.3}.")),
            }
        } else if wanted.aspect == Aspect::Ranks {
            heat.scale = heat.scale.whole();
        }
        (Panel { heat: Some(heat), ..Panel::new(title, [axis.clone(), axis], form) }, sentences)
    }
}
