//! Loads and stores of arrays that are strided, or stored in a narrow type.
//!
//! The gaps between strided elements may be someone else's, so these go through pointers. The
//! conversions have no branch that a select cannot replace, and meet no subnormal `f32`, so they
//! vectorise and do not depend on flush-to-zero.

use crossfft_core::Real;
use crossfft_core::formula::Format;

use super::block::vectorised;
use crate::InstructionSet;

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

/// `to[k]` becomes number `first + k·stride` of an array.
///
/// # Safety
/// Those numbers are valid, of this format or else of `T`, and nothing is writing them.
pub(super) unsafe fn read<T: Real>(
    set: InstructionSet,
    format: Format,
    array: *const u8,
    (first, stride): (isize, isize),
    to: &mut [T],
) {
    macro_rules! each {
        ($number:ty, $widen:expr) => {{
            let start = array.cast::<$number>().wrapping_offset(first);
            // SAFETY: the caller's promise.
            let number = |offset: isize| $widen(unsafe { start.offset(offset).read() });
            vectorised!(set, {
                if stride == 0 {
                    return to.fill(number(0));
                }
                let places = to.iter_mut().zip(0isize..);
                match stride {
                    1 => places.for_each(|(to, k)| *to = number(k)),
                    2 => places.for_each(|(to, k)| *to = number(2 * k)),
                    _ => places.for_each(|(to, k)| *to = number(k * stride)),
                }
            })
        }};
    }
    let wide = |value: f32| T::from_f64(value.into());
    match format {
        Format::Native => each!(T, |value| value),
        Format::F16 => each!(u16, |bits| wide(from_f16(bits))),
        Format::Bf16 => {
            each!(u16, |bits| wide(f32::from_bits(u32::from(bits) << BF16_DROPPED_BITS)))
        }
        Format::I8 => each!(i8, |value| wide(f32::from(value))),
        Format::U8 => each!(u8, |value| wide(f32::from(value))),
        Format::I16 => each!(i16, |value| wide(f32::from(value))),
        Format::U16 => each!(u16, |value| wide(f32::from(value))),
    }
}

/// Element `first + k·stride` of an array becomes the one whose `PARTS` parts are at place `k`.
///
/// # Safety
/// Those elements are valid, of this format or else of `T`, and nothing else is using them.
pub(super) unsafe fn write<T: Real, const PARTS: usize>(
    set: InstructionSet,
    format: Format,
    array: *mut u8,
    (first, stride): (isize, isize),
    parts: [&[T]; PARTS],
) {
    macro_rules! each {
        ($number:ty, $round:expr) => {{
            let start = array.cast::<[$number; PARTS]>().wrapping_offset(first);
            vectorised!(set, {
                let len = parts[0].len();
                let parts = parts.map(|part| &part[..len]);
                let put = |k: usize, offset: isize| {
                    let element = std::array::from_fn(|part| $round(parts[part][k]));
                    // SAFETY: the caller's promise.
                    unsafe { start.offset(offset).write(element) }
                };
                match stride {
                    1 => (0..len).for_each(|k| put(k, k as isize)),
                    _ => (0..len).for_each(|k| put(k, k as isize * stride)),
                }
            })
        }};
    }
    match format {
        Format::Native => each!(T, |value| value),
        Format::F16 => each!(u16, |value: T| to_f16(value.into_f64() as f32)),
        Format::Bf16 => each!(u16, |value: T| to_bf16(value.into_f64() as f32)),
        _ => unreachable!("integers are only read"),
    }
}

#[inline(always)]
fn from_f16(bits: u16) -> f32 {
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

#[inline(always)]
fn to_f16(value: f32) -> u16 {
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

#[inline(always)]
fn to_bf16(value: f32) -> u16 {
    (if value.is_nan() { BF16_NAN } else { round_off(value.to_bits(), BF16_DROPPED_BITS) }) as u16
}

/// Drops the lowest bits, rounding to the nearest and ties to even.
#[inline(always)]
fn round_off(bits: u32, dropped: u32) -> u32 {
    let under_half = (1 << (dropped - 1)) - 1;
    bits.wrapping_add(under_half + (bits >> dropped & 1)) >> dropped
}
