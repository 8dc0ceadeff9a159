//! The specs of `experiments/` that need no file beside them, for `runner init --example`.

macro_rules! examples {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../experiments/", $name, ".toml")))),*]
    };
}

pub const EXAMPLES: &[(&str, &str)] = examples!(
    "best_median",
    "figure_3_3",
    "figure_3_4",
    "figure_4_1",
    "figure_4_7",
    "grlvq_bound",
    "imbalanced",
    "large",
    "table_5_1",
    "table_5_2",
    "table_5_3",
    "table_5_6",
    "triangle"
);
