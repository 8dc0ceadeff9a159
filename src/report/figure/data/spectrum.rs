//! A kernel's eigenvalues.

use itertools::Itertools;

use super::{Drawn, Shown};
use crate::{
    data::Kind,
    report::chart::{Axis, Form, Layer, Panel, Point, Style},
};

/// More eigenvalues than this are a line.
const MAX_MARKED: usize = 60;

impl Shown<'_> {
    pub(super) fn spectrum(&self, values: &[f64], log: bool) -> Drawn {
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
        let zero = Layer::Level { y: 0.0, marker: 0.0, style: Style::GUIDE };
        let mut layers = Vec::from_iter((!log).then_some(zero));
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
        let kernel = if self.kind() != Kind::Dissimilarity {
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
}
