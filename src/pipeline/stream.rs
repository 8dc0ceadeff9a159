//! The route for a model that holds no whole matrix. Its nodes are sources of blocks.

use std::sync::Arc;

use serde::Serialize;

use super::route::Route;
use crate::{
    dag::{Handle, Inputs, Key, Memory, Task},
    data::{Dataset, Kind, Objects},
    learn::{Learner, Streaming},
    proximity::{
        blocks::{Source, changed, diagonal, largest, stream_memory, symmetrized},
        compression::Compressed,
        correction::Correction,
        edit::Alignments,
        eigen::Eigen,
        nystroem::Spectrum,
        vectors::Measure,
    },
    spec::Preprocess,
};

/// The objects on which values are checked for being too small.
const SAMPLE: usize = 64;

pub type SourceNode = Handle<Source>;

/// Where models can do without a matrix, one is held only if the memory has room for this many:
/// itself and the two copies of its route.
pub const MATRICES: usize = 3;

/// Whether a model can do without the matrix. It must ask for that, unless no result depends on it.
pub fn can_stream(learner: &dyn Learner, preprocess: Preprocess, gives: Kind) -> bool {
    // A kernel's test rows are shifted as a whole where they would be negative.
    let is_exact = preprocess.is_direct() && gives != Kind::Kernel;
    preprocess.landmarks.is_some() || learner.streaming() == Streaming::Exactly && is_exact
}

/// Whether it does.
pub fn streams(
    learner: &dyn Learner,
    preprocess: Preprocess,
    data: &Dataset,
    memory: usize,
) -> bool {
    let objects = &data.part(preprocess.proximity.unwrap_or(0)).objects;
    preprocess.landmarks.is_some()
        || can_stream(learner, preprocess, objects.gives())
            && !matches!(objects, Objects::Categories(_))
            && data.exceeds(memory / MATRICES)
}

impl Route<'_, '_> {
    /// Of dissimilarities.
    pub fn into_blocks(mut self) -> SourceNode {
        let (Preprocess { symmetrize, correction, .. }, kind) =
            (self.preprocess, self.fold.data.objects.gives());
        let mut source = self.measured_blocks();
        if symmetrize {
            source = self.then("symmetrized blocks", (), source, |source| Ok(symmetrized(source)));
        }
        if kind == Kind::Dissimilarity {
            source = self.raised_blocks(source);
        }
        source = match correction {
            Correction::None => self.dissimilar_blocks(source, kind),
            Correction::Clip => {
                self.with_eigenvalues(source, kind, ("clip", |value| value.max(0.0)))
            }
            Correction::Flip => self.with_eigenvalues(source, kind, ("flip", f64::abs)),
            Correction::Square => {
                self.with_eigenvalues(source, kind, ("square", |value| value * value))
            }
            Correction::Shift => self.shifted_blocks(source, kind),
        };
        if kind != Kind::Dissimilarity {
            source = self.raised_blocks(source);
        }
        let objects = self.outer.objects();
        self.then("checked blocks", (), source, move |source| {
            let sample = Vec::from_iter((0..objects).step_by(objects.div_ceil(SAMPLE)));
            source.block(&sample, &sample)?.measured("dissimilarity").map(|_| source)
        })
    }

    fn measured_blocks(&mut self) -> SourceNode {
        let data = self.fold.data;
        let kept = match &data.objects {
            Objects::Vectors(vectors, measure) => {
                return self.of_vectors(vectors, Some(measure), ("blocks", 0), |vectors, basis| {
                    Ok(Arc::new(measure.prepared(vectors, basis)?) as Source)
                });
            }
            Objects::Strings(strings, _) => {
                strings.iter().map(|string| 4 * string.len() + size_of::<String>()).sum()
            }
            Objects::Bytes(contents) => contents.iter().map(Vec::len).sum(),
            _ => 0,
        };
        let task =
            Task::new(self.fold.shared_label("blocks"), Key::of("blocks", data.objects_key), &[]);
        self.graph.add(task.memory(Memory { kept, working: 0 }), |_| {
            Ok::<Source, _>(match &data.objects {
                Objects::Dissimilarities(matrix)
                | Objects::Similarities(matrix)
                | Objects::Kernel(matrix) => matrix.clone(),
                Objects::Mapped(matrix) => matrix.clone(),
                Objects::Strings(strings, costs) => Arc::new(Alignments::new(strings, costs)),
                Objects::Bytes(contents) => Arc::new(Compressed::new(contents)),
                Objects::Vectors(..) | Objects::Categories(_) => unreachable!("checked before"),
            })
        })
    }

    fn raised_blocks(&mut self, source: SourceNode) -> SourceNode {
        match self.preprocess.power {
            1.0 => source,
            power => self.then("power of blocks", power, source, move |source| {
                Ok(changed(source, move |_, _, d| f64::from(d).powf(power) as f32))
            }),
        }
    }

    fn dissimilar_blocks(&mut self, source: SourceNode, kind: Kind) -> SourceNode {
        let (objects, known) = (self.outer.objects(), self.largest);
        match kind {
            Kind::Similarity => {
                let memory = Memory { kept: 0, working: stream_memory(objects) };
                self.fitted("max − blocks", &[source.id()], memory, move |inputs, training| {
                    let source = Source::clone(&*inputs.get(source));
                    let max = known.map_or_else(|| largest(&*source, training), Ok)?;
                    Ok(changed(source, move |_, _, similarity| (max - similarity).max(0.0)))
                })
            }
            Kind::Kernel => self.then("distances of blocks", (), source, move |kernel| {
                let own = diagonal(&*kernel, objects)?;
                Ok(changed(kernel, move |i, j, value| {
                    (f64::from(own[i]) + f64::from(own[j]) - 2.0 * f64::from(value)).max(0.0) as f32
                }))
            }),
            _ => source,
        }
    }

    fn landmark_spectrum(&mut self, source: SourceNode, kind: Kind) -> (Handle<Spectrum>, usize) {
        let (objects, landmarks) = (
            self.outer.objects(),
            self.preprocess.landmarks.expect("only an approximate model has a correction here"),
        );
        let kept = Spectrum::memory(objects, landmarks);
        let memory = Memory {
            kept,
            working: Eigen::memory(landmarks.min(objects)) + 4 * stream_memory(objects),
        };
        let step = format!("spectrum from {landmarks} landmarks");
        let fit = move |inputs: &Inputs, training: &[usize]| {
            Spectrum::of(
                &**inputs.get(source),
                objects,
                training,
                landmarks,
                kind != Kind::Dissimilarity,
            )
        };
        (self.fitted(&step, &[source.id()], memory, fit), kept)
    }

    fn with_eigenvalues(
        &mut self,
        source: SourceNode,
        kind: Kind,
        (name, change): (&str, fn(f64) -> f64),
    ) -> SourceNode {
        let (spectrum, bytes) = self.landmark_spectrum(source, kind);
        self.fitted(
            name,
            &[spectrum.id()],
            Memory { kept: bytes, working: bytes },
            move |inputs, _| {
                Ok(Arc::new(
                    Measure::SquaredEuclidean
                        .prepared(&inputs.get(spectrum).vectors(change), &[])?,
                ) as Source)
            },
        )
    }

    /// Each training object's own kernel value rises, and with it its distance to all others.
    fn shifted_blocks(&mut self, source: SourceNode, kind: Kind) -> SourceNode {
        let ((spectrum, _), objects) = (self.landmark_spectrum(source, kind), self.outer.objects());
        let is_kernel = kind != Kind::Dissimilarity;
        let shifted = self.fitted(
            "shifted blocks",
            &[source.id(), spectrum.id()],
            Memory::default(),
            move |inputs, training| {
                let (mut rises, rise) =
                    (vec![0.0; objects], -inputs.get(spectrum).most_negative() as f32);
                training.iter().for_each(|&object| rises[object] = rise);
                Ok(changed(Source::clone(&*inputs.get(source)), move |i, j, value| {
                    match (is_kernel, i == j) {
                        (true, true) => value + rises[i],
                        (false, false) => value + rises[i] + rises[j],
                        _ => value,
                    }
                }))
            },
        );
        if is_kernel { self.dissimilar_blocks(shifted, Kind::Kernel) } else { shifted }
    }

    /// A source from another and from `arguments`, whichever objects train.
    fn then(
        &mut self,
        step: &str,
        arguments: impl Serialize,
        source: SourceNode,
        make: impl Fn(Source) -> Result<Source, String> + Send + Sync + 'static,
    ) -> SourceNode {
        let task = Task::new(self.outer.label(step), Key::of(step, arguments), &[source.id()]);
        self.graph.add(task, move |inputs| make(Source::clone(&*inputs.get(source))))
    }
}
