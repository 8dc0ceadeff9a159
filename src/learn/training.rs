//! What a learner may see.

use itertools::izip;
use rand::{SeedableRng, rngs::ChaCha8Rng, seq::SliceRandom};

use crate::proximity::{Matrix, blocks::Blocks};

/// The training objects as a view of a matrix over all objects. It holds no other object's label.
#[derive(Clone, Copy)]
pub struct Training<'a> {
    pub(crate) matrix: &'a Matrix,
    /// By object: its column, where the matrix has only some.
    pub(super) places: &'a [usize],
    /// In place of the matrix.
    pub(super) blocks: Option<&'a dyn Blocks>,
    /// In a random order that follows from the seed. A learner that gives a tie to the earlier of
    /// two objects therefore favours no part of the user's file.
    pub objects: &'a [usize],
    /// The class of each of `objects`.
    pub labels: &'a [usize],
    /// The objects in rising order with their labels, to look one up.
    pub(super) sorted: (&'a [usize], &'a [usize]),
    /// The objects that the model will be asked about, for a program that can't keep one.
    pub(crate) test: &'a [usize],
    /// The class that a learner's parameter `positive` names.
    pub positive: Option<usize>,
    /// Each proximity's matrix, for a learner with a mixture.
    #[doc(hidden)]
    pub components: &'a [&'a Matrix],
}

impl<'a> Training<'a> {
    /// `objects` are rows of the `matrix` in rising order, and `labels` their classes.
    pub fn new(matrix: &'a Matrix, objects: &'a [usize], labels: &'a [usize]) -> Self {
        assert_eq!(objects.len(), labels.len(), "one label per training object");
        Self {
            matrix,
            places: &[],
            blocks: None,
            objects,
            labels,
            sorted: (objects, labels),
            test: &[],
            positive: None,
            components: &[],
        }
    }

    /// Calls `work` with the objects shuffled, which is how every learner gets them.
    #[doc(hidden)]
    pub fn shuffled<T>(&self, seed: u64, work: impl FnOnce(&Training) -> T) -> T {
        let mut pairs: Vec<_> = izip!(self.objects, self.labels).collect();
        // The learner's own draws start from `seed`, and must not repeat these.
        pairs.shuffle(&mut ChaCha8Rng::seed_from_u64(!seed));
        let (objects, labels): (Vec<usize>, Vec<usize>) = pairs.into_iter().unzip();
        work(&Training { objects: &objects, labels: &labels, ..*self })
    }

    /// For a learner that streams.
    #[doc(hidden)]
    pub fn on_blocks(blocks: &'a dyn Blocks, objects: &'a [usize], labels: &'a [usize]) -> Self {
        Self { blocks: Some(blocks), ..Self::new(Matrix::EMPTY, objects, labels) }
    }

    pub(crate) fn with_test(self, test: &'a [usize]) -> Self {
        Self { test, ..self }
    }

    #[doc(hidden)]
    pub fn with_positive(self, positive: Option<usize>) -> Self {
        Self { positive, ..self }
    }

    #[doc(hidden)]
    pub fn with_components(self, components: &'a [&'a Matrix]) -> Self {
        Self { components, ..self }
    }

    /// The length of a column, which has rows for test objects too. Learners must ignore those.
    pub fn rows(&self) -> usize {
        self.matrix.size()
    }

    /// The proximity of every object to the training object `prototype`.
    pub fn column(&self, prototype: usize) -> &'a [f32] {
        self.matrix.column(self.places.get(prototype).copied().unwrap_or(prototype))
    }

    /// The class of a training object.
    pub fn label(&self, object: usize) -> usize {
        let (objects, labels) = self.sorted;
        labels[objects.binary_search(&object).expect("a training object")]
    }

    /// The objects by class, in the order of each class's first object. There must be two classes.
    pub fn members(&self) -> Result<Vec<Vec<usize>>, String> {
        let members = members_by_class(self.objects.iter().copied(), self.labels);
        if members.len() < 2 {
            return Err("the training objects are all of one class".into());
        }
        Ok(members)
    }
}

/// Groups `objects` by their `labels`. Classes come in the order of their first object, so that
/// nothing depends on what they are called.
pub fn members_by_class(
    objects: impl IntoIterator<Item = usize>,
    labels: &[usize],
) -> Vec<Vec<usize>> {
    let mut places = vec![None; class_count(labels)];
    let mut members: Vec<Vec<usize>> = Vec::new();
    for (object, &label) in objects.into_iter().zip(labels) {
        let place = *places[label].get_or_insert_with(|| {
            members.push(Vec::new());
            members.len() - 1
        });
        members[place].push(object);
    }
    members
}

/// The length of a table that `labels` can index.
pub fn class_count(labels: &[usize]) -> usize {
    labels.iter().max().map_or(0, |last| last + 1)
}
