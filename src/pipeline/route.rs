//! The nodes that fit a route's steps on a fold and apply them.
//!
//! Equal nodes are merged by their keys. So a matrix that does not depend on the split is computed
//! once, and one eigendecomposition serves clip, flip, shift and the embedding.

use std::sync::Arc;

use itertools::Itertools;

use super::fold::Fold;
use crate::{
    dag::{Graph, Handle, Inputs, Key, Memory, NodeId, Stored, Task},
    data::Dataset,
    estimator::Prepared,
    learn::{Input, Streaming},
    proximity::Matrix,
    spec::Candidate,
    steps::{
        Basis, Data, Declaration, Fitted, FittedOn, Footprint, FromLargest, Link, Maxima, Route,
        Size, apply,
    },
};

/// Where models can do without a matrix, one is held only if the memory has room for this many:
/// itself and the two copies of its route.
pub const MATRICES: usize = 3;

/// True if a model can do without the matrix. It must ask for that, unless no result depends on it.
pub fn can_stream(Candidate { learner, preprocess, .. }: &Candidate) -> bool {
    let needs_matrix =
        || preprocess.routes.iter().flat_map(Route::declarations).any(|step| step.needs_matrix);
    preprocess.is_approximate()
        || learner.abilities().streaming == Streaming::Exactly && !needs_matrix()
}

/// True if a model's proximities are computed block by block, without a whole matrix.
pub fn streams(candidate: &Candidate, data: &Dataset, memory: usize) -> bool {
    candidate.preprocess.is_approximate()
        || data.exceeds(memory / MATRICES) && can_stream(candidate)
}

/// Adds routes to a graph.
pub struct Planner<'p, 'a> {
    pub graph: &'p mut Graph<'a>,
    /// Steps that read no labels are fitted on its training objects, and serve its inner folds too.
    pub outer: &'p Fold<'a>,
    /// The outer fold or an inner one. Steps that read labels are fitted on its training objects.
    pub fold: &'p Fold<'a>,
    /// True if each step's proximities are held as a matrix.
    pub holds: bool,
    /// If the data are similarities.
    pub maxima: Option<&'p Maxima<'a>>,
}

/// The nodes of a route, or of its first steps.
#[derive(Clone)]
pub struct RouteNodes {
    pub fitted: Vec<Handle<Arc<dyn Fitted>>>,
    pub output: Handle<Data>,
    /// The output and all nodes that it refers to. Its users list them, so that their memory counts.
    pub alive: Vec<NodeId>,
    size: Size,
}

/// The nodes of all that one model takes.
pub struct InputNodes {
    pub routes: Vec<RouteNodes>,
    input: Input,
    can_be_negative: bool,
}

impl InputNodes {
    pub fn ids(&self) -> Vec<NodeId> {
        self.routes.iter().flat_map(|route| &route.alive).copied().collect()
    }

    pub fn get(&self, inputs: &Inputs) -> Prepared {
        let data = self.routes.iter().map(|route| Data::clone(&inputs.get(route.output))).collect();
        Prepared { data, input: self.input, can_be_negative: self.can_be_negative }
    }
}

impl<'p, 'a> Planner<'p, 'a> {
    /// For an outer fold, with whole matrices.
    pub fn new(graph: &'p mut Graph<'a>, fold: &'p Fold<'a>) -> Self {
        Self { graph, outer: fold, fold, holds: true, maxima: None }
    }

    pub fn input(&mut self, Candidate { learner, preprocess, .. }: &Candidate) -> InputNodes {
        let (input, routes) = (learner.input(), &preprocess.routes);
        let nodes = if input == Input::Posteriors {
            vec![self.posteriors()]
        } else {
            routes.iter().map(|route| self.route(route)).collect()
        };
        InputNodes { routes: nodes, input, can_be_negative: Prepared::can_be_negative(routes) }
    }

    pub fn route(&mut self, route: &Route) -> RouteNodes {
        let data = self.fold.data.part(route.proximity);
        let size = data.size(if route.fits_on_all { data.labels.len() } else { self.outer.size() });
        let (holds, mut links) = (self.holds, route.links.clone());
        let key = Key::of("data", (data.objects.key, holds));
        let start = self.start("data", key, size, move || data.objects.data.clone().held_if(holds));
        // Most splits have the same largest similarity, and share one matrix if it is known beforehand.
        if let (Some(maxima), Some(first), 0, false) =
            (self.maxima, links.first_mut(), route.proximity, route.fits_on_all)
            && first.step.declaration().name == FromLargest::NAME
        {
            first.step = Arc::new(FromLargest(Some(maxima.within(&self.outer.sides().training))));
        }
        links.iter().fold(start, |before, link| self.link(route, before, link))
    }

    fn posteriors(&mut self) -> RouteNodes {
        let (posteriors, objects) = (&self.fold.data.posteriors, self.fold.objects());
        self.start("posteriors", Key::of("posteriors", posteriors), Size::default(), move || {
            Data::Features(Arc::new(Matrix::of_objects(objects, posteriors.len(), |i, class| {
                posteriors[class][i] as f32
            })))
        })
    }

    fn start(
        &mut self,
        name: &str,
        key: Key,
        size: Size,
        data: impl Fn() -> Data + Send + Sync + 'a,
    ) -> RouteNodes {
        let output =
            self.graph.add(Task::new(self.fold.shared_label(name), key, &[]), move |_| Ok(data()));
        RouteNodes { fitted: Vec::new(), output, alive: vec![output.id()], size }
    }

    /// Adds a node that fits the step, and one that applies it.
    fn link(
        &mut self,
        route: &Route,
        before: RouteNodes,
        Link { step, aside, form }: &Link,
    ) -> RouteNodes {
        let Declaration { name, fitted_on, is_costly, .. } = step.declaration();
        let (objects, classes) = (self.fold.objects(), &self.fold.data.classes);
        let fold = match fitted_on {
            FittedOn::Objects if !route.fits_on_all => Some(self.outer.clone()),
            FittedOn::Nothing | FittedOn::Objects => None,
            FittedOn::Labels | FittedOn::Class(_) => Some(self.fold.clone()),
        };
        let class = if let FittedOn::Class(label) = &fitted_on {
            classes.iter().position(|class| class == label)
        } else {
            None
        };
        let operation =
            Key::of("fit step", (format!("{step:?}"), fold.as_ref().map(|fold| fold.key), class));
        let holds = self.holds && form.is_proximities();
        let manner = if form.is_proximities() && !holds { " in blocks" } else { "" };
        let [fitting, applying] = [" (fit)", manner]
            .map(|part| fold.as_ref().unwrap_or(self.outer).label(format!("{name}{part}")));
        let basis = Arc::new(move || match (&fold, &fitted_on) {
            (Some(fold), _) => fold.sides().basis(&fitted_on, classes),
            (None, FittedOn::Objects) => [(0..objects).collect(), Vec::new()],
            (None, _) => Default::default(),
        });

        let Footprint { size, kept, working } = step.footprint(before.size);
        let other_form =
            aside.iter().fold(before.clone(), |before, link| self.link(route, before, link));
        let (step, fitted_on, its_basis) = (step.clone(), other_form.output, basis.clone());
        let task =
            Task::new(fitting, operation, &other_form.alive).memory(Memory { kept, working });
        let fitted = self.graph.add(task, move |inputs| {
            let [objects, labels] = its_basis();
            step.fit(&inputs.get(fitted_on), Basis { objects: &objects, labels: &labels })
        });

        let (matrix, input) = (if holds { Matrix::memory(objects) } else { 0 }, before.output);
        let mut alive = before.alive.into_iter().chain([fitted.id()]).collect_vec();
        // A copy for the store lives about as long as the computation.
        let memory =
            Memory { kept: matrix, working: if is_costly { working.max(matrix) } else { working } };
        let task = Task::new(applying, Key::of("apply step", holds), &alive).memory(memory);
        let output = self.graph.add(task, move |inputs| {
            apply(Arc::clone(&*inputs.get(fitted)), &inputs.get(input), objects, &basis()[0], holds)
        });
        if holds {
            alive.clear();
            if is_costly {
                self.graph.store(output);
            }
        }
        alive.push(output.id());
        RouteNodes {
            fitted: before.fitted.into_iter().chain([fitted]).collect(),
            output,
            alive,
            size,
        }
    }
}

/// Only a measure's whole matrix is stored.
impl Stored for Data {
    fn encode(&self) -> Vec<u8> {
        bytemuck::cast_slice(self.matrix().values()).to_vec()
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        let values: Vec<f32> = bytemuck::pod_collect_to_vec(bytes);
        Some(Self::Matrix(Arc::new(Matrix::from_columns(values.len().isqrt(), values))))
    }
}
