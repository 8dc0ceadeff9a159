//! Tests of the library against plain versions and independent answers.

mod baselines;
mod blocks;
mod classifier;
mod clusters;
mod contract;
mod corrections;
mod executor;
mod failures;
mod false_stars;
mod imports;
mod known_answers;
mod measures;
mod median;
mod median_measures;
mod metrics;
mod mixtures;
mod plain;
mod proximity;
mod ranks;
mod readers;
mod relational;
mod samples;
mod splits;
mod statistics;
mod taxonomy;
mod vectors;
