//! The objective in the course of training.

use serde::{Deserialize, Serialize};

/// Steps with the objective after each: every step up to 8, then four for each doubling, and the
/// last. So a long fit costs few evaluations and few rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace(pub Vec<(usize, f64)>);

impl Trace {
    /// Asks for the `objective` only if this step is kept.
    pub fn pass(&mut self, step: usize, objective: impl FnOnce() -> f64) {
        if step == 0 || step >> step.trailing_zeros() < 8 {
            self.0.push((step, objective()));
        }
    }

    /// The last step has the objective of the model that training returns.
    pub fn end(&mut self, step: usize, objective: f64) {
        self.0.retain(|&(earlier, _)| earlier < step);
        self.0.push((step, objective));
    }
}
