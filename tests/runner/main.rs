//! End-to-end tests of the `runner` program, one file per behaviour.

mod bad_specs;
mod cache;
mod descriptors;
mod fetch;
mod inputs;
mod leaks;
mod manual;
mod results_folder;
mod settings;
mod table_5_3;
mod workspace;
