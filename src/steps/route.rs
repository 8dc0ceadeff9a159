//! The steps that lead from a data set to what a learner takes, and the conversions between them.

use std::{mem, sync::Arc};

use super::{
    APPROXIMATE, Basis, Data, Declaration, Fitted, FittedOn, Form, LANDMARKS, REGISTRY, Rows,
    SCOPE, SCOPES, Size, Step, Symmetry,
    conversion::{Centring, Distances, FromLargest},
    embedding::{Coordinates, Eigendecomposition, Nystroem, Pairs},
    features::{ProximityFeatures, VectorFeatures},
    measured::Measuring,
    rescale::Rescale,
};
use crate::{
    parameter::{Setting, Value},
    problem::Refusal,
    proximity::{Kind, measure::Measurement},
};

#[derive(Clone)]
pub struct Route {
    /// The number of the data set's proximity that it starts from.
    pub proximity: usize,
    pub links: Vec<Link>,
    /// The form of the data after the last step.
    pub form: Form,
    /// What the data's measure or matrix gives: dissimilarities, similarities or a kernel.
    pub sense: Kind,
    /// The data's measure, unless they are a matrix.
    pub measurement: Option<Measurement>,
    /// True if the steps that read no labels are fitted on the test objects too.
    pub fits_on_all: bool,
    /// If the model is approximate: the objects from which an embedding is.
    pub landmarks: Option<usize>,
    /// What needs the data's own proximities to be symmetric, as in "the correction `clip`".
    pub needs_symmetry: Option<String>,
    /// What needs the data's own dissimilarities not to be negative.
    pub needs_non_negative: Option<String>,
    is_symmetrized: bool,
    /// True once the data's own proximities have taken another form.
    is_converted: bool,
    /// True if the features are known to suit single precision.
    pub(super) is_standardized: bool,
    waiting: Vec<Waiting>,
}

#[derive(Clone, Debug)]
pub struct Link {
    pub step: Arc<dyn Step>,
    /// Steps from its input to what it is fitted on, if that is another form of the data.
    pub aside: Vec<Link>,
    /// The form of its output.
    pub form: Form,
}

/// A step that is taken as soon as the data have a form that it `takes`.
#[derive(Clone)]
struct Waiting {
    step: Arc<dyn Step>,
    key: &'static str,
    takes: fn(Form) -> bool,
}

/// A route that has been fitted on a data set.
pub struct Applied {
    pub input: Data,
    pub steps: Vec<Arc<dyn Fitted>>,
    pub output: Data,
}

impl Route {
    /// With no step yet.
    pub fn start(kind: Kind, measurement: Option<Measurement>) -> Self {
        Self {
            proximity: 0,
            links: Vec::new(),
            form: Form::of(kind),
            sense: measurement.as_ref().map_or(kind, |measure| measure.properties().gives),
            measurement,
            fits_on_all: false,
            landmarks: None,
            needs_symmetry: None,
            needs_non_negative: None,
            is_symmetrized: false,
            is_converted: false,
            is_standardized: false,
            waiting: Vec::new(),
        }
    }

    /// With the steps that `setting` asks for. Whatever it does not set has its default.
    pub fn preprocessed(mut self, setting: &Setting) -> Result<Self, Refusal> {
        let setting = Setting::defaults(&super::parameters()).merged(setting);
        self.fits_on_all = setting.choice(SCOPE, &SCOPES);
        self.landmarks = (setting.get(APPROXIMATE) == Some(&Value::Flag(true)))
            .then(|| setting.count(LANDMARKS));
        REGISTRY.iter().try_for_each(|step| (step.plan)(&setting, &mut self))?;
        Ok(self)
    }

    /// Adds the conversions to a form. `user` names what wants it, for messages.
    pub fn convert(&mut self, to: Form, user: &str) {
        use Form::*;
        if (self.form, to) == (Objects(Kind::Vectors), Features) {
            self.rescale();
            return self.push(VectorFeatures, user);
        }
        self.measure();
        let landmarks = self.landmarks;
        match (self.form, to) {
            (from, _) if from == to => {}
            (Embedded(_), Embedded(_)) | (Similarities | Kernel, Kernel | CentredKernel) => {}
            (from, Embedded(_)) if let Some(landmarks) = landmarks => {
                self.push(Nystroem { landmarks, is_kernel: from != Dissimilarities }, user);
            }
            (_, Embedded(_)) => {
                self.convert(Kernel, user);
                self.push(Eigendecomposition, user);
            }
            (Embedded(axes), Features) => self.push(Coordinates(axes), user),
            (from, Features) if !self.is_converted => {
                self.push(ProximityFeatures { larger_is_closer: from != Dissimilarities }, user)
            }
            (_, Features) => {
                self.convert(Embedded(super::Axes::ALL), user);
                self.convert(Features, user);
            }
            (Embedded(axes), Kernel) => self.push(Pairs::Products(axes), user),
            (Embedded(axes), CentredKernel) => self.push(Pairs::CentredProducts(axes), user),
            (Embedded(axes), Dissimilarities) if axes.is_euclidean() => {
                self.push(Pairs::SquaredDistances(axes), user)
            }
            (Dissimilarities, Kernel | CentredKernel) => self.push(Centring { landmarks }, user),
            (Similarities, Dissimilarities) => self.push(FromLargest(None), user),
            (_, Dissimilarities | KernelDistances) => {
                self.convert(CentredKernel, user);
                self.push(Distances { stops_at_zero: to == Dissimilarities }, user);
            }
            (from, _) => unreachable!("nothing asks for {to:?} from {from:?}"),
        }
    }

    /// Adds the conversions to proximities in the data's own sense: similarities stay similarities.
    pub fn convert_to_proximities(&mut self, user: &str) {
        self.convert(
            if self.sense == Kind::Dissimilarity { Form::Dissimilarities } else { Form::Kernel },
            user,
        );
    }

    /// With the measure as its next step, if the data are still objects.
    pub fn measured(mut self) -> Self {
        self.measure();
        self
    }

    pub(super) fn measure(&mut self) {
        let (Form::Objects(_), Some(measurement)) = (self.form, self.measurement.clone()) else {
            return;
        };
        if measurement.properties().has_unit {
            self.rescale();
        }
        self.push(Measuring(measurement), "");
    }

    fn rescale(&mut self) {
        if self.form == Form::Objects(Kind::Vectors) && !self.is_standardized {
            self.push(Rescale, "");
        }
    }

    pub(super) fn push(&mut self, step: impl Step + 'static, user: &str) {
        self.add(Arc::new(step), Vec::new(), user);
    }

    /// Adds a step that is fitted on another `form` of its input.
    pub(super) fn push_fitted_on(&mut self, form: Form, step: impl Step + 'static, user: &str) {
        let mut aside = Self { links: Vec::new(), waiting: Vec::new(), ..self.clone() };
        aside.convert(form, user);
        self.needs_symmetry = aside.needs_symmetry;
        self.add(Arc::new(step), aside.links, user);
    }

    /// Adds a step now or later, at the first point where it `takes` the data. `key` asked for it.
    pub(super) fn push_when(
        &mut self,
        takes: fn(Form) -> bool,
        step: impl Step + 'static,
        key: &'static str,
    ) {
        self.waiting.push(Waiting { step: Arc::new(step), key, takes });
        self.add_waiting();
    }

    /// For a step that takes only vectors. `key` asked for it.
    pub(super) fn expect_vectors(&self, key: &str) -> Result<(), Refusal> {
        let remedy = "set it only in the `preprocess` of the data sets that it suits";
        match self.form {
            Form::Objects(Kind::Vectors) => Ok(()),
            _ => Err([format!("`{key}` is for vectors, which these data are not"), remedy.into()]),
        }
    }

    fn add(&mut self, step: Arc<dyn Step>, aside: Vec<Link>, user: &str) {
        let Declaration { gives, symmetry, needs_non_negative, .. } = step.declaration();
        match symmetry {
            Symmetry::Needs => self.expect_symmetry(user),
            Symmetry::Makes => self.is_symmetrized = true,
            Symmetry::Keeps => {}
        }
        if needs_non_negative {
            self.expect_non_negative(user);
        }
        self.is_converted |= gives.is_some() && self.form.is_proximities();
        self.form = gives.unwrap_or(self.form);
        self.links.push(Link { step, aside, form: self.form });
        self.add_waiting();
    }

    fn add_waiting(&mut self) {
        let form = self.form;
        let (due, waiting): (Vec<_>, _) =
            mem::take(&mut self.waiting).into_iter().partition(|step| (step.takes)(form));
        self.waiting = waiting;
        due.into_iter()
            .for_each(|Waiting { step, key, .. }| self.add(step, Vec::new(), &format!("`{key}`")));
    }

    /// Notes that `user` takes the data as they are now only if they are symmetric.
    pub fn expect_symmetry(&mut self, user: &str) {
        if !self.is_symmetrized {
            self.needs_symmetry.get_or_insert(user.into());
        }
    }

    /// Notes that `user` takes no negative dissimilarity. Those that a conversion gives are mended.
    pub fn expect_non_negative(&mut self, user: &str) {
        if !self.is_converted {
            self.needs_non_negative.get_or_insert(user.into());
        }
    }

    /// True if the step that `key` asked for has never had data that it takes.
    pub fn is_idle(&self, key: &str) -> bool {
        self.waiting.iter().any(|step| step.key == key)
    }

    pub fn declarations(&self) -> impl Iterator<Item = Declaration> {
        let all = self.links.iter().flat_map(|link| link.aside.iter().chain([link]));
        all.map(|link| link.step.declaration())
    }

    /// The number of steps before the measure, if the route has one.
    pub fn measure_place(&self) -> Option<usize> {
        self.links
            .iter()
            .position(|link| link.form.is_proximities())
            .filter(|_| self.measurement.is_some())
    }

    /// The size of what it makes of data of this `size`.
    pub fn size(&self, size: Size) -> Size {
        self.links.iter().fold(size, |size, link| link.step.footprint(size).size)
    }

    /// Fits each step in turn on `input`, which has `count` objects. `basis` gives the objects and labels
    /// for a step. Proximities are held in memory if `holds`.
    pub fn fit(
        &self,
        input: Data,
        count: usize,
        basis: &dyn Fn(&FittedOn) -> [Vec<usize>; 2],
        holds: bool,
    ) -> Result<Applied, String> {
        let (mut steps, mut output) = (Vec::new(), input.clone().held_if(holds));
        for Link { step, aside, .. } in &self.links {
            let other_form = Self { links: aside.clone(), ..self.clone() }
                .fit(output.clone(), count, basis, holds)?
                .output;
            let [objects, labels] = basis(&step.declaration().fitted_on);
            let fitted = step.fit(&other_form, Basis { objects: &objects, labels: &labels })?;
            output = apply(fitted.clone(), &output, count, &objects, holds)?;
            steps.push(fitted);
        }
        Ok(Applied { input, steps, output })
    }
}

/// Transforms the `count` objects among which the step was fitted on the `basis`. If `holds`, proximities
/// come as a matrix, with the columns of all objects that every step so far was fitted on.
pub fn apply(
    fitted: Arc<dyn Fitted>,
    data: &Data,
    count: usize,
    basis: &[usize],
    holds: bool,
) -> Result<Data, String> {
    let rows = Rows { count, are_new: false, training: basis };
    let source = match fitted.transform(data, rows)? {
        Data::Blocks(source) if holds => source,
        other => return Ok(other),
    };
    let all = rows.all();
    let columns = match data {
        Data::Matrix(matrix) if basis.is_empty() => matrix.present_columns(),
        Data::Matrix(_) => basis.to_vec(),
        Data::Embedded(embedded) => embedded.training().to_vec(),
        _ => all.clone(),
    };
    let block = source.block(&all, &columns)?.resolved("proximity")?;
    Ok(Data::Matrix(Arc::new(if columns == all {
        block
    } else {
        block.placed(0, &columns, source.own(&all)?)
    })))
}
