//! A learner from outside, whose fits panic or fail, in a whole pipeline.

use std::{
    fs,
    sync::atomic::{AtomicUsize, Ordering::SeqCst},
    time::SystemTime,
};

use proxlab::internals::{
    dag::{Origin, Store},
    learn::{Input, Learner, Model, Parameter, Registry, Setting, Training, median::Method},
    pipeline::{Experiment, Extent, Plan, Resources},
    report::Report,
    results::Results,
    spec::Spec,
};

/// Panics in its first fit, fails in its second, and then works.
struct Flaky(AtomicUsize);

impl Learner for Flaky {
    fn name(&self) -> &'static str {
        "flaky"
    }

    fn parameters(&self) -> Vec<Parameter> {
        Method::Npc.parameters()
    }

    fn input(&self) -> Input {
        Input::Dissimilarities
    }

    fn fingerprint(&self) -> String {
        "1".into()
    }

    fn fit(
        &self,
        training: &Training,
        setting: &Setting,
        seed: u64,
    ) -> Result<Box<dyn Model>, String> {
        match self.0.fetch_add(1, SeqCst) {
            0 => panic!("out of luck"),
            1 => Err("gave up".into()),
            _ => Method::Npc.fit(training, setting, seed),
        }
    }
}

#[test]
fn a_fit_fails_alone_and_only_it_is_tried_again() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("spec.toml");
    let text = "dataset = [{ name = 'voting' }]\nmodel = [{ type = 'flaky' }, { type = 'mnpc' }]";
    fs::write(&path, text).unwrap();
    let spec = Spec::read(&path, &[], &Registry::default().with(Flaky(0.into()))).unwrap();
    let experiment = Experiment::load(&spec, 1 << 28).unwrap();
    let plan = Plan::new(&experiment, Extent::Whole);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let run = || {
        let resources =
            Resources { store: &Store::open(folder.path(), "test"), pool: &pool, memory: 1 << 30 };
        let outcomes = plan.run(resources, |_| ()).unwrap();
        let results =
            Results::new(&spec, &plan.collect(&outcomes), Default::default(), SystemTime::now());
        let counts = [Origin::Computed, Origin::Cached, Origin::Failed].map(|o| outcomes.count(o));
        (counts, Report::new(&spec, &results, &pool).for_terminal)
    };

    let (counts, table) = run();
    assert_eq!(counts, [18, 0, 2]);
    assert!(table.contains("2 of 10 failed"), "{table}");
    assert!(table.contains("voting, flaky failed: panicked: out of luck."), "{table}");
    let (counts, table) = run();
    assert_eq!(counts, [2, 18, 0]);
    assert!(!table.contains("failed"), "{table}");
}
