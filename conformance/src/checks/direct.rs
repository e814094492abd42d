//! What the checks of typed plans against direct sums share: seeded arrays of any element type,
//! and the comparison.

use crossfft_core::{Buffer, Complex64, Element, FftBackend, Real};

use super::{Checked, Stop, close, ensure, norm};
use crate::random::Random;

/// Seeded elements, and the same as the oracle's.
pub(crate) fn seeded<E: Element>(random: &mut Random, len: usize) -> (Vec<E>, Vec<Complex64>) {
    let mut values = vec![E::default(); len];
    bytemuck::cast_slice_mut(&mut values).fill_with(|| E::Real::from_f64(random.real()));
    let wide = crate::cases::widen(&values);
    (values, wide)
}

/// Device memory full of NaN, so that an element which is not written shows.
pub(crate) fn poisoned<E: Element, B: FftBackend>(
    device: &B,
    len: usize,
) -> Result<Buffer<E, B>, Stop> {
    let mut values = vec![E::default(); len];
    bytemuck::cast_slice_mut(&mut values).fill(E::Real::from_f64(f64::NAN));
    Ok(Buffer::from_slice(device, &values)?)
}

/// Checks that the error of `actual` is within `bound` times `size`, for a result that may cancel.
pub(crate) fn within<E: Element>(
    what: &str,
    actual: &[E],
    expected: &[Complex64],
    bound: f64,
    size: f64,
) -> Checked {
    ensure!(size.is_finite(), "the size of {what} is {size}");
    let expected_size = norm(expected).max(f64::MIN_POSITIVE);
    close(what, &crate::cases::widen(actual), expected, bound * (size / expected_size).max(1.0))
}

/// Every index of an array of this shape, in row-major order.
pub(crate) fn indices(shape: &[usize]) -> impl Iterator<Item = Vec<usize>> {
    (0..shape.iter().product()).map(move |mut flat: usize| {
        let mut index = vec![0; shape.len()];
        for (place, len) in index.iter_mut().zip(shape).rev() {
            (*place, flat) = (flat % len, flat / len);
        }
        index
    })
}

/// The position of an index in a row-major array.
pub(crate) fn position(index: &[usize], shape: &[usize]) -> usize {
    index.iter().zip(shape).fold(0, |flat, (place, len)| flat * len + place)
}

/// Calls a function that is generic over an element type and a backend with the type of this name.
macro_rules! with_element {
    ($name:expr, $function:ident $arguments:tt) => {
        match $name {
            "f32" => $function::<f32, _> $arguments,
            "f64" => $function::<f64, _> $arguments,
            "complex-f32" => $function::<crossfft_core::Complex32, _> $arguments,
            "complex-f64" => $function::<crossfft_core::Complex64, _> $arguments,
            other => unreachable!("{other} is not one of `ELEMENTS`"),
        }
    };
}
pub(crate) use with_element;

/// The names that [`with_element`] takes.
pub(crate) const ELEMENTS: [&str; 4] = ["f32", "f64", "complex-f32", "complex-f64"];
