//! Figures of the data themselves: matrices, spectra and embeddings.

use itertools::Itertools;

use super::legend;
use crate::{
    report::{
        Captioned, Made,
        chart::{Axis, Chart, Form, Heat, Layer, Palette, Panel, Point, Style, theme::DISTINCT},
        objects::{Objects, prototypes},
        selection::{Cell, Selection, label, phrase, some},
    },
    results::{Content, LANDMARKS, PICTURE_SIDE, Wanted},
    spec::exhibits::{Aspect, Subject},
};

/// An embedding of more objects draws a sample, and the prototypes.
const MAX_POINTS: usize = 5000;
/// More prototypes than this are not named.
const MAX_NAMED: usize = 12;
/// More eigenvalues than this are a line.
const MAX_MARKED: usize = 60;

/// One panel's subject.
struct Shown<'a> {
    selection: &'a Selection<'a>,
    wanted: Wanted<'a>,
    objects: Objects,
    name: String,
    /// The name of the figure's first subject.
    first: String,
}

/// A panel, and what the caption says for it.
type Drawn = (Panel, Vec<String>);

pub fn chart(
    selection: &Selection,
    subjects: &[Subject],
    aspects: &[Aspect],
    log: bool,
) -> Made<Captioned<Chart>> {
    let views = Wanted::all(subjects, aspects).into_iter().filter_map(|wanted| {
        let view = selection.results.views.iter().find(|view| view.name == wanted.name())?;
        let objects = Objects::of(selection.results, &wanted.subject.dataset);
        let [name, first] = [wanted.subject, wanted.first].map(|subject| name(subject, subjects));
        Some((Shown { selection, wanted, objects, name, first }, &view.content))
    });
    let views = some(views.collect(), "there are no data for it")?;
    let scattered = views.iter().filter(|(_, content)| matches!(content, Content::Points(_)));
    let classes =
        scattered.flat_map(|(shown, _)| shown.objects.classes.clone()).unique().collect_vec();
    let marker = |number| Style::series(number).solid(0.0);
    let mut legend =
        legend(classes.clone(), marker).ok().filter(|_| classes.len() > 1).unwrap_or_default();
    // Changes of rank are there to be compared, so they have one scale.
    let changes = views.iter().flat_map(|(_, content)| match content {
        Content::Picture { values, rank_error: Some(_) } => &values[..],
        _ => &[],
    });
    let highest_change = changes.copied().map(f64::from).fold(1.0, f64::max);

    let (panels, sentences): (Vec<_>, Vec<_>) = (views.iter())
        .map(|(shown, content)| match content {
            Content::Picture { values, rank_error } => {
                shown.picture(values, *rank_error, highest_change)
            }
            Content::Eigenvalues(values) => shown.spectrum(values, log),
            Content::Points(points) => shown.embedding(points, &classes),
        })
        .unzip();
    let is_ring = |layer: &Layer| matches!(layer, Layer::Names(_));
    if panels.iter().any(|panel: &Panel| panel.layers.iter().any(is_ring)) {
        legend.push((Style::RING, "prototype".into()));
    }
    let mut caption = sentences.into_iter().flatten().unique().collect_vec();
    let prepared = views.iter().map(|(shown, _)| (&shown.name, shown.wanted.subject));
    let prepared = prepared.filter(|(_, subject)| steps(subject).next().is_some()).collect_vec();
    let unnamed = prepared.iter().filter(|(name, subject)| **name == subject.dataset);
    caption.extend(
        unnamed
            .map(|(name, subject)| format!("For {name}, {}.", steps(subject).join(", ")))
            .unique(),
    );
    if !prepared.is_empty() || views.iter().any(|(shown, _)| shown.kind() == "categories") {
        caption.push("For this figure, whatever is fitted to the data saw all objects.".into());
    }
    if classes.len() > DISTINCT {
        caption.push(format!("Beyond {DISTINCT} classes, the markers' shapes repeat."));
    }
    let columns = (aspects.len() > 1 && views.len() % aspects.len() == 0).then_some(aspects.len());
    let panels = some(
        panels.into_iter().filter(|p| columns.is_some() || p.form != Form::Gap).collect(),
        "there are no data for it",
    )?;
    Ok(Captioned { content: Chart { panels, columns, legend, ..Chart::default() }, caption })
}

/// With its steps, if the data set is shown in several ways.
fn name(subject: &Subject, all: &[Subject]) -> String {
    match all.iter().filter(|other| other.dataset == subject.dataset).count() {
        1 => subject.dataset.clone(),
        _ => [subject.dataset.clone()].into_iter().chain(steps(subject)).join(", "),
    }
}

fn steps(subject: &Subject) -> impl Iterator<Item = String> {
    subject.steps.iter().map(|(name, value)| phrase(name, &value.to_string()))
}

impl Shown<'_> {
    fn kind(&self) -> &str {
        let dataset = self.selection.results.record.spec.dataset(&self.wanted.subject.dataset);
        dataset.map_or("", |dataset| &dataset.design.kind)
    }

    fn picture(&self, values: &[f32], rank_error: Option<f64>, highest_change: f64) -> Drawn {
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
            (_, "similarity") => ("Similarity", "The similarity of each pair of objects.".into()),
            (_, "kernel") => ("Kernel value", "The kernel value of each pair of objects.".into()),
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

    fn spectrum(&self, values: &[f64], log: bool) -> Drawn {
        let points = (1..).map(f64::from).zip(values.iter().copied()).collect_vec();
        let of_sign = |sign: f64| {
            let own = points.iter().filter(|point| point.1 * sign > 0.0);
            own.map(|&(x, y)| (x, if log { y.abs() } else { y })).collect_vec()
        };
        let (positive, negative) = (of_sign(1.0), of_sign(-1.0));
        let zeros = points.iter().copied().filter(|point| point.1 == 0.0).collect_vec();
        let signature =
            format!("({},\u{a0}{},\u{a0}{})", positive.len(), negative.len(), zeros.len());
        let heights = positive.iter().chain(&negative).map(|point| point.1);
        let x = Axis::around("Index", [1.0, values.len() as f64]).whole();
        let y = match log {
            true => Axis::logarithmic("|Eigenvalue|", heights),
            false => Axis::around("Eigenvalue", heights.chain([0.0])),
        };
        let mut layers = Vec::from_iter(
            (!log).then(|| Layer::Line(vec![(f64::MIN, 0.0), (f64::MAX, 0.0)], Style::GUIDE)),
        );
        for (points, series) in
            [(positive, 0), (negative, 1), (zeros, 2)].into_iter().take(if log { 2 } else { 3 })
        {
            let style = Style::series(series).solid(0.32);
            // The largest stand apart, and the others merge into a line.
            let by_size =
                points.iter().copied().sorted_by(|a: &Point, b| b.1.abs().total_cmp(&a.1.abs()));
            let marked =
                if values.len() <= MAX_MARKED { MAX_MARKED } else { 8 * usize::from(series < 2) };
            let markers = Layer::Markers(by_size.take(marked).collect(), style);
            layers.extend((values.len() > MAX_MARKED).then_some(Layer::Line(points, style)));
            layers.push(markers);
        }
        let kernel = if matches!(self.kind(), "similarity" | "kernel") {
            "matrix"
        } else {
            "double-centred dissimilarities"
        };
        let sentence = format!(
            "The eigenvalues of the {kernel}; the signature counts the positive (dots), negative (squares) and zero ones."
        );
        let panel = Panel::new(format!("{}: {signature}", self.name), [x, y], Form::Square);
        (Panel { layers, ..panel }, vec![sentence])
    }

    /// `classes` are those of the legend.
    fn embedding(&self, points: &[[f64; 2]], classes: &[String]) -> Drawn {
        let (Self { selection, objects, wanted, .. }, count) = (self, points.len());
        let mut sentences =
            vec!["Classical scaling of the dissimilarities onto their two largest axes.".into()];
        if count > LANDMARKS {
            sentences.push(format!("The axes come from a sample of {LANDMARKS} objects."));
        }
        if count > MAX_POINTS {
            sentences
                .push(format!("At most {MAX_POINTS} objects are drawn, besides the prototypes."));
        }
        let is_of_subject = |cell: &&Cell| {
            let mut steps = wanted.subject.steps.iter();
            cell.dataset == wanted.subject.dataset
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
        let radius = (7.0 / (count as f64).sqrt()).clamp(0.27, 0.62);
        let sample = (0..count.min(MAX_POINTS)).map(|place| place * count / count.min(MAX_POINTS));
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
            let middle = ends[axis].0.midpoint(ends[axis].1);
            Axis::around(format!("Axis {}", axis + 1), [middle - reach, middle + reach])
        });
        (Panel { layers, ..Panel::new(title, axes, Form::Square) }, sentences)
    }
}
