//! Tests of the library against plain versions and independent answers.

mod contract;
mod executor;
mod failures;
mod known_answers;
mod median;
mod plain;
mod proximity;
mod readers;
mod samples;
mod splits;
