//! Classification experiments on proximity data.
//!
//! [`Run`] runs a whole experiment, on files or on [`Arrays`], and gives its [`RunResults`].
//!
//! [`Classifier`] fits a built-in model on an array:
//!
//! ```
#![doc = include_str!("../examples/median_glvq.rs")]
//! ```
//!
//! A method of your own implements [`Learner`] and [`Model`]. Added to a [`Registry`] and passed to
//! [`main`], it is one more `type` in a spec, with the grids, the cache and the reports:
//!
//! ```no_run
#![doc = include_str!("../examples/own_learner.rs")]
//! ```

#![cfg_attr(not(feature = "internals"), warn(missing_docs))]

// Each module imports only from those before it.

mod problem;

mod system;

mod lanes;

mod parameter;

mod proximity;

mod steps;

mod metrics;

mod learn;

mod estimator;

mod dag;

mod data;

mod command;

mod saved;

mod eval;

mod spec;

mod results;

mod pipeline;

mod classifier;

mod report;

mod run;

mod cli;

/// The library whose frames the results are.
pub use polars;

pub use self::{
    classifier::Classifier,
    cli::main,
    dag::{Cancel, Estimate, Progress},
    data::Arrays,
    learn::{
        Domain, Input, Learner, Model, Needs, Parameter, Prediction, Refusal, Registry, Setting,
        Size, Summary, Trace, Training, Value,
    },
    problem::Problem,
    proximity::Matrix,
    results::Counts,
    run::{Event, Run, RunResults},
};

/// For this package's own tests, benchmarks and figures.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
    macro_rules! open {
        ($($name:ident)*) => {$(pub mod $name { pub use crate::$name::*; })*};
    }
    open!(problem dag proximity steps metrics learn estimator data saved eval spec results pipeline report);
}
