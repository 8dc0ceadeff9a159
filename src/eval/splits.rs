//! Stratified splits into training and test objects.

use std::{fmt, path::PathBuf};

use itertools::Itertools;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng, seq::SliceRandom};

use super::{grouped, splits_file};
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

/// The objects to split.
#[derive(Clone, Copy)]
pub struct Population<'a> {
    pub labels: &'a [usize],
    /// Each object's group. No split divides a group.
    pub groups: Option<&'a [usize]>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Scheme {
    Folds {
        folds: usize,
        repeats: usize,
    },
    Holdout {
        test_fraction: f64,
        repeats: usize,
    },
    /// Each object, or each group, is tested alone.
    LeaveOneOut,
    File(PathBuf),
}

impl Scheme {
    /// A repeat depends only on the seed, its number and which objects share a class or a group.
    pub fn splits(&self, population: Population, seed: u64) -> Result<Vec<Split>> {
        let random = |repeat| ChaCha8Rng::seed_from_u64(Key::of("splits", (seed, repeat)).seed());
        let repeats: Vec<Vec<Vec<usize>>> = match *self {
            Self::Folds { folds, repeats } => {
                let repeats = (0..repeats).map(|repeat| population.folds(folds, random(repeat)));
                repeats.collect::<Result<_>>()?
            }
            Self::Holdout { test_fraction, repeats } => (0..repeats)
                .map(|repeat| vec![population.holdout(test_fraction, random(repeat))])
                .collect(),
            Self::LeaveOneOut => vec![population.units()],
            Self::File(ref path) => return splits_file::read(path, population),
        };
        let numbered = repeats.into_iter().enumerate().flat_map(|(repeat, tests)| {
            tests.into_iter().enumerate().map(move |(fold, mut test)| {
                test.sort_unstable();
                Split { repeat, fold, test }
            })
        });
        Ok(numbered.collect())
    }

    /// The number of splits, where it does not depend on the data or on a file.
    pub fn count(&self) -> Option<usize> {
        match *self {
            Self::Folds { folds, repeats } => Some(folds * repeats),
            Self::Holdout { repeats, .. } => Some(repeats),
            Self::LeaveOneOut | Self::File(_) => None,
        }
    }

    /// How often each object is tested on average, where [`count`](Self::count) is known.
    pub fn tests_per_object(&self) -> Option<f64> {
        match *self {
            Self::Folds { repeats, .. } => Some(repeats as f64),
            Self::Holdout { test_fraction, repeats } => Some(test_fraction * repeats as f64),
            Self::LeaveOneOut | Self::File(_) => None,
        }
    }
}

impl Population<'_> {
    /// What stays together: the groups, or else the objects.
    fn units(self) -> Vec<Vec<usize>> {
        match self.groups {
            Some(groups) => members_by_class(0.., groups),
            None => (0..self.labels.len()).map(|object| vec![object]).collect(),
        }
    }

    fn folds(self, folds: usize, mut random: ChaCha8Rng) -> Result<Vec<Vec<usize>>> {
        let groups = self.groups.map(|_| self.units());
        let (units, noun) =
            groups.as_ref().map_or((self.labels.len(), "object"), |groups| (groups.len(), "group"));
        if folds > units {
            let cause = format!("{folds} folds are more than the {}", counted(units, noun));
            return Err(Problem::new(cause, format!("use at most {units} folds")));
        }
        if let Some(groups) = groups {
            return Ok(grouped::deal(groups, self.labels, &vec![1.0; folds], &mut random));
        }
        let order = self.shuffled_by_class(&mut random).concat();
        Ok((0..folds).map(|fold| order[fold..].iter().step_by(folds).copied().collect()).collect())
    }

    fn holdout(self, test_fraction: f64, mut random: ChaCha8Rng) -> Vec<usize> {
        if self.groups.is_some() {
            let shares = [test_fraction, 1.0 - test_fraction];
            return grouped::deal(self.units(), self.labels, &shares, &mut random).swap_remove(0);
        }
        // Evenly spaced picks give each class its share, rounded up or down.
        let objects = self.labels.len();
        let wanted = ((test_fraction * objects as f64).round() as usize).max(1);
        let order = self.shuffled_by_class(&mut random).concat();
        let phase = random.random_range(0..objects);
        (0..wanted).map(|k| order[(k * objects + phase) / wanted]).collect()
    }

    /// `size` objects in rising order: one of each class first, then the classes in proportion.
    /// With the same seed, a smaller sample is part of a larger one.
    pub fn sample(self, size: usize, seed: u64) -> Vec<usize> {
        let classes = self.shuffled_by_class(&mut ChaCha8Rng::seed_from_u64(seed));
        let turns = classes.iter().flat_map(|members| {
            let turn =
                |rank| if rank == 0 { 0.0 } else { (rank as f64 + 0.5) / members.len() as f64 };
            members.iter().enumerate().map(move |(rank, &object)| (turn(rank), object))
        });
        let first = turns.sorted_by(|a, b| a.0.total_cmp(&b.0)).take(size);
        first.map(|(_, object)| object).sorted().collect()
    }

    fn shuffled_by_class(self, random: &mut ChaCha8Rng) -> Vec<Vec<usize>> {
        let mut classes = members_by_class(0.., self.labels);
        classes.iter_mut().for_each(|members| members.shuffle(random));
        classes
    }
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
            Self::LeaveOneOut => write!(f, "leave-one-out splits"),
            Self::File(path) => {
                write!(f, "the splits in {}", path.file_name().unwrap_or_default().display())
            }
        }
    }
}
