//! What all figures of objects in a plane have in common.

use itertools::Itertools;

/// Of more objects than this, a sample is drawn.
const MAX_POINTS: usize = 5000;

/// A marker's, in millimetres.
pub fn radius(objects: usize) -> f64 {
    (7.0 / (objects as f64).sqrt()).clamp(0.27, 0.62)
}

/// The objects to draw, in their order and with the classes in proportion.
pub fn sample(labels: &[usize]) -> Vec<usize> {
    let (count, drawn) = (labels.len(), labels.len().min(MAX_POINTS));
    let by_class = (0..count).sorted_by_key(|&object| labels[object]).collect_vec();
    (0..drawn).map(|place| by_class[place * count / drawn]).sorted().collect()
}

pub fn sentence(objects: usize) -> Option<String> {
    (objects > MAX_POINTS)
        .then(|| format!("At most {MAX_POINTS} objects are drawn, besides the prototypes."))
}
