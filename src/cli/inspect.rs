//! `runner inspect`.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use clap::Args;

use super::{
    choose,
    file_options::{self, Hints},
    machine::Machine,
    output, print, say,
};
use crate::{
    dag::Store,
    data::{Dataset, Guess, Kind},
    eval::Population,
    learn::Registry,
    pipeline::{Experiment, Extent, Inspected},
    problem::{Problem, Result, Source, name_of},
    proximity::taxonomy::Property,
    report::Inspection,
    run::{Runtime, prepare_folder},
    spec::{Catalog, Spec},
};

/// A spec needs a model or a figure, and this one takes any data.
const ANY_FIGURE: &str = "[[figure]]\ntype = \"matrix\"";

#[derive(Args)]
pub struct Inspect {
    /// A data file or folder, a spec, or the name of a known data set
    data: PathBuf,
    /// Which of a spec's data sets
    #[arg(long, value_name = "NAME")]
    dataset: Option<String>,
    /// Compare the ranks with those of a second matrix on the same objects
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    /// The kind of that matrix, where the guess is wrong
    #[arg(long, value_name = "KIND", value_parser = file_options::kind, requires = "against")]
    against_kind: Option<Kind>,
    /// The neighbours that the k-ARE looks at [default: 5, or fewer than half the objects]
    #[arg(short, value_parser = clap::value_parser!(u32).range(1..))]
    k: Option<u32>,
    /// Eigenvalues up to this size count as 0 [default: what rounding can cause]
    #[arg(long)]
    tolerance: Option<f64>,
    /// The most objects for the checks that take cubic time
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(3..))]
    sample: u32,
    /// Print JSON instead of text
    #[arg(long)]
    json: bool,
    /// Draw the matrix, its ranks, spectrum and embedding, and what the corrections do, into this folder
    #[arg(long, value_name = "DIR")]
    figures: Option<PathBuf>,
    #[command(flatten)]
    machine: Machine,
    #[command(flatten)]
    hints: Hints,
}

impl Inspect {
    pub fn execute(&self, registry: &Registry) -> Result<()> {
        let (runtime, store) = (self.machine.runtime(None)?, Store::nowhere());
        let (resources, memory) = (runtime.resources(&store), runtime.memory);
        let spec = runtime.pool.install(|| self.spec(registry, memory))?;
        let experiment = runtime.load(&spec)?;
        let whole = data(&experiment)?;
        let part = whole.exceeds(memory).then(|| {
            say(&format!("note: the matrix has no room, so all that follows is about a sample of the {} objects", whole.labels.len()));
            whole.select(&Population { labels: &whole.labels, groups: None }.sample(self.sample as usize, 0)) }).transpose()?;
        let inspected = Inspected::new(
            part.as_ref().unwrap_or(whole),
            spec.datasets[0].description.route(),
            self.sample as usize,
            resources,
        )?;
        let most = ((inspected.sample.len() - 1) / 2).max(1);
        let k = self.k.map_or(most.min(5), |k| k as usize);
        if k > most {
            return Err(Problem::new(
                format!("k = {k} is not below half of the objects"),
                format!("use at most {most}"),
            ));
        }
        let measure = spec.datasets[0]
            .description
            .measurement
            .as_ref()
            .map(|measure| measure.properties().title);
        let mut inspection = Inspection::new(&inspected, measure, k, self.tolerance)?;

        if let Some(path) = &self.against {
            let mut guess =
                Guess { kind: self.against_kind, ..Guess::default() }.complete(path, memory)?;
            guess.labels = None;
            let spec = of_lines(
                file_options::dataset(path, &guess, Path::to_owned) + ANY_FIGURE,
                registry,
            )?;
            let second = runtime.load(&spec)?;
            let other =
                Inspected::new(data(&second)?, spec.datasets[0].description.route(), 0, resources)?;
            let places = inspected.data.places_among(other.data).map_err(|cause| {
                Problem::new(
                    format!("{}: {cause}", path.display()),
                    "compare matrices on the same objects",
                )
            })?;
            inspection.add(&path.display().to_string(), inspected.against(&other, &places, k));
        }
        match self.json {
            true => print(&(serde_json::to_string_pretty(&inspection).expect("plain data") + "\n")),
            false => print(&inspection.text()),
        }
        let is_symmetric = inspection.holds(Property::Symmetry);
        self.figures.iter().try_for_each(|out| {
            figures(&inspected, &spec.datasets[0].name, is_symmetric, out, registry, &runtime)
        })
    }

    /// With the one data set, and nothing else.
    fn spec(&self, registry: &Registry, memory: usize) -> Result<Spec> {
        let name = self.data.to_string_lossy();
        let mut spec = if self.data.extension().is_some_and(|extension| extension == "toml") {
            Spec::read(&self.data, &[], registry)?
        } else if fs::metadata(&self.data).is_err() && Catalog::default().names().contains(&*name) {
            of_lines(
                format!("[[dataset]]\nname = {}\n{ANY_FIGURE}", toml::Value::from(&*name)),
                registry,
            )?
        } else {
            of_lines(
                self.hints.dataset(&self.data, memory, Path::to_owned)? + ANY_FIGURE,
                registry,
            )?
        };
        let names = spec.datasets.iter().map(|dataset| dataset.name.clone()).collect();
        let chosen = choose("data set", "--dataset", self.dataset.as_deref(), names)?;
        spec.datasets.retain(|dataset| dataset.name == chosen);
        spec.datasets[0].cells.clear();
        spec.figures.clear();
        Ok(spec)
    }
}

fn of_lines(text: String, registry: &Registry) -> Result<Spec> {
    Spec::parse(
        Source { name: "the data as a spec would name them".into(), text },
        Path::new("inspect"),
        &[],
        registry,
    )
}

fn data<'e>(experiment: &'e Experiment) -> Result<&'e Dataset> {
    let name = &experiment.spec.datasets[0].name;
    experiment.data_of(name).ok_or_else(|| {
        Problem::new(
            format!("the files of `{name}` are absent"),
            "`runner data` says how to get them",
        )
    })
}

/// A report on the sample, as a spec with figures of the data would give it.
fn figures(
    inspected: &Inspected,
    name: &str,
    is_symmetric: bool,
    out: &Path,
    registry: &Registry,
    runtime: &Runtime,
) -> Result<()> {
    let (objects, sample) = (inspected.data.labels.len(), inspected.sample.len());
    let caption = if sample < objects {
        format!("A sample of {sample} of the {objects} objects.")
    } else {
        String::new()
    };
    let text = format!(
        "title = {name}\ndataset = [{{ name = {name}, kind = \"{}\", path = {name} }}]\npreprocess.symmetrize = {}\n\
         [[figure]]\nname = \"data\"\ncaption = \"{caption}\"\ntype = [\"matrix\", \"ranks\"]\npreprocess.symmetrize = false\n\
         [[figure]]\nname = \"geometry\"\ncaption = \"{caption}\"\ntype = [\"spectrum\", \"embedding\"]\n\
         [[figure]]\nname = \"corrections\"\ncaption = \"{caption}\"\ntype = \"rank-changes\"\n\
         preprocess.correction = [\"none\", \"clip\", \"flip\", \"shift\", \"square\"]\n",
        name_of(&Kind::NAMED, inspected.kind),
        !is_symmetric,
        name = toml::Value::from(name),
    );
    let spec = Arc::new(of_lines(text, registry)?);
    prepare_folder(&spec, out)?;
    let experiment = Experiment::of_data(&spec, Arc::new(inspected.part(&inspected.sample)));
    output::publish(&runtime.run(&spec, &experiment, Extent::Whole)?, out, |_| (), || ())?;
    say(&format!("The figures are in {}, and all of them in its report.html.", out.display()));
    Ok(())
}
