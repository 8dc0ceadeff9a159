//! Finds what a model's predictions read of the training objects, by taking one object through the
//! steps and noting what each is asked for. So no step can forget to say what it needs.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex, MutexGuard},
};

use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use crate::{
    proximity::{
        Matrix, ROUNDING,
        blocks::{Blocks, Source, stream_rows},
    },
    steps::{Data, Fitted, Rows},
};

/// What a new object has to be compared with.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reads {
    /// Training objects, in rising order.
    pub objects: Vec<usize>,
    /// Where proximities are given: true if an object's proximity to itself is read.
    pub uses_own: bool,
    /// That proximity, or `None` if the object has to bring it.
    pub diagonal: Option<f32>,
    /// True if it has to bring the proximities from the training objects to it as well.
    pub needs_reverse: bool,
}

type Steps = Vec<Arc<dyn Fitted>>;

impl Reads {
    /// With the `steps` cut down to that. They were fitted on `data` of `count` objects, and `ask`
    /// reads of their output what the model would.
    pub(super) fn find(
        data: &Data,
        count: usize,
        steps: Steps,
        ask: impl FnOnce(Data) -> Result<(), String>,
    ) -> Result<(Steps, Self), String> {
        let (first, of_input) = watched(if let Data::Objects(objects) = data {
            Data::Objects(objects.subset(&[0]))
        } else {
            data.clone()
        });
        let (mut output, mut watches) = (first, Vec::new());
        for step in &steps {
            let input = output;
            let watch;
            (output, watch) = watched(
                step.clone().transform(&input, Rows { count: 1, are_new: true, training: &[] })?,
            );
            watches.push((input, watch));
        }
        ask(output)?;

        // A step whose output is no proximities serves the next step whose output is.
        let mut objects = Vec::new();
        let mut kept = Steps::new();
        let mut backwards = izip!(steps, watches).rev();
        while let Some((step, (input, watch))) = backwards.next() {
            objects = watch.as_ref().map_or(objects, |watch| watch.objects());
            let is_plain = watch.is_some_and(|watch| watch.directions() == (false, false));
            let merged =
                (is_plain && !objects.is_empty()).then(|| step.merged(&input, &objects)).flatten();
            if merged.is_some() {
                backwards.next();
            }
            kept.insert(0, merged.or_else(|| step.keeping(&objects)).unwrap_or(step));
        }
        let Some(watch) = of_input else { return Ok((kept, Self { objects, ..Self::default() })) };
        let (source, all, (own, reversed)) =
            (data.blocks(), (0..count).collect_vec(), watch.directions());
        let diagonal =
            if own { source.own(&all)?.into_iter().all_equal_value().ok() } else { Some(0.0) };
        Ok((
            kept,
            Self {
                objects: watch.objects(),
                uses_own: own,
                diagonal,
                needs_reverse: reversed && !is_symmetric(&*source, &all)?,
            },
        ))
    }
}

fn is_symmetric(source: &dyn Blocks, all: &[usize]) -> Result<bool, String> {
    let (mut largest, mut widest_gap) = (0f32, 0f32);
    for rows in all.chunks(stream_rows(all.len())) {
        for (there, back) in
            izip!(source.block(rows, all)?.values(), source.reversed(rows, all)?.values())
        {
            (largest, widest_gap) =
                (largest.max(there.abs()), widest_gap.max((there - back).abs()));
        }
    }
    Ok(widest_gap <= ROUNDING * largest)
}

fn watched(data: Data) -> (Data, Option<Arc<Watch>>) {
    let (Data::Matrix(_) | Data::Blocks(_)) = data else { return (data, None) };
    let watch = Arc::new(Watch { source: data.blocks(), asked: Mutex::default() });
    (Data::Blocks(watch.clone()), Some(watch))
}

/// A source that notes what it is asked for.
struct Watch {
    source: Source,
    asked: Mutex<Asked>,
}

#[derive(Default)]
struct Asked {
    columns: BTreeSet<usize>,
    own: bool,
    reversed: bool,
}

impl Watch {
    fn asked(&self) -> MutexGuard<'_, Asked> {
        self.asked.lock().expect("no panic under the lock")
    }

    fn objects(&self) -> Vec<usize> {
        self.asked().columns.iter().copied().collect()
    }

    fn directions(&self) -> (bool, bool) {
        let asked = self.asked();
        (asked.own, asked.reversed)
    }
}

impl Blocks for Watch {
    fn block(&self, rows: &[usize], columns: &[usize]) -> Result<Matrix, String> {
        self.asked().columns.extend(columns);
        self.source.block(rows, columns)
    }

    fn own(&self, rows: &[usize]) -> Result<Vec<f32>, String> {
        self.asked().own = true;
        self.source.own(rows)
    }

    fn reversed(&self, rows: &[usize], columns: &[usize]) -> Result<Matrix, String> {
        self.asked().columns.extend(columns);
        self.asked().reversed = true;
        self.source.reversed(rows, columns)
    }
}
