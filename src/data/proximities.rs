//! Data sets with several matrices on the same objects.

use itertools::Itertools;

use super::{Dataset, Description, names::places};
use crate::{
    dag::Key,
    problem::{Problem, Result},
};

impl Description {
    /// The first proximity gives the objects' order and their labels.
    pub(super) fn load_several(&self, memory: usize, notices: &mut Vec<String>) -> Result<Dataset> {
        let (mut parts, mut found) = (Vec::<Dataset>::new(), Vec::new());
        for (name, description) in &self.proximities {
            let mut part = description
                .load(memory.saturating_sub(parts.iter().map(Dataset::memory).sum()), &mut found)?;
            if part.exceeds(usize::MAX) {
                let cause = format!("proximity `{name}` is too large for the memory");
                return Err(description.paths[0].place.problem(
                    cause,
                    "allow more with `--memory`, or make it a data set of its own",
                ));
            }
            if let Some(first) = parts.first() {
                let file = &description.paths[0];
                let order = first.places_among(&part).map_err(|cause| {
                    let remedy = "give each proximity on the same objects";
                    Problem::new(format!("{}: {cause}", file.name), remedy).at(&file.place)
                })?;
                if first.has_real_names() != part.has_real_names() {
                    found.push(format!("proximity `{name}` is matched to the first by position, since only one has names"));
                }
                let objects = if order.iter().copied().eq(0..part.labels.len()) {
                    part.objects
                } else {
                    part.select(&order)?.objects
                };
                part = Dataset {
                    names: first.names.clone(),
                    ..Dataset::new(
                        objects,
                        first.labels.clone(),
                        first.classes.clone(),
                        first.groups.clone(),
                    )
                };
            }
            parts.push(part);
        }
        notices.extend(found.into_iter().unique());
        Ok(Dataset::of_parts(parts))
    }
}

impl Dataset {
    /// From data sets that differ only in their proximities.
    fn of_parts(parts: Vec<Self>) -> Self {
        let key = Key::of("proximities", parts.iter().map(|part| part.key).collect_vec());
        Self { key, parts: parts.clone(), ..parts[0].clone() }
    }

    /// With only its proximity of this number.
    pub fn part(&self, number: usize) -> &Self {
        self.parts.get(number).unwrap_or(self)
    }

    /// Where each of its objects is among the other's: by name if both have names, or else by position.
    pub fn places_among(&self, other: &Self) -> Result<Vec<usize>, String> {
        let names = self.names.as_ref().zip(other.names.as_ref());
        let are_real = self.has_real_names() && other.has_real_names();
        match (
            names.map(|(wanted, given)| places(wanted, given)),
            [self, other].map(|data| data.labels.len()),
        ) {
            (Some(Ok(places)), _) => Ok(places),
            (Some(Err(name)), _) if are_real => {
                Err(format!("it does not have `{name}` exactly once"))
            }
            (_, [ours, theirs]) if ours == theirs => Ok((0..ours).collect()),
            (_, [ours, theirs]) => Err(format!("it has {theirs} objects, not {ours}")),
        }
    }

    /// Numbers that only count the objects name nothing.
    fn has_real_names(&self) -> bool {
        self.names.as_ref().is_some_and(|names| !super::format::counts(names.iter()))
    }
}
