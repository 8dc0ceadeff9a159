//! The matrix that a fit climbs on: the given one, or a mixture that changes between the climbs.

use super::{Objective, prototypes::Prototypes, weights::MixtureObjective};
use crate::{
    learn::Training,
    proximity::{
        Matrix,
        mixture::{Mixing, Mixture},
    },
};

pub struct TrainingMatrix<'a> {
    training: Training<'a>,
    first: Option<&'a Mixture>,
    mixed: Option<(Mixture, Matrix)>,
}

impl<'a> TrainingMatrix<'a> {
    pub fn given(training: Training<'a>) -> Self {
        Self { training, first: None, mixed: None }
    }

    pub fn mixed(training: Training<'a>, first: &'a Mixture) -> Self {
        Self { first: Some(first), ..Self::given(training) }
    }

    pub fn training(&self) -> Training<'_> {
        Training {
            matrix: self.mixed.as_ref().map_or(self.training.matrix, |(_, matrix)| matrix),
            ..self.training
        }
    }

    pub fn mixture(&self) -> Option<&Mixture> {
        self.mixed.as_ref().map(|(mixture, _)| mixture)
    }

    /// To the first mixture.
    pub fn reset(&mut self) -> Result<(), String> {
        self.first
            .filter(|_| self.mixture() != self.first)
            .map_or(Ok(()), |first| self.mix(first.clone()))
    }

    /// Whether other weights raise the objective of these prototypes.
    pub fn adapt(&mut self, objective: Objective, prototypes: &Prototypes) -> Result<bool, String> {
        let learned = self.mixture().filter(|mixture| mixture.mixing != Mixing::Equal);
        let better = learned.and_then(|mixture| {
            MixtureObjective::new(objective, self.training.components, prototypes).ascend(mixture)
        });
        better.map_or(Ok(false), |mixture| self.mix(mixture).map(|()| true))
    }

    fn mix(&mut self, mixture: Mixture) -> Result<(), String> {
        let Training { components, objects, .. } = self.training;
        let mut matrix = self
            .mixed
            .take()
            .map_or_else(|| Matrix::zeros(self.training.rows()), |(_, matrix)| matrix);
        mixture.fill(&mut matrix, components, objects)?;
        self.mixed = Some((mixture, matrix));
        Ok(())
    }
}
