//! End-to-end tests of the `runner` program, one file per behaviour.

mod bad_specs;
mod baselines;
mod cache;
mod descriptors;
mod drafts;
mod fetch;
mod gallery;
mod inputs;
mod inspection;
mod layout;
mod leaks;
mod manual;
mod metrics;
mod objects;
mod preprocessing;
mod publishing;
mod redraw;
mod report_figures;
mod report_tables;
mod results_folder;
mod saved_models;
mod selection;
mod settings;
mod tables;
mod validation;
mod workspace;
