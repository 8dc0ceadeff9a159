//! Which objects a fit trains on and which it is tested on.
//!
//! This is the only source of labels for whatever is fitted, and it gives the training objects' alone.

use std::sync::Arc;

use crate::{
    dag::{Key, Label},
    data::Dataset,
    estimator::Sides,
    eval::{Population, Scheme, Split},
    problem::Result,
    proximity::pick,
};

/// One split of one data set, or an inner fold of its training objects. The lists of objects are
/// made when they are needed, since a plan can have millions of folds.
#[derive(Clone)]
pub struct Fold<'a> {
    name: &'a str,
    pub data: &'a Dataset,
    split: &'a Split,
    train_size: Option<usize>,
    /// Its number, and how many there are.
    inner: Option<(usize, usize)>,
    /// Of the data and of the objects on each side.
    pub key: Key,
    /// From the spec's seed and the split's numbers, the same for every model.
    pub seed: u64,
    place: Arc<str>,
}

impl<'a> Fold<'a> {
    pub fn new(name: &'a str, data: &'a Dataset, split: &'a Split, seed: u64) -> Self {
        Self {
            name,
            data,
            split,
            train_size: None,
            inner: None,
            key: Key::of("split", (data.key, &split.test)),
            seed: Key::of("fit", (seed, split.repeat, split.fold)).seed(),
            place: format!("repeat {}, fold {}", split.repeat, split.fold).into(),
        }
    }

    /// All objects train, and none is tested.
    pub fn whole(name: &'a str, data: &'a Dataset, seed: u64) -> Self {
        static NO_TEST: Split = Split { repeat: 0, fold: 0, test: Vec::new() };
        Self { place: "all objects".into(), ..Self::new(name, data, &NO_TEST, seed) }
    }

    /// This fold with only a sample of its training objects, if `train_size` is given.
    pub fn with_train_size(&self, train_size: Option<usize>) -> Self {
        let Some(size) = train_size else { return self.clone() };
        let key = Key::of("sample", (self.seeded_key(), size));
        let place = format!("{}, train_size {size}", self.place).into();
        Self { train_size, key, place, ..self.clone() }
    }

    /// The folds of a cross-validation on this one's training objects.
    pub fn inner(&self, folds: usize) -> impl Iterator<Item = Self> {
        (0..folds).map(move |fold| Self {
            inner: Some((fold, folds)),
            key: Key::of("inner fold", (self.seeded_key(), fold, folds)),
            place: format!("{}, inner fold {fold}", self.place).into(),
            ..self.clone()
        })
    }

    /// Names the fold with its randomness.
    pub fn seeded_key(&self) -> Key {
        Key::of("seeded split", (self.key, self.seed))
    }

    /// Its seed tells this too, so a fit's key does.
    pub fn is_first(&self) -> bool {
        (self.split.repeat, self.split.fold) == (0, 0)
    }

    pub fn objects(&self) -> usize {
        self.data.labels.len()
    }

    /// The number of training objects, or for an inner fold that of its outer one.
    pub fn size(&self) -> usize {
        self.train_size.unwrap_or(self.objects() - self.split.test.len())
    }

    pub fn sides(&self) -> Sides {
        let mut training = self.split.training(self.objects());
        if let Some(size) = self.train_size {
            let labels = pick(&self.data.labels, &training);
            let population = Population { labels: &labels, groups: None };
            training = pick(&training, &population.sample(size, self.seed_for("sample")));
        }
        let mut test = self.split.test.clone();
        if let Some((fold, folds)) = self.inner {
            let splits = self.inner_splits(&training, folds).expect("checked before the first fit");
            test = pick(&training, &splits[fold].test);
            training = pick(&training, &splits[fold].training(training.len()));
        }
        Sides { labels: pick(&self.data.labels, &training), training, test }
    }

    /// Splits of the places in `training`.
    pub fn inner_splits(&self, training: &[usize], folds: usize) -> Result<Vec<Split>> {
        let labels = pick(&self.data.labels, training);
        let groups = self.data.groups.as_ref().map(|groups| pick(groups, training));
        let population = Population { labels: &labels, groups: groups.as_deref() };
        Scheme::Folds { folds, repeats: 1 }.splits(population, self.seed_for("inner folds"))
    }

    fn seed_for(&self, purpose: &str) -> u64 {
        Key::of(purpose, self.seed).seed()
    }

    pub fn label(&self, step: impl Into<Arc<str>>) -> Label<'a> {
        Label { subject: self.name, place: self.place.clone(), step: step.into() }
    }

    /// For a node that all folds share.
    pub fn shared_label(&self, step: &str) -> Label<'a> {
        Label { subject: self.name, place: Arc::default(), step: step.into() }
    }

    /// For a message about it.
    pub fn place(&self) -> String {
        format!("{}: {}", self.name, self.place)
    }
}
