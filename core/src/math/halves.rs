//! Conversions of the 16-bit floats, for crates that do without `half`.
//!
//! They have no branch that a select cannot replace, and do no arithmetic on a subnormal `f32` that
//! matters, so they vectorise and do not depend on flush-to-zero.

/// The bits of an `f32`'s significand that an `f16` lacks, and those that a `bf16` does.
const F16_DROPPED_BITS: u32 = 13;
const BF16_DROPPED_BITS: u32 = 16;
/// The difference between the exponent biases of `f32` and `f16`, in the place of an `f32`'s.
const BIAS_DIFFERENCE: u32 = (127 - 15) << 23;
const HALF_SIGN: u32 = 0x8000;
const F16_INFINITY: u32 = 0x7c00;
const F16_NAN: u32 = 0x7e00;
const BF16_NAN: u32 = 0x7fc0;
/// The least normal `f16` as its bits and as a number, the least subnormal one, and the power of two
/// after the greatest.
const F16_LEAST_NORMAL_BITS: u32 = 0x400;
const F16_LEAST_NORMAL: f32 = 1.0 / (1 << 14) as f32;
const F16_LEAST: f32 = 1.0 / (1 << 24) as f32;
const F16_OVERFLOW: f32 = 65536.0;

/// Widens the bits of an `f16`, exactly.
#[inline(always)]
pub fn from_f16(bits: u16) -> f32 {
    let (sign, magnitude) = (u32::from(bits) & HALF_SIGN, u32::from(bits) & !HALF_SIGN);
    let wide = if magnitude >= F16_INFINITY {
        magnitude << F16_DROPPED_BITS | f32::INFINITY.to_bits()
    } else if magnitude >= F16_LEAST_NORMAL_BITS {
        (magnitude << F16_DROPPED_BITS) + BIAS_DIFFERENCE
    } else {
        (magnitude as i32 as f32 * F16_LEAST).to_bits()
    };
    f32::from_bits(sign << u16::BITS | wide)
}

/// The bits of the nearest `f16`, with ties to even.
#[inline(always)]
pub fn to_f16(value: f32) -> u16 {
    /// The `f32`s from here up are as far apart as subnormal `f16`s, so adding it rounds to one.
    const SUBNORMAL_GRID: f32 = 0.5;
    let (sign, magnitude) = (value.to_bits() >> u16::BITS & HALF_SIGN, value.abs());
    let narrow = if magnitude < F16_LEAST_NORMAL {
        (magnitude + SUBNORMAL_GRID).to_bits().wrapping_sub(SUBNORMAL_GRID.to_bits())
    } else if magnitude < F16_OVERFLOW {
        round_off(magnitude.to_bits().wrapping_sub(BIAS_DIFFERENCE), F16_DROPPED_BITS)
    } else if magnitude.is_nan() {
        F16_NAN
    } else {
        F16_INFINITY
    };
    (sign | narrow) as u16
}

/// Widens the bits of a `bf16`, exactly.
#[inline(always)]
pub fn from_bf16(bits: u16) -> f32 {
    f32::from_bits(u32::from(bits) << BF16_DROPPED_BITS)
}

/// The bits of the nearest `bf16`, with ties to even.
#[inline(always)]
pub fn to_bf16(value: f32) -> u16 {
    (if value.is_nan() { BF16_NAN } else { round_off(value.to_bits(), BF16_DROPPED_BITS) }) as u16
}

/// Drops the lowest bits, rounding to the nearest and ties to even.
#[inline(always)]
fn round_off(bits: u32, dropped: u32) -> u32 {
    let under_half = (1 << (dropped - 1)) - 1;
    bits.wrapping_add(under_half + (bits >> dropped & 1)) >> dropped
}
