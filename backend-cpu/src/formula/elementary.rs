//! Elementary functions that vectorise.
//!
//! The system's library takes one number at a time. For `f32`, a short Taylor series in `f64` has no
//! branch and an error below 2⁻³⁴, so its rounded result is within one unit of the last place. Sines
//! sum theirs in `f32`, and are within two. `f64` has nothing wider to lean on, and goes to the
//! system's library.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, FRAC_PI_2, LN_2, LOG2_E, LOG10_E};

use crossfft_core::{Precision, Real};

use super::block::map;

const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
const EXPONENT_BIAS: u64 = f64::MAX_EXP as u64 - 1;
/// Adding this rounds a small number to an integer, and leaves that in the low bits of the sum.
const ROUNDER: f64 = (3u64 << (FRACTION_BITS - 1)) as f64;

/// Past this, the exponential of an `f32` is infinite or zero.
const EXP_RANGE: f64 = 128.0;
/// The bits of a count of quarter turns that [`QUARTER_TURN`] leaves room for.
const TURN_BITS: u32 = 20;
/// π/2 as a part whose multiples are exact, and the rest.
const QUARTER_TURN: [f64; 2] = {
    /// π/2 less its nearest `f64`.
    const BEYOND_F64: f64 = 6.123_233_995_736_766e-17;
    let high = f64::from_bits(FRAC_PI_2.to_bits() >> TURN_BITS << TURN_BITS);
    [high, FRAC_PI_2 - high + BEYOND_F64]
};

/// `1/first!`, `1/(first + step)!`, and so on.
const fn inverse_factorials<const N: usize>(first: usize, step: usize) -> [f64; N] {
    let (mut terms, mut factorial, mut n) = ([1.0; N], 1.0, 1);
    while n <= first + (N - 1) * step {
        factorial *= n as f64;
        if n >= first && (n - first).is_multiple_of(step) {
            terms[(n - first) / step] = 1.0 / factorial;
        }
        n += 1;
    }
    terms
}

const EXP_SERIES: [f64; 10] = inverse_factorials(0, 1);
/// These two lack their first terms.
const SIN_SERIES: [f64; 4] = inverse_factorials(3, 2);
const COS_SERIES: [f64; 5] = inverse_factorials(2, 2);
const ATANH_SERIES: [f64; 7] =
    [1.0, 1.0 / 3.0, 1.0 / 5.0, 1.0 / 7.0, 1.0 / 9.0, 1.0 / 11.0, 1.0 / 13.0];

#[inline(always)]
fn horner<T: Real, const N: usize>(series: [f64; N], x: T) -> T {
    let mut sum = T::from_f64(series[N - 1]);
    for power in (0..N - 1).rev() {
        sum = sum * x + T::from_f64(series[power]);
    }
    sum
}

/// `exp(k·ln 2 + r) = 2ᵏ·exp(r)`.
#[inline(always)]
fn series_exp(x: f64) -> f64 {
    let x = x.clamp(-EXP_RANGE, EXP_RANGE);
    let rounded = x * LOG2_E + ROUNDER;
    let power = f64::from_bits(rounded.to_bits().wrapping_add(EXPONENT_BIAS) << FRACTION_BITS);
    power * horner(EXP_SERIES, x - (rounded - ROUNDER) * LN_2)
}

/// `ln(2ᵏ·m) = k·ln 2 + 2·atanh((m - 1)/(m + 1))`, with `m` from `√½` to `√2`.
#[inline(always)]
fn series_ln(x: f64) -> f64 {
    let least = FRAC_1_SQRT_2.to_bits();
    let shifted = x.to_bits().wrapping_add(1.0f64.to_bits() - least);
    let biased = f64::from_bits(ROUNDER.to_bits() | shifted >> FRACTION_BITS);
    let k = biased - (ROUNDER + EXPONENT_BIAS as f64);
    let m = f64::from_bits((shifted & ((1 << FRACTION_BITS) - 1)) + least);
    let s = (m - 1.0) / (m + 1.0);
    let finite = k * LN_2 + 2.0 * s * horner(ATANH_SERIES, s * s);
    let positive = if x == f64::INFINITY { x } else { finite };
    let other = if x == 0.0 { f64::NEG_INFINITY } else { f64::NAN };
    if x > 0.0 { positive } else { other }
}

/// The sine of `x` and so many more quarter turns, for `|x|` up to `2^TURN_BITS`. With
/// `x = k·π/2 + r` it is `±sin r` or `±cos r`. Only `r` needs `f64`, and twice as many `f32` fit a vector.
#[inline(always)]
fn series_sin(x: f64, quarter_turns: u32) -> f32 {
    let rounded = x * FRAC_2_PI + ROUNDER;
    let k = rounded - ROUNDER;
    let r = (x - k * QUARTER_TURN[0] - k * QUARTER_TURN[1]) as f32;
    let (quarters, z) = ((rounded.to_bits() as u32).wrapping_add(quarter_turns), -r * r);
    let sin = (r + r * z * horner(SIN_SERIES, z)).copysign(r);
    let cos = 1.0 + z * horner(COS_SERIES, z);
    let value = if quarters & 1 == 0 { sin } else { cos };
    f32::from_bits(value.to_bits() ^ (quarters >> 1 << (u32::BITS - 1)))
}

/// Defines a function of a block from its series and the system's function.
macro_rules! function {
    ($name:ident, $x:ident => $series:expr $(, up to $limit:expr)?) => {
        #[inline(always)]
        pub(super) fn $name<T: Real>(to: &mut [T], from: &[T]) {
            if T::PRECISION != Precision::Single {
                return map(to, from, T::$name);
            }
            for (to, $x) in to.iter_mut().zip(from) {
                let $x = $x.into_f64();
                *to = T::from_f64($series);
            }
            $(mend_beyond(T::from_f64($limit.into()), to, from, T::$name);)?
        }
    };
}
function!(exp, x => series_exp(x));
function!(ln, x => series_ln(x));
function!(log10, x => series_ln(x) * LOG10_E);
function!(sin, x => series_sin(x, 0).into(), up to 1u32 << TURN_BITS);
function!(cos, x => series_sin(x, 1).into(), up to 1u32 << TURN_BITS);

/// Computes anew the results of the rare arguments that are too large for a series.
#[inline(always)]
fn mend_beyond<T: Real>(limit: T, to: &mut [T], from: &[T], function: impl Fn(T) -> T) {
    if from.iter().fold(false, |found, x| found | (x.abs() > limit)) {
        let pairs = to.iter_mut().zip(from);
        pairs.filter(|(_, x)| x.abs() > limit).for_each(|(to, &x)| *to = function(x));
    }
}

/// The square of an `f32` neither overflows nor underflows in `f64`.
#[inline(always)]
pub(super) fn hypot<T: Real>(a: T, b: T) -> T {
    if T::PRECISION != Precision::Single {
        return a.hypot(b);
    }
    let (a, b) = (a.into_f64(), b.into_f64());
    let root = (a * a + b * b).sqrt();
    T::from_f64(if a.is_infinite() | b.is_infinite() { f64::INFINITY } else { root })
}
