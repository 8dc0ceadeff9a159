//! Adam (Kingma and Ba, 2015) on the whole gradient. Its steps do not depend on the gradient's
//! scale, so one rate serves all data.

use faer::Mat;
use itertools::izip;

use crate::lanes::vectorised;

/// About how far a step moves a logit.
const RATE: f64 = 0.3;
/// What the running means of the gradient and of its square keep at each step.
const DECAYS: [f64; 2] = [0.9, 0.99];
/// Slopes far below this are rounding errors, and must not be blown up to full steps.
const FLOOR: f64 = 1e-12;

/// The point with the lowest value on a path of `steps` from `point`. Each step is passed to `watch`
/// with the lowest value so far.
pub fn minimise(
    mut point: Mat<f64>,
    steps: usize,
    with_gradient: impl Fn(&Mat<f64>) -> (f64, Mat<f64>),
    mut watch: impl FnMut(usize, f64),
) -> Mat<f64> {
    let mut means = Mat::<f64>::zeros(point.nrows(), point.ncols());
    let mut squares = means.clone();
    let mut unfilled = [1.0; 2];
    let (mut lowest, mut gradient) = with_gradient(&point);
    let mut best = point.clone();
    watch(0, lowest);
    for step in 1..=steps {
        unfilled = [0, 1].map(|k| unfilled[k] * DECAYS[k]);
        let [of_mean, of_square] = unfilled.map(|share| 1.0 / (1.0 - share));
        for j in 0..point.ncols() {
            let [point, means, squares] =
                [&mut point, &mut means, &mut squares].map(|m| m.col_as_slice_mut(j));
            let slopes = gradient.col_as_slice(j);
            vectorised(
                #[inline(always)]
                move || {
                    for (point, mean, square, slope) in izip!(point, means, squares, slopes) {
                        *mean += (1.0 - DECAYS[0]) * (slope - *mean);
                        *square += (1.0 - DECAYS[1]) * (slope * slope - *square);
                        *point -= RATE * of_mean * *mean / ((of_square * *square).sqrt() + FLOOR);
                    }
                },
            );
        }
        let value;
        (value, gradient) = with_gradient(&point);
        if value < lowest {
            lowest = value;
            best.copy_from(&point);
        }
        watch(step, lowest);
    }
    best
}
