//! The generalization bound of Hammer, Strickert and Villmann for two classes, term by term.

/// The bound's parameters, which have to be chosen before the data are seen.
#[derive(Clone, Copy, Debug)]
pub struct Bound {
    /// The margin from which an object counts as safe.
    pub rho: f64,
    /// The probability that the bound fails.
    pub delta: f64,
    /// The universal constant, which is unknown.
    pub k: f64,
}

impl Bound {
    /// The mean ramp loss, the complexity term and the confidence term, whose sum bounds the error.
    /// No training vector or prototype is longer than `radius`.
    pub fn terms(self, margins: &[f64], prototypes: f64, radius: f64) -> [f64; 3] {
        let Self { rho, delta, k } = self;
        let (count, factor) =
            (margins.len() as f64, 8.0 * k * prototypes * (prototypes - 1.0) / rho);
        [
            margins.iter().map(|margin| (1.0 - margin / rho).clamp(0.0, 1.0)).sum::<f64>() / count,
            factor * radius * (radius + 1.0) * (radius + 2.0) / count.sqrt(),
            (1.0 + factor) * ((4.0 / delta).ln() / (2.0 * count)).sqrt(),
        ]
    }
}
