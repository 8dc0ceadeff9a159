//! `runner plan`.

use super::{Machine, SpecArgs, data, print};
use crate::{
    learn::Registry,
    pipeline::{CellPlan, Explanation, Extent, Plan},
    problem::{Result, counted},
    report::plain_table,
};

pub fn execute(arguments: &SpecArgs, machine: &Machine, registry: &Registry) -> Result<()> {
    let (spec, runtime) = arguments.open(registry, machine)?;
    let experiment = runtime.load(&spec)?;
    let Explanation { cells, fits, memory } =
        Plan::new(&experiment, Extent::Whole).explain(&runtime.store(&spec));

    let header = [&["Data set", "Model"], &spec.compare[..], &["Cached", "To run", "Why"]].concat();
    let row = |CellPlan { dataset, cell, fits, missing }: &CellPlan| {
        let value =
            |axis: &&str| cell.coordinates.get(axis).map(|v| v.to_string()).unwrap_or_default();
        let to_run: usize = missing.values().sum();
        let why = Vec::from_iter(missing.keys().copied()).join("; ");
        let mut row = vec![dataset.name.clone(), cell.model.clone()];
        row.extend(spec.compare.iter().map(value));
        row.extend([fits - to_run, to_run].map(|count| count.to_string()));
        row.push(if *fits == 0 { "no data".into() } else { why });
        row
    };
    let numbers = header.len() - 3..header.len() - 1;
    let header = header.into_iter().map(str::to_owned).collect();
    let table = plain_table(header, cells.iter().map(row).collect(), numbers);
    let fits = counted(fits, "fit");
    print(&format!(
        "{table}\n\nA run would compute {fits}, with at least {memory} for matrices.\n"
    ));
    data::explain_absent(&experiment);
    Ok(())
}
