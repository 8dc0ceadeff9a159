//! Which object fills each prototype's slot.

use std::ops::Range;

/// Slots are numbered class after class, and a swap keeps a slot's class.
#[derive(Clone)]
pub struct Prototypes<'a> {
    /// The training objects of each class.
    pub members: &'a [Vec<usize>],
    objects: Vec<usize>,
    slots: Vec<Range<usize>>,
}

impl<'a> Prototypes<'a> {
    /// From the `chosen` ones among each class's `members`.
    pub fn new(members: &'a [Vec<usize>], chosen: Vec<Vec<usize>>) -> Self {
        let (mut objects, mut slots) = (Vec::new(), Vec::new());
        for class in chosen {
            assert!(!class.is_empty(), "every class has a prototype");
            slots.push(objects.len()..objects.len() + class.len());
            objects.extend(class);
        }
        Self { members, objects, slots }
    }

    /// The objects of each class.
    pub fn by_class(&self) -> Vec<Vec<usize>> {
        (0..self.members.len()).map(|class| self.of_class(class).into()).collect()
    }

    /// The object in each slot.
    pub fn objects(&self) -> &[usize] {
        &self.objects
    }

    pub fn slots(&self, class: usize) -> Range<usize> {
        self.slots[class].clone()
    }

    pub fn of_class(&self, class: usize) -> &[usize] {
        &self.objects[self.slots(class)]
    }

    /// Puts `object` into the class's slot number `place`.
    pub fn replace(&mut self, class: usize, place: usize, object: usize) {
        self.objects[self.slots[class].start + place] = object;
    }
}
