//! Draws the thesis's figures that need no data, 2.1, 3.1, 3.2 and 5.3, into `results/curves`.

use std::{fs, io};

use itertools::iproduct;
use proxlab::internals::{
    learn::cost::sigmoid,
    report::chart::{Axis, Chart, Drawing, Form, Heat, Layer, Palette, Panel, Style},
};

const STEPS: usize = 200;

fn main() -> io::Result<()> {
    let gaussian = |distance: f64, sigma: f64| {
        (2.0 - 2.0 * (-distance.powi(2) / (2.0 * sigma * sigma)).exp()).sqrt()
    };
    // Scaled so that it meets the identity at −1 and 1.
    let logarithm =
        |x: f64, a: f64| 2.0 * ((x + a) / (a - 1.0)).ln() / ((a + 1.0) / (a - 1.0)).ln() - 1.0;
    let mut logarithms =
        curves(["x", "Scaled ln(x + α)"], [-1.0, 1.0], ("α", [2.0, 5.0, 10.0]), logarithm);
    logarithms.panels[0].layers.push(Layer::Line(vec![(-1.0, -1.0), (1.0, 1.0)], Style::GUIDE));
    logarithms.legend.push((Style::GUIDE, "identity".into()));
    let planes = vec![
        around_origin("Euclidean distance", |d| d),
        around_origin("Gaussian dissimilarity, σ = 1", |d| gaussian(d, 1.0)),
    ];
    let charts = [
        (
            "2_1",
            curves(["z", "sig(z)"], [-1.0, 1.0], ("σ", [0.02, 0.1, 0.5]), |z, sigma| {
                sigmoid(z / sigma)
            }),
        ),
        ("3_1", Chart { panels: planes, ..Chart::default() }),
        (
            "3_2",
            curves(
                ["Euclidean distance", "Gaussian dissimilarity"],
                [0.0, 5.0],
                ("σ", [0.5, 1.0, 2.0]),
                gaussian,
            ),
        ),
        ("5_3", logarithms),
    ];
    fs::create_dir_all("results/curves")?;
    for (name, chart) in charts {
        for (format, bytes) in Drawing::FORMATS.iter().zip(chart.draw(None, None).files()) {
            fs::write(format!("results/curves/figure_{name}.{format}"), bytes)?;
        }
    }
    Ok(())
}

/// One for each of a parameter's values.
fn curves(
    [x, y]: [&str; 2],
    ends: [f64; 2],
    (name, values): (&str, [f64; 3]),
    curve: impl Fn(f64, f64) -> f64,
) -> Chart {
    let lines = values.map(|value| Vec::from_iter(along(ends).map(|x| (x, curve(x, value)))));
    let axes =
        [Axis::between(x, ends), Axis::around(y, lines.iter().flatten().map(|point| point.1))];
    let styles = || (0..).map(|number| Style { radius: 0.0, ..Style::series(number) });
    let layers =
        lines.into_iter().zip(styles()).map(|(points, style)| Layer::Line(points, style)).collect();
    let legend = styles().zip(values.map(|value| format!("{name} = {value}"))).collect();
    Chart {
        panels: vec![Panel { layers, ..Panel::new(String::new(), axes, Form::Wide) }],
        legend,
        ..Chart::default()
    }
}

/// A function of each point's distance to the origin.
fn around_origin(title: &str, function: impl Fn(f64) -> f64) -> Panel {
    let ends = [-3.0, 3.0];
    let values = Vec::from_iter(
        iproduct!(along(ends), along(ends)).map(|(x, y)| function(x.hypot(y)) as f32),
    );
    let scale = Axis::between("", [0.0, values[0].into()]);
    let heat =
        Heat { columns: STEPS + 1, values, palette: Palette::Viridis, scale, decimals: None };
    Panel {
        heat: Some(heat),
        ..Panel::new(title.into(), ["x", "y"].map(|name| Axis::between(name, ends)), Form::Square)
    }
}

fn along([low, high]: [f64; 2]) -> impl Iterator<Item = f64> + Clone {
    (0..=STEPS).map(move |step| low + (high - low) * step as f64 / STEPS as f64)
}
