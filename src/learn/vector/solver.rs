//! The two ways down an objective.

use std::cell::RefCell;

use argmin::{
    core::{CostFunction, Error, Executor, Gradient},
    solver::{linesearch::MoreThuenteLineSearch, quasinewton::LBFGS},
};
use rand::{Rng, seq::SliceRandom};

use super::{Objective, Weighting};
use crate::{lanes::dot, learn::Trace};

/// Stochastic steps between normalisations of the weights.
const STRETCH: usize = 32;
/// The earlier steps from which L-BFGS estimates the curvature.
const MEMORY: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Solver {
    /// One object at a time in random order, at a rate that falls steadily to 0.
    Stochastic {
        rate: f64,
        /// The weights learn at this times the root of the features.
        relevance_rate: f64,
    },
    Lbfgs,
}

impl Solver {
    /// An epoch is one look at each object. The trace has the negated cost.
    pub(super) fn minimise(
        self,
        objective: &Objective,
        parameters: &mut Vec<f64>,
        epochs: usize,
        random: &mut impl Rng,
    ) -> Trace {
        match self {
            Self::Stochastic { rate, relevance_rate } => {
                let root = (objective.distance.features as f64).sqrt();
                stochastic(objective, parameters, ([rate, root * relevance_rate], epochs), random)
            }
            Self::Lbfgs => lbfgs(objective, parameters, epochs),
        }
    }
}

fn stochastic(
    objective: &Objective,
    parameters: &mut [f64],
    (rates, epochs): ([f64; 2], usize),
    random: &mut impl Rng,
) -> Trace {
    let (mut order, mut trace) = (Vec::from_iter(0..objective.classes.len()), Trace::default());
    let (count, first) = (order.len() as f64, rates.map(|rate| -rate / objective.cost.steepness()));
    let (steps, mut done) = (epochs as f64 * count, 0.0);
    let (Objective { points, distance, .. }, is_bounded) =
        (*objective, objective.cost.is_bounded());
    let reach = points.rows().map(|point| dot(point, point)).fold(0.0, f64::max);
    // Under an unbounded cost, weights and prototypes would drive each other apart within a stretch.
    let stretch = if is_bounded || distance.weighting == Weighting::None { STRETCH } else { 1 };
    // Nor need such a cost lead to a good classifier, so the best on the way is kept.
    let mut pocket = (!is_bounded).then(|| (objective.errors(parameters), parameters.to_vec()));
    for epoch in 1..=epochs {
        order.shuffle(random);
        let mut cost = 0.0;
        for objects in order.chunks(stretch) {
            let mut rates = first.map(|rate| rate * (1.0 - done / steps));
            if !is_bounded {
                rates[0] /= distance.largest_weight(parameters).powi(2);
            }
            cost += objective.pass(parameters, None, objects.iter().map(|&object| (object, rates)));
            distance.normalise(parameters);
            if !is_bounded {
                distance.confine(parameters, reach);
            }
            done += objects.len() as f64;
        }
        trace.pass(epoch, || -cost / count);
        if let Some((fewest, kept)) = &mut pocket
            && let errors = objective.errors(parameters)
            && errors <= *fewest
        {
            *fewest = errors;
            kept.copy_from_slice(parameters);
        }
    }
    if let Some((_, kept)) = pocket {
        parameters.copy_from_slice(&kept);
    }
    trace
}

/// The costs have kinks, at which a line search may give up. So the best point is kept aside, and
/// the search starts anew from it for as long as that gains.
fn lbfgs(objective: &Objective, parameters: &mut Vec<f64>, epochs: usize) -> Trace {
    let (cost, gradient) = objective.with_gradient(parameters);
    let last = (parameters.clone(), cost, gradient);
    let log =
        Log { best: (cost, parameters.clone()), last, epoch: 0, trace: Trace(vec![(0, -cost)]) };
    let problem = Problem { objective, epochs, log: RefCell::new(log) };
    loop {
        let (before, start) = problem.log.borrow().best.clone();
        let solver = LBFGS::new(MoreThuenteLineSearch::new(), MEMORY);
        // It ends by converging, or with an error: the line search's, or ours after the last epoch.
        let _ = Executor::new(&problem, solver)
            .configure(|state| state.param(start))
            .timer(false)
            .run();
        if before.is_nan() || problem.log.borrow().best.0 >= before {
            break;
        }
    }
    let Log { best, epoch, mut trace, .. } = problem.log.into_inner();
    trace.end(epoch, -best.0);
    *parameters = best.1;
    trace
}

struct Problem<'a> {
    objective: &'a Objective<'a>,
    epochs: usize,
    log: RefCell<Log>,
}

struct Log {
    best: (f64, Vec<f64>),
    /// The library asks for a point's cost and its gradient apart.
    last: (Vec<f64>, f64, Vec<f64>),
    epoch: usize,
    trace: Trace,
}

impl Problem<'_> {
    fn at(&self, point: &[f64]) -> Result<(f64, Vec<f64>), Error> {
        let Log { best, last, epoch, trace } = &mut *self.log.borrow_mut();
        if last.0 != point {
            if *epoch == self.epochs || point.iter().any(|value| !value.is_finite()) {
                return Err(Error::msg("the search is over"));
            }
            let (cost, gradient) = self.objective.with_gradient(point);
            if cost < best.0 {
                *best = (cost, point.into());
            }
            (*last, *epoch) = ((point.into(), cost, gradient), *epoch + 1);
            trace.pass(*epoch, || -best.0);
        }
        Ok((last.1, last.2.clone()))
    }
}

impl CostFunction for &Problem<'_> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, point: &Vec<f64>) -> Result<f64, Error> {
        Ok(self.at(point)?.0)
    }
}

impl Gradient for &Problem<'_> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, point: &Vec<f64>) -> Result<Vec<f64>, Error> {
        Ok(self.at(point)?.1)
    }
}
