//! A measure as the step from objects to their proximities.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Basis, Data, Declaration, Fitted, Footprint, Form, Renumbered, Rows, Size, Step, shared,
};
use crate::proximity::{
    Collection,
    measure::{FittedMeasure, Measurement},
};

#[derive(Debug)]
pub(super) struct Measuring(pub Measurement);

impl Step for Measuring {
    fn declaration(&self) -> Declaration {
        let properties = self.0.properties();
        let plain = Declaration::new(self.0.measure().name(), properties.fitted_on);
        Declaration { is_costly: properties.is_costly, ..plain.giving(Form::of(properties.gives)) }
    }

    /// A measure works on its own copy of the objects, after some changes.
    fn footprint(&self, size: Size) -> Footprint {
        Footprint { size: Size { features: 0, ..size }, kept: size.bytes, working: 3 * size.bytes }
    }

    fn fit(&self, data: &Data, basis: Basis) -> Result<Arc<dyn Fitted>, String> {
        let objects = data.objects().clone();
        let measure = self.0.measure().fit(self.0.setting(), &*objects, basis)?.into();
        Ok(Arc::new(Measured { measure, numbers: None, objects }))
    }
}

#[derive(Serialize, Deserialize)]
struct Measured {
    #[serde(with = "shared")]
    measure: Arc<dyn FittedMeasure>,
    /// The training objects that new ones are compared with, and their numbers if they are only some.
    #[serde(with = "shared")]
    objects: Arc<dyn Collection>,
    numbers: Option<Vec<usize>>,
}

#[typetag::serde]
impl Fitted for Measured {
    fn transform(self: Arc<Self>, data: &Data, rows: Rows) -> Result<Data, String> {
        if !rows.are_new {
            return self.measure.among(&*self.objects).map(Data::Blocks);
        }
        let source = self.measure.among(&*self.objects.followed_by(&**data.objects()))?;
        let columns = self.numbers.as_deref().map(Arc::from);
        Ok(Data::Blocks(Arc::new(Renumbered { source, first_row: self.objects.count(), columns })))
    }

    fn keeping(&self, numbers: &[usize]) -> Option<Arc<dyn Fitted>> {
        Some(Arc::new(Self {
            measure: self.measure.clone(),
            objects: self.objects.subset(numbers),
            numbers: Some(numbers.into()),
        }))
    }
}
