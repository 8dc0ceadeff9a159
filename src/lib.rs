//! Classification experiments on proximity data.
//!
//! A [`spec`] names data, models and a validation scheme. The [`pipeline`] turns it into a graph
//! that [`dag`] runs, and [`results`] and [`report`] write what came out. Each module imports only
//! from those listed before it.

pub mod problem;

mod lanes;

pub mod dag;

pub mod proximity;

pub mod metrics;

pub mod data;

pub mod learn;

pub mod eval;

pub mod spec;

pub mod results;

pub mod pipeline;

pub mod report;

pub mod cli;
