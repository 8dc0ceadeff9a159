//! Runs the nodes that the missing targets need, on rayon: the earliest ready node first, as soon
//! as there is a thread and memory for it.

use std::{
    any::Any,
    cmp::Reverse,
    collections::BinaryHeap,
    io,
    panic::{self, AssertUnwindSafe},
    sync::{
        Arc, Mutex, MutexGuard,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    time::{Duration, Instant},
};

use rayon::prelude::*;

use super::{
    Cancel, Failure, Graph, Inputs, Key, NodeId, Origin, Outcomes, Store,
    graph::{Label, Node, Value},
    memory::Ledger,
    timings::{Estimate, Timings},
};

/// How often progress is reported, and at most how often finished values are saved.
const TICK: Duration = Duration::from_millis(500);
/// Unsaved values wait a twentieth of the time so far, so that a long run leaves few files, but no
/// longer than this and only up to these bytes.
const MOST_UNSAVED: (Duration, usize) = (Duration::from_secs(60), 16 << 20);

/// How far a run is with the fits that the cache lacked.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    /// The fits that have ended.
    pub done: usize,
    /// The fits to compute, inner ones too.
    pub total: usize,
    /// The time until all have ended.
    pub left: Estimate,
}

/// A graph with its cached targets read, and the rest ready to run.
pub struct Schedule<'a> {
    nodes: &'a [Node<'a>],
    store: &'a Store,
    /// Whether each node has to run.
    needed: Vec<bool>,
    /// The needed nodes that read each node.
    dependants: Vec<Vec<usize>>,
    state: Mutex<State<'a>>,
    stopped: AtomicBool,
    cancel: Cancel,
}

struct State<'a> {
    values: Vec<Option<Result<Value, Failure>>>,
    unfinished_inputs: Vec<usize>,
    unfinished_dependants: Vec<usize>,
    ready: BinaryHeap<Reverse<usize>>,
    idle_threads: usize,
    ledger: Ledger,
    /// How long each node took to compute, if it was computed.
    times: Vec<Option<Duration>>,
    timings: Timings<'a>,
    progress: Progress,
}

impl<'a> Schedule<'a> {
    /// Finds out what is missing, and computes nothing.
    pub fn new(graph: &'a Graph<'a>, store: &'a Store) -> Self {
        let nodes = &graph.nodes[..];
        let cached = |node: &Node| match (node.is_target, node.is_returned) {
            (false, _) => None,
            (true, true) => load(node, node.key, store).map(Ok),
            (true, false) => store.contains(node.key).then(|| Ok(Arc::new(()) as Value)),
        };
        let values: Vec<_> = nodes.par_iter().map(cached).collect();

        let mut needed = vec![false; nodes.len()];
        let mut dependants = vec![Vec::new(); nodes.len()];
        let mut unfinished_inputs = vec![0; nodes.len()];
        let (mut progress, mut timings) = (Progress::default(), Timings::default());
        for (id, node) in nodes.iter().enumerate().rev() {
            let wanted = node.is_target || !dependants[id].is_empty();
            if !wanted || values[id].is_some() {
                continue;
            }
            needed[id] = true;
            for &input in node.inputs.iter().filter(|&&input| values[input].is_none()) {
                dependants[input].push(id);
                unfinished_inputs[id] += 1;
            }
            progress.total += usize::from(node.is_target);
            timings.of(&node.label).unfinished += 1;
        }

        let ready = (0..nodes.len()).filter(|&id| needed[id] && unfinished_inputs[id] == 0);
        let state = Mutex::new(State {
            ready: ready.map(Reverse).collect(),
            unfinished_dependants: dependants.iter().map(Vec::len).collect(),
            unfinished_inputs,
            idle_threads: 0,
            ledger: Ledger::new(nodes, &needed, &dependants),
            times: vec![None; nodes.len()],
            values,
            timings,
            progress,
        });
        Self {
            nodes,
            store,
            needed,
            dependants,
            state,
            stopped: AtomicBool::new(false),
            cancel: Cancel::default(),
        }
    }

    pub fn will_run(&self, node: NodeId) -> bool {
        self.needed[node.0]
    }

    /// The keys of the targets that will run.
    pub fn missing(&self) -> Vec<Key> {
        self.to_run().filter(|node| node.is_target).map(|node| node.key).collect()
    }

    /// Whether a value that is worth storing has to be computed on the way to the targets.
    pub fn lacks_intermediates(&self) -> bool {
        self.to_run().any(|node| node.is_intermediate() && !self.store.contains(node.key))
    }

    fn to_run(&self) -> impl Iterator<Item = &Node<'a>> {
        self.nodes.iter().zip(&self.needed).filter(|(_, needed)| **needed).map(|(node, _)| node)
    }

    pub fn progress(&self) -> Progress {
        let state = self.state();
        Progress { left: state.timings.estimate(), ..state.progress }
    }

    /// The bytes that the nodes take when they run one at a time.
    pub fn least_memory(&self) -> usize {
        self.state().ledger.peak()
    }

    /// The node at which the run takes its [`least_memory`](Self::least_memory).
    pub fn peak_node(&self) -> Option<&Label<'a>> {
        self.state().ledger.peak_node().map(|id| &self.nodes[id].label)
    }

    /// The time that the missing nodes would take on one thread, judging by the like nodes in a
    /// run of the graph `trial`.
    pub fn estimate(self, trial: &Graph<'a>, outcomes: &Outcomes) -> Duration {
        let timings = &mut self.state().timings;
        for (node, &time) in trial.nodes.iter().zip(&outcomes.times) {
            timings.of(&node.label).record(time);
        }
        timings.estimate().time
    }

    /// Runs on `pool`, while this thread saves finished values and calls `report`. The nodes stay
    /// within `memory` bytes, or within [`least_memory`](Self::least_memory) if that is more.
    /// A failing node fails only its dependants; a store that can't be written stops the run.
    /// If the pool's [`Cancel`] stops it, the targets that are left fail.
    pub fn run(
        mut self,
        pool: &rayon::ThreadPool,
        memory: usize,
        mut report: impl FnMut(Progress),
    ) -> io::Result<Outcomes> {
        self.store.flush()?;
        self.cancel = pool.install(Cancel::current);
        // Nothing is ever sent: the channel closes when the last task drops its sender.
        let (alive, all_done) = mpsc::channel();
        pool.in_place_scope(|scope| {
            let mut state = self.state();
            (state.idle_threads, state.ledger.budget) = (pool.current_num_threads(), memory);
            self.spawn(scope, state, &alive);
            drop(alive);
            let (start, mut saved) = (Instant::now(), Instant::now());
            while all_done.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                if saved.elapsed() > MOST_UNSAVED.0.min(start.elapsed() / 20)
                    || self.store.pending_bytes() > MOST_UNSAVED.1
                {
                    self.store
                        .flush()
                        .inspect_err(|_| self.stopped.store(true, Ordering::Relaxed))?;
                    saved = Instant::now();
                }
                report(self.progress());
            }
            self.store.flush()
        })?;

        let State { mut values, times, .. } =
            self.state.into_inner().expect("no panic under the lock");
        let targets = (0..values.len()).filter(|&id| self.nodes[id].is_target);
        let origins =
            targets.map(|id| match values[id].get_or_insert_with(|| Err("cancelled".into())) {
                Ok(_) if times[id].is_some() => Origin::Computed,
                Ok(_) => Origin::Cached,
                Err(_) => Origin::Failed,
            });
        Ok(Outcomes { origins: origins.collect(), values, times })
    }

    /// Starts what can start. A node is spawned only once it has its thread and its memory, so the
    /// order is ours and no worker ever waits.
    fn spawn<'s>(
        &'s self,
        scope: &rayon::Scope<'s>,
        mut state: MutexGuard<State<'a>>,
        alive: &mpsc::Sender<()>,
    ) {
        while let Some(&Reverse(id)) = state.ready.peek()
            && state.idle_threads > 0
            && !self.stopped.load(Ordering::Relaxed)
            && !self.cancel.is_cancelled()
            && state.ledger.admit(id, self.nodes[id].memory)
        {
            state.ready.pop();
            state.idle_threads -= 1;
            let inputs = self.nodes[id].inputs.iter().map(|&input| {
                Ok((input, state.values[input].clone().expect("a ready node has its inputs")?))
            });
            let (inputs, alive) = (inputs.collect::<Result<_, _>>(), alive.clone());
            scope.spawn(move |scope| {
                let outcome = inputs.and_then(|inputs| self.evaluate(id, &Inputs(inputs)));
                self.spawn(scope, self.finish(id, outcome), &alive);
            });
        }
    }

    /// The node's value, and the time that it took unless it was read from the store.
    fn evaluate(&self, id: usize, inputs: &Inputs) -> Result<(Value, Option<Duration>), Failure> {
        let node = &self.nodes[id];
        let save = |value: &Value, keys: &[Key]| {
            if let Some(codec) = node.codec {
                keys.iter().for_each(|&key| self.store.put(key, (codec.encode)(value)));
            }
        };
        let keys: Vec<Key> =
            [node.key].into_iter().chain(node.alias.as_ref().map(|alias| alias(inputs))).collect();
        // Stored intermediates are large, so they are read only when their turn comes.
        for (place, &key) in keys.iter().enumerate() {
            if let Some(value) = load(node, key, self.store) {
                tracing::info!("{}: read from the cache", node.label);
                save(&value, &keys[..place]);
                return Ok((value, None));
            }
        }
        let start = Instant::now();
        let value = panic::catch_unwind(AssertUnwindSafe(|| (node.compute)(inputs)))
            .unwrap_or_else(|payload| Err(describe_panic(&*payload)))
            .inspect_err(|failure| tracing::info!("{}: failed: {failure}", node.label))?;
        let time = start.elapsed();
        tracing::info!("{}: computed in {time:.1?}", node.label);
        save(&value, &keys);
        Ok((value, Some(time)))
    }

    /// Records an outcome, frees the inputs that nobody needs now, and finds the newly ready nodes.
    fn finish(
        &self,
        id: usize,
        outcome: Result<(Value, Option<Duration>), Failure>,
    ) -> MutexGuard<'_, State<'a>> {
        let node = &self.nodes[id];
        let mut state = self.state();
        let time = outcome.as_ref().ok().and_then(|(_, time)| *time);
        state.times[id] = time;
        state.values[id] =
            Some(outcome.map(|(value, _)| if node.is_returned { value } else { Arc::new(()) }));
        state.idle_threads += 1;
        state.ledger.finish(id, node.memory);
        state.progress.done += usize::from(node.is_target);
        let kind = state.timings.of(&node.label);
        kind.unfinished -= 1;
        kind.record(time);
        for &input in node.inputs.iter().filter(|&&i| !self.nodes[i].is_target) {
            state.unfinished_dependants[input] -= 1;
            if state.unfinished_dependants[input] == 0 {
                state.values[input] = None;
                state.ledger.free(input);
            }
        }
        for &dependant in &self.dependants[id] {
            state.unfinished_inputs[dependant] -= 1;
            if state.unfinished_inputs[dependant] == 0 {
                state.ready.push(Reverse(dependant));
            }
        }
        state
    }

    fn state(&self) -> MutexGuard<'_, State<'a>> {
        self.state.lock().expect("no panic under the lock")
    }
}

fn load(node: &Node, key: Key, store: &Store) -> Option<Value> {
    (node.codec?.decode)(&store.get(key)?)
}

fn describe_panic(payload: &(dyn Any + Send)) -> Failure {
    let literal = payload.downcast_ref::<&str>().copied();
    let message = literal.or_else(|| payload.downcast_ref::<String>().map(String::as_str));
    format!("panicked: {}", message.unwrap_or("no message"))
}
