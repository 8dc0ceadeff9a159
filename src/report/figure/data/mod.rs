//! Figures of the data themselves: matrices, spectra and embeddings.

mod embedding;
mod matrix;
mod spectrum;

use itertools::Itertools;

use crate::{
    data::{Kind, Measurement},
    proximity::vectors::Measure,
    report::{
        Captioned, Made,
        chart::{
            Chart, Form, Layer, Panel, Style,
            theme::{DISTINCT, NARROWEST},
        },
        objects::Objects,
        selection::{Selection, phrase, some},
    },
    results::{Content, Design, Wanted},
    spec::exhibits::{Aspect, Subject},
};

/// More classes than this get no legend.
const MAX_LISTED: usize = 60;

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
    let markers = (0..).map(|number| Style::series(number).solid(0.0));
    let listed = if (2..=MAX_LISTED).contains(&classes.len()) { &classes[..] } else { &[] };
    let mut legend = markers.zip(listed.iter().cloned()).collect_vec();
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
    if panels.iter().all(|panel: &Panel| panel.form == Form::Gap) {
        return Err("there are no data to compare".into());
    }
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
    if !prepared.is_empty() || views.iter().any(|(shown, _)| shown.is_fitted()) {
        caption.push("For this figure, whatever is fitted to the data saw all objects.".into());
    }
    if classes.len() > DISTINCT {
        caption.push(format!("Beyond {DISTINCT} classes, the markers' shapes repeat."));
    }
    let columns = (aspects.len() > 1 && views.len() % aspects.len() == 0).then_some(aspects.len());
    let panel_width = columns.map(|_| NARROWEST);
    Ok(Captioned {
        content: Chart { panels, columns, panel_width, legend, ..Chart::default() },
        caption,
    })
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
    fn design(&self) -> Option<&Design> {
        Some(&self.selection.results.record.spec.dataset(&self.wanted.subject.dataset)?.design)
    }

    /// Dissimilarities, similarities or a kernel.
    fn kind(&self) -> Kind {
        self.design().map_or(Kind::Dissimilarity, |design| design.measure.gives(design.kind))
    }

    fn is_fitted(&self) -> bool {
        let measure = self.design().map(|design| &design.measure);
        matches!(
            measure,
            Some(Measurement::ValueDifferences | Measurement::Vectors(Measure::Mahalanobis(_)))
        )
    }
}
