//! The objects in a plane, with the prototypes marked.

use itertools::Itertools;

use super::{Drawn, Shown};
use crate::{
    report::{
        chart::{Axis, Form, Layer, Panel, Style},
        figure::scatter,
        objects::prototypes,
        selection::{Cell, label},
    },
    results::LANDMARKS,
    spec::exhibits::Aspect,
};

/// More prototypes than this are not named.
const MAX_NAMED: usize = 12;

impl Shown<'_> {
    /// `classes` are those of the legend.
    pub(super) fn embedding(&self, points: &[[f64; 2]], classes: &[String]) -> Drawn {
        let (Self { selection, objects, wanted, .. }, count) = (self, points.len());
        let (noun, sentence) = match wanted.aspect {
            Aspect::Features => ("Feature", "The objects' first two features."),
            _ => ("Axis", "Classical scaling of the dissimilarities onto their two largest axes."),
        };
        let mut sentences = vec![sentence.into()];
        if count > LANDMARKS && wanted.aspect == Aspect::Embedding {
            sentences.push(format!("The axes come from a sample of {LANDMARKS} objects."));
        }
        sentences.extend(scatter::sentence(count));
        let is_of_subject = |cell: &&Cell| {
            let mut steps = wanted.subject.steps.iter();
            let is_on = |name: &String| {
                cell.design
                    .candidates
                    .iter()
                    .all(|c| c.setting.get("proximity").is_none_or(|own| own.to_string() == *name))
            };
            cell.dataset == wanted.subject.dataset
                && wanted.subject.proximity.as_ref().is_none_or(is_on)
                && steps.all(|(axis, step)| {
                    cell.value_on(axis).is_none_or(|value| value == step.to_string())
                })
        };
        let fitted = selection.cells.iter().filter(is_of_subject).find_map(|&cell| {
            let first = prototypes(selection.results, cell).into_iter().next()?;
            (!first.is_empty()).then_some((cell, first))
        });

        let point = |object: usize| (points[object][0], points[object][1]);
        let marker = |object: usize, radius: f64| {
            let class =
                classes.iter().position(|class| *class == objects.classes[objects.labels[object]]);
            Layer::Markers(
                vec![point(object)],
                Style { radius, ..Style::series(class.unwrap_or(0)) },
            )
        };
        let (radius, sample) =
            (scatter::radius(count), scatter::sample(&objects.labels).into_iter());
        let (mut layers, mut title) =
            (sample.map(|object| marker(object, radius)).collect_vec(), self.name.clone());
        if let Some((cell, chosen)) = fitted {
            let shrunk = (MAX_NAMED as f64 / chosen.len() as f64).powf(0.2).clamp(0.6, 1.0);
            let ring = Style { radius: Style::RING.radius * shrunk, ..Style::RING };
            for &object in &chosen {
                layers.extend([
                    Layer::Markers(vec![point(object)], ring),
                    marker(object, ring.radius / 2.2),
                ]);
            }
            let named = chosen.iter().filter(|_| chosen.len() <= MAX_NAMED);
            layers.push(Layer::Names(
                named.map(|&object| (point(object), objects.name(object))).collect(),
            ));
            title += &format!(": {}", label(cell, &selection.method_axes()));
            sentences.push("The prototypes are those of the first split.".into());
        }

        // Both axes have one scale, or distances would be distorted.
        let ends = [0, 1]
            .map(|axis| points.iter().map(|p| p[axis]).minmax().into_option().unwrap_or_default());
        let reach = ends.iter().map(|(low, high)| (high - low) / 2.0).fold(0.0, f64::max);
        let axes = [0, 1].map(|axis| {
            let (low, high) = ends[axis];
            // Unless they are features in very different units.
            let is_apart = wanted.aspect == Aspect::Features && high - low < reach / 2.0;
            let (middle, reach) =
                (low.midpoint(high), if is_apart { (high - low) / 2.0 } else { reach });
            Axis::around(format!("{noun} {}", axis + 1), [middle - reach, middle + reach])
        });
        (Panel { layers, ..Panel::new(title, axes, Form::Square) }, sentences)
    }
}
