//! Figures of the data themselves: matrices, spectra and embeddings.

mod embedding;
mod matrix;
mod rank_errors;
mod spectrum;

use itertools::Itertools;

use crate::{
    data::{Kind, Measurement},
    report::{
        Captioned, OrOmitted,
        chart::{
            Chart, Form, Layer, Panel, Style,
            theme::{DISTINCT, NARROWEST},
        },
        objects::Objects,
        selection::{Selection, phrase, some},
    },
    results::{ViewData, Wanted},
    spec::exhibits::{Aspect, Subject},
    steps::FittedOn,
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
) -> OrOmitted<Captioned<Chart>> {
    let has_data = |subject: &&Subject| {
        selection
            .results
            .record
            .spec
            .dataset(&subject.dataset)
            .is_some_and(|data| data.hash.is_some())
    };
    let present = subjects.iter().filter(has_data).collect_vec();
    if aspects == [Aspect::RankErrors] {
        return rank_errors::chart(selection, &present);
    }
    let views = Wanted::all(subjects, aspects).into_iter().filter_map(|wanted| {
        let view = selection.results.views.iter().find(|view| view.name == wanted.name())?;
        let objects = Objects::of(selection.results, &wanted.subject.dataset);
        let [name, first] = [wanted.subject, wanted.first].map(|subject| name(subject, &present));
        Some((Shown { selection, wanted, objects, name, first }, &view.content))
    });
    let views = some(views.collect(), "there are no data for it")?;
    let scattered = views.iter().filter(|(_, content)| matches!(content, ViewData::Points(_)));
    let classes =
        scattered.flat_map(|(shown, _)| shown.objects.classes.clone()).unique().collect_vec();
    let markers = (0..).map(|number| Style::series(number).solid(0.0));
    let listed = if (2..=MAX_LISTED).contains(&classes.len()) { &classes[..] } else { &[] };
    let mut legend = markers.zip(listed.iter().cloned()).collect_vec();
    // Changes of rank are there to be compared, so they have one scale.
    let changes = views.iter().flat_map(|(_, content)| match content {
        ViewData::Picture { values, rank_error: Some(_) } => &values[..],
        _ => &[],
    });
    let highest_change = changes.copied().map(f64::from).fold(1.0, f64::max);

    let (panels, sentences): (Vec<_>, Vec<_>) = (views.iter())
        .map(|(shown, content)| match content {
            ViewData::Picture { values, rank_error } => {
                shown.picture(values, *rank_error, highest_change)
            }
            ViewData::Eigenvalues(values) => shown.spectrum(values, log),
            ViewData::Points(points) => shown.embedding(points, &classes),
            ViewData::RankError(_) => unreachable!("these have a figure of their own"),
        })
        .unzip();
    if panels.iter().all(|panel: &Panel| panel.form == Form::Gap) {
        return Err("there are no data to compare".into());
    }
    let names_prototypes = |layer: &Layer| matches!(layer, Layer::Names(_));
    if panels.iter().any(|panel: &Panel| panel.layers.iter().any(names_prototypes)) {
        legend.push((Style::RING, "prototype".into()));
    }
    let mut caption = sentences.into_iter().flatten().unique().collect_vec();
    let prepared = views.iter().map(|(shown, _)| (&shown.name, shown.wanted.subject));
    let prepared = prepared.filter(|(_, subject)| steps(subject).next().is_some()).collect_vec();
    let unnamed = prepared.iter().filter(|(name, _)| !name.contains(" = "));
    caption.extend(
        unnamed
            .map(|(name, subject)| format!("For {name}, {}.", steps(subject).join(", ")))
            .unique(),
    );
    if let Ok(dataset) = present.iter().map(|subject| &subject.dataset).all_equal_value()
        && views.iter().any(|(shown, _)| shown.wanted.subject.proximity.is_some())
    {
        caption.insert(0, format!("The proximities of {dataset}."));
    }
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

/// The subject's name, with its steps if the data set is shown in several ways.
fn name(subject: &Subject, all: &[&Subject]) -> String {
    let is_plain =
        subject.proximity.is_none() || !all.iter().map(|other| &other.dataset).all_equal();
    let dataset = is_plain.then(|| subject.dataset.clone());
    let is_alike = |other: &&&Subject| {
        (&other.dataset, &other.proximity) == (&subject.dataset, &subject.proximity)
    };
    let has_variants = all.iter().filter(is_alike).count() > 1;
    dataset
        .into_iter()
        .chain(subject.proximity.clone())
        .chain(steps(subject).filter(|_| has_variants))
        .join(", ")
}

fn steps(subject: &Subject) -> impl Iterator<Item = String> {
    subject.steps.iter().map(|(name, value)| phrase(name, &value.to_string()))
}

impl Shown<'_> {
    /// The kind of its data, and their measure.
    fn source(&self) -> Option<(Kind, Option<&Measurement>)> {
        let Subject { dataset, proximity, .. } = self.wanted.subject;
        Some(
            self.selection
                .results
                .record
                .spec
                .dataset(dataset)?
                .design
                .proximity(proximity.as_deref()),
        )
    }

    /// Dissimilarities, similarities or a kernel.
    fn kind(&self) -> Kind {
        self.source().map_or(Kind::Dissimilarity, |(kind, measure)| {
            measure.map_or(kind, |measure| measure.properties().gives)
        })
    }

    fn is_fitted(&self) -> bool {
        self.wanted.aspect != Aspect::Features
            && self
                .source()
                .and_then(|(_, measure)| measure)
                .is_some_and(|measure| measure.properties().fitted_on != FittedOn::Nothing)
    }
}
