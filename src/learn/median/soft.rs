//! Prices swaps for mRSLVQ, whose objective is `Σ ln(own) − Σ ln(all)`: for each object, the sums
//! of `e^(−β·d)` over its own class's prototypes and over all of them, with `β = 1/2σ²`.
//!
//! The gEM bound keeps the second part, and replaces the first by `−β Σ g·d`, where `g` is a
//! prototype's present share of `own`.

use std::f64::consts::SQRT_2;

use super::{
    Optimizer,
    log_sums::{LogSums, ln_add_rows, ln_sums},
    nearest::Pair,
    prototypes::Prototypes,
    search::{Pricer, RESOLUTION},
};
use crate::{
    lanes::{dot, vectorised},
    learn::{
        Training,
        cost::{beta, sigma_for_margin},
    },
};

/// Each doubles `2σ²`.
const MAX_WIDENINGS: i32 = 10;

/// The σ for the objective itself: that for the margins, widened until these prototypes are likelier
/// than a guess. On noisy data a narrower one would be best served by two prototypes in one place,
/// which decide nothing.
pub fn likely_sigma(training: &Training, prototypes: &Prototypes) -> f64 {
    let narrowest = margin_sigma(training, prototypes);
    let share = |class| prototypes.of_class(class).len() as f64 / prototypes.objects().len() as f64;
    let classes = prototypes.members.iter().enumerate();
    let of_guess: f64 =
        classes.map(|(class, members)| members.len() as f64 * share(class).ln()).sum();
    let beats_guess = |&sigma: &f64| {
        SoftPricer::new(*training, prototypes.clone(), Optimizer::Direct, sigma).objective()
            > of_guess
    };
    (0..MAX_WIDENINGS)
        .map(|step| narrowest * SQRT_2.powi(step))
        .find(beats_guess)
        .unwrap_or(narrowest)
}

pub fn margin_sigma(training: &Training, prototypes: &Prototypes) -> f64 {
    let mut margins = 0.0;
    for (class, members) in prototypes.members.iter().enumerate() {
        for &object in members {
            let [own, other] = Pair::both(training, prototypes, object, class);
            margins += f64::from(other.first.dissimilarity() - own.first.dissimilarity()).abs();
        }
    }
    sigma_for_margin(margins / training.objects.len() as f64)
}

pub struct SoftPricer<'a> {
    training: Training<'a>,
    prototypes: Prototypes<'a>,
    optimizer: Optimizer,
    beta: f64,
    /// By row: 0 for a training object, else +∞.
    mask: Vec<f64>,
    /// The log-sums over each class's prototypes, by row like the next three.
    of_class: Vec<Vec<f64>>,
    /// Over the classes before the one in focus.
    before: Option<Vec<f64>>,
    /// Over the classes after each one still to be visited in this round, the next on top.
    after: Vec<Vec<f64>>,
    /// Over all classes but the one in focus.
    others: Vec<f64>,
    class: usize,
    all: LogSums,
    /// Its rows are the members of the class in focus.
    own: LogSums,
    /// `Σ g·d` of each prototype in focus.
    weighted: Vec<f64>,
    tolerance: f64,
}

impl<'a> SoftPricer<'a> {
    pub fn new(
        training: Training<'a>,
        prototypes: Prototypes<'a>,
        optimizer: Optimizer,
        sigma: f64,
    ) -> Self {
        let beta = beta(sigma);
        let mut mask = vec![f64::INFINITY; training.rows()];
        training.objects.iter().for_each(|&object| mask[object] = 0.0);
        let of_class = (0..prototypes.members.len())
            .map(|class| ln_sums(beta, &columns(&training, prototypes.of_class(class))))
            .collect();
        Self {
            training,
            prototypes,
            optimizer,
            beta,
            mask,
            of_class,
            before: None,
            after: Vec::new(),
            others: Vec::new(),
            class: 0,
            all: LogSums::default(),
            own: LogSums::default(),
            weighted: Vec::new(),
            tolerance: 0.0,
        }
    }

    /// The entries of `column` that belong to the class in focus.
    fn own_rows<T: Copy>(&self, column: &[T]) -> Vec<T> {
        self.prototypes.members[self.class].iter().map(|&object| column[object]).collect()
    }

    /// The objective, given the log-sums over `all` prototypes.
    fn likelihood(&self, all: &[f64]) -> f64 {
        let classes = self.prototypes.members.iter().zip(&self.of_class);
        classes.flat_map(|(members, own)| members.iter().map(|&i| own[i] - all[i])).sum()
    }

    /// The expectation step.
    fn refresh(&mut self) {
        let columns = columns(&self.training, self.prototypes.of_class(self.class));
        let of_class = &self.of_class[self.class];
        let mut totals = ln_add_rows(Some(&self.others), of_class);
        totals.iter_mut().zip(&self.mask).for_each(|(total, mask)| *total += mask);
        self.all = LogSums::new(self.beta, Some(&self.others), &columns, totals);

        let columns: Vec<_> = columns.iter().map(|column| self.own_rows(column)).collect();
        let columns: Vec<_> = columns.iter().map(Vec::as_slice).collect();
        self.own = LogSums::new(self.beta, None, &columns, self.own_rows(of_class));
        self.weighted = self.own.shares().iter().zip(columns).map(|(g, d)| dot(g, d)).collect();

        let all = self.training.objects.iter().map(|&object| &self.all.totals()[object]);
        let size: f64 = all.chain(self.own.totals()).map(|total| 1.0 + total.abs()).sum();
        self.tolerance = RESOLUTION * size;
    }
}

fn columns<'a>(training: &Training<'a>, objects: &[usize]) -> Vec<&'a [f32]> {
    objects.iter().map(|&object| training.column(object)).collect()
}

impl Pricer for SoftPricer<'_> {
    fn prototypes(&self) -> &Prototypes<'_> {
        &self.prototypes
    }

    /// Running sums from both ends make a round linear in the number of classes.
    fn focus(&mut self, class: usize) {
        if class == 0 {
            self.before = None;
            for sums in self.of_class[1..].iter().rev() {
                self.after.push(ln_add_rows(self.after.last().map(Vec::as_slice), sums));
            }
        } else {
            self.before = Some(ln_add_rows(self.before.as_deref(), &self.of_class[class - 1]));
        }
        self.others = match self.after.pop() {
            Some(after) => ln_add_rows(self.before.as_deref(), &after),
            None => self.before.take().expect("there are two classes or more"),
        };
        self.class = class;
        self.refresh();
    }

    fn price(&mut self, candidate: usize, gains: &mut [f64]) {
        let column = self.training.column(candidate);
        gains.fill(0.0);
        self.all.add_changes(column, -1.0, gains);
        let own_rows = self.own_rows(column);
        match self.optimizer {
            Optimizer::Direct => self.own.add_changes(&own_rows, 1.0, gains),
            Optimizer::Gem => vectorised(
                #[inline(always)]
                || {
                    let places = gains.iter_mut().zip(self.own.shares()).zip(&self.weighted);
                    for ((gain, g), weighted) in places {
                        *gain += self.beta * (weighted - dot(g, &own_rows));
                    }
                },
            ),
        }
    }

    fn tolerance(&self) -> f64 {
        self.tolerance
    }

    fn swap(&mut self, place: usize, candidate: usize) {
        self.prototypes.replace(self.class, place, candidate);
        let columns = columns(&self.training, self.prototypes.of_class(self.class));
        self.of_class[self.class] = ln_sums(self.beta, &columns);
        self.refresh();
    }

    fn objective(&self) -> f64 {
        self.likelihood(&ln_sums(self.beta, &columns(&self.training, self.prototypes.objects())))
    }

    fn running_objective(&self) -> f64 {
        self.likelihood(self.all.totals())
    }
}
