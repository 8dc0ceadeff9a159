//! Training in time and memory that grow linearly with the objects.
//!
//! In each round the swap engine climbs on a patch: the prototypes and a fresh sample. The objects
//! that it ends with are only candidates. It climbs again, on all objects but in just the columns of
//! those and of the prototypes. So a swap is taken only if it raises the true objective.

use itertools::Itertools;
use rand::{SeedableRng, rngs::ChaCha8Rng, seq::IndexedRandom};

use super::{Median, MedianModel, Start, Swap};
use crate::{
    learn::{Model, Trace, Training, members_by_class},
    proximity::{Matrix, blocks::Blocks},
};

#[derive(Clone, Copy)]
pub struct Patches {
    pub median: Median,
    /// The objects in a patch, but at least four for each prototype.
    pub size: usize,
    pub rounds: usize,
}

/// Here an object's number is its place among the training objects.
struct Fit<'a> {
    patches: Patches,
    training: &'a Training<'a>,
    blocks: &'a dyn Blocks,
    classes: Vec<Vec<usize>>,
    random: ChaCha8Rng,
}

impl Patches {
    /// The most bytes that a fit takes: a patch's matrix, two columns for each prototype, and a third on
    /// its way.
    pub fn memory(size: usize, prototypes: usize, objects: usize) -> usize {
        let prototypes = prototypes.min(objects);
        Matrix::memory(objects.min(size.max(4 * prototypes)))
            + 3 * prototypes * objects * size_of::<f32>()
    }

    pub fn fit(
        self,
        training: &Training,
        blocks: &dyn Blocks,
        seed: u64,
    ) -> Result<MedianModel, String> {
        let (Self { median, size, .. }, classes) = (self, members_by_class(0.., training.labels));
        let count: usize =
            classes.iter().map(|class| class.len().min(median.prototypes_per_class)).sum();
        let (patches, random) =
            (Self { size: size.max(4 * count), ..self }, ChaCha8Rng::seed_from_u64(seed));
        let mut fit = Fit { patches, training, blocks, classes, random };
        let mut best = match training.objects.len() {
            all if all <= patches.size => {
                return fit
                    .on_patch(&(0..all).collect_vec(), |_, patch| median.fit(patch, seed))
                    .map(|model| model.renumbered(training.objects));
            }
            _ => fit.attempt(median.start)?,
        };
        for _ in 0..median.restarts {
            best = std::cmp::max_by(fit.attempt(Start::Random)?, best, |a, b| {
                a.value.total_cmp(&b.value)
            });
        }
        Ok(best.renumbered(training.objects))
    }
}

impl Fit<'_> {
    fn attempt(&mut self, start: Start) -> Result<MedianModel, String> {
        let (all, mut prototypes) =
            ((0..self.training.objects.len()).collect_vec(), self.start(start)?);
        let (mut columns, mut course, mut round) =
            (HeldColumns::new(all.len(), 2 * prototypes.len()), Default::default(), 0);
        let mut candidates = prototypes.clone();
        loop {
            columns.load(&candidates, |new| self.block(&all, new))?;
            let whole = Training {
                places: &columns.places,
                ..Training::new(&columns.matrix, &all, self.training.labels)
            };
            let model = self.climb(
                &whole.with_positive(self.training.positive),
                &prototypes,
                &candidates,
                &mut course,
            )?;
            if round == self.patches.rounds {
                return Ok(model);
            }
            (prototypes, round) = (model.summary().prototypes, round + 1);
            candidates = self
                .proposals(&prototypes)?
                .into_iter()
                .merge(prototypes.clone())
                .dedup()
                .collect();
        }
    }

    /// Each class has a patch of its own for this.
    fn start(&mut self, start: Start) -> Result<Vec<usize>, String> {
        let (Patches { median, size, .. }, classes) = (self.patches, self.classes.clone());
        let of_class = |class: Vec<usize>| {
            let patch = class.sample(&mut self.random, size).copied().sorted().collect_vec();
            self.on_patch(&patch, |fit, training| {
                let chosen = start.choose(
                    training,
                    &[training.objects.into()],
                    median.prototypes_per_class,
                    &mut fit.random,
                );
                Ok(chosen.concat().into_iter().map(|row| patch[row]).collect_vec())
            })
        };
        let mut chosen: Vec<_> = classes.into_iter().map(of_class).flatten_ok().try_collect()?;
        chosen.sort_unstable();
        Ok(chosen)
    }

    fn proposals(&mut self, prototypes: &[usize]) -> Result<Vec<usize>, String> {
        let (room, all) = (self.patches.size - prototypes.len(), self.training.objects.len());
        // Each class has its share, and a rare one at least one object.
        let of_class = |class: &Vec<usize>| {
            class.sample(&mut self.random, (room * class.len() / all).max(1)).copied().collect_vec()
        };
        let patch = self
            .classes
            .iter()
            .flat_map(of_class)
            .chain(prototypes.to_vec())
            .sorted()
            .dedup()
            .collect_vec();
        let rows =
            patch.iter().positions(|object| prototypes.binary_search(object).is_ok()).collect_vec();
        let model = self.on_patch(&patch, |fit, training| {
            fit.climb(training, &rows, training.objects, &mut Default::default())
        })?;
        Ok(model.renumbered(&patch).summary().prototypes)
    }

    fn block(&self, rows: &[usize], columns: &[usize]) -> Result<Matrix, String> {
        let [rows, columns] = [rows, columns]
            .map(|places| places.iter().map(|&place| self.training.objects[place]).collect_vec());
        self.blocks.block(&rows, &columns)
    }

    /// `work` gets the `patch` as training objects that are numbered from 0.
    fn on_patch<T>(
        &mut self,
        patch: &[usize],
        work: impl FnOnce(&mut Self, &Training) -> Result<T, String>,
    ) -> Result<T, String> {
        let (matrix, rows) = (self.block(patch, patch)?, (0..patch.len()).collect_vec());
        let labels = patch.iter().map(|&object| self.training.labels[object]).collect_vec();
        work(self, &Training::new(&matrix, &rows, &labels).with_positive(self.training.positive))
    }

    /// From these `prototypes`, among the `candidates`.
    fn climb(
        &mut self,
        training: &Training,
        prototypes: &[usize],
        candidates: &[usize],
        course: &mut (Vec<Swap>, Trace),
    ) -> Result<MedianModel, String> {
        let model = self.patches.median.resume(
            training,
            prototypes,
            candidates,
            &mut self.random,
            course,
        )?;
        // Later climbs keep the first one's σ, restarts too.
        self.patches.median.objective = model.objective;
        Ok(model)
    }
}

/// Some objects' columns. Those that are needed again stay from round to round.
struct HeldColumns {
    matrix: Matrix,
    owners: Vec<Option<usize>>,
    /// By object, for the owners.
    places: Vec<usize>,
}

impl HeldColumns {
    fn new(objects: usize, room: usize) -> Self {
        Self {
            matrix: Matrix::blank(objects, room),
            owners: vec![None; room],
            places: vec![0; objects],
        }
    }

    /// The `wanted` objects are in rising order.
    fn load(
        &mut self,
        wanted: &[usize],
        compute: impl FnOnce(&[usize]) -> Result<Matrix, String>,
    ) -> Result<(), String> {
        let new = wanted
            .iter()
            .copied()
            .filter(|&object| self.owners[self.places[object]] != Some(object))
            .collect_vec();
        if new.is_empty() {
            return Ok(());
        }
        let block = compute(&new)?;
        let free = self
            .owners
            .iter()
            .positions(|owner| owner.is_none_or(|owner| wanted.binary_search(&owner).is_err()))
            .collect_vec();
        for (column, (object, place)) in new.into_iter().zip(free).enumerate() {
            self.matrix.column_mut(place).copy_from_slice(block.column(column));
            (self.owners[place], self.places[object]) = (Some(object), place);
        }
        Ok(())
    }
}
