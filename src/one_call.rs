//! NumPy's functions on host slices, for when a plan is more trouble than it is worth.

use crossfft_core::per_process::PerProcess;
use crossfft_core::{Complex, Element, Error, Fft, Real, Result};

use crate::{Device, PlanCache};

/// The cache that [`fft`] and the other one-call functions keep their plans in. Its device is what
/// [`Device::best_with_f64`] gave on the first call that succeeded. A child of `fork` gets a new
/// cache.
pub fn default_cache() -> Result<&'static PlanCache> {
    static CACHE: PerProcess<PlanCache> = PerProcess::new();
    CACHE.get_or_try_init(|| Ok(PlanCache::new(&Device::best_with_f64()?)))
}

/// The spectrum of a complex signal.
///
/// # Errors
/// [`Error::Invalid`] if the signal is empty, and those of [`Device::best_with_f64`].
///
/// ```
/// use crossfft::Complex64;
///
/// let spectrum = crossfft::fft(&[Complex64::ONE, Complex64::I])?;
/// assert_eq!(spectrum, [Complex64::new(1.0, 1.0), Complex64::new(1.0, -1.0)]);
/// # Ok::<(), crossfft::Error>(())
/// ```
pub fn fft<T: Real>(signal: &[Complex<T>]) -> Result<Vec<Complex<T>>> {
    fftn(signal, [signal.len()])
}

/// The inverse of [`fft`].
pub fn ifft<T: Real>(spectrum: &[Complex<T>]) -> Result<Vec<Complex<T>>> {
    ifftn(spectrum, [spectrum.len()])
}

/// The `n / 2 + 1` bins of the spectrum of `n` real samples.
pub fn rfft<T: Real>(signal: &[T]) -> Result<Vec<Complex<T>>> {
    rfftn(signal, [signal.len()])
}

/// The inverse of [`rfft`], for a signal of `n` samples. As in NumPy, the spectrum is cropped or
/// padded with zeros to `n / 2 + 1` bins.
pub fn irfft<T: Real>(spectrum: &[Complex<T>], n: usize) -> Result<Vec<T>> {
    default_cache()?.with_real(&Fft::real([n]).spectrum_shape([spectrum.len()]), |plan| {
        filled(n, |signal| plan.inverse_into(spectrum, signal))
    })
}

/// The spectrum, over all axes, of a row-major complex signal of this shape.
///
/// # Errors
/// [`Error::Length`] if the signal is not of this shape, and those of [`fft`].
pub fn fftn<T: Real>(signal: &[Complex<T>], shape: impl AsRef<[usize]>) -> Result<Vec<Complex<T>>> {
    default_cache()?.with_complex(&Fft::complex(shape), |plan| {
        check_len(signal, plan.signal_len())?;
        filled(signal.len(), |spectrum| plan.forward_into(signal, spectrum))
    })
}

/// The inverse of [`fftn`].
pub fn ifftn<T: Real>(
    spectrum: &[Complex<T>],
    shape: impl AsRef<[usize]>,
) -> Result<Vec<Complex<T>>> {
    default_cache()?.with_complex(&Fft::complex(shape), |plan| {
        check_len(spectrum, plan.spectrum_len())?;
        filled(spectrum.len(), |signal| plan.inverse_into(spectrum, signal))
    })
}

/// The spectrum, over all axes, of a row-major real signal of this shape. Its last axis has
/// `n / 2 + 1` bins.
pub fn rfftn<T: Real>(signal: &[T], shape: impl AsRef<[usize]>) -> Result<Vec<Complex<T>>> {
    default_cache()?.with_real(&Fft::real(shape), |plan| {
        check_len(signal, plan.signal_len())?;
        filled(plan.spectrum_len(), |spectrum| plan.forward_into(signal, spectrum))
    })
}

/// The inverse of [`rfftn`]. The shape is the signal's.
pub fn irfftn<T: Real>(spectrum: &[Complex<T>], shape: impl AsRef<[usize]>) -> Result<Vec<T>> {
    default_cache()?.with_real(&Fft::real(shape), |plan| {
        check_len(spectrum, plan.spectrum_len())?;
        filled(plan.signal_len(), |signal| plan.inverse_into(spectrum, signal))
    })
}

/// Refuses a wrong shape before anything of its size is planned or allocated.
fn check_len<E>(input: &[E], needed: usize) -> Result<()> {
    match input.len() {
        actual if actual == needed => Ok(()),
        actual => Err(Error::Length { operand: "input", needed, actual }),
    }
}

fn filled<E: Element>(len: usize, fill: impl FnOnce(&mut [E]) -> Result<()>) -> Result<Vec<E>> {
    let mut result = zeros(len)?;
    fill(&mut result)?;
    Ok(result)
}

fn zeros<E: Element>(len: usize) -> Result<Vec<E>> {
    /// glibc serves `malloc` up to this size from the thread's own cache, but never `calloc`.
    const SMALL_BYTES: usize = 1024;
    let zeros = if len <= SMALL_BYTES / size_of::<E>() {
        let mut zeros = Vec::new();
        zeros.try_reserve_exact(len).map(|()| zeros.resize(len, E::default())).map(|()| zeros).ok()
    } else {
        bytemuck::try_zeroed_vec(len).ok()
    };
    zeros.ok_or_else(|| Error::OutOfMemory {
        bytes: len as u128 * size_of::<E>() as u128,
        device: "the host".into(),
    })
}
