//! Runs the nodes that the missing targets need, on rayon, earliest ready node first.

use std::{
    any::Any,
    cmp::Reverse,
    collections::BinaryHeap,
    io,
    panic::{self, AssertUnwindSafe},
    sync::{
        Mutex, MutexGuard,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    time::{Duration, Instant},
};

use super::{
    Graph, Handle, Inputs, Store,
    graph::{Node, Value},
};

/// How often progress is reported, and so the most finished work that a killed run loses.
const TICK: Duration = Duration::from_millis(500);

/// Why a node, or an input of it, gave no value.
pub type Failure = String;

/// Where a target's outcome came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Computed,
    Cached,
    Failed,
}

/// How far the missing targets are.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    pub done: usize,
    pub total: usize,
    pub weight_done: u64,
    pub weight_total: u64,
}

/// The outcome of each target.
pub struct Outcomes {
    values: Vec<Option<Result<Value, Failure>>>,
    origins: Vec<Origin>,
}

impl Outcomes {
    /// # Panics
    /// If the node is no target.
    pub fn get<T: Any>(&self, target: Handle<T>) -> Result<&T, &Failure> {
        let outcome = self.values[target.id].as_ref().expect("a target has an outcome");
        outcome.as_ref().map(|value| value.downcast_ref().expect("a handle has its node's type"))
    }

    pub fn count(&self, origin: Origin) -> usize {
        self.origins.iter().filter(|&&other| other == origin).count()
    }
}

/// A graph with its cached targets read, and the rest ready to run.
pub struct Schedule<'a> {
    nodes: &'a [Node<'a>],
    store: &'a Store,
    /// Whether each node has to run.
    needed: Vec<bool>,
    /// The needed nodes that read each node.
    dependants: Vec<Vec<usize>>,
    state: Mutex<State>,
    stopped: AtomicBool,
}

struct State {
    values: Vec<Option<Result<Value, Failure>>>,
    unfinished_inputs: Vec<usize>,
    unfinished_dependants: Vec<usize>,
    ready: BinaryHeap<Reverse<usize>>,
    progress: Progress,
}

impl<'a> Schedule<'a> {
    /// Finds out what is missing, and computes nothing.
    pub fn new(graph: &'a Graph<'a>, store: &'a Store) -> Self {
        let nodes = &graph.nodes[..];
        let cached = |node: &Node| node.target_weight.and_then(|_| load(node, store)).map(Ok);
        let values: Vec<_> = nodes.iter().map(cached).collect();

        let mut needed = vec![false; nodes.len()];
        let mut dependants = vec![Vec::new(); nodes.len()];
        let mut unfinished_inputs = vec![0; nodes.len()];
        let mut progress = Progress::default();
        for (id, node) in nodes.iter().enumerate().rev() {
            let wanted = node.target_weight.is_some() || !dependants[id].is_empty();
            if !wanted || values[id].is_some() {
                continue;
            }
            needed[id] = true;
            for &input in node.inputs.iter().filter(|&&input| values[input].is_none()) {
                dependants[input].push(id);
                unfinished_inputs[id] += 1;
            }
            if let Some(weight) = node.target_weight {
                progress.total += 1;
                progress.weight_total += weight;
            }
        }

        let ready = (0..nodes.len()).filter(|&id| needed[id] && unfinished_inputs[id] == 0);
        let state = Mutex::new(State {
            ready: ready.map(Reverse).collect(),
            unfinished_dependants: dependants.iter().map(Vec::len).collect(),
            unfinished_inputs,
            values,
            progress,
        });
        Self { nodes, store, needed, dependants, state, stopped: AtomicBool::new(false) }
    }

    pub fn will_run<T>(&self, node: Handle<T>) -> bool {
        self.needed[node.id]
    }

    pub fn progress(&self) -> Progress {
        self.state().progress
    }

    /// Runs on `pool`, while this thread saves finished values and calls `report`.
    /// A failing node fails only its dependants; a store that can't be written stops the run.
    pub fn run(
        self,
        pool: &rayon::ThreadPool,
        mut report: impl FnMut(Progress),
    ) -> io::Result<Outcomes> {
        self.store.flush()?;
        // Nothing is ever sent: the channel closes when the last task drops its sender.
        let (alive, all_done) = mpsc::channel();
        pool.in_place_scope(|scope| {
            let ready = self.state().ready.len();
            self.spawn(scope, ready, &alive);
            drop(alive);
            while all_done.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                self.store.flush().inspect_err(|_| self.stopped.store(true, Ordering::Relaxed))?;
                report(self.progress());
            }
            self.store.flush()
        })?;

        let State { values, .. } = self.state.into_inner().expect("no panic under the lock");
        let targets = (0..values.len()).filter(|&id| self.nodes[id].target_weight.is_some());
        let origins = targets.map(|id| match values[id] {
            Some(Ok(_)) if self.needed[id] => Origin::Computed,
            Some(Ok(_)) => Origin::Cached,
            _ => Origin::Failed,
        });
        Ok(Outcomes { origins: origins.collect(), values })
    }

    /// Spawns a task for each node that became ready. A task runs whichever ready node is earliest
    /// when it starts, so the order is ours and no worker ever waits.
    fn spawn<'s>(&'s self, scope: &rayon::Scope<'s>, count: usize, alive: &mpsc::Sender<()>) {
        for _ in 0..count {
            let alive = alive.clone();
            scope.spawn(move |scope| {
                if !self.stopped.load(Ordering::Relaxed) {
                    let (id, inputs) = self.start_next();
                    let outcome = inputs.and_then(|inputs| self.evaluate(id, &inputs));
                    self.spawn(scope, self.finish(id, outcome), &alive);
                }
            });
        }
    }

    fn start_next(&self) -> (usize, Result<Inputs, Failure>) {
        let mut state = self.state();
        let Reverse(id) = state.ready.pop().expect("one task per ready node");
        let inputs = self.nodes[id].inputs.iter().map(|&input| {
            Ok((input, state.values[input].clone().expect("a ready node has its inputs")?))
        });
        (id, inputs.collect::<Result<_, _>>().map(Inputs))
    }

    fn evaluate(&self, id: usize, inputs: &Inputs) -> Result<Value, Failure> {
        let node = &self.nodes[id];
        // Stored intermediates are large, so they are read only when their turn comes.
        if let Some(value) = load(node, self.store) {
            tracing::info!("{}: read from the cache", node.label);
            return Ok(value);
        }
        let start = Instant::now();
        let value = panic::catch_unwind(AssertUnwindSafe(|| (node.compute)(inputs)))
            .unwrap_or_else(|payload| Err(describe_panic(&*payload)))
            .inspect_err(|failure| tracing::info!("{}: failed: {failure}", node.label))?;
        tracing::info!("{}: computed in {:.1?}", node.label, start.elapsed());
        if let Some(codec) = node.codec {
            self.store.put(node.key, (codec.encode)(&value));
        }
        Ok(value)
    }

    /// Records an outcome, frees the inputs that nobody needs now, and counts newly ready nodes.
    fn finish(&self, id: usize, outcome: Result<Value, Failure>) -> usize {
        let node = &self.nodes[id];
        let mut state = self.state();
        state.values[id] = Some(outcome);
        if let Some(weight) = node.target_weight {
            state.progress.done += 1;
            state.progress.weight_done += weight;
        }
        for &input in node.inputs.iter().filter(|&&i| self.nodes[i].target_weight.is_none()) {
            state.unfinished_dependants[input] -= 1;
            if state.unfinished_dependants[input] == 0 {
                state.values[input] = None;
            }
        }
        let ready_before = state.ready.len();
        for &dependant in &self.dependants[id] {
            state.unfinished_inputs[dependant] -= 1;
            if state.unfinished_inputs[dependant] == 0 {
                state.ready.push(Reverse(dependant));
            }
        }
        state.ready.len() - ready_before
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no panic under the lock")
    }
}

fn load(node: &Node, store: &Store) -> Option<Value> {
    (node.codec?.decode)(&store.get(node.key)?)
}

fn describe_panic(payload: &(dyn Any + Send)) -> Failure {
    let literal = payload.downcast_ref::<&str>().copied();
    let message = literal.or_else(|| payload.downcast_ref::<String>().map(String::as_str));
    format!("panicked: {}", message.unwrap_or("no message"))
}
