//! Complex numbers as logarithms in fixed point, whose huge powers are as exact as small ones.
//!
//! A chirp is `w^(k²/2)`. With the angle of `w` in an `f64`, the phase would be off by `k²` roundings.
//! Here an angle has 128 bits of a turn, and whole turns drop out as the integer wraps.

use std::f64::consts::{FRAC_PI_2, TAU};
use std::ops::Mul;

use crate::Complex64;

/// The bits after the point in a number of octaves.
const OCTAVE_BITS: i32 = 96;
/// Each squaring of a number shows one more bit of its logarithm than an `f64` holds.
const SQUARINGS: u32 = 48;

/// The number `2^octaves · exp(2πi·turns)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Logarithm {
    /// In units of `2^-OCTAVE_BITS`. It saturates far past what any `f64` holds.
    octaves: i128,
    /// In units of `2^-128`.
    turns: i128,
}

fn fixed_turns(turns: f64) -> i128 {
    (((turns - turns.round()) * 2f64.powi(127)) as i128) << 1
}

impl Logarithm {
    /// `exp(2πi·turns)`.
    pub(super) fn of_turns(turns: f64) -> Self {
        Self { octaves: 0, turns: fixed_turns(turns) }
    }

    /// `exp(2πi·(to - from)/steps)`, with neither the difference nor the quotient rounded.
    pub(super) fn of_step(from: f64, to: f64, steps: usize) -> Self {
        let (span, steps) = (Double::sum(to, -from), steps as f64);
        let quotient = span.0 / steps;
        let rest = (quotient.mul_add(-steps, span.0) + span.1) / steps;
        Self::of_turns(quotient) * Self::of_turns(rest)
    }

    /// That of a finite number other than zero, to about 100 bits.
    pub(super) fn of(z: Complex64) -> Self {
        let (mut power, mut doublings) = ([Double(z.re, 0.0), Double(z.im, 0.0)], 0i128);
        let mut turns = 0i128;
        for squarings in 0..=SQUARINGS {
            // The power of `z` is `power · 2^doublings`.
            if squarings > 0 {
                let [re, im] = power;
                power = [(re * re).plus(im * im.scaled(-1.0)), re * im.scaled(2.0)];
            }
            let size = power[0].0.abs().max(power[1].0.abs()).log2().round() as i32;
            let halves = [size / 2, size - size / 2].map(|half| 2f64.powi(-half));
            power = power.map(|part| part.scaled(halves[0]).scaled(halves[1]));
            doublings = 2 * doublings + i128::from(size);
            let seen = fixed_turns(power[1].0.atan2(power[0].0) / TAU);
            turns = turns.wrapping_add(seen.wrapping_sub(turns << squarings) >> squarings);
        }
        let unit = OCTAVE_BITS - SQUARINGS as i32;
        let rest = power[0].0.hypot(power[1].0).log2() * 2f64.powi(unit);
        Self { octaves: (doublings << unit) + rest.round() as i128, turns }
    }

    pub(super) fn pow(self, exponent: i128) -> Self {
        Self {
            octaves: self.octaves.saturating_mul(exponent),
            turns: self.turns.wrapping_mul(exponent),
        }
    }

    /// One of the two square roots.
    pub(super) fn sqrt(self) -> Self {
        Self { octaves: self.octaves / 2, turns: self.turns / 2 }
    }

    /// The logarithm of its magnitude, to base 2.
    pub(super) fn octaves(self) -> f64 {
        self.octaves as f64 * 2f64.powi(-OCTAVE_BITS)
    }

    pub(super) fn value(self) -> Complex64 {
        let quarters = self.turns.wrapping_add(1 << 125) >> 126;
        let rest = (self.turns.wrapping_sub(quarters << 126) >> 63) as i64;
        let (sin, cos) = (rest as f64 * (FRAC_PI_2 * 2f64.powi(-63))).sin_cos();
        let (re, im) = [(cos, sin), (-sin, cos), (-cos, -sin), (sin, -cos)][quarters as usize % 4];
        if self.octaves == 0 {
            return Complex64::new(re, im);
        }
        let whole = self.octaves >> OCTAVE_BITS;
        let fraction = Self { octaves: self.octaves - (whole << OCTAVE_BITS), ..self }.octaves();
        Complex64::new(re, im) * (fraction.exp2() * (whole as f64).exp2())
    }
}

impl Mul for Logarithm {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self {
            octaves: self.octaves.saturating_add(other.octaves),
            turns: self.turns.wrapping_add(other.turns),
        }
    }
}

/// A number as an `f64` and what that lacks.
#[derive(Clone, Copy)]
struct Double(f64, f64);

impl Double {
    /// `a + b`, exactly.
    fn sum(a: f64, b: f64) -> Self {
        let sum = a + b;
        let taken = sum - a;
        Self(sum, (a - (sum - taken)) + (b - taken))
    }

    fn plus(self, other: Self) -> Self {
        let Self(sum, lost) = Self::sum(self.0, other.0);
        Self::sum(sum, lost + (self.1 + other.1))
    }

    /// Times a power of two.
    fn scaled(self, by: f64) -> Self {
        Self(self.0 * by, self.1 * by)
    }
}

impl Mul for Double {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let product = self.0 * other.0;
        let lost = self.0.mul_add(other.0, -product);
        Self::sum(product, lost + (self.0 * other.1 + self.1 * other.0))
    }
}
