//! The graph, its scheduler and its store, on toy values.

use std::{
    fs,
    path::Path,
    sync::{
        Arc, Barrier,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use proptest::{collection::vec, prelude::*};
use proxlab::internals::dag::{
    Graph, Key, Label, Memory, NodeId, Origin, Outcomes, Schedule, Store, Stored, Task,
};

use crate::samples::config;

#[derive(Debug, PartialEq)]
struct Number(u8);

impl Stored for Number {
    fn encode(&self) -> Vec<u8> {
        vec![self.0]
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        bytes.first().copied().map(Self)
    }
}

fn task(name: &str, number: impl serde::Serialize, inputs: &[NodeId]) -> Task<'static> {
    Task::new(Label::default(), Key::of(name, number), inputs)
}

fn run(graph: &Graph, cache: &Path) -> Outcomes {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    Schedule::new(graph, &Store::open(cache, "test")).run(&pool, usize::MAX / 2, |_| ()).unwrap()
}

#[test]
fn intermediates_are_shared_freed_early_and_skipped_when_cached() {
    static MADE: AtomicUsize = AtomicUsize::new(0);
    static ALIVE: AtomicUsize = AtomicUsize::new(0);
    struct Large(u8);
    impl Drop for Large {
        fn drop(&mut self) {
            ALIVE.fetch_sub(1, SeqCst);
        }
    }

    let mut graph = Graph::default();
    let mut targets = Vec::new();
    for (split, model) in (0..50u8).flat_map(|split| (0..3).map(move |model| (split, model))) {
        let large = graph.add(task("large", split, &[]), move |_| {
            MADE.fetch_add(1, SeqCst);
            assert!(ALIVE.fetch_add(1, SeqCst) < 4, "too many are alive");
            Ok(Large(split))
        });
        let fit = graph.add(task("fit", model, &[large.id()]), move |inputs| {
            Ok(Number(3 * inputs.get(large).0 + model))
        });
        graph.target(fit);
        targets.push(fit);
    }
    let cache = tempfile::tempdir().unwrap();
    for origin in [Origin::Computed, Origin::Cached] {
        let outcomes = run(&graph, cache.path());
        assert!((0..).zip(&targets).all(|(k, &target)| outcomes.get(target) == Ok(&Number(k))));
        assert_eq!((outcomes.count(origin), MADE.load(SeqCst), ALIVE.load(SeqCst)), (150, 50, 0));
    }
}

/// Counts the bytes that exist at once, and fails a node that takes them past the budget.
struct Meter {
    used: AtomicUsize,
    budget: AtomicUsize,
}

struct Bytes(Arc<Meter>, usize);

impl Bytes {
    fn take(meter: &Arc<Meter>, bytes: usize) -> Self {
        assert!(meter.used.fetch_add(bytes, SeqCst) + bytes <= meter.budget.load(SeqCst));
        Self(meter.clone(), bytes)
    }
}

impl Drop for Bytes {
    fn drop(&mut self) {
        self.0.used.fetch_sub(self.1, SeqCst);
    }
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn any_graph_ends_within_the_memory_budget(
        nodes in vec((0..100usize, 0..100usize, vec(1..6usize, 0..3)), 1..60),
        spare in 0..200usize,
    ) {
        let meter = Arc::new(Meter { used: 0.into(), budget: 0.into() });
        let (mut graph, mut ids) = (Graph::default(), Vec::new());
        for (number, (kept, working, back)) in nodes.into_iter().enumerate() {
            let inputs = Vec::from_iter(back.iter().filter_map(|&b| Some(ids[number.checked_sub(b)?])));
            let meter = &meter;
            let node = graph.add(task("node", number, &inputs).memory(Memory { kept, working }), move |_| {
                let (value, _scratch) = (Bytes::take(meter, kept), Bytes::take(meter, working));
                std::thread::sleep(Duration::from_micros(3 * working as u64));
                Ok(value)
            });
            let fit = graph.add(task("fit", (), &[node.id()]), |_| Ok(Number(0)));
            graph.target(fit);
            ids.push(node.id());
        }
        let cache = tempfile::tempdir().unwrap();
        let store = Store::open(cache.path(), "test");
        let schedule = Schedule::new(&graph, &store);
        let budget = schedule.least_memory() + spare;
        meter.budget.store(budget, SeqCst);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(6).build().unwrap();
        prop_assert_eq!(schedule.run(&pool, budget, |_| ()).unwrap().count(Origin::Computed), ids.len());
    }
}

#[test]
fn nodes_run_side_by_side_where_the_memory_allows() {
    let both = Barrier::new(2);
    let mut graph = Graph::default();
    for number in 0..2 {
        let task = task("large", number, &[]).memory(Memory { kept: 0, working: 100 });
        let node = graph.add(task, |_| Ok(Number(both.wait().is_leader().into())));
        graph.target(node);
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let cache = tempfile::tempdir().unwrap();
    let store = Store::open(cache.path(), "test");
    let schedule = Schedule::new(&graph, &store);
    assert_eq!(schedule.least_memory(), 100);
    assert_eq!(schedule.run(&pool, 200, |_| ()).unwrap().count(Origin::Computed), 2);
}

#[test]
fn a_failure_reaches_only_its_dependants() {
    let mut graph = Graph::default();
    let broken = graph.add(task("broken", (), &[]), |_| Err::<(), _>("why".into()));
    let dependant = graph.add(task("one", (), &[broken.id()]), |_| Ok(Number(1)));
    let bystander = graph.add(task("one", (), &[]), |_| Ok(Number(1)));
    graph.target(dependant);
    graph.target(bystander);
    let outcomes = run(&graph, tempfile::tempdir().unwrap().path());
    assert_eq!(outcomes.get(dependant).unwrap_err(), "why");
    assert_eq!(outcomes.get(bystander), Ok(&Number(1)));
}

#[test]
fn no_damage_to_a_pack_serves_a_wrong_value() {
    let cache = tempfile::tempdir().unwrap();
    let entries = [1u8, 2, 3].map(|k| (Key::of("entry", k), vec![k; k.into()]));
    let store = Store::open(cache.path(), "test");
    entries.iter().for_each(|(key, value)| store.put(*key, value.clone()));
    store.flush().unwrap();
    let pack = fs::read_dir(store.folder()).unwrap().next().unwrap().unwrap().path();
    let intact = fs::read(&pack).unwrap();

    let served = |bytes: &[u8]| {
        fs::write(&pack, bytes).unwrap();
        let store = Store::open(cache.path(), "test");
        let found = entries.iter().filter_map(|(key, value)| Some((store.get(*key)?, value)));
        found.inspect(|(found, value)| assert_eq!(&found, value)).count()
    };
    assert_eq!(served(&intact), 3);
    for place in 0..intact.len() {
        let mut flipped = intact.clone();
        flipped[place] ^= 1 << (place % 8);
        assert!(served(&flipped) < 3 && served(&intact[..place]) < 3, "at byte {place}");
    }
}
