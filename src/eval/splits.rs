//! Stratified splits into training and test objects.

use std::{fmt, path::PathBuf};

use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng, seq::SliceRandom};

use super::splits_file;
use crate::{
    dag::Key,
    learn::members_by_class,
    problem::{Problem, Result, counted},
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    pub repeat: usize,
    pub fold: usize,
    /// In rising order. All other objects train.
    pub test: Vec<usize>,
}

impl Split {
    /// The training objects, in rising order, out of `objects` in all.
    pub fn training(&self, objects: usize) -> Vec<usize> {
        let mut test = self.test.iter().peekable();
        (0..objects).filter(|object| test.next_if_eq(&object).is_none()).collect()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Scheme {
    Folds { folds: usize, repeats: usize },
    Holdout { test_fraction: f64, repeats: usize },
    File(PathBuf),
}

impl Scheme {
    /// A repeat depends only on the seed, its number and which objects share a class.
    pub fn splits(&self, labels: &[usize], seed: u64) -> Result<Vec<Split>> {
        let objects = labels.len();
        let mut splits = Vec::new();
        match *self {
            Self::Folds { folds, repeats } => {
                if folds > objects {
                    let cause = format!("{folds} folds are more than the {objects} objects");
                    return Err(Problem::new(cause, format!("use at most {objects} folds")));
                }
                for repeat in 0..repeats {
                    let (order, _) = shuffled_by_class(labels, seed, repeat);
                    let deal = |fold| order[fold..].iter().step_by(folds).copied().collect();
                    splits.extend((0..folds).map(|fold| Split { repeat, fold, test: deal(fold) }));
                }
            }
            Self::Holdout { test_fraction, repeats } => {
                let wanted = ((test_fraction * objects as f64).round() as usize).max(1);
                for repeat in 0..repeats {
                    // Evenly spaced picks give each class its share, rounded up or down.
                    let (order, mut random) = shuffled_by_class(labels, seed, repeat);
                    let phase = random.random_range(0..objects);
                    let test = (0..wanted).map(|k| order[(k * objects + phase) / wanted]).collect();
                    splits.push(Split { repeat, fold: 0, test });
                }
            }
            Self::File(ref path) => splits = splits_file::read(path, objects)?,
        }
        splits.iter_mut().for_each(|split| split.test.sort_unstable());
        Ok(splits)
    }

    /// The number of splits, where no file has to be read for it.
    pub fn count(&self) -> Option<usize> {
        match *self {
            Self::Folds { folds, repeats } => Some(folds * repeats),
            Self::Holdout { repeats, .. } => Some(repeats),
            Self::File(_) => None,
        }
    }

    /// How often each object is tested on average, where no file has to be read for it.
    pub fn tests_per_object(&self) -> Option<f64> {
        match *self {
            Self::Folds { repeats, .. } => Some(repeats as f64),
            Self::Holdout { test_fraction, repeats } => Some(test_fraction * repeats as f64),
            Self::File(_) => None,
        }
    }
}

/// All objects, class after class, in random order within each.
fn shuffled_by_class(labels: &[usize], seed: u64, repeat: usize) -> (Vec<usize>, ChaCha8Rng) {
    let mut random = ChaCha8Rng::seed_from_u64(Key::of("splits", (seed, repeat)).seed());
    let mut classes = members_by_class(0.., labels);
    classes.iter_mut().for_each(|members| members.shuffle(&mut random));
    (classes.concat(), random)
}

impl fmt::Display for Scheme {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Folds { folds, repeats: 1 } => write!(f, "{folds} folds"),
            Self::Folds { folds, repeats } => write!(f, "{repeats} repeats of {folds} folds"),
            Self::Holdout { test_fraction, repeats } => {
                let percent = (test_fraction * 100.0) as f32;
                write!(f, "{} of {percent}%", counted(*repeats, "hold-out"))
            }
            Self::File(path) => {
                write!(f, "the splits in {}", path.file_name().unwrap_or_default().display())
            }
        }
    }
}
