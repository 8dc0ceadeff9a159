//! Each object's affinity to the positive and to the negative prototypes: the nearest one's `−d`
//! in the GLVQ form, and `ln Σ e^(−β·d)` in the RSLVQ form.

use itertools::{Itertools, izip};

use super::{Form, prototypes::Prototypes, soft_counts::POSITIVE};
use crate::{
    lanes::{combine, ln_add},
    learn::{Training, cost::beta},
};

/// Its lists have an entry for each training object, the positive ones first.
pub struct Affinities<'a> {
    training: Training<'a>,
    pub prototypes: Prototypes<'a>,
    pub form: Form,
    /// What turns a dissimilarity into an affinity.
    factor: f64,
    objects: Vec<usize>,
    /// The side in focus.
    pub side: usize,
    /// By place: its affinity without that prototype.
    pub without: Vec<Vec<f64>>,
    /// That of the other side.
    pub opposite: Vec<f64>,
}

impl<'a> Affinities<'a> {
    pub fn new(training: Training<'a>, prototypes: Prototypes<'a>, form: Form, sigma: f64) -> Self {
        let (factor, objects) =
            (if form == Form::Rslvq { -beta(sigma) } else { -1.0 }, prototypes.members.concat());
        Self {
            training,
            prototypes,
            form,
            factor,
            objects,
            side: POSITIVE,
            without: Vec::new(),
            opposite: Vec::new(),
        }
    }

    pub fn positives(&self) -> usize {
        self.prototypes.members[POSITIVE].len()
    }

    /// The prototype in the first place of the side in focus.
    pub fn first(&self) -> usize {
        self.prototypes.of_class(self.side)[0]
    }

    pub fn of(&self, prototype: usize) -> Vec<f64> {
        let column = self.training.column(prototype);
        self.objects.iter().map(|&object| self.factor * f64::from(column[object])).collect()
    }

    pub fn focus(&mut self, side: usize) {
        let affinities =
            |side| self.prototypes.of_class(side).iter().map(|&j| self.of(j)).collect_vec();
        let (own, others) = (affinities(side), affinities(1 - side));
        let nothing = vec![f64::MIN; self.objects.len()];
        // Joined from both ends, the work grows only with the number of prototypes.
        (self.side, self.without) = (side, vec![nothing.clone(); own.len()]);
        let (mut before, mut after) = (nothing.clone(), nothing.clone());
        for (without, affinity) in izip!(&mut self.without, &own) {
            without.copy_from_slice(&before);
            join(self.form, &mut before, affinity);
        }
        for (without, affinity) in izip!(&mut self.without, &own).rev() {
            join(self.form, without, &after);
            join(self.form, &mut after, affinity);
        }
        self.opposite = nothing;
        others.iter().for_each(|affinity| join(self.form, &mut self.opposite, affinity));
    }
}

/// Adds the `others` to the `affinities`.
pub fn join(form: Form, affinities: &mut [f64], others: &[f64]) {
    match form {
        Form::Glvq => combine(
            affinities,
            others,
            #[inline(always)]
            |own, other| if own > other { own } else { other },
        ),
        Form::Rslvq => combine(affinities, others, ln_add),
    }
}
