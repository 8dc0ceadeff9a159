//! A model on vectors in a plane: with its regions for two features, or else in its own projection.

use itertools::{Itertools, izip};

use super::{cell_title, legend, scatter};
use crate::{
    report::{
        Captioned, OrOmitted, caption,
        chart::{Axis, Chart, Form, Layer, Panel, Style},
        objects::Objects,
        selection::{Cell, Selection, some},
    },
    results::{ResultTable, Rows},
};

const START: Style = Style { radius: 0.8, shape: 1, ..Style::RING };

pub fn chart(selection: &Selection) -> OrOmitted<Captioned<Chart>> {
    let planes = selection
        .finished()?
        .into_iter()
        .map(|cell| (cell, selection.results.rows(ResultTable::Planes, cell)));
    let planes = planes.filter(|(_, rows)| rows.texts("part").next().is_some());
    let planes =
        some(planes.collect(), "it takes a model on two features, or gmlvq with one matrix")?;
    let cells = planes.iter().map(|(cell, _)| *cell).collect_vec();
    let datasets = cells.iter().map(|cell| cell.dataset).unique();
    let classes = datasets
        .flat_map(|name| Objects::of(selection.results, name).classes)
        .unique()
        .collect_vec();
    let title = cell_title(selection, &cells, &[]);
    let is_weighted = |rows: &Rows| rows.numbers("weight").iter().any(|weight| weight.is_some());
    let panel = |(cell, rows): &(Cell, Rows)| {
        let points = izip!(rows.numbers("x").iter(), rows.numbers("y").iter())
            .map(|(x, y)| (x.unwrap_or(0.0), y.unwrap_or(0.0)))
            .collect_vec();
        let has_weights = is_weighted(rows);
        let labels = Objects::of(selection.results, cell.dataset).labels;
        let (radius, sample, mut layers) =
            (scatter::radius(labels.len()), scatter::sample(&labels), Vec::new());
        for (number, (part, label, &point, weight)) in
            izip!(rows.texts("part"), rows.texts("label"), &points, rows.numbers("weight").iter())
                .enumerate()
        {
            let own = Style::series(classes.iter().position(|class| class == label).unwrap_or(0));
            let styles = match part {
                "object" if has_weights && weight.is_none() => vec![],
                "object" if sample.binary_search(&number).is_err() => vec![],
                "object" => vec![Style {
                    radius: radius * weight.map_or(1.0, |weight| 0.3 + 0.9 * weight),
                    ..own
                }],
                "start" => vec![START],
                "contour" => vec![Style { radius: 0.2, ..Style::GUIDE }],
                "prototype" => vec![Style::RING, Style { radius: 0.75, ..own }],
                _ => vec![Style { radius: 0.16, ..Style::AXIS }],
            };
            layers.extend(styles.into_iter().map(|style| Layer::Markers(vec![point], style)));
        }
        let axes = [
            Axis::around("Axis 1", points.iter().map(|p| p.0)),
            Axis::around("Axis 2", points.iter().map(|p| p.1)),
        ];
        Panel { layers, ..Panel::new(title(cell), axes, Form::Square) }
    };
    let mut legend = legend(classes.clone(), |number| Style::series(number).solid(0.0))?;
    legend.push((Style::RING, "prototype".into()));
    let has = |wanted: &str| {
        planes.iter().filter(|(_, rows)| rows.texts("part").contains(wanted)).count()
    };
    legend.extend((has("start") > 0).then(|| (START, "start".into())));
    let sentences = [
        (true, "The objects, and the first split's prototypes."),
        (
            has("border") > 0,
            "For two features, dark lines divide the regions of the classes or clusters.",
        ),
        (
            has("border") < planes.len(),
            "More than two features are projected onto the two leading eigenvectors of the relevance matrix, scaled by the roots of their eigenvalues.",
        ),
        (has("contour") > 0, "Grey lines are two standard deviations from a Gaussian's mean."),
        (
            planes.iter().any(|(_, rows)| is_weighted(rows)),
            "A model of clusters shows only its training objects, sized by their largest weight in the last step.",
        ),
    ];
    let caption = sentences.into_iter().filter(|(holds, _)| *holds).map(|(_, text)| text.into());
    let most = cells.iter().filter_map(|cell| cell.data.objects).max();
    let (caption, footnotes) =
        (caption.chain(most.and_then(scatter::sentence)).collect(), caption::footnotes(&cells));
    Ok(Captioned {
        content: Chart {
            panels: planes.iter().map(panel).collect(),
            legend,
            footnotes,
            ..Chart::default()
        },
        caption,
    })
}
