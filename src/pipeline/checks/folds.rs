//! Whether each fold can be trained on.

use itertools::Itertools;

use super::class_sizes;
use crate::{
    estimator::Sides,
    eval::selection::Select,
    pipeline::{Loaded, fold::Fold},
    problem::{Problem, Result, counted},
    proximity::pick,
    spec::DatasetSpec,
};

impl Loaded {
    /// Refuses folds that can't be trained on, and returns the fewest training objects that each
    /// class has in any.
    pub(in crate::pipeline) fn check_folds(
        &self,
        dataset: &DatasetSpec,
        seed: u64,
    ) -> Result<Vec<usize>> {
        let (data, protocol) = (&*self.data, &dataset.protocol);
        let is_nested = |select| select == Some(Select::Nested);
        let variants = dataset.cells.iter().map(|c| (c.train_size(), is_nested(c.select))).unique();
        let variants = variants.collect_vec();
        let mut classes = Classes { smallest: class_sizes(data, &data.labels) };
        for split in &self.splits {
            let whole = Fold::new(&dataset.name, data, split, seed);
            let of_whole = classes.check_outer(&whole).map_err(|p| p.at(&protocol.scheme_place))?;
            for &(train_size, is_nested) in &variants {
                let fold = whole.with_train_size(train_size);
                let mut of_sample = None;
                if let Some(size) = train_size {
                    check_train_size(size, &whole).map_err(|p| p.at(&protocol.train_size_place))?;
                    of_sample = Some(classes.check_outer(&fold)?);
                }
                if is_nested {
                    let sides = of_sample.as_ref().unwrap_or(&of_whole);
                    (classes.check_inner(&fold, sides, protocol.inner_folds))
                        .map_err(|problem| problem.at(&protocol.inner_folds_place))?;
                }
            }
        }
        Ok(classes.smallest)
    }
}

/// Checks that training sets have two classes, and keeps each class's fewest objects in any.
struct Classes {
    smallest: Vec<usize>,
}

impl Classes {
    fn check_outer(&mut self, fold: &Fold) -> Result<Sides> {
        let sides = fold.sides();
        self.check(&sides.labels, fold, "test fewer objects at a time, or add to the small class")?;
        Ok(sides)
    }

    /// `sides` are those of the `outer` fold.
    fn check_inner(&mut self, outer: &Fold, sides: &Sides, folds: usize) -> Result<()> {
        let splits = outer.inner_splits(&sides.training, folds).map_err(|_| {
            let units = if outer.data.groups.is_some() { "groups" } else { "objects" };
            let cause =
                format!("{} has too few training {units} for {folds} inner folds", outer.place());
            Problem::new(cause, "set fewer `inner_folds` under [validation]")
        })?;
        splits.iter().zip(outer.inner(folds)).try_for_each(|(split, inner)| {
            let labels = pick(&sides.labels, &split.training(sides.labels.len()));
            let remedy = "train on more of the small class, or give each parameter one value";
            self.check(&labels, &inner, remedy)
        })
    }

    fn check(&mut self, labels: &[usize], fold: &Fold, remedy: &str) -> Result<()> {
        let sizes = class_sizes(fold.data, labels);
        if sizes.iter().filter(|&&size| size > 0).count() < sizes.len().min(2) {
            let cause = format!("{} leaves fewer than two classes to train on", fold.place());
            return Err(Problem::new(cause, remedy));
        }
        self.smallest.iter_mut().zip(sizes).for_each(|(least, size)| *least = size.min(*least));
        Ok(())
    }
}

fn check_train_size(size: usize, whole: &Fold) -> Result<()> {
    let (classes, available) = (whole.data.classes.len(), whole.size());
    let cause = if size > available {
        format!("{} has {available} training objects, not {size}", whole.place())
    } else if size < classes {
        format!("{} can't hold all {classes} classes", counted(size, "training object"))
    } else {
        return Ok(());
    };
    Err(Problem::new(cause, format!("write sizes from {classes} to {available}, or \"all\"")))
}
