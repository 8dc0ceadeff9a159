//! Arithmetic for inner loops, written so that the compiler can vectorise it.
//!
//! The standard `exp` and `ln` are calls into the system's library: they block vectorisation, and
//! their last bits differ between systems. These use plain IEEE operations in a fixed order, so a
//! fit is the same on every processor.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use fearless_simd::{Level, Simd, dispatch};

/// Independent accumulators in a sum or a product, enough to keep the widest vectors busy.
pub const LANES: usize = 32;

pub const MANTISSA_BITS: u32 = 52;
/// Adding this rounds to a whole number, which then stands in the low bits.
const ROUNDER: f64 = (3u64 << 51) as f64;

/// Runs `work`, and all that is inlined into it, with the best instructions that the processor has.
/// Use `for` loops in it: adapters such as `for_each` may stay out of line. A loop that writes
/// should own its numbers, through `move`: a borrowed one can keep it from being vectorised.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    dispatch!(Level::new(), simd => simd.vectorize(work))
}

/// Replaces each value by its image under `function`, which must be inlined to be vectorised.
/// It may borrow nothing, for the reason that [`vectorised`] gives.
#[inline(always)]
pub fn map(values: &mut [f64], function: impl Fn(f64) -> f64 + 'static) {
    vectorised(
        #[inline(always)]
        move || {
            for value in values {
                *value = function(*value);
            }
        },
    );
}

/// As [`map`], with a second argument from `others`.
#[inline(always)]
pub fn combine(values: &mut [f64], others: &[f64], function: impl Fn(f64, f64) -> f64 + 'static) {
    vectorised(
        #[inline(always)]
        move || {
            for (value, &other) in values.iter_mut().zip(others) {
                *value = function(*value, other);
            }
        },
    );
}

/// `eˣ` for `x` up to 700. Below −700 it is 0.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    // ln 2 in two parts, the first short enough for an exact product.
    const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
    const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
    const TAYLOR: [f64; 13] = {
        let (mut coefficients, mut k) = ([1.0; 13], 1);
        while k < 13 {
            coefficients[k] = coefficients[k - 1] / k as f64;
            k += 1;
        }
        coefficients
    };
    let rounded = x * LOG2_E + ROUNDER;
    let doublings = rounded - ROUNDER;
    let remainder = x - doublings * LN_2_HIGH - doublings * LN_2_LOW;
    let bits = polynomial(&TAYLOR, remainder).to_bits();
    let power = f64::from_bits(bits.wrapping_add(rounded.to_bits() << MANTISSA_BITS));
    if x < -700.0 { 0.0 } else { power }
}

/// The natural logarithm of a positive, normal number.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    // ln m = 2 (s + s³/3 + s⁵/5 + …) with s = (m − 1) / (m + 1).
    const SERIES: [f64; 10] = {
        let (mut coefficients, mut k) = ([0.0; 10], 0);
        while k < 10 {
            coefficients[k] = 2.0 / (2 * k + 1) as f64;
            k += 1;
        }
        coefficients
    };
    let (mantissa, doublings) = split(x);
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    s * polynomial(&SERIES, s * s) + doublings * LN_2
}

/// `(m, k)` with `x = m · 2ᵏ` and `m` from √½ to √2, for a positive, normal `x`.
#[inline(always)]
fn split(x: f64) -> (f64, f64) {
    const BIAS: u64 = 1023;
    let shifted = x.to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let exponent = shifted >> MANTISSA_BITS;
    let mantissa = x.to_bits().wrapping_sub(exponent.wrapping_sub(BIAS) << MANTISSA_BITS);
    let doublings = f64::from_bits(ROUNDER.to_bits() + exponent) - (ROUNDER + BIAS as f64);
    (f64::from_bits(mantissa), doublings)
}

/// `ln(eᵃ + eᵇ)` without overflow. One of the two may be −∞.
#[inline(always)]
pub fn ln_add(a: f64, b: f64) -> f64 {
    (if a > b { a } else { b }) + ln(1.0 + exp(-(a - b).abs()))
}

/// `Σ aᵢ`, in eight interleaved parts.
#[inline(always)]
pub fn sum(values: &[f64]) -> f64 {
    let (values, rest) = values.as_chunks::<8>();
    let mut sums = [0.0; 8];
    for values in values {
        for lane in 0..8 {
            sums[lane] += values[lane];
        }
    }
    sums.iter().chain(rest).sum()
}

/// The last place of the largest value, of which none is NaN.
#[inline(always)]
pub fn last_largest(values: &[f64]) -> usize {
    let largest = largest(values);
    let has_it = |chunk: &[f64]| chunk.iter().fold(false, |any, &value| any | (value == largest));
    let mut end = values.len();
    while end > LANES && !has_it(&values[end - LANES..end]) {
        end -= LANES;
    }
    values[..end].iter().rposition(|&value| value == largest).expect("there is a value")
}

/// Of values of which none is NaN.
#[inline(always)]
pub fn largest(values: &[f64]) -> f64 {
    let larger = |a: f64, b: f64| if a > b { a } else { b };
    let (values, rest) = values.as_chunks::<16>();
    let mut lanes = [f64::NEG_INFINITY; 16];
    for values in values {
        for lane in 0..16 {
            lanes[lane] = larger(lanes[lane], values[lane]);
        }
    }
    lanes.iter().chain(rest).copied().fold(f64::NEG_INFINITY, larger)
}

pub fn scale(values: &mut [f64], factor: f64) {
    values.iter_mut().for_each(|value| *value *= factor);
}

/// Adds `factor · bᵢ` to each `aᵢ`.
pub fn add_scaled(a: &mut [f64], factor: f64, b: &[f32]) {
    vectorised(
        #[inline(always)]
        move || {
            for (a, &b) in a.iter_mut().zip(b) {
                *a += factor * f64::from(b);
            }
        },
    );
}

/// `Σ aᵢ bᵢ`.
#[inline(always)]
pub fn dot<T: Copy + Into<f64>>(a: &[f64], b: &[T]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..8 {
            sums[lane] += a[lane] * b[lane].into();
        }
    }
    let rest = a_rest.iter().zip(b_rest).map(|(a, &b)| a * b.into());
    sums.into_iter().chain(rest).sum()
}

/// Horner's rule on the even and the odd coefficients apart, which halves the wait.
#[inline(always)]
fn polynomial<const N: usize>(coefficients: &[f64; N], x: f64) -> f64 {
    let mut halves = [0.0; 2];
    for k in (0..N).rev() {
        let higher = if k + 2 < N { halves[k % 2] * (x * x) } else { -0.0 };
        halves[k % 2] = higher + coefficients[k];
    }
    halves[0] + x * halves[1]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_and_ln_agree_with_the_standard_library() {
        for step in -70_000..=70_000 {
            let x = f64::from(step) * 0.009_999_7;
            assert!((exp(x) / x.exp() - 1.0).abs() < 1e-15, "exp({x})");
            let y = x.exp();
            assert!((ln(y) - y.ln()).abs() <= 1e-15 * x.abs(), "ln({y})");
        }
    }

    #[test]
    fn neutral_values_are_exact() {
        assert_eq!((exp(0.0), exp(f64::NEG_INFINITY), ln(1.0)), (1.0, 0.0, 0.0));
        assert_eq!(ln_add(-3.0, f64::NEG_INFINITY), -3.0);
    }
}
