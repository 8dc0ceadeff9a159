//! End-to-end tests of the `runner` program, one file per behaviour.

mod bad_specs;
mod baselines;
mod cache;
mod clusters;
#[cfg(target_os = "linux")]
mod commands;
mod copies;
mod defaults;
mod descriptors;
mod drafts;
#[cfg(target_os = "linux")]
mod faults;
mod fetch;
mod formats;
mod gallery;
mod inputs;
mod inspection;
mod installation;
mod large;
mod layout;
mod leaks;
#[cfg(target_os = "linux")]
mod library_runs;
mod manual;
mod measures;
mod metrics;
mod mixtures;
mod objectives;
mod objects;
mod one_way;
mod preprocessing;
mod publishing;
mod redraw;
mod report_figures;
mod report_tables;
mod results_folder;
mod saved_models;
#[path = "../scikit_learn/mod.rs"]
mod scikit_learn;
mod selection;
mod settings;
mod shards;
mod significance;
mod slurm;
mod tables;
mod validation;
mod vector_models;
mod workspace;
