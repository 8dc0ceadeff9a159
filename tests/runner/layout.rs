//! No label of a chart is clipped or touches another, as an independent renderer sets them.

use itertools::Itertools;
use proptest::{
    collection::vec,
    option,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use proxlab::internals::report::chart::{Axis, Chart, Form, Heat, Palette, Panel, Style};
use resvg::usvg::{Group, Node, Options, Rect, Size, Tree};

/// The figure's size, and each text with the box that its ink takes.
pub fn texts(svg: &str) -> (Size, Vec<(String, Rect)>) {
    fn within(group: &Group) -> Vec<(String, Rect)> {
        let of_node = |node: &Node| match node {
            Node::Group(group) => within(group),
            Node::Text(text) => {
                let ink = text.flattened().bounding_box().transform(text.abs_transform());
                vec![(text.chunks().iter().map(|chunk| chunk.text()).join(""), ink.unwrap())]
            }
            _ => Vec::new(),
        };
        group.children().iter().flat_map(of_node).collect()
    }
    let mut options = Options::default();
    options.fontdb_mut().load_font_data(dejavu::sans::regular().into());
    let tree = Tree::from_str(svg, &options).unwrap();
    let texts = within(tree.root());
    assert_eq!(texts.len(), svg.matches("<text ").count(), "text is lost");
    (tree.size(), texts)
}

pub fn flaws(svg: &str) -> Vec<String> {
    let (size, texts) = texts(svg);
    let is_clipped = |ink: &Rect| {
        ink.left().min(ink.top()) < 0.0
            || ink.right() > size.width()
            || ink.bottom() > size.height()
    };
    let clipped = texts.iter().filter(|(_, ink)| is_clipped(ink));
    let touching = texts.iter().array_combinations().filter(|[a, b]| a.1.intersect(&b.1).is_some());
    let touching = touching.map(|[a, b]| format!("`{}` touches `{}`", a.0, b.0));
    clipped.map(|(text, _)| format!("`{text}` is clipped")).chain(touching).collect()
}

#[test]
fn flaws_are_seen() {
    let text = |x| format!("<text x='{x}' y='20' font-family='DejaVu Sans'>word</text>");
    let svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 50 50'>{}{}</svg>",
        text(10),
        text(30)
    );
    assert_eq!(flaws(&svg), ["`word` is clipped", "`word` touches `word`"]);
}

/// An axis's names, or else the middle of its numbers and how far they reach.
type Values = (Vec<String>, f64, i32);

fn text() -> impl Strategy<Value = String> {
    prop_oneof!["[0-9]{1,2}", "[a-zW_]{1,12}", "[a-zW]{1,9}( [a-zW_]{1,14}){1,8}", "W{40}"]
}

fn values() -> impl Strategy<Value = Values> {
    let names = prop_oneof![Just(Vec::new()), vec(text(), 1..8), vec("[0-9]{1,3}", 20..30)];
    (names, select(&[0.0, 1.0, -12345.678, 3e-9, 7e20][..]), -6..6)
}

fn axis(title: &str, (names, middle, power): &Values) -> Axis {
    let reach = 10f64.powi(*power);
    match names.len() {
        0 if *middle > 0.0 && *power > 2 => {
            Axis::logarithmic(title, [middle / reach, middle * reach])
        }
        0 => Axis::around(title, [middle - reach, middle + reach]),
        count if count % 2 == 0 => Axis::names(title, names.clone()),
        _ => Axis::blocks(names.iter().map(|name| (name.clone(), name.len() as f64)).collect()),
    }
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 0, ..Config::default() })]

    #[test]
    fn labels_fit_whatever_they_say_and_however_little_room_there_is(
        panels in vec(([text(), text()], [values(), values(), values()]), 1..4),
        form in select(&[Form::Wide, Form::Square, Form::Rows { spacing: 1.2 }][..]),
        (has_heat, is_one_row) in any::<(bool, bool)>(),
        legend in vec(text(), 0..4),
        (width, height) in (option::of(50.0..180.0), option::of(20.0..120.0)),
    ) {
        let is_rows = matches!(form, Form::Rows { .. });
        let panel = |([title, quantity], [x, y, scale]): &([String; 2], [Values; 3])| {
            let y = if is_rows { Axis::names("", y.0.iter().chain([title]).cloned()) } else { axis(quantity, y) };
            let scale = axis(quantity, &(Vec::new(), scale.1, scale.2));
            let heat = Heat { columns: 1, values: vec![0.0], palette: Palette::Viridis, scale, decimals: None };
            Panel { heat: (has_heat && !is_rows).then_some(heat), ..Panel::new(title.clone(), [axis(quantity, x), y], form) }
        };
        let chart = Chart {
            panels: panels.iter().map(panel).collect(),
            columns: is_one_row.then_some(panels.len()),
            legend: (0..).map(Style::series).zip(legend.clone()).collect(),
            footnotes: legend,
            ..Chart::default()
        };
        let svg = chart.draw(width, height).svg;
        prop_assert_eq!(flaws(&svg), [""; 0]);
    }
}
