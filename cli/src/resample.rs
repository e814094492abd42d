//! A filter at another sample rate, by the Fourier method.
//!
//! Transforms of `k·from` and of `k·to` points have their bins at the same frequencies. So the one's
//! spectrum, cropped or padded, is the other's, and the filter keeps its gain at each frequency that
//! both rates hold. The ringing that would come before its first tap, or after its last, is dropped.

use anyhow::{Context, Result};
use crossfft::{Call, Complex, Device, Element, Fft, Real};

use crate::files::{self, Source};
use crate::job;

/// The least padding, in taps. With it and the filter's own length, little ringing wraps round.
const MIN_PADDING: usize = 4096;

/// The change of rate of a filter of shape (taps) or (channels, taps).
#[derive(Debug)]
pub struct Resampling {
    /// The filter's new shape.
    pub shape: Vec<usize>,
    /// The lengths of the forward and the inverse transform.
    points: [usize; 2],
}

impl Resampling {
    pub fn new(old_shape: &[usize], from: u32, to: u32) -> Result<Self> {
        let divisor = greatest_common_divisor(from, to);
        let [from, to] = [from, to].map(|rate| (rate / divisor) as usize);
        let mut shape = old_shape.to_vec();
        let taps = shape.last_mut().context("the kernel has no axis")?;
        let periods = taps.saturating_mul(2).saturating_add(MIN_PADDING).div_ceil(from);
        *taps = taps.saturating_mul(to).div_ceil(from);
        Ok(Self { shape, points: [from, to].map(|rate| periods.saturating_mul(rate)) })
    }

    /// The taps of `kernel`, which is real, at the new rate.
    pub fn read<E: Element>(&self, kernel: &Source, device: &Device) -> Result<Vec<E>> {
        let mut taps = files::zeros::<E>(&self.shape)?;
        let parts = bytemuck::cast_slice_mut::<E, E::Real>(&mut taps);
        let real_parts = parts.iter_mut().step_by(if E::IS_COMPLEX { 2 } else { 1 });
        real_parts.zip(self.real_taps(kernel, device)?).for_each(|(to, from)| *to = from);
        Ok(taps)
    }

    fn real_taps<T: Real>(&self, kernel: &Source, device: &Device) -> Result<Vec<T>> {
        let [from, to] = self.points;
        let channels = &self.shape[..self.shape.len() - 1];
        let (bins, padded) = (from / 2 + 1, [channels, &[from.max(to)]].concat());
        job::check_memory::<T, Complex<T>>(&padded, &padded, 0)?;

        let spectrum_shape = [channels, &[bins]].concat();
        let mut spectrum = files::zeros::<Complex<T>>(&spectrum_shape)?;
        let mut forward = Fft::real(&kernel.header.shape).lengths([from]).plan::<T, _>(device)?;
        forward.forward_into(&kernel.read::<T>()?, &mut spectrum)?;
        if from.is_multiple_of(2) && to > from {
            // The Nyquist bin stood for both signs of its frequency, which now have a bin each.
            spectrum.chunks_mut(bins).for_each(|line| line[bins - 1] *= T::from_f64(0.5));
        }

        let inverse = Fft::real(&self.shape).lengths([to]).spectrum_shape(&spectrum_shape);
        let mut taps = files::zeros::<T>(&self.shape)?;
        let mut inverse = inverse.prepare([Call::INVERSE_INTO]).plan::<T, _>(device)?;
        inverse.inverse_into(&spectrum, &mut taps)?;
        Ok(taps)
    }
}

fn greatest_common_divisor(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
