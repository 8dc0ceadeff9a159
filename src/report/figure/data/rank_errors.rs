//! How far the ranks of each two proximities are apart.

use itertools::{Itertools, iproduct};

use super::name;
use crate::{
    report::{
        Captioned, OrOmitted,
        chart::{Axis, Chart, Form, Heat, Palette, Panel},
        selection::Selection,
    },
    results::{ViewData, Wanted},
    spec::exhibits::{Aspect, Subject},
};

pub fn chart(selection: &Selection, subjects: &[&Subject]) -> OrOmitted<Captioned<Chart>> {
    let error = |a: usize, b: usize| {
        let wanted = Wanted {
            first: subjects[a.min(b)],
            subject: subjects[a.max(b)],
            aspect: Aspect::RankErrors,
        };
        match selection.results.views.iter().find(|view| view.name == wanted.name())?.content {
            ViewData::RankError(error) => Some(error as f32),
            _ => None,
        }
    };
    let all = 0..subjects.len();
    let shown = all.clone().filter(|&a| all.clone().any(|b| error(a, b).is_some())).collect_vec();
    if shown.is_empty() {
        return Err("there are no data to compare".into());
    }
    let values = iproduct!(&shown, &shown)
        .map(|(&a, &b)| error(a, b).unwrap_or(if a == b { 0.0 } else { f32::NAN }))
        .collect_vec();
    let scale = Axis::between("NRE", [0.0, values.iter().copied().fold(1e-3, f32::max).into()]);
    let heat =
        Heat { columns: shown.len(), values, palette: Palette::Blues, scale, decimals: Some(2) };
    let axis = Axis::names("", shown.iter().map(|&place| name(subjects[place], subjects)));
    let title = shown.iter().map(|&place| &subjects[place].dataset).unique().join(", ");
    let panel = Panel { heat: Some(heat), ..Panel::new(title, [axis.clone(), axis], Form::Square) };
    let caption = "The normalised rank error of each two proximities: 0 for equal ranks and 1 for reversed ones.";
    Ok(Captioned {
        content: Chart { panels: vec![panel], ..Chart::default() },
        caption: vec![caption.into()],
    })
}
