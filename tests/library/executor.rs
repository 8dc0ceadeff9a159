//! The graph, its scheduler and its store, on toy values.

use std::{
    fs,
    path::Path,
    sync::atomic::{AtomicUsize, Ordering::SeqCst},
};

use proxlab::dag::{Graph, Key, Origin, Outcomes, Schedule, Store, Stored};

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

fn run(graph: &Graph, cache: &Path) -> Outcomes {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    Schedule::new(graph, &Store::open(cache)).run(&pool, |_| ()).unwrap()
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
        let large = graph.add("".into(), Key::of("large", split), &[], move |_| {
            MADE.fetch_add(1, SeqCst);
            assert!(ALIVE.fetch_add(1, SeqCst) < 4, "too many are alive");
            Ok(Large(split))
        });
        let fit = graph.add("".into(), Key::of("fit", model), &[large.id()], move |inputs| {
            Ok(Number(3 * inputs.get(large).0 + model))
        });
        graph.target(fit, 1);
        targets.push(fit);
    }
    let cache = tempfile::tempdir().unwrap();
    for origin in [Origin::Computed, Origin::Cached] {
        let outcomes = run(&graph, cache.path());
        assert!((0..).zip(&targets).all(|(k, &target)| outcomes.get(target) == Ok(&Number(k))));
        assert_eq!((outcomes.count(origin), MADE.load(SeqCst), ALIVE.load(SeqCst)), (150, 50, 0));
    }
}

#[test]
fn a_failure_reaches_only_its_dependants() {
    let mut graph = Graph::default();
    let broken = graph.add("".into(), Key::of("broken", ()), &[], |_| Err::<(), _>("why".into()));
    let dependant = graph.add("".into(), Key::of("one", ()), &[broken.id()], |_| Ok(Number(1)));
    let bystander = graph.add("".into(), Key::of("one", ()), &[], |_| Ok(Number(1)));
    graph.target(dependant, 1);
    graph.target(bystander, 1);
    let outcomes = run(&graph, tempfile::tempdir().unwrap().path());
    assert_eq!(outcomes.get(dependant).unwrap_err(), "why");
    assert_eq!(outcomes.get(bystander), Ok(&Number(1)));
}

#[test]
fn no_damage_to_a_pack_serves_a_wrong_value() {
    let cache = tempfile::tempdir().unwrap();
    let entries = [1u8, 2, 3].map(|k| (Key::of("entry", k), vec![k; k.into()]));
    let store = Store::open(cache.path());
    entries.iter().for_each(|(key, value)| store.put(*key, value.clone()));
    store.flush().unwrap();
    let pack = fs::read_dir(store.folder()).unwrap().next().unwrap().unwrap().path();
    let intact = fs::read(&pack).unwrap();

    let served = |bytes: &[u8]| {
        fs::write(&pack, bytes).unwrap();
        let store = Store::open(cache.path());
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
