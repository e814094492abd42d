//! Loads and stores of arrays that are strided, or stored in a narrow type.
//!
//! The gaps between strided elements may be someone else's, so these go through pointers.

use crossfft_core::Real;
use crossfft_core::formula::Format;
use crossfft_core::math::{from_bf16, from_f16, to_bf16, to_f16};

use super::block::vectorised;
use crate::InstructionSet;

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
            each!(u16, |bits| wide(from_bf16(bits)))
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
