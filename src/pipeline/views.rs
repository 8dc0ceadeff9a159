//! The nodes that reduce a data set to what the figures of it show. They see all objects at once,
//! and nothing of theirs reaches a fit.

use itertools::Itertools;

use super::{Experiment, Resources, fold::Fold, resources::Demand, route::Planner};
use crate::{
    dag::{Graph, Handle, Inputs, Key, Memory, NodeId, Schedule, Store, Task},
    data::{Dataset, Kind},
    learn::members_by_class,
    problem::Result,
    proximity::{
        Matrix,
        eigen::Eigen,
        ranks::{rank_changes, rank_error, ranks},
    },
    results::{LANDMARKS, PICTURE_SIDE, View, ViewData, ViewName, Wanted, class_order},
    spec::exhibits::{Aspect, Subject},
    steps::{Axes, Data, Form, Route},
};

pub struct Views<'a> {
    experiment: &'a Experiment<'a>,
    graph: Graph<'a>,
    nodes: Vec<(ViewName, Handle<ViewData>)>,
}

/// A subject with its data.
struct Seen<'a> {
    subject: &'a Subject,
    fold: Fold<'a>,
}

impl<'a> Views<'a> {
    /// Leaves out those whose data are absent.
    pub fn new(experiment: &'a Experiment<'a>, wanted: impl Iterator<Item = Wanted<'a>>) -> Self {
        let seen = |subject: &'a Subject| {
            let data = experiment.data_of(&subject.dataset)?;
            Some(Seen { subject, fold: Fold::whole(&subject.dataset, data, 0) })
        };
        let mut graph = Graph::default();
        let nodes = wanted.unique_by(|wanted| wanted.name()).filter_map(|wanted| {
            let node = seen(wanted.subject)?.view(&mut graph, wanted.aspect, seen(wanted.first))?;
            graph.target(node);
            Some((wanted.name(), node))
        });
        Self { experiment, nodes: nodes.collect(), graph }
    }

    pub(super) fn least_memory(&self, store: &Store) -> usize {
        Schedule::new(&self.graph, store).least_memory()
    }

    /// The views, and what kept the others from being made.
    pub fn run(self, resources: Resources) -> Result<(Vec<View>, Vec<String>)> {
        let demand =
            Demand { of_data: self.experiment.memory(), saving: "draw no figure of these data" };
        let outcomes = resources.run(&self.graph, demand, |_| ())?;
        let view = |(name, node): (ViewName, _)| match outcomes.get::<ViewData>(node) {
            Ok(content) => Ok(View { name, content: content.clone() }),
            Err(failure) => Err(format!("{}: {failure}", name.dataset)),
        };
        Ok(self.nodes.into_iter().map(view).partition_result())
    }
}

/// The route to the data from which an `aspect` of the `subject` is drawn.
pub(super) fn route(subject: &Subject, aspect: Aspect) -> Route {
    const USER: &str = "this figure";
    let mut route = subject.route.clone();
    match aspect {
        Aspect::Features => {}
        Aspect::KernelDistances => route.convert(Form::Kernel, USER),
        Aspect::Spectrum => [Form::Kernel, Form::Embedded(Axes::ALL)]
            .into_iter()
            .for_each(|form| route.convert(form, USER)),
        Aspect::Embedding => {
            route.convert(Form::Dissimilarities, USER);
            route.expect_symmetry(USER);
        }
        _ => route.convert_to_proximities(USER),
    }
    route
}

impl<'a> Seen<'a> {
    fn view(
        &self,
        graph: &mut Graph<'a>,
        aspect: Aspect,
        first: Option<Self>,
    ) -> Option<Handle<ViewData>> {
        let data = self.fold.data;
        Some(match aspect {
            Aspect::Matrix | Aspect::Ranks => {
                let node = if aspect == Aspect::Ranks {
                    self.ranks(graph)
                } else {
                    self.data(graph, aspect).0
                };
                self.add(graph, "picture", &[node.id()], 0, move |inputs| {
                    let matrix = inputs.get(node).matrix().clone();
                    Ok(picture(data, |i, j| matrix.get(i, j), None))
                })
            }
            Aspect::RankChanges | Aspect::RankErrors => {
                let (before, after) = (first?.ranks(graph), self.ranks(graph));
                let memory = Matrix::memory(self.fold.objects());
                let is_drawn = aspect == Aspect::RankChanges;
                self.add(
                    graph,
                    if is_drawn { "rank changes" } else { "rank error" },
                    &[before.id(), after.id()],
                    memory,
                    move |inputs| {
                        let changes =
                            rank_changes(inputs.get(before).matrix(), inputs.get(after).matrix());
                        let error = rank_error(&changes);
                        Ok(if is_drawn {
                            picture(data, |i, j| changes.get(i, j), Some(error))
                        } else {
                            ViewData::RankError(error)
                        })
                    },
                )
            }
            Aspect::KernelDistances => {
                let (kernel, _) = self.data(graph, aspect);
                self.add(graph, "implied distances", &[kernel.id()], 0, move |inputs| {
                    let k = inputs.get(kernel).matrix().clone();
                    Ok(picture(data, |i, j| k.get(i, i) - 2.0 * k.get(i, j) + k.get(j, j), None))
                })
            }
            Aspect::Spectrum => {
                let (embedding, alive) = self.data(graph, aspect);
                self.add(graph, "spectrum", &alive, 0, move |inputs| {
                    Ok(ViewData::Eigenvalues(inputs.get(embedding).embedded().spectrum()))
                })
            }
            Aspect::Embedding => self.plane(graph),
            Aspect::Features => {
                let vectors = data.objects.data.vectors();
                self.add(graph, "features", &[], 0, |_| {
                    Ok(ViewData::Points(vectors.rows().map(|row| [row[0], row[1]]).collect()))
                })
            }
        })
    }

    /// The node of the data for an `aspect`, and all that it keeps alive.
    fn data(&self, graph: &mut Graph<'a>, aspect: Aspect) -> (Handle<Data>, Vec<NodeId>) {
        let nodes = Planner::new(graph, &self.fold).route(&route(self.subject, aspect));
        (nodes.output, nodes.alive)
    }

    fn ranks(&self, graph: &mut Graph<'a>) -> Handle<Data> {
        let ((matrix, _), sense) =
            (self.data(graph, Aspect::Ranks), self.subject.route.sense != Kind::Dissimilarity);
        let task =
            Task::new(self.fold.shared_label("ranks"), Key::of("ranks", sense), &[matrix.id()]);
        let memory = Memory { kept: Matrix::memory(self.fold.objects()), working: 0 };
        graph.add(task.memory(memory), move |inputs| {
            Ok(Data::Matrix(ranks(inputs.get(matrix).matrix(), sense).into()))
        })
    }

    /// Classical scaling of the dissimilarities that a median model would get.
    fn plane(&self, graph: &mut Graph<'a>) -> Handle<ViewData> {
        let ((matrix, _), objects) = (self.data(graph, Aspect::Embedding), self.fold.objects());
        let landmarks = self.fold.with_train_size(Some(objects.min(LANDMARKS)));
        let size = landmarks.size();
        let memory = 2 * objects * size * size_of::<f64>() + Eigen::memory(size);
        self.add(graph, "plane", &[matrix.id()], memory, move |inputs| {
            let (mut scaling, sides) = (Route::start(Kind::Dissimilarity, None), landmarks.sides());
            scaling.convert(Form::Embedded(Axes::ALL), "");
            let scaled = scaling.fit(
                Data::clone(&inputs.get(matrix)),
                objects,
                &|on| sides.basis(on, &[]),
                false,
            )?;
            Ok(ViewData::Points(scaled.output.embedded().plane()))
        })
    }

    fn add(
        &self,
        graph: &mut Graph<'a>,
        step: &str,
        inputs: &[NodeId],
        working: usize,
        make: impl Fn(&Inputs) -> Result<ViewData, String> + Send + Sync + 'a,
    ) -> Handle<ViewData> {
        let task = Task::new(
            self.fold.shared_label(step),
            Key::of(step, self.fold.data.named_key()),
            inputs,
        );
        graph.add(task.memory(Memory { kept: 0, working }), make)
    }
}

fn picture(
    data: &Dataset,
    entry: impl Fn(usize, usize) -> f32,
    rank_error: Option<f64>,
) -> ViewData {
    let (objects, members) = (data.labels.len(), members_by_class(0.., &data.labels));
    let order = class_order(&data.classes).into_iter().map(|class| members[class].clone()).concat();
    let side = objects.min(PICTURE_SIDE);
    let block = |place| &order[place * objects / side..(place + 1) * objects / side];
    let mut values = vec![0.0; side * side];
    for (column, row) in (0..side).cartesian_product(0..side) {
        let pairs = block(column).iter().cartesian_product(block(row));
        let sum: f64 = pairs.map(|(&j, &i)| f64::from(entry(i, j))).sum();
        let mean = sum / (block(row).len() * block(column).len()) as f64;
        values[row * side + column] = (mean as f32).clamp(f32::MIN, f32::MAX);
    }
    ViewData::Picture { values, rank_error }
}
